#include "gstpluggltfbase.h"

#include "base/containers.h"
#include "codec/bound.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_gltf_base_debug);
#define GST_CAT_DEFAULT gst_plug_gltf_base_debug

/* It outlives its pad, so that a stream whose pad is released is still written. */
typedef struct {
  GstPad *pad; /* NULL once released */
  GstSegment segment;
  PlugHeader *header;
  PlugGltfStream *stream;
  gboolean refused; /* its caps or segment; the error has been posted */
  gboolean ended;
} Input;

typedef struct {
  GstPad *srcpad;

  /* Under @lock, which is never held while pushing or posting. */
  GMutex lock;
  GPtrArray *inputs;
  gboolean started;
  gboolean finished;
} GstPlugGltfBasePrivate;

/* Messages wait here until the lock is released. */
typedef struct {
  GPtrArray *warnings;
  GPtrArray *notes;
} Messages;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstPlugGltfBase, gst_plug_gltf_base, GST_TYPE_PLUG_FORMAT_ELEMENT)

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
gst_plug_gltf_base_ensure_started (GstPlugGltfBase *self)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);

  g_mutex_lock (&priv->lock);
  gboolean started = priv->started;
  priv->started = TRUE;
  g_mutex_unlock (&priv->lock);

  if (started)
    return GST_PAD_LAST_FLOW_RETURN (priv->srcpad);

  g_autofree char *id = g_strdup_printf ("gltf-%08x", g_random_int ());
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (priv->srcpad);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_push_event (priv->srcpad, gst_event_new_stream_start (id));
  gst_pad_push_event (priv->srcpad, gst_event_new_caps (caps));
  gst_pad_push_event (priv->srcpad, gst_event_new_segment (&segment));
  return gst_pad_push (priv->srcpad, gst_buffer_new ());
}

static void
keep_warning (gpointer messages, const char *text)
{
  g_ptr_array_add (((Messages *) messages)->warnings, g_strdup (text));
}

static void
keep_note (gpointer messages, const char *text)
{
  g_ptr_array_add (((Messages *) messages)->notes, g_strdup (text));
}

/* Returns the file the first time that every input has ended, and otherwise NULL. */
static GBytes *
gst_plug_gltf_base_write (GstPlugGltfBase *self, Messages *messages, GError **error)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  PlugGltfOptions options = { .warn = keep_warning, .note = keep_note, .user_data = messages };

  g_object_get (self, "tolerance", &options.bound.tolerance, "distance-tolerance",
      &options.bound.distance, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);
  gboolean any_ended = FALSE;

  for (guint i = 0; i < priv->inputs->len; i++) {
    const Input *input = priv->inputs->pdata[i];

    if (!input->ended && input->pad != NULL)
      return NULL;
    any_ended |= input->ended;
    g_ptr_array_add (streams, input->stream);
  }
  if (priv->finished || !any_ended)
    return NULL;

  GST_DEBUG_OBJECT (self, "writing %u streams", streams->len);
  priv->finished = TRUE;
  return GST_PLUG_GLTF_BASE_GET_CLASS (self)->write (self, streams, &options, error);
}

static void
gst_plug_gltf_base_finish_if_ended (GstPlugGltfBase *self)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes =
      gst_plug_gltf_base_write (self, &(Messages){ warnings, notes }, &error);

  PLUG_FOR_POINTERS (const char, note, notes)
    GST_ELEMENT_INFO (self, STREAM, ENCODE, ("%s", note), ("%s", note));
  PLUG_FOR_POINTERS (const char, warning, warnings)
    GST_ELEMENT_WARNING (self, STREAM, ENCODE, ("%s", warning), (NULL));
  if (error != NULL)
    gst_plug_post_error (GST_ELEMENT (self), error);
  if (bytes == NULL)
    return;

  gst_plug_gltf_base_ensure_started (self);

  GstFlowReturn flow = gst_pad_push (priv->srcpad, gst_buffer_new_wrapped_bytes (bytes));

  /* This runs during EOS, so the flow cannot be returned upstream. */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  gst_pad_push_event (priv->srcpad, gst_event_new_eos ());
}

static void
gst_plug_gltf_base_add (GstPlugGltfBase *self, Input *input, GstClockTime pts,
    GstClockTime duration, const float *values)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  GstClockTime end = GST_CLOCK_TIME_IS_VALID (duration) ? pts + duration : pts;
  guint64 start;

  if (!gst_segment_clip (&input->segment, GST_FORMAT_TIME, pts, end, &start, NULL))
    return;

  GstClockTime time = gst_segment_to_running_time (&input->segment, GST_FORMAT_TIME, start);

  g_mutex_lock (&priv->lock);
  if (GST_CLOCK_TIME_IS_VALID (time))
    plug_gltf_stream_add_frame (input->stream, time, values);
  g_mutex_unlock (&priv->lock);
}

static GstFlowReturn
gst_plug_gltf_base_chain (GstPad *pad, GstObject *parent, GstBuffer *taken)
{
  GstPlugGltfBase *self = GST_PLUG_GLTF_BASE (parent);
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
  gst_plug_gltf_base_add (self, input, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer),
      map.size > 0 ? (const float *) map.data : input->header->defaults);
  gst_buffer_unmap (buffer, &map);
  return gst_plug_gltf_base_ensure_started (self);
}

static gboolean
gst_plug_gltf_base_set_caps (GstPlugGltfBase *self, Input *input, GstEvent *event)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  GstPlugGltfBaseClass *klass = GST_PLUG_GLTF_BASE_GET_CLASS (self);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  g_clear_pointer (&input->header, plug_header_unref);
  input->header = gst_plug_accept_header (GST_ELEMENT (self), caps);
  if (input->header == NULL)
    return FALSE;

  g_mutex_lock (&priv->lock);
  gboolean accepted =
      (klass->check_header == NULL || klass->check_header (self, input->header, &error)) &&
      plug_gltf_stream_set_header (input->stream, input->header, &error);
  g_mutex_unlock (&priv->lock);

  if (!accepted)
    gst_plug_post_error (GST_ELEMENT (self), error);
  return accepted;
}

static gboolean
gst_plug_gltf_base_set_segment (GstPlugGltfBase *self, Input *input, GstEvent *event)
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
gst_plug_gltf_base_add_gap (GstPlugGltfBase *self, Input *input, GstEvent *event)
{
  GstClockTime pts;
  GstClockTime duration;

  gst_event_parse_gap (event, &pts, &duration);
  if (!gst_plug_event_is_filler (event))
    gst_plug_gltf_base_add (self, input, pts, duration, NULL);
  gst_plug_gltf_base_ensure_started (self);
}

static void
gst_plug_gltf_base_restart (GstPlugGltfBase *self, Input *input)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  gst_segment_init (&input->segment, GST_FORMAT_TIME);
  plug_gltf_stream_restart (input->stream);
  input->ended = priv->started = priv->finished = FALSE;
}

static gboolean
gst_plug_gltf_base_sink_event (GstPad *pad, GstObject *parent, GstEvent *taken)
{
  GstPlugGltfBase *self = GST_PLUG_GLTF_BASE (parent);
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  g_autoptr (GstEvent) event = taken;
  Input *input = gst_pad_get_element_private (pad);

  switch (GST_EVENT_TYPE (event)) {
    /* These return TRUE even on error, since a sticky event that is refused is sent again. */
    case GST_EVENT_CAPS:
      input->refused |= !gst_plug_gltf_base_set_caps (self, input, event);
      return TRUE;
    case GST_EVENT_SEGMENT:
      input->refused |= !gst_plug_gltf_base_set_segment (self, input, event);
      return TRUE;
    case GST_EVENT_GAP:
      gst_plug_gltf_base_add_gap (self, input, event);
      return TRUE;
    case GST_EVENT_EOS:
      g_mutex_lock (&priv->lock);
      input->ended = !input->refused;
      g_mutex_unlock (&priv->lock);
      gst_plug_gltf_base_finish_if_ended (self);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      gst_plug_gltf_base_restart (self, input);
      break;
    default:
      /* Tags and the like describe one input, and not the file. */
      if (GST_EVENT_IS_STICKY (event))
        return TRUE;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

GstPad *
gst_plug_gltf_base_add_input (GstPlugGltfBase *self, GstPadTemplate *template, const char *name)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  GstPad *pad = gst_pad_new_from_template (template, name);
  Input *input = g_new0 (Input, 1);

  input->pad = pad;
  input_reset (input);
  gst_pad_set_element_private (pad, input);
  gst_pad_set_chain_function (pad, gst_plug_gltf_base_chain);
  gst_pad_set_event_function (pad, gst_plug_gltf_base_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);

  g_mutex_lock (&priv->lock);
  g_ptr_array_add (priv->inputs, input);
  g_mutex_unlock (&priv->lock);
  if (gst_element_add_pad (GST_ELEMENT (self), pad))
    return pad;

  g_mutex_lock (&priv->lock);
  g_ptr_array_remove (priv->inputs, input);
  g_mutex_unlock (&priv->lock);
  return NULL;
}

void
gst_plug_gltf_base_remove_input (GstPlugGltfBase *self, GstPad *pad)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  Input *input = gst_pad_get_element_private (pad);

  gst_pad_set_active (pad, FALSE);
  g_mutex_lock (&priv->lock);
  input->pad = NULL;
  g_mutex_unlock (&priv->lock);
  gst_element_remove_pad (GST_ELEMENT (self), pad);
  gst_plug_gltf_base_finish_if_ended (self);
}

static void
gst_plug_gltf_base_reset (GstPlugFormatElement *element)
{
  GstPlugGltfBase *self = GST_PLUG_GLTF_BASE (element);
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  for (guint i = priv->inputs->len; i-- > 0;) {
    Input *input = priv->inputs->pdata[i];

    if (input->pad != NULL)
      input_reset (input);
    else
      g_ptr_array_remove_index (priv->inputs, i);
  }
  priv->started = priv->finished = FALSE;
}

static void
gst_plug_gltf_base_finalize (GObject *object)
{
  GstPlugGltfBase *self = GST_PLUG_GLTF_BASE (object);
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);

  g_ptr_array_unref (priv->inputs);
  g_mutex_clear (&priv->lock);
  G_OBJECT_CLASS (gst_plug_gltf_base_parent_class)->finalize (object);
}

static void
gst_plug_gltf_base_class_init (GstPlugGltfBaseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = gst_plug_gltf_base_finalize;
  GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->reset = gst_plug_gltf_base_reset;

  gst_plug_format_element_class_add_property (klass,
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that the keys may differ from a scalar, in its own unit (0 = exact)", 0,
          G_MAXFLOAT, PLUG_DEFAULT_TOLERANCE, flags));
  gst_plug_format_element_class_add_property (klass,
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that the keys may move a node in world space, in metres (0 = exact)", 0,
          G_MAXFLOAT, PLUG_DEFAULT_DISTANCE, flags));

  gst_plug_class_add_pads (klass, NULL, "model/gltf-binary");
  GST_DEBUG_CATEGORY_INIT (gst_plug_gltf_base_debug, "pluggltfbase", 0, "Base of glTF encoders");
}

static void
gst_plug_gltf_base_init (GstPlugGltfBase *self)
{
  GstPlugGltfBasePrivate *priv = gst_plug_gltf_base_get_instance_private (self);

  priv->srcpad = gst_plug_add_src_pad (self);
  gst_pad_use_fixed_caps (priv->srcpad);
  g_mutex_init (&priv->lock);
  priv->inputs = g_ptr_array_new_with_free_func (input_free);
}
