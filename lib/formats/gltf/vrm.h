/* What VRM's extensions say of the nodes of a glTF file. */
#pragma once

#include "formats/gltf/asset.h"
#include "rig/bone-map.h"

typedef enum {
  PLUG_VRM_NONE,
  PLUG_VRM_0, /* which faces -Z */
  PLUG_VRM_1,
  PLUG_VRM_ANIMATION,
} PlugVrmKind;

/* The object of the file's VRM extension, or NULL. @kind may be NULL. */
const PlugJsonValue *plug_vrm_find (const PlugGltfAsset *asset, PlugVrmKind *kind);

/* The index of each bone's node. @map is empty if the file has none. */
gboolean plug_vrm_read_bones (const PlugGltfAsset *asset, PlugBoneMap *map, GError **error);
