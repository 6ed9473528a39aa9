#include "rig/bones.h"

/* clang-format off */
#define BONE(side, Side, name, parent, is_required) { side name, Side name, parent, is_required }

#define FINGER(side, Side, at, name, first) \
  BONE (side, Side, name "Proximal", (at) + PLUG_BONE_HAND, FALSE), \
  BONE (side, Side, name "Intermediate", (at) + (first), FALSE), \
  BONE (side, Side, name "Distal", (at) + (first) + 1, FALSE)

#define SIDE(side, Side, at) \
  BONE (side, Side, "Eye", PLUG_BONE_HEAD, FALSE), \
  BONE (side, Side, "UpperLeg", PLUG_BONE_HIPS, TRUE), \
  BONE (side, Side, "LowerLeg", (at) + PLUG_BONE_UPPER_LEG, TRUE), \
  BONE (side, Side, "Foot", (at) + PLUG_BONE_LOWER_LEG, TRUE), \
  BONE (side, Side, "Toes", (at) + PLUG_BONE_FOOT, FALSE), \
  BONE (side, Side, "Shoulder", PLUG_BONE_UPPER_CHEST, FALSE), \
  BONE (side, Side, "UpperArm", (at) + PLUG_BONE_SHOULDER, TRUE), \
  BONE (side, Side, "LowerArm", (at) + PLUG_BONE_UPPER_ARM, TRUE), \
  BONE (side, Side, "Hand", (at) + PLUG_BONE_LOWER_ARM, TRUE), \
  { side "ThumbMetacarpal", Side "ThumbProximal", (at) + PLUG_BONE_HAND, FALSE }, \
  { side "ThumbProximal", Side "ThumbIntermediate", (at) + PLUG_BONE_THUMB, FALSE }, \
  BONE (side, Side, "ThumbDistal", (at) + PLUG_BONE_THUMB + 1, FALSE), \
  FINGER (side, Side, at, "Index", PLUG_BONE_INDEX), \
  FINGER (side, Side, at, "Middle", PLUG_BONE_MIDDLE), \
  FINGER (side, Side, at, "Ring", PLUG_BONE_RING), \
  FINGER (side, Side, at, "Little", PLUG_BONE_LITTLE)
/* clang-format on */

const PlugBoneInfo plug_bones[PLUG_N_BONES] = {
  { "hips", "Hips", -1, TRUE },
  { "spine", "Spine", PLUG_BONE_HIPS, TRUE },
  { "chest", "Chest", PLUG_BONE_SPINE, FALSE },
  { "upperChest", "UpperChest", PLUG_BONE_CHEST, FALSE },
  { "neck", "Neck", PLUG_BONE_UPPER_CHEST, FALSE },
  { "head", "Head", PLUG_BONE_NECK, TRUE },
  { "jaw", "Jaw", PLUG_BONE_HEAD, FALSE },
  SIDE ("left", "Left", 0),
  SIDE ("right", "Right", PLUG_BONES_PER_SIDE),
};

int
plug_bone_from_name (const char *name)
{
  int bone = PLUG_N_BONES - 1;

  while (bone >= 0 && g_ascii_strcasecmp (plug_bones[bone].name, name) != 0)
    bone--;
  return bone;
}

int
plug_bone_from_unity_name (const char *name)
{
  int bone = PLUG_N_BONES - 1;

  while (bone >= 0 && g_ascii_strcasecmp (plug_bones[bone].unity_name, name) != 0)
    bone--;
  return bone;
}
