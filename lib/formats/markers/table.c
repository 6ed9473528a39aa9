#include "formats/markers/table.h"

#include "base/limits.h"
#include "formats/length-unit.h"
#include "formats/notes.h"
#include "formats/options.h"

#include <string.h>

gboolean
plug_marker_split (char *text, char delimiter, GPtrArray *cells)
{
  if (delimiter != ' ')
    return plug_csv_split (text, delimiter, cells);

  char *rest = NULL;

  g_ptr_array_set_size (cells, 0);
  for (char *cell = strtok_r (text, " \t", &rest); cell != NULL && cells->len <= PLUG_MAX_VALUES;
       cell = strtok_r (NULL, " \t", &rest))
    g_ptr_array_add (cells, cell);
  return cells->len <= PLUG_MAX_VALUES;
}

GPtrArray *
plug_marker_file_dup_heading (PlugMarkerFile *file, guint record)
{
  GPtrArray *cells = g_ptr_array_new ();

  if (record < file->records->len) {
    const PlugCsvRecord *line = &g_array_index (file->records, PlugCsvRecord, record);

    file->reader->line = line->line;
    plug_marker_split (g_string_chunk_insert (file->strings, line->text), file->delimiter, cells);
  }
  return cells;
}

void
plug_marker_file_keep_titles (PlugMarkerFile *file, guint end, const char *key)
{
  g_autoptr (PlugNotes) notes = plug_notes_new ();

  for (guint i = 0; i < end; i++) {
    const PlugCsvRecord *record = &g_array_index (file->records, PlugCsvRecord, i);

    if (record->text[0] == '#' || !plug_csv_is_blank (record->text))
      plug_notes_add (notes, record->line, record->text);
  }

  g_autofree char *text = plug_notes_finish (notes, file->reader, key);

  if (text != NULL)
    g_hash_table_insert (
        file->metadata, (gpointer) key, g_string_chunk_insert (file->strings, text));
  plug_notes_warn_of_left_out (notes, file->reader);
}

gboolean
plug_marker_file_is_row (const PlugMarkerFile *file, guint record)
{
  if (record >= file->records->len)
    return FALSE;

  const char *text = g_array_index (file->records, PlugCsvRecord, record).text;

  text += strspn (text, " \"-");
  return g_ascii_isdigit (*text);
}

PlugMarkerTable *
plug_marker_file_add_table (PlugMarkerFile *file, guint heading, guint n_columns)
{
  PlugMarkerTable *table = g_new (PlugMarkerTable, 1);

  *table = (PlugMarkerTable){
    .heading = heading,
    .first_row = heading + 1,
    .end_row = file->records->len,
    .columns = g_array_new (FALSE, TRUE, sizeof (PlugMarkerColumn)),
  };
  /* Every dialect begins with two columns that give the time. */
  g_array_set_size (table->columns, MAX (n_columns, 2));
  plug_marker_table_column (table, 0)->role = PLUG_MARKER_PASSED_OVER;
  plug_marker_table_column (table, 1)->role = PLUG_MARKER_PASSED_OVER;
  g_ptr_array_add (file->tables, table);
  return table;
}

void
plug_marker_table_free (PlugMarkerTable *table)
{
  g_array_unref (table->columns);
  g_free (table);
}

gboolean
plug_marker_file_parse_rate (
    const PlugMarkerFile *file, const char *cell, PlugRate *rate, GError **error)
{
  g_autofree char *number = g_strdelimit (g_strdup (cell), ",", '.');

  return plug_parse_rate_option ("", number, rate, NULL) ||
      plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
          "%s is not a number of frames a second", plug_excerpt (cell, -1).text);
}

gboolean
plug_marker_file_check_unit (const PlugMarkerFile *file, const char *unit, GError **error)
{
  return plug_length_unit_size (unit) > 0 ||
      plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
          "%s is not a unit of length, such as mm or m", plug_excerpt (unit, -1).text);
}
