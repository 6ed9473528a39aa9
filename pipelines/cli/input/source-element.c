#include "input/source-element.h"

#include "gstplugstream.h"
#include "gstplumedemuxoutput.h"
#include "gstplumepad.h"

#include <gst/base/gstflowcombiner.h>

G_DECLARE_FINAL_TYPE (CliSourceElement, cli_source_element, CLI, SOURCE_ELEMENT, GstElement)

typedef struct {
  CliStream *stream;
  GstPad *pad;
  GstPlumeDemuxOutput *output; /* NULL until the task begins */
} Branch;

struct _CliSourceElement {
  GstElement parent;
  CliSource *source;
  _Atomic guint64 *position;
  GPtrArray *branches;
  GHashTable *by_number; /* the same, by the number of their stream */
  Branch *first;         /* whose pad has the task */

  /* Under the stream lock of that pad. */
  PlugSourceReader *reader; /* NULL until the task begins, and after a seek */
  GstFlowCombiner *flows;
  GstSegment segment;
  GstClockTime skipped;   /* nothing before this is needed */
  _Atomic guint32 seqnum; /* of the last seek */
};

G_DEFINE_FINAL_TYPE (CliSourceElement, cli_source_element, GST_TYPE_ELEMENT)

static void
begin_branch (CliSourceElement *self, Branch *branch)
{
  const PlugSourceStream *info = branch->stream->info;
  const PlugPlmStream description = { info->kind, .name = info->name, .setups = info->setups };

  if (branch->output == NULL)
    branch->output = gst_plume_demux_output_new (
        GST_ELEMENT (self), branch->pad, &description, gst_util_group_id_next ());
  gst_plume_demux_output_rewind (branch->output);
  gst_plume_demux_output_push_segment (branch->output, &self->segment, self->seqnum, 0);
}

static void
post_message (gpointer self, const char *text, gboolean is_warning)
{
  if (is_warning)
    GST_ELEMENT_WARNING (self, STREAM, DECODE, ("%s", text), (NULL));
  else
    GST_ELEMENT_INFO (self, STREAM, DECODE, ("%s", text), (NULL));
}

static GstFlowReturn
push_next (CliSourceElement *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugPacket) packet = plug_source_reader_next (self->reader, &error);

  if (error != NULL) {
    gst_plug_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }
  if (packet == NULL)
    return GST_FLOW_EOS;

  Branch *branch = g_hash_table_lookup (self->by_number, GUINT_TO_POINTER (packet->stream));

  if (self->position != NULL)
    *self->position = (guint64) (self->reader->progress * (double) self->source->size);
  if (branch == NULL)
    return GST_FLOW_OK;
  if (branch->stream->info->stored == NULL)
    branch->stream->end = plug_span_end (packet->time, packet->duration);

  GstFlowReturn flow = gst_plume_demux_output_push_packet (branch->output, &self->segment, packet);

  /* A gap has no flow of its own. */
  return packet->data != NULL ? gst_flow_combiner_update_pad_flow (self->flows, branch->pad, flow)
                              : flow;
}

static void
loop (gpointer data)
{
  CliSourceElement *self = data;

  if (self->reader == NULL) {
    self->reader = plug_source_reader_new (self->source->file,
        self->branches->len > 1 ? PLUG_SOURCE_ALL_STREAMS
                                : (int) self->first->stream->info->number);
    self->reader->report = post_message;
    self->reader->user_data = self;
    if (self->skipped > 0)
      plug_source_reader_seek (self->reader, self->skipped, PLUG_NO_TIME);
    PLUG_FOR_POINTERS (Branch, branch, self->branches)
      begin_branch (self, branch);
  }

  GstFlowReturn flow = push_next (self);

  if (flow == GST_FLOW_OK)
    return;
  gst_pad_pause_task (self->first->pad);
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  if (flow == GST_FLOW_FLUSHING)
    return;
  PLUG_FOR_POINTERS (Branch, branch, self->branches)
    gst_plume_demux_output_push_eos (branch->output, self->seqnum);
}

static void
push_flush (CliSourceElement *self, GstEvent *event)
{
  gst_event_set_seqnum (event, self->seqnum);
  PLUG_FOR_POINTERS (Branch, branch, self->branches)
    gst_pad_push_event (branch->pad, gst_event_ref (event));
  gst_event_unref (event);
}

/* For the arrow keys of `plug play`. What the source gives too early is dropped. */
static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  CliSourceElement *self = CLI_SOURCE_ELEMENT (parent);

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) seek = event;
  GstFormat format;
  GstSeekFlags flags;
  gint64 start;

  gst_event_parse_seek (seek, NULL, &format, &flags, NULL, &start, NULL, NULL);
  if (format != GST_FORMAT_TIME || !(flags & GST_SEEK_FLAG_FLUSH) || start < 0)
    return FALSE;
  /* Each sink sends its own copy. */
  if (self->seqnum == gst_event_get_seqnum (seek))
    return TRUE;
  self->seqnum = gst_event_get_seqnum (seek);
  push_flush (self, gst_event_new_flush_start ());
  gst_pad_pause_task (self->first->pad);

  GST_PAD_STREAM_LOCK (self->first->pad);
  push_flush (self, gst_event_new_flush_stop (TRUE));
  g_clear_pointer (&self->reader, plug_source_reader_free);
  gst_flow_combiner_reset (self->flows);
  self->segment.start = self->segment.time = self->segment.position = (guint64) start;
  self->skipped = (guint64) start;
  GST_PAD_STREAM_UNLOCK (self->first->pad);
  return gst_pad_start_task (self->first->pad, loop, self, NULL);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  guint64 end = ((const Branch *) gst_pad_get_element_private (pad))->stream->info->end;
  GstFormat format;

  if (GST_QUERY_TYPE (query) != GST_QUERY_DURATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_parse_duration (query, &format, NULL);
  if (format != GST_FORMAT_TIME || end == PLUG_NO_TIME)
    return FALSE;
  gst_query_set_duration (query, format, (gint64) end);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  CliSourceElement *self = CLI_SOURCE_ELEMENT (element);

  /* Downstream has stopped already, so the task cannot be held up there. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_pad_stop_task (self->first->pad);

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (cli_source_element_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_pad_start_task (self->first->pad, loop, self, NULL))
    return GST_STATE_CHANGE_FAILURE;
  return result;
}

static void
branch_free (gpointer data)
{
  g_clear_pointer (&((Branch *) data)->output, gst_plume_demux_output_free);
  g_free (data);
}

static void
finalize (GObject *object)
{
  CliSourceElement *self = CLI_SOURCE_ELEMENT (object);

  g_ptr_array_unref (self->branches);
  g_hash_table_unref (self->by_number);
  gst_flow_combiner_free (self->flows);
  g_clear_pointer (&self->reader, plug_source_reader_free);
  G_OBJECT_CLASS (cli_source_element_parent_class)->finalize (object);
}

static void
cli_source_element_class_init (CliSourceElementClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
}

static void
cli_source_element_init (CliSourceElement *self)
{
  self->branches = g_ptr_array_new_with_free_func (branch_free);
  self->by_number = g_hash_table_new (NULL, NULL);
  self->flows = gst_flow_combiner_new ();
  self->seqnum = gst_util_seqnum_next ();
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
}

void
cli_source_element_add_stream (GstElement *element, CliStream *stream)
{
  CliSourceElement *self = CLI_SOURCE_ELEMENT (element);
  g_autofree char *name = g_strdup_printf ("src_%u", stream->info->number);
  Branch *branch = g_new0 (Branch, 1);

  branch->stream = stream;
  branch->pad = g_object_new (GST_TYPE_PLUME_PAD, "name", name, "direction", GST_PAD_SRC, NULL);
  gst_pad_set_element_private (branch->pad, branch);
  gst_pad_set_event_function (branch->pad, src_event);
  gst_pad_set_query_function (branch->pad, src_query);
  gst_element_add_pad (element, branch->pad);
  gst_flow_combiner_add_pad (self->flows, branch->pad);
  g_ptr_array_add (self->branches, branch);
  g_hash_table_insert (self->by_number, GUINT_TO_POINTER (stream->info->number), branch);
  if (self->first == NULL)
    self->first = branch;
}

GstElement *
cli_source_element_new (CliStream *stream, GstClockTime skipped, _Atomic guint64 *position)
{
  CliSourceElement *self = g_object_new (cli_source_element_get_type (), NULL);

  self->source = stream->source;
  self->position = position;
  self->skipped = skipped;
  cli_source_element_add_stream (GST_ELEMENT (self), stream);
  return GST_ELEMENT (self);
}
