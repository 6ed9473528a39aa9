/* This is not a GstAggregator, because that holds back every pad until all have data. A chunk
 * leaves plugcurvefit long after the audio of its time, and if one demuxer feeds both, holding the
 * audio back would stop the chunk from ever coming. So each input only queues its packets in the
 * writer, and the source pad's task pushes whatever the writer can put in order. */
#include "gstplumemuxflow.h"

#include "base/error.h"
#include "gstplugstream.h"

GST_DEBUG_CATEGORY (gst_plume_mux_debug);
#define GST_CAT_DEFAULT gst_plume_mux_debug

/* When live, nothing waits longer. This leaves time to write it within a quarter of a second. */
#define LIVE_DELAY (200 * G_TIME_SPAN_MILLISECOND)

/* An input blocks once it has queued SHORT_QUEUE bytes while the output is busy. While it is other
 * inputs that lag, it counts as far ahead with LONG_QUEUE bytes that span LONG_LEAD, or with
 * HUGE_QUEUE bytes. MAX_QUEUE is the limit in every case. */
#define SHORT_QUEUE (1 << 20)
#define LONG_QUEUE (4 << 20)
#define HUGE_QUEUE (64 << 20)
#define MAX_QUEUE (256 << 20)
#define LONG_LEAD (60 * GST_SECOND)

/* An input that is far ahead stops waiting once the others have sent nothing for this long. */
#define STALL_TIMEOUT (5 * G_TIME_SPAN_SECOND)

static GstPlumeMuxInput *
get_input (GstPlumeMux *self, guint place)
{
  return g_ptr_array_index (self->inputs, place);
}

/* The first date that is offered stays: the property's, else a stream's, else the clock's if live.
 */
static void
offer_date (GstPlumeMux *self, gint64 unix_time)
{
  if (self->has_date || self->writer == NULL || unix_time <= 0)
    return;
  plug_plm_writer_set_start_time (self->writer, unix_time);
  self->has_date = TRUE;
}

void
gst_plume_mux_start_input (GstPlumeMux *self, GstPlumeMuxInput *input)
{
  gst_plume_mux_input_start (input, self->writer);
  self->n_tracks++;
  self->is_exact |= input->is_exact;
}

void
gst_plume_mux_begin_file (GstPlumeMux *self)
{
  PlugPlmLayout layout;
  gint64 start_time;

  g_object_get (self, "layout", &layout, "start-time", &start_time, NULL);
  g_clear_pointer (&self->writer, plug_plm_writer_free);
  self->writer = plug_plume_writer_new (layout);
  self->flow = GST_FLOW_OK;
  self->offset = 0;
  self->deadline = 0;
  self->is_live = self->is_finishing = self->is_restarting = FALSE;
  self->is_drained = TRUE;
  self->has_date = FALSE;
  g_clear_error (&self->failure);
  self->n_tracks = 0;
  self->is_exact = FALSE;
  plug_exact_sequence_clear (&self->stored);
  offer_date (self, start_time);
  for (guint i = 0; i < self->inputs->len; i++)
    gst_plume_mux_start_input (self, get_input (self, i));
}

static void
wake_task (GstPlumeMux *self)
{
  self->is_drained = FALSE;
  g_cond_signal (&self->work);
}

static void
record_sources (GstPlumeMux *self)
{
  PlugPlmIndex *index = plug_plm_writer_get_index (self->writer);
  g_auto (GStrv) sources = NULL;

  g_object_get (self, "sources", &sources, "options", &index->options, NULL);
  for (guint i = 0; sources != NULL && sources[i] != NULL; i++) {
    PlugPlmSource source = { 0 };

    if (plug_plm_source_parse (&source, sources[i]))
      g_array_append_val (index->sources, source);
    else
      GST_WARNING_OBJECT (self, "the source \"%s\" is not a SHA-256 and a name", sources[i]);
  }
}

/* Readers take an exact .plm for its stored file, and would see nothing else in it. */
static gboolean
check_exact_is_alone (GstPlumeMux *self, GError **error)
{
  PlugPlmLayout layout;

  g_object_get (self, "layout", &layout, NULL);
  if (layout != PLUG_PLM_LAYOUT_PLUG)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "a file cannot be stored exactly with layout=plume");
  return self->n_tracks == 1 ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "an exact .plm stores one file and nothing else, but there is another input");
}

/* Unless @at_once, this waits until there are inputs and all have ended. */
void
gst_plume_mux_finish_file (GstPlumeMux *self, gboolean at_once)
{
  gboolean have_all_ended = self->inputs->len > 0;

  for (guint i = 0; i < self->inputs->len; i++)
    have_all_ended &= get_input (self, i)->is_eos;
  if (self->writer == NULL || self->is_finishing || self->failure != NULL)
    return;
  if ((at_once || have_all_ended) &&
      (!self->is_exact ||
          (check_exact_is_alone (self, &self->failure) &&
              plug_exact_sequence_check_whole (&self->stored, &self->failure)))) {
    record_sources (self);
    plug_plm_writer_finish (self->writer);
    self->is_finishing = TRUE;
    g_cond_broadcast (&self->progress);
  }
  wake_task (self);
}

void
gst_plume_mux_set_flow (GstPlumeMux *self, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
    self->flow = flow;
  g_cond_signal (&self->work);
  g_cond_broadcast (&self->progress);
}

/* With the lock held. NULL once the file is finished or the flow has stopped, or with @error set.
 */
static GBytes *
wait_for_bytes (GstPlumeMux *self, GError **error)
{
  while (self->flow == GST_FLOW_OK) {
    if (self->failure != NULL) {
      *error = g_error_copy (self->failure);
      return NULL;
    }
    if (self->deadline != 0 && g_get_monotonic_time () >= self->deadline) {
      plug_plm_writer_flush (self->writer);
      self->deadline = 0;
      self->is_drained = FALSE;
    }
    if (!self->is_drained) {
      GBytes *bytes = plug_plm_writer_pop (self->writer, error);

      g_cond_broadcast (&self->progress);
      if (bytes != NULL || *error != NULL || self->is_finishing)
        return bytes;
      self->is_drained = TRUE;
    }
    if (self->deadline != 0)
      g_cond_wait_until (&self->work, &self->lock, self->deadline);
    else
      g_cond_wait (&self->work, &self->lock);
  }
  return NULL;
}

static void
push_opening_events (GstPlumeMux *self)
{
  g_autofree char *stream_id = g_strdup_printf ("plumemux-%08x", g_random_int ());
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (GST_PLUME);
  GstEvent *start = gst_event_new_stream_start (stream_id);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_event_set_group_id (start, gst_util_group_id_next ());
  gst_pad_push_event (self->srcpad, start);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment));
}

/* filesink fails if it is asked to sync a pipe or a device. */
static gboolean
can_sync (GstPlumeMux *self)
{
  g_autofree char *path = gst_plug_peer_query_path (self->srcpad);

  return path == NULL || !g_file_test (path, G_FILE_TEST_EXISTS) ||
      g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static GstFlowReturn
push_bytes (GstPlumeMux *self, GBytes *bytes, gboolean is_live)
{
  GstBuffer *buffer = gst_buffer_new_wrapped_bytes (bytes);

  /* The first bytes come as soon as any input has an event or data, which lets the sink preroll. */
  if (self->offset == 0) {
    push_opening_events (self);
    self->can_sync = can_sync (self);
  }
  GST_BUFFER_OFFSET (buffer) = self->offset;
  self->offset += g_bytes_get_size (bytes);
  GST_BUFFER_OFFSET_END (buffer) = self->offset;
  if (is_live && self->can_sync)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_SYNC_AFTER);
  return gst_pad_push (self->srcpad, buffer);
}

static void
post_warnings (GstPlumeMux *self)
{
  for (;;) {
    g_mutex_lock (&self->lock);
    g_autofree char *warning = plug_plm_writer_pop_warning (self->writer);
    g_mutex_unlock (&self->lock);

    if (warning == NULL)
      return;
    GST_ELEMENT_WARNING (self, STREAM, MUX, ("%s", warning), (NULL));
  }
}

void
gst_plume_mux_loop (gpointer user_data)
{
  GstPlumeMux *self = user_data;
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&self->lock);
  g_autoptr (GBytes) bytes = wait_for_bytes (self, &error);
  GstFlowReturn flow = self->flow;
  gboolean is_live = self->is_live;
  g_mutex_unlock (&self->lock);

  post_warnings (self);
  if (error != NULL) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    flow = GST_FLOW_ERROR;
  } else if (bytes != NULL) {
    flow = push_bytes (self, bytes, is_live);
    if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR (self, flow);
  } else if (flow == GST_FLOW_OK) {
    flow = GST_FLOW_EOS;
  }
  if (flow == GST_FLOW_OK)
    return;

  GST_DEBUG_OBJECT (self, "pausing: %s", gst_flow_get_name (flow));
  gst_plume_mux_set_flow (self, flow);
  gst_pad_pause_task (self->srcpad);
  if (flow == GST_FLOW_EOS)
    gst_pad_push_event (self->srcpad, gst_event_new_eos ());
}

static GstFlowReturn
input_flow (GstPlumeMux *self, GstPlumeMuxInput *input)
{
  if (input->is_flushing || input->track == NULL)
    return GST_FLOW_FLUSHING;
  return self->flow == GST_FLOW_OK && (self->is_finishing || input->is_eos) ? GST_FLOW_EOS
                                                                            : self->flow;
}

static gboolean
is_far_ahead (const PlugPlmTrack *track)
{
  gsize size = plug_plm_track_queued_size (track);

  return size > HUGE_QUEUE || (size > LONG_QUEUE && plug_plm_track_queued_time (track) > LONG_LEAD);
}

/* @input is far ahead of those that the writer awaits. Returns whether it should wait for them. It
 * must not if they share its source, which would then stop too, or if they are samples, which may
 * never come. */
static gboolean
should_wait_for_others (GstPlumeMux *self, GstPlumeMuxInput *input, gboolean may_wait)
{
  gboolean should_wait = FALSE;
  gboolean shares_source = FALSE;

  for (guint i = 0; i < self->inputs->len; i++) {
    GstPlumeMuxInput *other = get_input (self, i);
    gboolean is_sibling = other->group_id == input->group_id && other->group_id != 0;

    if (!plug_plm_track_is_awaited (other->track))
      continue;
    if (is_sibling && plug_plm_track_queued_size (input->track) < MAX_QUEUE) {
      shares_source = TRUE;
    } else if (!is_sibling && other->kind != PLUG_STREAM_SAMPLES && may_wait) {
      should_wait = TRUE;
    } else {
      GST_INFO_OBJECT (other->pad, "far behind; going on without it");
      plug_plm_track_skip (other->track);
      wake_task (self);
    }
  }
  return should_wait && !shares_source;
}

static GstFlowReturn
wait_for_room (GstPlumeMux *self, GstPlumeMuxInput *input)
{
  guint64 n_arrivals = self->n_arrivals;
  gint64 stall_time = 0;

  while (input_flow (self, input) == GST_FLOW_OK &&
      plug_plm_track_queued_size (input->track) > (self->is_live ? MAX_QUEUE : SHORT_QUEUE)) {
    if (!self->is_drained || self->is_live) {
      g_cond_wait (&self->progress, &self->lock);
      continue;
    }

    gint64 now = g_get_monotonic_time ();

    if (stall_time == 0 || n_arrivals != self->n_arrivals)
      stall_time = now + STALL_TIMEOUT;
    n_arrivals = self->n_arrivals;
    if (!is_far_ahead (input->track) || !should_wait_for_others (self, input, now < stall_time))
      break;
    g_cond_wait_until (&self->progress, &self->lock, stall_time);
  }
  return input_flow (self, input);
}

static void
note_arrival (GstPlumeMux *self)
{
  self->n_arrivals++;
  if (self->is_live && self->deadline == 0)
    self->deadline = g_get_monotonic_time () + LIVE_DELAY;
  wake_task (self);
}

static void
learn_liveness (GstPlumeMux *self, GstPlumeMuxInput *input)
{
  if (input->knows_liveness)
    return;

  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  input->knows_liveness = gst_pad_peer_query (input->pad, query);
  if (input->knows_liveness)
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  if (!is_live)
    return;

  GstClockTime elapsed = gst_element_get_current_running_time (GST_ELEMENT (self));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->is_live && GST_CLOCK_TIME_IS_VALID (elapsed))
    offer_date (self, g_get_real_time () - (gint64) GST_TIME_AS_USECONDS (elapsed));
  self->is_live = TRUE;
}

static gboolean
check_exact_sample (GstPlumeMux *self, GstBuffer *buffer, GError **error)
{
  PlugPlmSample sample;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return plug_fail (error, PLUG_ERROR_INVALID, "a buffer's memory cannot be read");

  gboolean is_next =
      plug_plm_sample_parse (map.data, map.size, &sample) && !GST_BUFFER_PTS_IS_VALID (buffer)
      ? plug_exact_sequence_add (&self->stored, &sample, error)
      : plug_fail (error, PLUG_ERROR_INVALID, "a buffer is not a sample with no timestamp");

  gst_buffer_unmap (buffer, &map);
  return is_next;
}

static gboolean
add_item (GstPlumeMux *self, GstPlumeMuxInput *input, GstMiniObject *item, GError **error)
{
  if (GST_IS_EVENT (item) && !gst_plume_mux_input_add_event (input, GST_EVENT (item), error))
    return FALSE;
  self->is_exact |= input->is_exact;
  if (self->is_exact && !check_exact_is_alone (self, error))
    return FALSE;
  return GST_IS_EVENT (item) ||
      ((!self->is_exact || check_exact_sample (self, GST_BUFFER (item), error)) &&
          gst_plume_mux_input_add_buffer (input, GST_BUFFER (item), error));
}

/* Takes a buffer or a serialised event. */
static GstFlowReturn
receive (GstPlumeMux *self, GstPlumeMuxInput *input, GstMiniObject *item)
{
  g_autoptr (GError) error = NULL;
  gboolean is_data = GST_IS_BUFFER (item) || GST_EVENT_TYPE (item) == GST_EVENT_GAP;

  if (is_data)
    learn_liveness (self, input);

  g_mutex_lock (&self->lock);
  GstFlowReturn flow = input_flow (self, input);

  if (flow == GST_FLOW_OK && add_item (self, input, item, &error)) {
    offer_date (self, input->start_time);
    note_arrival (self);
    if (input->is_eos)
      gst_plume_mux_finish_file (self, FALSE);
    if (is_data)
      flow = wait_for_room (self, input);
  }
  g_mutex_unlock (&self->lock);

  gst_mini_object_unref (item);
  if (error == NULL)
    return flow;
  g_prefix_error (&error, "%s: ", GST_PAD_NAME (input->pad));
  gst_plug_post_error (GST_ELEMENT (self), error);
  gst_plume_mux_set_flow (self, GST_FLOW_ERROR);
  return GST_FLOW_ERROR;
}

GstFlowReturn
gst_plume_mux_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return receive (
      (GstPlumeMux *) parent, gst_pad_get_element_private (pad), GST_MINI_OBJECT (buffer));
}

/* A flush of every input is a seek upstream, after which the file begins again; filesink truncates
 * it. That must never happen to a live recording. */
static void
start_flush (GstPlumeMux *self, GstPlumeMuxInput *input, GstEvent *event)
{
  g_mutex_lock (&self->lock);
  gboolean restarts = !self->is_live && !self->is_restarting && self->writer != NULL;

  input->is_flushing = TRUE;
  for (guint i = 0; i < self->inputs->len; i++)
    restarts &= get_input (self, i)->is_flushing;
  self->is_restarting |= restarts;
  g_cond_broadcast (&self->progress);
  g_mutex_unlock (&self->lock);

  if (restarts) {
    gst_plume_mux_set_flow (self, GST_FLOW_FLUSHING);
    gst_pad_push_event (self->srcpad, gst_event_ref (event));
    gst_pad_pause_task (self->srcpad);
  }
}

static void
stop_flush (GstPlumeMux *self, GstPlumeMuxInput *input, GstEvent *event)
{
  g_mutex_lock (&self->lock);
  gboolean restarts = self->is_restarting;

  input->is_flushing = FALSE;
  input->was_flushed = TRUE;
  if (restarts)
    gst_plume_mux_begin_file (self);
  g_mutex_unlock (&self->lock);

  if (restarts) {
    gst_pad_push_event (self->srcpad, gst_event_ref (event));
    gst_pad_start_task (self->srcpad, gst_plume_mux_loop, self, NULL);
  }
}

GstFlowReturn
gst_plume_mux_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlumeMux *self = (GstPlumeMux *) parent;
  GstPlumeMuxInput *input = gst_pad_get_element_private (pad);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START) {
    start_flush (self, input, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    stop_flush (self, input, event);
  } else if (GST_EVENT_IS_SERIALIZED (event)) {
    GstFlowReturn flow = receive (self, input, GST_MINI_OBJECT (event));

    /* Any error has been posted, and the next buffer fails. Refusing a sticky event for it would
     * only bring the event back. */
    return flow == GST_FLOW_FLUSHING ? flow : GST_FLOW_OK;
  }
  gst_event_unref (event);
  return GST_FLOW_OK;
}
