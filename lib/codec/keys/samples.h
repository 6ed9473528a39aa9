/* The values of one property that a curve is fitted to. */
#pragma once

#include "codec/keys/curve.h"

typedef struct {
  PlugKind kind;
  guint width; /* several scalars may share their keys */
  guint n_samples;
  const double *positions;  /* rising */
  const float *values;      /* sample after sample */
  const double *tolerances; /* by sample, as plug_sample_error() measures; 0 keeps every bit */
} PlugSamples;

/* The distance between two translations, the most that a point at distance 1 can differ under two
 * unit rotations of like sign, or else the largest difference in any value. */
double plug_sample_error (PlugKind kind, guint width, const float *a, const float *b);

static inline const float *
plug_samples_at (const PlugSamples *samples, guint index)
{
  return samples->values + (gsize) index * samples->width;
}

typedef struct {
  double low;
  double high;
} PlugRange;

/* The values within tolerance of a sample of one scalar. */
static inline PlugRange
plug_samples_allowed_range (const PlugSamples *samples, guint index)
{
  double value = samples->values[index];

  return (PlugRange){ value - samples->tolerances[index], value + samples->tolerances[index] };
}
