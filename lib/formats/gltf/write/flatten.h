/* A collected stream, reduced to what glTF can hold. */
#pragma once

#include "formats/gltf/gltf.h"
#include "formats/gltf/write/key-times.h"

/* One header, a fixed hierarchy, finite values, unit quaternions and no gaps. Scalars have
 * their true values, and a full weight is 1. */
typedef struct {
  PlugHeader *header;
  PlugGltfSamples samples;
} PlugGltfFlat;

void plug_gltf_flat_clear (PlugGltfFlat *flat);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugGltfFlat, plug_gltf_flat_clear)

/* Leaves flat->header NULL if @stream has had none. */
gboolean plug_gltf_flatten (const PlugGltfStream *stream, const PlugGltfOptions *options,
    PlugGltfFlat *flat, GError **error);

/* Warns "@cause: a, b and 3 more", unless there are no @names. */
void plug_gltf_warn_of_names (
    const PlugGltfOptions *options, const GPtrArray *names, const char *cause);
