#include "codec/header/dictionary.h"

#include "codec/header/face-names.h"

/* ARKit's blend shapes are the first of Live Link Face's values. */
#define N_ARKIT_SHAPES 52

/* The model finds a bone's twin by itself, so one side of a skeleton is enough. It also learns
 * the pattern of fingers. What comes later is predicted first, so the commonest rigs come last. */
static const char bones[] =
    /* Unreal */
    "root pelvis spine_01 spine_02 spine_03 clavicle_l upperarm_l lowerarm_l hand_l index_01_l "
    "index_02_l index_03_l middle_01_l pinky_01_l ring_01_l thumb_01_l clavicle_r neck_01 head "
    "thigh_l calf_l foot_l ball_l "
    /* Poser */
    "hip abdomen chest neck head leftEye rCollar rShldr rForeArm rHand rThumb1 rThumb2 rIndex1 "
    "rIndex2 rMid1 rRing1 rPinky1 lCollar rButtock rThigh rShin rFoot "
    /* Unity */
    "Armature Root Hips Spine Chest UpperChest Neck Head LeftEye Jaw LeftUpperLeg LeftLowerLeg "
    "LeftFoot LeftToes LeftShoulder LeftUpperArm LeftLowerArm LeftHand LeftThumbProximal "
    "LeftThumbIntermediate LeftThumbDistal LeftIndexProximal LeftMiddleProximal LeftRingProximal "
    "LeftLittleProximal "
    /* Biovision */
    "Hips Chest Chest2 Neck Head Head_End LeftCollar LeftShoulder LeftElbow LeftWrist "
    "LeftWrist_End RightCollar LeftUpArm LeftLowArm LeftHip LeftKnee LeftAnkle LeftToe LeftToe_End "
    "RightHip "
    /* MotionBuilder and Mixamo */
    "mixamorig:Hips HeadTop_End Reference LeftFingerBase LeftInHandIndex Hips Spine Spine1 Spine2 "
    "Spine3 Neck Neck1 Head Head_End LeftShoulder LeftArm LeftForeArm LeftHand LeftHandThumb1 "
    "LeftHandThumb2 LeftHandThumb3 LeftHandThumb3_End LeftHandIndex1 LeftHandIndex2 LeftHandIndex3 "
    "LeftHandIndex3_End LeftHandMiddle1 LeftHandRing1 LeftHandPinky1 RightShoulder RightArm "
    "RightForeArm RightHand LeftUpLeg LeftLeg LeftFoot LeftToeBase LeftToeBase_End RightUpLeg "
    "RightLeg RightFoot RightToeBase RightToeBase_End";

/* VRM's, in the order of their keys. */
static const char humanoid_bones[] =
    "chest head hips leftEye leftFoot leftHand leftIndexDistal leftIndexIntermediate "
    "leftIndexProximal leftLittleDistal leftLowerArm leftLowerLeg leftMiddleDistal leftRingDistal "
    "leftShoulder leftThumbDistal leftThumbMetacarpal leftToes leftUpperArm leftUpperLeg neck "
    "rightEye spine upperChest";

/* VRM's expressions, of version 1 and then of version 0. */
static const char expressions[] =
    "happy angry sad relaxed surprised neutral aa ih ou ee oh blink blinkLeft lookUp lookDown "
    "Joy Angry Sorrow Fun Neutral Blink_L";

/* The outlines of headers from a scene, a table, glTF, Live Link Face and BVH. */
static const char *const outlines[] = {
  "hscene\nNp0\nr0 1 0 0\ns2 2 2\ni0123456789abcdef\nPk1\nbactive\nj0\nz1\n"
  "Mmplume.scene\nv1\nMmsparse-updates\nv1\n",

  "h\nf100\nPk2\nj0\nPk2\nj2\nMmorigin/\nv1\nMmtime-column\nvtime\nMmtime-origin\nv1\n"
  "Mmtime-unit\nvms\nMmup\nvz\n",

  "h\nf24\nNnnode_0\np0\nr-0.70710677 0 0 0.70710677\ns0.99999994 1.0000001 1\n"
  "Pk2\nj2\nPk3\nj0\nPk4\nj0\nMmcharacter\nv\nMmface-names\nvarkit\nMmkeyframed\nvyes\n",

  "h\nf60\nPbEyeBlinkLeft\nPbRightEyeRoll\nMmcsv\nvlivelink\nMmcsv.blank-rows\nv60/1 0\n"
  "Mmtimecode\nv00:00:00:00.000\n",

  "u0.01\nh\nf30\nNnHips\np0\nNnSpine\nt0 10 0\nNnLeftUpLeg\np4\nt9.5 -2.25 0\n"
  "NnRightUpLeg\np6\nt-9.5 -2.25 0\n"
  "Pk2\nj0\nPk3\nj0\nPk3\nj2\nPk3\nj2\nPk3\nj2\nPk3\nj4\nPk3\nj2\n"
  "Mmbvh.angles\nv30 1 0\nMmbvh.angles/Hips\nv0 0 90 180,10 -180 -90 0\nMmbvh.channels\nvzyx\n"
  "Mmbvh.channels/Hips\nvXYZyxz\nMmbvh.frame-time\nv0.033333\nMmunit\nv0.01\n",
};

/* A line for each of @words. */
static void
append_lines (GString *out, const char *prefix, const char *words)
{
  g_auto (GStrv) list = g_strsplit (words, " ", -1);

  for (guint i = 0; list[i] != NULL; i++)
    g_string_append_printf (out, "%s%s\n", prefix, list[i]);
}

GString *
plug_header_dictionary_new (void)
{
  const char *const *faces = plug_frozen_face_names;
  GString *out = g_string_new (NULL);

  append_lines (out, "Pb", expressions);
  for (guint i = 0; i < N_ARKIT_SHAPES; i++)
    g_string_append_printf (out, "Pb%c%s\n", g_ascii_tolower (faces[i][0]), faces[i] + 1);
  for (guint i = 0; faces[i] != NULL; i++)
    g_string_append_printf (out, "Pb%s\n", faces[i]);
  append_lines (out, "Mmhumanoid/", humanoid_bones);
  append_lines (out, "Nn", bones);
  /* Each has the default tolerances, and the zero that ends a transcript. */
  for (guint i = 0; i < G_N_ELEMENTS (outlines); i++)
    g_string_append_printf (out, "%se0.001\nl0.0001\n%c", outlines[i], '\0');
  return out;
}
