/* Reads a file that has entry points, as a merge of its streams: a lane that is empty fetches its
 * next block, wherever the index says that is. So a seek reads only the blocks that it needs, and
 * chunks that a live recording stored late come out on time. */
#pragma once

#include "plm/demuxer.h"

/* Call this after each reset of @demuxer. */
void plug_plm_merge_begin (PlugPlmDemuxer *demuxer);

/* The earliest time of the next packet of an empty @lane, or PLUG_NO_TIME if it has ended. */
guint64 plug_plm_merge_next_time (const PlugPlmDemuxer *demuxer, const PlugPlmLane *lane);

/* Reads the next block of @lane, into every lane that needs that block next. */
gboolean plug_plm_merge_load (PlugPlmDemuxer *demuxer, const PlugPlmLane *lane, GError **error);
