/* Turning the stamps of a table's rows into times from the start of the take. */
#include "base/error.h"
#include "formats/csv/conventions.h"
#include "formats/csv/table.h"
#include "model/resample.h"

#include <stdlib.h>

/* The unit of times is guessed from this many rows. */
#define SAMPLE_ROWS 4096

#define MAX_LENGTH (30 * 365.25 * PLUG_DAY)

/* A step is reported if it is longer than this, and than this many times the rest of the table. */
#define SUSPECT_STEP (3600 * PLUG_SECOND)
#define SUSPECT_RATIO 100

/* A clock has restarted if, after at least this many rising rows, it goes back to about its first
 * reading and rises from there for as many again. */
#define RESTART_ROWS 10

typedef struct {
  PlugCsvTable *table;
  guint64 n_rows;
  PlugTimeUnit unit;

  /* Readings are nanoseconds on the table's own clock, or else counts of frames. */
  gint64 earliest;
  gint64 latest;
  guint64 earliest_line;
  guint64 n_steps_back; /* within one subject */
  guint64 step_back_line;
  gboolean is_unsorted;
} Timeline;

/* Returns whether the unit is a guess that the user should be told of. */
static gboolean
choose_unit (Timeline *timeline)
{
  const PlugCsvTable *table = timeline->table;
  g_autofree double *readings = g_new (double, SAMPLE_ROWS);
  guint n_readings = 0;

  timeline->unit = table->options->time_unit != PLUG_TIME_UNIT_AUTO ? table->options->time_unit
                                                                    : table->time_unit;
  if (timeline->unit != PLUG_TIME_UNIT_AUTO)
    return FALSE;
  for (guint64 i = 0; i < MIN (timeline->n_rows, SAMPLE_ROWS); i++) {
    const PlugCsvRow *row = plug_spool_read (table->rows, i);
    double reading = plug_decimal_to_double (&row->stamp.number);

    /* Only one subject counts: rows of different ones may be far less than a frame apart. */
    if (row->subject == 0 && isfinite (reading))
      readings[n_readings++] = reading;
  }

  PlugCsvSteps steps = plug_csv_measure_steps (
      table->columns[table->heading.time_column].name, readings, n_readings);

  timeline->unit = plug_csv_guess_time_unit (steps);
  return timeline->unit != PLUG_TIME_UNIT_S || (steps.median >= 1 && steps.count >= 3);
}

static gboolean
read_stamp (const Timeline *timeline, const PlugCsvStamp *stamp, gint64 *reading, GError **error)
{
  const PlugCsvTable *table = timeline->table;
  PlugTimecodeRate rate = table->clock.rate;

  if (table->time_kind == PLUG_TIME_TIMECODE) {
    *reading = plug_timecode_to_time (&stamp->timecode, rate);
    return plug_timecode_fits (&stamp->timecode, rate) ||
        plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
            "the timecode's frame %u does not fit a base of %u frames a second%s; give "
            "--timecode-base",
            stamp->timecode.parts / PLUG_TICK_PARTS, plug_timecode_base (rate),
            rate.drop_frame ? " with dropped frames" : "");
  }
  if (table->time_kind != PLUG_TIME_NUMBER) {
    *reading = stamp->time;
    return TRUE;
  }

  int shift = table->counts_frames ? 0 : plug_time_unit_shift (timeline->unit);

  return (plug_decimal_to_int (&stamp->number, shift, reading) &&
             ABS (*reading) <= PLUG_CLOCK_MAX) ||
      plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID, "%s is not a possible %s",
          plug_number_text ("%.15g", plug_decimal_to_double (&stamp->number)).text,
          table->counts_frames ? "frame number" : "time; if its unit is wrong, give --time-unit");
}

/* Replaces each row's stamp with its reading, adding a day each time that midnight passes. */
static gboolean
read_stamps (Timeline *timeline, GError **error)
{
  PlugCsvTable *table = timeline->table;
  gboolean wraps = table->time_kind == PLUG_TIME_TIMECODE || table->time_kind == PLUG_TIME_OF_DAY;
  gint64 day =
      table->time_kind == PLUG_TIME_TIMECODE ? plug_timecode_day (table->clock.rate) : PLUG_DAY;
  g_autofree gint64 *last = g_new0 (gint64, table->subjects->len);
  g_autofree gint64 *n_rows = g_new0 (gint64, table->subjects->len);
  gint64 previous = 0;
  gint64 midnights = 0;

  for (guint64 i = 0; i < timeline->n_rows; i++) {
    PlugCsvRow *row = plug_spool_edit (table->rows, i);
    gint64 reading = n_rows[row->subject] + (gint64) row->n_lost;

    table->reader->line = row->line;
    if (table->time_kind != PLUG_TIME_NONE && !read_stamp (timeline, &row->stamp, &reading, error))
      return FALSE;
    if (wraps && i > 0 && reading + midnights < previous - day / 2 && midnights < MAX_LENGTH)
      midnights += day;
    /* A row that is out of order can step back over midnight. */
    else if (wraps && i > 0 && reading < day && reading + midnights > previous + day - day / 24 &&
        midnights > -MAX_LENGTH)
      midnights -= day;
    reading += midnights;

    if (n_rows[row->subject]++ > 0 && reading < last[row->subject] && timeline->n_steps_back++ == 0)
      timeline->step_back_line = row->line;
    if (i == 0 || reading < timeline->earliest) {
      timeline->earliest = reading;
      timeline->earliest_line = row->line;
    }
    timeline->latest = i == 0 ? reading : MAX (timeline->latest, reading);
    timeline->is_unsorted |= i > 0 && reading < previous;
    row->time = previous = last[row->subject] = reading;
  }
  return TRUE;
}

static int
compare_rows (const void *a, const void *b)
{
  const PlugCsvRow *first = a;
  const PlugCsvRow *second = b;

  if (first->time != second->time)
    return first->time < second->time ? -1 : 1;
  return (first->line > second->line) - (first->line < second->line);
}

/* Refuses a table of two trials that each restart the clock, which sorting would interleave. */
static gboolean
check_for_restart (const Timeline *timeline, GError **error)
{
  PlugCsvTable *table = timeline->table;
  gint64 first = 0; /* the time of the first row */
  gint64 early = 0; /* and of row RESTART_ROWS / 2 */
  gint64 previous = 0;
  guint64 n_rising = 0;
  guint64 restart_line = 0;

  for (guint64 i = 0; table->subjects->len == 1 && i < timeline->n_rows; i++) {
    const PlugCsvRow *row = plug_spool_read (table->rows, i);

    first = i == 0 ? row->time : first;
    early = i <= RESTART_ROWS / 2 ? row->time : early;
    if (i > 0 && row->time < previous) {
      gboolean is_at_start = ABS (row->time - first) <= early - first;

      restart_line = n_rising >= RESTART_ROWS && is_at_start ? row->line : 0;
      n_rising = 0;
    }
    previous = row->time;
    if (++n_rising == RESTART_ROWS && restart_line > 0 &&
        row->time - first <= 4 * (early - first)) {
      table->reader->line = restart_line;
      return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
          "time starts again, as for another trial; save each as a file, or name a column that "
          "tells them apart with --split-by");
    }
  }
  return TRUE;
}

/* The cells stay where they are, so this needs little memory for each row. */
static gboolean
sort_rows (Timeline *timeline, GError **error)
{
  PlugSpool *spool = timeline->table->rows;
  g_autofree PlugCsvRow *rows = g_try_new (PlugCsvRow, timeline->n_rows);

  if (rows == NULL)
    return plug_fail (error, PLUG_ERROR_LIMIT,
        "the rows are not in order of time, and there is too little memory to sort them");
  for (guint64 i = 0; i < timeline->n_rows; i++)
    memcpy (&rows[i], plug_spool_read (spool, i), sizeof *rows);
  qsort (rows, timeline->n_rows, sizeof *rows, compare_rows);
  for (guint64 i = 0; i < timeline->n_rows; i++)
    memcpy (plug_spool_edit (spool, i), &rows[i], sizeof *rows);
  return TRUE;
}

/* The reading at the start of the take. */
static gboolean
choose_origin (Timeline *timeline, gint64 *origin, GError **error)
{
  PlugCsvTable *table = timeline->table;
  const char *given = table->options->time_origin;
  PlugCsvStamp stamp;

  *origin = timeline->earliest;
  if (table->counts_frames || table->time_kind == PLUG_TIME_TIMECODE) {
    plug_reader_ignore_option (table->reader, "time-origin", "the table counts frames");
    return TRUE;
  }
  if (given == NULL) {
    if (table->time_kind == PLUG_TIME_NUMBER && plug_csv_is_take_time (*origin))
      *origin = 0;
    return TRUE;
  }

  PlugTimeKind kind = plug_csv_time_kind (given);
  gboolean is_read = kind != PLUG_TIME_NONE && kind != PLUG_TIME_TIMECODE &&
      plug_csv_parse_stamp (given, kind, &stamp);

  if (is_read && kind != PLUG_TIME_NUMBER)
    *origin = stamp.time;
  else if (!is_read ||
      !plug_decimal_to_int (&stamp.number, plug_time_unit_shift (PLUG_TIME_UNIT_S), origin) ||
      ABS (*origin) > PLUG_CLOCK_MAX)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "--time-origin needs seconds, a time of day or a date, not %s",
        plug_excerpt (given, -1).text);
  table->reader->line = timeline->earliest_line;
  return timeline->n_rows == 0 || *origin <= timeline->earliest ||
      plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
          "the row is earlier than --time-origin; to cut the start off, use --start");
}

static double
to_nanoseconds (const PlugCsvTable *table, gint64 readings)
{
  PlugRate rate = table->options->input_rate;

  return (double) readings * (table->counts_frames ? (double) PLUG_SECOND * rate.d / rate.n : 1);
}

/* Turns readings into times in the take. It goes backwards in order to fill in next_time. */
static gboolean
count_from_origin (Timeline *timeline, gint64 origin, GError **error)
{
  PlugCsvTable *table = timeline->table;
  PlugRate rate = table->options->input_rate;
  g_autofree gint64 *next = g_new (gint64, table->subjects->len);
  g_autofree guint64 *next_n_lost = g_new (guint64, table->subjects->len);
  double length = to_nanoseconds (table, timeline->latest - origin);
  PlugCsvRow later = { .time = -1 };

  for (guint i = 0; i < table->subjects->len; i++) {
    next[i] = -1;
    next_n_lost[i] = table->n_lost;
  }
  for (guint64 i = timeline->n_rows; i-- > 0;) {
    PlugCsvRow *row = plug_spool_edit (table->rows, i);

    table->reader->line = row->line;
    if (length > MAX_LENGTH)
      return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
          "this row is more than 30 years after the start, or after line %" G_GUINT64_FORMAT,
          timeline->earliest_line);

    row->time -= origin;
    if (table->counts_frames)
      row->time = (gint64) plug_tick_time (rate.n, rate.d, (guint64) row->time);
    row->next_time = next[row->subject];
    row->precedes_loss = next_n_lost[row->subject] != row->n_lost;
    next[row->subject] = row->time;
    next_n_lost[row->subject] = row->n_lost;

    double step = (double) (later.time - row->time);

    if (step > SUSPECT_STEP && step > (length - step) * SUSPECT_RATIO && timeline->n_rows > 2)
      plug_reader_warn (table->reader,
          "line %" G_GUINT64_FORMAT " is %s s after line %" G_GUINT64_FORMAT ", far longer than "
          "the rest of the table lasts; check their times",
          later.line, plug_number_text ("%.12g", step / PLUG_SECOND).text, row->line);
    later = *row;
  }
  return TRUE;
}

static void
store_timecode (Timeline *timeline, PlugCsvDoubt doubt, PlugHeader *header)
{
  PlugCsvTable *table = timeline->table;
  PlugTimecodeRate rate = table->clock.rate;
  PlugNumberText length =
      plug_number_text ("%.4g", (double) (timeline->latest - timeline->earliest) / PLUG_SECOND);
  PlugNumberText slow = plug_number_text ("%.5g", rate.n / 1.001);

  table->clock.timecode_origin = timeline->earliest;
  if (timeline->earliest < 0)
    table->clock.timecode_origin =
        timeline->earliest % plug_timecode_day (rate) + plug_timecode_day (rate);
  if (timeline->n_rows > 0)
    plug_clock_store_timecode (&table->clock, header);
  if (doubt == PLUG_CSV_DOUBT_PACE)
    plug_reader_note (table->reader,
        "the timecode is taken to run at exactly %u frames a second, which makes the take %s s "
        "long; it would look the same at %s, for which give --timecode-rate %s",
        rate.n, length.text, slow.text, slow.text);
  if (doubt == PLUG_CSV_DOUBT_BASE)
    plug_reader_note (table->reader,
        "the timecode does not show its base, so it is taken as %s frames a second, which makes "
        "the take %s s long; --timecode-base overrules that",
        plug_number_text ("%.4g", (double) rate.n / rate.d).text, length.text);
}

static void
store_clock (Timeline *timeline, gint64 origin, gboolean is_doubtful, PlugHeader *header)
{
  static const char *const symbols[] = { "auto", "s", "ms", "us", "ns" };
  const PlugCsvTable *table = timeline->table;
  g_autofree char *seconds = plug_csv_store_time_origin (header, origin);

  if (is_doubtful)
    plug_reader_note (table->reader,
        "the times are taken to be in %s, which makes the table %s s long; --time-unit overrules "
        "that",
        plug_time_unit_name (timeline->unit),
        plug_number_text ("%.6g", (double) (timeline->latest - timeline->earliest) / PLUG_SECOND)
            .text);
  if (timeline->unit != PLUG_TIME_UNIT_AUTO &&
      ((is_doubtful && timeline->unit != PLUG_TIME_UNIT_S) ||
          table->options->time_unit != PLUG_TIME_UNIT_AUTO))
    plug_header_set_metadata (header, PLUG_CSV_TIME_UNIT, symbols[timeline->unit]);
  if (origin != 0 && table->options->time_origin == NULL)
    plug_reader_note (table->reader,
        "the first row's time, %s s, is taken as the start of the take; --time-origin overrules "
        "that",
        seconds);
}

gboolean
plug_csv_table_assign_times (PlugCsvTable *table, PlugHeader *header, GError **error)
{
  Timeline timeline = { .table = table, .n_rows = plug_spool_length (table->rows) };
  gboolean has_unit = table->time_kind == PLUG_TIME_NUMBER && !table->counts_frames;
  gboolean has_timecodes = table->time_kind == PLUG_TIME_TIMECODE;
  gboolean is_doubtful = has_unit && choose_unit (&timeline);
  PlugCsvDoubt doubt = PLUG_CSV_DOUBT_NONE;
  gint64 origin;

  if (!has_unit)
    plug_reader_ignore_option (
        table->reader, "time-unit", "the table has no times in plain numbers");
  if (!has_timecodes) {
    plug_reader_ignore_option (table->reader, "timecode-base", "the table has no timecodes");
    plug_reader_ignore_option (table->reader, "timecode-rate", "the table has no timecodes");
  }
  if ((has_timecodes && !plug_csv_table_choose_timecode_rate (table, &doubt, error)) ||
      !read_stamps (&timeline, error) ||
      (timeline.is_unsorted &&
          !(check_for_restart (&timeline, error) && sort_rows (&timeline, error))) ||
      !choose_origin (&timeline, &origin, error) || !count_from_origin (&timeline, origin, error))
    return FALSE;

  if (timeline.n_steps_back > 0)
    plug_reader_warn (table->reader,
        "time steps back at %" G_GUINT64_FORMAT " of the rows, first at line %" G_GUINT64_FORMAT
        ", so they are put in order of time",
        timeline.n_steps_back, timeline.step_back_line);
  if (has_timecodes)
    store_timecode (&timeline, doubt, header);
  else if (!table->counts_frames)
    store_clock (&timeline, origin, is_doubtful, header);
  return TRUE;
}
