/* Cuts a stream of frames and gaps into clips, each of which will make one chunk of curves. */
#pragma once

#include "model/clip.h"
#include "model/header.h"

typedef struct {
  guint n_values;
  guint max_entries;
  guint64 max_duration;
  PlugClip *clip; /* being filled, or NULL */
  guint64 latest; /* the time of its last entry */
  guint last_n_frames;
} PlugChunker;

/* Chunks of more frames than this save little, and a chunk is what damage costs. */
#define PLUG_CHUNK_FRAMES 2048

/* @max_entries counts frames and gaps. The format may allow fewer. */
PlugChunker plug_chunker_init (const PlugHeader *header, guint64 max_duration, guint max_entries);

/* Whether the clip must be popped before an entry at @time is added: it is full, it would pass
 * @max_duration, or time is going backwards. */
gboolean plug_chunker_ends_before (const PlugChunker *chunker, guint64 time);

/* Adds a frame, or a gap if @values is NULL. */
void plug_chunker_add (PlugChunker *chunker, guint64 time, guint64 duration, const float *values);

/* The clip, which is then the caller's, or NULL if there is none. */
PlugClip *plug_chunker_pop (PlugChunker *chunker);
