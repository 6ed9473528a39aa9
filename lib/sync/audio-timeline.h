/* Makes the sample count of an audio stream the measure of time.
 *
 * The timestamps of the audio's buffers show how its sample count runs against the clock that
 * stamped them. Any other time on that clock can then be moved to the count's own timeline, on
 * which sample n is at n / rate. Times are nanoseconds.
 */
#pragma once

#include "base/units.h"

typedef struct _PlugAudioTimeline PlugAudioTimeline;

/* Samples on the timeline. */
typedef struct {
  guint64 offset; /* the number of samples ahead of them */
  guint64 n_samples;
  guint64 time;
  guint64 duration;
  gboolean is_silence; /* to be inserted; otherwise they are the oldest buffer not yet taken */
} PlugAudioSpan;

/* A jump in the timestamps above @threshold is a hole. Anything smaller is drift. */
PlugAudioTimeline *plug_audio_timeline_new (guint64 threshold);
void plug_audio_timeline_free (PlugAudioTimeline *timeline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugAudioTimeline, plug_audio_timeline_free)

void plug_audio_timeline_set_threshold (PlugAudioTimeline *timeline, guint64 threshold);

/* Comes before the first buffer. Drain the timeline ahead of a change. */
void plug_audio_timeline_set_rate (PlugAudioTimeline *timeline, guint rate);

void plug_audio_timeline_add_buffer (PlugAudioTimeline *timeline, guint64 time, guint64 n_samples);

/* Says that there is no audio until @end. Drain the timeline first. */
void plug_audio_timeline_add_gap (PlugAudioTimeline *timeline, guint64 end);

/* Takes what comes next, or returns FALSE. Unless @drain is set, the buffers after a jump are held
 * for a tenth of a second, since a thread that woke late makes a jump too. */
gboolean plug_audio_timeline_next (
    PlugAudioTimeline *timeline, gboolean drain, PlugAudioSpan *span);

/* The time, on the clock, that the audio taken so far reaches. What earlier times map to is final.
 */
gint64 plug_audio_timeline_get_reach (const PlugAudioTimeline *timeline);

/* From the clock to the timeline. Beyond the reach this assumes that the drift goes on. */
gint64 plug_audio_timeline_map (const PlugAudioTimeline *timeline, gint64 time);

typedef struct {
  double drift; /* how much faster the samples come than the clock says, in parts per million */
  guint64 silence;
  guint64 n_holes; /* which leaves out the silence ahead of the first buffer */
} PlugAudioStats;

PlugAudioStats plug_audio_timeline_get_stats (const PlugAudioTimeline *timeline);
