#include "model/clip.h"

#include <string.h>

PlugClip *
plug_clip_new (guint n_values)
{
  PlugClip *clip = g_new0 (PlugClip, 1);

  clip->n_values = n_values;
  return clip;
}

void
plug_clip_free (PlugClip *clip)
{
  g_free (clip->times);
  g_free (clip->values);
  g_free (clip->gaps);
  g_free (clip);
}

void
plug_clip_clear (PlugClip *clip)
{
  clip->n_frames = 0;
  clip->n_gaps = 0;
  clip->end = 0;
}

void
plug_clip_reserve (PlugClip *clip, guint n_frames)
{
  if (n_frames <= clip->frame_capacity)
    return;
  clip->frame_capacity = n_frames;
  clip->times = g_renew (guint64, clip->times, n_frames);
  /* One spare value, so that a frame with no values is not NULL, which would mean a gap. */
  clip->values = g_renew (float, clip->values, (gsize) n_frames * clip->n_values + 1);
}

void
plug_clip_add_frame (PlugClip *clip, guint64 time, guint64 duration, const float *values)
{
  if (clip->n_frames == clip->frame_capacity)
    plug_clip_reserve (clip, MAX (clip->n_frames * 2, 1));
  if (clip->n_values > 0)
    memcpy (plug_clip_frame (clip, clip->n_frames), values, clip->n_values * sizeof (float));
  clip->times[clip->n_frames++] = time;
  clip->end = time + duration;
}

void
plug_clip_add_gap (PlugClip *clip, guint64 time, guint64 duration)
{
  if (clip->n_gaps == clip->gap_capacity) {
    clip->gap_capacity = MAX (clip->n_gaps * 2, 4);
    clip->gaps = g_renew (PlugGap, clip->gaps, clip->gap_capacity);
  }
  clip->gaps[clip->n_gaps++] = (PlugGap){ time, duration, clip->n_frames };
  clip->end = time + duration;
}

static gboolean
is_gap_next (const PlugClip *clip, const PlugClipEntry *entry)
{
  return entry->next_gap < clip->n_gaps &&
      clip->gaps[entry->next_gap].next_frame == entry->next_frame;
}

static guint64
next_time (const PlugClip *clip, const PlugClipEntry *entry)
{
  if (is_gap_next (clip, entry))
    return clip->gaps[entry->next_gap].time;
  return entry->next_frame < clip->n_frames ? clip->times[entry->next_frame] : clip->end;
}

guint64
plug_clip_start (const PlugClip *clip)
{
  return next_time (clip, &PLUG_CLIP_ENTRY_INIT);
}

gboolean
plug_clip_next (const PlugClip *clip, PlugClipEntry *entry)
{
  entry->time = next_time (clip, entry);
  if (is_gap_next (clip, entry)) {
    entry->values = NULL;
    entry->duration = clip->gaps[entry->next_gap++].duration;
    return TRUE;
  }
  if (entry->next_frame >= clip->n_frames)
    return FALSE;
  entry->values = plug_clip_frame (clip, entry->next_frame++);
  entry->duration = MAX (next_time (clip, entry), entry->time) - entry->time;
  return TRUE;
}

guint
plug_clip_cut (const PlugClip *clip, guint64 from, guint64 to, PlugClip *kept)
{
  guint n_before = 0;

  plug_clip_clear (kept);
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    guint64 start = MAX (entry.time, from);
    guint64 end = MAX (MIN (entry.time + entry.duration, to), start);

    if (entry.values == NULL && (start < end || plug_cut_keeps (entry.time, from, to)))
      plug_clip_add_gap (kept, start, end - start);
    else if (entry.values != NULL && plug_cut_keeps (entry.time, from, to))
      plug_clip_add_frame (kept, start, end - start, entry.values);
    else
      n_before += entry.values != NULL && entry.time < from;
  }
  return n_before;
}
