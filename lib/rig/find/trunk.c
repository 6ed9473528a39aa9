#include "rig/find/trunk.h"

#define MAX_BRANCHES 16

void
plug_chain_append (PlugChain *chain, int node)
{
  chain->length = MIN (chain->length + 1, PLUG_CHAIN_MAX);
  chain->nodes[chain->length - 1] = node;
}

PlugPart
plug_trunk_get_part (const PlugTrunk *trunk, int node)
{
  const PlugNodeName *name = &trunk->survey->nodes[node].name;

  return trunk->trusts_names && name->side == PLUG_NONE &&
          plug_survey_may_be_bone (trunk->survey, node)
      ? name->part
      : PLUG_PART_NONE;
}

double
plug_trunk_distance_to_pair (const PlugTrunk *trunk, int node, const PlugPair *pair)
{
  return plug_survey_distance_of_middles (
      trunk->survey, node, node, plug_pair_top (pair, PLUG_LEFT), plug_pair_top (pair, PLUG_RIGHT));
}

double
plug_trunk_measure_rise (const PlugTrunk *trunk, int from, int to)
{
  const PlugSurvey *survey = trunk->survey;
  double sum = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++) {
    sum += plug_vec_dot (trunk->ups[pose],
        plug_vec_subtract (
            plug_survey_place (survey, pose, to), plug_survey_place (survey, pose, from)));
  }
  return sum / survey->n_poses;
}

PlugChain
plug_trunk_trace (const PlugTrunk *trunk, int from, int to)
{
  const PlugSurvey *survey = trunk->survey;
  int fork = plug_survey_find_fork (survey, from, to);
  PlugChain chain = { .length = 0 }, descent = { .length = 0 };

  if (fork == PLUG_NONE) {
    plug_chain_append (&chain, to);
    return chain;
  }
  for (int node = from; node != fork;) {
    node = survey->nodes[node].parent;
    if (node == to || (node != fork && plug_survey_may_be_bone (survey, node)))
      plug_chain_append (&chain, node);
  }
  for (int node = to; node != fork; node = survey->nodes[node].parent) {
    if (node == to || !trunk->trusts_names || plug_survey_may_be_bone (survey, node))
      plug_chain_append (&descent, node);
  }
  while (descent.length > 0)
    plug_chain_append (&chain, descent.nodes[--descent.length]);
  return chain;
}

int
plug_trunk_find_named (const PlugTrunk *trunk, PlugPart part, int from)
{
  const PlugSurvey *survey = trunk->survey;
  int best = PLUG_NONE, best_rating = 0;
  guint n_tried = 0;

  for (int node = 0; node < survey->n_nodes && n_tried < 256; node++) {
    if (plug_trunk_get_part (trunk, node) != part || plug_survey_carries (survey, best, node))
      continue;
    n_tried++;

    /* Outside the skeleton, a "Head" is most likely a mesh. */
    gboolean is_copy =
        plug_survey_deforms (survey, node) && plug_survey_deforms (survey, trunk->limb);
    int rating = 4 * is_copy + 2 * plug_survey_in_line (survey, from, node) +
        (survey->nodes[node].turns &&
            plug_survey_distance (survey, from, node) < 1.5 * trunk->size);

    rating = 32 * rating - (int) survey->nodes[node].name.n_unknown;
    if (rating > best_rating) {
      best = node;
      best_rating = rating;
    }
  }
  return best;
}

gboolean
plug_trunk_carries_limb (const PlugTrunk *trunk, int node)
{
  for (int limb = 0; limb < 4; limb++) {
    if (plug_survey_carries (
            trunk->survey, node, plug_pair_top (&trunk->anatomy->pairs[limb / 2], limb % 2)))
      return TRUE;
  }
  return FALSE;
}

int
plug_trunk_step_up (const PlugTrunk *trunk, int node, guint *n_branches)
{
  const PlugSurvey *survey = trunk->survey;
  int joints[MAX_BRANCHES], best = PLUG_NONE;
  double best_rating = 0;

  *n_branches = plug_survey_list_joints (survey, node, joints, MAX_BRANCHES);
  for (guint i = 0; i < *n_branches; i++) {
    const PlugSurveyNode *joint = &survey->nodes[joints[i]];
    double steepness = plug_trunk_measure_rise (trunk, node, joints[i]) / joint->length;
    double rating = steepness * (1 + log (joint->end - joints[i]));

    if (steepness > 0.3 && rating > best_rating && !plug_trunk_carries_limb (trunk, joints[i]) &&
        joint->length < trunk->size && plug_survey_may_be_bone (survey, joints[i])) {
      best = joints[i];
      best_rating = rating;
    }
  }
  return best;
}
