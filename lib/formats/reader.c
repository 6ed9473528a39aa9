#include "formats/reader.h"

#include "base/error.h"

gpointer
plug_reader_new (const PlugReaderClass *klass)
{
  PlugReader *reader = g_malloc0 (klass->size);

  reader->klass = klass;
  reader->text = plug_text_new ();
  return reader;
}

void
plug_reader_free (PlugReader *reader)
{
  reader->klass->clear (reader);
  plug_text_free (reader->text);
  g_free (reader->name);
  g_free (reader);
}

void
plug_reader_start (
    PlugReader *reader, const char *name, const PlugReaderOutput *output, gpointer user_data)
{
  reader->name = g_strdup (name);
  reader->output = output;
  reader->user_data = user_data;
}

static gboolean
take_line (gpointer user_data, const PlugLine *line, GError **error)
{
  PlugReader *reader = user_data;

  if (reader->stopped)
    return TRUE;
  reader->line = line->number;
  if (line->is_first_not_unicode)
    plug_reader_warn (reader,
        "line %" G_GUINT64_FORMAT " is not UTF-8, so it is read as Western European text "
        "(Windows-1252); if names look wrong, save the file as UTF-8",
        line->number);
  return reader->klass->read_line (reader, line->text, line->length, error);
}

gboolean
plug_reader_push (PlugReader *reader, const void *data, gsize size, GError **error)
{
  return plug_text_push (reader->text, data, size, take_line, reader, error);
}

gboolean
plug_reader_finish (PlugReader *reader, GError **error)
{
  if (!plug_text_finish (reader->text, take_line, reader, error))
    return FALSE;
  if (reader->stopped)
    return TRUE;
  if (reader->line == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");
  return reader->klass->finish (reader, error);
}

void
plug_reader_emit_header (PlugReader *reader, PlugHeader *header)
{
  reader->output->header (reader->user_data, header);
}

void
plug_reader_emit_frame (PlugReader *reader, guint64 time, guint64 duration, const float *values)
{
  if (!reader->stopped)
    reader->output->frame (reader->user_data, time, duration, values);
}

void
plug_reader_emit_gap (PlugReader *reader, guint64 time, guint64 duration)
{
  plug_reader_emit_frame (reader, time, duration, NULL);
}

void
plug_reader_warn (PlugReader *reader, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  reader->output->warning (reader->user_data, message);
}

void
plug_reader_note (PlugReader *reader, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  reader->output->note (reader->user_data, message);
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
