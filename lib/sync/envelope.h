/* The straight line beneath a minute of points, each of which lies on it or some way above.
 *
 * Here x is a sender's time and y the delay until its packet arrived, both in seconds. The line
 * is the offset between the two clocks, and its slope their skew.
 */
#pragma once

#include "sync/line.h"

#include <glib.h>

#define PLUG_ENVELOPE_BUCKETS 128

typedef struct {
  PlugLine line;
  double spread; /* the mean height of points above their lowest neighbours */

  /* Private. */
  PlugPoint lows[PLUG_ENVELOPE_BUCKETS]; /* the lowest point of each half second, oldest first */
  guint n_lows;
  double bucket_start;
  double bucket_sum;
  guint bucket_count;
  double span_for_slope;
} PlugEnvelope;

/* Starts a zeroed envelope, or starts again after a step. The slope is kept until there are enough
 * new points to better it. */
void plug_envelope_restart (PlugEnvelope *envelope, PlugPoint point);

void plug_envelope_add (PlugEnvelope *envelope, PlugPoint point);
