#include "formats/csv/times.h"

#include "formats/csv/conventions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS_SHIFT 9

/* Seconds since 1970, from 2001 to 2100; and the longest step of a clock that counts those. */
#define EARLIEST_DATE 1e9
#define LATEST_DATE 4.1e9
#define LONGEST_DATED_STEP 600

/* Motion is sampled at least this often, in seconds. Longer steps are in a smaller unit... */
#define LONGEST_STEP 2
/* ...unless they are as short as this, and look more like keys or a slow log. */
#define LONGEST_SLOW_STEP 15
#define FEW_STEPS 8
#define FEW_RAGGED_STEPS 64

/* In order of preference. */
static const char *const time_names[] = { "time", "timecode", "timestamp", "elapsedtime", "elapsed",
  "datetime", "t", "" };

/* The full name comes first. */
static const char *const unit_names[][6] = {
  [PLUG_TIME_UNIT_S] = { "seconds", "s", "sec", "secs" },
  [PLUG_TIME_UNIT_MS] = { "milliseconds", "ms", "msec", "millis" },
  [PLUG_TIME_UNIT_US] = { "microseconds", "us", "\u00b5s", "\u03bcs", "usec" },
  [PLUG_TIME_UNIT_NS] = { "nanoseconds", "ns", "nsec" },
};

const char *
plug_time_unit_name (PlugTimeUnit unit)
{
  return unit_names[unit][0];
}

char *
plug_csv_store_time_origin (PlugHeader *header, gint64 origin)
{
  GString *seconds = g_string_new (NULL);

  plug_append_fixed (seconds, origin, SECONDS_SHIFT);
  plug_header_set_metadata (header, PLUG_CLOCK_ORIGIN, origin != 0 ? seconds->str : NULL);
  return g_string_free (seconds, FALSE);
}

void
plug_csv_store_time_heading (PlugHeader *header, const char *heading)
{
  if (g_ascii_strcasecmp (heading, PLUG_CSV_TIME_HEADING) != 0 &&
      g_ascii_strcasecmp (heading, PLUG_CSV_TIME_HEADING_WITH_UNIT) != 0 &&
      g_ascii_strcasecmp (heading, PLUG_CSV_TIMECODE_HEADING) != 0)
    plug_header_set_metadata (header, PLUG_CSV_TIME_COLUMN, heading);
}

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

static PlugTimeUnit
find_unit (const char *word)
{
  for (PlugTimeUnit unit = PLUG_TIME_UNIT_S; unit <= PLUG_TIME_UNIT_NS; unit++) {
    if (g_strv_contains (unit_names[unit], word))
      return unit;
  }
  return PLUG_TIME_UNIT_AUTO;
}

/* Scores a heading that is a word for time, a unit, or the two together. A unit alone needs four
 * letters, since "s" or "ms" could be anything. */
static guint
match_heading (const char *heading, PlugTimeUnit *unit)
{
  g_autofree char *key = plug_csv_dup_key (heading);

  for (guint i = 0; i < G_N_ELEMENTS (time_names); i++) {
    if (!g_str_has_prefix (key, time_names[i]) || (*time_names[i] == '\0' && strlen (key) < 4))
      continue;

    const char *rest = key + strlen (time_names[i]);

    *unit = find_unit (rest);
    if (*rest == '\0' || *unit != PLUG_TIME_UNIT_AUTO)
      return G_N_ELEMENTS (time_names) - i;
  }
  return 0;
}

guint
plug_csv_time_score (const char *heading)
{
  PlugTimeUnit unit;

  return match_heading (heading, &unit);
}

gboolean
plug_csv_is_timestamp_heading (const char *heading)
{
  g_autofree char *key = plug_csv_dup_key (heading);
  const char *word = strstr (key, "timestamp");

  return word != NULL && plug_csv_time_score (word) > 0;
}

gboolean
plug_csv_is_frame_heading (const char *heading)
{
  static const char *const names[] = { "frame", "frames", "framenumber", "frameindex", NULL };
  g_autofree char *key = plug_csv_dup_key (heading);

  return g_strv_contains (names, key);
}

static char *
dup_last_word (const char *heading)
{
  const char *word = heading;

  for (const char *at = heading; *at != '\0'; at++) {
    if (strchr (" _-./([", *at) != NULL)
      word = at + 1;
  }
  return plug_csv_dup_key (word);
}

gboolean
plug_csv_has_other_time_unit (const char *heading)
{
  static const char *const names[] = { "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days",
    "frames", "samples", "ticks", NULL };
  g_autofree char *word = dup_last_word (heading);

  return g_strv_contains (names, word);
}

PlugTimeUnit
plug_csv_time_unit (const char *heading)
{
  PlugTimeUnit unit;

  /* "ts" is short for timestamp, which says nothing of its unit. */
  if (g_ascii_strcasecmp (heading, "ts") == 0)
    return PLUG_TIME_UNIT_AUTO;
  if (match_heading (heading, &unit) > 0)
    return unit;

  g_autofree char *word = dup_last_word (heading);

  return find_unit (word);
}

static gboolean
parse_seconds (const char *cell, gint64 *time)
{
  PlugDecimal decimal;
  const char *end = plug_parse_decimal (cell, TRUE, &decimal);

  return end != NULL && *end == '\0' && plug_decimal_to_int (&decimal, SECONDS_SHIFT, time);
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
  if (!g_ascii_isdigit (*cell) || !parse_seconds (cell, time) || *time > 60 * PLUG_SECOND)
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

gboolean
plug_csv_parse_stamp (const char *cell, PlugTimeKind kind, PlugCsvStamp *stamp)
{
  const char *end = plug_parse_decimal (cell, TRUE, &stamp->number);

  /* Every kind begins with a number. */
  if (end == NULL || kind == PLUG_TIME_NUMBER)
    return end != NULL && *end == '\0';
  if (kind == PLUG_TIME_TIMECODE)
    return plug_timecode_parse (cell, &stamp->timecode);
  return kind == PLUG_TIME_OF_DAY ? parse_time_of_day (cell, &stamp->time)
                                  : parse_date (cell, &stamp->time);
}

PlugTimeKind
plug_csv_time_kind (const char *cell)
{
  PlugCsvStamp stamp;

  for (PlugTimeKind kind = PLUG_TIME_NUMBER; kind <= PLUG_TIME_DATE; kind++) {
    if (plug_csv_parse_stamp (cell, kind, &stamp))
      return kind;
  }
  return PLUG_TIME_NONE;
}

/* Sorts @values, which are doubles. Of two in the middle, this is the lower. */
static double
lower_median (GArray *values)
{
  g_array_sort (values, plug_compare_doubles);
  return values->len > 0 ? g_array_index (values, double, (values->len - 1) / 2) : 0;
}

PlugCsvSteps
plug_csv_measure_steps (const char *heading, const double *readings, guint n_readings)
{
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (double));
  PlugCsvSteps steps = { .heading = heading,
    .median_reading = lower_median (g_array_append_vals (sorted, readings, n_readings)) };

  for (guint i = 1; i < n_readings; i++) {
    double size = g_array_index (sorted, double, i) - g_array_index (sorted, double, i - 1);

    if (size > 0)
      g_array_append_val (sizes, size);
  }
  steps.median = lower_median (sizes);
  steps.count = sizes->len;
  for (guint i = 0; i < sizes->len; i++)
    steps.n_near_median += fabs (g_array_index (sizes, double, i) / steps.median - 1) <= 0.5;
  return steps;
}

/* Whether long steps are more likely the seconds between cues, keys or entries in a log than the
 * milliseconds between frames. */
static gboolean
is_slow (PlugCsvSteps steps)
{
  gboolean is_uneven = steps.count < 2 || steps.n_near_median * 2 <= steps.count;
  gboolean is_ragged = steps.count < FEW_RAGGED_STEPS && steps.n_near_median * 4 <= steps.count * 3;
  gboolean is_minutes = fmod (steps.median, 60) == 0 && steps.median <= 3600;
  /* Plug writes this heading, and always writes seconds. */
  gboolean is_from_plug = g_str_equal (steps.heading, PLUG_CSV_TIME_HEADING) &&
      (steps.median == 2 || fmod (steps.median, 5) == 0);

  return is_uneven || is_minutes ||
      (steps.median <= LONGEST_SLOW_STEP && (steps.count < FEW_STEPS || is_ragged || is_from_plug));
}

PlugTimeUnit
plug_csv_guess_time_unit (PlugCsvSteps steps)
{
  PlugTimeUnit unit = PLUG_TIME_UNIT_S;

  for (PlugTimeUnit dated = PLUG_TIME_UNIT_S; dated <= PLUG_TIME_UNIT_NS; dated++) {
    double second = pow (1000, dated - PLUG_TIME_UNIT_S);

    if (steps.median_reading >= EARLIEST_DATE * second &&
        steps.median_reading <= LATEST_DATE * second && steps.median <= LONGEST_DATED_STEP * second)
      return dated;
  }
  while (unit < PLUG_TIME_UNIT_NS && !is_slow (steps) &&
      steps.median >= LONGEST_STEP * pow (1000, unit - PLUG_TIME_UNIT_S))
    unit++;
  return unit;
}

static int
upper_median (GArray *values, int otherwise)
{
  g_array_sort (values, plug_compare_doubles);
  return values->len > 0 ? (int) g_array_index (values, double, values->len / 2) : otherwise;
}

/* Where the frame field wraps, it falls by the base less one step. Rows may be missing there, so
 * the result is rounded to a common base. */
guint
plug_csv_find_timecode_base (
    const PlugTimecode *timecodes, guint n_timecodes, guint highest, gboolean *wraps)
{
  static const int bases[] = { 24, 25, 30, 48, 50, 60, 72, 90, 96, 100, 120, 144, 240, 1000 };
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) falls = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < n_timecodes; i++) {
    const PlugTimecode *before = &timecodes[i - (i > 0)];
    guint seconds = (timecodes[i].seconds + 86400 - before->seconds) % 86400;
    double step = (double) timecodes[i].parts - before->parts;
    double fall = -step;

    if (seconds == 0 && step > 0)
      g_array_append_val (steps, step);
    else if (seconds == 1 && fall > 0)
      g_array_append_val (falls, fall);
  }

  int wanted = falls->len > 0 ? upper_median (falls, 0) + upper_median (steps, PLUG_TICK_PARTS)
                              : PLUG_TIMECODE_DEFAULT_BASE * PLUG_TICK_PARTS;
  int best = PLUG_TIMECODE_MAX_BASE;

  for (guint i = 0; i < G_N_ELEMENTS (bases); i++) {
    if (bases[i] > (int) highest &&
        abs (bases[i] * PLUG_TICK_PARTS - wanted) < abs (best * PLUG_TICK_PARTS - wanted))
      best = bases[i];
  }
  *wraps = falls->len > 0;
  return (guint) best;
}
