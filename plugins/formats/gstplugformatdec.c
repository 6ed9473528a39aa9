/* The base class of the elements that turn the bytes of a file into raw frames.
 *
 * Text has no index, so a seek reads the file again from its start and drops what is too early.
 */
#include "common/gstplugstream.h"
#include "formats/gstplugformatelement.h"

#include <string.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_format_dec_debug);
#define GST_CAT_DEFAULT gst_plug_format_dec_debug

typedef struct {
  GstPlugFormatElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the stream lock. */
  PlugReader *reader;
  PlugHeader *header;
  GstFlowReturn flow;
  GstSegment segment;
  guint32 seqnum; /* of the seek that gave the segment */
  gboolean needs_segment;
  gboolean is_discont;

  /* Under the object lock. */
  GstEvent *seek; /* which takes effect when its flush ends */
  GstClockTime duration;
} GstPlugFormatDec;

typedef GstPlugFormatElementClass GstPlugFormatDecClass;

G_DEFINE_ABSTRACT_TYPE (GstPlugFormatDec, gst_plug_format_dec, GST_TYPE_PLUG_FORMAT_ELEMENT)

static GstEvent *
with_seqnum (const GstPlugFormatDec *self, GstEvent *event)
{
  if (self->seqnum != GST_SEQNUM_INVALID)
    gst_event_set_seqnum (event, self->seqnum);
  return event;
}

static void
set_flow (GstPlugFormatDec *self, GstFlowReturn flow)
{
  self->flow = flow;
  self->reader->stopped = flow != GST_FLOW_OK;
}

static void
set_duration (GstPlugFormatDec *self, GstClockTime duration)
{
  GST_OBJECT_LOCK (self);
  self->duration = duration > 0 ? duration : GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
}

static void
on_header (gpointer user_data, PlugHeader *header)
{
  GstPlugFormatDec *self = user_data;
  g_autoptr (GstCaps) caps = gst_plug_caps_new (GST_PLUG_RAW, header);

  GST_DEBUG_OBJECT (self, "%u nodes, %u values a frame", header->n_nodes, header->n_values);
  g_clear_pointer (&self->header, plug_header_unref);
  self->header = plug_header_ref (header);
  set_duration (self, self->reader->duration);

  gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  if (self->needs_segment)
    gst_pad_push_event (self->srcpad, with_seqnum (self, gst_event_new_segment (&self->segment)));
  self->needs_segment = FALSE;
}

static void
on_frame (gpointer user_data, guint64 time, guint64 duration, const float *values)
{
  GstPlugFormatDec *self = user_data;
  guint64 start;
  guint64 stop;

  if (time >= self->segment.stop)
    set_flow (self, GST_FLOW_EOS);
  if (self->flow != GST_FLOW_OK ||
      !gst_segment_clip (&self->segment, GST_FORMAT_TIME, time, time + duration, &start, &stop))
    return;

  self->segment.position = stop;
  if (values == NULL) {
    gst_pad_push_event (self->srcpad, gst_event_new_gap (start, stop - start));
    return;
  }

  GstBuffer *buffer = gst_plug_frame_new (self->header, values, start, stop - start);

  if (self->is_discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  set_flow (self, gst_pad_push (self->srcpad, buffer));
}

static void
on_warning (gpointer user_data, const char *message)
{
  GstPlugFormatDec *self = user_data;

  gst_plug_post_input_warning (self->sinkpad, message);
}

static void
on_note (gpointer user_data, const char *message)
{
  GST_ELEMENT_INFO (user_data, STREAM, DECODE, ("%s", message), ("%s", message));
}

static char *
dup_stream_name (GstPlugFormatDec *self)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree char *uri = NULL;
  char *name = NULL;

  g_object_get (self, "stream-name", &name, NULL);
  if (name != NULL)
    return name;
  if (gst_pad_peer_query (self->sinkpad, query))
    gst_query_parse_uri (query, &uri);

  g_autofree char *path = uri != NULL ? g_filename_from_uri (uri, NULL, NULL) : NULL;

  name = path != NULL ? g_filename_display_basename (path) : g_strdup ("");

  char *extension = strrchr (name, '.');

  if (extension != NULL && extension != name)
    *extension = '\0';
  return name;
}

static void
ensure_reader (GstPlugFormatDec *self)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_warning, on_note };

  if (self->reader != NULL)
    return;

  g_autofree char *name = dup_stream_name (self);

  self->reader = gst_plug_format_element_get_format (self)->new_reader (GST_ELEMENT (self));
  plug_reader_start (self->reader, name, &output, self);
}

static void
fail (GstPlugFormatDec *self, const GError *error)
{
  /* Once downstream has had enough, the rest of the file is of no concern. */
  if (self->flow != GST_FLOW_OK)
    return;
  gst_plug_post_input_error (self->sinkpad, error);
  set_flow (self, GST_FLOW_ERROR);
}

static GstFlowReturn
gst_plug_format_dec_chain (GstPad *pad, GstObject *parent, GstBuffer *input)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;
  g_autoptr (GstBuffer) buffer = input;
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (self->flow != GST_FLOW_OK)
    return self->flow;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
    return GST_FLOW_ERROR;
  }
  ensure_reader (self);
  if (!plug_reader_push (self->reader, map.data, map.size, &error))
    fail (self, error);
  gst_buffer_unmap (buffer, &map);
  return self->flow;
}

static gboolean
finish (GstPlugFormatDec *self)
{
  g_autoptr (GError) error = NULL;

  ensure_reader (self);
  if (self->flow == GST_FLOW_OK) {
    if (!plug_reader_finish (self->reader, &error))
      fail (self, error);
    /* An event has no flow to return, and a short file is decoded wholly within this one. */
    if (self->flow == GST_FLOW_NOT_LINKED || self->flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR (self, self->flow);
  }
  if (self->flow == GST_FLOW_OK && self->segment.position > self->segment.start &&
      self->segment.position < self->segment.stop)
    set_duration (self, self->segment.position);
  return gst_pad_push_event (self->srcpad, with_seqnum (self, gst_event_new_eos ()));
}

/* Makes ready to read a file from its start, for all of it or for what a waiting seek asks. */
static void
restart (GstPlugFormatDec *self)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstEvent) seek = g_steal_pointer (&self->seek);
  GST_OBJECT_UNLOCK (self);

  g_clear_pointer (&self->reader, plug_reader_free);
  g_clear_pointer (&self->header, plug_header_unref);
  self->flow = GST_FLOW_OK;
  self->needs_segment = self->is_discont = TRUE;
  self->seqnum = seek != NULL ? gst_event_get_seqnum (seek) : GST_SEQNUM_INVALID;
  if (seek == NULL) {
    gst_segment_init (&self->segment, GST_FORMAT_TIME);
    return;
  }

  GstSeekFlags flags;
  GstSeekType start_type, stop_type;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (seek, &rate, NULL, &flags, &start_type, &start, &stop_type, &stop);
  gst_segment_do_seek (&self->segment, rate, GST_FORMAT_TIME, flags, start_type, (guint64) start,
      stop_type, (guint64) stop, NULL);
  GST_DEBUG_OBJECT (self, "reading again for %" GST_SEGMENT_FORMAT, &self->segment);
}

static gboolean
gst_plug_format_dec_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_EOS:
      gst_event_unref (event);
      return finish (self);
    case GST_EVENT_FLUSH_STOP:
      restart (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
handle_seek (GstPlugFormatDec *self, GstEvent *seek)
{
  GstFormat format;
  GstSeekFlags flags;
  GstSeekType start_type, stop_type;
  double rate;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, NULL, &stop_type, NULL);
  if (format != GST_FORMAT_TIME || rate <= 0 || !(flags & GST_SEEK_FLAG_FLUSH) ||
      (flags & GST_SEEK_FLAG_SEGMENT) || start_type == GST_SEEK_TYPE_END ||
      stop_type == GST_SEEK_TYPE_END)
    return FALSE;

  GstEvent *to_start = gst_event_new_seek (
      1, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, -1);

  gst_event_set_seqnum (to_start, gst_event_get_seqnum (seek));
  GST_OBJECT_LOCK (self);
  gst_event_replace (&self->seek, seek);
  GST_OBJECT_UNLOCK (self);
  if (gst_pad_push_event (self->sinkpad, to_start))
    return TRUE;

  GST_OBJECT_LOCK (self);
  gst_clear_event (&self->seek);
  GST_OBJECT_UNLOCK (self);
  return FALSE;
}

static gboolean
gst_plug_format_dec_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) seek = event;

  return handle_seek ((GstPlugFormatDec *) parent, seek);
}

static gboolean
upstream_is_seekable (GstPlugFormatDec *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (self->sinkpad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return seekable;
}

static gboolean
gst_plug_format_dec_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;
  GstFormat format;

  GST_OBJECT_LOCK (self);
  GstClockTime duration = self->duration;
  GST_OBJECT_UNLOCK (self);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, NULL);
      if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (duration))
        return FALSE;
      gst_query_set_duration (query, format, (gint64) duration);
      return TRUE;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format,
          format == GST_FORMAT_TIME && upstream_is_seekable (self), 0, (gint64) duration);
      return TRUE;
    default:
      return gst_pad_query_default (pad, parent, query);
  }
}

static void
gst_plug_format_dec_reset (GstPlugFormatElement *element)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) element;

  gst_clear_event (&self->seek);
  restart (self);
  set_duration (self, 0);
}

static void
gst_plug_format_dec_constructed (GObject *object)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) object;

  G_OBJECT_CLASS (gst_plug_format_dec_parent_class)->constructed (object);
  self->sinkpad = gst_plug_format_element_add_pad (self, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_format_dec_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_format_dec_sink_event);
  self->srcpad = gst_plug_format_element_add_pad (self, "src");
  gst_pad_set_event_function (self->srcpad, gst_plug_format_dec_src_event);
  gst_pad_set_query_function (self->srcpad, gst_plug_format_dec_src_query);
}

static void
gst_plug_format_dec_class_init (GstPlugFormatDecClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (gst_plug_format_dec_debug, "plugformatdec", 0, "Animation file readers");
  G_OBJECT_CLASS (klass)->constructed = gst_plug_format_dec_constructed;
  klass->reset = gst_plug_format_dec_reset;
}

static void
gst_plug_format_dec_init (GstPlugFormatDec *self)
{
  gst_plug_format_dec_reset (&self->parent);
}
