/* A curve of keys, as JSON and glTF store one. */
#pragma once

#include "model/header.h"

typedef struct {
  PlugKind kind;
  guint width; /* values in each key */
  guint n_keys;
  double *positions; /* rising: frame numbers or seconds */
  float *values;     /* key after key */
  /* Hermite slopes in value per unit of position: for each key those on the way in, then those on
   * the way out. Where a key has none, the curve leaves it straight towards its neighbour. */
  float *slopes;
  gboolean *has_slopes;

  /* Private. */
  guint capacity;
} PlugCurve;

typedef enum {
  PLUG_SLOPE_IN,
  PLUG_SLOPE_OUT,
} PlugSlopeSide;

PlugCurve *plug_curve_new (PlugKind kind, guint width);
void plug_curve_free (PlugCurve *curve);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCurve, plug_curve_free)

/* Adds a key without slopes after the last, and returns its index. */
guint plug_curve_add_key (PlugCurve *curve, double position, const float *values);

static inline float *
plug_curve_values (const PlugCurve *curve, guint key)
{
  return curve->values + (gsize) key * curve->width;
}

static inline float *
plug_curve_slopes (const PlugCurve *curve, guint key, PlugSlopeSide side)
{
  return curve->slopes + ((gsize) key * 2 + side) * curve->width;
}

/* Gives @key slopes that leave the curve's shape as it is, unless it has some. */
void plug_curve_ensure_slopes (PlugCurve *curve, guint key);

/* The value at @position of a curve that has keys. It holds outside them, and between two keys if
 * it is discrete or either is not finite. Positions must not fall between calls that share @key,
 * which starts at 0. */
void plug_curve_evaluate (const PlugCurve *curve, guint *key, double position, float *out);

/* How far a cubic is from its chord at @fraction of the way along. @lead and @trail are how much
 * more than the chord its two tangents rise over its length. */
static inline double
plug_cubic_bulge (double fraction, double lead, double trail)
{
  double rest = 1 - fraction;

  return fraction * rest * (rest * lead - fraction * trail);
}
