/* Which nodes of a header the bones of the avatar packet stand for. */
#pragma once

#include "rig/avatar-bones.h"
#include "rig/find/find.h"

/* Whether to go by the humanoid in @header rather than by Mixamo's names: if the header states one,
 * or if one is found that has a limb which the names do not give. */
gboolean plug_avatar_find_humanoid (PlugHeader *header, PlugHumanoid *humanoid);

/* These two ignore letter case and a rig's prefix, as in "mixamorig:Hips". */

/* The index in plug_avatar_bones, or -1. */
int plug_avatar_find_bone (const char *name);

/* The node that @map, unless it is NULL, has for the bone that Mixamo calls @name. For any other
 * name, the first node that has it, or else the first that matches it. Or PLUG_NONE. */
int plug_avatar_find_node (const PlugHeader *header, const PlugBoneMap *map, const char *name);
