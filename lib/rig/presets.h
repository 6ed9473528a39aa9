/* The expressions that VRM defines for every character. */
#pragma once

#include <glib.h>

typedef enum {
  PLUG_PRESET_HAPPY,
  PLUG_PRESET_ANGRY,
  PLUG_PRESET_SAD,
  PLUG_PRESET_RELAXED,
  PLUG_PRESET_SURPRISED,
  PLUG_PRESET_NEUTRAL,
  PLUG_PRESET_AA,
  PLUG_PRESET_IH,
  PLUG_PRESET_OU,
  PLUG_PRESET_EE,
  PLUG_PRESET_OH,
  PLUG_PRESET_BLINK,
  PLUG_PRESET_BLINK_LEFT,
  PLUG_PRESET_BLINK_RIGHT,
  PLUG_PRESET_LOOK_UP,
  PLUG_PRESET_LOOK_DOWN,
  PLUG_PRESET_LOOK_LEFT,
  PLUG_PRESET_LOOK_RIGHT,
  PLUG_N_PRESETS,
} PlugPreset;

/* Tables have columns called A or E too, so it takes this many presets to be sure of a face. */
#define PLUG_MIN_PRESETS 3

typedef struct {
  const char *name;      /* VRM 1.0's, as "blinkLeft" */
  const char *vrm0_name; /* as "blink_l"; NULL for surprised, which 0.x lacks */
  const char *vmc_name;  /* as "Blink_L" */
} PlugPresetInfo;

extern const PlugPresetInfo plug_presets[PLUG_N_PRESETS];

/* The preset that @name is any of the three spellings of, or -1. Letter case and separators do not
 * matter. */
int plug_preset_find (const char *name);

/* Likewise for the name of a mesh's shape, which may also be one that VRoid, VRChat, Ready Player
 * Me or MikuMikuDance gives to such a shape. */
int plug_preset_find_for_shape (const char *name);

static inline gboolean
plug_preset_is_emotion (int preset)
{
  return preset >= PLUG_PRESET_HAPPY && preset <= PLUG_PRESET_SURPRISED;
}

static inline gboolean
plug_preset_is_vowel (int preset)
{
  return preset >= PLUG_PRESET_AA && preset <= PLUG_PRESET_OH;
}

static inline gboolean
plug_preset_is_look (int preset)
{
  return preset >= PLUG_PRESET_LOOK_UP && preset <= PLUG_PRESET_LOOK_RIGHT;
}
