/**
 * SECTION:element-plugdec
 *
 * Decodes curves or delta frames to raw frames. Raw frames pass through. It never gives a frame
 * outside the stream's error bound: what it cannot decode becomes a gap. Unless the input
 * is live, it decodes several chunks of curves at once.
 *
 * |[
 * gst-launch-1.0 filesrc location=a.plm ! plumedemux ! plugdec ! plugcsvenc ! fdsink
 * ]|
 */
#include "gstplugdec.h"

#include "gstplugfields.h"
#include "gstplugframering.h"
#include "gstplugjobqueue.h"
#include "stream/decoder.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_dec_debug);
#define GST_CAT_DEFAULT gst_plug_dec_debug

/* For a chunk that needs fewer bytes, waking a worker would be much of the cost. */
#define MIN_WORKER_SIZE (256 << 10)

/* The decoding of one buffer. Jobs are used again, since new memory costs page faults. */
typedef struct {
  PlugDecoder *decoder;
  GstBuffer *buffer; /* or NULL */
  GstMapInfo map;
  PlugPacket packet;
  GError *fault;
} DecodeJob;

struct _GstPlugDec {
  GstPlugFilter parent;

  guint n_threads; /* under the object lock */

  /* Under the stream lock, which the workers' calls take too. */
  GstPlugJobQueue *queue; /* made at the first chunk, when liveness is known */
  GQueue spare_jobs;      /* delta frames use only the first, which holds their history */
  GstFlowReturn flow;     /* not yet returned to upstream */
  gboolean is_flowing;    /* downstream took the last buffer's frames */
  GstPlugFrameRing frames;
  gboolean has_decoded;
  GstClockTime next_time; /* for a chunk with no timestamp */
  gboolean is_discont;
};

G_DEFINE_TYPE (GstPlugDec, gst_plug_dec, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DEFINE (plugdec, "plugdec", GST_RANK_MARGINAL, GST_TYPE_PLUG_DEC);

static void
decode_job_run (gpointer data)
{
  DecodeJob *job = data;

  plug_decoder_push (job->decoder, &job->packet, &job->fault);
}

static void
decode_job_clear (DecodeJob *job)
{
  g_clear_pointer (&job->packet.data, g_bytes_unref);
  g_clear_error (&job->fault);
  if (job->buffer != NULL)
    gst_buffer_unmap (job->buffer, &job->map);
  gst_clear_buffer (&job->buffer);
}

static void
decode_job_free (gpointer data)
{
  DecodeJob *job = data;

  decode_job_clear (job);
  plug_decoder_free (job->decoder);
  g_free (job);
}

/* The memory that the job's chunk needs, as far as its first bytes tell. */
static gsize
decode_job_get_size (const DecodeJob *job)
{
  const PlugHeader *header = job->packet.setup->header;
  PlugChunkInfo info;

  if (!plug_curves_peek (job->map.data, job->map.size, &info, NULL))
    return 0;
  return plug_curves_decoded_size (header, MIN (info.n_frames, plug_curves_max_entries (header)));
}

static DecodeJob *
gst_plug_dec_acquire_job (GstPlugDec *self)
{
  DecodeJob *job = g_queue_pop_head (&self->spare_jobs);

  if (job == NULL) {
    job = g_new0 (DecodeJob, 1);
    job->decoder = plug_decoder_new ();
  }
  return job;
}

static void
gst_plug_dec_release_job (GstPlugDec *self, DecodeJob *job)
{
  decode_job_clear (job);
  g_queue_push_head (&self->spare_jobs, job);
}

/* Pushes what lies within the segment of a frame, or of a gap if it has no values. */
static GstFlowReturn
gst_plug_dec_push_entry (GstPlugDec *self, const PlugHeader *header, PlugClipEntry entry)
{
  const GstSegment *segment = &self->parent.segment;

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (entry.time)) {
    gboolean has_duration = GST_CLOCK_TIME_IS_VALID (entry.duration);
    GstClockTime end =
        entry.time + (has_duration ? entry.duration : plug_header_frame_duration (header));

    if (entry.time >= segment->stop)
      return segment->rate > 0 ? GST_FLOW_EOS : GST_FLOW_OK;
    /* Coded times are not exact, so the frame before a seek's target may seem to reach it. */
    if (entry.time < segment->start && end <= segment->start + PLUG_CURVES_TIME_TOLERANCE)
      return GST_FLOW_OK;
    entry.time = MAX (entry.time, segment->start);
    if (has_duration)
      entry.duration = MIN (end, segment->stop) - entry.time;
  }

  if (entry.values == NULL) {
    if (GST_CLOCK_TIME_IS_VALID (entry.time))
      gst_pad_push_event (self->parent.srcpad, gst_event_new_gap (entry.time, entry.duration));
    return GST_FLOW_OK;
  }

  float *values;
  GstBuffer *frame = gst_plug_frame_ring_acquire (&self->frames, header->n_values, &values);

  memcpy (values, entry.values, header->n_values * sizeof (float));
  GST_BUFFER_PTS (frame) = entry.time;
  GST_BUFFER_DURATION (frame) = entry.duration;
  if (self->is_discont)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  return gst_pad_push (self->parent.srcpad, frame);
}

/* Returns whether to go on. One bad chunk need not end a stream, but a stream from a later version
 * is no use at all. Delta frames that cannot be decoded are normal after a loss or a seek. */
static gboolean
gst_plug_dec_report_fault (GstPlugDec *self, const PlugPacket *packet, const GError *fault)
{
  if (fault->code == PLUG_ERROR_UNSUPPORTED && !self->has_decoded) {
    gst_plug_post_input_error (self->parent.sinkpad, fault);
    return FALSE;
  }

  g_autofree char *message =
      g_strdup_printf ("at %" GST_TIME_FORMAT ", %s; its frames are left out",
          GST_TIME_ARGS (packet->time), fault->message);

  if (packet->setup->encoding == PLUG_ENCODING_DELTA)
    GST_DEBUG_OBJECT (self, "%s", message);
  else
    gst_plug_post_input_warning (self->parent.sinkpad, message);
  self->is_discont = TRUE;
  return TRUE;
}

static GstFlowReturn
gst_plug_dec_push_job (GstPlugDec *self, DecodeJob *job)
{
  const PlugHeader *header = plug_decoder_get_header (job->decoder);
  GstFlowReturn flow = GST_FLOW_OK;

  self->is_discont |= job->packet.follows_loss;
  if (job->fault == NULL)
    self->has_decoded = TRUE;
  else if (!gst_plug_dec_report_fault (self, &job->packet, job->fault))
    return GST_FLOW_ERROR;
  if (GST_BUFFER_FLAG_IS_SET (job->buffer, GST_BUFFER_FLAG_DECODE_ONLY))
    return GST_FLOW_OK;

  for (PlugClipEntry entry; flow == GST_FLOW_OK && plug_decoder_next (job->decoder, &entry);) {
    self->next_time = plug_span_end (entry.time, entry.duration);
    flow = gst_plug_dec_push_entry (self, header, entry);
  }
  return flow;
}

static void
gst_plug_dec_push_chunks (GstPlugDec *self, gboolean drain)
{
  DecodeJob *job;

  while (self->queue != NULL &&
      (job = gst_plug_job_queue_pop (self->queue, drain || self->flow != GST_FLOW_OK)) != NULL) {
    /* Upstream would not have sent the chunks after a failure, had it known of that in time. */
    if (self->flow == GST_FLOW_OK || self->flow == GST_FLOW_NOT_LINKED)
      self->flow = gst_plug_dec_push_job (self, job);
    gst_plug_dec_release_job (self, job);
  }
}

static void
gst_plug_dec_catch_up (GstPlugFilter *filter)
{
  gst_plug_dec_push_chunks (GST_PLUG_DEC (filter), FALSE);
}

static void
gst_plug_dec_start (GstPlugDec *self)
{
  static const GstPlugJobFuncs funcs = { decode_job_run, decode_job_free, gst_plug_dec_catch_up };

  GST_OBJECT_LOCK (self);
  guint n_threads = self->n_threads;
  GST_OBJECT_UNLOCK (self);

  GST_DEBUG_OBJECT (self, "threads: %u", n_threads);
  self->queue = gst_plug_job_queue_new (&self->parent, n_threads, &funcs);
}

/* Takes @job. */
static GstFlowReturn
gst_plug_dec_decode_chunk (GstPlugDec *self, DecodeJob *job)
{
  gsize size = decode_job_get_size (job);

  if (self->queue == NULL)
    gst_plug_dec_start (self);
  if (job->packet.time == PLUG_NO_TIME) {
    gst_plug_dec_push_chunks (self, TRUE);
    job->packet.time = self->next_time;
  }
  job->packet.time = MIN (job->packet.time, G_MAXINT64);

  /* Until downstream takes frames, upstream must hear at once what became of each chunk. */
  if (self->is_flowing && size >= MIN_WORKER_SIZE)
    gst_plug_job_queue_add (self->queue, job, size + job->map.size);
  else
    gst_plug_job_queue_run (self->queue, job, size + job->map.size);
  gst_plug_dec_push_chunks (self, FALSE);

  GstFlowReturn flow = self->flow;

  self->flow = GST_FLOW_OK;
  self->is_flowing = flow == GST_FLOW_OK;
  return flow;
}

static GstFlowReturn
gst_plug_dec_handle_buffer (GstPlugFilter *filter, GstBuffer *buffer)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  if (filter->setup->encoding == PLUG_ENCODING_RAW)
    return gst_pad_push (filter->srcpad, buffer);

  DecodeJob *job = gst_plug_dec_acquire_job (self);

  if (!gst_buffer_map (buffer, &job->map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
    gst_plug_dec_release_job (self, job);
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }
  job->buffer = buffer;
  job->packet = gst_plug_packet_describe_buffer (filter->setup, buffer);
  job->packet.data = g_bytes_new_static (job->map.data, job->map.size);
  if (filter->setup->encoding == PLUG_ENCODING_CURVES)
    return gst_plug_dec_decode_chunk (self, job);

  decode_job_run (job);

  GstFlowReturn flow = gst_plug_dec_push_job (self, job);

  gst_plug_dec_release_job (self, job);
  return flow;
}

static gboolean
gst_plug_dec_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  self->is_flowing = FALSE;

  DecodeJob *job = gst_plug_dec_acquire_job (self);

  gst_plug_dec_release_job (self, job);
  if (!plug_decoder_set_setup (job->decoder, filter->setup, error))
    return FALSE;

  PlugHeader *decoded = plug_decoder_get_header (job->decoder);

  if (filter->setup->encoding == PLUG_ENCODING_RAW || !plug_bound_is_lossless (decoded->bound))
    return gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, decoded);

  g_autoptr (PlugHeader) raw = plug_header_copy (decoded);

  raw->is_master = TRUE;
  return plug_header_seal (raw, error) &&
      gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, raw);
}

static gboolean
gst_plug_dec_sink_event (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
    gst_plug_dec_push_chunks (self, TRUE);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
      if (self->flow == GST_FLOW_EOS)
        self->flow = GST_FLOW_OK;
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      /* No chunk will come to return this to, and the stream would seem to have ended well. */
      if (self->flow == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR (self, self->flow);
      break;
    default:
      break;
  }
  return GST_PLUG_FILTER_CLASS (gst_plug_dec_parent_class)->sink_event (filter, event);
}

static gboolean
gst_plug_dec_query (GstPlugFilter *filter, GstPad *pad, GstQuery *query)
{
  if (pad == filter->sinkpad && GST_QUERY_IS_SERIALIZED (query))
    gst_plug_dec_push_chunks (GST_PLUG_DEC (filter), TRUE);
  return GST_PLUG_FILTER_CLASS (gst_plug_dec_parent_class)->query (filter, pad, query);
}

static void
gst_plug_dec_reset (GstPlugFilter *filter)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  g_clear_pointer (&self->queue, gst_plug_job_queue_free);
  self->flow = GST_FLOW_OK;
  self->is_flowing = FALSE;
  self->next_time = 0;
  self->is_discont = TRUE;
}

static void
gst_plug_dec_stop (GstPlugFilter *filter)
{
  GstPlugDec *self = GST_PLUG_DEC (filter);

  g_queue_clear_full (&self->spare_jobs, decode_job_free);
  gst_plug_frame_ring_clear (&self->frames);
  self->has_decoded = FALSE;
}

static void
gst_plug_dec_class_init (GstPlugDecClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  object_class->set_property = gst_plug_field_set;
  object_class->get_property = gst_plug_field_get;
  filter_class->set_setup = gst_plug_dec_set_setup;
  filter_class->handle_buffer = gst_plug_dec_handle_buffer;
  filter_class->reset = gst_plug_dec_reset;
  filter_class->stop = gst_plug_dec_stop;
  filter_class->sink_event = gst_plug_dec_sink_event;
  filter_class->query = gst_plug_dec_query;
  filter_class->names_input_file = TRUE;

  gst_plug_class_add_field (klass, offsetof (GstPlugDec, n_threads),
      g_param_spec_uint ("threads", "Threads",
          "How many chunks to decode at once when the input is not live (0: one for each core). "
          "The output is the same for any number",
          0, GST_PLUG_MAX_THREADS, 0, GST_PLUG_FIELD_READY));

  /* Raw frames pass through, so decodebin would add this element again and again if it were only a
   * decoder. It adds a parser once. */
  gst_element_class_set_static_metadata (element_class, "Plug decoder",
      "Codec/Parser/Decoder/Animation", "Decodes curves or delta frames to raw animation frames",
      "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_DEC_SINK_CAPS, GST_PLUG_RAW);
  GST_DEBUG_CATEGORY_INIT (gst_plug_dec_debug, "plugdec", 0, "Plug decoder");
}

static void
gst_plug_dec_init (GstPlugDec *self)
{
  gst_plug_fields_init (self);
  gst_pad_use_fixed_caps (self->parent.srcpad);
  self->is_discont = TRUE;
}
