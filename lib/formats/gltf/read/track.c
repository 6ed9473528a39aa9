#include "formats/gltf/read/track.h"

#include "model/frame.h"
#include "model/space.h"

#include <float.h>
#include <string.h>

const float *
plug_track_get_value (const PlugTrack *track, guint key)
{
  gsize element = track->interpolation == PLUG_TRACK_CUBIC ? (gsize) key * 3 + 1 : key;

  return track->elements + element * track->stride;
}

/* The last key at or before @seconds, or else the first. Calls mostly come in order of time. */
static guint
find_key (PlugTrack *track, double seconds)
{
  guint key = track->last_key;

  while (key > 0 && track->times[key] > seconds)
    key--;
  while (key + 1 < track->n_keys && track->times[key + 1] <= seconds)
    key++;
  return track->last_key = key;
}

static float
to_float (double value)
{
  return (float) CLAMP (value, -FLT_MAX, FLT_MAX);
}

static void
evaluate_cubic (const PlugTrack *track, guint key, double span, double t, float *out)
{
  const float *from = plug_track_get_value (track, key);
  const float *to = plug_track_get_value (track, key + 1);
  const float *leaving = from + track->stride;
  const float *arriving = to - track->stride;

  for (guint i = 0; i < plug_kind_width (track->kind); i++)
    out[i] = to_float (from[i] + t * t * (3 - 2 * t) * ((double) to[i] - from[i]) +
        span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]));
}

static gboolean
equals_previous (const PlugTrack *track, guint key)
{
  const float *before = plug_track_get_value (track, key - 1);
  const float *after = plug_track_get_value (track, key);

  for (guint i = 0; i < plug_kind_width (track->kind); i++) {
    if (before[i] != after[i])
      return FALSE;
  }
  return TRUE;
}

void
plug_track_evaluate (PlugTrack *track, double seconds, float *out)
{
  guint key = find_key (track, seconds);
  double elapsed = seconds - track->times[key];
  double span = key + 1 < track->n_keys ? (double) track->times[key + 1] - track->times[key] : 0;
  gboolean is_between = elapsed > 0 && span > 0;

  if (is_between && track->interpolation == PLUG_TRACK_CUBIC)
    evaluate_cubic (track, key, span, elapsed / span, out);
  else if (is_between && track->interpolation == PLUG_TRACK_LINEAR &&
      !equals_previous (track, key + 1))
    plug_value_interpolate (track->kind, plug_track_get_value (track, key),
        plug_track_get_value (track, key + 1), elapsed / span, out);
  else
    memcpy (out, plug_track_get_value (track, key), plug_kind_width (track->kind) * sizeof (float));

  if (track->kind != PLUG_KIND_ROTATION)
    return;

  /* A key that is of unit length already keeps every bit. */
  PlugQuat q = plug_quat_load (out);

  if (fabs (plug_quat_dot (q, q) - 1) > 4 * FLT_EPSILON)
    plug_quat_store (plug_quat_normalize (q), out);
}

gboolean
plug_track_jumps_at (const PlugTrack *track, guint key)
{
  /* glTF forbids two keys at one time, but some exporters write a step so. */
  return (track->interpolation == PLUG_TRACK_STEP || track->times[key] == track->times[key - 1]) &&
      !equals_previous (track, key);
}

gboolean
plug_track_is_constant (const PlugTrack *track)
{
  for (guint key = 1; key < track->n_keys; key++) {
    const float *leaving = plug_track_get_value (track, key - 1) + track->stride;

    if (!equals_previous (track, key))
      return FALSE;
    if (track->interpolation != PLUG_TRACK_CUBIC)
      continue;
    for (guint i = 0; i < plug_kind_width (track->kind); i++) {
      if (leaving[i] != 0 || leaving[track->stride + i] != 0)
        return FALSE;
    }
  }
  return TRUE;
}
