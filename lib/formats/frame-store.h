/* The frames of a file that has been parsed, kept so that it need not be parsed again. A long
 * stream waits in a temporary file. Once the store is filled, several threads may read it. */
#pragma once

#include "stream/packet.h"

typedef struct _PlugFrameStore PlugFrameStore;

PlugFrameStore *plug_frame_store_new (void);
void plug_frame_store_free (PlugFrameStore *store);

/* @values is NULL for a gap. All the setups of one stream have frames of one size. */
gboolean plug_frame_store_add (PlugFrameStore *store, guint stream, PlugSetup *setup, guint64 time,
    guint64 duration, const float *values, GError **error);

/* Reads the frames and gaps of one stream, or of all in order of time if @stream is negative. Each
 * goes from its last at or before @start, and leaves out those from @stop on. */
typedef struct _PlugFrameCursor PlugFrameCursor;

PlugFrameCursor *plug_frame_cursor_new (
    PlugFrameStore *store, int stream, guint64 start, guint64 stop);
void plug_frame_cursor_free (PlugFrameCursor *cursor);

/* NULL at the end, or if the temporary file fails. Sets @progress, from 0 to 1. */
PlugPacket *plug_frame_cursor_next (PlugFrameCursor *cursor, double *progress, GError **error);

gboolean plug_frame_cursor_has_ended (const PlugFrameCursor *cursor, guint stream);
