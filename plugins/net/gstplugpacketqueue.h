/* The queue from a listener to one pad, which never blocks its writer. It is no GstDataQueue, which
 * refuses items while it flushes, as a live source's does whenever it pauses. */
#pragma once

#include "gstpluglistener.h"
#include "gstplugpacket.h"

#include <gst/base/gstqueuearray.h>

typedef struct {
  GstElement *element;
  GstPlugListener *listener;
  gint *total_size; /* atomic: what all the element's queues hold */

  GMutex lock;
  GCond changed;
  GstQueueArray *items;
  gsize size;
  gboolean is_flushing;
  gboolean is_overflowing;
  PlugNetItem *hole; /* the gap that stands for what has been dropped since the last item */
} GstPlugPacketQueue;

void gst_plug_packet_queue_init (
    GstPlugPacketQueue *queue, GstElement *element, GstPlugListener *listener, gint *total_size);
void gst_plug_packet_queue_clear (GstPlugPacketQueue *queue);

/* Takes @item. If too much waits for downstream it drops it, counts it and leaves a gap. */
void gst_plug_packet_queue_push (GstPlugPacketQueue *queue, PlugNetItem *item);

/* Waits for an item. NULL while flushing. */
PlugNetItem *gst_plug_packet_queue_pop (GstPlugPacketQueue *queue);

void gst_plug_packet_queue_set_flushing (GstPlugPacketQueue *queue, gboolean is_flushing);
void gst_plug_packet_queue_discard (GstPlugPacketQueue *queue);

GstBuffer *gst_plug_buffer_from_item (const PlugNetItem *item);

/* For a gap or a filler. */
GstEvent *gst_plug_event_from_item (const PlugNetItem *item);
