#include "sync/audio-timeline.h"

#include "sync/drift.h"

#include <math.h>

/* These are seconds. A jump is confirmed once timestamps have run on from it for CONFIRM_TIME, or
 * once MAX_HELD of audio has not brought them back. */
#define CONFIRM_TIME 0.1
#define MAX_HELD 3.0
/* Timestamps differ by this much from mere noise. */
#define NOISE 0.005
/* A longer hole is a wrong timestamp, and filling it would fill the disk. */
#define MAX_HOLE (12 * 3600.0)
#define MAX_SILENT_SPAN 1

/* The history of the offset is kept to this accuracy, as a bounded number of lines. */
#define HISTORY_ERROR 20e-6
#define MAX_HISTORY 8192

typedef struct {
  guint64 time;
  guint64 n_samples;
} Buffer;

struct _PlugAudioTimeline {
  double threshold;
  guint rate;
  GArray *buffers;    /* not yet taken */
  gboolean is_placed; /* the first of them has been judged */
  gboolean has_begun;
  gboolean is_after_gap;
  guint64 silence_due; /* samples */

  guint64 offset;      /* of the next sample */
  guint64 rate_offset; /* where the rate last changed */
  guint64 rate_time;
  gint64 reach;

  PlugDrift drift; /* clock minus timeline, by time on the timeline */
  GArray *history; /* of PlugLine: timeline minus clock, by time on the clock from through.x on */
  PlugAudioStats stats;
};

PlugAudioTimeline *
plug_audio_timeline_new (guint64 threshold)
{
  PlugAudioTimeline *timeline = g_new0 (PlugAudioTimeline, 1);

  plug_audio_timeline_set_threshold (timeline, threshold);
  timeline->rate = 1;
  timeline->buffers = g_array_new (FALSE, FALSE, sizeof (Buffer));
  timeline->history = g_array_new (FALSE, TRUE, sizeof (PlugLine));
  g_array_set_size (timeline->history, 1);
  plug_drift_init (&timeline->drift);
  return timeline;
}

void
plug_audio_timeline_free (PlugAudioTimeline *timeline)
{
  g_array_unref (timeline->buffers);
  g_array_unref (timeline->history);
  g_free (timeline);
}

static guint64
time_of (const PlugAudioTimeline *timeline, guint64 offset)
{
  guint64 count = offset - timeline->rate_offset;

  return timeline->rate_time + count / timeline->rate * PLUG_SECOND +
      count % timeline->rate * PLUG_SECOND / timeline->rate;
}

/* When the sample at @offset is expected on the clock, in seconds. */
static double
expect (const PlugAudioTimeline *timeline, guint64 offset)
{
  double time = (double) time_of (timeline, offset) / PLUG_SECOND;

  return time + plug_line_at (&timeline->drift.line, time);
}

/* How much later than expected @time is, for the sample at @offset. */
static double
measure_jump (const PlugAudioTimeline *timeline, guint64 time, guint64 offset)
{
  return time == PLUG_NO_TIME ? 0 : (double) time / PLUG_SECOND - expect (timeline, offset);
}

void
plug_audio_timeline_set_threshold (PlugAudioTimeline *timeline, guint64 threshold)
{
  timeline->threshold = (double) threshold / PLUG_SECOND;
}

void
plug_audio_timeline_set_rate (PlugAudioTimeline *timeline, guint rate)
{
  g_return_if_fail (rate > 0);

  timeline->rate_time = time_of (timeline, timeline->offset);
  timeline->rate_offset = timeline->offset;
  timeline->rate = rate;
}

void
plug_audio_timeline_add_buffer (PlugAudioTimeline *timeline, guint64 time, guint64 n_samples)
{
  Buffer buffer = { time, n_samples };

  g_array_append_val (timeline->buffers, buffer);
}

static void
fill (PlugAudioTimeline *timeline, double hole)
{
  if (hole <= 0 || hole > MAX_HOLE)
    return;
  timeline->silence_due =
      (guint64) llround (hole / (1 + timeline->drift.line.slope) * timeline->rate);
  timeline->stats.n_holes += timeline->has_begun && !timeline->is_after_gap;
}

void
plug_audio_timeline_add_gap (PlugAudioTimeline *timeline, guint64 end)
{
  double hole = measure_jump (timeline, end, timeline->offset);

  if (hole > timeline->threshold || timeline->is_after_gap || !timeline->has_begun) {
    fill (timeline, hole);
    timeline->is_after_gap = TRUE;
  }
}

typedef enum {
  JUMP_UNDECIDED,
  JUMP_WAS_NOISE,
  JUMP_CONFIRMED,
} Verdict;

/* Judges the jump at the first buffer by those after it. Its size is taken from the buffers that
 * jump least, as the others were also stamped late or lie beyond a second jump. */
static Verdict
judge_jump (const PlugAudioTimeline *timeline, double threshold, gboolean drain, double *size)
{
  const Buffer *buffers = (const Buffer *) timeline->buffers->data;
  guint64 n_held = 0;
  double stamped = 0, least = *size, sum = 0;
  guint n_summed = 0;

  for (guint i = 0; i < timeline->buffers->len; n_held += buffers[i++].n_samples) {
    double jump = measure_jump (timeline, buffers[i].time, timeline->offset + n_held);

    if (buffers[i].time == PLUG_NO_TIME)
      continue;
    if ((*size > 0 ? jump : -jump) <= threshold)
      return JUMP_WAS_NOISE;
    if (fabs (jump) < fabs (least) - NOISE) {
      least = jump;
      sum = 0;
      n_summed = 0;
    }
    if (fabs (jump - least) <= NOISE) {
      sum += jump;
      n_summed++;
    }
    stamped = ((double) buffers[i].time - (double) buffers[0].time) / PLUG_SECOND;
  }
  *size = sum / n_summed;
  return drain || stamped >= CONFIRM_TIME || (double) n_held > MAX_HELD * timeline->rate
      ? JUMP_CONFIRMED
      : JUMP_UNDECIDED;
}

static void
update_history (PlugAudioTimeline *timeline)
{
  const PlugLine *drift = &timeline->drift.line;
  GArray *history = timeline->history;
  PlugLine line = {
    { drift->through.x + drift->through.y, -drift->through.y },
    -drift->slope / (1 + drift->slope),
  };
  PlugLine last = g_array_index (history, PlugLine, history->len - 1);

  if (fabs (plug_line_at (&last, line.through.x) - line.through.y) <= HISTORY_ERROR)
    return;

  /* The mapping of times that the audio has already reached is final, even if timestamps go back.
   */
  double start = MAX ((double) timeline->reach / PLUG_SECOND, last.through.x);

  line.through = (PlugPoint){ start, plug_line_at (&line, start) };
  if (history->len == MAX_HISTORY)
    g_array_remove_range (history, 0, MAX_HISTORY / 2);
  g_array_append_val (history, line);
}

/* Updates the drift, or fills a hole, from the first buffer's timestamp. FALSE if a jump there
 * needs more buffers to be judged. */
static gboolean
place_buffer (PlugAudioTimeline *timeline, gboolean drain)
{
  guint64 time = g_array_index (timeline->buffers, Buffer, 0).time;
  double jump = measure_jump (timeline, time, timeline->offset);
  /* At the start or after a gap, silence is being inserted anyway, so even a small hole is filled.
   */
  double threshold = timeline->has_begun && !timeline->is_after_gap ? timeline->threshold : 0;

  if (fabs (jump) > MAX (threshold, 1.0 / timeline->rate)) {
    Verdict verdict = judge_jump (timeline, threshold, drain, &jump);

    if (verdict != JUMP_CONFIRMED)
      return verdict == JUMP_WAS_NOISE;
    plug_drift_forget_offset (&timeline->drift);
    fill (timeline, jump);
    if (timeline->silence_due == 0)
      timeline->drift.line.through.y += jump;
  } else if (time != PLUG_NO_TIME) {
    double position = (double) time_of (timeline, timeline->offset) / PLUG_SECOND;

    plug_drift_add (
        &timeline->drift, (PlugPoint){ position, (double) time / PLUG_SECOND - position });
  }
  update_history (timeline);
  return TRUE;
}

gboolean
plug_audio_timeline_next (PlugAudioTimeline *timeline, gboolean drain, PlugAudioSpan *span)
{
  if (timeline->silence_due == 0 && !timeline->is_placed) {
    if (timeline->buffers->len == 0 || !place_buffer (timeline, drain))
      return FALSE;
    timeline->is_placed = timeline->has_begun = TRUE;
    timeline->is_after_gap = FALSE;
  }

  span->is_silence = timeline->silence_due > 0;
  span->n_samples = span->is_silence ? MIN (timeline->silence_due, MAX_SILENT_SPAN * timeline->rate)
                                     : g_array_index (timeline->buffers, Buffer, 0).n_samples;
  span->offset = timeline->offset;
  span->time = time_of (timeline, span->offset);
  span->duration = time_of (timeline, span->offset + span->n_samples) - span->time;

  if (span->is_silence) {
    timeline->silence_due -= span->n_samples;
    timeline->stats.silence += span->duration;
  } else {
    g_array_remove_index (timeline->buffers, 0);
    timeline->is_placed = FALSE;
  }
  timeline->offset += span->n_samples;
  timeline->reach =
      MAX (timeline->reach, llround (expect (timeline, timeline->offset) * PLUG_SECOND));
  return TRUE;
}

gint64
plug_audio_timeline_get_reach (const PlugAudioTimeline *timeline)
{
  return timeline->reach;
}

gint64
plug_audio_timeline_map (const PlugAudioTimeline *timeline, gint64 time)
{
  const PlugLine *lines = (const PlugLine *) timeline->history->data;
  double seconds = (double) time / PLUG_SECOND;
  guint low = 0, high = timeline->history->len;

  while (high - low > 1) {
    guint middle = (low + high) / 2;

    if (lines[middle].through.x <= seconds)
      low = middle;
    else
      high = middle;
  }
  return time + llround (plug_line_at (&lines[low], seconds) * PLUG_SECOND);
}

PlugAudioStats
plug_audio_timeline_get_stats (const PlugAudioTimeline *timeline)
{
  PlugAudioStats stats = timeline->stats;

  stats.drift = (1 / (1 + timeline->drift.line.slope) - 1) * 1e6;
  return stats;
}
