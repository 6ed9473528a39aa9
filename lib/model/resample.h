/* Turns frames that come at any times into frames at the ticks of a fixed rate.
 *
 * After each frame or gap that goes in, and after finishing, call plug_resampler_next() until it
 * returns FALSE. Two frames are held, however long the stream. Times are nanoseconds.
 */
#pragma once

#include "model/header.h"

/* A frame this near to a tick is on it and passes untouched. Codecs move times by a little less. */
#define PLUG_RESAMPLE_SNAP 20000

typedef enum {
  /* Ticks begin with the input. Those that lie in a gap come out as a gap, from the first of them
   * to the tick after the last, so a gap that holds no tick does not come out. */
  PLUG_GAPS_KEEP,
  /* Every tick from the origin on gets a frame. A gap repeats the frame before it, and ticks ahead
   * of the first frame repeat that frame. */
  PLUG_GAPS_HOLD,
} PlugGapMode;

/* A frame or gap that comes out. It is valid until the next call on its resampler. */
typedef struct {
  guint64 time;
  guint64 duration;
  PlugHeader *header;  /* NULL for a gap */
  const float *values; /* likewise */
} PlugResampled;

/* The input has passed untouched if the first three are equal. */
typedef struct {
  guint64 n_in;
  guint64 n_out;
  guint64 n_untouched;
  guint64 n_filled; /* ticks in gaps or ahead of the first frame, under PLUG_GAPS_HOLD */
} PlugResampleCounts;

typedef struct _PlugResampler PlugResampler;

/* Ticks fall at @origin and every @rate_d / @rate_n seconds after it. Both are 1 to G_MAXINT. */
PlugResampler *plug_resampler_new (guint rate_n, guint rate_d, gint64 origin, PlugGapMode mode);
void plug_resampler_free (PlugResampler *resampler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugResampler, plug_resampler_free)

/* Makes the output trail the input, closing the distance by a factor of e every 1 / @speed seconds.
 * It starts afresh after a gap or a change of header. 0, as at first, is off. */
void plug_resampler_set_transition_speed (PlugResampler *resampler, double speed);

/* Gives no ticks ahead of @time. */
void plug_resampler_skip_to (PlugResampler *resampler, guint64 time);

/* @duration, or 0 if it is unknown, says how long the last frame of a stream lasts. A frame that is
 * earlier than the one before is dropped. Nothing is interpolated across a change of @header. */
void plug_resampler_add_frame (PlugResampler *resampler, PlugHeader *header, guint64 time,
    guint64 duration, const float *values);

/* A gap lasts until the next frame. @duration is how much of it is known, or G_MAXUINT64. */
void plug_resampler_add_gap (PlugResampler *resampler, guint64 time, guint64 duration);

/* Holds the last frame until it ends, or for one tick if there would be none at all. */
void plug_resampler_finish (PlugResampler *resampler);

/* Counts the ticks before @stop that are now due against the limit of base/fill.h. Call it once
 * ahead of each run of plug_resampler_next(). */
gboolean plug_resampler_check_limit (PlugResampler *resampler, guint64 stop, GError **error);

gboolean plug_resampler_next (PlugResampler *resampler, PlugResampled *out);

/* The time of the next tick if that is only waiting for more input, or else G_MAXUINT64. */
guint64 plug_resampler_get_waiting_time (const PlugResampler *resampler);

PlugResampleCounts plug_resampler_get_counts (const PlugResampler *resampler);

/* The time of the first tick from 0 that a frame at @time can show in. */
guint64 plug_next_tick_time (guint rate_n, guint rate_d, guint64 time);

/* When frame @index is due at a rate, counting from 0. */
guint64 plug_tick_time (guint rate_n, guint rate_d, guint64 index);
