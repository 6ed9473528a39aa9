#include "codec/chunker.h"

#include "codec/curves.h"

PlugChunker
plug_chunker_init (const PlugHeader *header, guint64 max_duration, guint max_entries)
{
  return (PlugChunker){ .n_values = header->n_values,
    .max_entries = MIN (max_entries, plug_curves_max_entries (header)),
    .max_duration = max_duration };
}

gboolean
plug_chunker_ends_before (const PlugChunker *chunker, guint64 time)
{
  const PlugClip *clip = chunker->clip;

  return clip != NULL &&
      (clip->n_frames + clip->n_gaps >= chunker->max_entries || time < chunker->latest ||
          time - plug_clip_start (clip) >= chunker->max_duration);
}

void
plug_chunker_add (PlugChunker *chunker, guint64 time, guint64 duration, const float *values)
{
  if (chunker->clip == NULL) {
    chunker->clip = plug_clip_new (chunker->n_values);
    /* The next clip is usually as long as the last, and growing to that would copy it. */
    plug_clip_reserve (chunker->clip, MIN (chunker->last_n_frames + 1, chunker->max_entries));
  }
  plug_clip_add (chunker->clip, time, duration, values);
  chunker->latest = time;
}

PlugClip *
plug_chunker_pop (PlugChunker *chunker)
{
  if (chunker->clip != NULL)
    chunker->last_n_frames = chunker->clip->n_frames;
  return g_steal_pointer (&chunker->clip);
}
