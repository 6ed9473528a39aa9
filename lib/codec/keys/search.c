/* A breadth-first search for the keys that take the fewest numbers. Each round follows only a few
 * of the paths that have come furthest at that cost, which keeps the work near linear.
 *
 * The key of a lone scalar need not have its sample's value. A path carries the whole range that
 * its last key could have, and values are settled on the way back. */
#include "codec/keys/search.h"

#include "codec/keys/span.h"

#include <math.h>

/* In pairs of numbers: a key is one pair, and its slopes are another. */
#define LINE_COST 1
#define NEXT_CUBIC_COST 2  /* the key that it leaves has slopes already */
#define FIRST_CUBIC_COST 3 /* both its keys gain slopes */
#define N_ROUNDS (FIRST_CUBIC_COST + 1)

/* Fitting a cubic is slow, so cubics start only from this many of the lines in a round. */
#define CUBIC_STARTS 3

/* The last key of a path. */
typedef struct {
  guint sample;
  guint previous; /* among the search's stops; the first is its own */
  guint n_spans;
  gboolean by_cubic;
  PlugRange range; /* for a lone scalar */
} Stop;

typedef struct {
  const PlugSamples *samples;
  gboolean is_scalar;
  double decimal_scale; /* a power of ten whose inverse is well within the tolerance */
  GArray *stops;
  guint frontier; /* the furthest sample that the rounds so far have reached */

  GArray *lines;         /* for each sample past the frontier, the best line of the next round */
  Stop cubics[N_ROUNDS]; /* by cost, the furthest cubic of each round to come */

  float ends[2]; /* working space for a span */
  float *slopes;
} Search;

static Stop *
stop_at (const Search *search, guint index)
{
  return &g_array_index (search->stops, Stop, index);
}

/* A value in @range that is near the sample and, if possible, short as a decimal. */
static double
choose_value (const Search *search, guint sample, PlugRange range)
{
  double nearest = CLAMP (search->samples->values[sample], range.low, range.high);
  double scale = search->decimal_scale;

  for (guint extra_digits = 0; extra_digits < 3; extra_digits++, scale *= 10) {
    double rounded = rint (nearest * scale);

    rounded += (rounded / scale < range.low) - (rounded / scale > range.high);
    if (rounded / scale >= range.low && rounded / scale <= range.high)
      return rounded / scale;
  }
  return nearest;
}

/* Sets @span to run from @stop to the sample @last, and says whether it fits. */
static gboolean
try_span (Search *search, const Stop *stop, guint last, gboolean cubic, PlugKeySpan *span)
{
  const PlugSamples *samples = search->samples;

  *span = (PlugKeySpan){ stop->sample, last, plug_samples_at (samples, stop->sample),
    plug_samples_at (samples, last), cubic ? search->slopes : NULL };
  if (search->is_scalar) {
    search->ends[0] = (float) choose_value (search, stop->sample, stop->range);
    search->ends[1] =
        (float) choose_value (search, last, plug_samples_allowed_range (search->samples, last));
    span->from = &search->ends[0];
    span->to = &search->ends[1];
  }
  return (!cubic || plug_span_solve_slopes (samples, span)) && plug_span_fits (samples, span);
}

/* A far sample, no nearer than @nearest, that one span from @stop reaches; or 0. */
static guint
find_reach (Search *search, const Stop *stop, guint nearest, gboolean cubic)
{
  guint end = search->samples->n_samples;
  guint good = nearest;
  PlugKeySpan span;

  if (nearest >= end || !try_span (search, stop, nearest, cubic, &span))
    return 0;

  /* Steps double until one fails, and then halve. */
  for (guint step = 1; good + 1 < end;) {
    guint probe = end == search->samples->n_samples ? MIN (good + step, end - 1) : (good + end) / 2;

    if (try_span (search, stop, probe, cubic, &span)) {
      good = probe;
      step *= 2;
    } else {
      end = probe;
    }
  }
  return good;
}

static void
offer_line (Search *search, Stop line)
{
  guint index = line.sample - search->frontier - 1;

  if (index >= search->lines->len)
    g_array_set_size (search->lines, index + 1);

  Stop *best = &g_array_index (search->lines, Stop, index);
  double room = line.range.high - line.range.low;
  double best_room = best->range.high - best->range.low;

  /* The line with the wider range of end values wins. If they are close, fewer keys win. */
  if (best->sample == 0 || room >= best_room * (1 + 0.01 * ((double) line.n_spans - best->n_spans)))
    *best = line;
}

static void
extend_by_lines (Search *search, guint index)
{
  const Stop *stop = stop_at (search, index);
  Stop line = { .previous = index, .n_spans = stop->n_spans + 1 };

  if (search->is_scalar) {
    PlugFan fan;

    plug_fan_init (&fan, search->samples, stop->sample, stop->range);
    while (plug_fan_advance (&fan, &line.range)) {
      line.sample = fan.last;
      if (line.sample > search->frontier)
        offer_line (search, line);
    }
  } else {
    line.sample = find_reach (search, stop, search->frontier + 1, FALSE);
    if (line.sample != 0)
      offer_line (search, line);
  }
}

static void
extend_by_cubic (Search *search, guint index, guint cost)
{
  const Stop *stop = stop_at (search, index);
  Stop *best =
      &search->cubics[(cost + (stop->by_cubic ? NEXT_CUBIC_COST : FIRST_CUBIC_COST)) % N_ROUNDS];
  guint nearest = MAX (MAX (best->sample, search->frontier + 1) + 1,
      plug_span_nearest_cubic_end (search->samples, stop->sample));
  guint reach = find_reach (search, stop, nearest, TRUE);

  if (reach != 0) {
    double value =
        choose_value (search, reach, plug_samples_allowed_range (search->samples, reach));

    *best = (Stop){ reach, index, stop->n_spans + 1, TRUE, { value, value } };
  }
}

/* Adds the candidates of @cost to the stops. The line that goes furthest has usually passed a
 * corner and has a narrow range left, so shorter ones are kept too, at growing intervals. */
static void
begin_round (Search *search, guint cost)
{
  Stop *cubic = &search->cubics[cost % N_ROUNDS];
  guint n_lines = search->lines->len;
  guint frontier = search->frontier + n_lines;

  for (guint back = 0; back < n_lines; back += 1 + back / 3) {
    const Stop *line = &g_array_index (search->lines, Stop, n_lines - 1 - back);

    if (line->sample != 0)
      g_array_append_vals (search->stops, line, 1);
  }
  if (cubic->sample > search->frontier)
    g_array_append_vals (search->stops, cubic, 1);

  search->frontier = MAX (frontier, cubic->sample);
  g_array_set_size (search->lines, 0);
  cubic->sample = 0;
}

/* Among the stops from @first on, which cost the same. */
static guint
find_best_ending (const Search *search, guint first)
{
  guint best = first;

  for (guint i = first; i < search->stops->len; i++) {
    if (stop_at (search, i)->sample == search->frontier &&
        (stop_at (search, best)->sample != search->frontier ||
            stop_at (search, i)->n_spans < stop_at (search, best)->n_spans))
      best = i;
  }
  return best;
}

/* Returns the stop at the last sample. */
static guint
find_path (Search *search, gboolean allow_slopes)
{
  Stop start = { .range = plug_samples_allowed_range (search->samples, 0) };

  g_array_append_val (search->stops, start);
  for (guint cost = 0, first = 0;; cost += LINE_COST) {
    guint end = search->stops->len;

    if (search->frontier + 1 == search->samples->n_samples)
      return find_best_ending (search, first);
    for (guint i = first; i < end; i++) {
      extend_by_lines (search, i);
      if (allow_slopes && (i < first + CUBIC_STARTS || stop_at (search, i)->by_cubic))
        extend_by_cubic (search, i, cost);
    }
    begin_round (search, cost + LINE_COST);
    first = end;
  }
}

/* Narrows each range on the path that ends at @index to one value. Returns the path, last first. */
static GArray *
settle_path (Search *search, guint index)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (Stop));
  Stop stop = *stop_at (search, index);

  for (;;) {
    stop.range.low = stop.range.high = choose_value (search, stop.sample, stop.range);
    g_array_append_val (path, stop);
    if (stop.sample == 0)
      return path;

    Stop earlier = *stop_at (search, stop.previous);

    if (search->is_scalar && !stop.by_cubic)
      earlier.range = plug_fan_trace_back (
          search->samples, earlier.sample, earlier.range, stop.sample, stop.range.low);
    stop = earlier;
  }
}

/* Gives the cubic that ends at @stop and @key its slopes, as short decimals if those fit too. */
static void
set_slopes (Search *search, const Stop *stop, PlugCurve *curve, guint key)
{
  double length = curve->positions[key] - curve->positions[key - 1];
  double scale = search->decimal_scale * pow (10, floor (log10 (length)));
  PlugKeySpan span;

  try_span (search, stop_at (search, stop->previous), stop->sample, TRUE, &span);
  for (guint i = 0; i < 2 * curve->width; i++)
    span.slopes[i] = (float) (rint (span.slopes[i] * scale) / scale + 0.0);
  if (!plug_span_fits (search->samples, &span))
    plug_span_solve_slopes (search->samples, &span);

  plug_curve_ensure_slopes (curve, key - 1);
  plug_curve_ensure_slopes (curve, key);
  for (guint i = 0; i < curve->width; i++) {
    plug_curve_slopes (curve, key - 1, PLUG_SLOPE_OUT)[i] = span.slopes[i];
    plug_curve_slopes (curve, key, PLUG_SLOPE_IN)[i] = span.slopes[curve->width + i];
  }
}

void
plug_search_keys (const PlugSamples *samples, gboolean allow_slopes, PlugCurve *curve)
{
  g_autoptr (GArray) stops = g_array_new (FALSE, FALSE, sizeof (Stop));
  g_autoptr (GArray) lines = g_array_new (FALSE, TRUE, sizeof (Stop));
  g_autofree float *slopes = g_new (float, 2 * samples->width);
  Search search = {
    .samples = samples,
    .is_scalar = samples->width == 1,
    .decimal_scale = pow (10, MAX (ceil (log10 (2 / samples->tolerances[0])), 1)),
    .stops = stops,
    .lines = lines,
    .slopes = slopes,
  };
  g_autoptr (GArray) path = settle_path (&search, find_path (&search, allow_slopes));

  for (guint i = path->len; i-- > 0;) {
    const Stop *stop = &g_array_index (path, Stop, i);
    float value = (float) stop->range.low;

    plug_curve_add_key (curve, samples->positions[stop->sample],
        search.is_scalar ? &value : plug_samples_at (samples, stop->sample));
  }
  for (guint i = 0; i < path->len; i++) {
    if (g_array_index (path, Stop, i).by_cubic)
      set_slopes (&search, &g_array_index (path, Stop, i), curve, curve->n_keys - 1 - i);
  }
}
