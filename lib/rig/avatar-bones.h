/* The bones of the fixed avatar packet, in its order, with the names and parents of Mixamo's rig.
 */
#pragma once

#include "rig/bones.h"

#define PLUG_AVATAR_N_BONES 20

typedef struct {
  const char *name;
  int parent; /* an earlier one of these, or -1 for the root of the avatar */
  int bone;   /* of the humanoid */
} PlugAvatarBone;

extern const PlugAvatarBone plug_avatar_bones[PLUG_AVATAR_N_BONES];
