#include "formats/fbx/timing.h"

#include "base/containers.h"
#include "base/units.h"

#define DEFAULT_RATE ((PlugRate){ 30, 1 })

/* Even keys that come more slowly than film are poses to move between, not frames. */
#define MIN_BAKED_RATE 23
#define MAX_BAKED_RATE 2000

/* The rate at which @curve has a key on every frame, or 0/1. */
static PlugRate
find_baked_rate (const PlugFbxCurve *curve)
{
  g_autofree guint64 *times = g_new (guint64, curve->n_keys);
  double span = curve->keys[curve->n_keys - 1].time - curve->keys->time;

  for (guint i = 0; i < curve->n_keys; i++)
    times[i] = (guint64) ((curve->keys[i].time - curve->keys->time) * PLUG_SECOND + 0.5);

  PlugRate rate = plug_rate_estimate (times, curve->n_keys);
  double hertz = (double) rate.n / rate.d;

  if (curve->n_keys < 3 || hertz < MIN_BAKED_RATE || hertz > MAX_BAKED_RATE ||
      fabs (span * hertz - (curve->n_keys - 1)) > 0.25 * (curve->n_keys - 1))
    return (PlugRate){ 0, 1 };
  return rate;
}

static gboolean
falls_on_frame (double time, double start, PlugRate rate)
{
  return fabs (remainder (time - start, (double) rate.d / rate.n)) <= PLUG_FBX_SAME_TIME;
}

/* The stated rate is that of the scene's timeline, and keys may have been baked at another. */
static PlugRate
choose_rate (PlugRate stated, const PlugFbxCurve *typical)
{
  PlugRate baked = find_baked_rate (typical);

  if (baked.n == 0)
    return stated.n > 0 ? stated : DEFAULT_RATE;
  return fabs ((double) stated.n * baked.d / stated.d / baked.n - 1) < 1e-4 ? stated : baked;
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return (int) (*(PlugFbxCurve *const *) a)->n_keys - (int) (*(PlugFbxCurve *const *) b)->n_keys;
}

/* Of the curves that vary, the one with the median number of keys. */
static const PlugFbxCurve *
find_typical (const GPtrArray *curves)
{
  g_autoptr (GPtrArray) varying = g_ptr_array_new ();

  PLUG_FOR_POINTERS (PlugFbxCurve, curve, curves) {
    if (curve->low < curve->high)
      g_ptr_array_add (varying, curve);
  }
  g_ptr_array_sort (varying, compare_lengths);
  return varying->len > 0 ? varying->pdata[varying->len / 2] : curves->pdata[0];
}

static void
count_stray_keys (PlugFbxTiming *timing, const PlugFbxCurve *curve, gboolean is_typical)
{
  double stop = timing->start + (timing->n_frames - 1) * timing->rate.d / timing->rate.n;

  for (guint i = 0; i < curve->n_keys && curve->low < curve->high; i++) {
    double time = curve->keys[i].time;

    if (time < timing->start - PLUG_FBX_SAME_TIME || time > stop + PLUG_FBX_SAME_TIME) {
      timing->n_keys_outside++;
    } else if (!falls_on_frame (time, timing->start, timing->rate)) {
      timing->n_keys_between++;
      timing->is_uneven |= is_typical;
    }
  }
}

PlugFbxTiming
plug_fbx_timing_find (const PlugFbxScene *scene, const PlugFbxStack *stack, const GPtrArray *curves)
{
  const PlugFbxCurve *typical = find_typical (curves);
  double start = INFINITY;
  double stop = -INFINITY;

  PLUG_FOR_POINTERS (const PlugFbxCurve, curve, curves) {
    start = MIN (start, curve->keys->time);
    stop = MAX (stop, curve->keys[curve->n_keys - 1].time);
  }
  /* Several stacks may be spans of the same keys. But a span is often only the length of the
   * scene's timeline, so it does not add frames beyond the keys. */
  if (stack->start < stack->stop && stack->start < stop && stack->stop > start) {
    start = MAX (start, stack->start);
    stop = MIN (stop, stack->stop);
  }

  PlugFbxTiming timing = { choose_rate (scene->settings.rate, typical), .start = start };
  double hertz = (double) timing.rate.n / timing.rate.d;

  timing.n_frames = fmax (ceil ((stop - start - PLUG_FBX_SAME_TIME) * hertz), 0) + 1;
  PLUG_FOR_POINTERS (const PlugFbxCurve, curve, curves)
    count_stray_keys (&timing, curve, curve == typical);
  return timing;
}

GArray *
plug_fbx_timing_list_frames (const PlugFbxTiming *timing, const GPtrArray *curves)
{
  GArray *times = g_array_new (FALSE, FALSE, sizeof (double));
  double time = timing->start;
  guint n_kept = 1;

  for (guint i = 0; i < timing->n_frames; i++) {
    time = timing->start + (double) i * timing->rate.d / timing->rate.n;
    g_array_append_val (times, time);
  }
  if (!timing->is_uneven)
    return times;
  PLUG_FOR_POINTERS (const PlugFbxCurve, curve, curves) {
    for (guint i = 0; i < curve->n_keys && curve->low < curve->high; i++) {
      double key = curve->keys[i].time;

      if (key > timing->start && key < time && !falls_on_frame (key, timing->start, timing->rate))
        g_array_append_val (times, key);
    }
  }
  g_array_sort (times, plug_compare_doubles);
  for (guint i = 1; i < times->len; i++) {
    time = g_array_index (times, double, i);
    if (time > g_array_index (times, double, n_kept - 1) + PLUG_FBX_SAME_TIME)
      g_array_index (times, double, n_kept++) = time;
  }
  return g_array_set_size (times, n_kept);
}
