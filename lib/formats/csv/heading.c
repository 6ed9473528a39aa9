#include "formats/csv/heading.h"

#include "formats/csv/times.h"

#include <string.h>

#define MAX_TITLE_RECORDS 100
#define MAX_UNIT_RECORDS 3

/* How much a record looks like the heading. */
typedef enum {
  UNLIKELY,
  STANDS_OVER_NUMBERS,
  NAMES_TIME,
  NAMES_TIME_OVER_TIMES,
} Likeness;

static const char *
text_at (const GArray *records, guint index)
{
  return g_array_index (records, PlugCsvRecord, index).text;
}

static gboolean
has_numbers (const GPtrArray *cells)
{
  for (guint i = 0; i < cells->len; i++) {
    double value;
    char mark;

    if (plug_csv_parse_cell (cells->pdata[i], &value, &mark) == PLUG_CELL_NUMBER ||
        plug_csv_time_kind (cells->pdata[i]) != PLUG_TIME_NONE)
      return TRUE;
  }
  return FALSE;
}

static int
find_time_column (const GPtrArray *names, const char *wanted)
{
  g_autofree char *folded_wanted = wanted != NULL ? g_utf8_casefold (wanted, -1) : NULL;
  guint best_rank = 0;
  int best = -1;

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *folded = wanted != NULL ? g_utf8_casefold (name, -1) : NULL;
    guint rank = wanted != NULL
        ? (guint) (g_str_equal (folded, folded_wanted) + g_str_equal (name, wanted))
        : plug_csv_time_rank (name);

    if (rank > best_rank) {
      best_rank = rank;
      best = (int) i;
    }
  }
  return best;
}

/* Sets the first row of @heading, and returns its cells; or NULL if there is none. */
static GPtrArray *
find_first_row (const GArray *records, PlugCsvHeading *heading)
{
  heading->first_row = heading->record + 1;
  for (guint i = heading->first_row; i < records->len; i++) {
    g_autoptr (GPtrArray) cells = plug_csv_split_copy (text_at (records, i), heading->delimiter);

    if (has_numbers (cells)) {
      heading->first_row = i;
      return g_steal_pointer (&cells);
    }
    if (i == heading->record + MAX_UNIT_RECORDS + 1)
      break;
  }
  return NULL;
}

static Likeness
judge (const GArray *records, const char *time_name, PlugCsvHeading *heading)
{
  g_autoptr (GPtrArray) row = find_first_row (records, heading);
  guint width = plug_csv_width (heading->names);

  heading->time_column = find_time_column (heading->names, time_name);
  if (heading->time_column >= 0 && width > 1) {
    const char *time = row != NULL ? plug_csv_cell (row, (guint) heading->time_column) : "";

    return plug_csv_time_kind (time) != PLUG_TIME_NONE ? NAMES_TIME_OVER_TIMES : NAMES_TIME;
  }
  if (row == NULL || heading->first_row != heading->record + 1 || row->len < width ||
      plug_csv_width (row) > heading->names->len || has_numbers (heading->names))
    return UNLIKELY;
  return STANDS_OVER_NUMBERS;
}

/* NumPy, among others, writes the heading as a comment. */
static const char *
skip_comment_sign (const char *text)
{
  return text + (text[0] == '#' && (text[1] == ' ' || g_ascii_isalpha (text[1])));
}

gboolean
plug_csv_find_heading (const GArray *records, const char *time_name, PlugCsvHeading *heading)
{
  Likeness best = UNLIKELY;

  for (guint i = 0; i < MIN (records->len, MAX_TITLE_RECORDS); i++) {
    const char *text = skip_comment_sign (text_at (records, i));
    gboolean is_split = FALSE;

    for (const char *delimiter = PLUG_CSV_DELIMITERS; *delimiter != '\0'; delimiter++) {
      gboolean splits = plug_csv_has_delimiter (text, *delimiter);

      is_split |= splits;
      /* A table of one column is read with the last, which leaves decimal commas whole. */
      if (!splits && (delimiter[1] != '\0' || is_split))
        continue;

      PlugCsvHeading other = { i, 0, *delimiter, plug_csv_split_copy (text, *delimiter), -1 };
      Likeness likeness = judge (records, time_name, &other);

      if (likeness > best ||
          (likeness == best && best != UNLIKELY &&
              plug_csv_width (other.names) > plug_csv_width (heading->names))) {
        GPtrArray *beaten = heading->names;

        *heading = other;
        other.names = beaten;
        best = likeness;
      }
      g_clear_pointer (&other.names, g_ptr_array_unref);
    }
    /* A title such as "Time,12:00:00" has to yield to a wider heading below it. */
    if (best == NAMES_TIME_OVER_TIMES && !has_numbers (heading->names))
      break;
  }
  return best != UNLIKELY;
}
