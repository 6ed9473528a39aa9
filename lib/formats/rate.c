#include "formats/rate.h"

#include "base/units.h"
#include "model/timecode.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MIN_INTERVAL 1e-6
#define MAX_INTERVAL 3600

/* Frames whose spacing varies by more than this share of it have no exact rate. */
#define UNEVEN 0.02

/* Where few digits leave a choice, the earlier entry wins. */
static const PlugRate common_rates[] = { { 30, 1 }, { 60, 1 }, { 120, 1 }, { 24, 1 }, { 25, 1 },
  { 50, 1 }, { 90, 1 }, { 100, 1 }, { 240, 1 }, { 15, 1 }, { 12, 1 }, { 48, 1 }, { 72, 1 },
  { 144, 1 }, { 180, 1 }, { 360, 1 }, { 480, 1 }, { 30000, 1001 }, { 60000, 1001 }, { 24000, 1001 },
  { 120000, 1001 } };

/* The first common rate whose interval is from @low to @high seconds. */
static gboolean
find_common_rate (double low, double high, PlugRate *rate)
{
  for (guint i = 0; i < G_N_ELEMENTS (common_rates); i++) {
    double interval = (double) common_rates[i].d / common_rates[i].n;

    if (interval >= low && interval <= high) {
      *rate = common_rates[i];
      return TRUE;
    }
  }
  return FALSE;
}

/* Follows the continued fraction until the interval is within @slack, or the terms are too big. */
static PlugRate
find_simple_rate (double interval, double slack)
{
  PlugRate before = { 0, 1 };
  PlugRate rate = { 1, 0 };
  double rest = 1 / interval;

  for (;;) {
    double whole = floor (rest);
    double n = whole * rate.n + before.n;
    double d = whole * rate.d + before.d;

    if (n > G_MAXINT || d > G_MAXINT)
      return rate;
    before = rate;
    rate = (PlugRate){ (guint) n, (guint) d };
    if (rest == whole || (n > 0 && fabs (d / n - interval) <= slack))
      return rate;
    rest = 1 / (rest - whole);
  }
}

gboolean
plug_rate_from_ntsc (double hertz, PlugRate *rate)
{
  guint base = plug_ntsc_base (hertz);

  if (base < 24 || base > 240 || base % 6 != 0)
    return FALSE;
  *rate = (PlugRate){ base * 1000, 1001 };
  return TRUE;
}

gboolean
plug_rate_from_interval (const PlugDecimal *seconds, PlugRate *rate)
{
  double interval = plug_decimal_to_double (seconds);

  if (!(interval >= MIN_INTERVAL && interval <= MAX_INTERVAL))
    return FALSE;

  /* The writer may have rounded or cut off the digits, and may have held them in a float. */
  double digit = interval / (double) seconds->mantissa;
  double low = interval - MAX (digit / 2, interval * FLT_EPSILON);
  double high = interval + MAX (digit * 0.99, interval * FLT_EPSILON);
  double whole = round (1 / interval);

  *rate = find_simple_rate (interval, interval * 4 * DBL_EPSILON);
  if (rate->d == 1 || seconds->mantissa < 10 || find_common_rate (low, high, rate))
    return TRUE;
  if (seconds->mantissa >= 1000 && whole * low <= 1 && whole * high >= 1)
    *rate = (PlugRate){ (guint) whole, 1 };
  return TRUE;
}

PlugRate
plug_rate_estimate (const guint64 *times, guint n_times)
{
  g_autofree double *intervals = g_new (double, n_times + 1);
  PlugRate rate = { 0, 1 };
  guint n_intervals = 0;

  for (guint i = 1; i < n_times; i++) {
    if (times[i] > times[i - 1])
      intervals[n_intervals++] = (double) (times[i] - times[i - 1]) / PLUG_SECOND;
  }
  if (n_intervals == 0)
    return rate;
  qsort (intervals, n_intervals, sizeof (double), plug_compare_doubles);

  /* Those near the median are single steps. The others are bursts, or span missing frames. */
  double median = intervals[(n_intervals - 1) / 2];
  guint first = 0;
  guint last = n_intervals - 1;
  double sum = 0;

  while (intervals[first] < median / 2)
    first++;
  while (intervals[last] > median * 1.5)
    last--;
  for (guint i = first; i <= last; i++)
    sum += intervals[i];

  /* Within a run of steps jitter cancels out, so each run adds to the doubt only once. */
  guint n_steps = last - first + 1;
  double mean = sum / n_steps;
  double jitter = intervals[last] - intervals[first];
  double doubt = MAX (jitter, MIN_INTERVAL) * (n_intervals - n_steps + 1) / n_steps;

  doubt = MIN (doubt, mean * UNEVEN);
  if (mean < MIN_INTERVAL || mean > MAX_INTERVAL ||
      find_common_rate (mean - doubt, mean + doubt, &rate))
    return rate;

  double whole = round (1 / mean);

  if (fabs (1 / whole - mean) <= doubt)
    return (PlugRate){ (guint) whole, 1 };
  if (jitter <= mean * UNEVEN || whole < 1)
    return find_simple_rate (mean, doubt);
  if (find_common_rate (mean * (1 - UNEVEN), mean * (1 + UNEVEN), &rate))
    return rate;
  return (PlugRate){ (guint) whole, 1 };
}
