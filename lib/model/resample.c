#include "model/resample.h"

#include "base/fill.h"
#include "base/units.h"
#include "model/frame.h"
#include "model/source-angles.h"

#include <math.h>
#include <string.h>

/* Times are capped at 73 years, so that adding a few of them cannot overflow. */
#define MAX_TIME (G_MAXINT64 / 4)

typedef struct {
  PlugHeader *header; /* NULL if there is no frame */
  gint64 time;
  float *values;
} Frame;

struct _PlugResampler {
  guint rate_n;
  guint rate_d;
  gint64 origin;
  gint64 snap;
  PlugGapMode mode;
  double transition_speed;

  guint64 tick; /* the next to come out */
  Frame earlier;
  Frame later;
  gint64 later_end;
  gint64 hold_until; /* ticks between @later and this repeat it */

  gboolean gap_before_later;
  gboolean gap_after_later;
  gboolean gap_is_due;
  PlugResampled gap; /* the latest to come out */

  Frame sampled;
  Frame eased; /* the last frame out, while easing */
  PlugResampleCounts counts;
  PlugFill fill;
};

guint64
plug_tick_time (guint rate_n, guint rate_d, guint64 index)
{
  /* index * rate_d * PLUG_SECOND / rate_n, in steps that each fit 64 bits. */
  guint64 part = index % rate_n * rate_d;
  guint64 seconds = index / rate_n * rate_d + part / rate_n;

  return seconds * PLUG_SECOND + part % rate_n * PLUG_SECOND / rate_n;
}

static gint64
cap_time (guint64 time)
{
  return (gint64) MIN (time, MAX_TIME);
}

static gint64
time_of_tick (const PlugResampler *resampler, guint64 tick)
{
  return resampler->origin + (gint64) plug_tick_time (resampler->rate_n, resampler->rate_d, tick);
}

static void
skip_ticks_before (PlugResampler *resampler, gint64 time)
{
  double ticks =
      (double) (time - resampler->origin) / PLUG_SECOND * resampler->rate_n / resampler->rate_d;

  /* Rounding may put the estimate a little late, so start short of it. */
  if (ticks * (1 - 1e-14) - 1 > (double) resampler->tick)
    resampler->tick = (guint64) (ticks * (1 - 1e-14) - 1);
  while (time_of_tick (resampler, resampler->tick) < time)
    resampler->tick++;
}

static gint64
find_snap (guint rate_n, guint rate_d)
{
  return (gint64) MIN (plug_tick_time (rate_n, rate_d, 1) / 4, PLUG_RESAMPLE_SNAP);
}

guint64
plug_next_tick_time (guint rate_n, guint rate_d, guint64 time)
{
  PlugResampler ticks = { .rate_n = rate_n, .rate_d = rate_d };

  skip_ticks_before (&ticks, cap_time (time) - find_snap (rate_n, rate_d));
  return (guint64) time_of_tick (&ticks, ticks.tick);
}

static void
frame_clear (Frame *frame)
{
  g_clear_pointer (&frame->header, plug_header_unref);
  g_clear_pointer (&frame->values, g_free);
}

static void
frame_set (Frame *frame, PlugHeader *header, gint64 time, const float *values)
{
  gsize size = header->n_values * sizeof (float);

  if (frame->header != header) {
    frame_clear (frame);
    frame->header = plug_header_ref (header);
    frame->values = g_new (float, header->n_values + 1);
  }
  frame->time = time;
  if (size > 0)
    memcpy (frame->values, values, size);
}

PlugResampler *
plug_resampler_new (guint rate_n, guint rate_d, gint64 origin, PlugGapMode mode)
{
  g_return_val_if_fail (rate_n > 0 && rate_d > 0, NULL);

  PlugResampler *resampler = g_new0 (PlugResampler, 1);

  resampler->rate_n = rate_n;
  resampler->rate_d = rate_d;
  resampler->origin = CLAMP (origin, -MAX_TIME, MAX_TIME);
  resampler->snap = find_snap (rate_n, rate_d);
  resampler->mode = mode;
  skip_ticks_before (resampler, 0);
  return resampler;
}

void
plug_resampler_free (PlugResampler *resampler)
{
  frame_clear (&resampler->earlier);
  frame_clear (&resampler->later);
  frame_clear (&resampler->sampled);
  frame_clear (&resampler->eased);
  g_free (resampler);
}

void
plug_resampler_set_transition_speed (PlugResampler *resampler, double speed)
{
  resampler->transition_speed = speed;
  if (speed <= 0)
    frame_clear (&resampler->eased);
}

void
plug_resampler_skip_to (PlugResampler *resampler, guint64 time)
{
  skip_ticks_before (resampler, cap_time (time) - resampler->snap);
}

/* The time of the first tick that is still to come and is not ahead of @time. */
static guint64
find_tick_from (const PlugResampler *resampler, guint64 time)
{
  PlugResampler ticks = *resampler;

  plug_resampler_skip_to (&ticks, time);
  return (guint64) time_of_tick (&ticks, ticks.tick);
}

/* Makes a gap of the ticks from the start of the present gap to @end that are not yet in one. */
static void
extend_gap (PlugResampler *resampler, guint64 end)
{
  guint64 from = MAX (find_tick_from (resampler, (guint64) resampler->hold_until),
      resampler->gap.time + resampler->gap.duration);
  guint64 to = find_tick_from (resampler, end);

  if (from < to) {
    resampler->gap = (PlugResampled){ .time = from, .duration = to - from };
    resampler->gap_is_due = TRUE;
  }
}

void
plug_resampler_add_frame (PlugResampler *resampler, PlugHeader *header, guint64 time,
    guint64 duration, const float *values)
{
  Frame spare = resampler->earlier;
  gint64 start = cap_time (time);

  resampler->counts.n_in++;
  if (resampler->later.header != NULL && start < resampler->later.time)
    return;

  if (resampler->gap_after_later && resampler->mode == PLUG_GAPS_KEEP)
    extend_gap (resampler, time);
  resampler->gap_before_later = resampler->later.header == NULL || resampler->gap_after_later;
  resampler->gap_after_later = FALSE;
  resampler->earlier = resampler->later;
  resampler->later = spare;
  frame_set (&resampler->later, header, start, values);
  resampler->later_end = start + cap_time (duration);
  resampler->hold_until = start;

  if (resampler->gap_before_later && resampler->mode == PLUG_GAPS_KEEP) {
    plug_resampler_skip_to (resampler, time);
    frame_clear (&resampler->eased);
  }
}

void
plug_resampler_add_gap (PlugResampler *resampler, guint64 time, guint64 duration)
{
  if (resampler->mode == PLUG_GAPS_HOLD) {
    resampler->hold_until = MAX (cap_time (time) + cap_time (duration), resampler->hold_until);
  } else {
    if (!resampler->gap_after_later) {
      resampler->hold_until = cap_time (time);
      resampler->gap = (PlugResampled){ 0 };
    }
    if (duration != G_MAXUINT64)
      extend_gap (resampler, (guint64) (cap_time (time) + cap_time (duration)));
  }
  resampler->gap_after_later = TRUE;
}

void
plug_resampler_finish (PlugResampler *resampler)
{
  if (resampler->gap_after_later)
    return;
  resampler->hold_until = resampler->later_end;
  if (resampler->counts.n_out == 0)
    resampler->hold_until =
        MAX (resampler->hold_until, time_of_tick (resampler, resampler->tick + 1));
}

gboolean
plug_resampler_check_limit (PlugResampler *resampler, guint64 stop, GError **error)
{
  gint64 from = time_of_tick (resampler, resampler->tick);
  gint64 to = MIN (MAX (resampler->later.time, resampler->hold_until), cap_time (stop));

  return resampler->later.header == NULL ||
      plug_fill_add (&resampler->fill, (guint64) from, (guint64) to, resampler->rate_n,
          resampler->rate_d, error);
}

/* A long BVH file sends new headers only to update its Euler angles. The frames' layout stays. */
static gboolean
have_same_frames (const PlugHeader *a, const PlugHeader *b)
{
  if (plug_header_equal (a, b))
    return TRUE;
  if (a->n_values != b->n_values)
    return FALSE;

  g_autoptr (PlugHeader) bare_a = plug_header_dup_without_angles (a);
  g_autoptr (PlugHeader) bare_b = plug_header_dup_without_angles (b);

  return plug_header_equal (bare_a, bare_b);
}

/* The input at @time, or NULL if that is not known yet. */
static const Frame *
sample_input (PlugResampler *resampler, gint64 time)
{
  const Frame *earlier = &resampler->earlier;
  const Frame *later = &resampler->later;

  if (later->header == NULL)
    return NULL;
  if (time > later->time + resampler->snap) {
    if (time + resampler->snap >= resampler->hold_until)
      return NULL;
    resampler->counts.n_filled += resampler->mode == PLUG_GAPS_HOLD && resampler->gap_after_later;
    return later;
  }
  if (time >= later->time - resampler->snap) {
    /* The frame just ahead of a step gives way to the step, which is on the same tick. */
    if (resampler->hold_until == later->time && resampler->later_end > later->time &&
        resampler->later_end <= time + resampler->snap)
      return NULL;
    resampler->counts.n_untouched++;
    return later;
  }
  if (resampler->gap_before_later) {
    resampler->counts.n_filled++;
    return earlier->header != NULL ? earlier : later;
  }
  if (!have_same_frames (earlier->header, later->header))
    return earlier;

  frame_set (&resampler->sampled, earlier->header, time, earlier->values);
  plug_frame_interpolate (earlier->header, resampler->sampled.values, later->values,
      (double) (time - earlier->time) / (double) (later->time - earlier->time),
      resampler->sampled.values);
  return &resampler->sampled;
}

static const Frame *
ease_towards (PlugResampler *resampler, const Frame *target, gint64 time)
{
  Frame *eased = &resampler->eased;
  Frame *sampled = &resampler->sampled;

  if (eased->header != NULL && have_same_frames (eased->header, target->header)) {
    double left = exp (-resampler->transition_speed * (double) (time - eased->time) / PLUG_SECOND);

    /* Interpolates from the target backwards, so that whatever cannot be interpolated takes its new
     * value at once. */
    if (target != sampled)
      frame_set (sampled, target->header, time, target->values);
    plug_frame_interpolate (sampled->header, sampled->values, eased->values, left, sampled->values);
    target = sampled;
  }
  frame_set (eased, target->header, time, target->values);
  return eased;
}

gboolean
plug_resampler_next (PlugResampler *resampler, PlugResampled *out)
{
  gint64 time = time_of_tick (resampler, resampler->tick);
  gboolean gap_is_first = resampler->gap_is_due && !resampler->gap_after_later;
  const Frame *frame = gap_is_first ? NULL : sample_input (resampler, time);

  if (frame == NULL) {
    gboolean has_gap = resampler->gap_is_due;

    *out = resampler->gap;
    resampler->gap_is_due = FALSE;
    return has_gap;
  }
  if (resampler->transition_speed > 0)
    frame = ease_towards (resampler, frame, time);

  gint64 end = time_of_tick (resampler, ++resampler->tick);

  *out = (PlugResampled){ (guint64) time, (guint64) (end - time), frame->header, frame->values };
  resampler->counts.n_out++;
  return TRUE;
}

guint64
plug_resampler_get_waiting_time (const PlugResampler *resampler)
{
  if (resampler->later.header == NULL || resampler->gap_after_later)
    return G_MAXUINT64;
  return (guint64) time_of_tick (resampler, resampler->tick);
}

PlugResampleCounts
plug_resampler_get_counts (const PlugResampler *resampler)
{
  return resampler->counts;
}
