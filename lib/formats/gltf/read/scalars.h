/* The scalars of a stream from glTF: morph weights, and the expressions of a .vrma. */
#pragma once

#include "formats/gltf/read/track.h"

/* An expression, whose weight is the X of the translation of a node. */
typedef struct {
  const char *name;
  int node;
} PlugExpressionNode;

/* Adds to @tracks one for each of @expressions that they animate. */
void plug_tracks_add_expressions (GArray *tracks, const GArray *expressions);

/* Gives each scalar among @tracks a name of its own. @header has the nodes, and keeps new names.
 *
 * A face is often several meshes with the same targets. Tracks of one name and one curve become
 * one. Where curves differ, the one that moves most keeps the name, and the others are NODE.NAME.
 * A difference within PLUG_SAME_WEIGHT goes into the bound of @header instead. */
void plug_tracks_name_scalars (GArray *tracks, PlugHeader *header);
