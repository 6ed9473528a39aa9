/* The base class of the elements that turn a stream into the bytes of a file.
 *
 * A format's preamble, such as BVH's count of frames, is known only at the end. A short file waits
 * for it in memory. A long one goes out behind a padded preamble that is overwritten at the end or,
 * if the sink cannot seek, waits in a temporary file.
 */
#include "gstplugformatelement.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

#include <gio/gio.h>

GST_DEBUG_CATEGORY_STATIC (gst_plug_format_enc_debug);
#define GST_CAT_DEFAULT gst_plug_format_enc_debug

#define MAX_HELD_SIZE (4 << 20)
#define BLOCK_SIZE (256 << 10)

typedef enum {
  OUTPUT_HELD,
  OUTPUT_FLOWING,
  OUTPUT_SPOOLED,
} OutputMode;

/* All of it is under the stream lock. */
typedef struct {
  GstPlugFormatElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  GstSegment segment;
  PlugHeader *header; /* of the input */
  PlugWriter *writer;
  guint64 next_time; /* for a frame with no timestamp */

  GstFlowReturn flow;
  OutputMode mode;
  GIOStream *spool;
} GstPlugFormatEnc;

typedef GstPlugFormatElementClass GstPlugFormatEncClass;

G_DEFINE_ABSTRACT_TYPE (GstPlugFormatEnc, gst_plug_format_enc, GST_TYPE_PLUG_FORMAT_ELEMENT)

static void
fail (GstPlugFormatEnc *self, const GError *error)
{
  gst_plug_post_error (GST_ELEMENT (self), error);
  self->flow = GST_FLOW_ERROR;
}

static void
fail_to_spool (GstPlugFormatEnc *self, GError **error)
{
  g_prefix_error (error, "the output cannot seek, and a temporary file failed: ");
  fail (self, *error);
}

static void
push (GstPlugFormatEnc *self, GstBuffer *buffer)
{
  if (self->flow == GST_FLOW_OK)
    self->flow = gst_pad_push (self->srcpad, buffer);
  else
    gst_buffer_unref (buffer);
}

static void
push_preamble (GstPlugFormatEnc *self, gboolean padded)
{
  g_autoptr (GBytes) preamble = plug_writer_dup_preamble (self->writer, padded);

  if (preamble != NULL)
    push (self, gst_buffer_new_wrapped_bytes (preamble));
}

static void
go_to_file_start (GstPlugFormatEnc *self)
{
  GstSegment bytes;

  gst_segment_init (&bytes, GST_FORMAT_BYTES);
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&bytes));
}

/* Moves the writer's output downstream, or to the temporary file. */
static void
flush_output (GstPlugFormatEnc *self)
{
  GString *out = self->writer->out;
  g_autoptr (GError) error = NULL;

  if (self->spool == NULL && out->len > 0)
    push (self, gst_buffer_new_memdup (out->str, out->len));
  else if (self->spool != NULL &&
      !g_output_stream_write_all (
          g_io_stream_get_output_stream (self->spool), out->str, out->len, NULL, NULL, &error))
    fail_to_spool (self, &error);
  g_string_truncate (out, 0);
}

static void
stop_holding (GstPlugFormatEnc *self)
{
  g_autoptr (GError) error = NULL;
  GFileIOStream *spool = NULL;
  gboolean seekable = gst_plug_peer_can_seek_bytes (self->srcpad);

  GST_DEBUG_OBJECT (self, "the file is long, and the sink %s seek", seekable ? "can" : "cannot");
  self->mode = seekable ? OUTPUT_FLOWING : OUTPUT_SPOOLED;
  if (seekable) {
    push_preamble (self, TRUE);
    return;
  }

  /* The file is deleted while open, so that not even a crash leaves it behind. */
  g_autoptr (GFile) file = g_file_new_tmp ("plug-XXXXXX", &spool, &error);

  self->spool = G_IO_STREAM (spool);
  if (file == NULL || !g_file_delete (file, NULL, &error))
    fail_to_spool (self, &error);
}

static gboolean
drain (gpointer user_data)
{
  GstPlugFormatEnc *self = user_data;
  gsize size = self->writer->out->len;

  if (self->writer->klass->write_preamble == NULL) {
    flush_output (self);
  } else if (size >= (self->mode == OUTPUT_HELD ? MAX_HELD_SIZE : BLOCK_SIZE)) {
    if (self->mode == OUTPUT_HELD)
      stop_holding (self);
    if (self->flow == GST_FLOW_OK)
      flush_output (self);
  }
  return self->flow == GST_FLOW_OK && !GST_PAD_IS_FLUSHING (self->sinkpad);
}

static void
push_spool (GstPlugFormatEnc *self)
{
  g_autoptr (GIOStream) spool = g_steal_pointer (&self->spool);
  g_autoptr (GError) error = NULL;

  g_seekable_seek (G_SEEKABLE (spool), 0, G_SEEK_SET, NULL, &error);
  while (error == NULL && self->flow == GST_FLOW_OK) {
    g_autoptr (GBytes) block =
        g_input_stream_read_bytes (g_io_stream_get_input_stream (spool), BLOCK_SIZE, NULL, &error);

    if (block == NULL || g_bytes_get_size (block) == 0)
      break;
    push (self, gst_buffer_new_wrapped_bytes (block));
  }
  if (error != NULL)
    fail_to_spool (self, &error);
}

static void
on_warning (gpointer user_data, const char *message)
{
  GST_ELEMENT_WARNING (user_data, STREAM, ENCODE, ("%s", message), (NULL));
}

static gboolean
takes_samples (const GstPlugFormatEnc *self)
{
  return self->writer->klass->write_sample != NULL;
}

/* Gives the writer the input's header. The first time, the union of all its headers goes first. */
static void
describe_input (GstPlugFormatEnc *self)
{
  g_autoptr (GError) error = NULL;

  if (takes_samples (self) != (self->header == NULL)) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("%s",
            self->header == NULL ? "the input has no frames; for samples, name a table"
                                 : "a table is made of samples, but the input has frames"),
        (NULL));
    self->flow = GST_FLOW_ERROR;
  } else if (self->header != NULL) {
    g_autoptr (PlugHeader) all =
        self->writer->header == NULL ? gst_plug_pad_query_union (self->sinkpad) : NULL;

    if ((all != NULL && !plug_writer_set_header (self->writer, all, &error)) ||
        !plug_writer_set_header (self->writer, self->header, &error))
      fail (self, error);
  }
}

static gboolean
ensure_writer (GstPlugFormatEnc *self)
{
  if (self->flow == GST_FLOW_OK && self->writer == NULL) {
    g_autoptr (GHashTable) options = gst_plug_format_element_dup_options (self);
    g_autoptr (GError) error = NULL;

    self->writer =
        plug_format_new_writer (gst_plug_format_element_get_format (self), options, &error);
    if (self->writer == NULL) {
      fail (self, error);
      return FALSE;
    }
    self->writer->drain = drain;
    plug_writer_start (self->writer, on_warning, self);
    describe_input (self);
    gst_plug_format_element_warn_of_ignored (self, self->writer->ignored_options);

    /* The empty buffer lets the sink preroll while the real bytes are held back. */
    go_to_file_start (self);
    push (self, gst_buffer_new ());
  }
  return self->flow == GST_FLOW_OK;
}

static void
write_frame (GstPlugFormatEnc *self, GstClockTime pts, GstClockTime duration, const float *values)
{
  g_autoptr (GError) error = NULL;
  guint64 time = self->next_time;

  if (!GST_CLOCK_TIME_IS_VALID (duration))
    duration = plug_header_frame_duration (self->header);
  if (GST_CLOCK_TIME_IS_VALID (pts)) {
    guint64 start, stop;

    if (!gst_segment_clip (&self->segment, GST_FORMAT_TIME, pts, pts + duration, &start, &stop))
      return;

    /* An offset can put the start of the frame, or all of it, before the take's. */
    time = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, start);
    guint64 end = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, stop);

    if (!GST_CLOCK_TIME_IS_VALID (end) || (!GST_CLOCK_TIME_IS_VALID (time) && end == 0))
      return;
    if (!GST_CLOCK_TIME_IS_VALID (time))
      time = 0;
    else
      self->writer->trimmed = GST_CLOCK_DIFF (
          time, gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, start));
    duration = end - time;
  }
  self->next_time = time + duration;
  if (plug_writer_add_frame (self->writer, time, duration, values, &error))
    drain (self);
  else
    fail (self, error);
}

static void
write_sample (GstPlugFormatEnc *self, GstClockTime pts, const GstMapInfo *map)
{
  g_autoptr (GError) error = NULL;
  guint64 time = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, pts);

  G_STATIC_ASSERT (PLUG_NO_TIME == GST_CLOCK_TIME_NONE);
  if (GST_CLOCK_TIME_IS_VALID (pts) && !GST_CLOCK_TIME_IS_VALID (time))
    time = PLUG_OUTSIDE_TAKE;
  if (self->writer->klass->write_sample (self->writer, time, map->data, map->size, &error))
    drain (self);
  else
    fail (self, error);
}

static GstFlowReturn
gst_plug_format_enc_chain (GstPad *pad, GstObject *parent, GstBuffer *input)
{
  GstPlugFormatEnc *self = (GstPlugFormatEnc *) parent;
  g_autoptr (GstBuffer) buffer = input;
  GstMapInfo map;

  if (!ensure_writer (self))
    return self->flow;
  if (takes_samples (self) ? !gst_buffer_map (buffer, &map, GST_MAP_READ)
                           : !gst_plug_frame_map (GST_ELEMENT (self), self->header, buffer, &map))
    return GST_FLOW_ERROR;

  /* A frame with no values maps to NULL, which would be a gap. */
  if (takes_samples (self))
    write_sample (self, GST_BUFFER_PTS (buffer), &map);
  else
    write_frame (self, GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer),
        map.size > 0 ? (const float *) map.data : self->header->defaults);
  gst_buffer_unmap (buffer, &map);
  return self->flow;
}

static gboolean
handle_gap (GstPlugFormatEnc *self, GstEvent *event)
{
  GstClockTime pts, duration;

  /* A stream that has not begun has no file yet, but its sink need not wait. */
  if (!gst_pad_has_current_caps (self->sinkpad))
    return gst_pad_push_event (self->srcpad, gst_event_ref (event));

  gst_event_parse_gap (event, &pts, &duration);
  if (ensure_writer (self) && !takes_samples (self) && !gst_plug_event_is_filler (event))
    write_frame (self, pts, duration, NULL);
  return self->flow == GST_FLOW_OK;
}

/* An error is returned for the next buffer, since a sticky event that is refused is sent again. */
static void
handle_caps (GstPlugFormatEnc *self, GstEvent *event)
{
  g_autoptr (GstCaps) file_caps = gst_pad_get_pad_template_caps (self->srcpad);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (file_caps));
  g_clear_pointer (&self->header, plug_header_unref);
  if (!gst_structure_has_name (gst_caps_get_structure (caps, 0), GST_PLUME_SAMPLE)) {
    self->header = gst_plug_accept_header (GST_ELEMENT (self), caps);
    if (self->header == NULL)
      self->flow = GST_FLOW_ERROR;
  }
  if (self->flow == GST_FLOW_OK && self->writer != NULL)
    describe_input (self);
}

static void
finish_file (GstPlugFormatEnc *self)
{
  g_autoptr (GError) error = NULL;

  if (!ensure_writer (self))
    return;
  if (!plug_writer_finish (self->writer, &error)) {
    fail (self, error);
    return;
  }

  if (self->mode != OUTPUT_FLOWING)
    push_preamble (self, FALSE);
  if (self->spool != NULL)
    push_spool (self);
  flush_output (self);
  if (self->mode == OUTPUT_FLOWING) {
    go_to_file_start (self);
    push_preamble (self, TRUE);
  }
}

static void
handle_eos (GstPlugFormatEnc *self)
{
  GstFlowReturn before = self->flow;

  if (gst_pad_has_current_caps (self->sinkpad))
    finish_file (self);
  if (before == GST_FLOW_OK && self->flow == GST_FLOW_NOT_LINKED)
    GST_ELEMENT_FLOW_ERROR (self, self->flow);
}

static void
forget_file (GstPlugFormatEnc *self)
{
  g_clear_pointer (&self->writer, plug_writer_free);
  g_clear_object (&self->spool);
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->next_time = 0;
  self->flow = GST_FLOW_OK;
  self->mode = OUTPUT_HELD;
}

static gboolean
gst_plug_format_enc_sink_event (GstPad *pad, GstObject *parent, GstEvent *input)
{
  GstPlugFormatEnc *self = (GstPlugFormatEnc *) parent;
  g_autoptr (GstEvent) event = input;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      handle_caps (self, event);
      return TRUE;
    case GST_EVENT_GAP:
      return handle_gap (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      if (self->segment.format != GST_FORMAT_TIME)
        gst_segment_init (&self->segment, GST_FORMAT_TIME);
      return TRUE;
    case GST_EVENT_EOS:
      handle_eos (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      forget_file (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static void
gst_plug_format_enc_reset (GstPlugFormatElement *element)
{
  GstPlugFormatEnc *self = (GstPlugFormatEnc *) element;

  forget_file (self);
  g_clear_pointer (&self->header, plug_header_unref);
}

/* A format's pad templates are not known before this. */
static void
gst_plug_format_enc_constructed (GObject *object)
{
  GstPlugFormatEnc *self = (GstPlugFormatEnc *) object;

  G_OBJECT_CLASS (gst_plug_format_enc_parent_class)->constructed (object);
  self->sinkpad =
      gst_plug_add_sink_pad (self, gst_plug_format_enc_chain, gst_plug_format_enc_sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_use_fixed_caps (self->srcpad);
}

static void
gst_plug_format_enc_class_init (GstPlugFormatEncClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (gst_plug_format_enc_debug, "plugformatenc", 0, "Animation file writers");
  G_OBJECT_CLASS (klass)->constructed = gst_plug_format_enc_constructed;
  klass->reset = gst_plug_format_enc_reset;
}

static void
gst_plug_format_enc_init (GstPlugFormatEnc *self)
{
  forget_file (self);
}
