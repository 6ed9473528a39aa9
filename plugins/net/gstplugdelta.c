/**
 * SECTION:element-plugdelta
 *
 * Compresses animation a frame at a time, for sending live. It adds no delay and needs no reply
 * from receivers: a frame decodes after up to three lost ones, and a keyframe after any number.
 * Every frame that plugdec gives back is within the two tolerances.
 *
 * |[
 * gst-launch-1.0 plugtestsrc is-live=true ! plugdelta distance-tolerance=0.005 ! plugudpsink
 * ]|
 */
#include "net/gstplugdelta.h"

#include "codec/delta/delta.h"
#include "common/gstplugstream.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_delta_enc_debug);
#define GST_CAT_DEFAULT gst_plug_delta_enc_debug

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_DELTA));

#define DEFAULT_TOLERANCE 0.001
#define DEFAULT_DISTANCE_TOLERANCE 0.001
#define DEFAULT_KEYFRAME_INTERVAL GST_SECOND

enum {
  PROP_0,
  PROP_TOLERANCE,
  PROP_DISTANCE_TOLERANCE,
  PROP_KEYFRAME_INTERVAL,
};

struct _GstPlugDeltaEnc {
  GstElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the object lock. */
  PlugBound bound;
  GstClockTime keyframe_interval;

  /* Under the stream lock. */
  PlugDeltaEncoder *encoder;
  gboolean is_refused;
  GstClockTime keyframe_time; /* none if the next frame must be one */
};

G_DEFINE_TYPE (GstPlugDeltaEnc, gst_plug_delta_enc, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (plugdelta, "plugdelta", GST_RANK_NONE, GST_TYPE_PLUG_DELTA_ENC);

static void
gst_plug_delta_enc_reset (GstPlugDeltaEnc *self)
{
  g_clear_pointer (&self->encoder, plug_delta_encoder_free);
  self->is_refused = FALSE;
  self->keyframe_time = GST_CLOCK_TIME_NONE;
}

static gboolean
gst_plug_delta_enc_set_caps (GstPlugDeltaEnc *self, const GstCaps *caps)
{
  g_autoptr (PlugHeader) header = gst_plug_accept_header (GST_ELEMENT (self), caps);
  g_autoptr (GError) error = NULL;

  gst_plug_delta_enc_reset (self);
  if (header == NULL)
    return FALSE;

  GST_OBJECT_LOCK (self);
  self->encoder = plug_delta_encoder_new (header, self->bound, &error);
  GST_OBJECT_UNLOCK (self);
  if (self->encoder == NULL) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return FALSE;
  }

  g_autoptr (GstCaps) coded =
      gst_plug_caps_new (GST_PLUG_DELTA, plug_delta_encoder_get_header (self->encoder));

  gst_pad_push_event (self->srcpad, gst_event_new_caps (coded));
  return TRUE;
}

static gboolean
gst_plug_delta_enc_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (parent);
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      /* Refused caps would be sent again with each event, and the error posted each time. */
      gst_event_parse_caps (event, &caps);
      self->is_refused = !gst_plug_delta_enc_set_caps (self, caps);
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_SEGMENT:
      self->keyframe_time = GST_CLOCK_TIME_NONE;
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
gst_plug_delta_enc_needs_keyframe (GstPlugDeltaEnc *self, GstClockTime time)
{
  GST_OBJECT_LOCK (self);
  GstClockTime interval = self->keyframe_interval;
  GST_OBJECT_UNLOCK (self);

  return !GST_CLOCK_TIME_IS_VALID (time) || time < self->keyframe_time ||
      time - self->keyframe_time >= interval;
}

static GstFlowReturn
gst_plug_delta_enc_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (parent);
  g_autoptr (GstBuffer) frame = buffer;
  GstMapInfo map;

  if (self->encoder == NULL)
    return self->is_refused ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED;
  if (!gst_plug_frame_map (
          GST_ELEMENT (self), plug_delta_encoder_get_header (self->encoder), frame, &map))
    return GST_FLOW_ERROR;

  gboolean keyframe = gst_plug_delta_enc_needs_keyframe (self, GST_BUFFER_PTS (frame));
  g_autoptr (GBytes) packet = plug_delta_encode (self->encoder, (const float *) map.data, keyframe);
  GstBuffer *coded = gst_buffer_new_wrapped_bytes (packet);

  gst_buffer_unmap (frame, &map);
  gst_buffer_copy_into (coded, frame, GST_BUFFER_COPY_METADATA, 0, -1);
  if (keyframe)
    self->keyframe_time = GST_BUFFER_PTS (frame);
  if (plug_delta_is_keyframe (g_bytes_get_data (packet, NULL), g_bytes_get_size (packet)))
    GST_BUFFER_FLAG_UNSET (coded, GST_BUFFER_FLAG_DELTA_UNIT);
  else
    GST_BUFFER_FLAG_SET (coded, GST_BUFFER_FLAG_DELTA_UNIT);

  GST_LOG_OBJECT (self, "pushing %" GST_PTR_FORMAT, coded);
  return gst_pad_push (self->srcpad, coded);
}

static GstStateChangeReturn
gst_plug_delta_enc_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_delta_enc_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_plug_delta_enc_reset (GST_PLUG_DELTA_ENC (element));
  return result;
}

static void
gst_plug_delta_enc_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_TOLERANCE)
    self->bound.tolerance = g_value_get_double (value);
  else if (id == PROP_DISTANCE_TOLERANCE)
    self->bound.distance = g_value_get_double (value);
  else if (id == PROP_KEYFRAME_INTERVAL)
    self->keyframe_interval = g_value_get_uint64 (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_delta_enc_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_TOLERANCE)
    g_value_set_double (value, self->bound.tolerance);
  else if (id == PROP_DISTANCE_TOLERANCE)
    g_value_set_double (value, self->bound.distance);
  else if (id == PROP_KEYFRAME_INTERVAL)
    g_value_set_uint64 (value, self->keyframe_interval);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_delta_enc_class_init (GstPlugDeltaEncClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  GST_DEBUG_CATEGORY_INIT (gst_plug_delta_enc_debug, "plugdelta", 0, "Plug delta encoder");

  object_class->set_property = gst_plug_delta_enc_set_property;
  object_class->get_property = gst_plug_delta_enc_get_property;
  g_object_class_install_property (object_class, PROP_TOLERANCE,
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that a scalar may change, in its own units (0 keeps every bit)", 0, G_MAXFLOAT,
          DEFAULT_TOLERANCE, flags | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_DISTANCE_TOLERANCE,
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that a node, or a point 3 cm along one of its axes, may move in world space, "
          "in metres (0 keeps every bit)",
          0, G_MAXFLOAT, DEFAULT_DISTANCE_TOLERANCE, flags | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_KEYFRAME_INTERVAL,
      g_param_spec_uint64 ("keyframe-interval", "Keyframe interval",
          "The time between frames that decode alone, in nanoseconds (0: every frame). A receiver "
          "waits up to this long after joining or after an outage",
          0, G_MAXUINT64, DEFAULT_KEYFRAME_INTERVAL, flags | GST_PARAM_MUTABLE_PLAYING));

  element_class->change_state = gst_plug_delta_enc_change_state;
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Plug delta encoder",
      "Codec/Encoder/Animation",
      "Compresses animation a frame at a time, within an error bound and through packet loss",
      "The Plug contributors");
}

static void
gst_plug_delta_enc_init (GstPlugDeltaEnc *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_delta_enc_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_delta_enc_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  self->bound = (PlugBound){ DEFAULT_TOLERANCE, DEFAULT_DISTANCE_TOLERANCE };
  self->keyframe_interval = DEFAULT_KEYFRAME_INTERVAL;
  gst_plug_delta_enc_reset (self);
}
