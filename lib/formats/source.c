#include "formats/source.h"

#include "base/containers.h"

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
  stream->end = stream->time_reference = PLUG_NO_TIME;
  g_ptr_array_add (source->streams, stream);
  return stream;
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
  return reader->source->klass->next (reader, error);
}
