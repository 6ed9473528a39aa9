#include "gstplugresampler.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_resampler_debug);
#define GST_CAT_DEFAULT gst_plug_resampler_debug

/* A tick waits for the frame after it. This is the guess at that wait for a stream with no rate. */
#define UNEVEN_LATENCY (GST_SECOND / 30)

/* Where gaps are filled, a first frame that comes this soon after the start of its segment, or
 * within a frame's time, stands for the start too. A cut between two frames leaves such a wait. */
#define MIN_LEAD_IN (100 * GST_MSECOND)

typedef struct {
  /* Under the object lock. */
  double transition_speed;
  GstClockTime earliest; /* output before this running time would be late */

  /* The streaming thread's own. */
  int rate_n; /* 0 until negotiated */
  int rate_d;
  PlugResampler *resampler; /* NULL until a segment's first frame or gap */
  gboolean discont;
  gboolean has_failed;
  GstClockTime gap_start; /* of the latest gap, which lasts until the frame after it */
  GstClockTime gap_end;
  GstEvent *lead_in; /* a gap at the start that the first frame may yet cover, or NULL */
} GstPlugResamplerPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstPlugResampler, gst_plug_resampler, GST_TYPE_PLUG_FILTER)

#define PRIVATE(self) ((GstPlugResamplerPrivate *) gst_plug_resampler_get_instance_private (self))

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

GstFlowReturn
gst_plug_resampler_push_buffer (
    GstPlugResampler *self, GstBuffer *buffer, const PlugResampled *frame)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  GST_BUFFER_PTS (buffer) = frame->time;
  GST_BUFFER_DURATION (buffer) = frame->duration;
  if (priv->discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  priv->discont = FALSE;
  return gst_pad_push (filter->srcpad, buffer);
}

static void
gst_plug_resampler_reset (GstPlugFilter *filter)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (filter);
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  g_clear_pointer (&priv->resampler, plug_resampler_free);
  gst_clear_event (&priv->lead_in);
  priv->discont = TRUE;
  priv->has_failed = FALSE;
  priv->gap_start = priv->gap_end = GST_CLOCK_TIME_NONE;
  GST_OBJECT_LOCK (self);
  priv->earliest = 0;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_plug_resampler_negotiate (GstPlugResampler *self)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (filter->srcpad);
  g_autoptr (GstCaps) allowed =
      gst_caps_make_writable (gst_pad_peer_query_caps (filter->srcpad, possible));

  if (gst_caps_is_empty (allowed) ||
      !GST_PLUG_RESAMPLER_GET_CLASS (self)->negotiate (
          self, gst_caps_get_structure (allowed, 0), filter->header)) {
    gst_pad_mark_reconfigure (filter->srcpad);
    return FALSE;
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (filter->srcpad);
  int rate_n;
  int rate_d;

  if (caps == NULL ||
      !gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &rate_n, &rate_d))
    return FALSE;
  if (rate_n != priv->rate_n || rate_d != priv->rate_d) {
    GST_DEBUG_OBJECT (self, "ticking %d/%d times a second", rate_n, rate_d);
    gst_plug_resampler_reset (filter);
    priv->rate_n = rate_n;
    priv->rate_d = rate_d;
  }
  return TRUE;
}

static gboolean
gst_plug_resampler_is_in_lead_in (GstPlugResampler *self, GstClockTime time)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);

  return GST_PLUG_RESAMPLER_GET_CLASS (self)->fills_gaps && PRIVATE (self)->resampler == NULL &&
      time > filter->segment.start &&
      time - filter->segment.start <=
      MAX (MIN_LEAD_IN, plug_header_frame_duration (filter->header));
}

/* Makes sure that there is a resampler for a frame or gap at @time. */
static GstFlowReturn
gst_plug_resampler_prepare (GstPlugResampler *self, GstClockTime time)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  const GstSegment *segment = &filter->segment;

  if (gst_pad_check_reconfigure (filter->srcpad) && !gst_plug_resampler_negotiate (self))
    return GST_PAD_IS_FLUSHING (filter->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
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
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);

  GST_OBJECT_LOCK (self);
  GstClockTime earliest = priv->earliest;
  GST_OBJECT_UNLOCK (self);

  return gst_segment_to_running_time (
             &filter->segment, GST_FORMAT_TIME, frame->time + frame->duration) < earliest;
}

static GstFlowReturn
gst_plug_resampler_push_ticks (GstPlugResampler *self)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  GstFlowReturn flow = GST_FLOW_OK;
  g_autoptr (GError) error = NULL;
  PlugResampled out;

  if (priv->has_failed)
    return GST_FLOW_ERROR;
  if (!plug_resampler_check_limit (priv->resampler, filter->segment.stop, &error)) {
    gst_plug_post_input_error (filter->sinkpad, error);
    priv->has_failed = TRUE;
    return GST_FLOW_ERROR;
  }
  while (flow == GST_FLOW_OK && plug_resampler_next (priv->resampler, &out)) {
    gboolean in_gap = out.time + PLUG_RESAMPLE_SNAP >= priv->gap_start &&
        out.time + PLUG_RESAMPLE_SNAP < priv->gap_end;

    if (out.time >= filter->segment.stop)
      flow = GST_FLOW_EOS;
    else if (out.values == NULL)
      gst_pad_push_event (filter->srcpad, gst_event_new_gap (out.time, out.duration));
    else if (out.time >= filter->segment.start && !gst_plug_resampler_is_late (self, &out))
      flow = GST_PLUG_RESAMPLER_GET_CLASS (self)->push (self, &out, in_gap);
  }
  return flow;
}

static gboolean
gst_plug_resampler_add_gap (GstPlugResampler *self, GstEvent *event)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  gboolean fills_gaps = GST_PLUG_RESAMPLER_GET_CLASS (self)->fills_gaps;
  gboolean is_filler = gst_plug_event_is_filler (event);
  GstClockTime time;
  GstClockTime duration;

  gst_event_parse_gap (event, &time, &duration);
  if (gst_plug_resampler_prepare (self, time) != GST_FLOW_OK)
    return FALSE;

  if (fills_gaps) {
    gboolean is_ahead_of_frames = plug_resampler_get_counts (priv->resampler).n_in == 0;

    if (is_ahead_of_frames)
      plug_resampler_add_frame (priv->resampler, filter->header, time, 0, filter->header->defaults);
    if (is_ahead_of_frames || (!is_filler && GST_CLOCK_TIME_IS_VALID (priv->gap_end))) {
      priv->gap_start = time;
      priv->gap_end = GST_CLOCK_TIME_NONE;
    }
    if (!GST_CLOCK_TIME_IS_VALID (duration))
      duration = 0;
  }
  plug_resampler_add_gap (priv->resampler, time, duration);
  return gst_plug_resampler_push_ticks (self) == GST_FLOW_OK;
}

/* For when no frame has come to cover it. */
static gboolean
gst_plug_resampler_add_lead_in (GstPlugResampler *self)
{
  g_autoptr (GstEvent) gap = g_steal_pointer (&PRIVATE (self)->lead_in);

  return gap == NULL || gst_plug_resampler_add_gap (self, gap);
}

static void
gst_plug_resampler_drain (GstPlugFilter *filter)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (filter);

  gst_plug_resampler_add_lead_in (self);
  if (PRIVATE (self)->resampler != NULL) {
    plug_resampler_finish (PRIVATE (self)->resampler);
    gst_plug_resampler_push_ticks (self);
  }
  gst_plug_resampler_reset (filter);
}

static GstFlowReturn
gst_plug_resampler_handle_frame (GstPlugFilter *filter, GstBuffer *frame, const float *values)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (filter);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  GstClockTime time = GST_BUFFER_PTS (frame);
  gboolean covers_start = gst_plug_resampler_is_in_lead_in (self, time);

  if (covers_start)
    gst_clear_event (&priv->lead_in);
  gst_plug_resampler_add_lead_in (self);

  GstFlowReturn flow =
      gst_plug_resampler_prepare (self, covers_start ? filter->segment.start : time);

  if (flow != GST_FLOW_OK)
    return flow;
  if (covers_start) {
    plug_resampler_add_frame (priv->resampler, filter->header, filter->segment.start,
        time - filter->segment.start, values);
    flow = gst_plug_resampler_push_ticks (self);
    if (flow != GST_FLOW_OK)
      return flow;
  }
  plug_resampler_add_frame (priv->resampler, filter->header, time,
      GST_BUFFER_DURATION_IS_VALID (frame) ? GST_BUFFER_DURATION (frame)
                                           : plug_header_frame_duration (filter->header),
      values);
  priv->gap_end = MIN (priv->gap_end, time);
  return gst_plug_resampler_push_ticks (self);
}

/* A gap that reaches past a tick that is still to be pushed becomes a filler up to that tick. */
static gboolean
gst_plug_resampler_pass_gap (GstPlugResampler *self, GstEvent *event)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  GstClockTime waiting = priv->resampler != NULL ? plug_resampler_get_waiting_time (priv->resampler)
                                                 : GST_CLOCK_TIME_NONE;
  GstClockTime time;
  GstClockTime duration;

  gst_event_parse_gap (event, &time, &duration);
  if (plug_span_end (time, duration) <= waiting)
    return gst_pad_push_event (filter->srcpad, gst_event_ref (event));
  return gst_pad_push_event (filter->srcpad, gst_plug_event_new_filler (waiting, 0));
}

static gboolean
gst_plug_resampler_handle_gap (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (filter);
  GstPlugResamplerPrivate *priv = PRIVATE (self);
  gboolean fills_gaps = GST_PLUG_RESAMPLER_GET_CLASS (self)->fills_gaps;
  gboolean is_filler = gst_plug_event_is_filler (event);
  GstClockTime time;
  GstClockTime duration;

  if (filter->header == NULL || (is_filler && !fills_gaps))
    return gst_plug_resampler_pass_gap (self, event);

  gst_event_parse_gap (event, &time, &duration);
  if (priv->lead_in == NULL && GST_CLOCK_TIME_IS_VALID (duration) &&
      gst_plug_resampler_is_in_lead_in (self, time + duration)) {
    priv->lead_in = gst_event_ref (event);
    return TRUE;
  }
  return gst_plug_resampler_add_lead_in (self) && gst_plug_resampler_add_gap (self, event);
}

static gboolean
gst_plug_resampler_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugResampler *self = GST_PLUG_RESAMPLER (filter);

  gst_plug_filter_set_latency (filter,
      filter->header->rate_n > 0 ? plug_header_frame_duration (filter->header) : UNEVEN_LATENCY);

  /* Only the first header is negotiated here. The subclass sees a later one with its first tick. */
  if (PRIVATE (self)->rate_n > 0)
    return TRUE;
  gst_pad_check_reconfigure (filter->srcpad);
  return gst_plug_resampler_negotiate (self);
}

static gboolean
gst_plug_resampler_sink_event (GstPlugFilter *filter, GstEvent *event)
{
  const GstSegment *segment = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_parse_segment (event, &segment);
  /* A repeat of the current segment must not interrupt the interpolation. */
  if (segment != NULL && gst_segment_is_equal (segment, &filter->segment))
    return gst_pad_push_event (filter->srcpad, event);
  return GST_PLUG_FILTER_CLASS (gst_plug_resampler_parent_class)->sink_event (filter, event);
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

static void
gst_plug_resampler_stop (GstPlugFilter *filter)
{
  PRIVATE (GST_PLUG_RESAMPLER (filter))->rate_n = 0;
}

static void
gst_plug_resampler_class_init (GstPlugResamplerClass *klass)
{
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_resampler_debug, "plugresampler", 0, "Fixed-rate base class");

  filter_class->set_setup = gst_plug_resampler_set_setup;
  filter_class->handle_frame = gst_plug_resampler_handle_frame;
  filter_class->handle_gap = gst_plug_resampler_handle_gap;
  filter_class->drain = gst_plug_resampler_drain;
  filter_class->reset = gst_plug_resampler_reset;
  filter_class->stop = gst_plug_resampler_stop;
  filter_class->sink_event = gst_plug_resampler_sink_event;
}

static void
gst_plug_resampler_init (GstPlugResampler *self)
{
  GstPlugFilter *filter = GST_PLUG_FILTER (self);

  filter->latency = UNEVEN_LATENCY;
  gst_pad_set_event_function (filter->srcpad, gst_plug_resampler_src_event);
  gst_plug_resampler_reset (filter);
}
