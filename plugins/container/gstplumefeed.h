/* Lets plumedemux's task read bytes at any offset, however its sink pad is scheduled. In push mode
 * a read waits for the chain function, and a jump becomes a byte seek upstream. */
#pragma once

#include "plm/input.h"

#include <gst/gst.h>

typedef struct _GstPlumeFeed GstPlumeFeed;

GstPlumeFeed *gst_plume_feed_new (GstPad *sinkpad);
void gst_plume_feed_free (GstPlumeFeed *feed);

/* The next byte that is pushed is the first of a file. */
void gst_plume_feed_reset (GstPlumeFeed *feed);

/* From the task: waits until upstream can say whether it is seekable, and how long. */
gboolean gst_plume_feed_open (GstPlumeFeed *feed, PlugPlmInput *input, GError **error);

/* Any @flow but GST_FLOW_OK makes reads fail, and is what upstream gets for its buffers. */
void gst_plume_feed_set_flow (GstPlumeFeed *feed, GstFlowReturn flow);

/* Why the last read failed. */
GstFlowReturn gst_plume_feed_get_flow (GstPlumeFeed *feed);

/* Takes @buffer, and returns once the task has used it and wants more. */
GstFlowReturn gst_plume_feed_push (GstPlumeFeed *feed, GstBuffer *buffer);

/* Handles EOS, and the flushes that the feed's own seeks cause. FALSE for any other event. */
gboolean gst_plume_feed_handle_event (GstPlumeFeed *feed, GstEvent *event);
