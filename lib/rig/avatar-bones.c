#include "rig/avatar-bones.h"

#define RIGHT(bone) ((bone) + PLUG_BONES_PER_SIDE)

const PlugAvatarBone plug_avatar_bones[PLUG_AVATAR_N_BONES] = {
  { "Hips", -1, PLUG_BONE_HIPS },
  { "Spine", 0, PLUG_BONE_SPINE },
  { "Spine1", 1, PLUG_BONE_CHEST },
  { "Spine2", 2, PLUG_BONE_UPPER_CHEST },
  { "Neck", 3, PLUG_BONE_NECK },
  { "Head", 4, PLUG_BONE_HEAD },
  { "LeftShoulder", 3, PLUG_BONE_SHOULDER },
  { "LeftArm", 6, PLUG_BONE_UPPER_ARM },
  { "LeftForeArm", 7, PLUG_BONE_LOWER_ARM },
  { "LeftHand", 8, PLUG_BONE_HAND },
  { "RightShoulder", 3, RIGHT (PLUG_BONE_SHOULDER) },
  { "RightArm", 10, RIGHT (PLUG_BONE_UPPER_ARM) },
  { "RightForeArm", 11, RIGHT (PLUG_BONE_LOWER_ARM) },
  { "RightHand", 12, RIGHT (PLUG_BONE_HAND) },
  { "LeftUpLeg", 0, PLUG_BONE_UPPER_LEG },
  { "LeftLeg", 14, PLUG_BONE_LOWER_LEG },
  { "LeftFoot", 15, PLUG_BONE_FOOT },
  { "RightUpLeg", 0, RIGHT (PLUG_BONE_UPPER_LEG) },
  { "RightLeg", 17, RIGHT (PLUG_BONE_LOWER_LEG) },
  { "RightFoot", 18, RIGHT (PLUG_BONE_FOOT) },
};
