/* Noticing that a table holds several subjects, such as two faces or a row for each keypoint.
 *
 * Times also repeat when a clock is coarse. What tells subjects apart is a column that differs
 * among the rows of one time, and keeps returning to values that it has had.
 */
#include "base/containers.h"
#include "formats/csv/table.h"

#define MAX_CANDIDATES 64
/* A column with more values than this counts something, and does not name subjects. */
#define MAX_VALUES 10000
#define FEW_ROWS 8

typedef struct {
  guint column;
  gboolean is_named; /* its heading suggests a subject */
  GHashTable *seen;  /* for each value, the number of the last time at which it came; or NULL */
  double previous;

  guint64 n_returns;      /* to an earlier value */
  guint64 n_repeats;      /* of a value within one time */
  guint64 n_varied_times; /* with more than one value */
  guint64 last_varied_time;
} Candidate;

typedef struct {
  guint64 n_rows;
  guint64 n_times;
  guint64 n_shared_times; /* with more than one row */
  guint64 n_shared_rows;
  guint64 first_shared_line;
} Counts;

static gboolean
may_name_subjects (const PlugCsvColumn *column)
{
  g_autofree char *key = plug_csv_dup_key (column->name);

  /* A frame or sample number also differs among rows of one time, if the clock is coarse. */
  if (strstr (key, "frame") != NULL || strstr (key, "sample") != NULL)
    return FALSE;
  return column->kind == PLUG_COLUMN_TEXT ||
      (column->kind == PLUG_COLUMN_NUMBERS && !column->has_fractions &&
          column->lowest < column->highest);
}

static void
clear_candidate (gpointer candidate)
{
  g_clear_pointer (&((Candidate *) candidate)->seen, g_hash_table_unref);
}

/* Those whose headings suggest it come first. */
static GArray *
list_candidates (const PlugCsvTable *table)
{
  GArray *candidates = plug_array_new (sizeof (Candidate), clear_candidate);

  for (int is_named = TRUE; is_named >= FALSE; is_named--) {
    for (guint i = 0; i < table->n_columns && candidates->len < MAX_CANDIDATES; i++) {
      const PlugCsvColumn *column = &table->columns[i];

      if (may_name_subjects (column) && plug_csv_suggests_subject (column->name) == is_named) {
        Candidate candidate = { .column = i,
          .is_named = is_named,
          .seen = g_hash_table_new_full (g_double_hash, g_double_equal, g_free, NULL) };

        g_array_append_val (candidates, candidate);
      }
    }
  }
  return candidates;
}

static void
observe (Candidate *candidate, double cell, const Counts *counts, gboolean shares_time)
{
  /* Labels map to fractions, which no candidate's numbers are. Adding 0 turns -0 into 0. */
  double value = isnan (cell) ? -2.5 - plug_csv_cell_to_label (cell) : cell + 0.0;
  gsize time = (gsize) counts->n_times;
  gsize last_time = GPOINTER_TO_SIZE (g_hash_table_lookup (candidate->seen, &value));
  gboolean differs = counts->n_rows > 1 && value != candidate->previous;

  candidate->n_returns += differs && last_time != 0;
  candidate->n_repeats += last_time == time;
  if (differs && shares_time && candidate->last_varied_time != time) {
    candidate->last_varied_time = time;
    candidate->n_varied_times++;
  }
  candidate->previous = value;
  g_hash_table_insert (candidate->seen, g_memdup2 (&value, sizeof value), GSIZE_TO_POINTER (time));
  if (g_hash_table_size (candidate->seen) > MAX_VALUES)
    clear_candidate (candidate);
}

static gboolean
tells_subjects_apart (const Candidate *candidate, const Counts *counts)
{
  gboolean varies =
      counts->n_shared_times > 0 && candidate->n_varied_times * 10 >= counts->n_shared_times * 9;
  gboolean alternates = candidate->n_returns * 3 >= counts->n_rows;

  if (candidate->seen == NULL)
    return FALSE;
  /* Subjects that take turns need not have quite the same times. */
  if (candidate->is_named)
    return (varies && (candidate->n_returns > 0 || counts->n_times == 1)) ||
        (candidate->n_returns * 3 >= counts->n_rows * 2 && counts->n_rows >= FEW_ROWS);
  return varies && alternates && candidate->n_repeats == 0 &&
      counts->n_shared_rows * 2 >= counts->n_rows;
}

/* Counts the rows of the first stream only. @candidates, unless it is NULL, observe each. */
static Counts
survey (PlugCsvTable *table, GArray *candidates)
{
  Counts counts = { 0 };
  gboolean shared_before = FALSE;
  gint64 time = -1;

  for (guint64 i = 0; i < plug_spool_length (table->rows); i++) {
    const PlugCsvRow *row = plug_spool_read (table->rows, i);

    if (row->subject != 0 || row->cells == PLUG_CSV_NO_CELLS)
      continue;

    gboolean shares_time = row->time == time;
    const double *cells = candidates != NULL ? plug_spool_read (table->cells, row->cells) : NULL;

    if (shares_time && counts.first_shared_line == 0)
      counts.first_shared_line = row->line;
    counts.n_rows++;
    counts.n_times += !shares_time;
    counts.n_shared_times += shares_time && !shared_before;
    counts.n_shared_rows += shares_time ? 1 + !shared_before : 0;
    shared_before = shares_time;
    time = row->time;
    for (guint j = 0; candidates != NULL && j < candidates->len; j++) {
      Candidate *candidate = &g_array_index (candidates, Candidate, j);

      if (candidate->seen != NULL)
        observe (candidate, cells[candidate->column], &counts, shares_time);
    }
  }
  return counts;
}

gboolean
plug_csv_table_check_subjects (PlugCsvTable *table, GError **error)
{
  const char *given = table->options->split_by;
  g_autoptr (GArray) candidates = list_candidates (table);

  /* With --split-by none, the user has said that there is one subject. */
  if ((given != NULL && table->split_columns->len == 0) || candidates->len == 0)
    return TRUE;

  Counts counts = survey (table, NULL);

  /* If no two rows share a time, only a column that is named like a subject can show several. */
  while (counts.n_shared_times == 0 && candidates->len > 0 &&
      !g_array_index (candidates, Candidate, candidates->len - 1).is_named)
    g_array_set_size (candidates, candidates->len - 1);
  if (candidates->len > 0)
    counts = survey (table, candidates);
  PLUG_FOR_ELEMENTS (const Candidate, candidate, candidates) {
    if (!tells_subjects_apart (candidate, &counts))
      continue;

    const char *name = table->columns[candidate->column].name;
    g_autofree char *list =
        g_strjoin (",", given != NULL ? given : name, given != NULL ? name : NULL, NULL);

    if (counts.first_shared_line > 0)
      table->reader->line = counts.first_shared_line;
    return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
        "rows of %s belong to several subjects, told apart by the column %s; give --split-by %s "
        "for a stream for each, or --split-by none if they are one",
        counts.n_shared_times > 0 ? "one time" : "the table", plug_excerpt (name, -1).text,
        plug_excerpt (list, -1).text);
  }
  return TRUE;
}
