/* A joint that turns about one or two axes is often written as three Euler angles a, b and c. Then
 * some sum of the terms of its rotation matrix is constant, which gives b from a, or c from both.
 * Angles are in degrees. */
#pragma once

#include <glib.h>

#define PLUG_HINGE_MAX_TERMS 10

/* These numbers are stored. */
typedef enum {
  PLUG_HINGE_NONE,
  PLUG_HINGE_SECOND,       /* b, from the column before */
  PLUG_HINGE_THIRD,        /* c, from the two before, for the orders XYZ, YZX and ZXY */
  PLUG_HINGE_THIRD_MIRROR, /* the same for the other orders */
  PLUG_N_HINGE_KINDS,
} PlugHingeKind;

typedef struct {
  guint kind;
  float weights[PLUG_HINGE_MAX_TERMS];
} PlugHinge;

/* Each term is @by_cos x cos (x) + @by_sin x sin (x) + @rest, of the unknown angle x. */
typedef struct {
  double by_cos;
  double by_sin;
  double rest;
} PlugHingeTerm;

typedef struct {
  double cos;
  double sin;
} PlugTurn;

/* The same on every machine. */
PlugTurn plug_turn (double degrees);

static inline guint
plug_hinge_n_terms (PlugHingeKind kind)
{
  return kind == PLUG_HINGE_NONE ? 0 : kind == PLUG_HINGE_SECOND ? 4 : PLUG_HINGE_MAX_TERMS;
}

static inline guint
plug_hinge_n_known (PlugHingeKind kind)
{
  return MIN (kind, 2);
}

/* @known has the angles that come before the unknown one. */
void plug_hinge_get_terms (PlugHingeKind kind, const double *known, PlugHingeTerm *terms);

/* The unknown angle near @guess, or @guess if there is none. */
double plug_hinge_solve (const PlugHinge *hinge, const double *known, double guess);

/* For the encoder. @angles has @n_rows rows of the known angles and the unknown one. */
gboolean plug_hinge_fit (PlugHinge *hinge, const double (*angles)[3], guint n_rows);
