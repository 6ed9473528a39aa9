#include "gstplugchannelmap.h"

#include "gstplugpads.h"

#define AUDIO_CAPS "audio/x-raw, layout = interleaved"

#define GST_TYPE_PLUG_CHANNEL_MAP (gst_plug_channel_map_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugChannelMap, gst_plug_channel_map, GST, PLUG_CHANNEL_MAP, GstElement)

struct _GstPlugChannelMap {
  GstElement parent;
  GstPad *srcpad;

  int channels; /* audio with any other number passes untouched */
  guint64 mask;
  GstPlugChannelOrder order;

  GstAudioInfo info;
};

G_DEFINE_FINAL_TYPE (GstPlugChannelMap, gst_plug_channel_map, GST_TYPE_ELEMENT)

static GstFlowReturn
gst_plug_channel_map_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugChannelMap *self = GST_PLUG_CHANNEL_MAP (parent);

  if (self->info.channels == self->channels)
    buffer = gst_plug_reorder_channels (buffer, &self->info, &self->order);
  return gst_pad_push (self->srcpad, buffer);
}

static gboolean
gst_plug_channel_map_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstPlugChannelMap *self = GST_PLUG_CHANNEL_MAP (parent);
  g_autoptr (GstEvent) event = taken;
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
  gst_event_parse_caps (event, &caps);
  if (!gst_audio_info_from_caps (&self->info, caps))
    return FALSE;

  g_autoptr (GstCaps) mapped = gst_caps_copy (caps);

  if (self->info.channels == self->channels)
    gst_caps_set_simple (mapped, "channel-mask", GST_TYPE_BITMASK, self->mask, NULL);
  return gst_pad_push_event (self->srcpad, gst_event_new_caps (mapped));
}

static void
gst_plug_channel_map_class_init (GstPlugChannelMapClass *klass)
{
  gst_plug_class_add_pads (klass, AUDIO_CAPS, AUDIO_CAPS);
}

static void
gst_plug_channel_map_init (GstPlugChannelMap *self)
{
  gst_plug_add_sink_pad (self, gst_plug_channel_map_chain, gst_plug_channel_map_sink_event);
  self->srcpad = gst_plug_add_src_pad (self);
}

GstElement *
gst_plug_channel_map_new (int channels, guint64 mask, GstPlugChannelOrder order)
{
  GstPlugChannelMap *self = g_object_new (GST_TYPE_PLUG_CHANNEL_MAP, NULL);

  self->channels = channels;
  self->mask = mask;
  self->order = order;
  return GST_ELEMENT (self);
}
