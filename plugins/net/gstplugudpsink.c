/**
 * SECTION:element-plugudpsink
 *
 * Sends one player's animation over UDP: raw, delta or curves in Plug's own datagrams, or raw
 * frames in another protocol. A second plugudpsink with the same `player-id` sends that player's
 * Opus voice. Nothing comes back, so receivers may start and stop at any time.
 *
 * |[
 * gst-launch-1.0 plugtestsrc is-live=true ! plugdelta ! plugudpsink host=localhost player-id=1
 * ]|
 */
#include "base/error.h"
#include "gstplugnetsettings.h"
#include "gstplugpacket.h"
#include "gstplugpads.h"
#include "gstplugsocket.h"
#include "net/sender.h"

#include <gst/base/gstbasesink.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_udp_sink_debug);
#define GST_CAT_DEFAULT gst_plug_udp_sink_debug

#define MAX_REMEMBERED 256 /* notes and warnings */

#define GST_TYPE_PLUG_UDP_SINK (gst_plug_udp_sink_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugUdpSink, gst_plug_udp_sink, GST, PLUG_UDP_SINK, GstBaseSink)

struct _GstPlugUdpSink {
  GstBaseSink parent;
  GCancellable *cancellable;

  /* Under the object lock. */
  GstPlugNetSettings settings;
  char *host;
  guint player_id;
  gboolean broadcast;
  int ttl_mc;
  guint64 n_packets;
  guint64 n_bytes;

  /* The streaming thread's own. */
  GstPlugNetFormat format;
  GSocket *socket;
  GSocketAddress *destination;
  PlugSender *sender;
  PlugSetup *setup;
  gboolean is_refused;
  gboolean has_warned;
  GHashTable *reported; /* a set of texts */
};

G_DEFINE_TYPE (GstPlugUdpSink, gst_plug_udp_sink, GST_TYPE_BASE_SINK)
GST_ELEMENT_REGISTER_DECLARE (plugudpsink);
GST_ELEMENT_REGISTER_DEFINE (plugudpsink, "plugudpsink", GST_RANK_NONE, GST_TYPE_PLUG_UDP_SINK);

/* A network that is down may come back, so a failure is only worth one warning. */
static void
gst_plug_udp_sink_send_datagram (const guint8 *data, gsize size, gpointer user_data)
{
  GstPlugUdpSink *self = user_data;
  g_autoptr (GError) error = NULL;

  if (g_socket_send_to (self->socket, self->destination, (const char *) data, size,
          self->cancellable, &error) >= 0) {
    GST_OBJECT_LOCK (self);
    self->n_packets++;
    self->n_bytes += size;
    GST_OBJECT_UNLOCK (self);
    GST_LOG_OBJECT (self, "sent %" G_GSIZE_FORMAT " bytes", size);
  } else if (!self->has_warned && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_autofree char *where =
        g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (self->destination));

    self->has_warned = TRUE;
    GST_ELEMENT_WARNING (
        self, RESOURCE, WRITE, ("cannot send to %s: %s", where, error->message), (NULL));
  }
}

/* Each new header may bring the same notes and warnings again. */
static void
gst_plug_udp_sink_report (gpointer user_data, const char *text, gboolean is_warning)
{
  GstPlugUdpSink *self = user_data;

  if (g_hash_table_size (self->reported) == MAX_REMEMBERED)
    g_hash_table_remove_all (self->reported);
  if (!g_hash_table_add (self->reported, g_strdup (text)))
    return;
  if (is_warning)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT, ("%s", text), (NULL));
  else
    GST_ELEMENT_INFO (self, STREAM, FORMAT, ("%s", text), (NULL));
}

static void
gst_plug_udp_sink_close (GstPlugUdpSink *self)
{
  g_clear_pointer (&self->sender, plug_sender_free);
  g_clear_pointer (&self->setup, plug_setup_unref);
  g_hash_table_remove_all (self->reported);
  g_clear_object (&self->socket);
  g_clear_object (&self->destination);
  self->is_refused = self->has_warned = FALSE;
}

/* Not GstBaseSink's start(), which comes before READY, where properties may still change. */
static gboolean
gst_plug_udp_sink_open (GstPlugUdpSink *self)
{
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  g_autofree char *host = g_strdup (self->host);
  g_autofree char *interface = g_strdup (self->settings.interface);
  GstPlugEndpoint endpoint = { host, self->settings.port, interface, .broadcast = self->broadcast,
    .multicast_ttl = self->ttl_mc };
  guint player_id = self->player_id;
  self->n_packets = self->n_bytes = 0;
  GST_OBJECT_UNLOCK (self);

  if (gst_plug_net_format_load (&self->format, self, &self->settings, &error)) {
    PlugSenderSettings settings = { self->format.protocol, self->format.options,
      .key = self->format.key, .player_id = player_id, .seed = g_random_int () };

    settings.options.report = gst_plug_udp_sink_report;
    self->sender = plug_sender_new (&settings, gst_plug_udp_sink_send_datagram, self, &error);
  }
  if (self->sender != NULL)
    self->socket = gst_plug_socket_open_sender (&endpoint, &self->destination, &error);
  if (self->socket == NULL) {
    GST_ELEMENT_ERROR (self, RESOURCE, OPEN_WRITE, ("%s", error->message), (NULL));
    gst_plug_udp_sink_close (self);
    return FALSE;
  }
  return TRUE;
}

/* Of Opus caps only the stream header is sent, so they need not give the channels as well. */
static PlugSetup *
make_setup (GstCaps *caps, GError **error)
{
  g_autoptr (PlugSetup) setup = gst_plug_setup_from_caps (caps, error);

  if (setup == NULL || (setup->header != NULL && !plug_header_check_groups (setup->header, error)))
    return NULL;
  if (setup->header == NULL && setup->codec_headers->len == 0) {
    plug_set_error (error, PLUG_ERROR_INVALID, "the caps do not describe the Opus stream");
    return NULL;
  }
  return g_steal_pointer (&setup);
}

/* Always returns TRUE, since refused caps would be sent again with each event. If they cannot be
 * used, the first buffer fails instead. */
static gboolean
gst_plug_udp_sink_set_caps (GstBaseSink *sink, GstCaps *caps)
{
  GstPlugUdpSink *self = GST_PLUG_UDP_SINK (sink);
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&self->setup, plug_setup_unref);
  self->setup = make_setup (caps, &error);
  if (self->setup == NULL || !plug_sender_set_setup (self->sender, self->setup, &error)) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    g_clear_pointer (&self->setup, plug_setup_unref);
  }
  self->is_refused = self->setup == NULL;
  return TRUE;
}

/* A protocol with timecodes is sent stream time, which follows a seek. The others get the time on
 * the pipeline's clock, which two sinks agree on even if they started apart. */
static GstClockTime
gst_plug_udp_sink_get_send_time (GstPlugUdpSink *self, GstClockTime timestamp)
{
  GstBaseSink *sink = GST_BASE_SINK (self);
  GstClockTime running_time = GST_CLOCK_TIME_NONE;

  if (sink->segment.format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (timestamp)) {
    /* The frame that covers the start of a segment may begin before it. */
    timestamp = CLAMP (timestamp, sink->segment.start, sink->segment.stop);
    if (self->format.protocol->set_origin != NULL)
      return gst_segment_to_stream_time (&sink->segment, GST_FORMAT_TIME, timestamp);
    running_time = gst_segment_to_running_time (&sink->segment, GST_FORMAT_TIME, timestamp);
  }
  if (!GST_CLOCK_TIME_IS_VALID (running_time))
    running_time = gst_element_get_current_running_time (GST_ELEMENT (self));
  if (!GST_CLOCK_TIME_IS_VALID (running_time))
    return (GstClockTime) g_get_monotonic_time () * GST_USECOND;
  return gst_element_get_base_time (GST_ELEMENT (self)) + running_time;
}

static GstFlowReturn
gst_plug_udp_sink_send_packet (GstPlugUdpSink *self, const PlugPacket *packet)
{
  g_autoptr (GError) error = NULL;

  if (plug_sender_send (self->sender, packet, &error))
    return GST_FLOW_OK;
  gst_plug_post_error (GST_ELEMENT (self), error);
  return GST_FLOW_ERROR;
}

static gboolean
gst_plug_udp_sink_map (GstPlugUdpSink *self, GstBuffer *buffer, GstMapInfo *map)
{
  if (self->setup->encoding == PLUG_ENCODING_RAW)
    return gst_plug_frame_map (GST_ELEMENT (self), self->setup->header, buffer, map);
  if (gst_buffer_map (buffer, map, GST_MAP_READ))
    return TRUE;
  GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
  return FALSE;
}

static GstFlowReturn
gst_plug_udp_sink_render (GstBaseSink *sink, GstBuffer *buffer)
{
  GstPlugUdpSink *self = GST_PLUG_UDP_SINK (sink);
  GstMapInfo map;

  if (self->setup == NULL)
    return self->is_refused ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED;
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_HEADER))
    return GST_FLOW_OK;
  if (!gst_plug_udp_sink_map (self, buffer, &map))
    return GST_FLOW_ERROR;

  g_autoptr (GBytes) data = g_bytes_new_static (map.data, map.size);
  PlugPacket packet = gst_plug_packet_describe_buffer (self->setup, buffer);

  packet.time = gst_plug_udp_sink_get_send_time (self, packet.time);
  packet.data = data;

  GstFlowReturn flow = gst_plug_udp_sink_send_packet (self, &packet);

  gst_buffer_unmap (buffer, &map);
  return flow;
}

static GstFlowReturn
gst_plug_udp_sink_wait_event (GstBaseSink *sink, GstEvent *event)
{
  GstPlugUdpSink *self = GST_PLUG_UDP_SINK (sink);
  GstFlowReturn flow =
      GST_BASE_SINK_CLASS (gst_plug_udp_sink_parent_class)->wait_event (sink, event);
  GstClockTime timestamp;

  if (flow != GST_FLOW_OK || self->setup == NULL || GST_EVENT_TYPE (event) != GST_EVENT_GAP ||
      gst_plug_event_is_filler (event))
    return flow;

  gst_event_parse_gap (event, &timestamp, NULL);
  return gst_plug_udp_sink_send_packet (
      self, &(PlugPacket){ .time = gst_plug_udp_sink_get_send_time (self, timestamp) });
}

static gboolean
gst_plug_udp_sink_unlock (GstBaseSink *sink)
{
  g_cancellable_cancel (GST_PLUG_UDP_SINK (sink)->cancellable);
  return TRUE;
}

static gboolean
gst_plug_udp_sink_unlock_stop (GstBaseSink *sink)
{
  g_cancellable_reset (GST_PLUG_UDP_SINK (sink)->cancellable);
  return TRUE;
}

static GstStateChangeReturn
gst_plug_udp_sink_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_plug_udp_sink_open (GST_PLUG_UDP_SINK (element)))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_udp_sink_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_plug_udp_sink_close (GST_PLUG_UDP_SINK (element));
  return result;
}

static GstStructure *
gst_plug_udp_sink_make_stats (GstPlugUdpSink *self)
{
  GstStructure *stats = gst_base_sink_get_stats (GST_BASE_SINK (self));

  GST_OBJECT_LOCK (self);
  gst_structure_set (stats, "packets", G_TYPE_UINT64, self->n_packets, "bytes", G_TYPE_UINT64,
      self->n_bytes, NULL);
  GST_OBJECT_UNLOCK (self);
  return stats;
}

static void
gst_plug_udp_sink_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (g_str_equal (spec->name, "stats"))
    g_value_take_boxed (value, gst_plug_udp_sink_make_stats (GST_PLUG_UDP_SINK (object)));
  else
    gst_plug_field_get (object, id, value, spec);
}

static void
gst_plug_udp_sink_finalize (GObject *object)
{
  GstPlugUdpSink *self = GST_PLUG_UDP_SINK (object);

  gst_plug_net_format_clear (&self->format);
  g_object_unref (self->cancellable);
  g_hash_table_unref (self->reported);
  G_OBJECT_CLASS (gst_plug_udp_sink_parent_class)->finalize (object);
}

static void
gst_plug_udp_sink_class_init (GstPlugUdpSinkClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSinkClass *base_class = GST_BASE_SINK_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_udp_sink_debug, "plugudpsink", 0, "Animation UDP sender");

  object_class->get_property = gst_plug_udp_sink_get_property;
  object_class->finalize = gst_plug_udp_sink_finalize;
  gst_plug_net_settings_install (klass, offsetof (GstPlugUdpSink, settings), GST_PAD_SINK);
  gst_plug_class_add_field (klass, offsetof (GstPlugUdpSink, host),
      g_param_spec_string ("host", "Host",
          "The name, IPv4 or IPv6 address, or multicast group to send to", "localhost",
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugUdpSink, player_id),
      g_param_spec_uint ("player-id", "Player id",
          "Who this stream belongs to (0: the id in its header, or else 1)", 0, 255, 0,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugUdpSink, broadcast),
      g_param_spec_boolean ("broadcast", "Broadcast",
          "Send to the interface's broadcast address, and not to the host", FALSE,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugUdpSink, ttl_mc),
      g_param_spec_int ("ttl-mc", "Multicast TTL",
          "How many hops a multicast datagram may take (1 keeps it on the local network)", 0, 255,
          1, GST_PLUG_FIELD_READY));
  gst_plug_class_add_stats (
      klass, "The packets and bytes sent, besides the fields that every sink has");

  element_class->change_state = gst_plug_udp_sink_change_state;
  gst_plug_class_add_pads (klass, GST_PLUG_NET_MOTION_CAPS "; audio/x-opus", NULL);
  gst_element_class_set_static_metadata (element_class, "Animation UDP sender",
      "Sink/Network/Animation", "Sends one player's animation or voice over UDP",
      "The Plug contributors");

  base_class->set_caps = gst_plug_udp_sink_set_caps;
  base_class->render = gst_plug_udp_sink_render;
  base_class->wait_event = gst_plug_udp_sink_wait_event;
  base_class->unlock = gst_plug_udp_sink_unlock;
  base_class->unlock_stop = gst_plug_udp_sink_unlock_stop;
}

static void
gst_plug_udp_sink_init (GstPlugUdpSink *self)
{
  gst_plug_fields_init (self);
  self->cancellable = g_cancellable_new ();
  self->reported = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  /* Receivers smooth the timing, so holding a live frame back here would only delay it. */
  gst_base_sink_set_processing_deadline (GST_BASE_SINK (self), 0);
}
