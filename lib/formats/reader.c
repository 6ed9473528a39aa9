#include "formats/reader.h"

#include "base/error.h"
#include "base/units.h"
#include "formats/number.h"

#include <string.h>

static gboolean
read_line (gpointer user_data, char *line, gsize length, guint64 number, GError **error)
{
  PlugReader *reader = user_data;

  if (reader->stopped)
    return TRUE;
  if (number == 1 && plug_text_has_mark (reader->text))
    plug_reader_ignore_option (reader, "encoding", "its byte order mark states the encoding");
  reader->line = number;
  reader->n_rows +=
      line[strspn (line, " \t")] != '\0' || (number == 1 && plug_text_has_mark (reader->text));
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

gboolean
plug_reader_lose_rows (PlugReader *reader, guint64 n_rows, GError **error)
{
  if (reader->stopped)
    return TRUE;
  if (reader->row_hooks == NULL || !plug_text_is_between_lines (reader->text))
    return plug_fail (error, PLUG_ERROR_INVALID,
        "part of it is lost to damage, and in this format nothing after that can be read");
  if (n_rows != PLUG_ALL_ROWS && n_rows > G_MAXINT)
    return plug_fail (error, PLUG_ERROR_LIMIT, "more rows are lost than a take can have");
  if (!reader->row_hooks->lose (reader, n_rows, error))
    return FALSE;
  if (n_rows != PLUG_ALL_ROWS) {
    plug_text_skip (reader->text, (gint64) n_rows);
    reader->n_rows += n_rows;
  }
  return TRUE;
}

gboolean
plug_reader_find_row (PlugReader *reader, guint64 time, guint64 *first, guint64 *row)
{
  return reader->row_hooks != NULL && reader->row_hooks->find != NULL &&
      plug_text_has_plain_line_ends (reader->text) &&
      reader->row_hooks->find (reader, time, first, row);
}

void
plug_reader_go_to_row (PlugReader *reader, guint64 row)
{
  plug_text_skip (reader->text, (gint64) row - (gint64) reader->n_rows);
  reader->n_rows = row;
  reader->row_hooks->go_to (reader, row);
}

char *
plug_loss_describe (const char *what, guint64 start, guint64 end)
{
  return g_strdup_printf ("it is damaged: the %s from %s s to %s s is lost", what,
      plug_number_text ("%.3f", (double) start / PLUG_SECOND).text,
      plug_number_text ("%.3f", (double) end / PLUG_SECOND).text);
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
plug_reader_emit_loss (PlugReader *reader, guint64 start, guint64 end)
{
  if (!reader->stopped)
    reader->on_loss (reader->user_data, reader->stream, start, end);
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
plug_reader_warn_of_lost_rows (PlugReader *reader, guint64 n_rows)
{
  if (n_rows == PLUG_ALL_ROWS)
    plug_reader_warn (
        reader, "it is damaged: all rows after line %" G_GUINT64_FORMAT " are lost", reader->line);
  else
    plug_reader_warn (reader,
        "it is damaged: the %" G_GUINT64_FORMAT " rows after line %" G_GUINT64_FORMAT
        " are lost, and leave a gap",
        n_rows, reader->line);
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
