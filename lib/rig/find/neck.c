/* Finding the neck and head above a chest. */
#include "rig/find/trunk.h"

/* The head is where the neck branches into eyes or hair, or else its last joint but for a tip. */
static int
find_unnamed_head (const PlugTrunk *trunk, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  guint n_branches;
  int head = plug_trunk_step_up (trunk, chest, &n_branches);
  /* If the toes have a tip, so has the head. */
  gboolean has_tips =
      trunk->legs != NULL && survey->nodes[trunk->legs->limbs[PLUG_LEFT][PLUG_LIMB_END]].height > 1;

  for (guint i = 0; head != PLUG_NONE && i < PLUG_CHAIN_MAX; i++) {
    int next = plug_trunk_step_up (trunk, head, &n_branches);
    gboolean has_neck = survey->nodes[head].parent != chest;

    if (next == PLUG_NONE || (n_branches > 1 && has_neck) || n_branches > 3)
      break;

    const PlugSurveyNode *above = &survey->nodes[next];

    /* A skull is longer than a joint of the neck. */
    if (has_neck && above->length > 1.3 * survey->nodes[head].length &&
        above->reach < above->length / 2)
      break;
    if (has_neck && above->height == 0 &&
        (has_tips || (survey->nodes[head].turns && !above->turns)))
      break;
    head = next;
  }
  return head;
}

/* In a rig that hangs from its headset, the neck and head are the chest's nearest ancestors. */
static int
find_head_above (const PlugTrunk *trunk, int chest)
{
  int head = chest;

  for (guint i = 0; i < 2; i++) {
    int parent = trunk->survey->nodes[head].parent;

    if (parent != PLUG_NONE && plug_trunk_measure_rise (trunk, head, parent) > 0)
      head = parent;
  }
  return head;
}

void
plug_trunk_map_neck_and_head (const PlugTrunk *trunk, int chest)
{
  int head = trunk->bones[PLUG_BONE_HEAD];

  if (head == PLUG_NONE)
    head = plug_trunk_find_named (trunk, PLUG_PART_HEAD, chest);
  if (head == PLUG_NONE)
    head = find_unnamed_head (trunk, chest);
  if (head == PLUG_NONE && chest != trunk->bones[PLUG_BONE_HIPS] &&
      plug_survey_carries (trunk->survey, chest, trunk->bones[PLUG_BONE_HIPS]))
    head = find_head_above (trunk, chest);
  if (head == PLUG_NONE || head == chest)
    return;

  PlugChain neck = plug_trunk_trace (trunk, chest, head);

  trunk->bones[PLUG_BONE_HEAD] = head;
  for (int i = neck.length - 1; i-- > 0;) {
    int chosen = trunk->bones[PLUG_BONE_NECK];

    if (chosen == PLUG_NONE || plug_trunk_get_part (trunk, neck.nodes[i]) == PLUG_PART_NECK ||
        plug_trunk_get_part (trunk, chosen) != PLUG_PART_NECK)
      trunk->bones[PLUG_BONE_NECK] = neck.nodes[i];
  }
}
