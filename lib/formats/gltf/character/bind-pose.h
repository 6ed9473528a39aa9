/* The pose that a character's skin is bound in. Many files rest in some frame of an animation
 * instead, and then only their inverse bind matrices still know it. */
#pragma once

#include "formats/gltf/character/stance.h"
#include "formats/gltf/nodes.h"
#include "model/pose.h"

/* @scene is the rest pose of all the file's @nodes, and @in_scene says which of them are shown.
 * @rests has their local transforms: those that differ in the bind pose are replaced, and the
 * result is whether there were any. Matrices that are missing or make no sense are ignored. If
 * some cannot be read, @warning, which starts as NULL, gets a sentence that says so. */
gboolean plug_gltf_find_bind_pose (PlugGltfAsset *asset, const GArray *nodes, const PlugPose *scene,
    const gboolean *in_scene, PlugTransform *rests, PlugStanceHints *hints, char **warning);
