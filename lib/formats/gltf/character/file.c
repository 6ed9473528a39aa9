#include "formats/gltf/character/file.h"

#include "base/containers.h"
#include "formats/gltf/character/bind-pose.h"
#include "formats/gltf/uri.h"
#include "formats/gltf/vrm.h"
#include "rig/find/find.h"

#include <string.h>

/* How far into a file to look for what kind it is. */
#define PROBE_SIZE 64

typedef struct {
  PlugCharacterFile *file;
  const char *name;
  GHashTable *overrides;
  PlugPose *scene; /* all the file's nodes, as they rest in it */

  /* By node. */
  gboolean *is_joint;
  PlugTransform *rests;
} Loader;

static const PlugGltfNode *
get_node (const Loader *loader, guint index)
{
  return &g_array_index (loader->file->nodes, PlugGltfNode, index);
}

static void
mark_descendants (const Loader *loader, gboolean *marks)
{
  for (guint i = 0; i < loader->file->nodes->len; i++) {
    guint node = loader->scene->order[i];
    int parent = loader->scene->parents[node];

    marks[node] |= parent != PLUG_NONE && marks[parent];
  }
}

static void
mark_ancestors (const Loader *loader, gboolean *marks)
{
  for (guint i = loader->file->nodes->len; i-- > 0;) {
    guint node = loader->scene->order[i];
    int parent = loader->scene->parents[node];

    if (parent != PLUG_NONE)
      marks[parent] |= marks[node];
  }
}

static void
mark_bones (const PlugBoneMap *map, gboolean *marks)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (plug_bone_map_has (map, bone))
      marks[map->nodes[bone]] = TRUE;
  }
}

/* Marks the nodes in the list @key of @object. */
static gboolean
mark_listed (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key,
    gboolean *marks, GError **error)
{
  const PlugJsonValue *list;
  int node;

  if (!plug_gltf_get_list (asset, object, key, &list, error))
    return FALSE;
  PLUG_JSON_FOR_ITEMS (item, list) {
    if (!plug_gltf_to_index (asset, item, PLUG_ASSET_NODES, &node, error))
      return FALSE;
    marks[node] = TRUE;
  }
  return TRUE;
}

static gboolean
read_scene (Loader *loader, GError **error)
{
  const PlugGltfAsset *asset = loader->file->asset;
  int scene = 0;

  for (guint i = 0; i < plug_gltf_count (asset, PLUG_ASSET_SKINS); i++) {
    if (!mark_listed (
            asset, plug_gltf_item (asset, PLUG_ASSET_SKINS, i), "joints", loader->is_joint, error))
      return FALSE;
  }
  if (plug_gltf_count (asset, PLUG_ASSET_SCENES) == 0) {
    for (guint i = 0; i < loader->file->nodes->len; i++)
      loader->file->in_scene[i] = TRUE;
    return TRUE;
  }
  if (!plug_gltf_get_index (asset, asset->root, "scene", PLUG_ASSET_SCENES, &scene, error) ||
      !mark_listed (asset, plug_gltf_item (asset, PLUG_ASSET_SCENES, (guint) MAX (scene, 0)),
          "nodes", loader->file->in_scene, error))
    return FALSE;
  mark_descendants (loader, loader->file->in_scene);
  return TRUE;
}

/* A header of the nodes in @keep and their ancestors. It states @map, which is of the file's nodes.
 * Sets the file's `file_nodes`. */
static PlugHeader *
build_header (const Loader *loader, gboolean *keep, const PlugBoneMap *map, GError **error)
{
  PlugCharacterFile *file = loader->file;
  g_autoptr (PlugHeader) header = plug_header_new (loader->name);
  g_autofree int *places = g_new (int, file->nodes->len + 1);
  PlugBoneMap own = *map;
  int n_kept = 0;

  mark_bones (map, keep);
  mark_ancestors (loader, keep);
  for (guint i = 0; i < file->nodes->len; i++)
    places[i] = keep[i] ? n_kept++ : PLUG_NONE;
  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, file->nodes) {
    if (!keep[node_index])
      continue;
    plug_header_add_node (header, node->name,
        node->parent != PLUG_NONE ? places[node->parent] : PLUG_NONE, &loader->rests[node_index]);
    file->file_nodes[places[node_index]] = node_index;
  }
  if (!plug_header_seal (header, error))
    return NULL;

  g_autoptr (PlugHeader) stated = plug_header_copy (header);

  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    own.nodes[bone] = plug_bone_map_has (map, bone) ? places[map->nodes[bone]] : PLUG_NONE;
  plug_bone_map_store (&own, header, stated);
  return plug_header_seal (stated, error) ? g_steal_pointer (&stated) : NULL;
}

/* Whether a node is there only for its mesh or camera, so that it cannot be a bone. The bones of a
 * character that is made of rigid parts are meshes too. */
static gboolean
is_attachment (const Loader *loader, guint index)
{
  const PlugGltfNode *node = get_node (loader, index);

  if (loader->is_joint[index])
    return FALSE;
  if (node->mesh == PLUG_NONE)
    return plug_gltf_find (
               plug_gltf_item (loader->file->asset, PLUG_ASSET_NODES, index), "camera") != NULL;
  return node->skin != PLUG_NONE || node->parent == PLUG_NONE || loader->is_joint[node->parent];
}

/* @map is of the file's nodes. It comes in as what the file states. */
static gboolean
find_bones (const Loader *loader, PlugBoneMap *map, GError **error)
{
  guint n_nodes = loader->file->nodes->len;
  g_autofree gboolean *keep = g_new (gboolean, n_nodes + 1);
  PlugHumanoid humanoid;

  for (guint i = 0; i < n_nodes; i++)
    keep[i] = loader->file->in_scene[i] && !is_attachment (loader, i);

  g_autoptr (PlugHeader) header = build_header (loader, keep, map, error);
  g_autoptr (GError) failure = NULL;

  if (header == NULL)
    return FALSE;
  if (!plug_humanoid_find (header, NULL, loader->overrides, &humanoid, &failure)) {
    if (!g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED))
      return plug_pass_error (error, &failure);
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "it is not a humanoid: %s. A character needs the skeleton of one; if it has that, name its "
        "bones under \"character\" in a bone map (--bone-map)",
        failure->message);
  }
  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    map->nodes[bone] = plug_bone_map_has (&humanoid.map, bone)
        ? (int) loader->file->file_nodes[humanoid.map.nodes[bone]]
        : PLUG_NONE;
  return TRUE;
}

static void
load_rests (Loader *loader)
{
  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, loader->file->nodes)
    loader->rests[node_index] = node->rest;
}

/* Leaves `rests` in the bind pose, unless the character is a humanoid only as its nodes rest. */
static gboolean
find_bound_bones (Loader *loader, PlugBoneMap *map, PlugStanceHints *hints, GError **error)
{
  const PlugCharacterFile *file = loader->file;

  if (plug_gltf_find_bind_pose (file->asset, file->nodes, loader->scene, loader->file->in_scene,
          loader->rests, hints, &loader->file->warning)) {
    if (find_bones (loader, map, NULL))
      return TRUE;
    *hints = (PlugStanceHints){ 0 };
    load_rests (loader);
  }
  return find_bones (loader, map, error);
}

/* Joints that hang from no bone have to be moved with the body, unless a VRM leaves them so. */
static PlugHeader *
build_skeleton (const Loader *loader, gboolean is_vrm, const PlugBoneMap *map, GError **error)
{
  guint n_nodes = loader->file->nodes->len;
  g_autofree gboolean *keep = g_new0 (gboolean, n_nodes + 1);

  mark_bones (map, keep);
  mark_descendants (loader, keep);
  for (guint i = 0; i < n_nodes; i++) {
    if (loader->is_joint[i])
      keep[i] |= !is_vrm && loader->file->in_scene[i];
    else
      keep[i] &= get_node (loader, i)->mesh == PLUG_NONE && !is_attachment (loader, i);
  }
  return build_header (loader, keep, map, error);
}

/* Whether it has meshes, of which none is skinned to a bone or hangs from one. */
static gboolean
has_only_loose_meshes (const Loader *loader, const PlugBoneMap *map)
{
  const PlugCharacterFile *file = loader->file;
  g_autofree gboolean *follows = g_new0 (gboolean, file->nodes->len + 1);
  gboolean has_skin = FALSE, has_mesh = FALSE;

  mark_bones (map, follows);
  mark_descendants (loader, follows);
  for (guint i = 0; i < file->nodes->len; i++)
    has_skin |= loader->is_joint[i] && follows[i];
  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, file->nodes) {
    if (node->mesh == PLUG_NONE || !file->in_scene[node_index])
      continue;
    if (node->skin != PLUG_NONE ? has_skin : follows[node_index])
      return FALSE;
    has_mesh = TRUE;
  }
  return has_mesh;
}

static gboolean
load_character (Loader *loader, PlugVrmKind kind, GError **error)
{
  PlugCharacterFile *file = loader->file;
  PlugStanceHints hints = { 0 };
  PlugBoneMap map;

  load_rests (loader);
  if (!read_scene (loader, error) || !plug_vrm_read_bones (file->asset, &map, error))
    return FALSE;
  /* A VRM's nodes are its T-pose, whatever its skin is bound in. */
  if (kind == PLUG_VRM_NONE ? !find_bound_bones (loader, &map, &hints, error)
                            : !find_bones (loader, &map, error))
    return FALSE;
  if (file->warning == NULL && has_only_loose_meshes (loader, &map))
    file->warning = g_strdup ("none of its meshes follows a bone, so the skeleton will move and "
                              "the body will stay still. "
                              "Bind the meshes to the skeleton (in Blender: Parent > With "
                              "Automatic Weights), and export it with skinning");

  g_autoptr (PlugHeader) found = build_skeleton (loader, kind != PLUG_VRM_NONE, &map, error);

  if (found == NULL)
    return FALSE;
  plug_bone_map_load (found, &map);

  g_autoptr (PlugHeader) skeleton = kind == PLUG_VRM_NONE
      ? plug_stance_correct (found, &map, &hints, error)
      : plug_header_ref (found);

  if (skeleton == NULL)
    return FALSE;
  file->character = plug_character_new (loader->name, skeleton, &map, plug_face_rig_new ());
  file->character->faces_back = kind == PLUG_VRM_0;
  plug_gltf_face_read (
      &file->face, file->asset, file->nodes, loader->file->in_scene, file->character->face);
  return TRUE;
}

static gboolean
check_format (GBytes *bytes, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autofree char *start = g_strndup (size > 0 ? data : "", MIN (size, PROBE_SIZE));
  char first = start[strspn (start, " \t\r\n\xef\xbb\xbf")];

  if (g_str_has_prefix (start, "glTF") || first == '{')
    return TRUE;
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "%s, and a character must be a .vrm, .glb or .gltf file. Open the character in Blender, and "
      "save it with File > Export > glTF 2.0",
      strstr (start, "FBX") != NULL ? "this is an FBX file" : "this is not glTF");
}

PlugCharacterFile *
plug_character_file_new (
    GBytes *bytes, const char *name, const char *folder, GHashTable *bone_overrides, GError **error)
{
  g_autoptr (PlugCharacterFile) file = g_new0 (PlugCharacterFile, 1);
  g_autoptr (PlugHeader) all = plug_header_new (name);
  PlugVrmKind kind;

  if (!check_format (bytes, error) ||
      (file->asset = plug_gltf_asset_new (bytes, folder, error)) == NULL ||
      (file->nodes = plug_gltf_read_nodes (file->asset, error)) == NULL)
    return NULL;
  plug_vrm_find (file->asset, &kind);
  if (kind == PLUG_VRM_ANIMATION)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "this is a VRM animation and not a character; give it as an input, and a .vrm or .glb file "
        "as the character");
  plug_gltf_add_nodes (file->nodes, all);
  if (!plug_header_seal (all, error))
    return NULL;

  g_autoptr (PlugPose) scene = plug_pose_new (all);
  g_autofree gboolean *is_joint = g_new0 (gboolean, all->n_nodes + 1);
  g_autofree PlugTransform *rests = g_new0 (PlugTransform, all->n_nodes + 1);
  Loader loader = { file, name, bone_overrides, scene, is_joint, rests };

  plug_pose_update (scene, all->defaults);
  file->in_scene = g_new0 (gboolean, all->n_nodes + 1);
  file->file_nodes = g_new0 (guint, all->n_nodes + 1);
  return load_character (&loader, kind, error) ? g_steal_pointer (&file) : NULL;
}

/* Most of a file is textures and vertices, which only writing needs. A mapping never reads them. */
static GBytes *
map_file (const char *path, GError **error)
{
  g_autoptr (GMappedFile) mapped =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) && !g_str_has_suffix (path, ".plm")
      ? g_mapped_file_new (path, FALSE, NULL)
      : NULL;

  if (mapped == NULL)
    return plug_gltf_read_file (path, 0, error);
  return plug_gltf_check_size (g_mapped_file_get_length (mapped), error)
      ? g_mapped_file_get_bytes (mapped)
      : NULL;
}

/* Takes @taken, which is NULL if @error is set. */
static PlugCharacterFile *
load_file (const char *path, GBytes *taken, GHashTable *bone_overrides, GError **error)
{
  g_autoptr (GBytes) bytes = taken;
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  PlugCharacterFile *file =
      bytes != NULL ? plug_character_file_new (bytes, name, folder, bone_overrides, error) : NULL;

  if (file == NULL) {
    g_autofree char *shown = g_filename_display_name (path);

    g_prefix_error (error, "%s: ", shown);
  }
  return file;
}

PlugCharacterFile *
plug_character_file_open (const char *path, GHashTable *bone_overrides, GError **error)
{
  return load_file (path, map_file (path, error), bone_overrides, error);
}

PlugCharacterFile *
plug_character_file_read (const char *path, GHashTable *bone_overrides, GError **error)
{
  return load_file (path, plug_gltf_read_file (path, 0, error), bone_overrides, error);
}

void
plug_character_file_free (PlugCharacterFile *file)
{
  g_clear_pointer (&file->character, plug_character_unref);
  plug_gltf_face_clear (&file->face);
  g_clear_pointer (&file->nodes, g_array_unref);
  g_clear_pointer (&file->asset, plug_gltf_asset_free);
  g_free (file->warning);
  g_free (file->in_scene);
  g_free (file->file_nodes);
  g_free (file);
}

PlugCharacter *
plug_character_file_get_character (const PlugCharacterFile *file)
{
  return file->character;
}
