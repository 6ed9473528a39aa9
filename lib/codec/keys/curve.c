#include "codec/keys/curve.h"

#include "model/space.h"

#include <string.h>

PlugCurve *
plug_curve_new (PlugKind kind, guint width)
{
  PlugCurve *curve = g_new0 (PlugCurve, 1);

  curve->kind = kind;
  curve->width = width;
  return curve;
}

void
plug_curve_free (PlugCurve *curve)
{
  if (curve == NULL)
    return;
  g_free (curve->positions);
  g_free (curve->values);
  g_free (curve->slopes);
  g_free (curve->has_slopes);
  g_free (curve);
}

guint
plug_curve_add_key (PlugCurve *curve, double position, const float *values)
{
  guint key = curve->n_keys++;

  if (key == curve->capacity) {
    curve->capacity = MAX (key * 2, 1);
    curve->positions = g_renew (double, curve->positions, curve->capacity);
    curve->values = g_renew (float, curve->values, (gsize) curve->capacity * curve->width);
    curve->slopes = g_renew (float, curve->slopes, (gsize) curve->capacity * curve->width * 2);
    curve->has_slopes = g_renew (gboolean, curve->has_slopes, curve->capacity);
  }
  curve->positions[key] = position;
  curve->has_slopes[key] = FALSE;
  memcpy (plug_curve_values (curve, key), values, curve->width * sizeof (float));
  return key;
}

/* The slope from @key to the next, or 0 if there is no such key or number. */
static float
chord_slope (const PlugCurve *curve, guint key, guint component)
{
  if (key + 1 >= curve->n_keys)
    return 0;

  double rise = (double) plug_curve_values (curve, key + 1)[component] -
      plug_curve_values (curve, key)[component];
  double slope = rise / (curve->positions[key + 1] - curve->positions[key]);

  return fabs (slope) <= G_MAXFLOAT ? (float) slope : 0;
}

void
plug_curve_ensure_slopes (PlugCurve *curve, guint key)
{
  if (curve->has_slopes[key])
    return;
  curve->has_slopes[key] = TRUE;
  for (guint i = 0; i < curve->width; i++) {
    plug_curve_slopes (curve, key, PLUG_SLOPE_IN)[i] =
        key > 0 ? chord_slope (curve, key - 1, i) : 0;
    plug_curve_slopes (curve, key, PLUG_SLOPE_OUT)[i] = chord_slope (curve, key, i);
  }
}

static gboolean
is_held (const PlugCurve *curve, guint key)
{
  const float *from = plug_curve_values (curve, key);
  const float *to = plug_curve_values (curve, key + 1);
  gboolean flat = !curve->has_slopes[key] && !curve->has_slopes[key + 1];

  for (guint i = 0; i < curve->width; i++) {
    if (!isfinite (from[i]) || !isfinite (to[i]))
      return TRUE;
    flat &= from[i] == to[i];
  }
  return flat || curve->kind == PLUG_KIND_DISCRETE;
}

static double
interpolate (const PlugCurve *curve, guint key, guint component, double position)
{
  double length = curve->positions[key + 1] - curve->positions[key];
  double along = position - curve->positions[key];
  double from = plug_curve_values (curve, key)[component];
  double rise = plug_curve_values (curve, key + 1)[component] - from;
  double lead = 0;
  double trail = 0;

  if (curve->has_slopes[key])
    lead = plug_curve_slopes (curve, key, PLUG_SLOPE_OUT)[component] * length - rise;
  if (curve->has_slopes[key + 1])
    trail = plug_curve_slopes (curve, key + 1, PLUG_SLOPE_IN)[component] * length - rise;
  /* Dividing last keeps a ramp of whole numbers exact. */
  return from + rise * along / length + plug_cubic_bulge (along / length, lead, trail);
}

static PlugQuat
interpolate_rotation (const PlugCurve *curve, guint key, double position)
{
  if (curve->has_slopes[key] || curve->has_slopes[key + 1])
    return plug_quat_normalize (
        (PlugQuat){ interpolate (curve, key, 0, position), interpolate (curve, key, 1, position),
            interpolate (curve, key, 2, position), interpolate (curve, key, 3, position) });

  const double *ends = curve->positions + key;

  return plug_quat_slerp (plug_quat_normalize (plug_quat_load (plug_curve_values (curve, key))),
      plug_quat_normalize (plug_quat_load (plug_curve_values (curve, key + 1))),
      (position - ends[0]) / (ends[1] - ends[0]));
}

void
plug_curve_evaluate (const PlugCurve *curve, guint *key, double position, float *out)
{
  while (*key + 1 < curve->n_keys && curve->positions[*key + 1] <= position)
    (*key)++;

  if (*key + 1 == curve->n_keys || position <= curve->positions[*key] || is_held (curve, *key)) {
    memcpy (out, plug_curve_values (curve, *key), curve->width * sizeof (float));
  } else if (curve->kind == PLUG_KIND_ROTATION) {
    plug_quat_store (interpolate_rotation (curve, *key, position), out);
  } else {
    for (guint i = 0; i < curve->width; i++)
      out[i] = (float) interpolate (curve, *key, i, position);
  }
}
