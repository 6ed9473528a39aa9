/**
 * SECTION:element-plumedemux
 * @title: plumedemux
 *
 * Reads a .plm file, whether Plug or PLUME wrote it. Animation and audio leave as they were stored,
 * PLUME's own transforms as a raw stream, and every other sample on `sample_0`. Each branch needs a
 * queue.
 *
 * Every seek is accurate. A cut or damaged file gives what it still holds, with a warning, and a
 * GAP event for each span that is lost. A stream whose encoding is from a later version leaves on
 * `unknown_0`, which only plumemux takes.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=take.plm ! plumedemux name=demux \
 *     demux.plug_0 ! queue ! plugdec ! plugrender ! videoconvert ! autovideosink \
 *     demux.audio_0 ! queue ! flacdec ! audioconvert ! autoaudiosink
 * ]|
 *
 * A .plm that stores another file exactly plays like any other. With `exact`, that file's bytes
 * leave on `file` instead, with the caps of its format. It is an error if any are lost, if they do
 * not have the stored hash, or if the .plm is not exact; no EOS follows. The bytes cannot seek, and
 * they are for a sink or a decoder, not for an encoder such as plugbvhenc.
 *
 * |[
 * gst-launch-1.0 filesrc location=body.bvh.plm ! plumedemux exact=true ! filesink location=back.bvh
 * ]|
 *
 * With `exact` and plumemux after it, a PLUME recording or any other .plm that is not exact is
 * [stored exactly](#plumemux). A recording comes back with the same records in a new LZ4 frame.
 * After a queue, name plumemux's pad, as `mux.sample_0`.
 *
 * |[
 * gst-launch-1.0 filesrc location=face.plm ! plumedemux exact=true ! plumemux ! \
 *     filesink location=face.plm.plm
 * ]|
 */
#include "gstplugfields.h"
#include "gstplugpacket.h"
#include "gstplumedemuxexact.h"
#include "gstplumepad.h"
#include "plm/sniff.h"
#include "plm/trailer.h"

#define GST_CAT_DEFAULT gst_plume_demux_debug

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUME));

#define GST_TYPE_PLUME_DEMUX (gst_plume_demux_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumeDemux, gst_plume_demux, GST, PLUME_DEMUX, GstElement)

/* Up to @size bytes. A stream may not have given that much yet. */
static const guint8 *
peek_start (GstTypeFind *find, guint *size)
{
  guint64 length = gst_type_find_get_length (find);
  const guint8 *data = NULL;

  if (length > 0)
    *size = MIN (length, *size);
  while (*size > 0 && (data = gst_type_find_peek (find, 0, *size)) == NULL)
    *size /= 2;
  return data;
}

/* The little-endian word at @offset, or 0 if there is none. */
static guint32
peek_word (GstTypeFind *find, gint64 offset)
{
  const guint8 *data = gst_type_find_peek (find, offset, 4);

  if (data == NULL)
    return 0;

  PlugCursor word = plug_cursor (data, 4);

  return plug_cursor_u32 (&word);
}

static gboolean
ends_with_index (GstTypeFind *find)
{
  return peek_word (find, -8 - (gint64) peek_word (find, -4)) == PLUG_PLM_TRAILER_MAGIC;
}

static gboolean
has_later_block (GstTypeFind *find)
{
  guint size = PLUG_PLM_DEEP_SNIFF_SIZE;
  const guint8 *data = peek_start (find, &size);

  return data != NULL && plug_plm_sniff_damaged (data, size);
}

/* A file whose start is damaged is known by its index or its later blocks. A tar of .plm files has
 * such blocks too, so they are weaker evidence. */
static void
find_type (GstTypeFind *find, gpointer user_data)
{
  guint size = PLUG_PLM_SNIFF_SIZE;
  const guint8 *data = peek_start (find, &size);

  if (data != NULL && plug_plm_sniff (data, size))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_MAXIMUM, GST_PLUME);
  else if (ends_with_index (find))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_LIKELY, GST_PLUME);
  else if (has_later_block (find))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_POSSIBLE, GST_PLUME);
}

static gboolean
register_element (GstPlugin *plugin)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (GST_PLUME);

  return gst_type_find_register (
             plugin, GST_PLUME, GST_RANK_PRIMARY, find_type, "plm", caps, NULL, NULL) &&
      gst_element_register (plugin, "plumedemux", GST_RANK_PRIMARY, GST_TYPE_PLUME_DEMUX);
}

G_DEFINE_FINAL_TYPE (GstPlumeDemux, gst_plume_demux, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plumedemux);
GST_ELEMENT_REGISTER_DEFINE_CUSTOM (plumedemux, register_element);

static gboolean
push_event_to_pad (GstElement *element, GstPad *pad, gpointer event)
{
  gst_pad_push_event (pad, gst_event_ref (event));
  return TRUE;
}

/* Takes @event. In pull mode a flush goes upstream too, where the task may be waiting. */
static void
push_flush (GstPlumeDemux *self, GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  if (GST_PAD_MODE (self->sinkpad) == GST_PAD_MODE_PULL)
    gst_pad_push_event (self->sinkpad, gst_event_ref (event));
  gst_element_foreach_src_pad (GST_ELEMENT (self), push_event_to_pad, event);
  gst_event_unref (event);
}

/* Does nothing once the task has been stopped. */
static void
resume_task (GstPlumeDemux *self)
{
  GST_OBJECT_LOCK (self);
  gst_task_resume (self->task);
  GST_OBJECT_UNLOCK (self);
}

static void
perform_seek (GstPlumeDemux *self, GstEvent *seek, gboolean flushes)
{
  guint32 seqnum = gst_event_get_seqnum (seek);

  if (flushes) {
    gst_plume_byte_source_set_flow (self->bytes, GST_FLOW_FLUSHING);
    push_flush (self, gst_event_new_flush_start (), seqnum);
  }
  gst_plume_demux_pause_task (self);

  g_rec_mutex_lock (&self->task_lock);
  if (flushes)
    push_flush (self, gst_event_new_flush_stop (TRUE), seqnum);
  if (self->file != NULL && gst_task_get_state (self->task) != GST_TASK_STOPPED) {
    gst_plume_demux_apply_seek (self, seek);
    gst_plume_byte_source_set_flow (self->bytes, GST_FLOW_OK);
    resume_task (self);
  }
  g_rec_mutex_unlock (&self->task_lock);
}

/* Takes @event. A seek that comes before the pads have all been added waits for them. */
static gboolean
handle_seek (GstPlumeDemux *self, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (format != GST_FORMAT_TIME || rate <= 0 || (flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->seek_lock);

  GST_OBJECT_LOCK (self);
  gboolean is_early = !self->is_running && !self->exact;
  gboolean is_possible = self->whole_index != NULL;
  /* Each sink sends its own copy. */
  gboolean is_repeat = self->seqnum == gst_event_get_seqnum (seek);

  if (is_early)
    gst_event_replace (&self->early_seek, seek);
  GST_OBJECT_UNLOCK (self);

  if (!is_early && is_possible && !is_repeat)
    perform_seek (self, seek, (flags & GST_SEEK_FLAG_FLUSH) != 0);
  return is_early || is_possible;
}

static gboolean
gst_plume_demux_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return handle_seek (GST_PLUME_DEMUX (parent), event);
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
gst_plume_demux_send_event (GstElement *element, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return handle_seek (GST_PLUME_DEMUX (element), event);
  return GST_ELEMENT_CLASS (gst_plume_demux_parent_class)->send_event (element, event);
}

/* With the object lock held. */
static gboolean
answer_union (GstPlumeDemux *self, GstPad *pad, GstQuery *query)
{
  guint place = GPOINTER_TO_UINT (gst_pad_get_element_private (pad));

  if (self->whole_index == NULL || place >= self->whole_index->streams->len ||
      plug_plm_index_stream (self->whole_index, place)->kind != PLUG_STREAM_ANIMATION)
    return FALSE;

  g_autoptr (PlugHeader) header =
      plug_plm_stream_dup_union (plug_plm_index_stream (self->whole_index, place), NULL);

  if (header != NULL)
    gst_plug_query_set_union (query, header);
  return header != NULL;
}

/* With the object lock held. */
static gboolean
answer_query (GstPlumeDemux *self, GstPad *pad, GstQuery *query)
{
  const GstSegment *segment = &self->segment;
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, NULL);
      if (format == GST_FORMAT_TIME)
        gst_query_set_duration (query, format, (gint64) segment->duration);
      return format == GST_FORMAT_TIME && self->whole_index != NULL;
    case GST_QUERY_POSITION:
      gst_query_parse_position (query, &format, NULL);
      if (format == GST_FORMAT_TIME)
        gst_query_set_position (query, format, (gint64) segment->position);
      return format == GST_FORMAT_TIME;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, format == GST_FORMAT_TIME && self->whole_index != NULL,
          0, format == GST_FORMAT_TIME ? (gint64) segment->duration : -1);
      return TRUE;
    case GST_QUERY_SEGMENT:
      gst_query_set_segment (query, segment->rate, GST_FORMAT_TIME, (gint64) segment->start,
          (gint64) MIN (segment->stop, segment->duration));
      return TRUE;
    default:
      return answer_union (self, pad, query);
  }
}

static gboolean
gst_plume_demux_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstQueryType type = GST_QUERY_TYPE (query);

  if (type != GST_QUERY_DURATION && type != GST_QUERY_POSITION && type != GST_QUERY_SEEKING &&
      type != GST_QUERY_SEGMENT && !gst_plug_query_is_union (query))
    return gst_pad_query_default (pad, parent, query);

  GST_OBJECT_LOCK (parent);
  gboolean is_answered = answer_query (GST_PLUME_DEMUX (parent), pad, query);
  GST_OBJECT_UNLOCK (parent);

  return is_answered;
}

static void
close_file (GstPlumeDemux *self)
{
  g_rec_mutex_lock (&self->task_lock);
  GST_OBJECT_LOCK (self);
  self->whole_index = NULL;
  self->is_running = FALSE;
  self->seqnum = gst_util_seqnum_next ();
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  GST_OBJECT_UNLOCK (self);

  g_ptr_array_set_size (self->outputs, 0);
  gst_flow_combiner_clear (self->combiner);
  gst_flow_combiner_reset (self->combiner);
  g_clear_pointer (&self->file, gst_plume_demux_file_free);
  self->n_packets = 0;
  g_rec_mutex_unlock (&self->task_lock);
}

/* After a flush that it did not ask for, the demuxer expects a file from its first byte. */
static gboolean
gst_plume_demux_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlumeDemux *self = GST_PLUME_DEMUX (parent);
  g_autoptr (GstEvent) owned = event;

  if (GST_PAD_MODE (pad) != GST_PAD_MODE_PUSH ||
      gst_plume_byte_source_handle_event (self->bytes, event))
    return TRUE;
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START) {
    gst_plume_byte_source_set_flow (self->bytes, GST_FLOW_FLUSHING);
    gst_element_foreach_src_pad (GST_ELEMENT (self), push_event_to_pad, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_plume_byte_source_set_flow (self->bytes, GST_FLOW_FLUSHING);
    gst_plume_demux_pause_task (self);
    close_file (self);
    gst_element_foreach_src_pad (GST_ELEMENT (self), push_event_to_pad, event);
    gst_plume_byte_source_reset (self->bytes);
    resume_task (self);
  }
  return TRUE;
}

static GstFlowReturn
gst_plume_demux_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return gst_plume_byte_source_push (GST_PLUME_DEMUX (parent)->bytes, buffer);
}

static gboolean
gst_plume_demux_sink_activate (GstPad *pad, GstObject *parent)
{
  return gst_pad_activate_mode (
      pad, gst_plug_peer_can_pull (pad) ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

static void
run_task (gpointer user_data)
{
  GstPlumeDemux *self = user_data;

  if (self->runs_exact)
    gst_plume_demux_run_exact (self);
  else
    gst_plume_demux_loop (self);
}

/* As a pad does for its own task, so that the application can choose the task's pool. */
static void
announce_task (GstPlumeDemux *self)
{
  GstMessage *message = gst_message_new_stream_status (
      GST_OBJECT (self->sinkpad), GST_STREAM_STATUS_TYPE_CREATE, GST_ELEMENT (self));
  g_auto (GValue) task = G_VALUE_INIT;

  g_value_set_object (g_value_init (&task, GST_TYPE_TASK), self->task);
  gst_message_set_stream_status_object (message, &task);
  gst_element_post_message (GST_ELEMENT (self), message);
}

static gboolean
gst_plume_demux_sink_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstPlumeDemux *self = GST_PLUME_DEMUX (parent);

  if (active) {
    close_file (self);
    gst_plume_byte_source_reset (self->bytes);
    g_object_get (self, "exact", &self->runs_exact, NULL);
    announce_task (self);
  }
  GST_OBJECT_LOCK (self);
  gboolean is_done = gst_task_set_state (self->task, active ? GST_TASK_STARTED : GST_TASK_STOPPED);
  GST_OBJECT_UNLOCK (self);

  if (active)
    return is_done;
  gst_plume_byte_source_set_flow (self->bytes, GST_FLOW_FLUSHING);
  return gst_task_join (self->task);
}

static gboolean
remove_pad (GstElement *element, GstPad *pad, gpointer user_data)
{
  return gst_element_remove_pad (element, pad);
}

static GstStateChangeReturn
gst_plume_demux_change_state (GstElement *element, GstStateChange transition)
{
  GstPlumeDemux *self = GST_PLUME_DEMUX (element);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plume_demux_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    close_file (self);
    gst_element_foreach_src_pad (element, remove_pad, NULL);
    self->has_all_pads = FALSE;
    GST_OBJECT_LOCK (self);
    gst_clear_event (&self->early_seek);
    GST_OBJECT_UNLOCK (self);
  }
  return result;
}

static void
gst_plume_demux_finalize (GObject *object)
{
  GstPlumeDemux *self = GST_PLUME_DEMUX (object);

  gst_clear_event (&self->early_seek);
  gst_object_unref (self->task);
  gst_plume_byte_source_free (self->bytes);
  g_ptr_array_unref (self->outputs);
  gst_flow_combiner_free (self->combiner);
  g_rec_mutex_clear (&self->task_lock);
  g_mutex_clear (&self->seek_lock);
  G_OBJECT_CLASS (gst_plume_demux_parent_class)->finalize (object);
}

static void
gst_plume_demux_class_init (GstPlumeDemuxClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plume_demux_debug, "plumedemux", 0, "PLUME demuxer");

  G_OBJECT_CLASS (klass)->finalize = gst_plume_demux_finalize;
  element_class->change_state = gst_plume_demux_change_state;
  element_class->send_event = gst_plume_demux_send_event;

  gst_plug_class_add_field (klass, offsetof (GstPlumeDemux, exact),
      g_param_spec_boolean ("exact", "Exact",
          "Give back the file that an exact .plm stores, or give any other .plm to plumemux to be "
          "stored exactly",
          FALSE, GST_PLUG_FIELD_READY));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_plume_demux_class_add_exact_template (element_class);
  gst_plume_class_add_pad_templates (element_class, GST_PAD_SRC, GST_PAD_SOMETIMES);
  gst_element_class_set_static_metadata (element_class, "PLUME demuxer", "Codec/Demuxer",
      "Reads animation, audio and samples from a .plm file", "The Plug contributors");
}

static void
gst_plume_demux_init (GstPlumeDemux *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_activate_function (self->sinkpad, gst_plume_demux_sink_activate);
  gst_pad_set_activatemode_function (self->sinkpad, gst_plume_demux_sink_activate_mode);
  gst_pad_set_chain_function (self->sinkpad, gst_plume_demux_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plume_demux_sink_event);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  g_rec_mutex_init (&self->task_lock);
  g_mutex_init (&self->seek_lock);
  self->src_event = gst_plume_demux_src_event;
  self->src_query = gst_plume_demux_src_query;
  self->task = gst_task_new (run_task, self, NULL);
  gst_task_set_lock (self->task, &self->task_lock);
  self->bytes = gst_plume_byte_source_new (self->sinkpad);
  self->outputs = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_plume_demux_output_free);
  self->combiner = gst_flow_combiner_new ();
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
}
