#include "codec/keys/samples.h"

#include <math.h>

double
plug_sample_error (PlugKind kind, guint width, const float *a, const float *b)
{
  double largest = 0;
  double squared = 0;

  for (guint i = 0; i < width; i++) {
    double error = fabs ((double) a[i] - b[i]);

    if (isnan (error))
      continue;
    largest = MAX (largest, error);
    squared += error * error;
  }
  if (kind == PLUG_KIND_ROTATION)
    return 2 * sqrt (squared);
  return kind == PLUG_KIND_TRANSLATION ? sqrt (squared) : largest;
}
