/* The limit on frames that are made up to fill time: by resampling, holding, sampling curves, or as
 * pictures and silence. Without it one wrong timestamp would fill a disk. */
#pragma once

#include <glib.h>

/* What has been filled so far in one stream. Start from zeros. */
typedef struct {
  double n_frames;
} PlugFill;

/* Silence counts as this many frames a second. */
#define PLUG_FILL_AUDIO_RATE 100

/* Call this before filling from @from to @to, in nanoseconds, at @rate_n / @rate_d frames a second.
 * It fails, naming both times, if that takes the stream past PLUG_MAX_FILLED_FRAMES. Stretches of
 * up to 1,000 frames are not counted, so neither the length of a take nor its rate is limited. */
gboolean plug_fill_add (
    PlugFill *fill, guint64 from, guint64 to, guint rate_n, guint rate_d, GError **error);
