#include "formats/csv/rows.h"

#include "base/wire.h"
#include "formats/csv/columns.h"
#include "formats/csv/conventions.h"

#include <float.h>
#include <math.h>

/* Past this a float cannot hold every whole number. */
#define EXACT_WHOLE_RANGE (1 << FLT_MANT_DIG)

void
plug_csv_rows_begin (PlugCsvRows *rows, PlugHeader *header)
{
  rows->header = plug_header_ref (header);
  rows->frame = g_new0 (float, header->n_values + 1);
}

void
plug_csv_rows_clear (PlugCsvRows *rows)
{
  g_clear_pointer (&rows->heading.names, g_ptr_array_unref);
  g_clear_pointer (&rows->header, plug_header_unref);
  g_clear_pointer (&rows->targets, g_free);
  g_clear_pointer (&rows->frame, g_free);
  g_clear_error (&rows->short_row);
}

static gboolean
is_short (const PlugCsvRows *rows, const GPtrArray *cells)
{
  double count = 0;
  char mark;
  gboolean has_no_face = rows->count_column >= 0 &&
      plug_csv_width (cells) == (guint) rows->count_column + 1 &&
      plug_csv_parse_cell (cells->pdata[rows->count_column], &count, &mark) == PLUG_CELL_NUMBER &&
      count == 0;

  return cells->len < plug_csv_width (rows->heading.names) && !has_no_face;
}

static PlugExcerpt
name_column (const PlugCsvRows *rows, guint column)
{
  return plug_excerpt (plug_csv_cell (rows->heading.names, column), -1);
}

/* As in "1,234", which may be a little over one, or over a thousand. */
static gboolean
may_group_thousands (const char *cell)
{
  const char *digits = cell + (*cell == '-');
  gsize n_leading = strspn (digits, "0123456789");

  return *digits != '0' && n_leading >= 1 && n_leading <= 3 && strlen (digits + n_leading) == 4;
}

/* With both marks in one table, one of them would be grouping thousands. */
static gboolean
check_mark (PlugCsvRows *rows, const char *cell, char mark, GError **error)
{
  if (rows->mark == 0) {
    rows->mark = mark;
    rows->mark_line = rows->reader->line;
  }
  if (mark != rows->mark)
    return plug_reader_fail (rows->reader, error, PLUG_ERROR_INVALID,
        "%s has a '%c', but line %" G_GUINT64_FORMAT " has '%c' as its decimal mark; save the "
        "table with one mark and no thousands separators",
        plug_excerpt (cell, -1).text, mark, rows->mark_line, rows->mark);
  rows->mark_is_sure |= (mark == ',') == (rows->heading.delimiter == ';') ||
      (mark == '.' && rows->heading.delimiter == '\t') || !may_group_thousands (cell);
  return TRUE;
}

static gboolean
check_large (PlugCsvRows *rows, guint column, const char *cell, double value, GError **error)
{
  if (isinf (value) && strpbrk (cell, "iI") != NULL)
    return TRUE;
  if (isinf ((float) value))
    return plug_reader_fail (rows->reader, error, PLUG_ERROR_INVALID,
        "%s in the column %s is too large for a float32", plug_excerpt (cell, -1).text,
        name_column (rows, column).text);
  if (!rows->lost_digits && (float) value != value && strpbrk (cell, "eE") == NULL) {
    plug_reader_warn (rows->reader,
        "line %" G_GUINT64_FORMAT ": %s in the column %s is rounded, since values are float32",
        rows->reader->line, plug_excerpt (cell, -1).text, name_column (rows, column).text);
    rows->lost_digits = TRUE;
  }
  return TRUE;
}

static gboolean
read_value (PlugCsvRows *rows, guint column, const char *cell, GError **error)
{
  float *target = &rows->frame[rows->targets[column]];
  double value;
  char mark;
  PlugCellKind kind = plug_csv_parse_cell (cell, &value, &mark);

  if (kind == PLUG_CELL_TEXT)
    return plug_reader_fail (rows->reader, error, PLUG_ERROR_INVALID,
        "%s in the column %s is not a number%s", plug_excerpt (cell, -1).text,
        name_column (rows, column).text,
        g_ascii_isdigit (cell[*cell == '-']) ? "; save it with no units or thousands separators"
                                             : "");
  if (kind == PLUG_CELL_EMPTY) {
    *target = plug_float_from_bits (PLUG_CSV_EMPTY_BITS);
    return TRUE;
  }
  if (G_UNLIKELY (mark != 0 && (mark != rows->mark || !rows->mark_is_sure)) &&
      !check_mark (rows, cell, mark, error))
    return FALSE;
  if (G_UNLIKELY (fabs (value) > EXACT_WHOLE_RANGE) &&
      !check_large (rows, column, cell, value, error))
    return FALSE;
  *target = (float) value;
  rows->is_gap = FALSE;
  return TRUE;
}

static gboolean
read_values (PlugCsvRows *rows, const GPtrArray *cells, GError **error)
{
  guint n_columns = rows->heading.names->len;

  rows->is_gap = TRUE;
  for (guint i = 0; i < MAX (cells->len, n_columns); i++) {
    const char *cell = plug_csv_cell (cells, i);
    int target = i < n_columns ? rows->targets[i] : PLUG_COLUMN_UNUSED;

    if (target >= 0 && !read_value (rows, i, cell, error))
      return FALSE;
    if (target == PLUG_COLUMN_UNUSED && *cell != '\0')
      return plug_reader_fail (rows->reader, error, PLUG_ERROR_INVALID,
          "cell %u, %s, has no heading%s", i + 1, plug_excerpt (cell, -1).text,
          rows->heading.delimiter == ',' ? "; with decimal commas, separate cells by semicolons"
                                         : "");
  }
  return TRUE;
}

static void
emit_waiting (PlugCsvRows *rows, guint64 duration)
{
  if (rows->is_waiting && rows->is_gap)
    plug_reader_emit_gap (rows->reader, rows->time, duration);
  else if (rows->is_waiting)
    plug_reader_emit_frame (rows->reader, rows->time, duration, rows->frame);
}

gboolean
plug_csv_rows_add (PlugCsvRows *rows, const GPtrArray *cells, GError **error)
{
  const char *cell = plug_csv_cell (cells, (guint) rows->heading.time_column);
  const char *mark = rows->times.kind == PLUG_TIME_NUMBER ? strpbrk (cell, ".,") : NULL;
  guint64 time;

  if (rows->short_row != NULL) {
    g_propagate_error (error, g_steal_pointer (&rows->short_row));
    return FALSE;
  }
  if (is_short (rows, cells)) {
    plug_reader_set_error (rows->reader, &rows->short_row, PLUG_ERROR_INVALID,
        "the row has %u of the heading's %u cells", cells->len,
        plug_csv_width (rows->heading.names));
    return TRUE;
  }
  if (!plug_csv_times_next (&rows->times, rows->reader, cell, &time, error) ||
      (mark != NULL && !check_mark (rows, cell, *mark, error)))
    return FALSE;

  emit_waiting (rows, time - rows->time);
  rows->is_waiting = TRUE;
  rows->time = time;
  return read_values (rows, cells, error);
}

void
plug_csv_rows_finish (PlugCsvRows *rows)
{
  if (rows->short_row != NULL)
    plug_reader_warn (rows->reader,
        "%s; as it is the last, it is taken to be cut short and left out",
        rows->short_row->message);
  if (rows->mark != 0 && !rows->mark_is_sure)
    plug_reader_warn (rows->reader,
        "line %" G_GUINT64_FORMAT ": the '%c' in numbers is read as a decimal mark, though it "
        "could be grouping thousands",
        rows->mark_line, rows->mark);
  emit_waiting (rows, plug_header_frame_duration (rows->header));
}
