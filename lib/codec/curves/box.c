#include "codec/curves/box.h"

/* @kept may be NULL. */
static PlugBox
enclose (PlugKind kind, const float *values, const guint8 *kept, gsize n_frames)
{
  float neutral = kind == PLUG_KIND_SCALE ? 1 : 0;
  float lowest[3] = { INFINITY, INFINITY, INFINITY };
  float highest[3] = { -INFINITY, -INFINITY, -INFINITY };

  for (gsize frame = 0; frame < n_frames; frame++) {
    if (kept != NULL && kept[frame])
      continue;
    for (guint i = 0; i < 3; i++) {
      float value = isfinite (values[3 * frame + i]) ? values[3 * frame + i] : neutral;

      lowest[i] = MIN (lowest[i], value);
      highest[i] = MAX (highest[i], value);
    }
  }
  if (lowest[0] > highest[0])
    return (PlugBox){ { neutral, neutral, neutral }, { neutral, neutral, neutral } };
  return (PlugBox){ plug_vec_load (lowest), plug_vec_load (highest) };
}

PlugBox
plug_box_at (PlugKind kind, const float *value)
{
  return enclose (kind, value, NULL, 1);
}

PlugBox
plug_box_around (const PlugTrack *track)
{
  return enclose (track->property->kind, track->source, track->kept, track->n_frames);
}

gboolean
plug_box_has_volume (PlugBox box)
{
  return box.lowest.x < box.highest.x && box.lowest.y < box.highest.y &&
      box.lowest.z < box.highest.z;
}

PlugVec
plug_box_sizes (PlugBox box)
{
  return (PlugVec){ MAX (-box.lowest.x, box.highest.x), MAX (-box.lowest.y, box.highest.y),
    MAX (-box.lowest.z, box.highest.z) };
}

double
plug_box_largest_size (PlugBox box)
{
  PlugVec sizes = plug_box_sizes (box);

  return fmax (sizes.x, fmax (sizes.y, sizes.z));
}

static double
find_dip (double lowest, double highest)
{
  if (lowest == highest)
    return 1;
  return lowest > 0 ? lowest / highest : highest < 0 ? highest / lowest : 0;
}

double
plug_box_dip (PlugBox box)
{
  return fmin (find_dip (box.lowest.x, box.highest.x),
      fmin (find_dip (box.lowest.y, box.highest.y), find_dip (box.lowest.z, box.highest.z)));
}
