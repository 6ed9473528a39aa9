#include "filters/gstplugresampler.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_resampler_debug);
#define GST_CAT_DEFAULT gst_plug_resampler_debug

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));

/* A tick waits for the frame after it. This is the guess at that wait for a stream with no rate. */
#define UNEVEN_LATENCY (GST_SECOND / 30)

typedef struct {
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the object lock. */
  double transition_speed;
  GstClockTime latency;
  GstClockTime earliest; /* the running time ahead of which output would be late */

  /* The streaming thread's own. */
  PlugHeader *header;
  GstSegment segment;
  int rate_n; /* 0 until negotiated */
  int rate_d;
  PlugResampler *resampler; /* NULL until a segment's first frame or gap */
  gboolean discont;
  GstClockTime gap_start; /* of the latest gap, which lasts until the frame after it */
  GstClockTime gap_end;
} GstPlugResamplerPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstPlugResampler, gst_plug_resampler, GST_TYPE_ELEMENT)

#define PRIVATE(self) ((GstPlugResamplerPrivate *) gst_plug_resampler_get_instance_private (self))

GstPad *
gst_plug_resampler_get_srcpad (GstPlugResampler *self)
{
  return PRIVATE (self)->srcpad;
}

const GstSegment *
gst_plug_resampler_get_segment (GstPlugResampler *self)
{
  return &PRIVATE (self)->segment;
}

void
gst_plug_resampler_set_transition_speed (GstPlugResampler *self, double speed)
{
  GST_OBJECT_LOCK (self);
  PRIVATE (self)->transition_speed = speed;
  GST_OBJECT_UNLOCK (self);
}

double
gst_plug_resampler_get_transition_speed (GstPlugResampler *self)
{
  GST_OBJECT_LOCK (self);
  double speed = PRIVATE (self)->transition_speed;
  GST_OBJECT_UNLOCK (self);

  return speed;
}

gboolean
gst_plug_resampler_set_caps (GstPlugResampler *self, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (PRIVATE (self)->srcpad);

  return (current != NULL && gst_caps_is_equal (current, caps)) ||
      gst_pad_set_caps (PRIVATE (self)->srcpad, caps);
}

GstFlowReturn
gst_plug_resampler_push_buffer (
    GstPlugResampler *self, GstBuffer *buffer, const PlugResampled *frame)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  GST_BUFFER_PTS (buffer) = frame->time;
  GST_BUFFER_DURATION (buffer) = frame->duration;
  if (priv->discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  priv->discont = FALSE;
  return gst_pad_push (priv->srcpad, buffer);
}

static void
gst_plug_resampler_restart (GstPlugResampler *self)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  g_clear_pointer (&priv->resampler, plug_resampler_free);
  priv->discont = TRUE;
  priv->gap_start = priv->gap_end = GST_CLOCK_TIME_NONE;
  GST_OBJECT_LOCK (self);
  priv->earliest = 0;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_plug_resampler_negotiate (GstPlugResampler *self)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (priv->srcpad);
  g_autoptr (GstCaps) allowed =
      gst_caps_make_writable (gst_pad_peer_query_caps (priv->srcpad, possible));

  if (gst_caps_is_empty (allowed) ||
      !GST_PLUG_RESAMPLER_GET_CLASS (self)->negotiate (
          self, gst_caps_get_structure (allowed, 0), priv->header)) {
    gst_pad_mark_reconfigure (priv->srcpad);
    return FALSE;
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (priv->srcpad);
  int rate_n;
  int rate_d;

  if (caps == NULL ||
      !gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &rate_n, &rate_d))
    return FALSE;
  if (rate_n != priv->rate_n || rate_d != priv->rate_d) {
    GST_DEBUG_OBJECT (self, "ticking %d/%d times a second", rate_n, rate_d);
    gst_plug_resampler_restart (self);
    priv->rate_n = rate_n;
    priv->rate_d = rate_d;
  }
  return TRUE;
}

/* Makes sure that there is a resampler for a frame or gap at @time. */
static GstFlowReturn
gst_plug_resampler_prepare (GstPlugResampler *self, GstClockTime time)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  const GstSegment *segment = &priv->segment;

  if (gst_pad_check_reconfigure (priv->srcpad) && !gst_plug_resampler_negotiate (self))
    return GST_PAD_IS_FLUSHING (priv->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (priv->rate_n == 0)
    return GST_FLOW_NOT_NEGOTIATED;
  if (segment->format != GST_FORMAT_TIME || segment->rate < 0 || !GST_CLOCK_TIME_IS_VALID (time)) {
    GST_ELEMENT_ERROR (
        self, STREAM, FORMAT, ("frames must have timestamps, and play forwards"), (NULL));
    return GST_FLOW_ERROR;
  }

  if (priv->resampler == NULL) {
    gboolean fills_gaps = GST_PLUG_RESAMPLER_GET_CLASS (self)->fills_gaps;
    gint64 origin = (gint64) (segment->start + segment->offset) -
        (gint64) ((double) segment->base * segment->rate);

    priv->resampler = plug_resampler_new (
        priv->rate_n, priv->rate_d, origin, fills_gaps ? PLUG_GAPS_HOLD : PLUG_GAPS_KEEP);
    plug_resampler_skip_to (priv->resampler, MAX (time, segment->start));
  }
  plug_resampler_set_transition_speed (
      priv->resampler, gst_plug_resampler_get_transition_speed (self));
  return GST_FLOW_OK;
}

static gboolean
gst_plug_resampler_is_late (GstPlugResampler *self, const PlugResampled *frame)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  GST_OBJECT_LOCK (self);
  GstClockTime earliest = priv->earliest;
  GST_OBJECT_UNLOCK (self);

  return gst_segment_to_running_time (
             &priv->segment, GST_FORMAT_TIME, frame->time + frame->duration) < earliest;
}

static GstFlowReturn
gst_plug_resampler_drain (GstPlugResampler *self)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  GstFlowReturn flow = GST_FLOW_OK;
  PlugResampled out;

  while (flow == GST_FLOW_OK && plug_resampler_next (priv->resampler, &out)) {
    gboolean in_gap = out.time + PLUG_RESAMPLE_SNAP >= priv->gap_start &&
        out.time + PLUG_RESAMPLE_SNAP < priv->gap_end;

    if (out.time >= priv->segment.stop)
      flow = GST_FLOW_EOS;
    else if (out.values == NULL)
      gst_pad_push_event (priv->srcpad, gst_event_new_gap (out.time, out.duration));
    else if (out.time >= priv->segment.start && !gst_plug_resampler_is_late (self, &out))
      flow = GST_PLUG_RESAMPLER_GET_CLASS (self)->push (self, &out, in_gap);
  }
  return flow;
}

static void
gst_plug_resampler_finish (GstPlugResampler *self)
{
  if (PRIVATE (self)->resampler != NULL) {
    plug_resampler_finish (PRIVATE (self)->resampler);
    gst_plug_resampler_drain (self);
  }
  gst_plug_resampler_restart (self);
}

static GstFlowReturn
gst_plug_resampler_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (parent);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  g_autoptr (GstBuffer) frame = buffer;
  GstClockTime time = GST_BUFFER_PTS (frame);
  GstMapInfo map;

  if (priv->header == NULL)
    return GST_FLOW_NOT_NEGOTIATED;

  GstFlowReturn flow = gst_plug_resampler_prepare (self, time);

  if (flow != GST_FLOW_OK)
    return flow;
  if (!gst_plug_frame_map (GST_ELEMENT (self), priv->header, frame, &map))
    return GST_FLOW_ERROR;
  plug_resampler_add_frame (priv->resampler, priv->header, time,
      GST_BUFFER_DURATION_IS_VALID (frame) ? GST_BUFFER_DURATION (frame)
                                           : plug_header_frame_duration (priv->header),
      (const float *) map.data);
  gst_buffer_unmap (frame, &map);
  priv->gap_end = MIN (priv->gap_end, time);
  return gst_plug_resampler_drain (self);
}

static gboolean
gst_plug_resampler_handle_gap (GstPlugResampler *self, GstEvent *event)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  gboolean fills_gaps = GST_PLUG_RESAMPLER_GET_CLASS (self)->fills_gaps;
  gboolean is_filler = gst_plug_event_is_filler (event);
  GstClockTime time;
  GstClockTime duration;

  if (priv->header == NULL || (is_filler && !fills_gaps))
    return gst_pad_push_event (priv->srcpad, gst_event_ref (event));

  gst_event_parse_gap (event, &time, &duration);
  if (gst_plug_resampler_prepare (self, time) != GST_FLOW_OK)
    return FALSE;

  if (fills_gaps) {
    gboolean is_ahead_of_frames = plug_resampler_get_counts (priv->resampler).n_in == 0;

    if (is_ahead_of_frames)
      plug_resampler_add_frame (priv->resampler, priv->header, time, 0, priv->header->defaults);
    if (is_ahead_of_frames || (!is_filler && GST_CLOCK_TIME_IS_VALID (priv->gap_end))) {
      priv->gap_start = time;
      priv->gap_end = GST_CLOCK_TIME_NONE;
    }
    if (!GST_CLOCK_TIME_IS_VALID (duration))
      duration = 0;
  }
  plug_resampler_add_gap (priv->resampler, time, duration);
  return gst_plug_resampler_drain (self) == GST_FLOW_OK;
}

static gboolean
gst_plug_resampler_handle_caps (GstPlugResampler *self, GstEvent *event)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  g_clear_pointer (&priv->header, plug_header_unref);
  priv->header = gst_plug_caps_parse (caps, &error);
  if (priv->header == NULL) {
    /* Refused caps would come again with every event. It is the first frame that fails. */
    gst_plug_post_error (GST_ELEMENT (self), error);
    return TRUE;
  }

  GstClockTime latency =
      priv->header->rate_n > 0 ? plug_header_frame_duration (priv->header) : UNEVEN_LATENCY;

  GST_OBJECT_LOCK (self);
  gboolean latency_changed = latency != priv->latency;
  priv->latency = latency;
  GST_OBJECT_UNLOCK (self);
  if (latency_changed)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));

  /* A later header reaches the subclass with its first frame, after the ticks that lead up to it.
   */
  if (priv->rate_n > 0)
    return TRUE;
  gst_pad_check_reconfigure (priv->srcpad);
  return gst_plug_resampler_negotiate (self);
}

static gboolean
gst_plug_resampler_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (parent);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  g_autoptr (GstEvent) owned = event;
  GstSegment segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return gst_plug_resampler_handle_caps (self, event);
    case GST_EVENT_GAP:
      return gst_plug_resampler_handle_gap (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &segment);
      if (!gst_segment_is_equal (&segment, &priv->segment))
        gst_plug_resampler_finish (self);
      priv->segment = segment;
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
      gst_plug_resampler_finish (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_plug_resampler_restart (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&owned));
}

static gboolean
gst_plug_resampler_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (parent);
  GstClockTimeDiff lateness;
  GstClockTime time;

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS &&
      GST_PLUG_RESAMPLER_GET_CLASS (self)->skips_late_ticks) {
    gst_event_parse_qos (event, NULL, NULL, &lateness, &time);
    GST_OBJECT_LOCK (self);
    PRIVATE (self)->earliest = lateness > 0 && GST_CLOCK_TIME_IS_VALID (time) ? time + lateness : 0;
    GST_OBJECT_UNLOCK (self);
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
gst_plug_resampler_answer_union (GstPlugResampler *self, GstQuery *query)
{
  GstPlugResamplerClass *klass = GST_PLUG_RESAMPLER_GET_CLASS (self);
  g_autoptr (PlugHeader) all =
      klass->convert_union != NULL ? gst_plug_pad_query_union (PRIVATE (self)->sinkpad) : NULL;
  g_autoptr (PlugHeader) converted = all != NULL ? klass->convert_union (self, all) : NULL;

  if (converted != NULL)
    gst_plug_query_set_union (query, converted);
  return converted != NULL;
}

static gboolean
gst_plug_resampler_answer_latency (GstPlugResampler *self, GstQuery *query)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  gboolean live;
  GstClockTime min;
  GstClockTime max;

  if (!gst_pad_peer_query (priv->sinkpad, query))
    return FALSE;

  GST_OBJECT_LOCK (self);
  GstClockTime latency = priv->latency;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &live, &min, &max);
  gst_query_set_latency (
      query, live, min + latency, GST_CLOCK_TIME_IS_VALID (max) ? max + latency : max);
  return TRUE;
}

static gboolean
gst_plug_resampler_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return gst_plug_resampler_answer_latency (GST_PLUG_RESAMPLER (parent), query);
  if (gst_plug_query_is_union (query))
    return gst_plug_resampler_answer_union (GST_PLUG_RESAMPLER (parent), query);
  return gst_pad_query_default (pad, parent, query);
}

static GstStateChangeReturn
gst_plug_resampler_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (element);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_resampler_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_plug_resampler_restart (self);
    gst_segment_init (&priv->segment, GST_FORMAT_TIME);
    g_clear_pointer (&priv->header, plug_header_unref);
    priv->rate_n = 0;
    GST_PLUG_RESAMPLER_GET_CLASS (self)->stop (self);
  }
  return result;
}

/* The subclass's pad template is not known any sooner. */
static void
gst_plug_resampler_constructed (GObject *object)
{
  GstPlugResamplerPrivate *priv = PRIVATE (GST_PLUG_RESAMPLER (object));
  GstElement *element = GST_ELEMENT (object);

  G_OBJECT_CLASS (gst_plug_resampler_parent_class)->constructed (object);
  priv->srcpad = gst_pad_new_from_template (gst_element_get_pad_template (element, "src"), "src");
  gst_pad_set_event_function (priv->srcpad, gst_plug_resampler_src_event);
  gst_pad_set_query_function (priv->srcpad, gst_plug_resampler_src_query);
  gst_element_add_pad (element, priv->srcpad);
}

static void
gst_plug_resampler_class_init (GstPlugResamplerClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (gst_plug_resampler_debug, "plugresampler", 0, "Fixed-rate base class");

  G_OBJECT_CLASS (klass)->constructed = gst_plug_resampler_constructed;
  GST_ELEMENT_CLASS (klass)->change_state = gst_plug_resampler_change_state;
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink_template);
}

static void
gst_plug_resampler_init (GstPlugResampler *self)
{
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  gst_plug_resampler_restart (self);
  gst_segment_init (&priv->segment, GST_FORMAT_TIME);
  priv->latency = UNEVEN_LATENCY;

  priv->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (priv->sinkpad, gst_plug_resampler_chain);
  gst_pad_set_event_function (priv->sinkpad, gst_plug_resampler_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (priv->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), priv->sinkpad);
}
