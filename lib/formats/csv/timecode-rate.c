/* Finding the rate of a table's timecodes. Where their frame field wraps gives the base, but they
 * look the same at 24 frames a second and at 24000/1001. */
#include "base/error.h"
#include "formats/csv/table.h"

/* Enough for a timecode to wrap twice, with several subjects. */
#define SAMPLE_ROWS 4096

#define NTSC_PACE 1.001
/* Each further column of times costs a pass over the table. */
#define MAX_CLOCKS 4

/* 1 or NTSC_PACE if the numbers in @column keep that pace against the timecodes at their whole
 * rate, in some unit of time; and otherwise 0. No row may stray by over a quarter of the drift
 * between the two. */
static double
measure_pace (PlugCsvTable *table, guint column)
{
  const PlugCsvColumn *clock = &table->columns[column];
  double day = (double) plug_timecode_day (table->clock.rate);
  double start = NAN;
  double first = 0;
  double length = 0;
  double unit = 0; /* in nanoseconds */
  double strays[2] = { 0, 0 };

  /* The first pass finds the length, and from that the unit. */
  for (guint pass = 0; pass < 2; pass++) {
    for (guint64 i = 0; i < plug_spool_length (table->rows); i++) {
      const PlugCsvRow *row = plug_spool_read (table->rows, i);
      double reading = row->cells != PLUG_CSV_NO_CELLS
          ? ((const double *) plug_spool_read (table->cells, row->cells))[column]
          : NAN;
      double time = (double) plug_timecode_to_time (&row->stamp.timecode, table->clock.rate);

      if (!isfinite (reading))
        continue;
      if (isnan (start)) {
        start = time;
        first = reading;
      }
      time = remainder (time - start, day);
      length = MAX (length, time);
      for (guint slow = 0; pass == 1 && slow < 2; slow++)
        strays[slow] =
            fmax (strays[slow], fabs ((reading - first) * unit - time * (slow ? NTSC_PACE : 1)));
    }
    if (length == 0 || clock->highest == clock->lowest)
      return 0;
    unit = pow (1000, round (log10 (length / (clock->highest - clock->lowest)) / 3));
  }

  double limit = length * (NTSC_PACE - 1) / 4;

  return strays[0] < limit ? 1 : strays[1] < limit ? NTSC_PACE : 0;
}

/* Slows the table's clock if another column of times shows that it runs at 1000/1001 of @base.
 * FALSE if it may, but nothing tells. */
static gboolean
settle_pace (PlugCsvTable *table, guint base)
{
  if (base % 24 != 0 && base % 30 != 0)
    return TRUE;
  for (guint i = 0, n_clocks = 0; i < table->n_columns && n_clocks < MAX_CLOCKS; i++) {
    const PlugCsvColumn *column = &table->columns[i];

    if (column->kind != PLUG_COLUMN_NUMBERS ||
        (plug_csv_time_score (column->name) == 0 && !plug_csv_is_timestamp_heading (column->name)))
      continue;

    double pace = measure_pace (table, i);

    n_clocks++;
    if (pace == NTSC_PACE && plug_timecode_rate_init (&table->clock.rate, base * 1000L, 1001))
      plug_reader_note (table->reader,
          "the timecode is taken to run at %u/1001 frames a second, as the column %s shows; "
          "--timecode-base overrules that",
          base * 1000, plug_excerpt (column->name, -1).text);
    if (pace > 0)
      return TRUE;
  }
  /* Live Link Face's own clock counts sixtieths of a real second, and thousandths of those. */
  return base == PLUG_TIMECODE_DEFAULT_BASE && table->clock.has_fractions;
}

gboolean
plug_csv_table_choose_timecode_rate (PlugCsvTable *table, PlugCsvDoubt *doubt, GError **error)
{
  guint64 n_rows = plug_spool_length (table->rows);
  PlugRate given = table->options->timecode_base;
  g_autoptr (GArray) sample = g_array_new (FALSE, FALSE, sizeof (PlugTimecode));
  guint64 drop_frame_line = 0;
  gboolean wraps = TRUE;
  guint highest = 0;

  table->clock.has_fractions = n_rows == 0;
  for (guint64 i = 0; i < n_rows; i++) {
    const PlugCsvRow *row = plug_spool_read (table->rows, i);
    const PlugTimecode *timecode = &row->stamp.timecode;

    if (sample->len < SAMPLE_ROWS && row->subject == 0)
      g_array_append_vals (sample, timecode, 1);
    if (timecode->drop_frame && drop_frame_line == 0)
      drop_frame_line = row->line;
    table->clock.has_fractions |= i == 0 && timecode->has_fraction;
    /* A fraction can be rounded up to the base itself. */
    highest = MAX (highest,
        (timecode->parts - (timecode->has_fraction && timecode->parts > 0)) / PLUG_TICK_PARTS);
  }

  guint base = given.n > 0
      ? 0
      : plug_csv_find_timecode_base ((PlugTimecode *) sample->data, sample->len, highest, &wraps);

  if (drop_frame_line > 0)
    base = highest < 30 && (base < 48 || !wraps) ? 30 : MAX (base + 29, 60) / 30 * 30;
  table->clock.rate = PLUG_TIMECODE_WHOLE_RATE (base);
  if (given.n > 0 && !plug_timecode_rate_init (&table->clock.rate, given.n, given.d))
    return plug_fail (error, PLUG_ERROR_INVALID, "--timecode-rate must be from 1 to 1000");

  *doubt = !wraps && n_rows > 1 ? PLUG_CSV_DOUBT_BASE : PLUG_CSV_DOUBT_NONE;
  if (given.n == 0 && wraps && drop_frame_line == 0 && !settle_pace (table, base))
    *doubt = PLUG_CSV_DOUBT_PACE;
  table->reader->line = drop_frame_line;
  return drop_frame_line == 0 || plug_timecode_rate_drop_frames (&table->clock.rate) ||
      plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
          "the timecode is drop-frame, so its rate must be 29.97 or a multiple of that");
}
