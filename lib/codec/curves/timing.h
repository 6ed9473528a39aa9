/* When the frames and gaps of a chunk fall. */
#pragma once

#include "codec/curves/chunk.h"

/* Each also sets the writer's or reader's `n_frames` and `times`, ready for the properties. */
void plug_timing_write (
    PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip, gboolean exact);

/* Adds the chunk's frames, at their defaults, and its gaps to @clip. */
void plug_timing_read (PlugChunkReader *reader, const PlugHeader *header, const PlugChunkInfo *info,
    guint64 start, PlugClip *clip);
