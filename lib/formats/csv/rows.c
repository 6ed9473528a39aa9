#include "formats/csv/rows.h"

#include "base/error.h"
#include "formats/csv/conventions.h"

#define MAX_SUBJECTS 1000
/* Labels are stored in the header, each with some overhead. */
#define MAX_LABELS_SIZE (16 << 20)
#define LABEL_OVERHEAD 32

/* From here on a double cannot hold every whole number. */
#define EXACT_DOUBLE_RANGE 0x1p53

#define DIGITS "0123456789"

struct _PlugCsvRows {
  PlugCsvTable *table;
  guint width;       /* of the heading */
  double *cells;     /* of the present row */
  GError *short_row; /* only a warning if no row follows, since the file was then cut short */

  GHashTable *subjects; /* indices by their cells, as a row of CSV */
  GString *subject;

  char mark; /* the decimal mark, once one has been seen */
  gboolean mark_is_sure;
  guint64 mark_line;
  PlugExcerpt mark_cell;
};

PlugCsvRows *
plug_csv_rows_new (PlugCsvTable *table)
{
  PlugCsvRows *rows = g_new0 (PlugCsvRows, 1);

  rows->table = table;
  rows->width = plug_csv_width (table->heading.names);
  rows->cells = g_new0 (double, table->n_columns);
  rows->subjects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  rows->subject = g_string_new (NULL);
  if (table->options->decimal_mark != PLUG_MARK_AUTO) {
    rows->mark = table->options->decimal_mark == PLUG_MARK_COMMA ? ',' : '.';
    rows->mark_is_sure = TRUE;
  }
  return rows;
}

void
plug_csv_rows_free (PlugCsvRows *rows)
{
  g_hash_table_unref (rows->subjects);
  g_string_free (rows->subject, TRUE);
  g_clear_error (&rows->short_row);
  g_free (rows->cells);
  g_free (rows);
}

static gboolean
is_short (const PlugCsvRows *rows, const GPtrArray *cells)
{
  int count_column = rows->table->count_column;
  double count = 0;
  char mark;

  if (cells->len >= rows->width)
    return FALSE;
  /* Live Link Face ends a row after the count when no face is in view. */
  return count_column < 0 || plug_csv_width (cells) != (guint) count_column + 1 ||
      plug_csv_parse_cell (cells->pdata[count_column], &count, &mark) != PLUG_CELL_NUMBER ||
      count != 0;
}

/* Whether @separator could be grouping thousands in @cell, as in "1,234". */
static gboolean
may_be_grouped (const char *cell, const char *separator)
{
  const char *digits = cell + (*cell == '-' || *cell == '+');
  const char *first_end = digits + strspn (digits, DIGITS);
  const char *at = first_end;
  gsize length = strlen (separator);

  if (*digits == '0' || first_end == digits || first_end - digits > 3)
    return FALSE;
  while (g_str_has_prefix (at, separator) && strspn (at + length, DIGITS) == 3)
    at += length + 3;
  if (at == first_end)
    return FALSE;
  if ((*at == '.' || *at == ',') && *at != *separator)
    at += 1 + strspn (at + 1, DIGITS);
  return *at == '\0';
}

/* FALSE, changing nothing, unless @cell is a number whose thousands @separator groups. */
static gboolean
remove_separator (char *cell, const char *separator)
{
  char *out = cell;

  if (!may_be_grouped (cell, separator))
    return FALSE;
  for (const char *in = cell; *in != '\0'; *out++ = *in++)
    in += g_str_has_prefix (in, separator) ? strlen (separator) : 0;
  *out = '\0';
  return TRUE;
}

/* Once the user has named the decimal mark, the other one groups thousands. */
static inline void
remove_grouping (const PlugCsvRows *rows, char *cell)
{
  if (G_UNLIKELY (rows->table->options->decimal_mark != PLUG_MARK_AUTO))
    remove_separator (cell, rows->mark == ',' ? "." : ",");
}

/* Spaces and apostrophes are never decimal marks, so they need no option. */
static gboolean
remove_space_grouping (char *cell)
{
  static const char *const separators[] = { " ", "\u00a0", "\u202f", "'", "\u2019" };

  for (guint i = 0; i < G_N_ELEMENTS (separators); i++) {
    if (remove_separator (cell, separators[i]))
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_mark (PlugCsvRows *rows, const char *cell, char mark, GError **error)
{
  const PlugReader *reader = rows->table->reader;
  char delimiter = rows->table->heading.delimiter;

  if (G_LIKELY (mark == 0 || (mark == rows->mark && rows->mark_is_sure)))
    return TRUE;
  if (rows->mark == 0) {
    rows->mark = mark;
    rows->mark_line = reader->line;
    rows->mark_cell = plug_excerpt (cell, -1);
  }
  if (mark != rows->mark && rows->mark_line == 0)
    return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
        "%s has a '%c', but --decimal-mark says '%c'", plug_excerpt (cell, -1).text, mark,
        rows->mark);
  if (mark != rows->mark)
    return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
        "%s has a '%c', but line %" G_GUINT64_FORMAT " has '%c' as its decimal mark; if one of "
        "them groups thousands, name the other with --decimal-mark",
        plug_excerpt (cell, -1).text, mark, rows->mark_line, rows->mark);
  rows->mark_is_sure = (mark == ',') == (delimiter == ';') || (mark == '.' && delimiter == '\t') ||
      !may_be_grouped (cell, mark == ',' ? "," : ".");
  return TRUE;
}

static gboolean
refuse_text (
    const PlugCsvTable *table, const PlugCsvColumn *column, const char *cell, GError **error)
{
  const char *advice = "correct it, or leave the column out with --skip-columns";

  if (may_be_grouped (cell, ",") || may_be_grouped (cell, "."))
    advice = "for thousands separators, give --decimal-mark";
  else if (g_ascii_isdigit (cell[*cell == '-']))
    advice = "save it with no units or thousands separators";
  return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
      "%s in the column %s is not a number; %s", plug_excerpt (cell, -1).text,
      plug_excerpt (column->name, -1).text, advice);
}

/* A column that begins with text such as "#DIV/0!" but is mostly numbers is an error. */
static gboolean
check_mostly_text (const PlugCsvTable *table, const PlugCsvColumn *column, GError **error)
{
  if (column->kind != PLUG_COLUMN_TEXT || column->text_excess > 0)
    return TRUE;
  table->reader->line = column->text_line;
  return refuse_text (table, column, column->labels->pdata[column->text_label], error);
}

gboolean
plug_csv_table_add_label (
    PlugCsvTable *table, PlugCsvColumn *column, const char *text, double *cell, GError **error)
{
  if (column->labels == NULL) {
    column->labels = g_ptr_array_new_with_free_func (g_free);
    column->indices = g_hash_table_new (g_str_hash, g_str_equal);
    g_ptr_array_add (column->labels, g_strdup (""));
  }

  guint label = GPOINTER_TO_UINT (g_hash_table_lookup (column->indices, text));

  if (label == 0) {
    char *copy = g_strdup (text);

    label = column->labels->len;
    g_ptr_array_add (column->labels, copy);
    g_hash_table_insert (column->indices, copy, GUINT_TO_POINTER (label));
    table->labels_size += strlen (text) + LABEL_OVERHEAD;
  }
  *cell = plug_csv_label_to_cell (label);
  if (column->kind == PLUG_COLUMN_TEXT && column->text_line == 0) {
    column->text_line = table->reader->line;
    column->text_label = label;
  }
  return table->labels_size <= MAX_LABELS_SIZE ||
      (check_mostly_text (table, column, error) &&
          plug_reader_fail (table->reader, error, PLUG_ERROR_LIMIT,
              "the column %s takes the table's text past the limit of 16 MiB; leave it out with "
              "--skip-columns",
              plug_excerpt (column->name, -1).text));
}

static gboolean
check_large (const PlugCsvRows *rows, const PlugCsvColumn *column, const char *cell, double value,
    GError **error)
{
  PlugDecimal decimal = { 0 };
  const char *fault = NULL;

  plug_parse_decimal (cell, TRUE, &decimal);
  while (decimal.mantissa % 10 == 0 && decimal.mantissa != 0)
    decimal.mantissa /= 10;
  /* The spellings of infinity have no digits, or a '#'. */
  if (isinf ((float) value) && strpbrk (cell, DIGITS) != NULL && strchr (cell, '#') == NULL)
    fault = "is too large for a float32";
  else if ((double) decimal.mantissa >= EXACT_DOUBLE_RANGE && strpbrk (cell, "eE") == NULL)
    fault = "has more digits than can be kept";
  return fault == NULL ||
      plug_reader_fail (rows->table->reader, error, PLUG_ERROR_INVALID,
          "%s in the column %s %s; leave the column out with --skip-columns",
          plug_excerpt (cell, -1).text, plug_excerpt (column->name, -1).text, fault);
}

/* Sets @is_measured unless the cell is empty. */
static gboolean
read_cell (PlugCsvRows *rows, guint index, char *cell, gboolean *is_measured, GError **error)
{
  PlugCsvColumn *column = &rows->table->columns[index];
  double *value = &rows->cells[index];
  char mark;

  if (column->kind != PLUG_COLUMN_TEXT)
    remove_grouping (rows, cell);

  PlugCellKind kind = plug_csv_parse_cell (cell, value, &mark);

  if (kind == PLUG_CELL_TEXT && column->kind != PLUG_COLUMN_TEXT && remove_space_grouping (cell))
    kind = plug_csv_parse_cell (cell, value, &mark);
  *is_measured |= kind != PLUG_CELL_EMPTY;
  if (G_LIKELY (kind == PLUG_CELL_NUMBER && column->kind != PLUG_COLUMN_TEXT)) {
    if (G_LIKELY (isfinite (*value))) {
      if (G_UNLIKELY (column->metres != 0))
        *value *= column->metres;
      column->kind = PLUG_COLUMN_NUMBERS;
      column->lowest = MIN (column->lowest, *value);
      column->highest = MAX (column->highest, *value);
      column->has_fractions = column->has_fractions || *value != trunc (*value);
      if (!column->has_fractions && column->metres == 0)
        plug_csv_table_note_width (rows->table, index, cell);
    }
    return check_mark (rows, cell, mark, error) &&
        (G_LIKELY (!(fabs (*value) >= EXACT_DOUBLE_RANGE)) ||
            check_large (rows, column, cell, *value, error));
  }

  if (kind == PLUG_CELL_EMPTY && (*cell == '\0' || column->kind == PLUG_COLUMN_NUMBERS)) {
    *value = plug_csv_label_to_cell (0);
    return TRUE;
  }
  if (column->kind == PLUG_COLUMN_NUMBERS ||
      (column->kind == PLUG_COLUMN_EMPTY && kind == PLUG_CELL_TEXT &&
          (may_be_grouped (cell, ",") || (may_be_grouped (cell, ".") && strchr (cell, ',')))))
    return refuse_text (rows->table, column, cell, error);

  /* A word such as "None" is kept too, for a column that proves to be text. */
  if (kind == PLUG_CELL_TEXT)
    column->kind = PLUG_COLUMN_TEXT;
  column->text_excess += (kind == PLUG_CELL_TEXT) -
      (kind == PLUG_CELL_NUMBER && isfinite (*value) && !plug_csv_is_padded (cell));
  return plug_csv_table_add_label (rows->table, column, plug_csv_unguard (cell), value, error);
}

static gboolean
read_cells (PlugCsvRows *rows, const GPtrArray *cells, PlugCsvRow *row, GError **error)
{
  PlugCsvTable *table = rows->table;
  gboolean is_measured = FALSE;

  for (guint i = 0; i < cells->len; i++) {
    char *cell = cells->pdata[i];

    if (i >= table->n_columns && *cell != '\0')
      return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
          "cell %u, %s, has no heading%s", i + 1, plug_excerpt (cell, -1).text,
          table->heading.delimiter == ',' ? "; with decimal commas, separate cells by semicolons"
                                          : "");
    if (i < table->n_columns && table->columns[i].kind != PLUG_COLUMN_IGNORED &&
        !read_cell (rows, i, cell, &is_measured, error))
      return FALSE;
  }
  if (!is_measured)
    return TRUE;

  for (guint i = cells->len; i < table->n_columns; i++)
    rows->cells[i] = plug_csv_label_to_cell (0);
  row->cells = plug_spool_length (table->cells);

  plug_spool_append (table->cells, rows->cells);
  return TRUE;
}

static const char *
describe_wanted_time (const PlugCsvTable *table)
{
  if (table->time_kind == PLUG_TIME_TIMECODE)
    return "a timecode of the form HH:MM:SS:FF";
  if (table->time_kind != PLUG_TIME_NUMBER)
    return "a time like those above it";
  return table->counts_frames
      ? "a frame number"
      : "a time: a number, HH:MM:SS.sss, HH:MM:SS:FF or an ISO 8601 date and time";
}

static gboolean
read_stamp (PlugCsvRows *rows, const GPtrArray *cells, PlugCsvStamp *stamp, GError **error)
{
  const PlugCsvTable *table = rows->table;
  guint column = (guint) table->heading.time_column;

  if (table->time_kind == PLUG_TIME_NONE)
    return TRUE;
  if (column < cells->len)
    remove_grouping (rows, cells->pdata[column]);

  const char *cell = plug_csv_cell (cells, column);

  if (!plug_csv_parse_stamp (cell, table->time_kind, stamp))
    return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID, "%s is not %s",
        plug_excerpt (cell, -1).text, describe_wanted_time (table));
  return table->time_kind != PLUG_TIME_NUMBER || check_mark (rows, cell, stamp->number.mark, error);
}

static const char *
split_cell (const PlugCsvTable *table, const GPtrArray *cells, guint index)
{
  return plug_csv_cell (cells, g_array_index (table->split_columns, guint, index));
}

static gboolean
read_subject (PlugCsvRows *rows, const GPtrArray *cells, guint *subject, GError **error)
{
  PlugCsvTable *table = rows->table;
  gpointer index;

  g_string_truncate (rows->subject, 0);
  for (guint i = 0; i < table->split_columns->len; i++) {
    plug_csv_append_text (g_string_append_c (rows->subject, ','), split_cell (table, cells, i));
  }
  if (!g_hash_table_lookup_extended (rows->subjects, rows->subject->str, NULL, &index)) {
    GString *name = g_string_new (NULL);

    for (guint i = 0; i < table->split_columns->len; i++)
      g_string_append_printf (
          name, "%s%s", i > 0 ? PLUG_CSV_SUBJECT_SEPARATOR : "", split_cell (table, cells, i));
    index = GUINT_TO_POINTER (table->subjects->len);
    g_ptr_array_add (table->subjects, g_string_free (name, FALSE));
    g_hash_table_insert (rows->subjects, g_strdup (rows->subject->str), index);
  }
  *subject = GPOINTER_TO_UINT (index);
  return table->subjects->len <= MAX_SUBJECTS ||
      plug_reader_fail (table->reader, error, PLUG_ERROR_LIMIT,
          "--split-by would make more streams than the limit of 1,000");
}

gboolean
plug_csv_rows_add (PlugCsvRows *rows, const GPtrArray *cells, GError **error)
{
  PlugCsvTable *table = rows->table;
  PlugCsvRow row = {
    .line = table->reader->line, .cells = PLUG_CSV_NO_CELLS, .n_lost = table->n_lost
  };

  if (!plug_pass_error (error, &rows->short_row))
    return FALSE;
  if (is_short (rows, cells)) {
    plug_reader_set_error (table->reader, &rows->short_row, PLUG_ERROR_INVALID,
        "the row has %u of the heading's %u cells", cells->len, rows->width);
    return TRUE;
  }
  if (!read_stamp (rows, cells, &row.stamp, error) ||
      !read_subject (rows, cells, &row.subject, error) || !read_cells (rows, cells, &row, error))
    return FALSE;

  plug_spool_append (table->rows, &row);
  return plug_csv_table_check_spools (table, error);
}

gboolean
plug_csv_rows_finish (PlugCsvRows *rows, GError **error)
{
  PlugCsvTable *table = rows->table;

  if (rows->short_row != NULL) {
    plug_reader_warn (table->reader,
        "%s; as it is the last, it is taken to be cut short and left out",
        rows->short_row->message);
    table->reader->is_cut = TRUE;
  }
  if (table->subjects->len == 0)
    g_ptr_array_add (table->subjects, g_strdup (""));
  for (guint i = 0; i < table->n_columns; i++) {
    if (!check_mostly_text (table, &table->columns[i], error))
      return FALSE;
  }
  if (rows->mark == 0 || rows->mark_is_sure)
    return TRUE;
  table->reader->line = rows->mark_line;
  return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
      "the '%c' in %s and in every other number could be grouping thousands; give --decimal-mark "
      "point or --decimal-mark comma",
      rows->mark, rows->mark_cell.text);
}
