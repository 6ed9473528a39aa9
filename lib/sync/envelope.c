#include "sync/envelope.h"

#include <string.h>

#define BUCKET_WIDTH 0.5
/* Over fewer seconds than this, jitter affects the slope more than real clock drift does. */
#define MIN_SPAN_FOR_SLOPE 4.0
/* Senders that count frames instead of time are off by far more than crystals are. */
#define MAX_SLOPE 0.05
/* Points that leave the line by this much, beyond their spread, have stepped to another. */
#define MIN_STEP 0.005
/* A step up looks like congestion until it has lasted this many buckets. */
#define BUCKETS_FOR_STEP_UP 20

static double
height (const PlugEnvelope *envelope, PlugPoint point)
{
  return point.y - plug_line_at (&envelope->line, point.x);
}

static double
span (const PlugEnvelope *envelope)
{
  return envelope->n_lows > 0 ? envelope->lows[envelope->n_lows - 1].x - envelope->lows[0].x : 0;
}

static double
slope_between (PlugPoint a, PlugPoint b)
{
  return (b.y - a.y) / (b.x - a.x);
}

/* Of all lines beneath the points, the nearest to them is the edge of their convex hull that lies
 * under their mean (Moon, Skelly and Towsley, 1999). */
static double
fit_slope (const PlugPoint *points, guint n_points)
{
  PlugPoint hull[PLUG_ENVELOPE_BUCKETS] = { points[0] };
  guint n_hull = 1, edge = 1;
  double mean = points[0].x / n_points;

  for (guint i = 1; i < n_points; i++) {
    while (n_hull >= 2 &&
        slope_between (hull[n_hull - 2], hull[n_hull - 1]) >=
            slope_between (hull[n_hull - 1], points[i]))
      n_hull--;
    hull[n_hull++] = points[i];
    mean += points[i].x / n_points;
  }
  while (edge + 1 < n_hull && hull[edge].x < mean)
    edge++;
  return slope_between (hull[edge - 1], hull[edge]);
}

static void
fit (PlugEnvelope *envelope)
{
  if (span (envelope) >= envelope->span_for_slope) {
    double slope = fit_slope (envelope->lows, envelope->n_lows);

    envelope->line.slope = CLAMP (slope, -MAX_SLOPE, MAX_SLOPE);
  }
  envelope->line.through = envelope->lows[0];
  for (guint i = 1; i < envelope->n_lows; i++) {
    if (height (envelope, envelope->lows[i]) < 0)
      envelope->line.through = envelope->lows[i];
  }
}

static void
keep_newest (PlugEnvelope *envelope, guint n_lows)
{
  memmove (envelope->lows, envelope->lows + envelope->n_lows - n_lows, n_lows * sizeof (PlugPoint));
  envelope->n_lows = n_lows;
}

/* The longer the slope was measured for, the longer it is trusted afterwards. */
static void
forget_all_but (PlugEnvelope *envelope, guint n_lows)
{
  envelope->span_for_slope = MAX (span (envelope) / 4, MIN_SPAN_FOR_SLOPE);
  keep_newest (envelope, n_lows);
}

static void
open_bucket (PlugEnvelope *envelope, PlugPoint point)
{
  if (envelope->n_lows == PLUG_ENVELOPE_BUCKETS)
    keep_newest (envelope, PLUG_ENVELOPE_BUCKETS - 1);
  envelope->lows[envelope->n_lows++] = point;
  envelope->bucket_start = point.x;
  envelope->bucket_sum = point.y;
  envelope->bucket_count = 1;
}

static gboolean
has_stepped_up (const PlugEnvelope *envelope)
{
  if (envelope->n_lows <= BUCKETS_FOR_STEP_UP)
    return FALSE;
  for (guint i = envelope->n_lows - BUCKETS_FOR_STEP_UP; i < envelope->n_lows; i++) {
    if (height (envelope, envelope->lows[i]) < MIN_STEP + envelope->spread)
      return FALSE;
  }
  return TRUE;
}

static void
close_bucket (PlugEnvelope *envelope)
{
  double spread =
      envelope->bucket_sum / envelope->bucket_count - envelope->lows[envelope->n_lows - 1].y;

  envelope->spread += (MAX (spread, 0) - envelope->spread) / MIN (envelope->n_lows, 8);
  if (has_stepped_up (envelope))
    forget_all_but (envelope, BUCKETS_FOR_STEP_UP);
}

void
plug_envelope_restart (PlugEnvelope *envelope, PlugPoint point)
{
  forget_all_but (envelope, 0);
  open_bucket (envelope, point);
  fit (envelope);
}

void
plug_envelope_add (PlugEnvelope *envelope, PlugPoint point)
{
  PlugPoint *low = &envelope->lows[envelope->n_lows - 1];

  if (height (envelope, point) < -(MIN_STEP + envelope->spread)) {
    plug_envelope_restart (envelope, point);
  } else if (point.x >= envelope->bucket_start + BUCKET_WIDTH) {
    close_bucket (envelope);
    open_bucket (envelope, point);
    fit (envelope);
  } else if (point.x >= envelope->bucket_start) {
    envelope->bucket_sum += point.y;
    envelope->bucket_count++;
    if (height (envelope, point) < height (envelope, *low)) {
      *low = point;
      fit (envelope);
    }
  }
}
