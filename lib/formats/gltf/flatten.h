/* A collected stream, reduced to what glTF can say. */
#pragma once

#include "formats/gltf/gltf.h"
#include "model/clip.h"

/* One header, a fixed hierarchy, finite values, unit quaternions and no gaps. */
typedef struct {
  PlugHeader *header;
  PlugClip *clip;
  double *seconds; /* by frame: distinct values that a float can hold */
} PlugGltfFlat;

void plug_gltf_flat_clear (PlugGltfFlat *flat);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugGltfFlat, plug_gltf_flat_clear)

/* Leaves flat->header NULL if @stream has had none. */
gboolean plug_gltf_flatten (const PlugGltfStream *stream, const PlugGltfOptions *options,
    PlugGltfFlat *flat, GError **error);
