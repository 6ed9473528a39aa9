/* The inside of plumemux. gstplumemux.c has its properties, pads and states; gstplumemuxflow.c
 * moves its data, and uses nothing of the former. */
#pragma once

#include "exact/sequence.h"
#include "gstplumemuxinput.h"
#include "plume/recording.h"

GST_DEBUG_CATEGORY_EXTERN (gst_plume_mux_debug);

typedef struct _GstPlumeMux {
  GstElement parent;
  GstPad *srcpad;
  gboolean can_sync; /* the task's own: what lies downstream is a file on disk, or unknown */

  /* Under the object lock, which may be taken while @lock is held. */
  PlugPlmLayout layout;
  GStrv sources;
  char *options;
  gint64 start_time;

  /* Guards all that follows. Nothing is pushed or posted while it is held. */
  GMutex lock;
  GCond work;     /* wakes the source pad's task */
  GCond progress; /* wakes inputs that wait for room */

  GPtrArray *inputs;     /* of GstPlumeMuxInput */
  PlugPlmWriter *writer; /* NULL while stopped */
  GstFlowReturn flow;    /* what the inputs return */
  guint64 offset;        /* of the next byte */
  guint64 n_arrivals;
  gint64 deadline; /* when live: the monotonic time at which to flush, or 0 */
  gboolean is_live;
  gboolean has_date;
  gboolean is_drained; /* the writer has given all that it can */
  gboolean is_finishing;
  gboolean is_restarting;
  GError *failure; /* why the file cannot be finished, for the task to post */

  guint n_tracks;    /* that the file has had */
  gboolean is_exact; /* an input has brought a stored file */
  PlugExactSequence stored;
} GstPlumeMux;

/* These three are called with the lock held. */
void gst_plume_mux_begin_file (GstPlumeMux *self);
void gst_plume_mux_start_input (GstPlumeMux *self, GstPlumeMuxInput *input);
void gst_plume_mux_finish_file (GstPlumeMux *self, gboolean at_once);

void gst_plume_mux_set_flow (GstPlumeMux *self, GstFlowReturn flow);
void gst_plume_mux_loop (gpointer user_data);
GstFlowReturn gst_plume_mux_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer);
GstFlowReturn gst_plume_mux_sink_event (GstPad *pad, GstObject *parent, GstEvent *event);
