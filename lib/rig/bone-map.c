#include "rig/bone-map.h"

PlugBoneMap
plug_bone_map_empty (void)
{
  PlugBoneMap map;

  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    map.nodes[bone] = PLUG_NONE;
  return map;
}

int
plug_bone_map_get_parent (const PlugBoneMap *map, int bone)
{
  int parent = plug_bones[bone].parent;

  while (parent >= 0 && !plug_bone_map_has (map, parent))
    parent = plug_bones[parent].parent;
  return parent;
}

gboolean
plug_bone_map_load (const PlugHeader *header, PlugBoneMap *map)
{
  gboolean has_any = FALSE;

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    g_autofree char *key = g_strconcat (PLUG_BONE_KEY_PREFIX, plug_bones[bone].name, NULL);
    const char *label = plug_header_get_metadata (header, key);

    map->nodes[bone] = label != NULL ? plug_header_find_node (header, label) : PLUG_NONE;
    has_any |= plug_bone_map_has (map, bone);
  }
  return has_any;
}

void
plug_bone_map_store (const PlugBoneMap *map, const PlugHeader *sealed, PlugHeader *copy)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    g_autofree char *key = g_strconcat (PLUG_BONE_KEY_PREFIX, plug_bones[bone].name, NULL);

    plug_header_set_metadata (
        copy, key, plug_bone_map_has (map, bone) ? sealed->nodes[map->nodes[bone]].label : NULL);
  }
}
