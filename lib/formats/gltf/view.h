/* The data of a glTF file's buffer views. */
#pragma once

#include "formats/gltf/asset.h"

/* The bytes of a view, which belong to @asset. They are loaded on first use, and decoded if they
 * are compressed. The error is PLUG_ERROR_UNSUPPORTED if this build cannot decode them. */
GBytes *plug_gltf_get_view (PlugGltfAsset *asset, guint index, GError **error);

/* The part of a buffer that a view, or its meshopt extension, names. */
typedef struct {
  guint buffer;
  guint offset;
  guint length;
} PlugGltfRange;

/* Fails if the range runs past the length that its buffer states. No data is loaded. */
gboolean plug_gltf_get_range (
    const PlugGltfAsset *asset, const PlugJsonValue *object, PlugGltfRange *range, GError **error);

/* FALSE for meshopt's fallback buffer, which only stands for what compressed views decode to. */
gboolean plug_gltf_buffer_has_data (const PlugGltfAsset *asset, guint index);
