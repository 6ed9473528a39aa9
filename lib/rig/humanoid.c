#include "rig/humanoid.h"

#include <string.h>

#define MIXAMO_PREFIX "mixamorig"

/* clang-format off */
#define FINGER(side, finger, alias) \
  { side finger "Proximal", side "Hand", FALSE, { side "Hand" alias "1" } }, \
  { side finger "Intermediate", side finger "Proximal", FALSE, { side "Hand" alias "2" } }, \
  { side finger "Distal", side finger "Intermediate", FALSE, { side "Hand" alias "3" } }

#define SIDE(side, initial) \
  { side "Eye", "Head", FALSE, { NULL } }, \
  { side "UpperLeg", "Hips", TRUE, { side "UpLeg" } }, \
  { side "LowerLeg", side "UpperLeg", TRUE, { side "Leg", side "LowLeg" } }, \
  { side "Foot", side "LowerLeg", TRUE, { NULL } }, \
  { side "Toes", side "Foot", FALSE, { side "ToeBase", side "Toe" } }, \
  { side "Shoulder", "UpperChest", FALSE, { side "Collar" } }, \
  { side "UpperArm", side "Shoulder", TRUE, { side "Arm", side "UpArm" } }, \
  { side "LowerArm", side "UpperArm", TRUE, { side "ForeArm", side "LowArm" } }, \
  { side "Hand", side "LowerArm", TRUE, { NULL } }, \
  { side "ThumbMetacarpal", side "Hand", FALSE, { NULL } }, \
  { side "ThumbProximal", side "ThumbMetacarpal", FALSE, { side "HandThumb1", initial "Thumb" } }, \
  { side "ThumbIntermediate", side "ThumbProximal", FALSE, { side "HandThumb2" } }, \
  { side "ThumbDistal", side "ThumbIntermediate", FALSE, { side "HandThumb3" } }, \
  FINGER (side, "Index", "Index"), \
  FINGER (side, "Middle", "Middle"), \
  FINGER (side, "Ring", "Ring"), \
  FINGER (side, "Little", "Pinky")
/* clang-format on */

const PlugHumanBone plug_humanoid[PLUG_HUMANOID_N_BONES] = {
  { "Hips", NULL, TRUE, { "Hip" } },
  { "Spine", "Hips", TRUE, { "LowerBack" } },
  { "Chest", "Spine", FALSE, { "Spine1" } },
  { "UpperChest", "Chest", FALSE, { "Spine2" } },
  { "Neck", "UpperChest", FALSE, { NULL } },
  { "Head", "Neck", TRUE, { NULL } },
  { "Jaw", "Head", FALSE, { NULL } },
  SIDE ("Left", "L"),
  SIDE ("Right", "R"),
};

const PlugAvatarBone plug_avatar_bones[PLUG_AVATAR_N_BONES] = {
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

static const char *
skip_prefix (const char *name)
{
  for (const char *at = name; *at != '\0'; at++) {
    if (*at == ':' || *at == '|')
      name = at + 1;
  }

  /* Exporters that cannot write a colon drop it, or put an underscore there. */
  if (g_ascii_strncasecmp (name, MIXAMO_PREFIX, strlen (MIXAMO_PREFIX)) == 0) {
    name += strlen (MIXAMO_PREFIX);
    name += strspn (name, "0123456789_");
  }
  return name;
}

gboolean
plug_bone_names_match (const char *a, const char *b)
{
  return g_ascii_strcasecmp (skip_prefix (a), skip_prefix (b)) == 0;
}

int
plug_find_bone (const PlugHeader *header, const char *name)
{
  int alike = PLUG_NONE;

  for (guint i = 0; i < header->n_nodes; i++) {
    const char *candidate = header->nodes[i].name;

    if (g_str_equal (candidate, name))
      return (int) i;
    if (alike == PLUG_NONE && plug_bone_names_match (candidate, name))
      alike = (int) i;
  }
  return alike;
}

int
plug_humanoid_find (const char *name)
{
  for (int i = 0; i < PLUG_HUMANOID_N_BONES; i++) {
    if (g_ascii_strcasecmp (plug_humanoid[i].name, name) == 0)
      return i;
  }
  return PLUG_NONE;
}

int
plug_humanoid_get_parent_node (const int *nodes, int bone, int root)
{
  while (plug_humanoid[bone].parent != NULL) {
    bone = plug_humanoid_find (plug_humanoid[bone].parent);
    if (nodes[bone] != PLUG_NONE)
      return nodes[bone];
  }
  return root;
}

void
plug_humanoid_match (const PlugHeader *header, int *nodes)
{
  for (guint i = 0; i < PLUG_HUMANOID_N_BONES; i++) {
    const PlugHumanBone *bone = &plug_humanoid[i];

    nodes[i] = plug_find_bone (header, bone->name);
    for (guint j = 0; j < G_N_ELEMENTS (bone->aliases) && nodes[i] == PLUG_NONE; j++) {
      if (bone->aliases[j] != NULL)
        nodes[i] = plug_find_bone (header, bone->aliases[j]);
    }
  }
}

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
