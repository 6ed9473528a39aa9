/* Follows the slowly changing offset between two clocks, from measurements that are noisy either
 * way. It is a Kalman filter on the offset and its slope. Times are seconds. */
#pragma once

#include "sync/line.h"

typedef struct {
  PlugLine line; /* the offset by time, through the latest measurement */

  /* Private. */
  double offset_variance, covariance, slope_variance;
  double noise; /* the mean size of recent errors */
  double bias;  /* and their mean */
} PlugDrift;

void plug_drift_init (PlugDrift *drift);

/* The offset may have stepped. The slope is kept. */
void plug_drift_forget_offset (PlugDrift *drift);

void plug_drift_add (PlugDrift *drift, PlugPoint measurement);
