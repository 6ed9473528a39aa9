/**
 * SECTION:element-plugcurvefit
 *
 * Compiles frames into chunks of curves. Every frame comes back within both tolerances, and with
 * both at 0 it comes back bit for bit. Gaps travel inside the chunks.
 *
 * A tolerance that has not been set is that of the frames' last coding, if that was tighter than
 * the default, so an edit of a lossless master is lossless. Otherwise it is the default, and a
 * scalar that is no blend shape also keeps within a thousandth of its range.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=300 ! plugcurvefit ! plumemux ! filesink location=a.plm
 * ]|
 */
#include "codec/bound.h"
#include "codec/chunker.h"
#include "codec/curves.h"
#include "gstplugfields.h"
#include "gstplugjobqueue.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_curve_fit_debug);
#define GST_CAT_DEFAULT gst_plug_curve_fit_debug

#define MAX_CHUNK_DURATION (GST_SECOND * 24 * 3600)

/* Far beyond any real stream, and small enough that their sum fits a signed number. */
#define MAX_TIME (G_MAXINT64 / 2)
#define MAX_DURATION (G_MAXINT64 / 4)

#define GST_TYPE_PLUG_CURVE_FIT (gst_plug_curve_fit_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugCurveFit, gst_plug_curve_fit, GST, PLUG_CURVE_FIT, GstPlugFilter)

struct _GstPlugCurveFit {
  GstPlugFilter parent;

  /* Under the object lock. */
  PlugBound wanted_bound; /* limits may be unset, here and below */
  PlugEffort effort;
  GstClockTime chunk_duration;
  guint chunk_frames;
  guint n_threads;
  PlugCurvesStats stats;

  /* Under the sink pad's stream lock, which the timer and the workers' calls take too. */
  PlugHeader *header; /* of the frames that are held */
  PlugBound bound;
  PlugChunker chunker;
  GQueue spare_clips;     /* to be filled again, since new memory costs page faults */
  GstPlugJobQueue *queue; /* made at the first frame, when liveness is known */
  GstClockTime next_time; /* for a frame with no timestamp */
  GstFlowReturn flow;
};

G_DEFINE_TYPE (GstPlugCurveFit, gst_plug_curve_fit, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DECLARE (plugcurvefit);
GST_ELEMENT_REGISTER_DEFINE (plugcurvefit, "plugcurvefit", GST_RANK_NONE, GST_TYPE_PLUG_CURVE_FIT);

typedef struct {
  PlugHeader *header;
  PlugBound bound; /* limits may be unset */
  PlugEffort effort;
  PlugClip *clip;
  PlugCurvesStats stats;
  GstBuffer *chunk;
} FitJob;

static void
fit_job_run (gpointer data)
{
  FitJob *job = data;
  g_autoptr (GBytes) bytes =
      plug_curves_encode_full (job->header, plug_bound_or_default (job->bound),
          plug_bound_follows_range (job->bound), job->effort, job->clip, &job->stats);

  job->chunk = gst_buffer_new_wrapped_bytes (bytes);
  GST_BUFFER_PTS (job->chunk) = plug_clip_start (job->clip);
  GST_BUFFER_DURATION (job->chunk) = job->clip->end - plug_clip_start (job->clip);
}

static void
fit_job_free (gpointer data)
{
  FitJob *job = data;

  plug_header_unref (job->header);
  g_clear_pointer (&job->clip, plug_clip_free);
  gst_clear_buffer (&job->chunk);
  g_free (job);
}

static void
gst_plug_curve_fit_push_chunks (GstPlugCurveFit *self, gboolean drain)
{
  FitJob *job;

  while (self->queue != NULL && (job = gst_plug_job_queue_pop (self->queue, drain)) != NULL) {
    GstBuffer *chunk = g_steal_pointer (&job->chunk);

    GST_OBJECT_LOCK (self);
    plug_curves_stats_add (&self->stats, &job->stats);
    GST_OBJECT_UNLOCK (self);
    plug_clip_clear (job->clip);
    g_queue_push_head (&self->spare_clips, g_steal_pointer (&job->clip));
    fit_job_free (job);

    GST_LOG_OBJECT (self, "pushing %" GST_PTR_FORMAT, chunk);

    GstFlowReturn flow = gst_pad_push (self->parent.srcpad, chunk);

    /* Keep a failure until upstream's next frame, which is when it can be returned. */
    if (self->flow >= GST_FLOW_EOS)
      self->flow = flow;
  }
}

static void
gst_plug_curve_fit_end_chunk (GstPlugCurveFit *self, gboolean drain)
{
  PlugClip *clip = plug_chunker_pop (&self->chunker);

  gst_plug_filter_stop_timer (&self->parent);
  if (clip != NULL) {
    FitJob job = { .header = plug_header_ref (self->header), .bound = self->bound, .clip = clip };

    GST_OBJECT_LOCK (self);
    job.effort = self->effort;
    GST_OBJECT_UNLOCK (self);
    gst_plug_job_queue_add (self->queue, g_memdup2 (&job, sizeof job),
        (gsize) clip->n_frames * clip->n_values * sizeof (float));
  }
  gst_plug_curve_fit_push_chunks (self, drain);
}

static void
gst_plug_curve_fit_drain (GstPlugFilter *filter)
{
  gst_plug_curve_fit_end_chunk (GST_PLUG_CURVE_FIT (filter), TRUE);
}

static void
gst_plug_curve_fit_stop (GstPlugFilter *filter)
{
  g_clear_pointer (&GST_PLUG_CURVE_FIT (filter)->header, plug_header_unref);
}

static void
gst_plug_curve_fit_reset (GstPlugFilter *filter)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (filter);

  g_clear_pointer (&self->chunker.clip, plug_clip_free);
  g_queue_clear_full (&self->spare_clips, (GDestroyNotify) plug_clip_free);
  g_clear_pointer (&self->queue, gst_plug_job_queue_free);
  self->next_time = 0;
  self->flow = GST_FLOW_OK;
}

static void
gst_plug_curve_fit_catch_up (GstPlugFilter *filter)
{
  gst_plug_curve_fit_push_chunks (GST_PLUG_CURVE_FIT (filter), FALSE);
}

/* A live source that stalls would otherwise leave its last frames here for good. */
static void
gst_plug_curve_fit_time_out (GstPlugFilter *filter)
{
  gst_plug_curve_fit_end_chunk (GST_PLUG_CURVE_FIT (filter), FALSE);
}

static void
gst_plug_curve_fit_start (GstPlugCurveFit *self, GstClockTime time)
{
  static const GstPlugJobFuncs funcs = { fit_job_run, fit_job_free, gst_plug_curve_fit_catch_up };

  GST_OBJECT_LOCK (self);
  guint n_threads = self->n_threads;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "threads: %u", n_threads);
  self->queue = gst_plug_job_queue_new (&self->parent, n_threads, &funcs);

  /* Let sinks preroll now: the queues of other branches may fill up before the first chunk. */
  if (!gst_plug_job_queue_is_live (self->queue))
    gst_pad_push_event (self->parent.srcpad, gst_plug_event_new_filler (time, 0));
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
  if (self->chunker.clip == NULL) {
    self->chunker.clip = g_queue_pop_head (&self->spare_clips);
    if (gst_plug_job_queue_is_live (self->queue))
      gst_plug_filter_start_timer (&self->parent, self->chunker.max_duration);
  }

  plug_chunker_add (&self->chunker, time, self->next_time - time, values);
  if (plug_chunker_ends_before (&self->chunker, self->next_time))
    gst_plug_curve_fit_end_chunk (self, FALSE);
}

static GstFlowReturn
gst_plug_curve_fit_handle_frame (GstPlugFilter *filter, GstBuffer *frame, const float *values)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (filter);

  gst_plug_curve_fit_add (self, GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame), values);
  return self->flow;
}

static gboolean
gst_plug_curve_fit_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (filter);
  PlugHeader *header = filter->header;

  if (!plug_header_check_groups (header, error))
    return FALSE;
  if (self->header != NULL && plug_header_equal (self->header, header))
    return TRUE;

  gst_plug_curve_fit_end_chunk (self, TRUE);
  g_queue_clear_full (&self->spare_clips, (GDestroyNotify) plug_clip_free);
  g_clear_pointer (&self->header, plug_header_unref);

  GST_OBJECT_LOCK (self);
  self->bound = plug_bound_inherit (self->wanted_bound, header);
  self->chunker = plug_chunker_init (header, self->chunk_duration, self->chunk_frames);
  GST_OBJECT_UNLOCK (self);

  g_autoptr (PlugHeader) coded = plug_header_copy (header);

  plug_header_add_coding (coded, plug_bound_or_default (self->bound));
  if (!plug_header_seal (coded, error))
    return FALSE;
  self->header = plug_header_ref (header);
  gst_plug_filter_push_header (filter, PLUG_ENCODING_CURVES, coded);
  return TRUE;
}

static gboolean
gst_plug_curve_fit_handle_gap (GstPlugFilter *filter, GstEvent *gap)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (filter);
  GstClockTime time;
  GstClockTime duration;

  gst_event_parse_gap (gap, &time, &duration);
  if (!gst_plug_event_is_filler (gap) && filter->header != NULL) {
    gst_plug_curve_fit_add (self, time, duration, NULL);
    return TRUE;
  }

  /* Time can move on downstream only when nothing earlier is held here. */
  time = plug_span_end (time, duration);
  if (self->chunker.clip != NULL &&
      !plug_chunker_ends_before (&self->chunker, MAX (time, self->chunker.latest)))
    return TRUE;
  gst_plug_curve_fit_end_chunk (self, TRUE);
  return gst_pad_push_event (filter->srcpad, gst_event_ref (gap));
}

static gboolean
gst_plug_curve_fit_sink_event (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugCurveFit *self = GST_PLUG_CURVE_FIT (filter);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      gst_plug_curve_fit_drain (filter);
      if (self->flow == GST_FLOW_EOS)
        self->flow = GST_FLOW_OK;
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      gst_plug_curve_fit_drain (filter);
      /* No more frames will come to return this to, and the stream would seem to have ended well.
       */
      if (self->flow == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR (self, self->flow);
      break;
    default:
      break;
  }
  return GST_PLUG_FILTER_CLASS (gst_plug_curve_fit_parent_class)->sink_event (filter, event);
}

static gboolean
gst_plug_curve_fit_query (GstPlugFilter *filter, GstPad *pad, GstQuery *query)
{
  if (pad == filter->sinkpad && GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    gst_plug_curve_fit_drain (filter);
  return GST_PLUG_FILTER_CLASS (gst_plug_curve_fit_parent_class)->query (filter, pad, query);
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
  return GST_ELEMENT_CLASS (gst_plug_curve_fit_parent_class)->change_state (element, transition);
}

static void
gst_plug_curve_fit_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  gst_plug_field_set (object, id, value, spec);
  if (g_str_equal (spec->name, "chunk-duration"))
    gst_plug_filter_set_latency (GST_PLUG_FILTER (object), g_value_get_uint64 (value));
}

static GstStructure *
stats_to_structure (const PlugCurvesStats *stats)
{
  GstStructure *structure = gst_structure_new ("application/x-plug-curves-stats", "chunks",
      G_TYPE_UINT64, stats->n_chunks, "frames", G_TYPE_UINT64, stats->n_frames, "bytes",
      G_TYPE_UINT64, stats->bytes, "timing-bytes", G_TYPE_UINT64, stats->timing_bits / 8, NULL);

  for (guint i = 0; i < PLUG_N_CHOICES; i++) {
    g_autofree char *chunks = g_strconcat (plug_choice_name (i), "-chunks", NULL);
    g_autofree char *bytes = g_strconcat (plug_choice_name (i), "-bytes", NULL);

    gst_structure_set (structure, chunks, G_TYPE_UINT64, stats->counts[i], bytes, G_TYPE_UINT64,
        stats->bits[i] / 8, NULL);
  }
  return structure;
}

static void
gst_plug_curve_fit_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (!g_str_equal (spec->name, "stats")) {
    gst_plug_field_get (object, id, value, spec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_take_boxed (value, stats_to_structure (&GST_PLUG_CURVE_FIT (object)->stats));
  GST_OBJECT_UNLOCK (object);
}

static void
gst_plug_curve_fit_class_init (GstPlugCurveFitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);
  static const GEnumValue efforts[] = {
    { PLUG_EFFORT_FAST, "Up to twice as fast, with larger chunks", "fast" },
    { PLUG_EFFORT_NORMAL, "Searches for small chunks", "normal" },
    { 0, NULL, NULL },
  };

  object_class->set_property = gst_plug_curve_fit_set_property;
  object_class->get_property = gst_plug_curve_fit_get_property;
  element_class->change_state = gst_plug_curve_fit_change_state;
  filter_class->set_setup = gst_plug_curve_fit_set_setup;
  filter_class->handle_frame = gst_plug_curve_fit_handle_frame;
  filter_class->handle_gap = gst_plug_curve_fit_handle_gap;
  filter_class->time_out = gst_plug_curve_fit_time_out;
  filter_class->reset = gst_plug_curve_fit_reset;
  filter_class->stop = gst_plug_curve_fit_stop;
  filter_class->sink_event = gst_plug_curve_fit_sink_event;
  filter_class->query = gst_plug_curve_fit_query;

  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, wanted_bound.tolerance),
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that a scalar may change, in its own units (0 keeps every bit). "
          "Until it is set, tighter for small signals and for frames that were coded more tightly",
          0, G_MAXFLOAT, PLUG_DEFAULT_TOLERANCE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, wanted_bound.distance),
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that a node, or a point 3 cm along one of its axes, may move in world space, "
          "in metres (0 keeps every bit). Until it is set, tighter for frames that were coded more "
          "tightly",
          0, G_MAXFLOAT, PLUG_DEFAULT_DISTANCE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, effort),
      g_param_spec_enum ("effort", "Effort",
          "How hard to look for small chunks. The error bound is the same for both",
          g_enum_register_static ("GstPlugCurveFitEffort", efforts), PLUG_EFFORT_NORMAL,
          GST_PLUG_FIELD_PLAYING));
  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, chunk_duration),
      g_param_spec_uint64 ("chunk-duration", "Chunk duration",
          "The longest that a frame is held, in nanoseconds. Longer chunks make smaller files", 0,
          MAX_CHUNK_DURATION, GST_SECOND, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, chunk_frames),
      g_param_spec_uint ("chunk-frames", "Chunk frames",
          "The most frames and gaps in a chunk. Beyond the default, longer chunks save little", 1,
          PLUG_CURVES_MAX_ENTRIES, PLUG_CHUNK_FRAMES, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugCurveFit, n_threads),
      g_param_spec_uint ("threads", "Threads",
          "How many chunks to fit at once when the input is not live (0: one for each core). "
          "The output is the same for any number",
          0, GST_PLUG_MAX_THREADS, 0, GST_PLUG_FIELD_READY));
  gst_plug_class_add_stats (klass,
      "Chunks, frames and bytes so far; and for each way of storing a property (omitted, "
      "constant, linear, tangents, predicted, exact), how often a chunk chose it and its bytes");

  gst_element_class_set_static_metadata (element_class, "Plug curve compiler",
      "Codec/Encoder/Animation",
      "Compresses animation into chunks of curves, within an error bound", "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_CURVES);
  GST_DEBUG_CATEGORY_INIT (gst_plug_curve_fit_debug, "plugcurvefit", 0, "Plug curve compiler");
}

static void
gst_plug_curve_fit_init (GstPlugCurveFit *self)
{
  gst_plug_fields_init (self);
  gst_pad_use_fixed_caps (self->parent.srcpad);
  self->wanted_bound = PLUG_BOUND_UNSET;
  self->parent.latency = self->chunk_duration;
}
