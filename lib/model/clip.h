/* A run of frames and gaps under one header, held in memory. Times are nanoseconds. */
#pragma once

#include <glib.h>

/* A span with no measurement. Nothing is interpolated across it. */
typedef struct {
  guint64 time;
  guint64 duration;
  guint next_frame; /* the number of frames ahead of it in the clip */
} PlugGap;

typedef struct {
  guint n_values; /* in each frame */
  guint n_frames;
  guint64 *times; /* by frame; they never fall */
  float *values;  /* frame after frame */
  guint n_gaps;
  PlugGap *gaps;
  guint64 end; /* of the last frame or gap */

  /* Private. */
  guint frame_capacity;
  guint gap_capacity;
} PlugClip;

PlugClip *plug_clip_new (guint n_values);
void plug_clip_free (PlugClip *clip);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugClip, plug_clip_free)

/* Empties the clip and keeps its memory. */
void plug_clip_clear (PlugClip *clip);

/* Makes room for @n_frames in all. The caller bounds the number. */
void plug_clip_reserve (PlugClip *clip, guint n_frames);

/* Frames and gaps are added in order of time. */
void plug_clip_add_frame (PlugClip *clip, guint64 time, guint64 duration, const float *values);
void plug_clip_add_gap (PlugClip *clip, guint64 time, guint64 duration);

/* Adds a frame, or a gap if @values is NULL. */
static inline void
plug_clip_add (PlugClip *clip, guint64 time, guint64 duration, const float *values)
{
  if (values != NULL)
    plug_clip_add_frame (clip, time, duration, values);
  else
    plug_clip_add_gap (clip, time, duration);
}

/* The time of the first frame or gap, or 0. */
guint64 plug_clip_start (const PlugClip *clip);

static inline gboolean
plug_clip_is_empty (const PlugClip *clip)
{
  return clip->n_frames == 0 && clip->n_gaps == 0;
}

static inline float *
plug_clip_frame (const PlugClip *clip, guint index)
{
  return clip->values + (gsize) index * clip->n_values;
}

/* After rounding and coding, a frame that belongs exactly on a cut may be this far from it. */
#define PLUG_CUT_SNAP 20000

/* Whether a frame at @time is among those from @from up to, but not including, @to. */
static inline gboolean
plug_cut_keeps (guint64 time, guint64 from, guint64 to)
{
  return time + PLUG_CUT_SNAP >= from && time + PLUG_CUT_SNAP < to;
}

/* Replaces what @kept holds with those frames of @clip, and with its gaps as far as they lie
 * between the two times. Returns how many frames come before them. */
guint plug_clip_cut (const PlugClip *clip, guint64 from, guint64 to, PlugClip *kept);

/* A frame or gap of a clip. Start from PLUG_CLIP_ENTRY_INIT. */
typedef struct {
  guint64 time;
  guint64 duration;    /* a frame lasts until whatever comes next */
  const float *values; /* NULL for a gap */

  /* Private. */
  guint next_frame;
  guint next_gap;
} PlugClipEntry;

#define PLUG_CLIP_ENTRY_INIT ((PlugClipEntry){ 0 })

/* Moves @entry on to the next frame or gap. FALSE after the last. */
gboolean plug_clip_next (const PlugClip *clip, PlugClipEntry *entry);
