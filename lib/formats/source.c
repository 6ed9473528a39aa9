#include "formats/source.h"

#include "base/containers.h"
#include "base/error.h"

static void
message_clear (gpointer message)
{
  g_free (((PlugMessage *) message)->text);
}

GArray *
plug_messages_new (void)
{
  return plug_array_new (sizeof (PlugMessage), message_clear);
}

void
plug_messages_add (gpointer messages, const char *text, gboolean is_warning)
{
  g_array_append_vals (messages, &(PlugMessage){ g_strdup (text), is_warning }, 1);
}

static void
ignore_message (gpointer user_data, const char *text, gboolean is_warning)
{
}

static void
stream_free (gpointer data)
{
  PlugSourceStream *stream = data;

  g_clear_pointer (&stream->header, plug_header_unref);
  g_ptr_array_unref (stream->setups);
  g_array_unref (stream->losses);
  g_free (stream->name);
  g_free (stream);
}

gpointer
plug_source_new (const PlugSourceClass *klass, const char *format_name)
{
  PlugSource *source = g_malloc0 (klass->size);

  source->klass = klass;
  source->format_name = format_name;
  source->streams = g_ptr_array_new_with_free_func (stream_free);
  return source;
}

void
plug_source_free (PlugSource *source)
{
  g_ptr_array_unref (source->streams);
  source->klass->clear (source);
  g_clear_pointer (&source->exact, plug_exact_file_unref);
  g_free (source);
}

PlugSourceStream *
plug_source_add_stream (PlugSource *source, PlugStreamKind kind, const char *name)
{
  PlugSourceStream *stream = g_new0 (PlugSourceStream, 1);

  stream->kind = kind;
  stream->number = source->streams->len;
  stream->name = g_utf8_make_valid (name, -1);
  stream->setups = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_setup_unref);
  stream->losses = g_array_new (FALSE, FALSE, sizeof (PlugPlmLoss));
  stream->end = stream->time_reference = PLUG_NO_TIME;
  g_ptr_array_add (source->streams, stream);
  return stream;
}

/* A reader that starts or stops within a loss meets only part of it. */
static gboolean
covers (const PlugPlmLoss *loss, guint64 start, guint64 end)
{
  return loss->end == PLUG_NO_TIME ? loss->start == start && end == PLUG_NO_TIME
                                   : loss->start <= start && end <= loss->end;
}

void
plug_source_stream_add_loss (const PlugSourceStream *stream, guint64 start, guint64 end)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GArray *losses = stream->losses;
  guint place = losses->len;

  while (place > 0 && g_array_index (losses, PlugPlmLoss, place - 1).start > start)
    place--;
  if (place == 0 || !covers (&g_array_index (losses, PlugPlmLoss, place - 1), start, end))
    g_array_insert_vals (losses, place, &(PlugPlmLoss){ .start = start, .end = end }, 1);
}

const char *
plug_source_why_ignored (const PlugSource *source, const char *option)
{
  return source->klass->why_ignored != NULL ? source->klass->why_ignored (source, option)
                                            : "it holds no animation";
}

PlugSourceReader *
plug_source_reader_new (PlugSource *source, int stream)
{
  PlugSourceReader *reader = g_malloc0 (source->klass->reader_size);

  reader->source = source;
  reader->report = ignore_message;
  if (source->klass->start_reader != NULL)
    source->klass->start_reader (reader, stream);
  return reader;
}

void
plug_source_reader_free (PlugSourceReader *reader)
{
  if (reader->source->klass->clear_reader != NULL)
    reader->source->klass->clear_reader (reader);
  g_free (reader);
}

PlugPacket *
plug_source_reader_next (PlugSourceReader *reader, GError **error)
{
  if (!reader->has_begun && reader->source->exact != NULL) {
    PLUG_FOR_POINTERS (const char, fault, reader->source->exact->faults)
      reader->report (reader->user_data, fault, TRUE);
  }
  reader->has_begun = TRUE;
  return reader->source->klass->next (reader, error);
}

void
plug_source_reader_seek (PlugSourceReader *reader, guint64 start, guint64 stop)
{
  reader->source->klass->seek (reader, start, stop);
}

gboolean
plug_source_reader_has_ended (const PlugSourceReader *reader, guint stream)
{
  const PlugSourceClass *klass = reader->source->klass;

  return klass->has_ended != NULL && klass->has_ended (reader, stream);
}

static gboolean
measure_stream (PlugSourceReader *reader, PlugSourceStream *stream, GError **error)
{
  GError *failure = NULL;
  PlugPacket *packet = plug_source_reader_next (reader, &failure);

  stream->start = stream->end = packet != NULL ? packet->time : 0;
  if (packet != NULL)
    plug_source_reader_seek (reader, PLUG_MAX_TIME, PLUG_NO_TIME);
  for (; packet != NULL; packet = plug_source_reader_next (reader, &failure)) {
    stream->end = MAX (stream->end, plug_span_end (packet->time, packet->duration));
    plug_packet_free (packet);
  }
  return plug_pass_error (error, &failure);
}

gboolean
plug_source_measure (PlugSource *source, PlugMessageFunc report, gpointer user_data, GError **error)
{
  GError *failure = NULL;

  if (source->plm != NULL)
    return TRUE;
  PLUG_FOR_POINTERS (PlugSourceStream, stream, source->streams) {
    g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, (int) stream->number);

    /* The reader of each stream has the messages of the whole file. */
    if (stream->number == 0 && report != NULL) {
      reader->report = report;
      reader->user_data = user_data;
    }
    measure_stream (reader, stream, failure == NULL ? &failure : NULL);
  }
  return plug_pass_error (error, &failure);
}
