/* The inside of plumedemux. gstplumedemux.c has its states, queries and seeks; gstplumedemuxtask.c
 * is the task that reads the file, and uses nothing of the former. */
#pragma once

#include "gstplumedemuxfile.h"
#include "gstplumedemuxoutput.h"

#include <gst/base/gstflowcombiner.h>

GST_DEBUG_CATEGORY_EXTERN (gst_plume_demux_debug);

typedef struct _GstPlumeDemux {
  GstElement parent;
  GstPad *sinkpad;
  GstPlumeByteSource *bytes;
  GstPadEventFunction src_event; /* for the pads that the task adds */
  GstPadQueryFunction src_query;

  /* This is not the sink pad's task, because in push mode upstream holds that pad's stream lock.
   * Its state changes under the object lock. */
  GstTask *task;
  GRecMutex task_lock;
  GMutex seek_lock;    /* one seek at a time */
  gboolean runs_exact; /* what `exact` was when the task started */

  /* Under the task lock. */
  GstPlumeDemuxFile *file;
  GPtrArray *outputs; /* of GstPlumeDemuxOutput, by place in the index */
  GstFlowCombiner *combiner;
  guint group_id;
  guint n_packets; /* in this segment */
  gboolean has_all_pads;
  gint64 earliest_eos; /* monotonic time, or 0 outside a player */

  /* Written under both the task lock and the object lock. */
  GstSegment segment;
  guint32 seqnum;
  const PlugPlmIndex *whole_index; /* NULL unless the file is open and seekable */
  gboolean is_running;             /* the pads are there, and seeks need not wait */

  /* Under the object lock. */
  GstEvent *early_seek;
  gboolean exact;
} GstPlumeDemux;

void gst_plume_demux_loop (gpointer user_data);
void gst_plume_demux_pause_task (GstPlumeDemux *self);

/* With the task lock held: makes @seek the current segment. */
void gst_plume_demux_apply_seek (GstPlumeDemux *self, GstEvent *seek);
