/* Reducing any stream to what a VRM animation holds. */
#pragma once

#include "formats/gltf/gltf.h"

/* The result has the bones of a humanoid without its eyes, which its headers state; a node for the
 * gaze if that moves, which PLUG_LOOK_AT_METADATA names; and a scalar from 0 to 1 for each
 * expression. It has had no header if @stream has no frames. */
PlugGltfStream *plug_vrma_convert (const PlugGltfStream *stream, GHashTable *bone_overrides,
    const PlugGltfOptions *options, GError **error);
