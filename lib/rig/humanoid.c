#include "rig/humanoid.h"

#include <string.h>

/* Knows "LeftArm", "upperarm_l", "Bip01 L Thigh" and "lShin". */
static gboolean
names_side (const char *name, const char *lower, const char *word)
{
  if (strstr (lower, word) != NULL)
    return TRUE;
  for (const char *at = name; *at != '\0'; at++) {
    gboolean starts_word = at == name || !g_ascii_isalnum (at[-1]);

    if (g_ascii_tolower (*at) == word[0] && starts_word &&
        (!g_ascii_isalpha (at[1]) || (g_ascii_isupper (at[1]) && g_ascii_islower (at[2]))))
      return TRUE;
  }
  return FALSE;
}

PlugBoneGuess
plug_humanoid_guess (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  PlugBoneGuess guess = {
    .is_hips = g_str_has_suffix (lower, "hips") || g_str_has_suffix (lower, "pelvis"),
    .is_head = g_str_has_suffix (lower, "head"),
    .is_foot = g_str_has_suffix (lower, "foot"),
  };

  if (names_side (name, lower, "left"))
    guess.side = PLUG_SIDE_LEFT;
  else if (names_side (name, lower, "right"))
    guess.side = PLUG_SIDE_RIGHT;
  return guess;
}
