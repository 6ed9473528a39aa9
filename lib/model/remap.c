#include "model/remap.h"

#include "base/containers.h"
#include "base/wire.h"
#include "model/frame.h"

static char *
dup_node_key (const PlugNode *node)
{
  return node->id != NULL ? g_strconcat ("id ", node->id, NULL)
                          : g_strconcat ("label ", node->label, NULL);
}

static char *
dup_property_key (const PlugProperty *property, int node)
{
  return g_strdup_printf ("%d %d %s", node, property->kind, property->label);
}

/* Frees @key. Removes the entry that it finds, so that nothing is matched twice. */
static int
pop_index (GHashTable *indices, char *key)
{
  gpointer index = NULL;
  gboolean found = g_hash_table_lookup_extended (indices, key, NULL, &index);

  g_hash_table_remove (indices, key);
  g_free (key);
  return found ? GPOINTER_TO_INT (index) : PLUG_NONE;
}

static void
match_nodes (PlugRemap *remap)
{
  g_autoptr (GHashTable) indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = remap->from->n_nodes; i-- > 0;) {
    g_hash_table_insert (indices, dup_node_key (&remap->from->nodes[i]), GINT_TO_POINTER (i));
    remap->target_nodes[i] = PLUG_NONE;
  }
  for (guint i = 0; i < remap->to->n_nodes; i++) {
    remap->source_nodes[i] = pop_index (indices, dup_node_key (&remap->to->nodes[i]));
    if (remap->source_nodes[i] != PLUG_NONE)
      remap->target_nodes[remap->source_nodes[i]] = (int) i;
  }
}

static void
match_properties (PlugRemap *remap)
{
  g_autoptr (GHashTable) indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < remap->from->n_properties; i++) {
    const PlugProperty *property = &remap->from->properties[i];

    g_hash_table_insert (indices, dup_property_key (property, property->node), GINT_TO_POINTER (i));
  }
  for (guint i = 0; i < remap->to->n_properties; i++) {
    const PlugProperty *property = &remap->to->properties[i];
    int node = property->node == PLUG_NONE ? PLUG_NONE : remap->source_nodes[property->node];

    remap->source_properties[i] = property->node != PLUG_NONE && node == PLUG_NONE
        ? PLUG_NONE
        : pop_index (indices, dup_property_key (property, node));
  }
}

static gboolean
is_identity (const PlugRemap *remap)
{
  /* The value of a `parent` is an index of a node, which has to be mapped. */
  if (remap->to->has_moving_parents)
    return FALSE;
  for (guint i = 0; i < remap->to->n_properties; i++) {
    if (remap->source_properties[i] != (int) i)
      return FALSE;
  }
  return remap->to->n_properties > 0;
}

PlugRemap *
plug_remap_new (PlugHeader *from, PlugHeader *to)
{
  PlugRemap *remap = g_new (PlugRemap, 1);

  remap->from = plug_header_ref (from);
  remap->to = plug_header_ref (to);
  remap->source_nodes = g_new0 (int, to->n_nodes + 1);
  remap->source_properties = g_new0 (int, to->n_properties + 1);
  remap->target_nodes = g_new0 (int, from->n_nodes + 1);
  match_nodes (remap);
  match_properties (remap);
  remap->is_identity = is_identity (remap);
  return remap;
}

void
plug_remap_free (PlugRemap *remap)
{
  plug_header_unref (remap->from);
  plug_header_unref (remap->to);
  g_free (remap->source_nodes);
  g_free (remap->source_properties);
  g_free (remap->target_nodes);
  g_free (remap);
}

static int
to_target_node (const PlugRemap *remap, int node)
{
  return node == PLUG_NONE ? PLUG_NONE : remap->target_nodes[node];
}

static void
apply_to_node (const PlugRemap *remap, int index, const float *frame, float *out)
{
  const PlugHeader *to = remap->to;
  const PlugNode *node = &to->nodes[index];
  int source = remap->source_nodes[index];

  if (node->active != PLUG_NONE && remap->source_properties[node->active] == PLUG_NONE)
    out[to->properties[node->active].offset] = source != PLUG_NONE ? 1 : 0;
  if (source == PLUG_NONE)
    return;

  PlugTransform local = plug_frame_get_local (remap->from, frame, source);

  plug_frame_set_local (to, out, index, &local);
  if (node->moving_parent != PLUG_NONE)
    out[to->properties[node->moving_parent].offset] =
        (float) to_target_node (remap, plug_frame_get_parent (remap->from, frame, source));
}

void
plug_remap_apply (const PlugRemap *remap, const float *frame, float *out)
{
  const PlugHeader *to = remap->to;

  memcpy (out, remap->is_identity ? frame : to->defaults, to->n_values * sizeof (float));
  if (remap->is_identity)
    return;
  for (guint i = 0; i < to->n_properties; i++) {
    int source = remap->source_properties[i];

    if (source != PLUG_NONE && !plug_kind_is_motion (to->properties[i].kind))
      out[to->properties[i].offset] = frame[remap->from->properties[source].offset];
  }
  for (guint i = 0; i < to->n_nodes; i++)
    apply_to_node (remap, (int) i, frame, out);
}

/* Gives node @index of @merged a property for whatever differs between its two descriptions and is
 * a property in neither. */
static void
add_changes (PlugHeader *merged, int index, const PlugNode *a, const PlugNode *b, int b_parent)
{
  if (a->translation == PLUG_NONE && b->translation == PLUG_NONE &&
      !plug_floats_are_same (a->rest.translation, b->rest.translation, 3))
    plug_header_add_motion (merged, index, PLUG_KIND_TRANSLATION);
  if (a->rotation == PLUG_NONE && b->rotation == PLUG_NONE &&
      !plug_floats_are_same (a->rest.rotation, b->rest.rotation, 4))
    plug_header_add_motion (merged, index, PLUG_KIND_ROTATION);
  if (a->scale == PLUG_NONE && b->scale == PLUG_NONE &&
      !plug_floats_are_same (a->rest.scale, b->rest.scale, 3))
    plug_header_add_motion (merged, index, PLUG_KIND_SCALE);
  if (a->moving_parent == PLUG_NONE && b->moving_parent == PLUG_NONE && a->parent != b_parent)
    plug_header_add_value (merged, "parent", PLUG_KIND_DISCRETE, index, (float) a->parent);
}

/* Adds the nodes that only remap->to has, and returns the place in @merged of each of its nodes. */
static int *
merge_nodes (PlugHeader *merged, const PlugRemap *remap)
{
  const PlugHeader *later = remap->to;
  int *places = g_memdup2 (remap->source_nodes, (later->n_nodes + 1) * sizeof (int));

  for (guint i = 0; i < later->n_nodes; i++) {
    if (places[i] == PLUG_NONE)
      places[i] = plug_header_add_node_like (merged, &later->nodes[i], PLUG_NONE);
  }
  for (guint i = 0; i < later->n_nodes; i++) {
    const PlugNode *node = &later->nodes[i];
    PlugNode *placed = &merged->nodes[places[i]];
    int parent = node->parent == PLUG_NONE ? PLUG_NONE : places[node->parent];

    if (*placed->name == '\0')
      placed->name = plug_header_keep_string (merged, node->name);
    if (remap->source_nodes[i] == PLUG_NONE)
      placed->parent = parent;
    else
      add_changes (merged, places[i], &remap->from->nodes[places[i]], node, parent);
  }
  return places;
}

PlugHeader *
plug_header_union (PlugHeader *earlier, PlugHeader *later, GError **error)
{
  if (plug_header_equal (earlier, later))
    return plug_header_ref (earlier);

  g_autoptr (PlugRemap) remap = plug_remap_new (earlier, later);
  g_autoptr (PlugHeader) merged = plug_header_copy (earlier);
  g_autofree int *places = merge_nodes (merged, remap);

  for (guint i = 0; i < later->n_properties; i++) {
    const PlugProperty *property = &later->properties[i];
    int known = remap->source_properties[i];
    int node = property->node == PLUG_NONE ? PLUG_NONE : places[property->node];

    if (known == PLUG_NONE)
      known = plug_header_add_property_like (merged, property, node);
    if (!g_str_equal (merged->properties[known].axes, property->axes))
      merged->properties[known].axes[0] = '\0';
    if (node != PLUG_NONE && later->nodes[property->node].moving_parent == (int) i)
      merged->properties[known].default_value = (float) merged->nodes[node].parent;
  }

  PLUG_FOR_TREE (entry, later->metadata) {
    if (plug_header_get_metadata (merged, g_tree_node_key (entry)) == NULL)
      plug_header_set_metadata (merged, g_tree_node_key (entry), g_tree_node_value (entry));
  }
  merged->bound.tolerance = MAX (earlier->bound.tolerance, later->bound.tolerance);
  merged->bound.distance = MAX (earlier->bound.distance, later->bound.distance);
  if (merged->rate_n == 0)
    plug_header_set_rate (merged, later->rate_n, later->rate_d);
  return plug_header_seal (merged, error) ? g_steal_pointer (&merged) : NULL;
}
