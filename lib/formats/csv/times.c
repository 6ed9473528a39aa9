#include "formats/csv/times.h"

#include "model/resample.h"

#include <stdlib.h>
#include <string.h>

/* A table that starts earlier than this is taken to be on the clock of its take. A later one is on
 * some other clock, and is moved to start at 0. */
#define LATEST_START (60 * PLUG_SECOND)

#define MAX_LENGTH (30 * 365.25 * PLUG_DAY)
#define SECONDS_SHIFT 9

/* The surest comes first. */
static const char *const time_names[] = { "time", "timecode", "timestamp", "elapsedtime", "elapsed",
  "datetime", "t", "" };

static const struct {
  const char *name;
  int shift;
} units[] = { { "s", 9 }, { "sec", 9 }, { "secs", 9 }, { "seconds", 9 }, { "ms", 6 }, { "msec", 6 },
  { "millis", 6 }, { "milliseconds", 6 }, { "us", 3 }, { "\u00b5s", 3 }, { "\u03bcs", 3 },
  { "usec", 3 }, { "microseconds", 3 }, { "ns", 0 }, { "nanoseconds", 0 } };

char *
plug_csv_dup_key (const char *heading)
{
  GString *key = g_string_new (NULL);

  for (const char *at = heading; *at != '\0'; at = g_utf8_next_char (at)) {
    if (g_unichar_isalnum (g_utf8_get_char (at)))
      g_string_append_unichar (key, g_unichar_tolower (g_utf8_get_char (at)));
  }
  return g_string_free (key, FALSE);
}

/* -1 if @word is no unit. */
static int
find_unit (const char *word)
{
  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    if (g_str_equal (word, units[i].name))
      return units[i].shift;
  }
  return -1;
}

/* A name of time, a unit, or both. A unit alone has to be spelled out. */
static guint
match_heading (const char *heading, int *shift)
{
  g_autofree char *key = plug_csv_dup_key (heading);

  for (guint i = 0; i < G_N_ELEMENTS (time_names); i++) {
    if (!g_str_has_prefix (key, time_names[i]) || (*time_names[i] == '\0' && strlen (key) < 4))
      continue;

    const char *unit = key + strlen (time_names[i]);

    *shift = *unit == '\0' ? SECONDS_SHIFT : find_unit (unit);
    if (*shift >= 0)
      return G_N_ELEMENTS (time_names) - i;
  }
  return 0;
}

guint
plug_csv_time_rank (const char *heading)
{
  int shift;

  return match_heading (heading, &shift);
}

gboolean
plug_csv_names_frames (const char *heading)
{
  static const char *const names[] = { "frame", "frames", "framenumber", "frameindex", NULL };
  g_autofree char *key = plug_csv_dup_key (heading);

  return g_strv_contains (names, key);
}

int
plug_csv_time_shift (const char *heading)
{
  const char *last_word = heading;
  int shift;

  if (match_heading (heading, &shift) > 0)
    return shift;
  for (const char *at = heading; *at != '\0'; at++) {
    if (strchr (" _-./([", *at) != NULL)
      last_word = at + 1;
  }

  g_autofree char *unit = plug_csv_dup_key (last_word);

  shift = find_unit (unit);
  return shift >= 0 ? shift : SECONDS_SHIFT;
}

static gboolean
parse_number (const char *cell, int shift, gint64 *time)
{
  PlugDecimal decimal;
  const char *end = plug_parse_decimal (cell, TRUE, &decimal);

  return end != NULL && *end == '\0' && plug_decimal_to_int (&decimal, shift, time) &&
      ABS (*time) <= PLUG_CLOCK_MAX;
}

/* H:MM:SS, with or without a fraction. */
static gboolean
parse_time_of_day (const char *cell, gint64 *time)
{
  gint64 minutes = 0;

  for (guint field = 0; field < 2; field++) {
    gsize n_digits = strspn (cell, "0123456789");

    if (n_digits < 1 || n_digits > 2 || cell[n_digits] != ':')
      return FALSE;
    minutes = minutes * 60 + g_ascii_strtoll (cell, NULL, 10);
    cell += n_digits + 1;
  }
  if (!g_ascii_isdigit (*cell) || !parse_number (cell, SECONDS_SHIFT, time) ||
      *time > 60 * PLUG_SECOND)
    return FALSE;
  *time += minutes * 60 * PLUG_SECOND;
  return TRUE;
}

static gboolean
parse_date (const char *cell, gint64 *time)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) date = g_date_time_new_from_iso8601 (cell, utc);

  if (date == NULL || ABS (g_date_time_to_unix (date)) >= PLUG_CLOCK_MAX / PLUG_SECOND)
    return FALSE;
  *time = g_date_time_to_unix (date) * PLUG_SECOND + g_date_time_get_microsecond (date) * 1000L;
  return TRUE;
}

PlugTimeKind
plug_csv_time_kind (const char *cell)
{
  PlugTimecode timecode;
  PlugDecimal decimal;
  const char *end = plug_parse_decimal (cell, TRUE, &decimal);
  gint64 time;

  if (end == NULL)
    return PLUG_TIME_NONE;
  if (*end == '\0')
    return PLUG_TIME_NUMBER;
  if (plug_timecode_parse (cell, &timecode))
    return PLUG_TIME_TIMECODE;
  if (parse_time_of_day (cell, &time))
    return PLUG_TIME_OF_DAY;
  return parse_date (cell, &time) ? PLUG_TIME_DATE : PLUG_TIME_NONE;
}

static int
compare_ints (gconstpointer a, gconstpointer b)
{
  return *(const int *) a - *(const int *) b;
}

static int
median (GArray *values, int otherwise)
{
  g_array_sort (values, compare_ints);
  return values->len > 0 ? g_array_index (values, int, values->len / 2) : otherwise;
}

/* A wrap is one usual step long if the base is right. Rows may be missing around it, so the answer
 * is the nearest of the bases in use. */
guint
plug_csv_find_timecode_base (const PlugTimecode *timecodes, guint n_timecodes)
{
  static const int bases[] = { 24, 25, 30, 48, 50, 60, 72, 90, 96, 100, 120, 144, 240, 1000 };
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) falls = g_array_new (FALSE, FALSE, sizeof (int));
  int highest = 0;

  for (guint i = 0; i < n_timecodes; i++) {
    const PlugTimecode *before = &timecodes[i - (i > 0)];
    guint seconds = (timecodes[i].seconds + 86400 - before->seconds) % 86400;
    int step = (int) timecodes[i].parts - (int) before->parts;
    int fall = -step;

    highest = MAX (highest, (int) timecodes[i].parts / PLUG_TICK_PARTS);
    if (seconds == 0 && step > 0)
      g_array_append_val (steps, step);
    else if (seconds == 1 && fall > 0)
      g_array_append_val (falls, fall);
  }

  int wanted = falls->len > 0 ? median (falls, 0) + median (steps, PLUG_TICK_PARTS)
                              : PLUG_TIMECODE_DEFAULT_BASE * PLUG_TICK_PARTS;
  int best = PLUG_TIMECODE_MAX_BASE;

  for (guint i = 0; i < G_N_ELEMENTS (bases); i++) {
    if (bases[i] > highest &&
        abs (bases[i] * PLUG_TICK_PARTS - wanted) < abs (best * PLUG_TICK_PARTS - wanted))
      best = bases[i];
  }
  return (guint) best;
}

static const char *
describe_wanted (const PlugCsvTimes *times, const char *cell)
{
  if (strchr (cell, ':') != NULL && strchr (cell, ';') != NULL)
    return "a time that can be read: drop-frame timecode is not supported";
  if (times->kind == PLUG_TIME_TIMECODE)
    return "a timecode of the form HH:MM:SS:FF";
  if (times->kind != PLUG_TIME_NUMBER)
    return "a time like those above it";
  if (times->rate.n > 0)
    return "a frame number";
  if (plug_csv_time_kind (cell) == PLUG_TIME_NUMBER)
    return "a possible time: if it is not in seconds, end the heading with ms, us or ns";
  return "a time: a number, HH:MM:SS.sss, HH:MM:SS:FF or an ISO 8601 date and time";
}

/* Nanoseconds on the table's own clock, or a count of frames. */
static gboolean
read_cell (const PlugCsvTimes *times, const PlugReader *reader, const char *cell, gint64 *reading,
    GError **error)
{
  PlugTimecode timecode;

  if (times->kind == PLUG_TIME_TIMECODE && plug_timecode_parse (cell, &timecode)) {
    *reading = plug_timecode_to_time (&timecode, times->base);
    /* A fraction can be rounded up to the base itself. */
    return timecode.parts < times->base * PLUG_TICK_PARTS + timecode.has_fraction ||
        plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
            "the timecode %s does not fit a base of %u frames a second; set the timecode-base "
            "property",
            plug_excerpt (cell, -1).text, times->base);
  }

  *reading = (gint64) times->n_rows;
  if (times->kind == PLUG_TIME_NONE ||
      (times->kind == PLUG_TIME_NUMBER &&
          parse_number (cell, times->rate.n > 0 ? 0 : times->shift, reading)) ||
      (times->kind == PLUG_TIME_OF_DAY && parse_time_of_day (cell, reading)) ||
      (times->kind == PLUG_TIME_DATE && parse_date (cell, reading)))
    return TRUE;
  return plug_reader_fail (reader, error, PLUG_ERROR_INVALID, "%s is not %s",
      plug_excerpt (cell, -1).text, describe_wanted (times, cell));
}

gboolean
plug_csv_times_next (
    PlugCsvTimes *times, const PlugReader *reader, const char *cell, guint64 *time, GError **error)
{
  gboolean wraps = times->kind == PLUG_TIME_TIMECODE || times->kind == PLUG_TIME_OF_DAY;
  gboolean is_seconds = times->kind == PLUG_TIME_NUMBER && times->rate.n == 0;
  gint64 reading;

  if (!read_cell (times, reader, cell, &reading, error))
    return FALSE;
  if (times->n_rows++ == 0) {
    times->origin = is_seconds && reading >= 0 && reading < LATEST_START ? 0 : reading;
    times->previous = reading;
  }
  if (wraps && reading + times->midnights < times->previous - PLUG_DAY / 2)
    times->midnights += PLUG_DAY;
  reading += times->midnights;
  if (reading < times->previous)
    return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
        "the time %s is earlier than that of the row before; sort the rows by time",
        plug_excerpt (cell, -1).text);
  times->previous = reading;

  double length = (double) (reading - times->origin);

  if (times->rate.n > 0)
    length *= (double) PLUG_SECOND * times->rate.d / times->rate.n;
  if (length > MAX_LENGTH)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_INVALID, "this row is more than 30 years after the first");
  *time = (guint64) (reading - times->origin);
  if (times->rate.n > 0)
    *time = plug_tick_time (times->rate.n, times->rate.d, *time);
  return TRUE;
}

void
plug_csv_times_remember (const PlugCsvTimes *times, const char *first, PlugHeader *header)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PlugTimecode timecode;

  if (times->kind == PLUG_TIME_TIMECODE && plug_timecode_parse (first, &timecode)) {
    PlugClock clock = { 0, times->origin, times->base, timecode.has_fraction };

    plug_clock_append_timecode (&clock, 0, text);
    plug_header_set_metadata (header, PLUG_CLOCK_TIMECODE, text->str);
    g_string_printf (text, "%u", times->base);
    if (times->base != PLUG_TIMECODE_DEFAULT_BASE)
      plug_header_set_metadata (header, PLUG_CLOCK_BASE, text->str);
  } else if (times->rate.n == 0 && times->origin != 0) {
    plug_append_fixed (text, times->origin, SECONDS_SHIFT);
    plug_header_set_metadata (header, PLUG_CLOCK_ORIGIN, text->str);
  }
}
