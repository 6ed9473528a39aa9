/* The state of plugmerge, and what it pushes.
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
  gboolean has_warned;
} GstPlugMerge;

/* Reads a @flag that is under the object lock. */
gboolean gst_plug_merge_read_flag (GstPlugMerge *self, const gboolean *flag);

/* The clock if the element is live and playing, or else NULL. @zero is its reading when running
 * time 0 stops waiting. */
GstClock *gst_plug_merge_get_live_clock (GstPlugMerge *self, gint64 *zero);

/* The rest are called with the lock held. The first pushes all that is ready. */
void gst_plug_merge_push (GstPlugMerge *self);
void gst_plug_merge_start_stream (GstPlugMerge *self, GstEvent *model);
void gst_plug_merge_pass_filler (GstPlugMerge *self);
void gst_plug_merge_reset_output (GstPlugMerge *self);
void gst_plug_merge_fail (GstPlugMerge *self, const GError *error);
