/* Reading the arrays of numbers in a glTF file. */
#pragma once

#include "formats/gltf/asset.h"

typedef struct {
  guint count;   /* of elements, at least 1 */
  guint width;   /* values in an element: 3 for VEC3, 16 for MAT4 */
  float *values; /* all finite */
} PlugGltfValues;

/* Reads an accessor of any component type, normalised or not, dense or sparse. The error is
 * PLUG_ERROR_UNSUPPORTED if its data is compressed in a way that this build cannot decode. */
PlugGltfValues *plug_gltf_read_accessor (PlugGltfAsset *asset, guint index, GError **error);
void plug_gltf_values_free (PlugGltfValues *array);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugGltfValues, plug_gltf_values_free)
