/**
 * SECTION:element-plugcurvefit
 *
 * Compiles frames into chunks of curves. Every frame comes back within both tolerances, and with
 * both at 0 it comes back bit for bit. Gaps travel inside the chunks.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=300 ! plugcurvefit ! plumemux ! filesink location=a.plm
 * ]|
 */
#include "codec/gstplugcurvefit.h"

#include "codec/chunker.h"
#include "codec/gstplugfitqueue.h"
#include "common/gstplugstream.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_curve_fit_debug);
#define GST_CAT_DEFAULT gst_plug_curve_fit_debug

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_CURVES));

#define DEFAULT_TOLERANCE 0.001
#define DEFAULT_DISTANCE_TOLERANCE 0.0001
#define DEFAULT_CHUNK_DURATION GST_SECOND
#define DEFAULT_THREADS 0

#define MAX_CHUNK_DURATION (GST_SECOND * 24 * 3600)
#define MAX_THREADS 1024

/* Far beyond any real stream, and small enough that their sum fits a signed number. */
#define MAX_TIME (G_MAXINT64 / 2)
#define MAX_DURATION (G_MAXINT64 / 4)

enum {
  PROP_0,
  PROP_TOLERANCE,
  PROP_DISTANCE_TOLERANCE,
  PROP_CHUNK_DURATION,
  PROP_THREADS,
  PROP_STATS,
};

struct _GstPlugCurveFit {
  GstElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the object lock. */
  PlugBound wanted_bound;
  GstClockTime chunk_duration;
  guint n_threads;
  PlugCurvesStats stats;

  /* Under the sink pad's stream lock, which the timer and the workers' calls take too. */
  PlugHeader *header;
  gboolean is_refused; /* an error about the caps has been posted */
  PlugBound bound;
  PlugChunker chunker;
  GstPlugFitQueue *queue; /* made at the first frame, when liveness is known */
  gboolean is_live;
  GstClockID timer;
  GstClockTime next_time; /* for a frame with no timestamp */
  GstFlowReturn flow;
};

G_DEFINE_TYPE (GstPlugCurveFit, gst_plug_curve_fit, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (plugcurvefit, "plugcurvefit", GST_RANK_NONE, GST_TYPE_PLUG_CURVE_FIT);

static void
gst_plug_curve_fit_push_chunks (GstPlugCurveFit *self, gboolean drain)
{
  while (self->queue != NULL) {
    PlugCurvesStats stats = { 0 };
    GstBuffer *chunk = gst_plug_fit_queue_take (self->queue, drain, &stats);

    if (chunk == NULL)
      break;
    GST_OBJECT_LOCK (self);
    plug_curves_stats_add (&self->stats, &stats);
    GST_OBJECT_UNLOCK (self);

    GST_LOG_OBJECT (self, "pushing %" GST_PTR_FORMAT, chunk);

    GstFlowReturn flow = gst_pad_push (self->srcpad, chunk);

    /* Upstream hears of a failure only with its next frame, and must not miss it meanwhile. */
    if (self->flow >= GST_FLOW_EOS)
      self->flow = flow;
  }
}

static void
gst_plug_curve_fit_stop_timer (GstPlugCurveFit *self)
{
  if (self->timer != NULL)
    gst_clock_id_unschedule (self->timer);
  g_clear_pointer (&self->timer, gst_clock_id_unref);
}

static void
gst_plug_curve_fit_end_chunk (GstPlugCurveFit *self, gboolean drain)
{
  PlugClip *clip = plug_chunker_take (&self->chunker);

  gst_plug_curve_fit_stop_timer (self);
  if (clip != NULL)
    gst_plug_fit_queue_add (self->queue, self->header, self->bound, clip);
  gst_plug_curve_fit_push_chunks (self, drain);
}

static void
gst_plug_curve_fit_discard (GstPlugCurveFit *self)
{
  gst_plug_curve_fit_stop_timer (self);
  g_clear_pointer (&self->chunker.clip, plug_clip_free);
  g_clear_pointer (&self->queue, gst_plug_fit_queue_free);
  self->next_time = 0;
  self->flow = GST_FLOW_OK;
}

/* Sends on what is due while upstream is quiet. @timer is the one that fired, if any. */
static void
gst_plug_curve_fit_catch_up (GstElement *element, gpointer timer)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (element);

  GST_PAD_STREAM_LOCK (self->sinkpad);
  if (timer != NULL && timer == self->timer)
    gst_plug_curve_fit_end_chunk (self, FALSE);
  else
    gst_plug_curve_fit_push_chunks (self, FALSE);
  GST_PAD_STREAM_UNLOCK (self->sinkpad);
}

/* Neither a worker nor the clock's thread may wait for the stream lock, so both hand over. */
static void
gst_plug_curve_fit_on_fitted (gpointer self)
{
  gst_element_call_async (self, gst_plug_curve_fit_catch_up, NULL, NULL);
}

static gboolean
gst_plug_curve_fit_on_timer (GstClock *clock, GstClockTime time, GstClockID timer, gpointer self)
{
  gst_element_call_async (
      self, gst_plug_curve_fit_catch_up, gst_clock_id_ref (timer), gst_clock_id_unref);
  return TRUE;
}

/* A live source that stalls would otherwise leave its last frames here for good. */
static void
gst_plug_curve_fit_start_timer (GstPlugCurveFit *self)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (GST_ELEMENT (self));

  if (clock == NULL)
    clock = gst_system_clock_obtain ();
  self->timer =
      gst_clock_new_single_shot_id (clock, gst_clock_get_time (clock) + self->chunker.max_duration);
  gst_clock_id_wait_async (
      self->timer, gst_plug_curve_fit_on_timer, gst_object_ref (self), gst_object_unref);
}

static void
gst_plug_curve_fit_start (GstPlugCurveFit *self, GstClockTime time)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();

  self->is_live = FALSE;
  if (gst_pad_peer_query (self->sinkpad, query))
    gst_query_parse_latency (query, &self->is_live, NULL, NULL);

  GST_OBJECT_LOCK (self);
  guint n_threads = self->n_threads > 0 ? self->n_threads : g_get_num_processors ();
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "live: %d, threads: %u", self->is_live, n_threads);
  self->queue =
      gst_plug_fit_queue_new (self->is_live ? 1 : n_threads, gst_plug_curve_fit_on_fitted, self);

  /* The first chunk may be further off than the queues of other branches reach. */
  if (!self->is_live)
    gst_pad_push_event (self->srcpad, gst_plug_event_new_filler (time, 0));
}

/* Adds a frame, or a gap if @values is NULL. */
static void
gst_plug_curve_fit_add (
    GstPlugCurveFit *self, GstClockTime time, GstClockTime duration, const float *values)
{
  time = MIN (GST_CLOCK_TIME_IS_VALID (time) ? time : self->next_time, MAX_TIME);
  if (!GST_CLOCK_TIME_IS_VALID (duration))
    duration = plug_header_frame_duration (self->header);
  self->next_time = time + MIN (duration, MAX_DURATION);

  if (self->queue == NULL)
    gst_plug_curve_fit_start (self, time);
  if (plug_chunker_ends_before (&self->chunker, time))
    gst_plug_curve_fit_end_chunk (self, FALSE);
  if (self->is_live && self->chunker.clip == NULL)
    gst_plug_curve_fit_start_timer (self);

  plug_chunker_add (&self->chunker, time, self->next_time - time, values);
  if (plug_chunker_ends_before (&self->chunker, self->next_time))
    gst_plug_curve_fit_end_chunk (self, FALSE);
}

static GstFlowReturn
gst_plug_curve_fit_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (parent);
  g_autoptr (GstBuffer) frame = buffer;
  GstMapInfo map;

  if (self->is_refused || !gst_plug_frame_map (GST_ELEMENT (self), self->header, frame, &map))
    return GST_FLOW_ERROR;

  gst_plug_curve_fit_add (self, GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame),
      map.size > 0 ? (const float *) map.data : self->header->defaults);
  gst_buffer_unmap (frame, &map);
  return self->flow;
}

static gboolean
gst_plug_curve_fit_set_caps (GstPlugCurveFit *self, GstCaps *caps)
{
  g_autoptr (PlugHeader) header = gst_plug_accept_header (GST_ELEMENT (self), caps);
  g_autoptr (GError) error = NULL;

  if (header == NULL)
    return FALSE;
  if (self->header != NULL && plug_header_equal (self->header, header))
    return TRUE;

  gst_plug_curve_fit_end_chunk (self, TRUE);
  g_clear_pointer (&self->header, plug_header_unref);

  GST_OBJECT_LOCK (self);
  self->bound = self->wanted_bound;
  self->chunker = plug_chunker_init (header, self->chunk_duration);
  GST_OBJECT_UNLOCK (self);

  g_autoptr (PlugHeader) coded = plug_header_copy (header);

  coded->bound = plug_bound_add (coded->bound, self->bound);
  if (!plug_header_seal (coded, &error)) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return FALSE;
  }

  g_autoptr (GstCaps) coded_caps = gst_plug_caps_new (GST_PLUG_CURVES, coded);

  self->header = g_steal_pointer (&header);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (coded_caps));
  return TRUE;
}

static gboolean
gst_plug_curve_fit_handle_gap (GstPlugCurveFit *self, GstEvent *event)
{
  g_autoptr (GstEvent) gap = event;
  GstClockTime time;
  GstClockTime duration;

  gst_event_parse_gap (gap, &time, &duration);
  if (!gst_plug_event_is_filler (gap) && self->header != NULL && !self->is_refused) {
    gst_plug_curve_fit_add (self, time, duration, NULL);
    return TRUE;
  }

  /* Time can move on downstream only when nothing earlier is held here. */
  time += GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0;
  if (self->chunker.clip != NULL &&
      !plug_chunker_ends_before (&self->chunker, MAX (time, self->chunker.latest)))
    return TRUE;
  gst_plug_curve_fit_end_chunk (self, TRUE);
  return gst_pad_push_event (self->srcpad, g_steal_pointer (&gap));
}

static gboolean
gst_plug_curve_fit_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (parent);
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      /* Refused caps would be sent again with each event, and the error posted each time. */
      gst_event_parse_caps (event, &caps);
      self->is_refused = !gst_plug_curve_fit_set_caps (self, caps);
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_GAP:
      return gst_plug_curve_fit_handle_gap (self, event);
    case GST_EVENT_FLUSH_STOP:
      gst_plug_curve_fit_discard (self);
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      gst_plug_curve_fit_end_chunk (self, TRUE);
      if (self->flow == GST_FLOW_EOS)
        self->flow = GST_FLOW_OK;
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      gst_plug_curve_fit_end_chunk (self, TRUE);
      /* No frame is left to carry this upstream, and a short stream would seem to end well. */
      if (self->flow == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR (self, self->flow);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
gst_plug_curve_fit_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    gst_plug_curve_fit_end_chunk (GST_PLUG_CURVE_FIT (parent), TRUE);
  return gst_pad_query_default (pad, parent, query);
}

static gboolean
gst_plug_curve_fit_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (parent);
  GstClockTime least;
  GstClockTime most;
  gboolean is_live;

  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  if (!gst_pad_peer_query (self->sinkpad, query))
    return FALSE;

  GST_OBJECT_LOCK (self);
  GstClockTime delay = self->chunk_duration;
  GST_OBJECT_UNLOCK (self);

  gst_query_parse_latency (query, &is_live, &least, &most);
  gst_query_set_latency (
      query, is_live, least + delay, GST_CLOCK_TIME_IS_VALID (most) ? most + delay : most);
  return TRUE;
}

static GstStateChangeReturn
gst_plug_curve_fit_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    GST_OBJECT_LOCK (self);
    self->stats = (PlugCurvesStats){ 0 };
    GST_OBJECT_UNLOCK (self);
  }

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_curve_fit_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    GST_PAD_STREAM_LOCK (self->sinkpad);
    gst_plug_curve_fit_discard (self);
    g_clear_pointer (&self->header, plug_header_unref);
    self->is_refused = FALSE;
    GST_PAD_STREAM_UNLOCK (self->sinkpad);
  }
  return result;
}

static void
gst_plug_curve_fit_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_TOLERANCE:
      self->wanted_bound.tolerance = g_value_get_double (value);
      break;
    case PROP_DISTANCE_TOLERANCE:
      self->wanted_bound.distance = g_value_get_double (value);
      break;
    case PROP_CHUNK_DURATION:
      self->chunk_duration = g_value_get_uint64 (value);
      break;
    case PROP_THREADS:
      self->n_threads = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
      break;
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_curve_fit_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_TOLERANCE:
      g_value_set_double (value, self->wanted_bound.tolerance);
      break;
    case PROP_DISTANCE_TOLERANCE:
      g_value_set_double (value, self->wanted_bound.distance);
      break;
    case PROP_CHUNK_DURATION:
      g_value_set_uint64 (value, self->chunk_duration);
      break;
    case PROP_THREADS:
      g_value_set_uint (value, self->n_threads);
      break;
    case PROP_STATS:
      g_value_take_boxed (value, gst_plug_fit_stats_to_structure (&self->stats));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
      break;
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_curve_fit_class_init (GstPlugCurveFitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;

  object_class->set_property = gst_plug_curve_fit_set_property;
  object_class->get_property = gst_plug_curve_fit_get_property;
  element_class->change_state = gst_plug_curve_fit_change_state;

  g_object_class_install_property (object_class, PROP_TOLERANCE,
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that a scalar may change, in its own units (0 keeps every bit)", 0, G_MAXFLOAT,
          DEFAULT_TOLERANCE, flags));
  g_object_class_install_property (object_class, PROP_DISTANCE_TOLERANCE,
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that a node, or a point 3 cm along one of its axes, may move in world space, "
          "in metres (0 keeps every bit)",
          0, G_MAXFLOAT, DEFAULT_DISTANCE_TOLERANCE, flags));
  g_object_class_install_property (object_class, PROP_CHUNK_DURATION,
      g_param_spec_uint64 ("chunk-duration", "Chunk duration",
          "The longest that a frame is held, in nanoseconds. Longer chunks make smaller files", 0,
          MAX_CHUNK_DURATION, DEFAULT_CHUNK_DURATION, flags));
  g_object_class_install_property (object_class, PROP_THREADS,
      g_param_spec_uint ("threads", "Threads",
          "How many chunks to fit at once when the input is not live (0: one for each core). "
          "The output is the same for any number",
          0, MAX_THREADS, DEFAULT_THREADS, flags));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Chunks, frames and bytes so far; and for each way of storing a property (omitted, "
          "constant, linear, tangents, predicted, exact), how often a chunk chose it and its bytes",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Plug curve compiler",
      "Codec/Encoder/Animation",
      "Compresses animation into chunks of curves, within an error bound", "The Plug contributors");
  GST_DEBUG_CATEGORY_INIT (gst_plug_curve_fit_debug, "plugcurvefit", 0, "Plug curve compiler");
}

static void
gst_plug_curve_fit_init (GstPlugCurveFit *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_curve_fit_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_curve_fit_sink_event);
  gst_pad_set_query_function (self->sinkpad, gst_plug_curve_fit_sink_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_query_function (self->srcpad, gst_plug_curve_fit_src_query);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);

  self->wanted_bound = (PlugBound){ DEFAULT_TOLERANCE, DEFAULT_DISTANCE_TOLERANCE };
  self->chunk_duration = DEFAULT_CHUNK_DURATION;
  self->n_threads = DEFAULT_THREADS;
}
