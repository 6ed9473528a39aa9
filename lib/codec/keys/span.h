/* The stretch between two keys: whether a line or a cubic can cover the samples in it. */
#pragma once

#include "codec/keys/samples.h"

typedef struct {
  guint first; /* samples */
  guint last;
  const float *from; /* the keys' values */
  const float *to;
  float *slopes; /* those out of the first key, then those into the last; NULL for a line */
} PlugKeySpan;

/* The nearest sample to which a cubic from @first can be fitted, which may be past the last. */
guint plug_span_nearest_cubic_end (const PlugSamples *samples, guint first);

/* Sets the slopes by least squares. FALSE if the samples are too few or too uneven to hold a cubic
 * in place between them. */
gboolean plug_span_solve_slopes (const PlugSamples *samples, PlugKeySpan *span);

gboolean plug_span_fits (const PlugSamples *samples, const PlugKeySpan *span);

#define PLUG_FAN_CORNERS 12

/* The lines that start within a range of values and pass near each scalar sample so far. They form
 * a convex polygon in the plane of first value and slope. */
typedef struct {
  const PlugSamples *samples;
  guint first;
  guint last;
  guint n_corners;
  struct {
    double value;
    double slope;
  } corners[PLUG_FAN_CORNERS + 2];
} PlugFan;

void plug_fan_init (PlugFan *fan, const PlugSamples *samples, guint first, PlugRange start);

/* Takes in the next sample, and gives the values that the lines can have there. FALSE if there is
 * no such sample or line. */
gboolean plug_fan_advance (PlugFan *fan, PlugRange *end);

/* The part of @start from which a line to @value at the sample @last passes near those between. */
PlugRange plug_fan_trace_back (
    const PlugSamples *samples, guint first, PlugRange start, guint last, double value);
