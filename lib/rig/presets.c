#include "rig/presets.h"

#include "rig/face.h"

#include <string.h>

const PlugPresetInfo plug_presets[PLUG_N_PRESETS] = {
  { "happy", "joy", "Joy" },
  { "angry", "angry", "Angry" },
  { "sad", "sorrow", "Sorrow" },
  { "relaxed", "fun", "Fun" },
  { "surprised", NULL, "Surprised" },
  { "neutral", "neutral", "Neutral" },
  { "aa", "a", "A" },
  { "ih", "i", "I" },
  { "ou", "u", "U" },
  { "ee", "e", "E" },
  { "oh", "o", "O" },
  { "blink", "blink", "Blink" },
  { "blinkLeft", "blink_l", "Blink_L" },
  { "blinkRight", "blink_r", "Blink_R" },
  { "lookUp", "lookup", "LookUp" },
  { "lookDown", "lookdown", "LookDown" },
  { "lookLeft", "lookleft", "LookLeft" },
  { "lookRight", "lookright", "LookRight" },
};

/* Written without separators. Each row ends in NULL. */
static const char *const shape_names[PLUG_N_PRESETS][8] = {
  [PLUG_PRESET_HAPPY] = { "FclAllJoy" },
  [PLUG_PRESET_ANGRY] = { "FclAllAngry" },
  [PLUG_PRESET_SAD] = { "FclAllSorrow" },
  [PLUG_PRESET_RELAXED] = { "FclAllFun", "MouthSmile", "Smile" },
  [PLUG_PRESET_SURPRISED] = { "FclAllSurprised" },
  [PLUG_PRESET_AA] = { "FclMthA", "VAa", "VisemeAa", "あ", "Ah", "MouthOpen", "JawOpen" },
  [PLUG_PRESET_IH] = { "FclMthI", "VIh", "VisemeI", "い", "VisemeIh" },
  [PLUG_PRESET_OU] = { "FclMthU", "VOu", "VisemeU", "う", "VisemeOu" },
  [PLUG_PRESET_EE] = { "FclMthE", "VE", "VisemeE", "え", "VEe" },
  [PLUG_PRESET_OH] = { "FclMthO", "VOh", "VisemeO", "お", "VisemeOh" },
  [PLUG_PRESET_BLINK] = { "FclEyeClose", "EyesClosed", "EyeBlink", "まばたき" },
  [PLUG_PRESET_BLINK_LEFT] = { "FclEyeCloseLeft", "EyeBlinkLeft" },
  [PLUG_PRESET_BLINK_RIGHT] = { "FclEyeCloseRight", "EyeBlinkRight" },
  [PLUG_PRESET_LOOK_UP] = { "EyesLookUp" },
  [PLUG_PRESET_LOOK_DOWN] = { "EyesLookDown" },
};

int
plug_preset_find (const char *name)
{
  /* Blink_L counts as a spelling of blinkLeft. */
  for (int i = 0; i < PLUG_N_PRESETS; i++) {
    if (plug_face_is_spelling (name, plug_presets[i].name) ||
        plug_face_is_spelling (name, plug_presets[i].vmc_name))
      return i;
  }
  return -1;
}

int
plug_preset_find_for_shape (const char *name)
{
  const char *dot = strrchr (name, '.');
  const char *own = dot != NULL ? dot + 1 : name;
  /* Older VRoid puts the mesh's name in front, as in M_F00_000_Fcl_MTH_A. */
  const char *vroid = strstr (own, "Fcl_");

  for (int i = 0; i < PLUG_N_PRESETS; i++) {
    for (const char *const *known = shape_names[i]; *known != NULL; known++) {
      if (plug_face_is_spelling (vroid != NULL ? vroid : own, *known))
        return i;
    }
  }
  /* Blender ends the names of a pair in .L and .R. */
  return MAX (plug_preset_find (name), plug_preset_find (own));
}
