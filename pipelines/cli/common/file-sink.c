#include "common/file-sink.h"

#include "common/disk.h"

#include <errno.h>
#include <gst/base/gstbasesink.h>
#include <unistd.h>

/* Smaller buffers, such as rows of text, are gathered into writes of this size. */
#define WRITE_SIZE (64 << 10)

G_DECLARE_FINAL_TYPE (CliFileSink, cli_file_sink, CLI, FILE_SINK, GstBaseSink)

struct _CliFileSink {
  GstBaseSink parent;
  int fd;
  gboolean may_seek;
  GByteArray *gathered;
  atomic_bool is_unlocked;
};

G_DEFINE_FINAL_TYPE (CliFileSink, cli_file_sink, GST_TYPE_BASE_SINK)

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

static gboolean
write_gathered (CliFileSink *self)
{
  if (!cli_write_all (self->fd, self->gathered->data, self->gathered->len, &self->is_unlocked))
    return FALSE;
  g_byte_array_set_size (self->gathered, 0);
  return TRUE;
}

static gboolean
write_bytes (CliFileSink *self, const guint8 *data, gsize size)
{
  if (self->gathered->len + size > WRITE_SIZE && !write_gathered (self))
    return FALSE;
  if (size > WRITE_SIZE)
    return cli_write_all (self->fd, data, size, &self->is_unlocked);
  g_byte_array_append (self->gathered, data, size);
  return TRUE;
}

/* Reports errno. */
static GstFlowReturn
fail (CliFileSink *self)
{
  int number = errno;

  if (number == ECANCELED)
    return GST_FLOW_FLUSHING;
  /* What is behind standard output need not be a disk. */
  if (number == ENOSPC && self->fd != STDOUT_FILENO)
    GST_ELEMENT_ERROR (
        self, RESOURCE, NO_SPACE_LEFT, ("cannot write: %s", g_strerror (number)), (NULL));
  else
    GST_ELEMENT_ERROR (self, RESOURCE, WRITE, ("cannot write: %s", g_strerror (number)), (NULL));
  return GST_FLOW_ERROR;
}

static GstFlowReturn
cli_file_sink_render (GstBaseSink *sink, GstBuffer *buffer)
{
  CliFileSink *self = CLI_FILE_SINK (sink);
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    errno = ENOMEM;
    return fail (self);
  }

  gboolean is_written = write_bytes (self, map.data, map.size);

  if (is_written && GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_SYNC_AFTER))
    is_written = write_gathered (self) && cli_sync_file (self->fd);

  GstFlowReturn flow = is_written ? GST_FLOW_OK : fail (self);

  gst_buffer_unmap (buffer, &map);
  return flow;
}

static gboolean
follow_segment (CliFileSink *self, GstEvent *event)
{
  const GstSegment *segment = NULL;

  gst_event_parse_segment (event, &segment);
  return !self->may_seek || segment->format != GST_FORMAT_BYTES ||
      (write_gathered (self) && lseek (self->fd, (off_t) segment->start, SEEK_SET) >= 0);
}

static gboolean
cli_file_sink_event (GstBaseSink *sink, GstEvent *event)
{
  CliFileSink *self = CLI_FILE_SINK (sink);

  if ((GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT && !follow_segment (self, event)) ||
      (GST_EVENT_TYPE (event) == GST_EVENT_EOS && !write_gathered (self))) {
    fail (self);
    gst_event_unref (event);
    return FALSE;
  }
  return GST_BASE_SINK_CLASS (cli_file_sink_parent_class)->event (sink, event);
}

static gboolean
cli_file_sink_query (GstBaseSink *sink, GstQuery *query)
{
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (query) != GST_QUERY_SEEKING)
    return GST_BASE_SINK_CLASS (cli_file_sink_parent_class)->query (sink, query);
  gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  gst_query_set_seeking (
      query, format, format == GST_FORMAT_BYTES && CLI_FILE_SINK (sink)->may_seek, 0, -1);
  return TRUE;
}

static gboolean
cli_file_sink_unlock (GstBaseSink *sink)
{
  CLI_FILE_SINK (sink)->is_unlocked = TRUE;
  return TRUE;
}

static gboolean
cli_file_sink_unlock_stop (GstBaseSink *sink)
{
  CLI_FILE_SINK (sink)->is_unlocked = FALSE;
  return TRUE;
}

static void
cli_file_sink_finalize (GObject *object)
{
  g_byte_array_unref (CLI_FILE_SINK (object)->gathered);
  G_OBJECT_CLASS (cli_file_sink_parent_class)->finalize (object);
}

static void
cli_file_sink_class_init (CliFileSinkClass *class)
{
  GstBaseSinkClass *sink_class = GST_BASE_SINK_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = cli_file_sink_finalize;
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (class), &sink_template);
  sink_class->render = cli_file_sink_render;
  sink_class->event = cli_file_sink_event;
  sink_class->query = cli_file_sink_query;
  sink_class->unlock = cli_file_sink_unlock;
  sink_class->unlock_stop = cli_file_sink_unlock_stop;
}

static void
cli_file_sink_init (CliFileSink *self)
{
  self->gathered = g_byte_array_new ();
}

GstElement *
cli_file_sink_new (int fd, gboolean may_seek)
{
  CliFileSink *self = g_object_new (
      cli_file_sink_get_type (), "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, NULL);

  self->fd = fd;
  self->may_seek = may_seek;
  return GST_ELEMENT (self);
}
