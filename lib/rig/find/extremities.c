/* Finding the collars, toes, eyes and jaw. */
#include "rig/find/anatomy.h"

#define MAX_BRANCHES 8

/* The highest node below @top that is called @part, and of several the one with the plainest name.
 * The bones that move the skin may hang anywhere, so then @like is any of them. */
static int
find_named_below (const PlugSurvey *survey, int top, PlugPart part, int side, int like)
{
  gboolean deforms = plug_survey_deforms (survey, like);
  int found = PLUG_NONE;

  for (int node = top + 1; node < survey->nodes[top].end; node++) {
    if (plug_survey_is_named (survey, node, part, side) &&
        (found == PLUG_NONE ||
            (!plug_survey_carries (survey, found, node) &&
                survey->nodes[node].name.n_unknown < survey->nodes[found].name.n_unknown)))
      found = node;
  }
  if (found != PLUG_NONE && (!deforms || plug_survey_deforms (survey, found)))
    return found;
  for (int node = 0; deforms && node < survey->n_nodes; node++) {
    if (plug_survey_is_named (survey, node, part, side) && plug_survey_deforms (survey, node) &&
        node != like)
      return node;
  }
  return found;
}

static int
find_collar (const PlugSurvey *survey, const PlugAnatomy *anatomy, int side)
{
  const PlugPair *arms = &anatomy->pairs[PLUG_ARMS];
  int arm = plug_pair_top (arms, side), other = plug_pair_top (arms, !side);
  int named_side = survey->nodes[arm].name.side, best = PLUG_NONE, best_rating = G_MININT;
  gboolean trusts_names = anatomy->is_named && named_side != PLUG_NONE;

  for (int node = survey->nodes[arm].parent;
       node != PLUG_NONE && !plug_survey_carries (survey, node, other);
       node = survey->nodes[node].parent) {
    const PlugNodeName *name = &survey->nodes[node].name;
    gboolean is_named = name->part == PLUG_PART_COLLAR || name->part == PLUG_PART_SHOULDER;
    int rating = trusts_names ? 100 * is_named - (int) name->n_unknown : 0;

    if (trusts_names && !plug_survey_may_be_bone (survey, node))
      continue;
    /* With one arm, nothing shows where the trunk begins. */
    if ((is_named ||
            (other != PLUG_NONE && survey->nodes[node].joint != survey->nodes[arm].joint)) &&
        rating >= best_rating) {
      best = node;
      best_rating = rating;
    }
  }
  if (!trusts_names || !plug_survey_deforms (survey, arm) ||
      (best != PLUG_NONE && plug_survey_deforms (survey, best)))
    return best;

  int loose = find_named_below (survey, arm, PLUG_PART_SHOULDER, named_side, arm);

  return loose != PLUG_NONE ? loose : best;
}

static int
find_toes (const PlugSurvey *survey, const PlugAnatomy *anatomy, int side)
{
  int foot = anatomy->pairs[PLUG_LEGS].limbs[side][PLUG_LIMB_END];
  int joints[MAX_BRANCHES];
  guint n_joints = plug_survey_list_joints (survey, foot, joints, MAX_BRANCHES);
  gboolean trusts_names = anatomy->is_named;
  int toes = trusts_names
      ? find_named_below (survey, foot, PLUG_PART_TOES, survey->nodes[foot].name.side, foot)
      : PLUG_NONE;

  for (guint i = 0; toes == PLUG_NONE && i < n_joints; i++) {
    if (plug_survey_may_be_bone (survey, joints[i]) &&
        (!trusts_names || survey->nodes[joints[i]].name.part == PLUG_PART_FOOT))
      toes = joints[i];
  }
  return toes;
}

/* Only names tell these from hair or the rest of a face. */
static void
map_face (const PlugSurvey *survey, const PlugAnatomy *anatomy, PlugBoneMap *map)
{
  const PlugPair *pair = &anatomy->pairs[plug_pair_is_whole (&anatomy->pairs[PLUG_ARMS])];
  int head = map->nodes[PLUG_BONE_HEAD], eyes[2];
  double agreement = 0;

  map->nodes[PLUG_BONE_JAW] = find_named_below (survey, head, PLUG_PART_JAW, PLUG_NONE, head);
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    eyes[side] = find_named_below (survey, head, PLUG_PART_EYE, side, head);
  if (eyes[PLUG_LEFT] == PLUG_NONE || eyes[PLUG_RIGHT] == PLUG_NONE)
    return;
  for (guint pose = 0; pose < survey->n_poses; pose++) {
    agreement +=
        plug_vec_dot (plug_survey_direction (survey, pose, eyes[PLUG_RIGHT], eyes[PLUG_LEFT]),
            plug_pair_get_left (survey, pair, pose));
  }

  gboolean are_swapped = agreement < -0.5 * survey->n_poses;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    map->nodes[plug_bone_on_side (PLUG_BONE_EYE, side)] = eyes[side != are_swapped];
}

void
plug_anatomy_map_extremities (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, PlugBoneMap *map)
{
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    if (plug_pair_top (&anatomy->pairs[PLUG_LEGS], side) != PLUG_NONE)
      map->nodes[plug_bone_on_side (PLUG_BONE_TOES, side)] = find_toes (survey, anatomy, side);
    if (plug_pair_top (&anatomy->pairs[PLUG_ARMS], side) != PLUG_NONE)
      map->nodes[plug_bone_on_side (PLUG_BONE_SHOULDER, side)] =
          find_collar (survey, anatomy, side);
  }
  if (plug_bone_map_has (map, PLUG_BONE_HEAD))
    map_face (survey, anatomy, map);
}
