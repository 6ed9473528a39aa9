#include "sync/drift.h"

#include <glib.h>
#include <math.h>

/* Standard deviations: of a measurement, of an unknown offset and of an unknown slope. */
#define MEASUREMENT_ERROR 1e-3
#define UNKNOWN_OFFSET 0.05
#define UNKNOWN_SLOPE 1e-3
/* How far the slope wanders in a second, as a crystal warms. */
#define WANDER 1e-6

/* Errors are averaged over about this many measurements. */
#define MEMORY 64
/* The offset has stepped if the mean error exceeds MIN_BIAS and ONE_SIDED of the errors' mean size.
 */
#define MIN_BIAS 0.0005
#define ONE_SIDED 0.7

/* Rounding to nanoseconds is no reason to move an offset that is exact. */
#define NEGLIGIBLE 1e-8

void
plug_drift_init (PlugDrift *drift)
{
  *drift = (PlugDrift){
    .slope_variance = UNKNOWN_SLOPE * UNKNOWN_SLOPE,
    .noise = MEASUREMENT_ERROR,
  };
  plug_drift_forget_offset (drift);
}

void
plug_drift_forget_offset (PlugDrift *drift)
{
  drift->offset_variance = UNKNOWN_OFFSET * UNKNOWN_OFFSET;
  drift->covariance = 0;
  drift->bias = 0;
}

static void
predict (PlugDrift *drift, double x)
{
  double step = x - drift->line.through.x;

  drift->line.through = (PlugPoint){ x, plug_line_at (&drift->line, x) };
  drift->offset_variance += step * (2 * drift->covariance + step * drift->slope_variance);
  drift->covariance += step * drift->slope_variance;
  drift->slope_variance += fabs (step) * WANDER * WANDER;
}

void
plug_drift_add (PlugDrift *drift, PlugPoint measurement)
{
  predict (drift, measurement.x);

  double error = measurement.y - drift->line.through.y;
  /* Outliers are clamped to about three standard deviations. */
  double limit = 3 * (MAX (drift->noise, MEASUREMENT_ERROR) + sqrt (drift->offset_variance));
  double trusted = fabs (error) < NEGLIGIBLE ? 0 : CLAMP (error, -limit, limit);
  double variance = drift->offset_variance + MEASUREMENT_ERROR * MEASUREMENT_ERROR;
  double offset_gain = drift->offset_variance / variance;
  double slope_gain = drift->covariance / variance;

  drift->line.through.y += offset_gain * trusted;
  drift->line.slope += slope_gain * trusted;
  drift->slope_variance -= slope_gain * drift->covariance;
  drift->covariance *= 1 - offset_gain;
  drift->offset_variance *= 1 - offset_gain;

  trusted *= 1 - offset_gain;
  drift->noise += (fabs (trusted) - drift->noise) / MEMORY;
  drift->bias += (trusted - drift->bias) / MEMORY;
  if (fabs (drift->bias) > MAX (MIN_BIAS, ONE_SIDED * drift->noise)) {
    /* If this keeps happening it is the slope that has changed, so trust that less each time. */
    drift->slope_variance = MIN (drift->slope_variance * 10, UNKNOWN_SLOPE * UNKNOWN_SLOPE);
    plug_drift_forget_offset (drift);
  }
}
