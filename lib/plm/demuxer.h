/* Reads records, and puts the packets in them into a lane for each stream. Which records to read,
 * and which lane goes next, is decided by reader.c and merge.c. */
#pragma once

#include "plm/file.h"
#include "plm/lane.h"
#include "plm/scene-reader.h"

typedef struct {
  PlugPlmFile *file;
  PlugPlmRecordReader *records;
  GArray *lanes;  /* by place in the index */
  GQueue batched; /* SceneFrames not yet in their lane, as plug_plm_batch_unpack() leaves them */
  GArray *losses; /* as in a lane; it takes effect at the next reset */
  GQueue warnings;
  guint64 start;
  guint64 stop;

  /* Private. */
  int wanted_stream;
  PlugPlmSceneReader scene; /* with no state until the first Frame */
  guint64 scene_gap_end;
  GHashTable *given_warnings;
} PlugPlmDemuxer;

/* @demuxer starts as zeros, and needs a reset next. A negative @stream means all of them. */
void plug_plm_demuxer_init (PlugPlmDemuxer *demuxer, PlugPlmFile *file, int stream);
void plug_plm_demuxer_clear (PlugPlmDemuxer *demuxer);

/* Goes back to the top of the file, with empty lanes for the times from @start to @stop. */
void plug_plm_demuxer_reset (PlugPlmDemuxer *demuxer, guint64 start, guint64 stop);

/* Reads one record. A fault becomes a warning, and @is_loss says whether it may have cost any. */
PlugPlmRead plug_plm_demuxer_read (
    PlugPlmDemuxer *demuxer, PlugPlmRecord *record, gboolean *is_loss, GError **error);

/* Moves batched SceneFrames to their lane: @all of them, or those before the next other sample. */
void plug_plm_demuxer_release_batch (PlugPlmDemuxer *demuxer, gboolean all);

static inline PlugPlmLane *
plug_plm_demuxer_lane (const PlugPlmDemuxer *demuxer, guint place)
{
  return &g_array_index (demuxer->lanes, PlugPlmLane, place);
}
