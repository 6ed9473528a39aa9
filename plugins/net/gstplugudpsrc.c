/**
 * SECTION:element-plugudpsrc
 *
 * Receives one player's animation over UDP, in any protocol that Plug speaks. It gives what was
 * sent, so plugdec follows it. Frames are put in order and stamped by the sender's clock, and GAP
 * events cover a silence. With no `player-id` it follows one sender until that one falls silent.
 *
 * |[
 * gst-launch-1.0 plugudpsrc port=8080 ! plugdec ! plugrender ! videoconvert ! autovideosink
 * ]|
 */
#include "gstpluglistener.h"
#include "gstplugpacketqueue.h"
#include "gstplugpads.h"

#include <gst/base/gstpushsrc.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_udp_src_debug);
#define GST_CAT_DEFAULT gst_plug_udp_src_debug

/* How long the senders that are not followed are remembered. */
#define OTHERS_TIMEOUT (3 * GST_SECOND)

#define GST_TYPE_PLUG_UDP_SRC (gst_plug_udp_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugUdpSrc, gst_plug_udp_src, GST, PLUG_UDP_SRC, GstPushSrc)

struct _GstPlugUdpSrc {
  GstPushSrc parent;
  GstPlugListenerSettings settings;
  GstPlugListener *listener;
  GstPlugPacketQueue queue;
  gint queued_size;

  /* The streaming thread's own. */
  PlugSetup *setup;
};

G_DEFINE_TYPE (GstPlugUdpSrc, gst_plug_udp_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DECLARE (plugudpsrc);
GST_ELEMENT_REGISTER_DEFINE (plugudpsrc, "plugudpsrc", GST_RANK_NONE, GST_TYPE_PLUG_UDP_SRC);

static void
gst_plug_udp_src_deliver (GstElement *element, PlugNetItem *item)
{
  if (item == NULL)
    item = plug_net_item_new (PLUG_NET_END, 0);
  gst_plug_packet_queue_push (&GST_PLUG_UDP_SRC (element)->queue, item);
}

/* The caps are the sender's, and come with its data. */
static gboolean
gst_plug_udp_src_negotiate (GstBaseSrc *src)
{
  return TRUE;
}

static GstFlowReturn
gst_plug_udp_src_use_setup (GstPlugUdpSrc *self, PlugSetup *setup)
{
  if (setup == self->setup)
    return GST_FLOW_OK;

  g_autoptr (GstCaps) caps = gst_plug_setup_to_caps (setup);
  GstPad *pad = GST_BASE_SRC_PAD (self);

  GST_DEBUG_OBJECT (self, "receiving player %u", setup->header->player_id);
  if (setup->encoding != PLUG_ENCODING_RAW && !gst_pad_peer_query_accept_caps (pad, caps) &&
      !GST_PAD_IS_FLUSHING (pad))
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("player %u sends compressed frames, which the next element does not take: put plugdec "
         "after plugudpsrc",
            setup->header->player_id),
        (NULL));
  if (!gst_base_src_set_caps (GST_BASE_SRC (self), caps))
    return GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;

  g_clear_pointer (&self->setup, plug_setup_unref);
  self->setup = plug_setup_ref (setup);
  return GST_FLOW_OK;
}

static void
gst_plug_udp_src_push_gap (GstPlugUdpSrc *self, const PlugNetItem *item)
{
  GstBaseSrc *src = GST_BASE_SRC (self);
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (src->srcpad, GST_EVENT_SEGMENT, 0);

  /* The base class would send the segment only ahead of a buffer. */
  if (segment == NULL)
    gst_pad_push_event (src->srcpad, gst_event_new_segment (&src->segment));
  gst_pad_push_event (src->srcpad, gst_plug_event_from_item (item));
}

static GstFlowReturn
gst_plug_udp_src_create (GstPushSrc *src, GstBuffer **buffer)
{
  GstPlugUdpSrc *self = GST_PLUG_UDP_SRC (src);

  for (;;) {
    g_autoptr (PlugNetItem) item = gst_plug_packet_queue_pop (&self->queue);

    if (item == NULL)
      return GST_FLOW_FLUSHING;
    if (item->kind == PLUG_NET_END)
      return GST_FLOW_EOS;

    GstFlowReturn flow = gst_plug_udp_src_use_setup (self, item->packet.setup);

    if (flow != GST_FLOW_OK)
      return flow;
    if (item->kind == PLUG_NET_DATA) {
      *buffer = gst_plug_buffer_from_item (item);
      return GST_FLOW_OK;
    }
    gst_plug_udp_src_push_gap (self, item);
  }
}

static gboolean
gst_plug_udp_src_unlock (GstBaseSrc *src)
{
  gst_plug_packet_queue_set_flushing (&GST_PLUG_UDP_SRC (src)->queue, TRUE);
  return TRUE;
}

static gboolean
gst_plug_udp_src_unlock_stop (GstBaseSrc *src)
{
  gst_plug_packet_queue_set_flushing (&GST_PLUG_UDP_SRC (src)->queue, FALSE);
  return TRUE;
}

static gboolean
gst_plug_udp_src_query (GstBaseSrc *src, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return GST_BASE_SRC_CLASS (gst_plug_udp_src_parent_class)->query (src, query);
  gst_plug_listener_answer_latency (GST_PLUG_UDP_SRC (src)->listener, query);
  return TRUE;
}

/* The base class would end at once, and lose the frames that are still held. */
static gboolean
gst_plug_udp_src_send_event (GstElement *element, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_EOS)
    return GST_ELEMENT_CLASS (gst_plug_udp_src_parent_class)->send_event (element, event);
  gst_plug_listener_finish (GST_PLUG_UDP_SRC (element)->listener);
  gst_event_unref (event);
  return TRUE;
}

static GstStateChangeReturn
gst_plug_udp_src_change_state (GstElement *element, GstStateChange transition)
{
  static const GstPlugPlayerFilter filter = { .follow_one = TRUE, .timeout = OTHERS_TIMEOUT };
  GstPlugUdpSrc *self = GST_PLUG_UDP_SRC (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_plug_listener_prepare (self->listener, &filter))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      gst_plug_listener_change_state (self->listener, gst_plug_udp_src_parent_class, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_plug_packet_queue_discard (&self->queue);
    g_clear_pointer (&self->setup, plug_setup_unref);
  }
  return result;
}

static void
gst_plug_udp_src_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  gst_plug_listener_get_property (GST_PLUG_UDP_SRC (object)->listener, id, value, spec);
}

static void
gst_plug_udp_src_finalize (GObject *object)
{
  GstPlugUdpSrc *self = GST_PLUG_UDP_SRC (object);

  gst_plug_listener_free (self->listener);
  gst_plug_packet_queue_clear (&self->queue);
  G_OBJECT_CLASS (gst_plug_udp_src_parent_class)->finalize (object);
}

static void
gst_plug_udp_src_class_init (GstPlugUdpSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *base_class = GST_BASE_SRC_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_udp_src_debug, "plugudpsrc", 0, "Animation UDP receiver");

  object_class->get_property = gst_plug_udp_src_get_property;
  object_class->finalize = gst_plug_udp_src_finalize;
  gst_plug_listener_install_properties (klass, offsetof (GstPlugUdpSrc, settings));

  element_class->change_state = gst_plug_udp_src_change_state;
  element_class->send_event = gst_plug_udp_src_send_event;
  gst_plug_class_add_pads (klass, NULL, GST_PLUG_NET_MOTION_CAPS);
  gst_element_class_set_static_metadata (element_class, "Animation UDP receiver",
      "Source/Network/Animation", "Receives one player's animation over UDP",
      "The Plug contributors");

  base_class->negotiate = gst_plug_udp_src_negotiate;
  base_class->unlock = gst_plug_udp_src_unlock;
  base_class->unlock_stop = gst_plug_udp_src_unlock_stop;
  base_class->query = gst_plug_udp_src_query;
  GST_PUSH_SRC_CLASS (klass)->create = gst_plug_udp_src_create;
}

static void
gst_plug_udp_src_init (GstPlugUdpSrc *self)
{
  gst_plug_fields_init (self);
  self->listener =
      gst_plug_listener_new (GST_ELEMENT (self), &self->settings, gst_plug_udp_src_deliver);
  gst_plug_packet_queue_init (&self->queue, GST_ELEMENT (self), self->listener, &self->queued_size);
  gst_base_src_set_live (GST_BASE_SRC (self), TRUE);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
  gst_pad_use_fixed_caps (GST_BASE_SRC_PAD (self));
}
