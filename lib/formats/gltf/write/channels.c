#include "formats/gltf/write/channels.h"

#include <string.h>

PlugKeyJob
plug_gltf_key_job (const PlugGltfFlat *flat, const PlugGltfOptions *options)
{
  return (PlugKeyJob){ flat->header, flat->samples.clip, flat->samples.seconds, options->bound,
    options->allow_cubic ? PLUG_SLOPES_BY_CURVE : PLUG_SLOPES_NEVER };
}

static guint
add_input (PlugGltfDocument *document, const PlugCurve *curve)
{
  float *times = g_new (float, curve->n_keys);
  g_autoptr (GBytes) bytes = g_bytes_new_take (times, curve->n_keys * sizeof (float));
  gpointer known;

  for (guint i = 0; i < curve->n_keys; i++)
    times[i] = (float) curve->positions[i];
  if (g_hash_table_lookup_extended (document->inputs, bytes, NULL, &known))
    return GPOINTER_TO_UINT (known);

  guint index = plug_gltf_add_accessor (
      document, &(PlugGltfArray){ times, PLUG_GLTF_FLOAT, 1, curve->n_keys, 0, TRUE });

  g_hash_table_insert (document->inputs, g_steal_pointer (&bytes), GUINT_TO_POINTER (index));
  return index;
}

static guint
add_output (PlugGltfDocument *document, const PlugCurve *curve)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (float));
  guint width = plug_kind_is_motion (curve->kind) ? curve->width : 1;

  for (guint key = 0; key < curve->n_keys; key++) {
    if (curve->has_slopes[key])
      g_array_append_vals (values, plug_curve_slopes (curve, key, PLUG_SLOPE_IN), curve->width);
    g_array_append_vals (values, plug_curve_values (curve, key), curve->width);
    if (curve->has_slopes[key])
      g_array_append_vals (values, plug_curve_slopes (curve, key, PLUG_SLOPE_OUT), curve->width);
  }
  return plug_gltf_add_accessor (document,
      &(PlugGltfArray){ values->data, PLUG_GLTF_FLOAT, width, values->len / width, 0, FALSE });
}

void
plug_gltf_add_channel (PlugGltfDocument *document, const PlugCurve *curve, guint node)
{
  const char *smooth = curve->has_slopes[0] ? "CUBICSPLINE" : "LINEAR";
  guint sampler;
  GString *out = plug_gltf_open (document, PLUG_GLTF_SAMPLERS, &sampler);

  plug_json_add_int_member (out, "input", add_input (document, curve));
  plug_json_add_int_member (out, "output", add_output (document, curve));
  plug_json_add_string_member (
      out, "interpolation", curve->kind == PLUG_KIND_DISCRETE ? "STEP" : smooth);
  g_string_append_c (out, '}');

  g_string_append_printf (plug_gltf_open (document, PLUG_GLTF_CHANNELS, NULL),
      "\"sampler\":%u,\"target\":{\"node\":%u,\"path\":\"%s\"}}", sampler, node,
      plug_kind_is_motion (curve->kind) ? plug_kind_name (curve->kind) : "weights");
}

gboolean
plug_gltf_stays_at (const PlugCurve *curve, const float *rest)
{
  for (guint key = 0; key < curve->n_keys; key++) {
    if (curve->has_slopes[key] ||
        memcmp (plug_curve_values (curve, key), rest, curve->width * sizeof (float)) != 0)
      return FALSE;
  }
  return TRUE;
}

void
plug_gltf_add_motion (PlugGltfDocument *document, const PlugKeyJob *job, guint first_node)
{
  if (job->clip->n_frames == 0)
    return;

  g_autoptr (GPtrArray) curves = plug_keys_fit_motion (job);
  gboolean has_channel = FALSE;

  /* One channel is kept even if nothing moves, to say how long the stream is. */
  for (guint i = 0; i < curves->len; i++) {
    const PlugProperty *property = &job->header->properties[i];

    if (curves->pdata[i] == NULL ||
        (has_channel &&
            plug_gltf_stays_at (curves->pdata[i], job->header->defaults + property->offset)))
      continue;
    plug_gltf_add_channel (document, curves->pdata[i], first_node + (guint) property->node);
    has_channel = TRUE;
  }
}

PlugCurve *
plug_gltf_widen (
    const PlugCurve *curve, PlugKind kind, guint width, const float *others, const guint *places)
{
  PlugCurve *wide = plug_curve_new (kind, width);

  for (guint key = 0; key < curve->n_keys; key++) {
    plug_curve_add_key (wide, curve->positions[key], others);
    for (guint i = 0; i < curve->width; i++)
      plug_curve_values (wide, key)[places[i]] = plug_curve_values (curve, key)[i];
  }
  for (guint key = 0; key < curve->n_keys && curve->has_slopes[0]; key++) {
    plug_curve_ensure_slopes (wide, key);
    for (PlugSlopeSide side = PLUG_SLOPE_IN; side <= PLUG_SLOPE_OUT; side++) {
      for (guint i = 0; i < curve->width; i++)
        plug_curve_slopes (wide, key, side)[places[i]] = plug_curve_slopes (curve, key, side)[i];
    }
  }
  return wide;
}
