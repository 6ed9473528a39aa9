/* Makes a .plm file of any number of tracks, whose packets it puts in order of time. It does no
 * I/O: the caller adds packets, then takes bytes until there are none, and stores them.
 * One thread uses a writer at a time. */
#pragma once

#include "plm/index.h"

typedef enum {
  PLUG_PLM_LAYOUT_PLUG,  /* animation is stored as it comes */
  PLUG_PLM_LAYOUT_PLUME, /* as PLUME's own Frames */
} PlugPlmLayout;

typedef struct _PlugPlmWriter PlugPlmWriter;
typedef struct _PlugPlmTrack PlugPlmTrack;

PlugPlmWriter *plug_plm_writer_new (PlugPlmLayout layout);
void plug_plm_writer_free (PlugPlmWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmWriter, plug_plm_writer_free)

/* When time 0 was, in microseconds since 1970. It counts until a packet is written. */
void plug_plm_writer_set_start_time (PlugPlmWriter *writer, gint64 unix_time);

/* Sources and options may be added to this until the writer is finished. */
PlugPlmIndex *plug_plm_writer_get_index (PlugPlmWriter *writer);

/* Streams that begin together are numbered by kind, then @rank. The track belongs to @writer. */
PlugPlmTrack *plug_plm_writer_add_track (PlugPlmWriter *writer, PlugPlmKind kind, guint rank);

/* Comes before the first packet of an animation or audio track, and at each change. The stream
 * keeps the first name that it is given, with "#2" added if another has it. */
gboolean plug_plm_track_set_setup (PlugPlmTrack *track, PlugPlmSetup *setup, GError **error);

/* Takes @packet, whose own setup is ignored. A sample is stored with the packet's time. */
gboolean plug_plm_track_add (PlugPlmTrack *track, PlugPlmPacket *packet, GError **error);

/* Other tracks wait for this one. These tell them not to: up to @time, until its next packet, or
 * for good. */
void plug_plm_track_advance (PlugPlmTrack *track, guint64 time);
void plug_plm_track_skip (PlugPlmTrack *track);
void plug_plm_track_end (PlugPlmTrack *track);

/* What a track has waiting. */
gsize plug_plm_track_queued_size (const PlugPlmTrack *track);
guint64 plug_plm_track_queued_time (const PlugPlmTrack *track);

/* Whether nothing more can be written until @track gets a packet. */
gboolean plug_plm_track_is_awaited (const PlugPlmTrack *track);

/* Makes all that was added so far ready to take, in whole blocks. */
void plug_plm_writer_flush (PlugPlmWriter *writer);

/* Ends every track, and makes the rest of the file ready to take. */
void plug_plm_writer_finish (PlugPlmWriter *writer);

/* The next bytes of the file. NULL if none are ready, or with @error set. */
GBytes *plug_plm_writer_take (PlugPlmWriter *writer, GError **error);

/* The next message about something that the layout cannot hold, or NULL. */
char *plug_plm_writer_take_warning (PlugPlmWriter *writer);
