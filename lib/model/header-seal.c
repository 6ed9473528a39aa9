/* Sealing: checking a header, and working out all that follows from it. */
#include "base/error.h"
#include "base/limits.h"
#include "base/unique-name.h"
#include "model/frame.h"
#include "model/header-wire.h"
#include "model/pose.h"
#include "model/up-axis.h"

#include <string.h>

static gboolean
check_name (const char *name, const char *what, GError **error)
{
  if (name == NULL || strlen (name) <= PLUG_MAX_NAME_SIZE)
    return TRUE;

  g_autofree char *start = g_utf8_substring (name, 0, 20);

  return plug_fail (error, PLUG_ERROR_LIMIT,
      "the name of the %s \"%s...\" is longer than the limit of 1 KiB", what, start);
}

static gboolean
check_stream (const PlugHeader *header, GError **error)
{
  PlugBound bound = header->bound;

  if (header->n_nodes > PLUG_MAX_NODES)
    return plug_fail (
        error, PLUG_ERROR_LIMIT, "%u nodes are more than the limit of 100,000", header->n_nodes);
  if (header->rate_d == 0 || header->rate_d > G_MAXINT || header->rate_n > G_MAXINT)
    return plug_fail (
        error, PLUG_ERROR_INVALID, "%u/%u is not a frame rate", header->rate_n, header->rate_d);
  if (!(bound.tolerance >= 0 && bound.distance >= 0 && isfinite (bound.tolerance + bound.distance)))
    return plug_fail (error, PLUG_ERROR_INVALID, "the error bound is negative or not finite");
  return check_name (header->name, "stream", error);
}

static gboolean
is_node_or_none (const PlugHeader *header, int index)
{
  return index >= PLUG_NONE && index < (int) header->n_nodes;
}

static gboolean
order_nodes (PlugHeader *header, GError **error)
{
  g_autofree int *parents = g_new (int, header->n_nodes + 1);
  g_autofree guint *depths = g_new (guint, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++) {
    PlugNode *node = &header->nodes[i];

    if (!check_name (node->name, "node", error) || !check_name (node->id, "node", error))
      return FALSE;
    if (!is_node_or_none (header, node->parent))
      return plug_fail (
          error, PLUG_ERROR_INVALID, "the parent of the node \"%s\" does not exist", node->name);
    parents[i] = node->parent;
    node->translation = node->rotation = node->scale = PLUG_NONE;
    node->active = node->moving_parent = PLUG_NONE;
  }

  header->order = g_renew (guint, header->order, header->n_nodes + 1);
  int in_cycle = plug_order_parents_first (parents, header->n_nodes, header->order);

  if (in_cycle != PLUG_NONE)
    return plug_fail (error, PLUG_ERROR_INVALID, "the node \"%s\" is its own ancestor",
        header->nodes[in_cycle].name);

  for (guint i = 0; i < header->n_nodes; i++) {
    guint node = header->order[i];

    depths[node] = parents[node] == PLUG_NONE ? 1 : depths[parents[node]] + 1;
    if (depths[node] > PLUG_MAX_DEPTH)
      return plug_fail (error, PLUG_ERROR_LIMIT,
          "the node \"%s\" is deeper in the hierarchy than the limit of 4,096",
          header->nodes[node].name);
  }
  return TRUE;
}

/* Where @node notes a property of which it can have only one, or NULL if it is no such property. */
static int *
find_slot (PlugNode *node, const PlugProperty *property)
{
  switch (property->kind) {
    case PLUG_KIND_TRANSLATION:
      return &node->translation;
    case PLUG_KIND_ROTATION:
      return &node->rotation;
    case PLUG_KIND_SCALE:
      return &node->scale;
    case PLUG_KIND_DISCRETE:
      if (g_str_equal (property->name, "active"))
        return &node->active;
      return g_str_equal (property->name, "parent") ? &node->moving_parent : NULL;
    default:
      return NULL;
  }
}

static gboolean
has_valid_axes (const PlugProperty *property)
{
  const char *axes = property->axes;

  if (axes[0] == '\0')
    return TRUE;
  return property->kind == PLUG_KIND_ROTATION && axes[2] == '\0' && axes[0] != axes[1] &&
      strspn (axes, "xyz") == strlen (axes);
}

static gboolean
lay_out_properties (PlugHeader *header, GError **error)
{
  header->n_values = 0;
  for (guint i = 0; i < header->n_properties; i++) {
    PlugProperty *property = &header->properties[i];

    if (!check_name (property->name, "property", error))
      return FALSE;
    if (!is_node_or_none (header, property->node) ||
        (property->node == PLUG_NONE && plug_kind_is_motion (property->kind)))
      return plug_fail (error, PLUG_ERROR_INVALID, "the node of property %u (%s) does not exist", i,
          property->name);
    if (!has_valid_axes (property))
      return plug_fail (
          error, PLUG_ERROR_INVALID, "property %u (%s) has impossible axes", i, property->name);

    property->offset = header->n_values;
    header->n_values += plug_kind_width (property->kind);
    if (header->n_values > PLUG_MAX_VALUES)
      return plug_fail (
          error, PLUG_ERROR_LIMIT, "a frame has more values than the limit of 1,000,000");
    if (property->node == PLUG_NONE)
      continue;

    PlugNode *node = &header->nodes[property->node];
    int *slot = find_slot (node, property);

    if (slot != NULL && *slot != PLUG_NONE)
      return plug_fail (error, PLUG_ERROR_INVALID, "the node \"%s\" has the property \"%s\" twice",
          node->name, property->name);
    if (slot != NULL)
      *slot = (int) i;
    header->has_moving_parents |= node->moving_parent != PLUG_NONE;
  }
  return TRUE;
}

/* @name, made unique among the names that were given the same @scope. */
static const char *
claim_label (PlugHeader *header, GHashTable *taken, int scope, const char *name)
{
  g_autofree char *key = g_strdup_printf ("%d/%s", scope, name);
  const char *label = strchr (plug_unique_name (taken, key), '/') + 1;

  return g_str_equal (label, name) ? name : plug_header_keep_string (header, label);
}

static void
assign_labels (PlugHeader *header)
{
  g_autoptr (GHashTable) taken = plug_name_set_new ();

  for (guint i = 0; i < header->n_nodes; i++) {
    PlugNode *node = &header->nodes[i];
    const char *fallback = node->id != NULL && *node->id != '\0' ? node->id : "node";

    node->label = claim_label (header, taken, 0, *node->name != '\0' ? node->name : fallback);
  }

  g_hash_table_remove_all (taken);
  for (guint i = 0; i < header->n_properties; i++) {
    PlugProperty *property = &header->properties[i];
    const char *name = *property->name != '\0' ? property->name : "value";

    property->label = plug_kind_is_motion (property->kind)
        ? name
        : claim_label (header, taken, property->node, name);
  }
}

static void
fill_defaults (PlugHeader *header)
{
  header->defaults = g_new0 (float, header->n_values + 1);
  for (guint i = 0; i < header->n_properties; i++)
    header->defaults[header->properties[i].offset] = header->properties[i].default_value;
  for (guint i = 0; i < header->n_nodes; i++)
    plug_frame_set_local (header, header->defaults, (int) i, &header->nodes[i].rest);
}

gboolean
plug_header_seal (PlugHeader *header, GError **error)
{
  g_return_val_if_fail (header != NULL, FALSE);

  if (header->bytes != NULL)
    return TRUE;
  if (!check_stream (header, error) || !order_nodes (header, error) ||
      !lay_out_properties (header, error))
    return FALSE;
  assign_labels (header);
  fill_defaults (header);
  header->was_z_up = g_strcmp0 (plug_header_get_metadata (header, PLUG_UP_METADATA), "z") == 0;
  header->bytes = plug_header_pack (header);
  return TRUE;
}
