/* Makes a .plm file of any number of tracks, whose packets it puts in order of time. It does no
 * I/O: the caller adds packets, then pops bytes until there are none, and stores them. One thread
 * uses a writer at a time. */
#pragma once

#include "plm/index.h"
#include "plm/scene-hooks.h"
#include "plm/track.h"

typedef struct _PlugPlmWriter PlugPlmWriter;

/* For plug_plume_writer_new(), which users call. With no @scene_encoder, animation is stored as
 * it comes. */
PlugPlmWriter *plug_plm_writer_new (const PlugPlmSceneEncoder *scene_encoder);
void plug_plm_writer_free (PlugPlmWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmWriter, plug_plm_writer_free)

/* When time 0 was, in microseconds since 1970. Set it before the first packet is written. It
 * replaces the date in a RecordMetadata among the samples. */
void plug_plm_writer_set_start_time (PlugPlmWriter *writer, gint64 unix_time);

/* Sources and options may be added to this until the writer is finished. */
PlugPlmIndex *plug_plm_writer_get_index (PlugPlmWriter *writer);

/* Streams that begin together are numbered by kind, then @order. The track belongs to @writer. */
PlugPlmTrack *plug_plm_writer_add_track (PlugPlmWriter *writer, PlugStreamKind kind, guint order);

/* Makes all that was added so far ready to pop, in whole blocks. */
void plug_plm_writer_flush (PlugPlmWriter *writer);

/* Ends every track, and makes the rest of the file ready to pop. */
void plug_plm_writer_finish (PlugPlmWriter *writer);

/* The next bytes of the file. NULL if none are ready, or with @error set. */
GBytes *plug_plm_writer_pop (PlugPlmWriter *writer, GError **error);

/* The next message about something that the layout cannot hold, or NULL. */
char *plug_plm_writer_pop_warning (PlugPlmWriter *writer);
