#include "codec/exact/rows/cells.h"

#include "codec/exact/lines.h"

#define SURVEY_SIZE (64 << 10)

enum {
  BODY,
  BLANK, /* any number of these may stand around a delimiter, or in its place */
  DELIMITER,
  LINE_END,
};

/* Where a comma is the decimal point, it stands between digits, and no cell has two. */
static gboolean
has_decimal_comma (const guint8 *text, gsize size)
{
  gssize lead = 0;
  gboolean has_mark = FALSE;

  for (gsize i = 1; i + 1 < MIN (size, SURVEY_SIZE); i++) {
    gboolean is_inside = g_ascii_isdigit (text[i - 1]) && g_ascii_isdigit (text[i + 1]);

    if (text[i] == ',')
      lead += has_mark ? -4 : is_inside;
    else if (text[i] == '.' && is_inside)
      lead -= 1;
    has_mark = text[i] == ',' || (has_mark && text[i] > ' ' && strchr (";|\"", text[i]) == NULL);
  }
  return lead > 0;
}

static void
classify (guint8 *classes, const char *characters, guint8 class)
{
  for (; *characters != '\0'; characters++)
    classes[(guint8) *characters] = class;
}

static guint32
skip (const guint8 *text, guint32 at, guint32 end, const guint8 *classes, guint8 class)
{
  while (at < end && classes[text[at]] == class)
    at++;
  return at;
}

/* @last_cells has the place of each column's last cell. */
static void
add_cell (PlugCellTable *table, guint32 *last_cells, guint column, guint32 start, guint32 end)
{
  PlugCell cell = { .start = start, .size = end - start };
  guint32 place = table->cells->len;

  if (column == table->first_cells->len) {
    g_array_append_val (table->first_cells, place);
  } else {
    PlugCell *last = &g_array_index (table->cells, PlugCell, last_cells[column]);

    last->next = place;
    cell.is_same = last->size == cell.size &&
        memcmp (table->text + last->start, table->text + start, cell.size) == 0;
  }
  last_cells[column] = place;
  g_array_append_val (table->cells, cell);
}

static gboolean
split_row (PlugCellTable *table, PlugRow *row, const guint8 *classes, guint32 *last_cells)
{
  const guint8 *text = table->text;

  for (guint32 at = row->start;; row->n_cells++) {
    at = skip (text, at, row->end, classes, BLANK);
    if (at == row->end || classes[text[at]] == LINE_END)
      return TRUE;
    if (row->n_cells == PLUG_MAX_COLUMNS || table->cells->len == PLUG_MAX_CELLS)
      return FALSE;
    if (row->n_cells > 0 && classes[text[at]] == DELIMITER)
      at = skip (text, at + 1, row->end, classes, BLANK);

    guint32 end = skip (text, at, row->end, classes, BODY);

    add_cell (table, last_cells, row->n_cells, at, end);
    at = end;
  }
}

PlugCellTable *
plug_cell_table_new (const guint8 *text, gsize size)
{
  g_autoptr (PlugCellTable) table = g_new0 (PlugCellTable, 1);
  g_autoptr (PlugLineSet) lines = plug_line_set_new ();
  g_autofree guint32 *last_cells = g_new0 (guint32, PLUG_MAX_COLUMNS);
  guint8 classes[256] = { BODY };

  table->text = text;
  table->rows = g_array_new (FALSE, FALSE, sizeof (PlugRow));
  table->cells = g_array_new (FALSE, FALSE, sizeof (PlugCell));
  table->first_cells = g_array_new (FALSE, FALSE, sizeof (guint32));
  table->has_comma = has_decimal_comma (text, size);

  /* Brackets and quotes free the numbers of JSON, and colons and Z those of a time. */
  classify (classes, " \"'[](){}Z", BLANK);
  classify (classes, table->has_comma ? ";:|\t" : ",;:|\t", DELIMITER);
  classify (classes, "\r\n", LINE_END);
  for (gsize at = 0, length; at < size; at += length) {
    length = plug_line_size (text + at, size - at);

    PlugRow row = { (guint32) at, (guint32) (at + length), table->cells->len,
      .distance = plug_line_set_add (lines, text + at, length) };

    if (table->rows->len == PLUG_MAX_CELLS ||
        (row.distance == 0 && !split_row (table, &row, classes, last_cells)))
      return NULL;
    g_array_append_val (table->rows, row);
  }
  return g_steal_pointer (&table);
}

void
plug_cell_table_free (PlugCellTable *table)
{
  g_array_unref (table->rows);
  g_array_unref (table->cells);
  g_array_unref (table->first_cells);
  g_free (table);
}
