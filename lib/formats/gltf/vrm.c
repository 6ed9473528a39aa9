#include "formats/gltf/vrm.h"

const PlugJsonValue *
plug_vrm_find (const PlugGltfAsset *asset, PlugVrmKind *kind)
{
  static const char *const names[] = { NULL, "VRM", "VRMC_vrm", "VRMC_vrm_animation" };
  const PlugJsonValue *extension = NULL;
  PlugVrmKind found = PLUG_VRM_ANIMATION;

  while (found != PLUG_VRM_NONE &&
      (extension = plug_gltf_find_extension (asset->root, names[found])) == NULL)
    found--;
  if (kind != NULL)
    *kind = found;
  return extension;
}

static gboolean
read_bone (const PlugGltfAsset *asset, int bone, const PlugJsonValue *entry, PlugBoneMap *map,
    GError **error)
{
  const PlugJsonValue *node = plug_gltf_find (entry, "node");

  /* UniVRM writes -1 for a bone that the character lacks. */
  if (bone < 0 || node == NULL || (node->type == PLUG_JSON_NUMBER && node->number == -1))
    return TRUE;
  return plug_gltf_to_index (asset, node, PLUG_ASSET_NODES, &map->nodes[bone], error);
}

gboolean
plug_vrm_read_bones (const PlugGltfAsset *asset, PlugBoneMap *map, GError **error)
{
  const PlugJsonValue *bones =
      plug_gltf_find (plug_gltf_find (plug_vrm_find (asset, NULL), "humanoid"), "humanBones");

  *map = plug_bone_map_empty ();
  if (bones == NULL)
    return TRUE;
  if (bones->type == PLUG_JSON_LIST) {
    PLUG_JSON_FOR_ITEMS (entry, bones) {
      const char *name = plug_gltf_find_string (entry, "bone");

      if (name != NULL && !read_bone (asset, plug_bone_from_unity_name (name), entry, map, error))
        return FALSE;
    }
    return TRUE;
  }
  if (bones->type != PLUG_JSON_OBJECT)
    return plug_gltf_fail (asset, bones, error, "expected an object or a list");

  /* Drafts of VRM 1.0 still named the thumb's joints as Unity does. */
  gboolean is_draft = plug_gltf_find (bones, "leftThumbIntermediate") != NULL ||
      plug_gltf_find (bones, "rightThumbIntermediate") != NULL;
  int (*find_bone) (const char *) = is_draft ? plug_bone_from_unity_name : plug_bone_from_name;

  PLUG_JSON_FOR_KEYS (key, bones) {
    if (key->type == PLUG_JSON_STRING &&
        !read_bone (asset, find_bone (key->string), key + 1, map, error))
      return FALSE;
  }
  return TRUE;
}
