#include "formats/json/timing.h"

#include "base/containers.h"
#include "base/units.h"
#include "codec/curves.h"
#include "formats/json/json.h"
#include "formats/json/printer.h"
#include "model/resample.h"

#include <math.h>

#define MAX_SECONDS 4e9

/* How far a frame may be from its place at an even rate. */
#define TIME_TOLERANCE PLUG_CURVES_TIME_TOLERANCE

void
plug_json_timing_clear (PlugJsonTiming *timing)
{
  g_clear_pointer (&timing->times, g_array_unref);
  g_clear_pointer (&timing->gaps, g_array_unref);
}

static gboolean
is_rate_part (double number)
{
  return number >= 1 && number <= G_MAXINT && number == rint (number);
}

static PlugRate
rate_from_number (double number)
{
  PlugRate rate;
  guint denominator = 1;

  if (plug_rate_from_ntsc (number, &rate))
    return rate;
  while (denominator < 1000000 && number * denominator * 10 < G_MAXINT)
    denominator *= 10;
  return (PlugRate){ (guint) rint (number * denominator), denominator };
}

static gboolean
read_rate (PlugJsonTiming *timing, const PlugJson *json, const PlugJsonValue *value, GError **error)
{
  double parts[2] = { NAN, 1 };

  if (value->type == PLUG_JSON_NUMBER) {
    parts[0] = value->number;
  } else if (value->type == PLUG_JSON_LIST && value->size == 3 &&
      value[1].type == PLUG_JSON_NUMBER && value[2].type == PLUG_JSON_NUMBER) {
    parts[0] = value[1].number;
    parts[1] = value[2].number;
  } else if (value->type == PLUG_JSON_STRING) {
    const char *end = plug_parse_double (value->string, FALSE, &parts[0], NULL);

    if (end != NULL && *end == '/')
      end = plug_parse_double (end + 1, FALSE, &parts[1], NULL);
    if (end == NULL || *end != '\0')
      parts[0] = NAN;
  }

  double rate = parts[0] / parts[1];

  if (rate == 0 && timing->times != NULL)
    timing->rate = (PlugRate){ 0, 1 };
  else if (is_rate_part (parts[0]) && is_rate_part (parts[1]))
    timing->rate = (PlugRate){ (guint) parts[0], (guint) parts[1] };
  else if (rate >= 0.001 && rate <= 1000000)
    timing->rate = rate_from_number (rate);
  else
    return plug_json_fail (json, value, error,
        "the rate must be a number of frames a second, such as 60 or [30000, 1001]");
  return TRUE;
}

static gboolean
read_seconds (const PlugJson *json, const PlugJsonValue *value, guint64 earliest, guint64 *time,
    GError **error)
{
  double seconds;

  if (!plug_json_get_number (json, value, "a time", &seconds, error))
    return FALSE;
  if (!(seconds >= 0 && seconds <= MAX_SECONDS))
    return plug_json_fail (json, value, error, "a time must be from 0 to 4,000,000,000 seconds");
  *time = (guint64) rint (seconds * PLUG_SECOND);
  return *time >= earliest ||
      plug_json_fail (json, value, error, "this time is earlier than the one before it");
}

static gboolean
read_times (PlugJsonTiming *timing, const PlugJson *json, const PlugJsonValue *list, GError **error)
{
  guint64 time = 0;

  if (!plug_json_expect (json, list, PLUG_JSON_LIST, "\"times\"", error))
    return FALSE;
  timing->times = g_array_sized_new (FALSE, FALSE, sizeof (guint64), list->length);
  PLUG_JSON_FOR_ITEMS (item, list) {
    if (!read_seconds (json, item, time, &time, error))
      return FALSE;
    g_array_append_val (timing->times, time);
  }
  return TRUE;
}

static gboolean
read_gaps (PlugJsonTiming *timing, const PlugJson *json, const PlugJsonValue *list, GError **error)
{
  PlugGap gap = { 0 };
  guint64 end;

  if (!plug_json_expect (json, list, PLUG_JSON_LIST, "\"gaps\"", error))
    return FALSE;
  PLUG_JSON_FOR_ITEMS (item, list) {
    if (item->type != PLUG_JSON_LIST || item->length != 2)
      return plug_json_fail (json, item, error, "a gap must be [start, end], in seconds");
    if (!read_seconds (json, item + 1, gap.time, &gap.time, error) ||
        !read_seconds (json, item + 2, gap.time, &end, error))
      return FALSE;
    gap.duration = end - gap.time;
    g_array_append_val (timing->gaps, gap);
  }
  return TRUE;
}

gboolean
plug_json_timing_read (
    PlugJsonTiming *timing, const PlugJson *json, const PlugJsonValue *header, GError **error)
{
  timing->gaps = g_array_new (FALSE, FALSE, sizeof (PlugGap));
  if (header == NULL)
    return TRUE;

  const PlugJsonValue *times = plug_json_find (header, "times");
  const PlugJsonValue *rate = plug_json_find (header, "rate");
  const PlugJsonValue *end = plug_json_find (header, "end");
  const PlugJsonValue *gaps = plug_json_find (header, "gaps");

  return (times == NULL || read_times (timing, json, times, error)) &&
      (rate == NULL || read_rate (timing, json, rate, error)) &&
      (end == NULL || read_seconds (json, end, 0, &timing->end, error)) &&
      (gaps == NULL || read_gaps (timing, json, gaps, error));
}

static void
write_seconds (GString *out, guint64 time)
{
  plug_json_add_double (out, (double) time / PLUG_SECOND);
}

void
plug_json_timing_write (const PlugJsonTiming *timing, GString *out)
{
  plug_json_add_line_key (out, 2, "rate");
  if (timing->rate.d == 1) {
    plug_json_add_int (out, timing->rate.n);
  } else {
    plug_json_open (out, '[');
    plug_json_add_int (out, timing->rate.n);
    plug_json_add_int (out, timing->rate.d);
    g_string_append_c (out, ']');
  }

  if (timing->times != NULL) {
    plug_json_add_line_key (out, 2, "times");
    plug_json_open (out, '[');
    for (guint i = 0; i < timing->times->len; i++)
      write_seconds (out, g_array_index (timing->times, guint64, i));
    g_string_append_c (out, ']');
    plug_json_add_line_key (out, 2, "end");
    write_seconds (out, timing->end);
  }

  if (timing->gaps->len > 0) {
    plug_json_add_line_key (out, 2, "gaps");
    plug_json_open (out, '[');
    PLUG_FOR_ELEMENTS (const PlugGap, gap, timing->gaps) {
      plug_json_open (out, '[');
      write_seconds (out, gap->time);
      write_seconds (out, gap->time + gap->duration);
      g_string_append_c (out, ']');
    }
    g_string_append_c (out, ']');
  }
}

static gboolean
number_by_rate (
    const PlugJsonTiming *timing, const PlugClip *clip, gboolean may_skip, double *numbers)
{
  guint gap = 0;

  for (guint i = 0; i < clip->n_frames; i++) {
    numbers[i] = rint ((double) clip->times[i] / PLUG_SECOND * timing->rate.n / timing->rate.d);
    if (numbers[i] > PLUG_JSON_MAX_FRAME || (i > 0 && numbers[i] <= numbers[i - 1]))
      return FALSE;

    guint number = (guint) numbers[i];
    guint64 time = plug_json_timing_time (timing, number);

    if (MAX (time, clip->times[i]) - MIN (time, clip->times[i]) > TIME_TOLERANCE)
      return FALSE;
    for (guint skipped = i > 0 && !may_skip ? (guint) numbers[i - 1] + 1 : number; skipped < number;
         skipped++) {
      if (!plug_json_timing_skips (timing, &gap, skipped))
        return FALSE;
    }
    if (plug_json_timing_skips (timing, &gap, number))
      return FALSE;
  }
  return TRUE;
}

double *
plug_json_timing_plan (PlugJsonTiming *timing, const PlugClip *clip, gboolean may_skip)
{
  double *numbers = g_new (double, clip->n_frames + 1);
  PlugRate stated = timing->rate;

  timing->gaps = g_array_new (FALSE, FALSE, sizeof (PlugGap));
  g_array_append_vals (timing->gaps, clip->gaps, clip->n_gaps);
  if (stated.n == 0)
    timing->rate = (PlugRate){ PLUG_JSON_BARE_RATE, 1 };
  /* A stream with no values has no curves to show where its frames are, so it needs the list. */
  if ((may_skip || clip->n_values > 0 || clip->n_frames == 0) &&
      number_by_rate (timing, clip, may_skip, numbers))
    return numbers;

  timing->rate = stated;
  timing->end = clip->end;
  timing->times = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_array_append_vals (timing->times, clip->times, clip->n_frames);
  for (guint i = 0; i < clip->n_frames; i++)
    numbers[i] = i;
  return numbers;
}

gboolean
plug_json_timing_get_number (const PlugJsonTiming *timing, const PlugJson *json,
    const PlugJsonValue *value, double *number, GError **error)
{
  if (!plug_json_get_number (json, value, "a frame number", number, error))
    return FALSE;
  if (!(*number >= 0))
    return plug_json_fail (json, value, error, "a frame number must be 0 or more");
  if (timing->times != NULL)
    return *number <= (double) timing->times->len - 1 ||
        plug_json_fail (json, value, error, "the header has times for only the first %u frames",
            timing->times->len);
  if (*number > PLUG_JSON_MAX_FRAME ||
      (*number + 1) * timing->rate.d / timing->rate.n > MAX_SECONDS)
    return plug_json_fail_limit (json, value, error,
        "the frame is past the limit of 100,000,000 frames or 4,000,000,000 seconds");
  return TRUE;
}

guint64
plug_json_timing_time (const PlugJsonTiming *timing, guint number)
{
  return timing->times != NULL ? g_array_index (timing->times, guint64, number)
                               : plug_tick_time (timing->rate.n, timing->rate.d, number);
}

guint64
plug_json_timing_end (const PlugJsonTiming *timing, guint number)
{
  if (timing->times == NULL || number + 1 < timing->times->len)
    return plug_json_timing_time (timing, number + 1);

  guint64 time = plug_json_timing_time (timing, number);

  if (timing->end > 0 || timing->rate.n == 0)
    return MAX (timing->end, time);
  return time + plug_tick_time (timing->rate.n, timing->rate.d, 1);
}

gboolean
plug_json_timing_skips (const PlugJsonTiming *timing, guint *gap, guint number)
{
  if (timing->times != NULL)
    return FALSE;

  guint64 time = plug_json_timing_time (timing, number) + TIME_TOLERANCE;

  for (; *gap < timing->gaps->len; (*gap)++) {
    const PlugGap *next = &g_array_index (timing->gaps, PlugGap, *gap);

    if (time < next->time + next->duration)
      return time >= next->time;
  }
  return FALSE;
}

gboolean
plug_json_timing_fill (const PlugJsonTiming *timing, PlugFill *fill, guint *next_gap, guint64 from,
    guint64 to, GError **error)
{
  for (; *next_gap < timing->gaps->len; (*next_gap)++) {
    const PlugGap *gap = &g_array_index (timing->gaps, PlugGap, *next_gap);

    if (!plug_fill_add (fill, from, MIN (gap->time, to), timing->rate.n, timing->rate.d, error))
      return FALSE;
    if (gap->time + gap->duration >= to)
      return TRUE;
    from = MAX (from, gap->time + gap->duration);
  }
  return plug_fill_add (fill, from, to, timing->rate.n, timing->rate.d, error);
}
