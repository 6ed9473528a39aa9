/* Adding an animation to an existing glTF file, which becomes one .glb that stands alone. All that
 * it had keeps its index, except for its animations and buffers. */
#pragma once

#include "formats/gltf/gltf.h"
#include "formats/gltf/write/document.h"

typedef struct _PlugGltfSplice PlugGltfSplice;

/* Puts the data, views and accessors of @asset in the empty @document. The caller then adds
 * channels to that. */
PlugGltfSplice *plug_gltf_splice_new (PlugGltfAsset *asset, PlugGltfDocument *document,
    const PlugGltfOptions *options, GError **error);
void plug_gltf_splice_free (PlugGltfSplice *splice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugGltfSplice, plug_gltf_splice_free)

/* @nodes are the asset's, and @is_animated says which of them have channels. @bound is stated in
 * the animation's extras. */
GBytes *plug_gltf_splice_finish (const PlugGltfSplice *splice, const GArray *nodes,
    const gboolean *is_animated, PlugBound bound, GError **error);
