#include "formats/reader.h"

#include "base/error.h"

static gboolean
read_line (gpointer user_data, char *line, gsize length, guint64 number, GError **error)
{
  PlugReader *reader = user_data;

  if (reader->stopped)
    return TRUE;
  if (number == 1 && plug_text_has_mark (reader->text))
    plug_reader_ignore_option (reader, "encoding", "its byte order mark states the encoding");
  reader->line = number;
  return reader->klass->read_line (reader, line, length, error);
}

gpointer
plug_reader_new (const PlugReaderClass *klass)
{
  PlugReader *reader = g_malloc0 (klass->size);

  reader->klass = klass;
  reader->text = plug_text_new (NULL, read_line, reader);
  reader->ignored_options = g_hash_table_new (g_str_hash, g_str_equal);
  return reader;
}

void
plug_reader_free (PlugReader *reader)
{
  reader->klass->clear (reader);
  plug_text_free (reader->text);
  g_hash_table_unref (reader->ignored_options);
  g_free (reader->name);
  g_free (reader->folder);
  g_free (reader);
}

void
plug_reader_set_options (PlugReader *reader, const PlugReaderOptions *options)
{
  plug_text_free (reader->text);
  reader->text = plug_text_new (options->encoding, read_line, reader);
}

void
plug_reader_set_path (PlugReader *reader, const char *path)
{
  g_free (reader->folder);
  reader->folder = path != NULL ? g_path_get_dirname (path) : NULL;
}

void
plug_reader_start (
    PlugReader *reader, const char *name, const PlugReaderOutput *output, gpointer user_data)
{
  reader->name = g_strdup (name);
  reader->output = output;
  reader->user_data = user_data;
}

gboolean
plug_reader_push (PlugReader *reader, const void *data, gsize size, GError **error)
{
  if (reader->read_bytes != NULL)
    return reader->stopped || reader->read_bytes (reader, data, size, error);
  return plug_text_push (reader->text, data, size, error);
}

gboolean
plug_reader_finish (PlugReader *reader, GError **error)
{
  if (!plug_text_finish (reader->text, error))
    return FALSE;
  if (reader->stopped)
    return TRUE;
  if (reader->line == 0 && reader->read_bytes == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");
  return reader->klass->finish (reader, error);
}

void
plug_reader_ignore_option (PlugReader *reader, const char *name, const char *reason)
{
  g_hash_table_insert (reader->ignored_options, (gpointer) name, (gpointer) reason);
}

void
plug_reader_emit_header (PlugReader *reader, PlugHeader *header)
{
  reader->output->header (reader->user_data, reader->n_streams++, header);
}

void
plug_reader_renew_header (PlugReader *reader, PlugHeader *header)
{
  if (!reader->stopped)
    reader->output->header (reader->user_data, reader->stream, header);
}

void
plug_reader_emit_frame (PlugReader *reader, guint64 time, guint64 duration, const float *values)
{
  if (!reader->stopped)
    reader->output->frame (reader->user_data, reader->stream, time, duration, values);
}

void
plug_reader_report (PlugReader *reader, gboolean is_warning, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  (is_warning ? reader->output->warning : reader->output->note) (reader->user_data, message);
}

void
plug_reader_set_error (
    const PlugReader *reader, GError **error, PlugError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  plug_set_error (error, code, "line %" G_GUINT64_FORMAT ": %s", reader->line, message);
}
