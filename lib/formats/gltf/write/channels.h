/* Turning fitted curves into the channels of a document's animation. */
#pragma once

#include "codec/keys/motion.h"
#include "formats/gltf/write/document.h"
#include "formats/gltf/write/flatten.h"

PlugKeyJob plug_gltf_key_job (const PlugGltfFlat *flat, const PlugGltfOptions *options);

/* A curve of scalars is the weights of the node's mesh. */
void plug_gltf_add_channel (PlugGltfDocument *document, const PlugCurve *curve, guint node);

/* Fits and adds the motion of the job's nodes, which are the document's from @first_node on. */
void plug_gltf_add_motion (PlugGltfDocument *document, const PlugKeyJob *job, guint first_node);

gboolean plug_gltf_stays_at (const PlugCurve *curve, const float *rest);

/* A curve of @width values that stay as in @others, but for @places, which follow @curve. */
PlugCurve *plug_gltf_widen (
    const PlugCurve *curve, PlugKind kind, guint width, const float *others, const guint *places);
