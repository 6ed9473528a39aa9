/* Reading a table. Its first records are held back to find the heading. The rest are parsed as they
 * come, and frames follow the last: see table.h. */
#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "formats/csv/conventions.h"
#include "formats/csv/rows.h"
#include "formats/notes.h"

/* Enough for the titles, heading and units, and a row. Fewer records do if they are very long. */
#define SAMPLE_RECORDS 128
#define SAMPLE_SIZE (2 << 20)
#define MIN_SAMPLE_RECORDS 8

/* The value of --split-by for a table that is one stream, whatever it looks like. */
#define NO_SPLIT "none"

typedef struct {
  PlugReader base;
  PlugCsvReadOptions options;
  GStringChunk *strings; /* of the options */

  GString *open_record; /* while a quoted cell runs over line ends */
  guint64 open_line;

  GArray *sample; /* of PlugCsvRecord; NULL once the heading is known */
  gsize sample_size;

  PlugCsvTable table;
  PlugCsvRows *rows;
  GPtrArray *cells;
  guint64 heading_line;
  guint64 other_line; /* the last with some text that does not begin a row or heading */
  PlugNotes *notes;
} CsvReader;

static PlugCsvRecord *
sampled (const CsvReader *self, guint index)
{
  return &g_array_index (self->sample, PlugCsvRecord, index);
}

/* For lines below the heading only, since the heading may itself begin with "# ". */
static gboolean
is_comment (const char *text)
{
  return g_str_has_prefix (text, "# ");
}

static gboolean
too_many_cells (CsvReader *self, GError **error)
{
  return plug_reader_fail (
      &self->base, error, PLUG_ERROR_LIMIT, "the row has more values than the limit of 1,000,000");
}

static gboolean
find_heading (CsvReader *self, GError **error)
{
  PlugCsvHeading *heading = &self->table.heading;

  if (!plug_csv_find_heading (self->sample, self->options.time_column, heading)) {
    for (guint i = 0; i < self->sample->len; i++) {
      char *text = sampled (self, i)->text;
      const char *delimiter = strpbrk (text, PLUG_CSV_DELIMITERS);

      self->base.line = sampled (self, i)->line;
      if (delimiter != NULL && !plug_csv_split (text, *delimiter, self->cells))
        return too_many_cells (self, error);
    }
    return plug_fail (error, PLUG_ERROR_INVALID,
        "found no table: it needs a row of headings above rows of numbers, separated by commas, "
        "semicolons or tabs");
  }

  for (guint i = heading->record + 1; i < heading->first_row; i++) {
    if (plug_csv_heading_join (heading, self->sample, i))
      continue;
    plug_notes_add (self->notes, sampled (self, i)->line, sampled (self, i)->text);
    plug_reader_warn (&self->base,
        "line %" G_GUINT64_FORMAT " has no numbers, and is taken for a note",
        sampled (self, i)->line);
  }
  for (guint i = heading->record; i-- > 0;) {
    if (!plug_csv_heading_join (heading, self->sample, i))
      plug_notes_add (self->notes, sampled (self, i)->line, sampled (self, i)->text);
  }
  self->base.line = self->heading_line = sampled (self, heading->record)->line;
  return TRUE;
}

static int
find_column (const GPtrArray *names, gboolean (*matches) (const char *name))
{
  for (guint i = 0; i < names->len; i++) {
    if (matches (names->pdata[i]))
      return (int) i;
  }
  return -1;
}

static gboolean
heading_is (const char *heading, const char *word)
{
  g_autofree char *key = plug_csv_dup_key (heading);

  return g_ascii_strcasecmp (key, word) == 0;
}

static gboolean
is_count_heading (const char *heading)
{
  return heading_is (heading, PLUG_CSV_USUAL_COUNT);
}

/* The cell of the time column in a record of the sample, or "". */
static char *
dup_time_cell (const CsvReader *self, guint record)
{
  const PlugCsvHeading *heading = &self->table.heading;

  while (record >= heading->first_row && record < self->sample->len &&
      is_comment (sampled (self, record)->text))
    record++;
  if (record >= self->sample->len)
    return g_strdup ("");

  g_autoptr (GPtrArray) cells =
      plug_csv_split_copy (sampled (self, record)->text, heading->delimiter);

  return g_strdup (plug_csv_cell (cells, (guint) heading->time_column));
}

/* @text is the heading of the time column, or a cell under that. */
static gboolean
read_time_unit (CsvReader *self, const char *text, GError **error)
{
  self->table.time_unit = plug_csv_time_unit (text);
  return self->table.time_kind != PLUG_TIME_NUMBER ||
      self->options.time_unit != PLUG_TIME_UNIT_AUTO || !plug_csv_has_other_time_unit (text) ||
      plug_reader_fail (&self->base, error, PLUG_ERROR_UNSUPPORTED,
          "%s says that the times are not in s, ms, us or ns; convert them to one of those or, if "
          "they count frames, head the column \"frame\" and give --input-rate",
          plug_excerpt (text, -1).text);
}

static gboolean
describe_time_column (CsvReader *self, GError **error)
{
  PlugCsvTable *table = &self->table;
  const PlugCsvHeading *heading = &table->heading;
  PlugCsvColumn *column = &table->columns[heading->time_column];
  g_autofree char *first = dup_time_cell (self, heading->first_row);

  column->kind = PLUG_COLUMN_IGNORED;
  table->time_kind = plug_csv_time_kind (first);
  /* With no row to go by, only the heading tells a Live Link Face take from a plain table. */
  if (table->time_kind == PLUG_TIME_NONE)
    table->time_kind =
        heading_is (column->name, "timecode") ? PLUG_TIME_TIMECODE : PLUG_TIME_NUMBER;

  if (!read_time_unit (self, column->name, error))
    return FALSE;
  for (guint i = heading->record + 1; i < heading->first_row && !table->time_unit; i++) {
    g_autofree char *unit = dup_time_cell (self, i);

    if (!read_time_unit (self, unit, error))
      return FALSE;
  }
  if (table->time_kind == PLUG_TIME_TIMECODE)
    table->count_column = find_column (heading->names, is_count_heading);
  if (table->count_column >= 0)
    table->columns[table->count_column].kind = PLUG_COLUMN_IGNORED;
  return TRUE;
}

/* Times come from the time column or else, at the input rate, from frame numbers or the rows. */
static gboolean
choose_time_source (CsvReader *self, GError **error)
{
  PlugCsvHeading *heading = &self->table.heading;

  if (heading->time_column < 0 && self->options.time_column != NULL)
    return plug_reader_fail (&self->base, error, PLUG_ERROR_NOT_FOUND, "no column is called %s",
        plug_excerpt (self->options.time_column, -1).text);
  if (heading->time_column < 0 && self->options.input_rate.n == 0) {
    heading->time_column = find_column (heading->names, plug_csv_is_timestamp_heading);
    if (heading->time_column >= 0)
      plug_reader_note (&self->base,
          "times are taken from the column %s; --time-column overrules that",
          plug_excerpt (heading->names->pdata[heading->time_column], -1).text);
  }
  if (heading->time_column < 0)
    heading->time_column = find_column (heading->names, plug_csv_is_frame_heading);

  if (heading->time_column >= 0 &&
      !plug_csv_is_frame_heading (heading->names->pdata[heading->time_column])) {
    plug_reader_ignore_option (&self->base, "input-rate", "the table has times of its own");
    return describe_time_column (self, error);
  }
  self->table.counts_frames = TRUE;
  self->table.time_kind = heading->time_column >= 0 ? PLUG_TIME_NUMBER : PLUG_TIME_NONE;
  return self->options.input_rate.n > 0 ||
      plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
          "the table has no column of times; name one with --time-column, or give the "
          "number of frames a second with --input-rate");
}

/* Takes the columns that @list names out of the frames, and adds their indices to @found. */
static gboolean
ignore_columns (
    CsvReader *self, const char *option, const char *list, GArray *found, GError **error)
{
  PlugCsvTable *table = &self->table;
  /* A heading may have a comma in it. */
  gboolean is_one = plug_csv_find_name (table->heading.names, list) >= 0;
  g_auto (GStrv) names = g_strsplit (list, ",", is_one ? 1 : -1);

  for (char **name = names; *name != NULL; name++) {
    int index = plug_csv_find_name (table->heading.names, g_strstrip (*name));

    if (index < 0)
      return plug_reader_fail (&self->base, error, PLUG_ERROR_NOT_FOUND,
          "%s: no column is called %s", option, plug_excerpt (*name, -1).text);
    if (index == table->heading.time_column && !table->counts_frames)
      return plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
          "%s: the column %s holds the times", option, plug_excerpt (*name, -1).text);
    table->columns[index].kind = PLUG_COLUMN_IGNORED;
    if (found != NULL)
      g_array_append_val (found, index);
  }
  return TRUE;
}

static gboolean
list_columns (CsvReader *self, GError **error)
{
  PlugCsvTable *table = &self->table;
  const GPtrArray *names = table->heading.names;
  const char *skip = self->options.skip_columns;
  const char *split = self->options.split_by;

  table->n_columns = names->len;
  table->columns = g_new (PlugCsvColumn, names->len);
  for (guint i = 0; i < names->len; i++)
    table->columns[i] = (PlugCsvColumn){
      .name = names->pdata[i], .target = PLUG_NONE, .lowest = INFINITY, .highest = -INFINITY
    };
  table->cells = plug_spool_new (names->len * sizeof (double));

  if (g_strcmp0 (split, NO_SPLIT) == 0 && plug_csv_find_name (names, split) < 0)
    split = NULL;
  return choose_time_source (self, error) &&
      (skip == NULL || ignore_columns (self, "--skip-columns", skip, NULL, error)) &&
      (split == NULL || ignore_columns (self, "--split-by", split, table->split_columns, error));
}

static gboolean
read_row (CsvReader *self, char *text, guint64 line, GError **error)
{
  self->base.line = line;
  if (is_comment (text)) {
    self->other_line = MAX (self->other_line, line);
    plug_notes_add (self->notes, line, text);
    return TRUE;
  }
  if (!plug_csv_split (text, self->table.heading.delimiter, self->cells))
    return too_many_cells (self, error);
  return plug_csv_rows_add (self->rows, self->cells, error);
}

static gboolean
begin_rows (CsvReader *self, GError **error)
{
  const PlugCsvHeading *heading = &self->table.heading;

  if (!find_heading (self, error) || !list_columns (self, error))
    return FALSE;
  for (guint i = heading->record + 1; i < heading->first_row; i++) {
    g_autoptr (GPtrArray) units = plug_csv_split_copy (sampled (self, i)->text, heading->delimiter);

    plug_csv_table_read_length_units (&self->table, units);
  }
  self->rows = plug_csv_rows_new (&self->table);
  for (guint i = heading->first_row; i < self->sample->len; i++) {
    if (!read_row (self, sampled (self, i)->text, sampled (self, i)->line, error))
      return FALSE;
  }
  g_clear_pointer (&self->sample, g_array_unref);
  return TRUE;
}

static gboolean
read_record (CsvReader *self, char *text, guint64 line, GError **error)
{
  if (plug_csv_is_blank (text)) {
    if (text[strspn (text, " \t")] != '\0')
      self->other_line = line;
    if (text[0] == '#')
      plug_notes_add (self->notes, line, text);
    return TRUE;
  }
  if (self->sample == NULL)
    return read_row (self, text, line, error);

  PlugCsvRecord record = { line, g_strdup (text) };

  g_array_append_val (self->sample, record);
  self->sample_size += strlen (text);
  if (self->sample->len == SAMPLE_RECORDS || self->sample_size >= PLUG_MAX_RECORD_SIZE / 4 ||
      (self->sample->len >= MIN_SAMPLE_RECORDS && self->sample_size >= SAMPLE_SIZE))
    return begin_rows (self, error);
  return TRUE;
}

static gboolean
read_line (PlugReader *reader, char *line, gsize length, GError **error)
{
  CsvReader *self = (CsvReader *) reader;
  GString *open = self->open_record;
  gboolean stays_open = plug_csv_ends_in_quotes (line, open->len > 0);

  if (open->len == 0 && !stays_open)
    return read_record (self, line, reader->line, error);

  if (open->len == 0)
    self->open_line = reader->line;
  self->other_line = reader->line;
  reader->line = self->open_line;
  if (open->len + length + 1 >= PLUG_MAX_RECORD_SIZE)
    return plug_reader_fail (reader, error, PLUG_ERROR_LIMIT,
        "a quote opens here, and is not closed within the limit of 256 MiB");
  g_string_append_len (open, line, (gssize) length);
  if (stays_open) {
    g_string_append_c (open, '\n');
    return TRUE;
  }

  gboolean is_read = read_record (self, open->str, self->open_line, error);

  g_string_truncate (open, 0);
  return is_read;
}

/* Stores what an export needs to write the same kind of table. */
static void
store_dialect (const CsvReader *self, PlugHeader *header)
{
  const PlugCsvTable *table = &self->table;
  const char *count_name = plug_csv_cell (table->heading.names, (guint) table->count_column);

  if (!table->counts_frames)
    plug_csv_store_time_heading (header, table->columns[table->heading.time_column].name);
  if (table->time_kind != PLUG_TIME_TIMECODE)
    return;
  plug_header_set_metadata (header, PLUG_CSV_DIALECT, PLUG_CSV_LIVE_LINK_NAME);
  if (!g_str_equal (count_name, PLUG_CSV_USUAL_COUNT))
    plug_header_set_metadata (header, PLUG_CSV_COUNT, count_name);
}

static void
store_labels (CsvReader *self, const PlugCsvColumn *column, const char *name, PlugHeader *header)
{
  g_autofree char *key = g_strconcat (PLUG_CSV_LABELS_PREFIX, name, NULL);
  g_autoptr (GString) row = g_string_new (NULL);

  for (guint i = 1; i < column->labels->len; i++)
    plug_csv_append_text (g_string_append_c (row, ','), column->labels->pdata[i]);
  plug_header_set_metadata (header, key, row->str);
  plug_reader_note (&self->base,
      "the column %s holds text, which CSV gives back; other formats number its values from 1 to "
      "%u",
      plug_excerpt (column->name, -1).text, column->labels->len - 1);
}

/* Stores each column's labels or padding in @header, under its unique name in @sealed. */
static void
store_spellings (CsvReader *self, const PlugHeader *sealed, PlugHeader *header)
{
  g_autofree const char **names = g_new0 (const char *, sealed->n_values + 1);

  for (guint i = 0; i < sealed->n_properties; i++) {
    if (!plug_kind_is_motion (sealed->properties[i].kind))
      names[sealed->properties[i].offset] = sealed->properties[i].label;
  }
  for (guint i = 0; i < self->table.n_columns; i++) {
    const PlugCsvColumn *column = &self->table.columns[i];
    const char *name = column->target != PLUG_NONE ? names[column->target] : NULL;

    if (column->kind == PLUG_COLUMN_TEXT) {
      store_labels (self, column, name, header);
    } else if (name != NULL && column->digits > 0) {
      g_autofree char *key = g_strconcat (PLUG_CSV_DIGITS_PREFIX, name, NULL);

      plug_header_set_metadata (header, key, plug_number_text ("%g", column->digits).text);
    }
  }
}

/* NULL for the comma. */
static const char *
name_delimiter (char delimiter)
{
  for (guint i = PLUG_CSV_TAB; i <= PLUG_CSV_BAR; i++) {
    if (PLUG_CSV_DELIMITER_CHARACTERS[i] == delimiter)
      return plug_csv_delimiter_choices[i].name;
  }
  return NULL;
}

static gboolean
emit_streams (CsvReader *self, GError **error)
{
  PlugCsvTable *table = &self->table;
  g_autoptr (PlugHeader) header = plug_header_new (self->base.name);

  self->base.variant = name_delimiter (table->heading.delimiter);
  store_dialect (self, header);
  if (!plug_csv_table_settle_padding (table, error) ||
      !plug_csv_table_assign_times (table, header, error))
    return FALSE;
  self->base.line = self->heading_line;
  if (!plug_csv_table_check_subjects (table, error) ||
      !plug_csv_table_describe_columns (table, header, error) || !plug_header_seal (header, error))
    return FALSE;

  g_autoptr (PlugHeader) model = plug_csv_table_find_origins (table, header, error);

  if (model == NULL)
    return FALSE;
  store_spellings (self, header, model);

  g_autofree char *notes = plug_notes_finish (self->notes, &self->base, PLUG_CSV_NOTES);

  plug_header_set_metadata (model, PLUG_CSV_NOTES, notes);
  plug_notes_warn_of_left_out (self->notes, &self->base);
  return plug_csv_table_emit (table, model, error);
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  CsvReader *self = (CsvReader *) reader;

  if (self->open_record->len > 0)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_INVALID, "a quote opens here, and is never closed");
  if (self->sample != NULL && !begin_rows (self, error))
    return FALSE;

  gboolean is_emitted = plug_csv_rows_finish (self->rows, error) && emit_streams (self, error);

  return plug_csv_table_check_spools (&self->table, error) && is_emitted;
}

/* The first row has to be there, since the take starts at its time. */
static gboolean
lose_rows (PlugReader *reader, guint64 n_rows, GError **error)
{
  CsvReader *self = (CsvReader *) reader;
  PlugCsvTable *table = &self->table;
  guint64 line = reader->line;

  if (self->sample != NULL && self->sample->len > 1 && !begin_rows (self, error))
    return FALSE;
  if (plug_spool_length (table->rows) == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "its heading or first rows are lost to damage");
  reader->line = line;
  plug_reader_warn_of_lost_rows (reader, n_rows);
  table->n_lost += n_rows == PLUG_ALL_ROWS ? 1 : n_rows;
  if (n_rows == PLUG_ALL_ROWS)
    return TRUE;

  gboolean is_row_a_frame = table->split_columns->len == 0 &&
      self->other_line < ((const PlugCsvRow *) plug_spool_read (table->rows, 0))->line;

  return (self->open_record->len == 0 && (table->time_kind != PLUG_TIME_NONE || is_row_a_frame)) ||
      plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
          "the next lines are lost to damage, and since not every line of this table is a frame, "
          "the times of later rows are not known");
}

static void
clear_table (PlugCsvTable *table)
{
  for (guint i = 0; i < table->n_columns; i++) {
    g_clear_pointer (&table->columns[i].indices, g_hash_table_unref);
    g_clear_pointer (&table->columns[i].labels, g_ptr_array_unref);
  }
  g_free (table->columns);
  g_clear_pointer (&table->heading.names, g_ptr_array_unref);
  g_clear_pointer (&table->cells, plug_spool_free);
  g_clear_pointer (&table->padded, plug_spool_free);
  plug_spool_free (table->rows);
  g_array_unref (table->split_columns);
  g_ptr_array_unref (table->subjects);
}

static void
clear (PlugReader *reader)
{
  CsvReader *self = (CsvReader *) reader;

  g_clear_pointer (&self->rows, plug_csv_rows_free);
  clear_table (&self->table);
  g_clear_pointer (&self->sample, g_array_unref);
  g_ptr_array_unref (self->cells);
  g_string_free (self->open_record, TRUE);
  plug_notes_free (self->notes);
  g_string_chunk_free (self->strings);
}

static void
clear_record (gpointer record)
{
  g_free (((PlugCsvRecord *) record)->text);
}

static void
keep_option (CsvReader *self, const char **text)
{
  g_autofree char *valid = *text != NULL && **text != '\0' ? g_utf8_make_valid (*text, -1) : NULL;

  *text = valid != NULL ? g_string_chunk_insert (self->strings, valid) : NULL;
}

PlugReader *
plug_csv_reader_new (const PlugCsvReadOptions *options)
{
  static const PlugReaderClass klass = { sizeof (CsvReader), read_line, finish, clear };
  static const PlugRowHooks row_hooks = { .lose = lose_rows };
  CsvReader *self = plug_reader_new (&klass);

  self->base.row_hooks = &row_hooks;
  self->options = *options;
  self->strings = g_string_chunk_new (64);
  keep_option (self, &self->options.time_column);
  keep_option (self, &self->options.time_origin);
  keep_option (self, &self->options.split_by);
  keep_option (self, &self->options.skip_columns);
  self->open_record = g_string_new (NULL);
  self->notes = plug_notes_new ();
  self->sample = plug_array_new (sizeof (PlugCsvRecord), clear_record);
  self->cells = g_ptr_array_new ();
  self->table = (PlugCsvTable){
    .reader = &self->base,
    .options = &self->options,
    .count_column = -1,
    .split_columns = g_array_new (FALSE, FALSE, sizeof (guint)),
    .subjects = g_ptr_array_new_with_free_func (g_free),
    .rows = plug_spool_new (sizeof (PlugCsvRow)),
  };
  return &self->base;
}
