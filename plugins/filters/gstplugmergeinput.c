#include "gstplugmergeinput.h"

#include "base/containers.h"
#include "gstplumepad.h"
#include "model/timecode.h"

/* An input that holds this many bytes waits for the threads that feed the others. It stops waiting
 * once they have sent nothing for STALL_TIMEOUT, since they may depend on it. */
#define QUEUE_SIZE (4 << 20)
#define STALL_TIMEOUT (G_TIME_SPAN_SECOND / 2)

void
gst_plug_merge_input_reset (GstPlugMergeInput *input)
{
  plug_merge_input_reset (input->input);
  gst_segment_init (&input->segment, GST_FORMAT_TIME);
  gst_clear_event (&input->end);
  input->is_stalled = FALSE;
}

/* An input that another thread is feeding and that the output waits for, or NULL. */
static GstPlugMergeInput *
find_laggard (GstPlugMerge *self)
{
  PLUG_FOR_POINTERS (GstPlugMergeInput, other, self->inputs) {
    if (other->thread != g_thread_self () && !other->is_stalled &&
        plug_merger_awaits (self->merger, other->input))
      return other;
  }
  return NULL;
}

static void
wait_for_room (GstPlugMerge *self, GstPlugMergeInput *input)
{
  while (plug_merge_input_get_size (input->input) > QUEUE_SIZE && self->flow == GST_FLOW_OK &&
      !GST_PAD_IS_FLUSHING (input->pad)) {
    gint64 zero;
    g_autoptr (GstClock) clock = gst_plug_merge_get_live_clock (self, &zero);

    /* When live, the timer makes room whatever the others do. */
    if (clock == NULL && find_laggard (self) == NULL)
      return;
    if (g_cond_wait_until (&self->progress, &self->lock, g_get_monotonic_time () + STALL_TIMEOUT))
      continue;
    if (clock == NULL && find_laggard (self) != NULL)
      find_laggard (self)->is_stalled = TRUE;
  }
}

/* FALSE if there is no such time. Playing backwards, a span starts at its end. */
static gboolean
to_running_time (const GstSegment *segment, GstClockTime timestamp, GstClockTime length,
    gint64 *time, gint64 *duration)
{
  guint64 running = 0;

  if (!GST_CLOCK_TIME_IS_VALID (length))
    length = 0;
  if (segment->format != GST_FORMAT_TIME || timestamp > PLUG_CLOCK_MAX || length > PLUG_CLOCK_MAX)
    return FALSE;

  int sign = gst_segment_to_running_time_full (
      segment, GST_FORMAT_TIME, segment->rate < 0 ? timestamp + length : timestamp, &running);

  const guint64 limit = PLUG_CLOCK_MAX / 2;

  *time = sign * (gint64) MIN (running, limit);
  *duration = (gint64) MIN ((double) length / ABS (segment->rate), (double) limit);
  return sign != 0;
}

static void
note_arrival (GstPlugMergeInput *input)
{
  input->thread = g_thread_self ();
  input->is_stalled = FALSE;
}

GstFlowReturn
gst_plug_merge_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugMerge *self = (GstPlugMerge *) parent;
  GstPlugMergeInput *input = gst_pad_get_element_private (pad);
  g_autoptr (GstBuffer) frame = buffer;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GError) error = NULL;
  gint64 time, duration;
  GstMapInfo map;

  if (!to_running_time (
          &input->segment, GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame), &time, &duration)) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("a frame with no time cannot be merged"), (NULL));
    return GST_FLOW_ERROR;
  }
  if (self->flow == GST_FLOW_ERROR ||
      !gst_plug_frame_map (GST_ELEMENT (self), input->header, frame, &map))
    return GST_FLOW_ERROR;
  /* An empty buffer maps to NULL. */
  if (!plug_merge_input_add_frame (input->input, time, duration,
          map.size > 0 ? (const float *) map.data : input->header->defaults, &error))
    gst_plug_merge_fail (self, error);
  gst_buffer_unmap (frame, &map);
  note_arrival (input);
  /* Downstream may have been linked since. */
  if (self->flow == GST_FLOW_NOT_LINKED)
    self->flow = GST_FLOW_OK;
  gst_plug_merge_push (self);
  wait_for_room (self, input);

  /* A flush of another input must not stop this one's source. */
  if (gst_plug_merge_read_flag (self, &self->is_flushing))
    return GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
  return self->flow;
}

static void
handle_gap (GstPlugMerge *self, GstPlugMergeInput *input, GstEvent *event)
{
  GstClockTime timestamp, length;
  gint64 time, duration;

  gst_event_parse_gap (event, &timestamp, &length);
  if (!to_running_time (&input->segment, timestamp, length, &time, &duration))
    return;
  if (gst_plug_event_is_filler (event))
    plug_merge_input_advance (input->input, time + duration);
  else
    plug_merge_input_add_gap (input->input, time, duration);
  gst_plug_merge_push (self);
  if (gst_plug_event_is_filler (event))
    gst_plug_merge_pass_filler (self);
}

static void
handle_caps (GstPlugMerge *self, GstPlugMergeInput *input, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);

  PlugHeader *header = gst_plug_caps_parse (caps, &error);

  if (header == NULL) {
    gst_plug_merge_fail (self, error);
    return;
  }
  plug_merge_input_set_header (input->input, header);
  GST_OBJECT_LOCK (self);
  g_clear_pointer (&input->header, plug_header_unref);
  input->header = header;
  GST_OBJECT_UNLOCK (self);
}

/* Downstream has one flush, from when the first input starts its own until the last has stopped. */
static void
start_flush (GstPlugMerge *self, GstPlugMergeInput *input, GstEvent *event)
{
  GST_OBJECT_LOCK (self);
  gboolean is_first = !self->is_flushing;
  self->is_flushing = input->is_flushing = TRUE;
  GST_OBJECT_UNLOCK (self);

  if (is_first)
    gst_pad_push_event (self->srcpad, gst_event_ref (event));
  g_cond_broadcast (&self->progress);
}

/* With the lock held. */
static void
stop_flush_if_last (GstPlugMerge *self, GstEvent *stop)
{
  GST_OBJECT_LOCK (self);
  gboolean is_last = self->is_flushing;
  PLUG_FOR_POINTERS (GstPlugMergeInput, input, self->inputs)
    is_last &= !input->is_flushing && !input->awaits_flush;
  if (is_last)
    self->is_flushing = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (is_last) {
    gst_plug_merge_reset_output (self);
    gst_pad_push_event (self->srcpad, gst_event_ref (stop));
  }
}

static void
handle_serialized (GstPlugMerge *self, GstPlugMergeInput *input, GstEvent *event)
{
  const char *name;
  guint player_id;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_STOP:
      gst_plug_merge_input_reset (input);
      GST_OBJECT_LOCK (self);
      input->is_flushing = input->awaits_flush = FALSE;
      GST_OBJECT_UNLOCK (self);
      stop_flush_if_last (self, event);
      return;
    case GST_EVENT_STREAM_START:
      if (!self->has_started)
        gst_plug_merge_start_stream (self, event);
      break;
    case GST_EVENT_CAPS:
      handle_caps (self, input, event);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &input->segment);
      self->seqnum = gst_event_get_seqnum (event);
      gst_clear_event (&input->end);
      plug_merge_input_resume (input->input);
      self->has_ended = FALSE;
      break;
    case GST_EVENT_GAP:
      handle_gap (self, input, event);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      gst_event_replace (&input->end, event);
      plug_merge_input_end (input->input);
      gst_plug_merge_push (self);
      break;
    default:
      /* The output has its own name, in its header. */
      if (!gst_plume_event_parse_identity (event, &name, &player_id))
        g_queue_push_tail (&self->events, gst_event_ref (event));
      break;
  }
  note_arrival (input);
}

static void
note_liveness (GstPlugMerge *self, GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;
  GstClockTime least = 0;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, &least, NULL);
  GST_OBJECT_LOCK (self);
  if (is_live &&
      (!GST_CLOCK_TIME_IS_VALID (self->upstream_latency) || least > self->upstream_latency))
    self->upstream_latency = least;
  GST_OBJECT_UNLOCK (self);
}

gboolean
gst_plug_merge_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugMerge *self = (GstPlugMerge *) parent;
  GstPlugMergeInput *input = gst_pad_get_element_private (pad);
  g_autoptr (GstEvent) owned = event;

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START) {
    start_flush (self, input, event);
    return TRUE;
  }
  if (!GST_EVENT_IS_SERIALIZED (event))
    return gst_pad_event_default (pad, parent, g_steal_pointer (&owned));

  /* Downstream does not always ask for the latency. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    note_liveness (self, pad);
  g_mutex_lock (&self->lock);
  handle_serialized (self, input, event);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

typedef struct {
  GstEvent *event;
  gboolean is_done;
} Seek;

/* Two inputs may share a source, whose one seek has then flushed both. */
static gboolean
seek_input (GstElement *element, GstPad *pad, gpointer data)
{
  GstPlugMerge *self = (GstPlugMerge *) element;
  GstPlugMergeInput *input = gst_pad_get_element_private (pad);
  Seek *seek = data;

  if (!gst_plug_merge_read_flag (self, &input->awaits_flush))
    return TRUE;
  seek->is_done |= gst_pad_push_event (pad, gst_event_ref (seek->event));
  GST_OBJECT_LOCK (self);
  input->awaits_flush = FALSE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

gboolean
gst_plug_merge_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugMerge *self = (GstPlugMerge *) parent;
  GstSeekFlags flags = 0;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  if ((flags & GST_SEEK_FLAG_FLUSH) == 0)
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) stop = gst_event_new_flush_stop (TRUE);
  Seek seek = { event, FALSE };

  GST_OBJECT_LOCK (self);
  PLUG_FOR_POINTERS (GstPlugMergeInput, input, self->inputs)
    input->awaits_flush = TRUE;
  GST_OBJECT_UNLOCK (self);
  gst_element_foreach_sink_pad (GST_ELEMENT (self), seek_input, &seek);

  /* If the last input refused, the flush that the others began has yet to end. */
  gst_event_set_seqnum (stop, gst_event_get_seqnum (event));
  if (gst_plug_merge_read_flag (self, &self->is_flushing)) {
    g_mutex_lock (&self->lock);
    stop_flush_if_last (self, stop);
    g_mutex_unlock (&self->lock);
  }
  gst_event_unref (event);
  return seek.is_done;
}
