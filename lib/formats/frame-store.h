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

/* How many frames and gaps @stream has, or all streams together if it is negative. */
guint64 plug_frame_store_count (const PlugFrameStore *store, int stream);

/* The one at @index, counted in the same way. NULL if the temporary file fails. */
PlugPacket *plug_frame_store_read (
    PlugFrameStore *store, int stream, guint64 index, GError **error);
