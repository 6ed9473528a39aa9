#include "formats/gltf/read/key-grid.h"

#include "base/containers.h"
#include "base/units.h"
#include "formats/gltf/read/track.h"

#include <math.h>
#include <string.h>

#define MIN_RESOLUTION 1e-6

/* Even keys that come more slowly are poses to move between, not frames. */
#define MIN_BAKED_RATE 10

/* Keys are baked if this share of their intervals is within UNEVEN of the rate's. */
#define BAKED_SHARE 0.75
#define UNEVEN 0.02

/* Some exporters round times to five decimals. */
#define ROUNDING 2e-5

/* Others add up a rounded interval, which changes the rate by less than this share of it. */
#define DRIFT 2e-4

double
plug_key_resolution (double seconds)
{
  float size = (float) fabs (seconds);

  return MAX (MIN_RESOLUTION, 2.0 * (nextafterf (size, INFINITY) - size));
}

static GArray *
new_times (guint n_reserved)
{
  return g_array_sized_new (FALSE, FALSE, sizeof (double), n_reserved);
}

/* Replaces @times with their union with @more. Both are in order. */
static void
merge (GArray **times, const GArray *more)
{
  g_autoptr (GArray) old = *times;
  GArray *merged = *times = new_times (MAX (old->len, more->len));
  double last = -INFINITY;

  for (guint i = 0, j = 0; i < old->len || j < more->len;) {
    double a = i < old->len ? g_array_index (old, double, i) : INFINITY;
    double b = j < more->len ? g_array_index (more, double, j) : INFINITY;
    double next = MIN (a, b);

    i += a == next;
    j += b == next;
    if (next > last)
      g_array_append_val (merged, next);
    last = next;
  }
}

static GArray *
list_keys (const PlugTrack *track)
{
  GArray *keys = g_array_set_size (new_times (track->n_keys), track->n_keys);

  for (guint key = 0; key < track->n_keys; key++)
    g_array_index (keys, double, key) = track->times[key];
  return keys;
}

static GArray *
list_jumps (const PlugTrack *track)
{
  GArray *jumps = new_times (0);

  for (guint key = 1; key < track->n_keys; key++) {
    if (!plug_track_jumps_at (track, key))
      continue;

    double before = track->times[key] - plug_key_resolution (track->times[key]);

    if (before > track->times[0] &&
        (jumps->len == 0 || before > g_array_index (jumps, double, jumps->len - 1)))
      g_array_append_val (jumps, before);
  }
  return jumps;
}

static gboolean
have_same_times (const PlugTrack *a, const PlugTrack *b)
{
  return a->n_keys == b->n_keys &&
      (a->times == b->times || memcmp (a->times, b->times, a->n_keys * sizeof (float)) == 0);
}

static gboolean
can_afford (PlugGltfBudget budget, guint n_frames, guint frame_cost, GError **error)
{
  return plug_gltf_spend_on_frames (&budget, n_frames, frame_cost, error);
}

GArray *
plug_key_grid_collect (
    const GArray *tracks, const PlugGltfBudget *budget, guint frame_cost, GError **error)
{
  g_autoptr (GArray) times = new_times (0);

  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (!can_afford (*budget, track->n_keys, frame_cost, error))
      return NULL;

    g_autoptr (GArray) jumps = list_jumps (track);

    if (track_index == 0 || !have_same_times (track, track - 1)) {
      g_autoptr (GArray) keys = list_keys (track);

      merge (&times, keys);
    }
    if (jumps->len > 0)
      merge (&times, jumps);
    if (!can_afford (*budget, times->len, frame_cost, error))
      return NULL;
  }
  return g_steal_pointer (&times);
}

/* In nanoseconds from the first. Of times that count as one, it has the last. */
static GArray *
list_distinct (const GArray *times)
{
  GArray *distinct = g_array_new (FALSE, FALSE, sizeof (guint64));

  PLUG_FOR_ELEMENTS (const double, time, times) {
    guint64 nanoseconds = (guint64) ((*time - g_array_index (times, double, 0)) * PLUG_SECOND);

    if (time_index + 1 == times->len || time[1] - *time > 1.5 * plug_key_resolution (time[1]))
      g_array_append_val (distinct, nanoseconds);
  }
  return distinct;
}

static gboolean
is_baked (const guint64 *times, guint n_times, PlugRate rate, double slack)
{
  guint n_even = 0;

  if (rate.n < (guint64) MIN_BAKED_RATE * rate.d || n_times < 3)
    return FALSE;
  for (guint i = 1; i < n_times; i++) {
    double interval = (double) rate.d / rate.n;

    n_even += fabs ((double) (times[i] - times[i - 1]) / PLUG_SECOND - interval) <=
        interval * UNEVEN + slack;
  }
  return n_even >= BAKED_SHARE * (n_times - 1);
}

static gboolean
fall_on_ticks (const guint64 *times, guint n_times, PlugRate rate, double slack)
{
  for (guint i = 0; i < n_times; i++) {
    if (fabs (remainder ((double) times[i] / PLUG_SECOND, (double) rate.d / rate.n)) > slack)
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_close (PlugRate a, PlugRate b)
{
  return fabs ((double) a.n * b.d / a.d / b.n - 1) <= DRIFT;
}

PlugRate
plug_key_grid_find_rate (const GArray *times)
{
  static const PlugRate common[] = { { 30, 1 }, { 24, 1 }, { 25, 1 }, { 60, 1 }, { 50, 1 },
    { 48, 1 }, { 90, 1 }, { 100, 1 }, { 120, 1 }, { 240, 1 }, { 30000, 1001 }, { 24000, 1001 },
    { 60000, 1001 } };
  g_autoptr (GArray) distinct = list_distinct (times);
  const guint64 *keys = &g_array_index (distinct, guint64, 0);
  double slack = ROUNDING + plug_key_resolution (g_array_index (times, double, times->len - 1));
  PlugRate estimate = plug_rate_estimate (keys, distinct->len);
  gboolean has_own_rate = is_baked (keys, distinct->len, estimate, slack);

  for (guint i = 0; i < G_N_ELEMENTS (common); i++) {
    if (has_own_rate ? is_close (estimate, common[i])
                     : fall_on_ticks (keys, distinct->len, common[i], slack))
      return common[i];
  }
  return has_own_rate ? estimate : common[0];
}
