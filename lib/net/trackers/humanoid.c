#include "net/trackers/humanoid.h"

#include "net/bones.h"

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
