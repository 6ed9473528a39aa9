#include "codec/curves/value-range.h"

/* @is_exact may be NULL. */
static PlugValueRange
enclose (PlugKind kind, const float *values, const guint8 *is_exact, gsize n_frames)
{
  float neutral = kind == PLUG_KIND_SCALE ? 1 : 0;
  float lowest[3] = { INFINITY, INFINITY, INFINITY };
  float highest[3] = { -INFINITY, -INFINITY, -INFINITY };

  for (gsize frame = 0; frame < n_frames; frame++) {
    if (is_exact != NULL && is_exact[frame])
      continue;
    for (guint i = 0; i < 3; i++) {
      float value = isfinite (values[3 * frame + i]) ? values[3 * frame + i] : neutral;

      lowest[i] = MIN (lowest[i], value);
      highest[i] = MAX (highest[i], value);
    }
  }
  if (lowest[0] > highest[0])
    return (PlugValueRange){ { neutral, neutral, neutral }, { neutral, neutral, neutral } };
  return (PlugValueRange){ plug_vec_load (lowest), plug_vec_load (highest) };
}

PlugValueRange
plug_value_range_at (PlugKind kind, const float *value)
{
  return enclose (kind, value, NULL, 1);
}

PlugValueRange
plug_value_range_around (const PlugTrack *track)
{
  return enclose (track->property->kind, track->source, track->is_exact, track->n_frames);
}

gboolean
plug_value_range_has_volume (PlugValueRange range)
{
  return range.lowest.x < range.highest.x && range.lowest.y < range.highest.y &&
      range.lowest.z < range.highest.z;
}

PlugVec
plug_value_range_sizes (PlugValueRange range)
{
  return (PlugVec){ MAX (-range.lowest.x, range.highest.x), MAX (-range.lowest.y, range.highest.y),
    MAX (-range.lowest.z, range.highest.z) };
}

double
plug_value_range_largest_size (PlugValueRange range)
{
  PlugVec sizes = plug_value_range_sizes (range);

  return fmax (sizes.x, fmax (sizes.y, sizes.z));
}

static double
find_scale_ratio (double lowest, double highest)
{
  if (lowest == highest)
    return 1;
  return lowest > 0 ? lowest / highest : highest < 0 ? highest / lowest : 0;
}

double
plug_value_range_scale_ratio (PlugValueRange range)
{
  return fmin (find_scale_ratio (range.lowest.x, range.highest.x),
      fmin (find_scale_ratio (range.lowest.y, range.highest.y),
          find_scale_ratio (range.lowest.z, range.highest.z)));
}
