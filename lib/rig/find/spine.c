/* Finding the hips and spine of a figure whose limbs are known. */
#include "rig/find/trunk.h"

/* The last of @spine carries the arms. Two others go where a humanoid has its lower joints. */
static void
spread_spine (const PlugTrunk *trunk, const PlugChain *spine)
{
  const PlugSurvey *survey = trunk->survey;
  int last = spine->length - 1, chosen[3] = { 0, 1, last };
  double along[PLUG_CHAIN_MAX] = { 0 }, best = INFINITY;

  for (int i = 0; i <= last; i++)
    along[i] = plug_survey_distance (survey, trunk->bones[PLUG_BONE_HIPS], spine->nodes[i]);
  for (int lower = 0; lower < last; lower++) {
    for (int middle = lower + 1; middle < last; middle++) {
      double error =
          fabs (along[lower] - 0.25 * along[last]) + fabs (along[middle] - 0.6 * along[last]);

      if (error < best) {
        best = error;
        chosen[0] = lower;
        chosen[1] = middle;
      }
    }
  }
  for (int i = 0; i < MIN (spine->length, 3); i++)
    trunk->bones[PLUG_BONE_SPINE + i] = spine->nodes[chosen[i]];
}

/* For a trunk whose limbs do not hang from it, as Rigify exports it. Its nodes are put in order by
 * their height. Rigify calls them all "spine", from the hips to the head. */
static gboolean
map_loose_trunk (const PlugTrunk *trunk)
{
  const PlugSurvey *survey = trunk->survey;
  int shoulder = plug_pair_top (trunk->arms, PLUG_LEFT);
  PlugChain all = { .length = 0 }, spine = { .length = 0 };
  double heights[PLUG_CHAIN_MAX];

  for (int node = 0; node < survey->n_nodes && all.length < PLUG_CHAIN_MAX; node++) {
    PlugPart part = plug_trunk_get_part (trunk, node);

    if (part < PLUG_PART_HIPS || part > PLUG_PART_HEAD ||
        plug_survey_deforms (survey, node) != plug_survey_deforms (survey, trunk->limb) ||
        plug_trunk_distance_to_pair (trunk, node, trunk->arms) > 1.2 * trunk->size)
      continue;

    double height =
        part == PLUG_PART_HIPS ? -1 : plug_trunk_distance_to_pair (trunk, node, trunk->legs);
    int at = all.length++;

    for (; at > 0 && heights[at - 1] > height; at--) {
      all.nodes[at] = all.nodes[at - 1];
      heights[at] = heights[at - 1];
    }
    all.nodes[at] = node;
    heights[at] = height;
  }
  if (all.length < 2)
    return FALSE;

  int at = 1;

  if (trunk->bones[PLUG_BONE_HIPS] == PLUG_NONE)
    trunk->bones[PLUG_BONE_HIPS] = all.nodes[0];
  for (; at < all.length && plug_trunk_get_part (trunk, all.nodes[at]) <= PLUG_PART_SPINE &&
       plug_trunk_measure_rise (trunk, shoulder, all.nodes[at]) < 0;
       at++)
    plug_chain_append (&spine, all.nodes[at]);
  spread_spine (trunk, &spine);
  if (at < all.length)
    trunk->bones[PLUG_BONE_HEAD] = all.nodes[all.length - 1];
  if (at + 1 < all.length)
    trunk->bones[PLUG_BONE_NECK] = all.nodes[at];
  return TRUE;
}

/* In a 3ds Max Biped the thighs hang from the first joint of the spine, below the pelvis. */
static int
prefer_named_hips (const PlugTrunk *trunk, int fork)
{
  int parent = trunk->survey->nodes[fork].parent;

  while (parent != PLUG_NONE && !plug_survey_may_be_bone (trunk->survey, parent))
    parent = trunk->survey->nodes[parent].parent;
  return parent != PLUG_NONE && plug_trunk_get_part (trunk, fork) == PLUG_PART_SPINE &&
          plug_trunk_get_part (trunk, parent) == PLUG_PART_HIPS
      ? parent
      : fork;
}

/* Where the spine starts: the node that carries the legs and @top, unless that is a root on the
 * floor or a headset. */
static int
find_base (const PlugTrunk *trunk, int pelvis, int top)
{
  int fork = plug_survey_find_fork (trunk->survey, pelvis, top);
  int named = plug_trunk_find_named (trunk, PLUG_PART_HIPS, top);

  /* The legs too may hang from the root, and only their animation keeps them on the hips. */
  if (named != PLUG_NONE && trunk->survey->nodes[named].turns &&
      plug_trunk_distance_to_pair (trunk, pelvis, trunk->legs) >
          0.6 * trunk->size + plug_trunk_distance_to_pair (trunk, named, trunk->legs))
    return named;
  if (fork == PLUG_NONE || fork == top)
    return pelvis;
  return plug_trunk_distance_to_pair (trunk, fork, trunk->legs) <=
          0.4 * trunk->size + plug_trunk_distance_to_pair (trunk, pelvis, trunk->legs)
      ? fork
      : pelvis;
}

/* With no legs, the hips are the lowest joint that a trunk could reach. */
static int
find_base_from_above (const PlugTrunk *trunk, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  int base = plug_trunk_find_named (trunk, PLUG_PART_HIPS, chest);

  if (base != PLUG_NONE)
    return base;
  base = chest;
  for (int node = survey->nodes[chest].parent; node != PLUG_NONE;
       node = survey->nodes[node].parent) {
    if (plug_trunk_get_part (trunk, chest) == PLUG_PART_SPINE
            ? plug_trunk_get_part (trunk, node) == PLUG_PART_SPINE
            : plug_trunk_distance_to_pair (trunk, node, trunk->arms) < 0.8 * trunk->size &&
                plug_trunk_measure_rise (trunk, node, base) > 0)
      base = node;
  }
  return base;
}

/* With no arms, the spine ends below the neck, or as far up as a chest would be. */
static int
find_chest_from_below (const PlugTrunk *trunk, int pelvis)
{
  const PlugSurvey *survey = trunk->survey;
  int top = plug_trunk_find_named (trunk, PLUG_PART_NECK, pelvis), chest = pelvis;
  guint n_branches;

  if (top == PLUG_NONE)
    top = plug_trunk_find_named (trunk, PLUG_PART_HEAD, pelvis);
  if (top != PLUG_NONE) {
    PlugChain chain = plug_trunk_trace (trunk, pelvis, top);

    return chain.length > 1 ? chain.nodes[chain.length - 2] : pelvis;
  }
  for (guint i = 0; i < PLUG_CHAIN_MAX; i++) {
    int next = plug_trunk_step_up (trunk, chest, &n_branches), parent = survey->nodes[chest].parent;

    if (next == PLUG_NONE && parent != PLUG_NONE &&
        plug_trunk_measure_rise (trunk, chest, parent) > 0)
      next = parent;
    if (next == PLUG_NONE ||
        plug_trunk_distance_to_pair (trunk, next, trunk->legs) > 0.55 * trunk->size)
      break;
    chest = next;
  }
  return chest;
}

/* In a Biped the collars hang from the neck too. Its animation slides them to keep them on the
 * chest. A character's would swing with the neck, so there the neck is left out. */
static void
map_from_chest (const PlugTrunk *trunk, int base, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  PlugChain spine = plug_trunk_trace (trunk, base, chest);
  gboolean is_neck = spine.length > 1 && plug_trunk_get_part (trunk, chest) == PLUG_PART_NECK;
  gboolean collar_slides = FALSE;

  PLUG_FOR_CHILDREN (child, survey, chest)
    collar_slides |= plug_trunk_carries_limb (trunk, child) && survey->nodes[child].slides;
  if (is_neck && (collar_slides || !survey->nodes[chest].turns))
    spine.length--;
  spread_spine (trunk, &spine);
  plug_trunk_map_neck_and_head (
      trunk, is_neck && collar_slides ? spine.nodes[spine.length - 1] : chest);
}

void
plug_anatomy_map_trunk (const PlugSurvey *survey, const PlugAnatomy *anatomy, PlugBoneMap *map)
{
  const PlugPair *legs = &anatomy->pairs[PLUG_LEGS], *arms = &anatomy->pairs[PLUG_ARMS];
  PlugTrunk trunk = {
    .survey = survey,
    .anatomy = anatomy,
    .legs = plug_pair_is_whole (legs) ? legs : NULL,
    .arms = plug_pair_is_whole (arms) ? arms : NULL,
    .trusts_names = anatomy->is_named,
    .bones = map->nodes,
  };
  int pelvis = trunk.legs != NULL ? plug_pair_find_fork (survey, legs) : PLUG_NONE;
  int chest = trunk.arms != NULL ? plug_pair_find_fork (survey, arms) : PLUG_NONE;

  trunk.limb = plug_pair_top (trunk.legs != NULL ? legs : arms, PLUG_LEFT);
  trunk.size =
      trunk.legs != NULL ? plug_pair_length (survey, legs) : 1.5 * plug_pair_length (survey, arms);
  for (guint pose = 0; pose < survey->n_poses; pose++)
    trunk.ups[pose] = plug_anatomy_get_up (survey, anatomy, pose);

  if (plug_anatomy_is_whole (anatomy)) {
    gboolean is_loose = pelvis == PLUG_NONE || chest == PLUG_NONE ||
        plug_survey_deforms (survey, chest) != plug_survey_deforms (survey, arms->limbs[0][0]) ||
        (plug_survey_carries (survey, chest, pelvis) &&
            plug_trunk_distance_to_pair (&trunk, chest, arms) > 0.8 * trunk.size);

    if (is_loose && map_loose_trunk (&trunk))
      return;
  }
  if (pelvis == PLUG_NONE && chest == PLUG_NONE)
    return;
  if (chest == PLUG_NONE)
    chest = find_chest_from_below (&trunk, pelvis);

  int base = pelvis != PLUG_NONE ? find_base (&trunk, pelvis, chest)
                                 : find_base_from_above (&trunk, chest);
  int *hips = &map->nodes[PLUG_BONE_HIPS];

  if (*hips == PLUG_NONE)
    *hips = prefer_named_hips (&trunk, base);
  map_from_chest (&trunk, plug_survey_carries (survey, base, *hips) ? *hips : base, chest);
}
