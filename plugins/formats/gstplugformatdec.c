/* The base class of the elements that turn the bytes of a file into raw frames.
 *
 * The first stream leaves by `src`, and any others by `src_1`, `src_2` and so on.
 *
 * Text has no index, so a seek reads the file again from its start and drops what is too early.
 *
 * With `exact`, gstplugexactdec.c does the work instead.
 */
#include "base/containers.h"
#include "base/error.h"
#include "gstplugexactdec.h"
#include "gstplugformatelement.h"
#include "gstplugpacker.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

#include <gst/base/gstflowcombiner.h>
#include <string.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_format_dec_debug);
#define GST_CAT_DEFAULT gst_plug_format_dec_debug

typedef struct {
  GstPad *pad;
  PlugHeader *header; /* NULL until this pass over the file has given it */
  gboolean is_discont;
  guint64 n_unlinked; /* frames that were dropped because the pad had no peer */
} Stream;

typedef struct {
  GstPlugFormatElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;
  GstPlugExactDec *exact; /* NULL unless the sink pad was activated with that property set */

  /* Under the stream lock. */
  PlugReader *reader;
  GArray *streams;
  gboolean is_at_top;
  gboolean has_all_streams;
  GstFlowCombiner *flows;
  GstFlowReturn flow;
  GstSegment segment;
  guint32 seqnum; /* of the seek that gave the segment */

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

static gboolean gst_plug_format_dec_src_event (GstPad *pad, GstObject *parent, GstEvent *event);
static gboolean gst_plug_format_dec_src_query (GstPad *pad, GstObject *parent, GstQuery *query);

static GstPad *
new_stream_pad (GstPlugFormatDec *self)
{
  g_autofree char *name = g_strdup_printf ("src_%u", self->streams->len);
  GstPad *pad =
      gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), "src_%u"), name);
  g_autofree char *id = gst_pad_create_stream_id (pad, GST_ELEMENT (self), name);

  gst_pad_use_fixed_caps (pad);
  gst_pad_set_event_function (pad, gst_plug_format_dec_src_event);
  gst_pad_set_query_function (pad, gst_plug_format_dec_src_query);
  gst_pad_set_active (pad, TRUE);
  gst_pad_push_event (pad, gst_event_new_stream_start (id));
  return pad;
}

static void
on_header (gpointer user_data, guint number, PlugHeader *header)
{
  GstPlugFormatDec *self = user_data;
  g_autoptr (GstCaps) caps = gst_plug_caps_new (GST_PLUG_RAW, header);

  GST_DEBUG_OBJECT (self, "%u nodes, %u values a frame", header->n_nodes, header->n_values);
  set_duration (self, self->reader->duration);
  if (number == self->streams->len) {
    Stream added = { .pad = number == 0 ? self->srcpad : new_stream_pad (self) };

    g_array_append_val (self->streams, added);
    gst_flow_combiner_add_pad (self->flows, added.pad);
  }

  Stream *stream = &g_array_index (self->streams, Stream, number);
  g_autoptr (PlugHeader) earlier = stream->header;

  stream->header = plug_header_ref (header);
  gst_pad_push_event (stream->pad, gst_event_new_caps (caps));
  if (earlier != NULL)
    return;
  stream->is_discont = TRUE;
  stream->n_unlinked = 0;
  gst_pad_push_event (stream->pad, with_seqnum (self, gst_event_new_segment (&self->segment)));
  if (GST_PAD_PARENT (stream->pad) == NULL)
    gst_element_add_pad (GST_ELEMENT (self), stream->pad);
}

static void
end_headers (GstPlugFormatDec *self)
{
  if (self->has_all_streams)
    return;
  self->has_all_streams = TRUE;
  gst_element_no_more_pads (GST_ELEMENT (self));
  gst_plug_format_element_warn_of_ignored (self, self->reader->ignored_options);
}

static void
on_frame (gpointer user_data, guint number, guint64 time, guint64 duration, const float *values)
{
  GstPlugFormatDec *self = user_data;
  Stream *stream = &g_array_index (self->streams, Stream, number);
  guint64 start;
  guint64 stop;

  end_headers (self);
  if (time >= self->segment.stop)
    set_flow (self, gst_flow_combiner_update_pad_flow (self->flows, stream->pad, GST_FLOW_EOS));
  if (self->flow != GST_FLOW_OK ||
      !gst_segment_clip (&self->segment, GST_FORMAT_TIME, time, time + duration, &start, &stop))
    return;

  self->segment.position = MAX (self->segment.position, stop);
  if (values == NULL) {
    gst_pad_push_event (stream->pad, gst_event_new_gap (start, stop - start));
    return;
  }

  GstBuffer *buffer = gst_plug_frame_new (stream->header, values, start, stop - start);

  if (stream->is_discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  stream->is_discont = FALSE;

  GstFlowReturn flow = gst_pad_push (stream->pad, buffer);

  stream->n_unlinked += flow == GST_FLOW_NOT_LINKED;
  set_flow (self, gst_flow_combiner_update_pad_flow (self->flows, stream->pad, flow));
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
dup_stream_name (GstPlugFormatDec *self, const char *path)
{
  char *name = NULL;

  g_object_get (self, "stream-name", &name, NULL);
  if (name != NULL)
    return name;
  name = path != NULL ? g_filename_display_basename (path) : g_strdup ("");

  char *extension = strrchr (name, '.');

  if (extension != NULL && extension != name)
    *extension = '\0';
  return name;
}

static gboolean
ensure_reader (GstPlugFormatDec *self)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_warning, on_note };

  if (self->reader != NULL || self->flow != GST_FLOW_OK)
    return self->flow == GST_FLOW_OK;

  g_autofree char *path = gst_plug_peer_query_path (self->sinkpad);
  g_autofree char *name = dup_stream_name (self, path);
  g_autoptr (GHashTable) options = gst_plug_format_element_dup_options (self);
  g_autoptr (GError) error = NULL;

  self->reader =
      plug_format_new_reader (gst_plug_format_element_get_format (self), options, &error);
  if (self->reader == NULL) {
    GST_ELEMENT_ERROR (self, LIBRARY, SETTINGS, ("%s", error->message), (NULL));
    self->flow = GST_FLOW_ERROR;
    return FALSE;
  }
  plug_reader_set_path (self->reader, path);
  plug_reader_start (self->reader, name, &output, self);
  return TRUE;
}

static void
fail (GstPlugFormatDec *self, const GError *error)
{
  /* Once downstream has stopped, an error in the rest of the file does not matter. */
  if (self->flow != GST_FLOW_OK)
    return;
  gst_plug_post_input_error (self->sinkpad, error);
  set_flow (self, GST_FLOW_ERROR);
}

/* Refuses a file of another format. plugcsvdec would read a marker table, but wrongly. */
static gboolean
check_format (GstPlugFormatDec *self, const GstMapInfo *top, GError **error)
{
  g_autofree char *encoding = NULL;

  g_object_get (self, "encoding", &encoding, NULL);

  const PlugFormat *found = plug_format_identify (top->data, top->size, encoding);

  return found == NULL || found == gst_plug_format_element_get_format (self) ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this file is for plug%sdec", found->name);
}

static GstFlowReturn
gst_plug_format_dec_chain (GstPad *pad, GstObject *parent, GstBuffer *input)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;
  g_autoptr (GstBuffer) buffer = input;
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (self->exact != NULL)
    return gst_plug_exact_dec_chain (self->exact, g_steal_pointer (&buffer));
  if (!ensure_reader (self))
    return self->flow;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("a buffer's memory cannot be read"), (NULL));
    return GST_FLOW_ERROR;
  }
  if ((self->is_at_top && !check_format (self, &map, &error)) ||
      !plug_reader_push (self->reader, map.data, map.size, &error))
    fail (self, error);
  self->is_at_top = FALSE;
  gst_buffer_unmap (buffer, &map);
  return self->flow;
}

static void
warn_of_unlinked (GstPlugFormatDec *self)
{
  PLUG_FOR_ELEMENTS (const Stream, stream, self->streams) {
    if (stream->header == NULL || stream->n_unlinked == 0)
      continue;

    g_autofree char *message = g_strdup_printf (
        "the pad %s is not linked, so the stream %s is left out (frames: %" G_GUINT64_FORMAT ")",
        GST_PAD_NAME (stream->pad), plug_excerpt (stream->header->name, -1).text,
        stream->n_unlinked);

    gst_plug_post_input_warning (self->sinkpad, message);
  }
}

static gboolean
finish (GstPlugFormatDec *self)
{
  g_autoptr (GError) error = NULL;

  if (ensure_reader (self)) {
    if (plug_reader_finish (self->reader, &error))
      end_headers (self);
    else
      fail (self, error);
    /* Frames pushed during EOS have no way to return their flow upstream, so it is posted. */
    if (self->flow == GST_FLOW_NOT_LINKED || self->flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR (self, self->flow);
    else
      warn_of_unlinked (self);
  }
  if (self->flow == GST_FLOW_OK && self->segment.position > self->segment.start &&
      self->segment.position < self->segment.stop)
    set_duration (self, self->segment.position);
  return gst_pad_event_default (
      self->sinkpad, GST_OBJECT (self), with_seqnum (self, gst_event_new_eos ()));
}

/* Prepares to read the file from its start, with the segment of the pending seek if there is one.
 */
static void
restart (GstPlugFormatDec *self)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstEvent) seek = g_steal_pointer (&self->seek);
  GST_OBJECT_UNLOCK (self);

  g_clear_pointer (&self->reader, plug_reader_free);
  for (guint i = 0; i < self->streams->len; i++)
    g_clear_pointer (&g_array_index (self->streams, Stream, i).header, plug_header_unref);
  gst_flow_combiner_reset (self->flows);
  self->is_at_top = TRUE;
  self->flow = GST_FLOW_OK;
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

  if (self->exact != NULL)
    return gst_plug_exact_dec_sink_event (self->exact, event);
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
gst_plug_format_dec_sink_activate (GstPad *pad, GstObject *parent)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;

  g_clear_pointer (&self->exact, gst_plug_exact_dec_free);
  if (gst_plug_is_exact (self))
    self->exact = gst_plug_exact_dec_new (pad, self->srcpad);

  gboolean pulls = self->exact != NULL && gst_plug_peer_can_pull (pad);

  return gst_pad_activate_mode (pad, pulls ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

static gboolean
gst_plug_format_dec_sink_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;

  return mode == GST_PAD_MODE_PUSH ||
      (self->exact != NULL && gst_plug_exact_dec_activate_pull (self->exact, active));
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
  if (gst_plug_is_exact (parent))
    return gst_plug_exact_src_event (pad, parent, event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);

  g_autoptr (GstEvent) seek = event;

  return handle_seek ((GstPlugFormatDec *) parent, seek);
}

/* Only one of the template's types will come, and plumemux has a different pad for each. */
static gboolean
answer_caps (GstPlugFormatDec *self, GstQuery *query)
{
  g_autoptr (GstCaps) caps =
      gst_caps_new_empty_simple (gst_plug_is_exact (self) ? GST_PLUME_EXACT : GST_PLUG_RAW);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) result = filter != NULL
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (caps);

  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_plug_format_dec_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) parent;
  GstFormat format;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && !gst_pad_has_current_caps (pad))
    return answer_caps (self, query);
  if (gst_plug_is_exact (self))
    return gst_plug_exact_src_query (pad, parent, query);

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
          format == GST_FORMAT_TIME && gst_plug_peer_can_seek_bytes (self->sinkpad), 0,
          (gint64) duration);
      return TRUE;
    default:
      return gst_pad_query_default (pad, parent, query);
  }
}

static void
gst_plug_format_dec_reset (GstPlugFormatElement *element)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) element;

  g_clear_pointer (&self->exact, gst_plug_exact_dec_free);
  gst_clear_event (&self->seek);
  restart (self);
  set_duration (self, 0);
  gst_flow_combiner_clear (self->flows);
  for (guint i = 1; i < self->streams->len; i++)
    gst_element_remove_pad (GST_ELEMENT (self), g_array_index (self->streams, Stream, i).pad);
  g_array_set_size (self->streams, 0);
  self->has_all_streams = FALSE;
}

static void
gst_plug_format_dec_finalize (GObject *object)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) object;

  g_clear_pointer (&self->exact, gst_plug_exact_dec_free);
  g_array_unref (self->streams);
  gst_flow_combiner_free (self->flows);
  G_OBJECT_CLASS (gst_plug_format_dec_parent_class)->finalize (object);
}

/* A format's pad templates are not known before this. */
static void
gst_plug_format_dec_constructed (GObject *object)
{
  GstPlugFormatDec *self = (GstPlugFormatDec *) object;

  G_OBJECT_CLASS (gst_plug_format_dec_parent_class)->constructed (object);
  self->sinkpad =
      gst_plug_add_sink_pad (self, gst_plug_format_dec_chain, gst_plug_format_dec_sink_event);
  gst_pad_set_activate_function (self->sinkpad, gst_plug_format_dec_sink_activate);
  gst_pad_set_activatemode_function (self->sinkpad, gst_plug_format_dec_sink_activate_mode);
  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_pad_set_event_function (self->srcpad, gst_plug_format_dec_src_event);
  gst_pad_set_query_function (self->srcpad, gst_plug_format_dec_src_query);
}

static void
gst_plug_format_dec_class_init (GstPlugFormatDecClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (gst_plug_format_dec_debug, "plugformatdec", 0, "Animation file readers");
  G_OBJECT_CLASS (klass)->constructed = gst_plug_format_dec_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_plug_format_dec_finalize;
  klass->reset = gst_plug_format_dec_reset;
}

static void
gst_plug_format_dec_init (GstPlugFormatDec *self)
{
  self->streams = g_array_new (FALSE, FALSE, sizeof (Stream));
  self->flows = gst_flow_combiner_new ();
  gst_plug_format_dec_reset (&self->parent);
}
