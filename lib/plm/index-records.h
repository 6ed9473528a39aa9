/* Tells what each record is and which stream it belongs to, and builds an index from records. */
#pragma once

#include "plm/index.h"
#include "plm/messages.h"

#define PLUG_PLM_MAX_STREAMS 4096

typedef enum {
  PLUG_PLM_ROLE_NONE,   /* one of the two samples with which Plug opens a file */
  PLUG_PLM_ROLE_ORPHAN, /* a packet whose setup is lost */
  PLUG_PLM_ROLE_SETUP,
  PLUG_PLM_ROLE_PACKET,
  PLUG_PLM_ROLE_BATCH,
  PLUG_PLM_ROLE_FRAME, /* PLUME's own */
  PLUG_PLM_ROLE_SCENE_GAP,
  PLUG_PLM_ROLE_SAMPLE,
} PlugPlmRole;

typedef struct {
  PlugPlmRole role;
  PlugPlmStream *stream;    /* NULL if the index does not know it */
  PlugSetup *setup;         /* of a packet */
  PlugPlmPacketView packet; /* of a packet */
} PlugPlmEntry;

/* Errors give the place in the file. */
gboolean plug_plm_index_identify (
    const PlugPlmIndex *index, const PlugPlmRecord *record, PlugPlmEntry *entry, GError **error);

/* The same for the next record of a file, which is also added to the index. */
gboolean plug_plm_index_add (
    PlugPlmIndex *index, const PlugPlmRecord *record, PlugPlmEntry *entry, GError **error);

/* Adds a `plug.Stream` message, unless it is known. Returns its stream, or NULL. */
PlugPlmStream *plug_plm_index_add_setup (PlugPlmIndex *index, PlugCursor message, GError **error);

/* Adds the raw frame at @time that has been made from one of PLUME's Frames. @is_start_lost
 * says that it is the first here, but was not written as the first. */
void plug_plm_index_add_frame (
    PlugPlmIndex *index, const PlugPlmRecord *record, guint64 time, gboolean is_start_lost);

/* Copies the date from @record, if it has one and the index has none. */
void plug_plm_index_note_date (PlugPlmIndex *index, const PlugPlmRecord *record);

/* Whether @record, a `plug.Stream`, begins its stream: it is neither a later setup nor a spare. */
gboolean plug_plm_record_begins_stream (const PlugPlmRecord *record);

/* Says where @record is, ahead of the message in @error. Returns FALSE. */
gboolean plug_plm_record_fail (const PlugPlmRecord *record, GError **error);

/* Extends the span of @stream to include @start to @end. */
void plug_plm_stream_cover (PlugPlmStream *stream, guint64 start, guint64 end);

/* Keeps the streams and their setups, ready for the records to be added again. */
void plug_plm_index_forget_records (PlugPlmIndex *index);

/* The stream of samples, which this adds if need be. */
PlugPlmStream *plug_plm_index_ensure_samples (PlugPlmIndex *index);
