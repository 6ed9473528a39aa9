/* Finding few keys that pass near every sample of one property. */
#pragma once

#include "formats/keys/curve.h"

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

/* Keys lie at samples' positions, the first and last among them. With @allow_slopes, a stretch is
 * cubic where that takes fewer numbers in all. Rotations with a tolerance must be unit quaternions
 * that do not flip sign. Takes about n log n steps. */
PlugCurve *plug_samples_fit (const PlugSamples *samples, gboolean allow_slopes);

static inline const float *
plug_samples_at (const PlugSamples *samples, guint index)
{
  return samples->values + (gsize) index * samples->width;
}
