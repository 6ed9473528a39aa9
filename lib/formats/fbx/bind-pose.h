/* The pose that a file's skins are bound in. Its nodes rest in whatever frame was showing when it
 * was saved, while retargeting needs to know how the rig stands. */
#pragma once

#include "formats/fbx/scene.h"

/* @rests has the local transform of each node, in the file's axes. Returns a copy with the
 * rotations of the bind pose, where the file has one that fits its skeleton and differs by more
 * than rounding. */
PlugTransform *plug_fbx_find_bind_pose (const PlugFbxScene *scene, const PlugTransform *rests);
