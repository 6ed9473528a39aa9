/* Finding the bones of a protocol's fixed skeleton in whatever skeleton a stream has. */
#pragma once

#include "model/header.h"

/* Ignores letter case and a rig's prefix, as in "mixamorig:Hips". */
gboolean plug_bone_names_match (const char *a, const char *b);

/* The first node called @name, or else the first whose name matches it, or else PLUG_NONE. */
int plug_find_bone (const PlugHeader *header, const char *name);

/* @node relative to @ancestor, taking in the nodes between them. If @ancestor is PLUG_NONE or is
 * not above @node, that is relative to the world. A direct child's values keep every bit. */
PlugTransform plug_get_bone_pose (
    const PlugHeader *header, const float *frame, int node, int ancestor);
