#include "model/names.h"

#define JAW_RIGHT 15
#define MOUTH_RIGHT 21

const char *const plug_face_names[PLUG_FACE_N_VALUES + 1] = { "EyeBlinkLeft", "EyeLookDownLeft",
  "EyeLookInLeft", "EyeLookOutLeft", "EyeLookUpLeft", "EyeSquintLeft", "EyeWideLeft",
  "EyeBlinkRight", "EyeLookDownRight", "EyeLookInRight", "EyeLookOutRight", "EyeLookUpRight",
  "EyeSquintRight", "EyeWideRight", "JawForward", "JawRight", "JawLeft", "JawOpen", "MouthClose",
  "MouthFunnel", "MouthPucker", "MouthRight", "MouthLeft", "MouthSmileLeft", "MouthSmileRight",
  "MouthFrownLeft", "MouthFrownRight", "MouthDimpleLeft", "MouthDimpleRight", "MouthStretchLeft",
  "MouthStretchRight", "MouthRollLower", "MouthRollUpper", "MouthShrugLower", "MouthShrugUpper",
  "MouthPressLeft", "MouthPressRight", "MouthLowerDownLeft", "MouthLowerDownRight",
  "MouthUpperUpLeft", "MouthUpperUpRight", "BrowDownLeft", "BrowDownRight", "BrowInnerUp",
  "BrowOuterUpLeft", "BrowOuterUpRight", "CheekPuff", "CheekSquintLeft", "CheekSquintRight",
  "NoseSneerLeft", "NoseSneerRight", "TongueOut", "HeadYaw", "HeadPitch", "HeadRoll", "LeftEyeYaw",
  "LeftEyePitch", "LeftEyeRoll", "RightEyeYaw", "RightEyePitch", "RightEyeRoll", NULL };

const PlugBone plug_avatar_bones[PLUG_AVATAR_N_BONES] = {
  { "Hips", -1 },
  { "Spine", 0 },
  { "Spine1", 1 },
  { "Spine2", 2 },
  { "Neck", 3 },
  { "Head", 4 },
  { "LeftShoulder", 3 },
  { "LeftArm", 6 },
  { "LeftForeArm", 7 },
  { "LeftHand", 8 },
  { "RightShoulder", 3 },
  { "RightArm", 10 },
  { "RightForeArm", 11 },
  { "RightHand", 12 },
  { "LeftUpLeg", 0 },
  { "LeftLeg", 14 },
  { "LeftFoot", 15 },
  { "RightUpLeg", 0 },
  { "RightLeg", 17 },
  { "RightFoot", 18 },
};

int
plug_face_find (const char *name)
{
  for (int i = 0; i < PLUG_FACE_N_VALUES; i++) {
    if (g_ascii_strcasecmp (name, plug_face_names[i]) == 0)
      return i;
  }
  return -1;
}

guint
plug_face_swap_left_right (guint index)
{
  if (index == JAW_RIGHT || index == MOUTH_RIGHT)
    return index + 1;
  return index == JAW_RIGHT + 1 || index == MOUTH_RIGHT + 1 ? index - 1 : index;
}
