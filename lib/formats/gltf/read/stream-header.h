/* The headers of the streams of a glTF file. */
#pragma once

#include "formats/gltf/nodes.h"
#include "formats/gltf/read/sampling.h"
#include "formats/reader.h"
#include "rig/bone-map.h"

/* What all the streams of a file share. */
typedef struct {
  PlugGltfAsset *asset;
  const char *name;         /* of the file */
  GArray *nodes;            /* of PlugGltfNode */
  PlugTransform *bind_pose; /* by node, or NULL if that is how they rest */
  PlugBoneMap bones;
  GArray *expressions;          /* of PlugExpressionNode */
  GHashTable *lone_expressions; /* of a VRM: those that are one morph target */
  int look_at;                  /* a node, or PLUG_NONE */
} PlugGltfRig;

/* Warns through @reader. Clear @rig whether or not this succeeds. */
gboolean plug_gltf_rig_init (
    PlugGltfRig *rig, PlugGltfAsset *asset, PlugReader *reader, GError **error);
void plug_gltf_rig_clear (PlugGltfRig *rig);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugGltfRig, plug_gltf_rig_clear)

/* A sealed header of the nodes and properties alone. @tracks, which are those of the channels, are
 * changed to one for each property. */
PlugHeader *plug_gltf_rig_lay_out (const PlugGltfRig *rig, const char *name, GArray *tracks,
    PlugGltfBudget *budget, GError **error);

/* A sealed copy of @layout with its rate, bound and metadata. */
PlugHeader *plug_gltf_rig_finish_header (
    const PlugGltfRig *rig, const PlugHeader *layout, const PlugSampling *sampling, GError **error);
