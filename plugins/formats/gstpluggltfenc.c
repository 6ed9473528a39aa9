/**
 * SECTION:element-pluggltfenc
 *
 * Writes any number of animation streams, on the timeline of their running time, as one binary glTF
 * file. It holds every frame in memory, and writes the file when all its inputs have ended.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! pluggltfenc ! filesink location=walk.glb
 * ]|
 */
#include "codec/bound.h"
#include "formats/gltf/gltf.h"
#include "gstplugformatelement.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

#include <string.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_gltf_enc_debug);
#define GST_CAT_DEFAULT gst_plug_gltf_enc_debug

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_PLUG_RAW));

#define GST_TYPE_PLUG_GLTF_ENC (gst_plug_gltf_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugGltfEnc, gst_plug_gltf_enc, GST, PLUG_GLTF_ENC, GstPlugFormatElement)

/* It outlives its pad, so that a stream whose pad is released is still written. */
typedef struct {
  GstPad *pad; /* NULL once released */
  GstSegment segment;
  PlugHeader *header;
  PlugGltfStream *stream;
  gboolean refused; /* its caps or segment; the error has been posted */
  gboolean ended;
} Input;

struct _GstPlugGltfEnc {
  GstPlugFormatElement parent;

  GstPad *srcpad;
  guint next_pad_number; /* under the object lock */

  /* Under @lock, which is never held while pushing or posting. */
  GMutex lock;
  GPtrArray *inputs;
  gboolean started;
  gboolean finished;
};

G_DEFINE_TYPE (GstPlugGltfEnc, gst_plug_gltf_enc, GST_TYPE_PLUG_FORMAT_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (pluggltfenc);
GST_ELEMENT_REGISTER_DEFINE (pluggltfenc, "pluggltfenc", GST_RANK_NONE, GST_TYPE_PLUG_GLTF_ENC);

static void
input_reset (Input *input)
{
  gst_segment_init (&input->segment, GST_FORMAT_TIME);
  g_clear_pointer (&input->header, plug_header_unref);
  g_clear_pointer (&input->stream, plug_gltf_stream_free);
  input->stream = plug_gltf_stream_new ();
  input->refused = input->ended = FALSE;
}

static void
input_free (gpointer data)
{
  Input *input = data;

  g_clear_pointer (&input->header, plug_header_unref);
  plug_gltf_stream_free (input->stream);
  g_free (input);
}

/* The empty buffer lets the sink preroll, so that other branches need not wait for the end. */
static GstFlowReturn
gst_plug_gltf_enc_ensure_started (GstPlugGltfEnc *self)
{
  g_mutex_lock (&self->lock);
  gboolean started = self->started;
  self->started = TRUE;
  g_mutex_unlock (&self->lock);

  if (started)
    return GST_PAD_LAST_FLOW_RETURN (self->srcpad);

  g_autofree char *id = g_strdup_printf ("pluggltfenc-%08x", g_random_int ());
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (self->srcpad);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_push_event (self->srcpad, gst_event_new_stream_start (id));
  gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment));
  return gst_pad_push (self->srcpad, gst_buffer_new ());
}

static void
keep_warning (gpointer warnings, const char *message)
{
  g_ptr_array_add (warnings, g_strdup (message));
}

/* Returns the file the first time that every input has ended, and otherwise NULL. */
static GBytes *
gst_plug_gltf_enc_write (GstPlugGltfEnc *self, GPtrArray *warnings, GError **error)
{
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  PlugGltfOptions options = { .warn = keep_warning, .user_data = warnings };

  g_object_get (self, "tolerance", &options.bound.tolerance, "distance-tolerance",
      &options.bound.distance, "cubic", &options.allow_cubic, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean any_ended = FALSE;

  for (guint i = 0; i < self->inputs->len; i++) {
    const Input *input = self->inputs->pdata[i];

    if (!input->ended && input->pad != NULL)
      return NULL;
    any_ended |= input->ended;
    g_ptr_array_add (streams, input->stream);
  }
  if (self->finished || !any_ended)
    return NULL;

  GST_DEBUG_OBJECT (self, "writing %u streams", streams->len);
  self->finished = TRUE;
  return plug_gltf_write (streams, &options, error);
}

static void
gst_plug_gltf_enc_finish_if_ended (GstPlugGltfEnc *self)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = gst_plug_gltf_enc_write (self, warnings, &error);

  for (guint i = 0; i < warnings->len; i++)
    GST_ELEMENT_WARNING (self, STREAM, ENCODE, ("%s", (char *) warnings->pdata[i]), (NULL));
  if (error != NULL)
    gst_plug_post_error (GST_ELEMENT (self), error);
  if (bytes == NULL)
    return;

  gst_plug_gltf_enc_ensure_started (self);

  GstFlowReturn flow = gst_pad_push (self->srcpad, gst_buffer_new_wrapped_bytes (bytes));

  /* This runs during EOS, so the flow cannot be returned upstream. */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  gst_pad_push_event (self->srcpad, gst_event_new_eos ());
}

static void
gst_plug_gltf_enc_add (GstPlugGltfEnc *self, Input *input, GstClockTime pts, GstClockTime duration,
    const float *values)
{
  GstClockTime end = GST_CLOCK_TIME_IS_VALID (duration) ? pts + duration : pts;
  guint64 start;

  if (!gst_segment_clip (&input->segment, GST_FORMAT_TIME, pts, end, &start, NULL))
    return;

  GstClockTime time = gst_segment_to_running_time (&input->segment, GST_FORMAT_TIME, start);

  g_mutex_lock (&self->lock);
  if (GST_CLOCK_TIME_IS_VALID (time))
    plug_gltf_stream_add_frame (input->stream, time, values);
  g_mutex_unlock (&self->lock);
}

static GstFlowReturn
gst_plug_gltf_enc_chain (GstPad *pad, GstObject *parent, GstBuffer *taken)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (parent);
  g_autoptr (GstBuffer) buffer = taken;
  Input *input = gst_pad_get_element_private (pad);
  GstMapInfo map;

  if (input->refused)
    return GST_FLOW_ERROR;
  if (!GST_BUFFER_PTS_IS_VALID (buffer)) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("a frame has no timestamp"), (NULL));
    return GST_FLOW_ERROR;
  }
  if (!gst_plug_frame_map (GST_ELEMENT (self), input->header, buffer, &map))
    return GST_FLOW_ERROR;
  gst_plug_gltf_enc_add (self, input, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer),
      map.size > 0 ? (const float *) map.data : input->header->defaults);
  gst_buffer_unmap (buffer, &map);
  return gst_plug_gltf_enc_ensure_started (self);
}

static gboolean
gst_plug_gltf_enc_set_caps (GstPlugGltfEnc *self, Input *input, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  g_clear_pointer (&input->header, plug_header_unref);
  input->header = gst_plug_accept_header (GST_ELEMENT (self), caps);
  if (input->header == NULL)
    return FALSE;

  g_mutex_lock (&self->lock);
  gboolean accepted = plug_gltf_stream_set_header (input->stream, input->header, &error);
  g_mutex_unlock (&self->lock);

  if (!accepted)
    gst_plug_post_error (GST_ELEMENT (self), error);
  return accepted;
}

static gboolean
gst_plug_gltf_enc_set_segment (GstPlugGltfEnc *self, Input *input, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (segment->format != GST_FORMAT_TIME) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("the stream's segment is not in time"), (NULL));
    return FALSE;
  }
  input->segment = *segment;
  return TRUE;
}

static void
gst_plug_gltf_enc_add_gap (GstPlugGltfEnc *self, Input *input, GstEvent *event)
{
  GstClockTime pts;
  GstClockTime duration;

  gst_event_parse_gap (event, &pts, &duration);
  if (!gst_plug_event_is_filler (event))
    gst_plug_gltf_enc_add (self, input, pts, duration, NULL);
  gst_plug_gltf_enc_ensure_started (self);
}

static void
gst_plug_gltf_enc_restart (GstPlugGltfEnc *self, Input *input)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  gst_segment_init (&input->segment, GST_FORMAT_TIME);
  plug_gltf_stream_restart (input->stream);
  input->ended = self->started = self->finished = FALSE;
}

static gboolean
gst_plug_gltf_enc_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (parent);
  g_autoptr (GstEvent) event = taken;
  Input *input = gst_pad_get_element_private (pad);

  switch (GST_EVENT_TYPE (event)) {
    /* These return TRUE even on error, since a sticky event that is refused is sent again. */
    case GST_EVENT_CAPS:
      input->refused |= !gst_plug_gltf_enc_set_caps (self, input, event);
      return TRUE;
    case GST_EVENT_SEGMENT:
      input->refused |= !gst_plug_gltf_enc_set_segment (self, input, event);
      return TRUE;
    case GST_EVENT_GAP:
      gst_plug_gltf_enc_add_gap (self, input, event);
      return TRUE;
    case GST_EVENT_EOS:
      g_mutex_lock (&self->lock);
      input->ended = !input->refused;
      g_mutex_unlock (&self->lock);
      gst_plug_gltf_enc_finish_if_ended (self);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      gst_plug_gltf_enc_restart (self, input);
      break;
    default:
      /* Tags and the like describe one input, and not the file. */
      if (GST_EVENT_IS_STICKY (event))
        return TRUE;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static GstPad *
gst_plug_gltf_enc_request_new_pad (
    GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (element);
  guint64 number;

  GST_OBJECT_LOCK (self);
  if (name == NULL || !g_str_has_prefix (name, "sink_") ||
      !g_ascii_string_to_unsigned (name + strlen ("sink_"), 10, 0, G_MAXINT, &number, NULL))
    number = self->next_pad_number;
  self->next_pad_number = MAX (self->next_pad_number, (guint) number + 1);
  GST_OBJECT_UNLOCK (self);

  g_autofree char *pad_name = g_strdup_printf ("sink_%u", (guint) number);
  GstPad *pad = gst_pad_new_from_template (template, pad_name);
  Input *input = g_new0 (Input, 1);

  input->pad = pad;
  input_reset (input);
  gst_pad_set_element_private (pad, input);
  gst_pad_set_chain_function (pad, gst_plug_gltf_enc_chain);
  gst_pad_set_event_function (pad, gst_plug_gltf_enc_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);

  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->inputs, input);
  g_mutex_unlock (&self->lock);
  if (gst_element_add_pad (element, pad))
    return pad;

  g_mutex_lock (&self->lock);
  g_ptr_array_remove (self->inputs, input);
  g_mutex_unlock (&self->lock);
  return NULL;
}

static void
gst_plug_gltf_enc_release_pad (GstElement *element, GstPad *pad)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (element);
  Input *input = gst_pad_get_element_private (pad);

  gst_pad_set_active (pad, FALSE);
  g_mutex_lock (&self->lock);
  input->pad = NULL;
  g_mutex_unlock (&self->lock);
  gst_element_remove_pad (element, pad);
  gst_plug_gltf_enc_finish_if_ended (self);
}

static void
gst_plug_gltf_enc_reset (GstPlugFormatElement *element)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (element);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = self->inputs->len; i-- > 0;) {
    Input *input = self->inputs->pdata[i];

    if (input->pad != NULL)
      input_reset (input);
    else
      g_ptr_array_remove_index (self->inputs, i);
  }
  self->started = self->finished = FALSE;
}

static void
gst_plug_gltf_enc_finalize (GObject *object)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (object);

  g_ptr_array_unref (self->inputs);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_plug_gltf_enc_parent_class)->finalize (object);
}

static void
gst_plug_gltf_enc_class_init (GstPlugGltfEncClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = gst_plug_gltf_enc_finalize;
  element_class->request_new_pad = gst_plug_gltf_enc_request_new_pad;
  element_class->release_pad = gst_plug_gltf_enc_release_pad;
  GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->reset = gst_plug_gltf_enc_reset;

  gst_plug_format_element_class_add_property (klass,
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that the keys may differ from a scalar, in its own unit (0 = exact)", 0,
          G_MAXFLOAT, PLUG_DEFAULT_TOLERANCE, flags));
  gst_plug_format_element_class_add_property (klass,
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that the keys may move a node in world space, in metres (0 = exact)", 0,
          G_MAXFLOAT, PLUG_DEFAULT_DISTANCE, flags));
  gst_plug_format_element_class_add_property (klass,
      g_param_spec_boolean ("cubic", "Cubic",
          "Use cubic keys where they are smaller. Blender ignores their tangents, and so misses "
          "the tolerances",
          FALSE, flags));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_plug_class_add_pads (klass, NULL, "model/gltf-binary");
  gst_element_class_set_static_metadata (element_class, "glTF writer", "Codec/Muxer/Animation",
      "Writes animation streams as binary glTF with fitted keys", "The Plug contributors");
  GST_DEBUG_CATEGORY_INIT (gst_plug_gltf_enc_debug, "pluggltfenc", 0, "glTF encoder");
}

static void
gst_plug_gltf_enc_init (GstPlugGltfEnc *self)
{
  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_use_fixed_caps (self->srcpad);
  g_mutex_init (&self->lock);
  self->inputs = g_ptr_array_new_with_free_func (input_free);
}
