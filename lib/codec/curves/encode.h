/* Beginning and finishing a chunk. The caller writes its properties in between. */
#pragma once

#include "codec/curves/chunk.h"

/* Writes the times and gaps of @clip, which is not empty. */
PlugChunkWriter plug_chunk_begin (
    const PlugHeader *header, const PlugClip *clip, gboolean has_exact_times);

/* Frees what @writer holds. @stats may be NULL. */
GBytes *plug_chunk_finish (PlugChunkWriter *writer, const PlugClip *clip, PlugCurvesStats *stats);
