/* The last step in reading a table: emitting a header for each subject, then frames and gaps. */
#include "base/containers.h"
#include "base/wire.h"
#include "formats/csv/conventions.h"
#include "formats/csv/table.h"

/* A stream's rate is that of this many of its first rows. */
#define RATE_ROWS 512

/* If timecodes step by a whole number of ticks to within this fraction, the rate is made exact. */
#define TICK_TOLERANCE 0.02

/* A subject that is missing for more frames than this, while others go on, has a gap. */
#define LONGEST_STEP 1.5

typedef struct {
  GArray *first_times;  /* of guint64 */
  guint64 interval;     /* between frames, or 0 */
  gint64 longest_blank; /* of its rows with no values, or -1 */
} Stream;

static void
clear_stream (gpointer stream)
{
  g_array_unref (((Stream *) stream)->first_times);
}

static GArray *
list_streams (PlugCsvTable *table)
{
  GArray *streams = plug_array_new (sizeof (Stream), clear_stream);

  for (guint i = 0; i < table->subjects->len; i++) {
    Stream stream = { g_array_new (FALSE, FALSE, sizeof (guint64)), 0, -1 };

    g_array_append_val (streams, stream);
  }
  for (guint64 i = 0; i < plug_spool_length (table->rows); i++) {
    const PlugCsvRow *row = plug_spool_read (table->rows, i);
    Stream *stream = &g_array_index (streams, Stream, row->subject);

    if (stream->first_times->len < RATE_ROWS)
      g_array_append_vals (stream->first_times, &row->time, 1);
    if (row->cells == PLUG_CSV_NO_CELLS)
      stream->longest_blank = MAX (stream->longest_blank, MAX (row->next_time - row->time, 0));
  }
  return streams;
}

static PlugRate
find_rate (const PlugCsvTable *table, const GArray *times)
{
  PlugTimecodeRate base = table->clock.rate;

  if (table->counts_frames)
    return table->options->input_rate;

  PlugRate rate = plug_rate_estimate ((const guint64 *) times->data, times->len);

  if (table->time_kind != PLUG_TIME_TIMECODE)
    return rate;

  double ticks = rate.n > 0 ? (double) base.n / base.d * rate.d / rate.n : 1;

  if (fabs (round (ticks) / ticks - 1) < TICK_TOLERANCE && round (ticks) * base.d <= G_MAXINT)
    return (PlugRate){ base.n, base.d * (guint) round (ticks) };
  return rate;
}

static gboolean
emit_header (
    PlugCsvTable *table, const PlugHeader *model, guint subject, Stream *stream, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_copy (model);
  PlugRate rate = find_rate (table, stream->first_times);
  const char *own_name = table->subjects->pdata[subject];

  if (*own_name != '\0') {
    g_autofree char *name = g_strconcat (
        model->name, *model->name != '\0' ? PLUG_CSV_SUBJECT_SEPARATOR : "", own_name, NULL);

    header->name = plug_header_keep_string (header, name);
  }
  plug_header_set_rate (header, rate.n, rate.d);
  if (stream->longest_blank >= 0) {
    g_autoptr (GString) text = g_string_new (NULL);

    g_string_printf (text, "%u/%u ", header->rate_n, header->rate_d);
    plug_append_fixed (text, stream->longest_blank, 9);
    plug_header_set_metadata (header, PLUG_CSV_BLANK_ROWS, text->str);
  }
  if (!plug_header_seal (header, error))
    return FALSE;
  stream->interval = plug_header_frame_duration (header);
  plug_reader_emit_header (table->reader, header);
  return TRUE;
}

static void
fill_frame (const PlugCsvTable *table, const double *cells, float *frame)
{
  for (guint i = 0; i < table->n_columns; i++) {
    const PlugCsvColumn *column = &table->columns[i];
    int label = plug_csv_cell_to_label (cells[i]);

    if (column->target == PLUG_NONE)
      continue;
    if (column->kind == PLUG_COLUMN_TEXT)
      frame[column->target] = (float) MAX (label, 0);
    else if (label >= 0)
      frame[column->target] = plug_float_from_bits (PLUG_CSV_EMPTY_BITS);
    else
      frame[column->target] = plug_float_from_origin (cells[i], column->origin);
  }
}

/* Whether the table has a row, of some other subject, at a time that @row's subject misses. */
static gboolean
is_absent_after (PlugCsvTable *table, guint64 index, const PlugCsvRow *row, guint64 interval)
{
  gint64 margin = (gint64) interval / 2;

  if (table->subjects->len == 1 || interval == 0 ||
      (double) (row->next_time - row->time) <= (double) interval * LONGEST_STEP)
    return FALSE;
  for (guint64 i = index + 1; i < plug_spool_length (table->rows); i++) {
    const PlugCsvRow *other = plug_spool_read (table->rows, i);

    if (other->time > row->time + margin)
      return other->time < row->next_time - margin;
  }
  return FALSE;
}

static gboolean
emit_row (PlugCsvTable *table, guint64 index, const GArray *streams, float *frame, GError **error)
{
  PlugCsvRow row = *(const PlugCsvRow *) plug_spool_read (table->rows, index);
  guint64 interval = g_array_index (streams, Stream, row.subject).interval;
  guint64 time = (guint64) row.time;
  guint64 duration = row.next_time >= 0 ? (guint64) row.next_time - time : interval;
  gboolean is_blank = row.cells == PLUG_CSV_NO_CELLS;
  gboolean is_cut_off = row.precedes_loss && duration > interval;
  gboolean is_absent = !is_blank && (is_cut_off || is_absent_after (table, index, &row, interval));

  if (!is_blank)
    fill_frame (table, plug_spool_read (table->cells, row.cells), frame);
  if (!plug_csv_table_check_spools (table, error))
    return FALSE;
  table->reader->stream = row.subject;
  plug_reader_emit_frame (
      table->reader, time, is_absent ? interval : duration, is_blank ? NULL : frame);
  if (is_absent)
    plug_reader_emit_frame (table->reader, time + interval, duration - interval, NULL);
  if (is_cut_off || (row.precedes_loss && row.next_time < 0))
    plug_reader_emit_loss (
        table->reader, time + interval, is_cut_off ? time + duration : PLUG_NO_TIME);
  return TRUE;
}

gboolean
plug_csv_table_emit (PlugCsvTable *table, const PlugHeader *model, GError **error)
{
  g_autoptr (GArray) streams = list_streams (table);
  g_autofree float *frame = g_new0 (float, table->n_columns);

  if (!plug_csv_table_check_spools (table, error))
    return FALSE;
  for (guint i = 0; i < streams->len; i++) {
    if (!emit_header (table, model, i, &g_array_index (streams, Stream, i), error))
      return FALSE;
  }
  for (guint64 i = 0; i < plug_spool_length (table->rows) && !table->reader->stopped; i++) {
    if (!emit_row (table, i, streams, frame, error))
      return FALSE;
  }
  return TRUE;
}
