/* The nodes of a glTF file, and the morph targets of their meshes. */
#pragma once

#include "formats/gltf/asset.h"
#include "model/header.h"
#include "model/space.h"

typedef struct {
  /* The file's name for it, which others may share; or, for a nameless one, as "node_3". */
  char *name;
  int parent;
  PlugTransform rest;
  PlugAffine exact_rest; /* with all its digits, and any shear */
  gboolean has_matrix;   /* glTF allows no animation of such a node */
  int mesh;              /* or PLUG_NONE */
  int skin;              /* or PLUG_NONE */
} PlugGltfNode;

/* A PlugGltfNode for each of the file's, in order. They have no cycle, and none has two parents. */
GArray *plug_gltf_read_nodes (const PlugGltfAsset *asset, GError **error);

/* Adds them all to a @header that has no nodes yet, so that their indices stay the same. */
void plug_gltf_add_nodes (const GArray *nodes, PlugHeader *header);

/* A name for each morph target of a mesh. It is empty if the file gives none, and may repeat. */
GStrv plug_gltf_dup_target_names (const PlugGltfAsset *asset, guint mesh);
