#include "model/origin.h"

#include <math.h>
#include <string.h>

/* To one digit. */
static double
round_up (double error)
{
  double scale = error > 0 ? pow (10, -floor (log10 (error))) : 1;

  return ceil (error * scale) / scale;
}

gboolean
plug_header_allow_rounding (PlugHeader *header, PlugBound rounding)
{
  PlugBound *bound = &header->bound;

  if (rounding.tolerance <= bound->tolerance && rounding.distance <= bound->distance)
    return FALSE;
  if (plug_bound_is_lossless (*bound))
    plug_header_set_metadata (header, PLUG_KEY_ROUNDED, "yes");
  bound->tolerance = MAX (bound->tolerance, round_up (rounding.tolerance));
  bound->distance = MAX (bound->distance, round_up (rounding.distance));
  return TRUE;
}

void
plug_header_set_origin (PlugHeader *header, const char *name, double origin)
{
  g_autofree char *key = g_strconcat (PLUG_ORIGIN_KEY_PREFIX, name, NULL);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15g", origin), NULL) != origin)
    g_ascii_dtostr (text, sizeof text, origin);
  plug_header_set_metadata (header, key, origin != 0 ? text : NULL);
}

static double
get_origin (const PlugHeader *header, int property)
{
  g_autofree char *name = plug_header_dup_property_name (header, property);
  g_autofree char *key = g_strconcat (PLUG_ORIGIN_KEY_PREFIX, name, NULL);
  const char *text = plug_header_get_metadata (header, key);
  double origin = text != NULL ? g_ascii_strtod (text, NULL) : 0;

  return isfinite (origin) ? origin : 0;
}

double *
plug_header_dup_origins (const PlugHeader *header)
{
  GTreeNode *first = g_tree_lower_bound (header->metadata, PLUG_ORIGIN_KEY_PREFIX);
  double *origins = NULL;

  if (first == NULL || !g_str_has_prefix (g_tree_node_key (first), PLUG_ORIGIN_KEY_PREFIX))
    return NULL;
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    double origin = property->kind == PLUG_KIND_SCALAR ? get_origin (header, (int) i) : 0;

    if (origin == 0)
      continue;
    if (origins == NULL)
      origins = g_new0 (double, header->n_values);
    origins[property->offset] = origin;
  }
  return origins;
}

int
plug_header_find_origin_node (const PlugHeader *header, int node)
{
  const PlugNode *child = &header->nodes[node];

  if (child->parent == PLUG_NONE || child->moving_parent != PLUG_NONE)
    return PLUG_NONE;

  const PlugNode *root = &header->nodes[child->parent];
  const float *turn = root->rest.rotation;
  const float *scale = root->rest.scale;
  gboolean is_still = root->parent == PLUG_NONE && root->moving_parent == PLUG_NONE &&
      root->translation == PLUG_NONE && root->rotation == PLUG_NONE && root->scale == PLUG_NONE;
  gboolean only_shifts = turn[0] == 0 && turn[1] == 0 && turn[2] == 0 && scale[0] == 1 &&
      scale[1] == 1 && scale[2] == 1;

  return is_still && only_shifts && g_str_has_prefix (root->name, child->name) &&
          g_str_equal (root->name + strlen (child->name), PLUG_ORIGIN_NODE_SUFFIX)
      ? child->parent
      : PLUG_NONE;
}
