/* Other characters, .vrma and VMC know a VRM's face by its expressions, not its morph targets. */
#pragma once

#include "formats/gltf/nodes.h"

/* The names of the expressions that are each just one morph target at full weight. They point into
 * @asset. A target whose own name is understood, as ARKit's are, needs none. */
GHashTable *plug_gltf_list_lone_expressions (const PlugGltfAsset *asset, const GArray *nodes);

/* Adds to @tracks one for each of those that they animate. The targets keep their own, which put
 * the face back on the same character exactly. */
void plug_tracks_add_lone_expressions (GArray *tracks, GHashTable *lone, const GArray *nodes);
