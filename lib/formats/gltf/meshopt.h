/* Buffer views that are compressed with meshopt, as by `gltfpack -c`. */
#pragma once

#include "formats/gltf/asset.h"

/* The extension has two names. */
#define PLUG_MESHOPT_NAMES "EXT_meshopt_compression", "KHR_meshopt_compression"

/* What describes the compressed data of a buffer @view, or NULL if it is not compressed. */
const PlugJsonValue *plug_meshopt_find (const PlugJsonValue *view);

/* Decodes the @packed data that @extension describes, and counts it against the limit on the size
 * of @asset. The error is PLUG_ERROR_UNSUPPORTED if this build has no decoder for it. */
GBytes *plug_meshopt_decode (
    PlugGltfAsset *asset, const PlugJsonValue *extension, GBytes *packed, GError **error);
