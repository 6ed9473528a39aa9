/* Going through a stream of a take with its gaps, which other readers pass over. */
#pragma once

#include "input/source.h"
#include "model/clip.h"

/* @entry has no values if it is a gap, and its duration may be PLUG_NO_TIME. */
typedef void (*CliFrameFunc) (const PlugClipEntry *entry, gpointer user_data);

/* Gives @func every gap and, of animation that has only one header, every frame. Fails if anything
 * does not decode. */
gboolean cli_stream_visit_frames (
    const CliStream *stream, CliFrameFunc func, gpointer user_data, GError **error);
