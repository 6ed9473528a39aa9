/* Chooses the grid points of one scalar or discrete property. */
#pragma once

#include "codec/delta/grid.h"

/* What the frames so far have shown. Start from zeros. */
typedef struct {
  gboolean follows_range; /* see plug_tolerance_for_range() */
  gboolean has_fraction;
  gboolean has_missed_end; /* the usual grid lacks an end value that has come up */
  gboolean has_range;
  double lowest;
  double highest;
} PlugScalarState;

/* FALSE if @value has to be kept exactly. */
gboolean plug_scalar_quantise (
    PlugScalarState *state, float value, double tolerance, PlugGridPoint *point);
