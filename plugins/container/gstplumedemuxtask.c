#include "gstplumedemuxtask.h"

#include "base/error.h"
#include "gstplugstream.h"

GST_DEBUG_CATEGORY (gst_plume_demux_debug);
#define GST_CAT_DEFAULT gst_plume_demux_debug

/* A pad gets a filler once it lags by this much, or has had nothing in this many packets. Both are
 * well within what a default queue on another pad holds, so that every sink can preroll. */
#define MAX_LAG (200 * GST_MSECOND)
#define MAX_PACKETS_BEFORE_PREROLL 64

/* Under playbin3 in GStreamer 1.22, a stream that ends before another's first buffer has crossed
 * its queue is lost, and the player hangs or crashes. A take of one chunk ends at once. So in such
 * a bin a stream ends only when the file has reached its end, and no sooner than this long after
 * the pads were added. */
#define PLAYER_HEAD_START (250 * G_TIME_SPAN_MILLISECOND)

#define PLAYER_POLL_INTERVAL G_TIME_SPAN_MILLISECOND

static GstPlumeDemuxOutput *
get_output (GstPlumeDemux *self, guint place)
{
  return g_ptr_array_index (self->outputs, place);
}

static gboolean
is_in_player (GstPlumeDemux *self)
{
  g_autoptr (GstObject) bin = gst_object_get_parent (GST_OBJECT (self));

  return bin != NULL && GST_OBJECT_FLAG_IS_SET (bin, GST_BIN_FLAG_STREAMS_AWARE);
}

/* Whether another thread is changing the state of a bin around @element. */
static gboolean
is_parent_changing_state (GstElement *element)
{
  g_autoptr (GstElement) bin = GST_ELEMENT (gst_object_get_parent (GST_OBJECT (element)));

  if (bin == NULL)
    return FALSE;
  if (!GST_STATE_TRYLOCK (bin))
    return TRUE;
  GST_STATE_UNLOCK (bin);
  return is_parent_changing_state (bin);
}

/* Pausing a task that has been stopped would start it again. */
void
gst_plume_demux_pause_task (GstPlumeDemux *self)
{
  GST_OBJECT_LOCK (self);
  if (gst_task_get_state (self->task) == GST_TASK_STARTED)
    gst_task_pause (self->task);
  GST_OBJECT_UNLOCK (self);
}

static void
announce_collection (GstPlumeDemux *self)
{
  g_autoptr (GstStreamCollection) collection = gst_stream_collection_new (NULL);

  for (guint i = 0; i < self->outputs->len; i++)
    gst_stream_collection_add_stream (
        collection, gst_object_ref (get_output (self, i)->description));
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_stream_collection (GST_OBJECT (self), collection));
  for (guint i = 0; i < self->outputs->len; i++)
    gst_pad_push_event (get_output (self, i)->pad, gst_event_new_stream_collection (collection));
}

static void
expose_pad (GstPlumeDemux *self, GstPad *pad)
{
  gst_flow_combiner_add_pad (self->combiner, pad);
  if (GST_PAD_PARENT (pad) == NULL)
    gst_element_add_pad (GST_ELEMENT (self), pad);
}

/* Returns a reference to the pad for @stream, which is new unless an earlier file had it too. */
static GstPad *
ensure_src_pad (GstPlumeDemux *self, const PlugPlmStream *stream)
{
  const char *kind = plug_stream_kind_name (stream->kind);
  g_autofree char *name = g_strdup_printf ("%s_%u", kind, stream->number);
  GstPad *pad = gst_element_get_static_pad (GST_ELEMENT (self), name);

  if (pad == NULL) {
    g_autofree char *template_name = g_strconcat (kind, "_%u", NULL);
    GstPadTemplate *template = gst_element_get_pad_template (GST_ELEMENT (self), template_name);

    pad = gst_object_ref_sink (gst_pad_new_from_template (template, name));
    gst_pad_set_event_function (pad, self->src_event);
    gst_pad_set_query_function (pad, self->src_query);
  }
  gst_pad_set_element_private (pad, GUINT_TO_POINTER (stream->place));
  return pad;
}

/* Adds a pad for each stream that the index has gained. */
static void
add_outputs (GstPlumeDemux *self)
{
  GstElement *element = GST_ELEMENT (self);
  const PlugPlmIndex *index = self->file->index;
  guint n_old = self->outputs->len;

  for (guint i = n_old; i < index->streams->len; i++) {
    const PlugPlmStream *stream = plug_plm_index_stream (index, i);
    GstPad *pad = ensure_src_pad (self, stream);

    g_ptr_array_add (
        self->outputs, gst_plume_demux_output_new (element, pad, stream, self->group_id));
    gst_object_unref (pad);
  }
  if (self->outputs->len > n_old)
    announce_collection (self);
  /* By kind, so that a link that names no pad gets the animation. */
  for (PlugStreamKind kind = PLUG_STREAM_ANIMATION; kind < PLUG_STREAM_N_KINDS; kind++) {
    for (guint i = n_old; i < self->outputs->len; i++) {
      if (plug_plm_index_stream (index, i)->kind == kind)
        expose_pad (self, get_output (self, i)->pad);
    }
  }
}

static void
signal_no_more_pads (GstPlumeDemux *self)
{
  if (self->has_all_pads)
    return;
  gst_element_no_more_pads (GST_ELEMENT (self));
  self->has_all_pads = TRUE;
  self->earliest_eos = is_in_player (self) && self->outputs->len > 1
      ? g_get_monotonic_time () + PLAYER_HEAD_START
      : 0;
}

static void
end_output (GstPlumeDemux *self, GstPlumeDemuxOutput *output)
{
  gint64 wait = self->earliest_eos - g_get_monotonic_time ();

  if (wait > 0)
    g_usleep (wait);
  gst_plume_demux_output_push_eos (output, self->seqnum);
}

void
gst_plume_demux_apply_seek (GstPlumeDemux *self, GstEvent *seek)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (seek, &rate, NULL, &flags, &start_type, &start, &stop_type, &stop);
  GST_OBJECT_LOCK (self);
  gst_segment_do_seek (
      &self->segment, rate, GST_FORMAT_TIME, flags, start_type, start, stop_type, stop, NULL);
  self->seqnum = gst_event_get_seqnum (seek);
  GST_OBJECT_UNLOCK (self);
  GST_DEBUG_OBJECT (self, "new segment %" GST_SEGMENT_FORMAT, &self->segment);

  plug_source_reader_seek (self->file->reader, self->segment.position, self->segment.stop);
  gst_flow_combiner_reset (self->combiner);
  self->n_packets = 0;
  for (guint i = 0; i < self->outputs->len; i++)
    gst_plume_demux_output_rewind (get_output (self, i));
}

static gboolean
open_file (GstPlumeDemux *self, GError **error)
{
  self->file = gst_plume_demux_file_open (self->bytes, self->sinkpad, error);
  if (self->file == NULL)
    return FALSE;
  self->group_id = gst_util_group_id_next ();

  if (self->file->is_seekable) {
    GST_OBJECT_LOCK (self);
    self->whole_index = self->file->index;
    self->segment.duration = plug_plm_index_duration (self->whole_index);
    GST_OBJECT_UNLOCK (self);
    add_outputs (self);
    if (self->outputs->len > 0)
      signal_no_more_pads (self);
  }

  GST_OBJECT_LOCK (self);
  g_autoptr (GstEvent) seek = g_steal_pointer (&self->early_seek);
  self->is_running = TRUE;
  GST_OBJECT_UNLOCK (self);

  if (seek != NULL && !self->file->is_seekable)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it comes as a stream, which cannot seek");
  if (seek != NULL)
    gst_plume_demux_apply_seek (self, seek);
  return TRUE;
}

/* Keeps the pads that @packet is not for from holding up their sinks. */
static void
keep_others_moving (GstPlumeDemux *self, const PlugPacket *packet)
{
  GstClockTime now = self->segment.position;

  for (guint i = 0; i < self->outputs->len; i++) {
    GstPlumeDemuxOutput *output = get_output (self, i);

    if (i == packet->stream || output->is_eos)
      continue;
    if (plug_source_reader_has_ended (self->file->reader, i) &&
        (self->earliest_eos == 0 || now >= output->position) &&
        !(self->segment.flags & GST_SEGMENT_FLAG_SEGMENT)) {
      end_output (self, output);
      gst_flow_combiner_update_pad_flow (self->combiner, output->pad,
          gst_pad_is_linked (output->pad) ? GST_FLOW_EOS : GST_FLOW_NOT_LINKED);
    } else if (now > output->position + MAX_LAG ||
        (!output->has_prerolled && self->n_packets >= MAX_PACKETS_BEFORE_PREROLL)) {
      gst_plume_demux_output_push_filler (output, now);
    }
  }
}

static GstFlowReturn
push_packet (GstPlumeDemux *self, const PlugPacket *packet)
{
  GstPlumeDemuxOutput *output = get_output (self, packet->stream);

  /* Input that cannot seek has no index to list its streams. Take it that all have been declared
   * by the first packet of animation or audio. */
  if (packet->setup != NULL)
    signal_no_more_pads (self);
  if (packet->time != PLUG_NO_TIME && packet->time > self->segment.position) {
    GST_OBJECT_LOCK (self);
    self->segment.position = packet->time;
    GST_OBJECT_UNLOCK (self);
  }
  self->n_packets++;
  keep_others_moving (self, packet);

  GstFlowReturn flow = gst_flow_combiner_update_pad_flow (self->combiner, output->pad,
      gst_plume_demux_output_push_packet (output, &self->segment, packet));

  /* The pad that downstream wants may be yet to come. */
  return flow == GST_FLOW_NOT_LINKED && !self->file->is_seekable ? GST_FLOW_OK : flow;
}

static gboolean
has_linked_output (GstPlumeDemux *self)
{
  for (guint i = 0; i < self->outputs->len; i++) {
    if (gst_pad_is_linked (get_output (self, i)->pad))
      return TRUE;
  }
  return FALSE;
}

static GstFlowReturn
push_next_packet (GstPlumeDemux *self, GError **error)
{
  if (self->file == NULL && !open_file (self, error))
    return GST_FLOW_ERROR;

  g_autoptr (PlugPacket) packet = gst_plume_demux_file_next (self->file, error);

  if (*error != NULL)
    return GST_FLOW_ERROR;
  add_outputs (self);
  for (guint i = 0; i < self->outputs->len; i++)
    gst_plume_demux_output_push_segment (
        get_output (self, i), &self->segment, self->seqnum, self->file->index->start_time);
  if (packet != NULL)
    return push_packet (self, packet);

  if (self->outputs->len == 0) {
    plug_set_error (error, PLUG_ERROR_INVALID, "the recording holds no streams");
    return GST_FLOW_ERROR;
  }
  signal_no_more_pads (self);
  return has_linked_output (self) ? GST_FLOW_EOS : GST_FLOW_NOT_LINKED;
}

static void
finish_segment (GstPlumeDemux *self)
{
  gint64 stop = (gint64) (GST_CLOCK_TIME_IS_VALID (self->segment.stop) ? self->segment.stop
                                                                       : self->segment.duration);
  GstMessage *message = gst_message_new_segment_done (GST_OBJECT (self), GST_FORMAT_TIME, stop);
  g_autoptr (GstEvent) event = gst_event_new_segment_done (GST_FORMAT_TIME, stop);

  GST_OBJECT_LOCK (self);
  self->segment.position = (guint64) stop;
  GST_OBJECT_UNLOCK (self);
  gst_message_set_seqnum (message, self->seqnum);
  gst_event_set_seqnum (event, self->seqnum);
  gst_element_post_message (GST_ELEMENT (self), message);
  for (guint i = 0; i < self->outputs->len; i++)
    gst_pad_push_event (get_output (self, i)->pad, gst_event_ref (event));
}

void
gst_plume_demux_loop (gpointer user_data)
{
  GstPlumeDemux *self = user_data;

  /* playbin3 in GStreamer 1.22 starts its source before its decoders, and hangs if data reaches
   * them first. Poll, and do not block: the thread that has the state lock may stop this task. */
  if (self->file == NULL && is_in_player (self) && is_parent_changing_state (GST_ELEMENT (self))) {
    g_usleep (PLAYER_POLL_INTERVAL);
    return;
  }

  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = push_next_packet (self, &error);

  if (flow == GST_FLOW_OK)
    return;
  /* A read that failed because of a flush or a stop is no error in the file. */
  if (error != NULL && gst_plume_byte_source_get_flow (self->bytes) != GST_FLOW_OK)
    flow = gst_plume_byte_source_get_flow (self->bytes);
  else if (error != NULL)
    gst_plug_post_input_error (self->sinkpad, error);
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);

  GST_DEBUG_OBJECT (self, "pausing: %s", gst_flow_get_name (flow));
  gst_plume_demux_pause_task (self);
  if (flow == GST_FLOW_EOS && (self->segment.flags & GST_SEGMENT_FLAG_SEGMENT)) {
    finish_segment (self);
  } else if (flow != GST_FLOW_FLUSHING) {
    for (guint i = 0; i < self->outputs->len; i++)
      end_output (self, get_output (self, i));
  }
  gst_plume_byte_source_set_flow (self->bytes, flow);
}
