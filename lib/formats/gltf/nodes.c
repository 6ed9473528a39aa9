#include "formats/gltf/nodes.h"

#include "base/containers.h"
#include "base/limits.h"
#include "base/unique-name.h"
#include "model/pose.h"

static void
clear_node (gpointer node)
{
  g_free (((PlugGltfNode *) node)->name);
}

static PlugVec
load_vec (const double *values)
{
  return (PlugVec){ values[0], values[1], values[2] };
}

static gboolean
read_rest (
    const PlugGltfAsset *asset, const PlugJsonValue *object, PlugGltfNode *node, GError **error)
{
  double matrix[16] = { 0 };
  double translation[3] = { 0, 0, 0 };
  double rotation[4] = { 0, 0, 0, 1 };
  double scale[3] = { 1, 1, 1 };

  if (!plug_gltf_get_numbers (asset, object, "matrix", 16, matrix, error) ||
      !plug_gltf_get_numbers (asset, object, "translation", 3, translation, error) ||
      !plug_gltf_get_numbers (asset, object, "rotation", 4, rotation, error) ||
      !plug_gltf_get_numbers (asset, object, "scale", 3, scale, error))
    return FALSE;

  node->has_matrix = plug_gltf_find (object, "matrix") != NULL;
  if (node->has_matrix) {
    node->exact_rest = (PlugAffine){
      { load_vec (matrix), load_vec (matrix + 4), load_vec (matrix + 8) },
      load_vec (matrix + 12),
    };
    node->rest = plug_affine_to_transform (&node->exact_rest);
    return TRUE;
  }

  PlugQuat q =
      plug_quat_normalize ((PlugQuat){ rotation[0], rotation[1], rotation[2], rotation[3] });

  node->exact_rest = plug_affine_from_quat (q);
  node->exact_rest.origin = load_vec (translation);
  for (guint i = 0; i < 3; i++)
    node->exact_rest.axis[i] = plug_vec_scale (node->exact_rest.axis[i], scale[i]);
  plug_vec_store (load_vec (translation), node->rest.translation);
  plug_quat_store (q, node->rest.rotation);
  plug_vec_store (load_vec (scale), node->rest.scale);
  return TRUE;
}

static gboolean
read_parents (const PlugGltfAsset *asset, int *parents, guint n_nodes, GError **error)
{
  g_autofree guint *order = g_new (guint, n_nodes + 1);

  for (guint i = 0; i < n_nodes; i++)
    parents[i] = PLUG_NONE;
  for (guint i = 0; i < n_nodes; i++) {
    const PlugJsonValue *children;

    if (!plug_gltf_get_list (
            asset, plug_gltf_item (asset, PLUG_ASSET_NODES, i), "children", &children, error))
      return FALSE;
    PLUG_JSON_FOR_ITEMS (item, children) {
      int child;

      if (!plug_gltf_to_index (asset, item, PLUG_ASSET_NODES, &child, error))
        return FALSE;
      if (parents[child] != PLUG_NONE && parents[child] != (int) i)
        return plug_gltf_fail (
            asset, item, error, "nodes[%d] is a child of nodes[%d] already", child, parents[child]);
      parents[child] = (int) i;
    }
  }

  int looped = plug_order_parents_first (parents, n_nodes, order);

  return looped == PLUG_NONE ||
      plug_fail (error, PLUG_ERROR_INVALID, "nodes[%d]: it is its own ancestor", looped);
}

/* The file's own names come first, so that a made-up one never displaces them. */
static void
name_nodes (const PlugGltfAsset *asset, GArray *nodes)
{
  g_autoptr (GHashTable) taken = plug_name_set_new ();

  PLUG_FOR_ELEMENTS (PlugGltfNode, node, nodes) {
    const char *name =
        plug_gltf_find_string (plug_gltf_item (asset, PLUG_ASSET_NODES, node_index), "name");

    if (name != NULL && *name != '\0') {
      node->name = g_strdup (name);
      plug_unique_name (taken, name);
    }
  }
  PLUG_FOR_ELEMENTS (PlugGltfNode, node, nodes) {
    if (node->name == NULL) {
      g_autofree char *name = g_strdup_printf ("node_%u", node_index);

      node->name = g_strdup (plug_unique_name (taken, name));
    }
  }
}

GArray *
plug_gltf_read_nodes (const PlugGltfAsset *asset, GError **error)
{
  guint n_nodes = plug_gltf_count (asset, PLUG_ASSET_NODES);

  if (n_nodes > PLUG_MAX_NODES)
    return plug_fail_null (error, PLUG_ERROR_LIMIT, "the file has %u nodes, past the limit of %d",
        n_nodes, PLUG_MAX_NODES);

  g_autoptr (GArray) nodes = plug_array_new (sizeof (PlugGltfNode), clear_node);
  g_autofree int *parents = g_new (int, n_nodes + 1);

  if (!read_parents (asset, parents, n_nodes, error))
    return NULL;
  for (guint i = 0; i < n_nodes; i++) {
    const PlugJsonValue *object = plug_gltf_item (asset, PLUG_ASSET_NODES, i);
    PlugGltfNode node = { .parent = parents[i] };

    if (!read_rest (asset, object, &node, error) ||
        !plug_gltf_get_index (asset, object, "mesh", PLUG_ASSET_MESHES, &node.mesh, error) ||
        !plug_gltf_get_index (asset, object, "skin", PLUG_ASSET_SKINS, &node.skin, error))
      return NULL;
    g_array_append_val (nodes, node);
  }
  name_nodes (asset, nodes);
  return g_steal_pointer (&nodes);
}

void
plug_gltf_add_nodes (const GArray *nodes, PlugHeader *header)
{
  PLUG_FOR_ELEMENTS (PlugGltfNode, node, nodes)
    plug_header_add_node (header, node->name, node->parent, &node->rest);
}

static const PlugJsonValue *
find_target_names (const PlugJsonValue *object)
{
  const PlugJsonValue *names =
      plug_gltf_find_typed (plug_gltf_find (object, "extras"), "targetNames", PLUG_JSON_LIST);

  return names != NULL && names->length > 0 ? names : NULL;
}

GStrv
plug_gltf_dup_target_names (const PlugGltfAsset *asset, guint mesh)
{
  const PlugJsonValue *object = plug_gltf_item (asset, PLUG_ASSET_MESHES, mesh);
  const PlugJsonValue *primitives = plug_gltf_find_typed (object, "primitives", PLUG_JSON_LIST);
  const PlugJsonValue *given = find_target_names (object);
  guint n_targets = 0;
  guint n_named = 0;

  if (primitives != NULL) {
    PLUG_JSON_FOR_ITEMS (primitive, primitives) {
      const PlugJsonValue *targets = plug_gltf_find_typed (primitive, "targets", PLUG_JSON_LIST);

      if (targets != NULL)
        n_targets = MAX (n_targets, targets->length);
      /* UniVRM used to put the names here. */
      if (given == NULL)
        given = find_target_names (primitive);
    }
  }

  GStrv names = g_new0 (char *, n_targets + 1);

  if (given != NULL) {
    PLUG_JSON_FOR_ITEMS (name, given) {
      if (n_named < n_targets)
        names[n_named++] = g_strdup (name->type == PLUG_JSON_STRING ? name->string : "");
    }
  }
  while (n_named < n_targets)
    names[n_named++] = g_strdup ("");
  return names;
}
