/* The inside of plugmerge. gstplugmerge.c has its pads, queries and states; gstplugmergeflow.c
 * moves its data, and uses nothing of the former.
 *
 * GstAggregator does not fit: it blocks an input until the others have caught up, which never
 * happens if one thread feeds them all. */
#pragma once

#include "edit/merger.h"
#include "gstplugstream.h"

/* The element_private of a sink pad. */
typedef struct {
  GstPad *pad;

  /* Under the element's object lock. */
  PlugHeader *header; /* also written under `lock` */
  gboolean is_flushing;
  gboolean awaits_flush; /* a flushing seek is on its way to its source */

  /* Under `lock`. */
  PlugMergeInput *input;
  GstSegment segment;
  GstEvent *end;   /* its EOS or SEGMENT_DONE, or NULL */
  GThread *thread; /* that last fed it; only ever compared */
  gboolean is_stalled;
} GstPlugMergeInput;

typedef struct _GstPlugMerge {
  GstElement parent;
  GstPad *srcpad;

  /* Under the object lock, which may be taken while @lock is held. */
  GstClockTime latency;
  GstClockTime upstream_latency; /* GST_CLOCK_TIME_NONE unless an input is live */
  gboolean is_flushing;          /* downstream has had a flush start, and no stop yet */

  /* Guards all that follows, and is held while pushing. */
  GMutex lock;
  GCond progress;
  GPtrArray *inputs; /* of GstPlugMergeInput; changed under the object lock too */
  PlugMerger *merger;
  GstFlowReturn flow;
  PlugHeader *header; /* the last one pushed, or NULL */
  GQueue events;      /* of the inputs, to push after the segment */
  GstClockID timer;
  GstClockTime offset; /* from running time to timestamps */
  guint32 seqnum;      /* of the latest segment to come in */
  gboolean has_segment;
  gboolean has_started;
  gboolean has_ended;
} GstPlugMerge;

GstFlowReturn gst_plug_merge_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer);
gboolean gst_plug_merge_sink_event (GstPad *pad, GstObject *parent, GstEvent *event);
gboolean gst_plug_merge_src_event (GstPad *pad, GstObject *parent, GstEvent *event);

/* These three are called with the lock held. The first pushes all that is ready. */
void gst_plug_merge_push (GstPlugMerge *self);
void gst_plug_merge_reset_output (GstPlugMerge *self);
void gst_plug_merge_input_reset (GstPlugMergeInput *input);
