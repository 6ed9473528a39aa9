/* Whole numbers with zeros in front, as ids and counters have them: 007.
 *
 * A column whose cells all have one least width stays numbers, and export pads them again. In any
 * other, such as one with both 007 and 7, the zeros tell values apart, so it becomes text.
 */
#include "formats/csv/conventions.h"
#include "formats/csv/table.h"

typedef struct {
  guint64 record; /* in the spool of cells */
  guint column;
  guint width;
} PaddedCell;

void
plug_csv_table_note_width (PlugCsvTable *table, guint index, const char *cell)
{
  PlugCsvColumn *column = &table->columns[index];
  guint width = (guint) MIN (strlen (cell), PLUG_CSV_MAX_DIGITS);

  column->shortest = column->shortest > 0 ? MIN (column->shortest, width) : width;
  if (!plug_csv_is_padded (cell))
    return;

  PaddedCell padded = { plug_spool_length (table->cells), index, width };

  if (table->padded == NULL)
    table->padded = plug_spool_new (sizeof padded);
  plug_spool_append (table->padded, &padded);
  column->digits = MAX (column->digits, width);
}

static gboolean
needs_text (const PlugCsvColumn *column)
{
  return column->kind == PLUG_COLUMN_NUMBERS && column->digits > column->shortest;
}

gboolean
plug_csv_table_settle_padding (PlugCsvTable *table, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean has_text = FALSE;
  guint64 next = 0;

  for (guint i = 0; i < table->n_columns; i++) {
    if (table->columns[i].has_fractions)
      table->columns[i].digits = 0;
    has_text |= needs_text (&table->columns[i]);
  }
  for (guint64 record = 0; has_text && record < plug_spool_length (table->cells); record++) {
    double *cells = plug_spool_edit (table->cells, record);

    for (guint i = 0; i < table->n_columns; i++) {
      const PaddedCell *padded =
          next < plug_spool_length (table->padded) ? plug_spool_read (table->padded, next) : NULL;
      gboolean is_padded = padded != NULL && padded->record == record && padded->column == i;

      next += is_padded;
      if (!needs_text (&table->columns[i]) || plug_csv_cell_to_label (cells[i]) >= 0)
        continue;
      plug_append_double (g_string_truncate (text, 0), cells[i]);
      plug_csv_pad (text, 0, is_padded ? padded->width : 0);
      if (!plug_csv_table_add_label (table, &table->columns[i], text->str, &cells[i], error))
        return FALSE;
    }
  }
  for (guint i = 0; i < table->n_columns; i++) {
    if (needs_text (&table->columns[i]))
      table->columns[i].kind = PLUG_COLUMN_TEXT;
  }
  return table->padded == NULL || plug_spool_check (table->padded, error);
}
