/* Animating a character's morph targets from a stream's scalars, which are named as those targets
 * or as its VRM expressions. */
#pragma once

#include "formats/gltf/write/channels.h"

/* Adds a channel for each node whose mesh they move, and sets @is_animated for it. It warns of the
 * values that move none. Those of expressions are overwritten in @flat. */
gboolean plug_gltf_add_morph_weights (PlugGltfDocument *document, const PlugCharacterFile *file,
    PlugGltfFlat *flat, const PlugGltfOptions *options, gboolean *is_animated, GError **error);
