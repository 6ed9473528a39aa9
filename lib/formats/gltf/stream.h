/* A collected stream, reduced to what glTF can say. */
#pragma once

#include "formats/gltf/gltf.h"
#include "model/clip.h"

/* One header, a fixed hierarchy, finite values, unit quaternions and no gaps. */
typedef struct {
  PlugHeader *header;
  PlugClip *clip;
  double *seconds; /* by frame: distinct values that a float can hold */
} PlugGltfTake;

void plug_gltf_take_clear (PlugGltfTake *take);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugGltfTake, plug_gltf_take_clear)

/* Leaves take->header NULL if @stream has had none. */
gboolean plug_gltf_stream_flatten (const PlugGltfStream *stream, const PlugGltfOptions *options,
    PlugGltfTake *take, GError **error);
