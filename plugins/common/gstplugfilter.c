#include "gstplugfilter.h"

static GstElementClass *parent_class;

#define GET_CLASS(self) G_TYPE_INSTANCE_GET_CLASS (self, GST_TYPE_PLUG_FILTER, GstPlugFilterClass)

gboolean
gst_plug_filter_push_caps (GstPlugFilter *self, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->srcpad);

  return (current != NULL && gst_caps_is_equal (current, caps)) ||
      gst_pad_set_caps (self->srcpad, caps);
}

gboolean
gst_plug_filter_push_header (GstPlugFilter *self, PlugEncoding encoding, PlugHeader *header)
{
  g_autoptr (GstCaps) caps = gst_plug_caps_new (plug_encoding_media_type (encoding), header);

  plug_header_ref (header);
  g_clear_pointer (&self->output_header, plug_header_unref);
  self->output_header = header;
  return gst_plug_filter_push_caps (self, caps);
}

static void
forget_setup (GstPlugFilter *self)
{
  g_clear_pointer (&self->setup, plug_setup_unref);
  self->header = NULL;
  self->input_flow = GST_FLOW_NOT_NEGOTIATED;
}

void
gst_plug_filter_refuse_input (GstPlugFilter *self, const GError *error)
{
  forget_setup (self);
  /* A property that names something the stream lacks is a mismatch, and no fault of the stream. */
  if (!g_error_matches (error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND))
    self->input_flow = GST_FLOW_ERROR;
  if (GET_CLASS (self)->names_input_file)
    gst_plug_post_input_error (self->sinkpad, error);
  else
    gst_plug_post_error (GST_ELEMENT (self), error);
}

void
gst_plug_filter_set_latency (GstPlugFilter *self, GstClockTime latency)
{
  GST_OBJECT_LOCK (self);
  gboolean has_changed = latency != self->latency;
  self->latency = latency;
  GST_OBJECT_UNLOCK (self);

  if (has_changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

void
gst_plug_filter_stop_timer (GstPlugFilter *self)
{
  if (self->timer != NULL)
    gst_clock_id_unschedule (self->timer);
  g_clear_pointer (&self->timer, gst_clock_id_unref);
}

static void
time_out (GstElement *element, gpointer timer)
{
  GstPlugFilter *self = GST_PLUG_FILTER (element);

  GST_PAD_STREAM_LOCK (self->sinkpad);
  /* It may have been stopped while this waited for the lock. */
  if (timer == self->timer) {
    gst_plug_filter_stop_timer (self);
    GET_CLASS (self)->time_out (self);
  }
  GST_PAD_STREAM_UNLOCK (self->sinkpad);
}

/* The clock's thread must not wait for the stream lock. */
static gboolean
on_timer (GstClock *clock, GstClockTime time, GstClockID timer, gpointer self)
{
  gst_element_call_async (self, time_out, gst_clock_id_ref (timer), gst_clock_id_unref);
  return TRUE;
}

void
gst_plug_filter_start_timer (GstPlugFilter *self, GstClockTime delay)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (GST_ELEMENT (self));

  if (clock == NULL)
    clock = gst_system_clock_obtain ();
  gst_plug_filter_stop_timer (self);
  self->timer = gst_clock_new_single_shot_id (clock, gst_clock_get_time (clock) + delay);
  gst_clock_id_wait_async (self->timer, on_timer, gst_object_ref (self), gst_object_unref);
}

static PlugHeader *
default_convert_header (GstPlugFilter *self, PlugHeader *header, GError **error)
{
  return plug_header_ref (header);
}

static gboolean
default_set_setup (GstPlugFilter *self, GError **error)
{
  g_autoptr (PlugHeader) output = GET_CLASS (self)->convert_header (self, self->header, error);

  return output != NULL && gst_plug_filter_push_header (self, PLUG_ENCODING_RAW, output);
}

static GstFlowReturn
default_handle_frame (GstPlugFilter *self, GstBuffer *frame, const float *values)
{
  if (GET_CLASS (self)->transform_frame == NULL)
    return gst_pad_push (self->srcpad, gst_buffer_ref (frame));

  GstBuffer *output =
      gst_buffer_new_allocate (NULL, self->output_header->n_values * sizeof (float), NULL);
  GstMapInfo map;

  gst_buffer_map (output, &map, GST_MAP_WRITE);
  GET_CLASS (self)->transform_frame (self, values, (float *) map.data);
  gst_buffer_unmap (output, &map);
  gst_buffer_copy_into (output, frame, GST_BUFFER_COPY_METADATA, 0, -1);
  return gst_pad_push (self->srcpad, output);
}

static GstFlowReturn
default_handle_buffer (GstPlugFilter *self, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) frame = buffer;
  GstMapInfo map;

  if (!gst_plug_frame_map (GST_ELEMENT (self), self->header, frame, &map))
    return GST_FLOW_ERROR;

  /* An empty buffer maps to NULL, which would mean a gap to the library. */
  const float *values = map.size > 0 ? (const float *) map.data : self->header->defaults;
  GstFlowReturn flow = GET_CLASS (self)->handle_frame (self, frame, values);

  gst_buffer_unmap (frame, &map);
  return flow;
}

static gboolean
default_handle_gap (GstPlugFilter *self, GstEvent *gap)
{
  return gst_pad_push_event (self->srcpad, gst_event_ref (gap));
}

static void
do_nothing (GstPlugFilter *self)
{
}

static gboolean
handle_caps (GstPlugFilter *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  gboolean is_accepted = FALSE;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  forget_setup (self);
  if (!gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_PLUME_SAMPLE))
    self->setup = gst_plug_setup_from_caps (caps, &error);
  if (error == NULL) {
    self->header = self->setup != NULL ? self->setup->header : NULL;
    self->input_flow = GST_FLOW_OK;
    is_accepted = GET_CLASS (self)->set_setup (self, &error);
  }
  if (error == NULL)
    return is_accepted;

  /* If the event failed, upstream would send it again, and the error would be posted each time.
   * So it succeeds, and the next buffer fails. */
  gst_plug_filter_refuse_input (self, error);
  return TRUE;
}

static void
reset (GstPlugFilter *self)
{
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  gst_plug_filter_stop_timer (self);
  GET_CLASS (self)->reset (self);
}

static gboolean
default_sink_event (GstPlugFilter *self, GstEvent *event)
{
  g_autoptr (GstEvent) owned = event;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return handle_caps (self, event);
    case GST_EVENT_GAP:
      return GET_CLASS (self)->handle_gap (self, event);
    case GST_EVENT_SEGMENT:
      GET_CLASS (self)->drain (self);
      gst_event_copy_segment (event, &self->segment);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      GET_CLASS (self)->drain (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      reset (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (self->sinkpad, GST_OBJECT (self), g_steal_pointer (&owned));
}

static gboolean
answer_latency (GstPlugFilter *self, GstQuery *query)
{
  gboolean is_live;
  GstClockTime min;
  GstClockTime max;

  GST_OBJECT_LOCK (self);
  GstClockTime latency = self->latency;
  GST_OBJECT_UNLOCK (self);

  if (latency == 0)
    return gst_pad_query_default (self->srcpad, GST_OBJECT (self), query);
  if (!gst_pad_peer_query (self->sinkpad, query))
    return FALSE;
  gst_query_parse_latency (query, &is_live, &min, &max);
  gst_query_set_latency (
      query, is_live, min + latency, GST_CLOCK_TIME_IS_VALID (max) ? max + latency : max);
  return TRUE;
}

static gboolean
answer_union (GstPlugFilter *self, GstQuery *query)
{
  g_autoptr (PlugHeader) all = gst_plug_pad_query_union (self->sinkpad);
  g_autoptr (PlugHeader) converted =
      all != NULL ? GET_CLASS (self)->convert_header (self, all, NULL) : NULL;

  if (converted != NULL)
    gst_plug_query_set_union (query, converted);
  return converted != NULL;
}

/* With one frame out for each frame in, the two sides have the same rate, whatever the header. */
static gboolean
answer_caps (GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) caps = gst_caps_make_writable (gst_pad_peer_query_caps (other, possible));
  GstCaps *filter;

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    gst_structure_remove_field (gst_caps_get_structure (caps, i), "codec_data");
  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (filter != NULL ? filter : possible, caps, GST_CAPS_INTERSECT_FIRST);

  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
default_query (GstPlugFilter *self, GstPad *pad, GstQuery *query)
{
  gboolean is_src = pad == self->srcpad;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && GET_CLASS (self)->transform_frame != NULL)
    return answer_caps (pad, is_src ? self->sinkpad : self->srcpad, query);
  if (is_src && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return answer_latency (self, query);
  if (is_src && gst_plug_query_is_union (query))
    return answer_union (self, query);
  return gst_pad_query_default (pad, GST_OBJECT (self), query);
}

static GstFlowReturn
gst_plug_filter_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugFilter *self = GST_PLUG_FILTER (parent);

  if (self->input_flow == GST_FLOW_OK)
    return GET_CLASS (self)->handle_buffer (self, buffer);
  gst_buffer_unref (buffer);
  return self->input_flow;
}

static gboolean
gst_plug_filter_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  return GET_CLASS (parent)->sink_event (GST_PLUG_FILTER (parent), event);
}

static gboolean
gst_plug_filter_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return GET_CLASS (parent)->query (GST_PLUG_FILTER (parent), pad, query);
}

static GstStateChangeReturn
gst_plug_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugFilter *self = GST_PLUG_FILTER (element);
  GstStateChangeReturn result = parent_class->change_state (element, transition);

  /* Streaming has stopped, but the timer or a subclass's workers may still be at work. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    GST_PAD_STREAM_LOCK (self->sinkpad);
    reset (self);
    GET_CLASS (self)->stop (self);
    forget_setup (self);
    g_clear_pointer (&self->output_header, plug_header_unref);
    GST_PAD_STREAM_UNLOCK (self->sinkpad);
  }
  return result;
}

static void
gst_plug_filter_class_init (gpointer g_class, gpointer unused)
{
  GstElementClass *element_class = g_class;
  GstPlugFilterClass *klass = g_class;

  parent_class = g_type_class_peek_parent (klass);
  element_class->change_state = gst_plug_filter_change_state;

  klass->convert_header = default_convert_header;
  klass->set_setup = default_set_setup;
  klass->handle_frame = default_handle_frame;
  klass->handle_buffer = default_handle_buffer;
  klass->handle_gap = default_handle_gap;
  klass->drain = klass->time_out = klass->reset = klass->stop = do_nothing;
  klass->sink_event = default_sink_event;
  klass->query = default_query;
}

static void
gst_plug_filter_init (GTypeInstance *instance, gpointer g_class)
{
  GstPlugFilter *self = (GstPlugFilter *) instance;

  self->sinkpad =
      gst_pad_new_from_template (gst_element_class_get_pad_template (g_class, "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_filter_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_filter_sink_event);
  gst_pad_set_query_function (self->sinkpad, gst_plug_filter_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad =
      gst_pad_new_from_template (gst_element_class_get_pad_template (g_class, "src"), "src");
  gst_pad_set_query_function (self->srcpad, gst_plug_filter_query);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->input_flow = GST_FLOW_NOT_NEGOTIATED;
}

/* G_DEFINE_TYPE would not show the init function the subclass, which has the pad templates. */
GType
gst_plug_filter_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type,
        g_type_register_static_simple (GST_TYPE_ELEMENT, "GstPlugFilter",
            sizeof (GstPlugFilterClass), gst_plug_filter_class_init, sizeof (GstPlugFilter),
            gst_plug_filter_init, G_TYPE_FLAG_ABSTRACT));
  return type;
}
