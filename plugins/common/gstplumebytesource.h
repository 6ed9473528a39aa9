/* Lets an element's task read bytes at any offset, however its sink pad is scheduled. In push mode
 * a read waits for the chain function, and a jump becomes a byte seek upstream. */
#pragma once

#include "plm/input.h"

#include <gst/gst.h>

typedef struct _GstPlumeByteSource GstPlumeByteSource;

GstPlumeByteSource *gst_plume_byte_source_new (GstPad *sinkpad);
void gst_plume_byte_source_free (GstPlumeByteSource *self);

/* The next byte that is pushed is the first of a file. */
void gst_plume_byte_source_reset (GstPlumeByteSource *self);

/* From the task: waits until upstream can say whether it is seekable, and how long. */
gboolean gst_plume_byte_source_open (GstPlumeByteSource *self, PlugPlmInput *input, GError **error);

/* Any @flow but GST_FLOW_OK makes reads fail, and is what upstream gets for its buffers. */
void gst_plume_byte_source_set_flow (GstPlumeByteSource *self, GstFlowReturn flow);

/* Why the last read failed. */
GstFlowReturn gst_plume_byte_source_get_flow (GstPlumeByteSource *self);

/* @flow, which is what came of reading. But if a read failed because of a flush or a stop, that is
 * no fault of the file: this then clears @error, and returns the cause. */
GstFlowReturn gst_plume_byte_source_explain (
    GstPlumeByteSource *self, GstFlowReturn flow, GError **error);

/* Takes @buffer, and returns once the task has used it and wants more. */
GstFlowReturn gst_plume_byte_source_push (GstPlumeByteSource *self, GstBuffer *buffer);

/* Handles EOS, and the flushes that its own seeks cause. FALSE for any other event. */
gboolean gst_plume_byte_source_handle_event (GstPlumeByteSource *self, GstEvent *event);
