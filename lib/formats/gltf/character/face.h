/* What the face of a character in a glTF file can show: morph targets, and VRM's expressions. */
#pragma once

#include "formats/gltf/nodes.h"
#include "retarget/face-rig.h"

/* The presets that another expression can override. */
typedef enum {
  PLUG_VRM_GROUP_BLINK,
  PLUG_VRM_GROUP_LOOK_AT,
  PLUG_VRM_GROUP_MOUTH,
  PLUG_VRM_N_GROUPS, /* stands for none */
} PlugVrmGroup;

typedef enum {
  PLUG_VRM_OVERRIDE_NONE,
  PLUG_VRM_OVERRIDE_BLOCK,
  PLUG_VRM_OVERRIDE_BLEND,
} PlugVrmOverride;

typedef struct {
  int mesh;
  int node; /* or PLUG_NONE for every node with that mesh */
  guint target;
  double weight; /* a full one is 1 */
} PlugVrmBind;

typedef struct {
  const char *name; /* a preset's is VRM 1.0's */
  GArray *binds;    /* of PlugVrmBind */
  gboolean moves_materials;
  gboolean is_binary;
  PlugVrmGroup group;
  PlugVrmOverride overrides[PLUG_VRM_N_GROUPS];
} PlugVrmExpression;

typedef struct {
  GPtrArray *targets;  /* by mesh: a GPtrArray of names, which is empty if it is not in the scene */
  GArray *expressions; /* of PlugVrmExpression: those that bind something, each name once */
} PlugGltfFace;

/* Also fills in @rig. Binds to what does not exist are skipped, as VRM's players skip them. @face
 * points into @asset. */
void plug_gltf_face_read (PlugGltfFace *face, const PlugGltfAsset *asset, const GArray *nodes,
    const gboolean *in_scene, PlugFaceRig *rig);
void plug_gltf_face_clear (PlugGltfFace *face);
