/* The way from a listener to one pad: a queue that never blocks its writer, and the caps, buffers
 * and events that items become. */
#pragma once

#include "common/gstplugstream.h"
#include "net/item.h"

#define GST_PLUG_NET_MOTION_CAPS GST_PLUG_RAW "; " GST_PLUG_DELTA "; " GST_PLUG_CURVES
#define GST_PLUG_NET_VOICE_CAPS "audio/x-opus"

typedef struct {
  GstElement *element;
  gint *total_size; /* atomic: what all the element's outlets hold */

  GMutex lock;
  GCond changed;
  GQueue items;
  gsize size;
  gboolean is_flushing;
  gboolean is_overflowing;
} GstPlugOutlet;

void gst_plug_outlet_init (GstPlugOutlet *outlet, GstElement *element, gint *total_size);
void gst_plug_outlet_clear (GstPlugOutlet *outlet);

/* Takes @item. If downstream has stalled for too long it drops it, and warns. */
void gst_plug_outlet_put (GstPlugOutlet *outlet, PlugNetItem *item);

/* Waits for an item. NULL while flushing. */
PlugNetItem *gst_plug_outlet_take (GstPlugOutlet *outlet);

void gst_plug_outlet_set_flushing (GstPlugOutlet *outlet, gboolean is_flushing);
void gst_plug_outlet_discard (GstPlugOutlet *outlet);

/* NULL for an Opus header that makes no sense. */
GstCaps *gst_plug_caps_from_setup (const PlugNetSetup *setup);

GstBuffer *gst_plug_buffer_from_item (const PlugNetItem *item);

/* For a gap or a filler. */
GstEvent *gst_plug_event_from_item (const PlugNetItem *item);
