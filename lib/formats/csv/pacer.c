#include "formats/csv/pacer.h"

#include "base/containers.h"
#include "formats/csv/conventions.h"
#include "formats/csv/times.h"

#include <math.h>
#include <string.h>

#define TIME_DECIMALS 9

/* A first frame that is earlier than this is at the start. */
#define MIN_DELAY PLUG_MILLISECOND

/* One frame, less what rounding its time can take off. */
#define WHOLE_FRAME 0.98

/* How many frames it takes to estimate a stream's rate, or to confirm the one in its header. */
#define RATE_FRAMES 64
#define CONFIRMING_FRAMES 16
/* The header's rate is used only if the frames are this near to it. A sender may state the rate of
 * its timecode, but send every other frame. */
#define RATE_TOLERANCE 0.25

/* In frames. A gap this near to a whole number of them lacks just that many. */
#define WHOLE_TOLERANCE 0.05
/* A gap this long always gets a row. */
#define LOST_FRAME 0.75
/* A frame that lasts longer than this before a gap is being held, and the gap keeps its start. */
#define LONGEST_STEP 1.5

typedef struct {
  guint64 time;
  guint64 duration;
  char *cells;
} Row;

struct _PlugCsvPacer {
  PlugWriter *writer;
  PlugClock clock;
  gboolean has_timecodes;
  char *headings; /* NULL once they are written */
  char *blank;

  /* Blank rows cannot be written until the rate is known, so the rows after them wait here. */
  GArray *waiting;            /* of Row */
  guint64 times[RATE_FRAMES]; /* of the first frames, with the gaps taken out */
  guint n_times;
  guint64 last_frame; /* its time, or PLUG_NO_TIME if a gap has come since */
  gboolean knows_rate;
  PlugRate rate; /* 0/1 if there is none */

  gboolean may_start_late;
  guint64 first_time; /* at which the table starts */
  gboolean has_begun;
  guint64 n_rows;
  guint64 last_row; /* its time */
  gboolean has_source_clock;
  gint64 longest_blank_row; /* of the source table; or -1 */

  /* The present run of gaps. */
  gboolean is_in_gap;
  guint64 gap_start;
  guint64 gap_end;
  guint64 run_start; /* when its first row is due */
  guint64 n_blank_rows;
  PlugFill fill;
};

static void
write_headings (PlugCsvPacer *pacer, const char *time_heading)
{
  g_autofree char *headings = g_steal_pointer (&pacer->headings);
  const char *own = plug_header_get_metadata (pacer->writer->header, PLUG_CSV_TIME_COLUMN);

  if (own != NULL)
    plug_writer_warn (pacer->writer, "the source's column %s is written as %s%s",
        plug_excerpt (own, -1).text, plug_excerpt (time_heading, -1).text,
        pacer->has_timecodes ? "" : ", in seconds");
  g_string_append_printf (pacer->writer->out, "%s%s\n", time_heading, headings);
}

/* Whether the heading must state the unit, because a reader would not guess seconds from @n_steps
 * at the header's rate. */
static gboolean
needs_unit (const PlugCsvPacer *pacer, guint n_steps)
{
  double step = (double) plug_header_frame_duration (pacer->writer->header) / PLUG_SECOND;
  PlugCsvSteps steps = { PLUG_CSV_TIME_HEADING, 0, step, n_steps, n_steps };

  return !pacer->has_timecodes && plug_csv_guess_time_unit (steps) != PLUG_TIME_UNIT_S;
}

/* -1 unless the stream came from a table with blank rows, and still has that table's rate. */
static gint64
find_longest_blank_row (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, PLUG_CSV_BLANK_ROWS);
  g_autofree char *rate = g_strdup_printf ("%u/%u ", header->rate_n, header->rate_d);
  PlugDecimal seconds;
  gint64 longest;

  if (text == NULL || !g_str_has_prefix (text, rate) ||
      plug_parse_decimal (text + strlen (rate), FALSE, &seconds) == NULL ||
      !plug_decimal_to_int (&seconds, TIME_DECIMALS, &longest))
    return -1;
  return CLAMP (longest, 0, PLUG_CLOCK_MAX) + PLUG_RESAMPLE_SNAP;
}

static void
clear_row (gpointer row)
{
  g_free (((Row *) row)->cells);
}

PlugCsvPacer *
plug_csv_pacer_new (PlugWriter *writer, const PlugClock *clock, gboolean has_timecodes,
    const char *headings, const char *blank)
{
  PlugCsvPacer *pacer = g_new0 (PlugCsvPacer, 1);

  pacer->writer = writer;
  pacer->clock = *clock;
  pacer->rate = (PlugRate){ 0, 1 };
  pacer->last_frame = PLUG_NO_TIME;
  pacer->n_times = 1;
  pacer->has_timecodes = has_timecodes;
  pacer->headings = g_strdup (headings);
  pacer->blank = g_strdup (blank);
  pacer->longest_blank_row = find_longest_blank_row (writer->header);
  pacer->waiting = plug_array_new (sizeof (Row), clear_row);
  if (!needs_unit (pacer, RATE_FRAMES))
    write_headings (pacer, has_timecodes ? PLUG_CSV_TIMECODE_HEADING : PLUG_CSV_TIME_HEADING);
  return pacer;
}

void
plug_csv_pacer_allow_late_start (PlugCsvPacer *pacer)
{
  pacer->may_start_late = TRUE;
}

void
plug_csv_pacer_free (PlugCsvPacer *pacer)
{
  g_array_unref (pacer->waiting);
  g_free (pacer->headings);
  g_free (pacer->blank);
  g_free (pacer);
}

static gint64
get_trimmed (const PlugCsvPacer *pacer)
{
  return CLAMP (pacer->writer->trimmed, -PLUG_CLOCK_MAX / 2, PLUG_CLOCK_MAX / 2);
}

static void
write_row (PlugCsvPacer *pacer, guint64 time, const char *cells)
{
  GString *out = pacer->writer->out;
  gint64 reading = (gint64) MIN (time, PLUG_CLOCK_MAX / 2);

  if (pacer->has_source_clock)
    reading += get_trimmed (pacer) + (pacer->has_timecodes ? 0 : pacer->clock.origin);
  if (pacer->has_timecodes)
    plug_clock_append_timecode (&pacer->clock, reading, out);
  else
    plug_append_fixed (out, reading, TIME_DECIMALS);
  g_string_append (out, cells != NULL ? cells : pacer->blank);
  g_string_append_c (out, '\n');
  pacer->n_rows++;
  pacer->last_row = time;
}

static gboolean
uses_source_clock (const PlugCsvPacer *pacer)
{
  gint64 start = pacer->clock.origin + get_trimmed (pacer);

  if (pacer->has_timecodes)
    return plug_header_get_metadata (pacer->writer->header, PLUG_CLOCK_TIMECODE) != NULL;
  /* A first time from 0 to 60 s would be read back as a late start, and not as an origin. */
  return pacer->clock.origin != 0 && !plug_csv_is_take_time (start);
}

static double
count_frames (const PlugCsvPacer *pacer, guint64 from, guint64 to)
{
  return to > from ? (double) (to - from) / PLUG_SECOND * pacer->rate.n / pacer->rate.d : 0;
}

/* Whether a first row at @time needs blank ones ahead of it. Trimming between two frames leaves a
 * delay of under one frame. That needs no row if the first row's time shows the delay, as seconds
 * from 0 and the source's own timecode do. */
static gboolean
starts_late (const PlugCsvPacer *pacer, guint64 time)
{
  gboolean shows_delay = pacer->has_timecodes == pacer->has_source_clock;

  return time >= MIN_DELAY &&
      (!shows_delay || pacer->rate.n == 0 || count_frames (pacer, 0, time) >= WHOLE_FRAME);
}

/* How many rows the present run of gaps gets, if it ends at @end. */
static double
count_blank_rows (const PlugCsvPacer *pacer, guint64 end)
{
  double length = count_frames (pacer, pacer->run_start, end);
  double n_rows = round (length);
  double n_before = (double) (pacer->n_rows - pacer->n_blank_rows);
  double lag = count_frames (pacer, pacer->first_time, end) - n_before - n_rows;

  /* Rounding must not add up over many gaps, so it goes the other way once rows are a frame out. */
  if (fabs (length - n_rows) > WHOLE_TOLERANCE && fabs (lag) >= 1)
    n_rows = lag > 0 ? ceil (length) : floor (length);

  /* A stream that states no rate has no row that a short gap could be said to fall between. */
  if (length >= LOST_FRAME || pacer->writer->header->rate_n == 0 ||
      (n_before == 0 && starts_late (pacer, end)))
    return MAX (n_rows, 1);
  return n_rows;
}

/* Where frames are on the rate's ticks, so are blank rows, to the last digit. */
static guint64
find_blank_time (const PlugCsvPacer *pacer, guint64 index)
{
  PlugRate rate = pacer->rate;

  if (rate.n == 0)
    return pacer->run_start;

  guint64 time = pacer->run_start + plug_tick_time (rate.n, rate.d, index);
  guint64 tick = plug_next_tick_time (rate.n, rate.d, time);

  return MAX (tick, time) - MIN (tick, time) <= PLUG_RESAMPLE_SNAP ? tick : time;
}

/* Brings the present run of gaps up to @n_rows, all ahead of @end. */
static gboolean
fill_gap (PlugCsvPacer *pacer, double n_rows, guint64 end, GError **error)
{
  PlugWriter *writer = pacer->writer;

  if (pacer->rate.n > 0 &&
      !plug_fill_add (&pacer->fill, find_blank_time (pacer, pacer->n_blank_rows), end,
          pacer->rate.n, pacer->rate.d, error))
    return FALSE;
  while ((double) pacer->n_blank_rows < n_rows) {
    guint64 time = find_blank_time (pacer, pacer->n_blank_rows++);

    write_row (pacer, time < end ? time : pacer->gap_start, NULL);
    if (writer->drain != NULL && !writer->drain (writer->user_data))
      break;
  }
  return TRUE;
}

static gboolean
end_gap (PlugCsvPacer *pacer, guint64 end, GError **error)
{
  if (!pacer->is_in_gap)
    return TRUE;
  pacer->is_in_gap = FALSE;
  return fill_gap (pacer, count_blank_rows (pacer, end), end, error);
}

static void
begin_gap (PlugCsvPacer *pacer, guint64 time)
{
  pacer->is_in_gap = TRUE;
  pacer->n_blank_rows = 0;
  pacer->run_start = pacer->gap_start = time;

  /* The row before a gap takes up one frame, wherever in that frame the gap begins. */
  if (pacer->n_rows > 0 && pacer->rate.n > 0 &&
      count_frames (pacer, pacer->last_row, time) < LONGEST_STEP)
    pacer->run_start = pacer->last_row + plug_tick_time (pacer->rate.n, pacer->rate.d, 1);
}

/* Whether a gap was one blank row of the source table, and so stays one. */
static gboolean
is_source_row (const PlugCsvPacer *pacer, guint64 duration)
{
  return (gint64) MIN (duration, PLUG_MAX_TIME) <= pacer->longest_blank_row;
}

static gboolean
put_row (PlugCsvPacer *pacer, guint64 time, guint64 duration, const char *cells, GError **error)
{
  if (!pacer->has_begun) {
    pacer->has_begun = TRUE;
    pacer->has_source_clock = uses_source_clock (pacer);
    if (pacer->may_start_late)
      pacer->first_time = time;
    else if (starts_late (pacer, time))
      begin_gap (pacer, 0);
  }
  if (cells != NULL || is_source_row (pacer, duration) || pacer->rate.n == 0) {
    if (!end_gap (pacer, time, error))
      return FALSE;
    write_row (pacer, time, cells);
    return TRUE;
  }
  if (!pacer->is_in_gap)
    begin_gap (pacer, time);
  pacer->gap_end = time + duration;
  return fill_gap (pacer, floor (count_frames (pacer, pacer->run_start, time)), time, error);
}

static PlugRate
choose_rate (const PlugCsvPacer *pacer)
{
  const PlugHeader *header = pacer->writer->header;
  PlugRate stated = { header->rate_n, header->rate_d };
  PlugRate shown = plug_rate_estimate (pacer->times, pacer->n_times);

  if (stated.n > 0 &&
      (shown.n == 0 || pacer->n_times < CONFIRMING_FRAMES ||
          fabs ((double) shown.n / shown.d * stated.d / stated.n - 1) < RATE_TOLERANCE))
    return stated;
  if (shown.n == 0 && pacer->has_timecodes)
    return (PlugRate){ pacer->clock.rate.n, pacer->clock.rate.d };
  return shown;
}

static gboolean
fix_rate (PlugCsvPacer *pacer, GError **error)
{
  pacer->knows_rate = TRUE;
  pacer->rate = choose_rate (pacer);
  if (pacer->headings != NULL)
    write_headings (pacer,
        needs_unit (pacer, MAX (pacer->waiting->len, 1) - 1) ? PLUG_CSV_TIME_HEADING_WITH_UNIT
                                                             : PLUG_CSV_TIME_HEADING);
  PLUG_FOR_ELEMENTS (const Row, row, pacer->waiting) {
    if (!put_row (pacer, row->time, row->duration, row->cells, error))
      return FALSE;
  }
  g_array_set_size (pacer->waiting, 0);
  return TRUE;
}

/* A step across a gap says nothing of the rate. Where none is stated, the step up to a gap does. */
static void
note_step (PlugCsvPacer *pacer, guint64 time, gboolean is_frame)
{
  if (pacer->last_frame != PLUG_NO_TIME && (is_frame || pacer->writer->header->rate_n == 0)) {
    pacer->times[pacer->n_times] = pacer->times[pacer->n_times - 1] + time - pacer->last_frame;
    pacer->n_times++;
  }
  pacer->last_frame = is_frame ? time : PLUG_NO_TIME;
}

/* The pieces of a long gap are joined, so that they leave room for frames to show the rate. */
static void
hold_row (PlugCsvPacer *pacer, guint64 time, guint64 duration, const char *cells)
{
  GArray *waiting = pacer->waiting;
  Row *last = waiting->len > 0 ? &g_array_index (waiting, Row, waiting->len - 1) : NULL;

  if (cells == NULL && last != NULL && last->cells == NULL && pacer->longest_blank_row < 0 &&
      pacer->writer->header->rate_n == 0)
    last->duration = time + duration - last->time;
  else
    g_array_append_vals (waiting, &(Row){ time, duration, g_strdup (cells) }, 1);
}

gboolean
plug_csv_pacer_add (
    PlugCsvPacer *pacer, guint64 time, guint64 duration, const char *cells, GError **error)
{
  guint n_wanted = pacer->writer->header->rate_n > 0 ? CONFIRMING_FRAMES : RATE_FRAMES;
  gboolean fills = (cells == NULL && !is_source_row (pacer, duration)) ||
      (!pacer->has_begun && time >= MIN_DELAY);

  if (pacer->knows_rate)
    return put_row (pacer, time, duration, cells, error);
  note_step (pacer, time, cells != NULL);

  if (fills || pacer->waiting->len > 0 || pacer->headings != NULL)
    hold_row (pacer, time, duration, cells);
  else if (!put_row (pacer, time, duration, cells, error))
    return FALSE;
  return (pacer->n_times < n_wanted && pacer->waiting->len < 2 * RATE_FRAMES) ||
      fix_rate (pacer, error);
}

gboolean
plug_csv_pacer_finish (PlugCsvPacer *pacer, GError **error)
{
  return (pacer->knows_rate || fix_rate (pacer, error)) && end_gap (pacer, pacer->gap_end, error);
}
