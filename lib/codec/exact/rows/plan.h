/* What the encoder has chosen for a column. It is stored ahead of the rows. */
#pragma once

#include "codec/exact/rows/hinge.h"
#include "codec/exact/rows/notation.h"
#include "codec/exact/rows/range-coder.h"
#include "codec/exact/rows/rls.h"

/* A column's own inputs: its last change, and the three differences between the last four. */
#define PLUG_N_TAPS 4
#define PLUG_TAP_UNIT 16
#define PLUG_MAX_TAP (8 * PLUG_TAP_UNIT)

#define PLUG_MAX_REFERENCES (PLUG_RLS_MAX_INPUTS - PLUG_N_TAPS)
#define PLUG_MAX_OCTAVE 60

/* What a column shows to the others: its latest three surprises, then its latest three changes. A
 * surprise is a change, less what the column's stored taps predict of it. */
#define PLUG_N_LAGS 3
#define PLUG_N_SIGNALS (2 * PLUG_N_LAGS)

typedef struct {
  guint column;
  guint signal;
  gboolean is_negative;
  int octave; /* the signal is scaled by 2 ^ @octave, to about its weight */
} PlugReference;

typedef struct {
  PlugNotation notation;

  /* Kinds of cell that are common enough to be flagged. */
  gboolean has_repeats;
  gboolean has_zeros;
  guint twin; /* how many columns back one is that this often equals, or 0 */
  gboolean is_twin_negated;

  PlugHinge hinge;
  int taps[PLUG_N_TAPS]; /* in parts of PLUG_TAP_UNIT */
  guint n_references;
  PlugReference references[PLUG_MAX_REFERENCES];
} PlugColumnPlan;

/* The notation that is taken to come before the first column's. */
extern const PlugNotation plug_first_notation;

/* A decoder's @plans start as zeros. Returns FALSE if they are not valid. */
gboolean plug_code_plans (PlugRangeCoder *coder, PlugColumnPlan *plans, guint n_columns);

/* The own inputs, from the last four changes, latest first. */
static inline void
plug_tap_inputs (const double *changes, double *inputs)
{
  inputs[0] = changes[0];
  for (guint i = 1; i < PLUG_N_TAPS; i++)
    inputs[i] = changes[i - 1] - changes[i];
}
