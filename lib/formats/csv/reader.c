/* Reading a table. Its first records are held back, since they are needed to tell where the heading
 * is, which columns hold numbers, and what the rate and the base of the timecodes are. */
#include "base/error.h"
#include "base/limits.h"
#include "formats/csv/columns.h"
#include "formats/csv/conventions.h"
#include "formats/csv/rows.h"

#include <math.h>
#include <string.h>

/* Enough for a timecode to wrap twice. Fewer records do if they are very long. */
#define SAMPLE_RECORDS 512
#define SAMPLE_SIZE (2 << 20)
#define MIN_SAMPLE_RECORDS 8

/* Timecodes that step by whole ticks to within this share are meant to. */
#define TICK_SLACK 0.02

typedef struct {
  PlugReader base;
  PlugCsvReadOptions options;
  char *time_column;

  GString *open_record; /* while a quoted cell runs over line ends */
  guint64 open_line;

  GArray *sample; /* of PlugCsvRecord; NULL once the header is out */
  gsize sample_size;

  PlugCsvRows rows;
  GPtrArray *cells;
} CsvReader;

static PlugCsvRecord *
sampled (const CsvReader *self, guint index)
{
  return &g_array_index (self->sample, PlugCsvRecord, index);
}

/* Only below the heading, which can itself look like this. */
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
  PlugCsvHeading *heading = &self->rows.heading;

  if (!plug_csv_find_heading (self->sample, self->time_column, heading)) {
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

  for (guint i = heading->record + 1; i < heading->first_row; i++)
    plug_reader_warn (&self->base, "line %" G_GUINT64_FORMAT " has no numbers, and is left out",
        sampled (self, i)->line);
  self->base.line = sampled (self, heading->record)->line;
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
is_headed (const char *heading, const char *word)
{
  g_autofree char *key = plug_csv_dup_key (heading);

  return g_ascii_strcasecmp (key, word) == 0;
}

static gboolean
names_count (const char *heading)
{
  return is_headed (heading, PLUG_CSV_USUAL_COUNT);
}

/* Times come from the time column or else, at the input rate, from frame numbers or the rows. */
static gboolean
choose_time_source (CsvReader *self, GError **error)
{
  PlugCsvHeading *heading = &self->rows.heading;

  if (heading->time_column < 0 && self->time_column != NULL)
    return plug_reader_fail (&self->base, error, PLUG_ERROR_NOT_FOUND, "no column is called %s",
        plug_excerpt (self->time_column, -1).text);
  if (heading->time_column < 0)
    heading->time_column = find_column (heading->names, plug_csv_names_frames);

  const char *name = plug_csv_cell (heading->names, (guint) heading->time_column);

  if (heading->time_column >= 0 && !plug_csv_names_frames (name)) {
    self->rows.times.shift = plug_csv_time_shift (name);
    self->rows.targets[heading->time_column] = PLUG_COLUMN_IGNORED;
    return TRUE;
  }
  self->rows.times.rate = self->options.input_rate;
  return self->options.input_rate.n > 0 ||
      plug_reader_fail (&self->base, error, PLUG_ERROR_INVALID,
          "the table has no column of times; name one with the time-column property, or give the "
          "number of frames a second with the input-rate property");
}

static const char *
time_cell (const CsvReader *self, const GPtrArray *rows, guint index)
{
  return index < rows->len
      ? plug_csv_cell (rows->pdata[index], (guint) self->rows.heading.time_column)
      : "";
}

static guint
find_timecode_base (const CsvReader *self, const GPtrArray *rows)
{
  g_autofree PlugTimecode *timecodes = g_new (PlugTimecode, rows->len + 1);
  guint n = 0;

  while (plug_timecode_parse (time_cell (self, rows, n), &timecodes[n]))
    n++;
  return plug_csv_find_timecode_base (timecodes, n);
}

static void
study_time_column (CsvReader *self, const GPtrArray *rows, PlugHeader *header)
{
  const PlugCsvHeading *heading = &self->rows.heading;
  PlugCsvTimes *times = &self->rows.times;
  int count = find_column (heading->names, names_count);

  if (heading->time_column >= 0 && times->rate.n == 0)
    times->kind = plug_csv_time_kind (time_cell (self, rows, 0));
  /* With no row to go by, the headings tell a take from a plain table. */
  if (heading->time_column >= 0 && times->kind == PLUG_TIME_NONE)
    times->kind = is_headed (heading->names->pdata[heading->time_column], "timecode")
        ? PLUG_TIME_TIMECODE
        : PLUG_TIME_NUMBER;
  if (times->kind != PLUG_TIME_TIMECODE)
    return;

  const char *count_name = plug_csv_cell (heading->names, (guint) count);

  times->base = self->options.timecode_base > 0 ? self->options.timecode_base
                                                : find_timecode_base (self, rows);
  self->rows.count_column = count;
  if (count >= 0)
    self->rows.targets[count] = PLUG_COLUMN_IGNORED;
  plug_header_set_metadata (header, PLUG_CSV_DIALECT, PLUG_CSV_LIVE_LINK_NAME);
  if (!g_str_equal (count_name, PLUG_CSV_USUAL_COUNT))
    plug_header_set_metadata (header, PLUG_CSV_COUNT, count_name);
}

/* Reads the sample's times on trial. Faults are reported when the rows are read in earnest. */
static void
describe_timing (CsvReader *self, const GPtrArray *rows, PlugHeader *header)
{
  g_autofree guint64 *stamps = g_new (guint64, rows->len + 1);
  PlugCsvTimes trial = self->rows.times;
  guint n = 0;

  while (n < rows->len &&
      plug_csv_times_next (&trial, &self->base, time_cell (self, rows, n), &stamps[n], NULL))
    n++;
  plug_csv_times_remember (&trial, time_cell (self, rows, 0), header);

  PlugRate rate = trial.rate.n > 0 ? trial.rate : plug_rate_estimate (stamps, n);

  if (trial.kind == PLUG_TIME_TIMECODE) {
    double ticks = rate.n > 0 ? (double) trial.base * rate.d / rate.n : 1;

    if (fabs (round (ticks) / ticks - 1) < TICK_SLACK)
      rate = (PlugRate){ trial.base, (guint) round (ticks) };
  }
  plug_header_set_rate (header, rate.n, rate.d);
  if (plug_header_get_metadata (header, PLUG_CLOCK_ORIGIN) != NULL)
    plug_reader_note (&self->base, "the first row's time, %s, is taken as the start of the take",
        plug_excerpt (time_cell (self, rows, 0), -1).text);
}

static PlugHeader *
describe_table (CsvReader *self, GError **error)
{
  const PlugCsvHeading *heading = &self->rows.heading;
  g_autoptr (PlugHeader) header = plug_header_new (self->base.name);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = heading->first_row; i < self->sample->len; i++) {
    if (!is_comment (sampled (self, i)->text))
      g_ptr_array_add (rows, plug_csv_split_copy (sampled (self, i)->text, heading->delimiter));
  }
  self->rows.targets = g_new (int, heading->names->len);
  for (guint i = 0; i < heading->names->len; i++)
    self->rows.targets[i] = PLUG_COLUMN_UNDECIDED;

  if (!choose_time_source (self, error))
    return NULL;
  study_time_column (self, rows, header);
  describe_timing (self, rows, header);
  if (!plug_csv_describe_columns (&self->base, heading->names, rows, self->options.swap_left_right,
          self->rows.targets, header, error) ||
      !plug_header_seal (header, error))
    return NULL;
  return g_steal_pointer (&header);
}

static gboolean
read_row (CsvReader *self, char *text, guint64 line, GError **error)
{
  self->base.line = line;
  if (is_comment (text))
    return TRUE;
  if (!plug_csv_split (text, self->rows.heading.delimiter, self->cells))
    return too_many_cells (self, error);
  return plug_csv_rows_add (&self->rows, self->cells, error);
}

static gboolean
begin_stream (CsvReader *self, GError **error)
{
  g_autoptr (PlugHeader) header = find_heading (self, error) ? describe_table (self, error) : NULL;

  if (header == NULL)
    return FALSE;
  plug_reader_emit_header (&self->base, header);
  plug_csv_rows_begin (&self->rows, header);
  for (guint i = self->rows.heading.first_row; i < self->sample->len; i++) {
    if (!read_row (self, sampled (self, i)->text, sampled (self, i)->line, error))
      return FALSE;
  }
  g_clear_pointer (&self->sample, g_array_unref);
  return TRUE;
}

static gboolean
read_record (CsvReader *self, char *text, guint64 line, GError **error)
{
  if (plug_csv_is_blank (text))
    return TRUE;
  if (self->sample == NULL)
    return read_row (self, text, line, error);

  PlugCsvRecord record = { line, g_strdup (text) };

  g_array_append_val (self->sample, record);
  self->sample_size += strlen (text);
  if (self->sample->len == SAMPLE_RECORDS || self->sample_size >= PLUG_MAX_RECORD_SIZE / 4 ||
      (self->sample->len >= MIN_SAMPLE_RECORDS && self->sample_size >= SAMPLE_SIZE))
    return begin_stream (self, error);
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

static gboolean
finish (PlugReader *reader, GError **error)
{
  CsvReader *self = (CsvReader *) reader;

  if (self->open_record->len > 0)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_INVALID, "a quote opens here, and is never closed");
  if (self->sample != NULL && !begin_stream (self, error))
    return FALSE;
  plug_csv_rows_finish (&self->rows);
  return TRUE;
}

static void
clear (PlugReader *reader)
{
  CsvReader *self = (CsvReader *) reader;

  plug_csv_rows_clear (&self->rows);
  g_clear_pointer (&self->sample, g_array_unref);
  g_ptr_array_unref (self->cells);
  g_string_free (self->open_record, TRUE);
  g_free (self->time_column);
}

static void
clear_record (gpointer record)
{
  g_free (((PlugCsvRecord *) record)->text);
}

PlugReader *
plug_csv_reader_new (const PlugCsvReadOptions *options)
{
  static const PlugReaderClass klass = { sizeof (CsvReader), read_line, finish, clear };
  CsvReader *self = plug_reader_new (&klass);

  self->options = *options;
  if (options->time_column != NULL && *options->time_column != '\0')
    self->time_column = g_utf8_make_valid (options->time_column, -1);
  self->options.time_column = self->time_column;
  self->open_record = g_string_new (NULL);
  self->sample = g_array_new (FALSE, FALSE, sizeof (PlugCsvRecord));
  g_array_set_clear_func (self->sample, clear_record);
  self->cells = g_ptr_array_new ();
  self->rows.reader = &self->base;
  self->rows.count_column = -1;
  return &self->base;
}
