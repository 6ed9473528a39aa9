/* Gives the packets of a .plm file in order of time. PLUME's own Frames come out as a raw stream,
 * and a `plug.SceneFrame` sample for each. Where a stream has lost packets to damage, it gets a
 * gap. One thread uses a reader at a time. */
#pragma once

#include "plm/file.h"

#define PLUG_PLM_ALL_STREAMS (-1)

typedef struct _PlugPlmReader PlugPlmReader;

/* @stream is a place in the index, or PLUG_PLM_ALL_STREAMS. @file must outlive the reader. */
PlugPlmReader *plug_plm_reader_new (PlugPlmFile *file, int stream);
void plug_plm_reader_free (PlugPlmReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPlmReader, plug_plm_reader_free)

/* Each stream goes on from its last packet at or before @start from which decoding can begin, even
 * if that ends earlier (Opus from a little further back), or else from its first. Samples go on
 * from @start. Packets from @stop on are left out; it may be PLUG_NO_TIME. This reads nothing,
 * and needs a seekable input. */
void plug_plm_reader_seek (PlugPlmReader *reader, guint64 start, guint64 stop);

/* NULL at the end, or with @error set. After an error, only a seek makes the reader usable. */
PlugPacket *plug_plm_reader_next (PlugPlmReader *reader, GError **error);

/* TRUE once it is certain that @stream has no more packets. */
gboolean plug_plm_reader_has_ended (const PlugPlmReader *reader, guint stream);

/* Before the first packet is read: has a PlugPlmLoss appended to @losses for each that is met. */
void plug_plm_reader_list_losses (PlugPlmReader *reader, GArray *losses);

/* Damage and unknown encodings are no errors. This returns the next message about them, or NULL. */
char *plug_plm_reader_pop_warning (PlugPlmReader *reader);
