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
#include "codec/bound.h"
#include "codec/delta/delta.h"
#include "gstplugfields.h"
#include "gstplugfilter.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_delta_enc_debug);
#define GST_CAT_DEFAULT gst_plug_delta_enc_debug

#define GST_TYPE_PLUG_DELTA_ENC (gst_plug_delta_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugDeltaEnc, gst_plug_delta_enc, GST, PLUG_DELTA_ENC, GstPlugFilter)

struct _GstPlugDeltaEnc {
  GstPlugFilter parent;

  /* Under the object lock. */
  PlugBound bound; /* its tolerance may be unset */
  GstClockTime keyframe_interval;

  /* Under the stream lock. */
  PlugDeltaEncoder *encoder;
  GstClockTime keyframe_time; /* none if the next frame must be one */
};

G_DEFINE_TYPE (GstPlugDeltaEnc, gst_plug_delta_enc, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DECLARE (plugdelta);
GST_ELEMENT_REGISTER_DEFINE (plugdelta, "plugdelta", GST_RANK_NONE, GST_TYPE_PLUG_DELTA_ENC);

static void
gst_plug_delta_enc_request_keyframe (GstPlugFilter *filter)
{
  GST_PLUG_DELTA_ENC (filter)->keyframe_time = GST_CLOCK_TIME_NONE;
}

static void
gst_plug_delta_enc_stop (GstPlugFilter *filter)
{
  g_clear_pointer (&GST_PLUG_DELTA_ENC (filter)->encoder, plug_delta_encoder_free);
}

static gboolean
gst_plug_delta_enc_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (filter);

  gst_plug_delta_enc_stop (filter);
  gst_plug_delta_enc_request_keyframe (filter);
  if (!plug_header_check_groups (filter->header, error))
    return FALSE;

  GST_OBJECT_LOCK (self);
  PlugBound bound = self->bound;
  GST_OBJECT_UNLOCK (self);

  self->encoder = plug_delta_encoder_new (filter->header, plug_bound_or_default (bound), error);
  if (self->encoder == NULL)
    return FALSE;
  if (plug_bound_follows_range (bound))
    plug_delta_encoder_follow_ranges (self->encoder);
  return gst_plug_filter_push_header (
      filter, PLUG_ENCODING_DELTA, plug_delta_encoder_get_header (self->encoder));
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
gst_plug_delta_enc_handle_frame (GstPlugFilter *filter, GstBuffer *frame, const float *values)
{
  GstPlugDeltaEnc *self = GST_PLUG_DELTA_ENC (filter);
  gboolean keyframe = gst_plug_delta_enc_needs_keyframe (self, GST_BUFFER_PTS (frame));
  g_autoptr (GBytes) packet = plug_delta_encode (self->encoder, values, keyframe);
  GstBuffer *coded = gst_buffer_new_wrapped_bytes (packet);

  gst_buffer_copy_into (coded, frame, GST_BUFFER_COPY_METADATA, 0, -1);
  if (keyframe)
    self->keyframe_time = GST_BUFFER_PTS (frame);
  if (plug_delta_is_keyframe (g_bytes_get_data (packet, NULL), g_bytes_get_size (packet)))
    GST_BUFFER_FLAG_UNSET (coded, GST_BUFFER_FLAG_DELTA_UNIT);
  else
    GST_BUFFER_FLAG_SET (coded, GST_BUFFER_FLAG_DELTA_UNIT);

  GST_LOG_OBJECT (self, "pushing %" GST_PTR_FORMAT, coded);
  return gst_pad_push (filter->srcpad, coded);
}

static void
gst_plug_delta_enc_class_init (GstPlugDeltaEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_delta_enc_debug, "plugdelta", 0, "Plug delta encoder");

  gst_plug_class_add_field (klass, offsetof (GstPlugDeltaEnc, bound.tolerance),
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that a scalar may change, in its own units (0 keeps every bit). "
          "Until it is set, tighter for small signals",
          0, G_MAXFLOAT, PLUG_DEFAULT_TOLERANCE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugDeltaEnc, bound.distance),
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that a node, or a point 3 cm along one of its axes, may move in world space, "
          "in metres (0 keeps every bit)",
          0, G_MAXFLOAT, 0.001, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugDeltaEnc, keyframe_interval),
      g_param_spec_uint64 ("keyframe-interval", "Keyframe interval",
          "The time between frames that decode alone, in nanoseconds (0: every frame). A receiver "
          "waits up to this long after joining or after an outage",
          0, G_MAXUINT64, GST_SECOND, GST_PLUG_FIELD_PLAYING));

  filter_class->set_setup = gst_plug_delta_enc_set_setup;
  filter_class->handle_frame = gst_plug_delta_enc_handle_frame;
  filter_class->stop = gst_plug_delta_enc_stop;
  filter_class->drain = filter_class->reset = gst_plug_delta_enc_request_keyframe;

  gst_element_class_set_static_metadata (element_class, "Plug delta encoder",
      "Codec/Encoder/Animation",
      "Compresses animation a frame at a time, within an error bound and through packet loss",
      "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_DELTA);
}

static void
gst_plug_delta_enc_init (GstPlugDeltaEnc *self)
{
  gst_plug_fields_init (self);
  gst_pad_use_fixed_caps (self->parent.srcpad);
  self->bound.tolerance = PLUG_LIMIT_UNSET;
}
