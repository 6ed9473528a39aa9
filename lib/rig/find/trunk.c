/* Finding the hips, spine, neck and head of a figure whose limbs are known. */
#include "rig/find/figure.h"

#define MAX_CHAIN 64
#define MAX_BRANCHES 16

/* Nodes in order up the body. A longer chain keeps its lower nodes and its last. */
typedef struct {
  int nodes[MAX_CHAIN];
  int length;
} Chain;

typedef struct {
  const PlugSurvey *survey;
  const PlugFigure *figure;
  const PlugPair *legs, *arms; /* NULL unless whole */
  int limb;                    /* the top of any */
  double size;                 /* the length of a leg, or what the arms suggest */
  gboolean trusts_names;
  PlugVec ups[PLUG_SURVEY_MAX_POSES];
  int *bones;
} Trunk;

static void
append (Chain *chain, int node)
{
  chain->length = MIN (chain->length + 1, MAX_CHAIN);
  chain->nodes[chain->length - 1] = node;
}

static PlugPart
get_part (const Trunk *trunk, int node)
{
  const PlugNodeName *name = &trunk->survey->nodes[node].name;

  return trunk->trusts_names && name->side == PLUG_NONE &&
          plug_survey_may_be_bone (trunk->survey, node)
      ? name->part
      : PLUG_PART_NONE;
}

static double
distance_to_pair (const Trunk *trunk, int node, const PlugPair *pair)
{
  return plug_survey_distance_of_middles (
      trunk->survey, node, node, plug_pair_top (pair, PLUG_LEFT), plug_pair_top (pair, PLUG_RIGHT));
}

/* How far @to is above @from, along the trunk. */
static double
measure_rise (const Trunk *trunk, int from, int to)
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

/* The way through the tree after @from, up to and with @to, less twist joints and the like. It
 * climbs in a rig that hangs from its head. */
static Chain
trace (const Trunk *trunk, int from, int to)
{
  const PlugSurvey *survey = trunk->survey;
  int fork = plug_survey_find_fork (survey, from, to);
  Chain chain = { .length = 0 }, descent = { .length = 0 };

  if (fork == PLUG_NONE) {
    append (&chain, to);
    return chain;
  }
  for (int node = from; node != fork;) {
    node = survey->nodes[node].parent;
    if (node == to || (node != fork && plug_survey_may_be_bone (survey, node)))
      append (&chain, node);
  }
  for (int node = to; node != fork; node = survey->nodes[node].parent) {
    if (node == to || !trunk->trusts_names || plug_survey_may_be_bone (survey, node))
      append (&descent, node);
  }
  while (descent.length > 0)
    append (&chain, descent.nodes[--descent.length]);
  return chain;
}

/* The node called @part that is nearest to @from in the tree, and of the same body. */
static int
find_named (const Trunk *trunk, PlugPart part, int from)
{
  const PlugSurvey *survey = trunk->survey;
  int best = PLUG_NONE, best_rating = 0;
  guint n_tried = 0;

  for (int node = 0; node < survey->n_nodes && n_tried < 256; node++) {
    if (get_part (trunk, node) != part || plug_survey_carries (survey, best, node))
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

/* The last of @spine carries the arms. Two others go where a humanoid has its lower joints. */
static void
spread_spine (const Trunk *trunk, const Chain *spine)
{
  const PlugSurvey *survey = trunk->survey;
  int last = spine->length - 1, chosen[3] = { 0, 1, last };
  double along[MAX_CHAIN] = { 0 }, best = INFINITY;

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

static gboolean
carries_limb (const Trunk *trunk, int node)
{
  for (int limb = 0; limb < 4; limb++) {
    if (plug_survey_carries (
            trunk->survey, node, plug_pair_top (&trunk->figure->pairs[limb / 2], limb % 2)))
      return TRUE;
  }
  return FALSE;
}

/* The next joint up the middle of the body, or PLUG_NONE. */
static int
step_up (const Trunk *trunk, int node, guint *n_branches)
{
  const PlugSurvey *survey = trunk->survey;
  int joints[MAX_BRANCHES], best = PLUG_NONE;
  double best_rating = 0;

  *n_branches = plug_survey_list_joints (survey, node, joints, MAX_BRANCHES);
  for (guint i = 0; i < *n_branches; i++) {
    const PlugSurveyNode *joint = &survey->nodes[joints[i]];
    double steepness = measure_rise (trunk, node, joints[i]) / joint->length;
    double rating = steepness * (1 + log (joint->end - joints[i]));

    if (steepness > 0.3 && rating > best_rating && !carries_limb (trunk, joints[i]) &&
        joint->length < trunk->size && plug_survey_may_be_bone (survey, joints[i])) {
      best = joints[i];
      best_rating = rating;
    }
  }
  return best;
}

/* The head is where the neck branches into eyes or hair, or else its last joint but for a tip. */
static int
find_unnamed_head (const Trunk *trunk, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  guint n_branches;
  int head = step_up (trunk, chest, &n_branches);
  /* If the toes have a tip, so has the head. */
  gboolean has_tips =
      trunk->legs != NULL && survey->nodes[trunk->legs->limbs[PLUG_LEFT][PLUG_LIMB_END]].height > 1;

  for (guint i = 0; head != PLUG_NONE && i < MAX_CHAIN; i++) {
    int next = step_up (trunk, head, &n_branches);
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
find_head_above (const Trunk *trunk, int chest)
{
  int head = chest;

  for (guint i = 0; i < 2; i++) {
    int parent = trunk->survey->nodes[head].parent;

    if (parent != PLUG_NONE && measure_rise (trunk, head, parent) > 0)
      head = parent;
  }
  return head;
}

static void
map_neck_and_head (const Trunk *trunk, int chest)
{
  int head = trunk->bones[PLUG_BONE_HEAD];

  if (head == PLUG_NONE)
    head = find_named (trunk, PLUG_PART_HEAD, chest);
  if (head == PLUG_NONE)
    head = find_unnamed_head (trunk, chest);
  if (head == PLUG_NONE && chest != trunk->bones[PLUG_BONE_HIPS] &&
      plug_survey_carries (trunk->survey, chest, trunk->bones[PLUG_BONE_HIPS]))
    head = find_head_above (trunk, chest);
  if (head == PLUG_NONE || head == chest)
    return;

  Chain neck = trace (trunk, chest, head);

  trunk->bones[PLUG_BONE_HEAD] = head;
  for (int i = neck.length - 1; i-- > 0;) {
    int chosen = trunk->bones[PLUG_BONE_NECK];

    if (chosen == PLUG_NONE || get_part (trunk, neck.nodes[i]) == PLUG_PART_NECK ||
        get_part (trunk, chosen) != PLUG_PART_NECK)
      trunk->bones[PLUG_BONE_NECK] = neck.nodes[i];
  }
}

/* For a trunk whose limbs do not hang from it, as Rigify exports it. Its nodes are put in order by
 * their height. Rigify calls them all "spine", from the hips to the head. */
static gboolean
map_loose_trunk (const Trunk *trunk)
{
  const PlugSurvey *survey = trunk->survey;
  int shoulder = plug_pair_top (trunk->arms, PLUG_LEFT);
  Chain all = { .length = 0 }, spine = { .length = 0 };
  double heights[MAX_CHAIN];

  for (int node = 0; node < survey->n_nodes && all.length < MAX_CHAIN; node++) {
    PlugPart part = get_part (trunk, node);

    if (part < PLUG_PART_HIPS || part > PLUG_PART_HEAD ||
        plug_survey_deforms (survey, node) != plug_survey_deforms (survey, trunk->limb) ||
        distance_to_pair (trunk, node, trunk->arms) > 1.2 * trunk->size)
      continue;

    double height = part == PLUG_PART_HIPS ? -1 : distance_to_pair (trunk, node, trunk->legs);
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
  for (; at < all.length && get_part (trunk, all.nodes[at]) <= PLUG_PART_SPINE &&
       measure_rise (trunk, shoulder, all.nodes[at]) < 0;
       at++)
    append (&spine, all.nodes[at]);
  spread_spine (trunk, &spine);
  if (at < all.length)
    trunk->bones[PLUG_BONE_HEAD] = all.nodes[all.length - 1];
  if (at + 1 < all.length)
    trunk->bones[PLUG_BONE_NECK] = all.nodes[at];
  return TRUE;
}

/* In a 3ds Max Biped the thighs hang from the first joint of the spine, below the pelvis. */
static int
prefer_named_hips (const Trunk *trunk, int fork)
{
  int parent = trunk->survey->nodes[fork].parent;

  while (parent != PLUG_NONE && !plug_survey_may_be_bone (trunk->survey, parent))
    parent = trunk->survey->nodes[parent].parent;
  return parent != PLUG_NONE && get_part (trunk, fork) == PLUG_PART_SPINE &&
          get_part (trunk, parent) == PLUG_PART_HIPS
      ? parent
      : fork;
}

/* Where the spine starts: the node that carries the legs and @top, unless that is a root on the
 * floor or a headset. */
static int
find_base (const Trunk *trunk, int pelvis, int top)
{
  int fork = plug_survey_find_fork (trunk->survey, pelvis, top);
  int named = find_named (trunk, PLUG_PART_HIPS, top);

  /* The legs too may hang from the root, and only their animation keeps them on the hips. */
  if (named != PLUG_NONE && trunk->survey->nodes[named].turns &&
      distance_to_pair (trunk, pelvis, trunk->legs) >
          0.6 * trunk->size + distance_to_pair (trunk, named, trunk->legs))
    return named;
  if (fork == PLUG_NONE || fork == top)
    return pelvis;
  return distance_to_pair (trunk, fork, trunk->legs) <=
          0.4 * trunk->size + distance_to_pair (trunk, pelvis, trunk->legs)
      ? fork
      : pelvis;
}

/* With no legs, the hips are the lowest joint that a trunk could reach. */
static int
find_base_from_above (const Trunk *trunk, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  int base = find_named (trunk, PLUG_PART_HIPS, chest);

  if (base != PLUG_NONE)
    return base;
  base = chest;
  for (int node = survey->nodes[chest].parent; node != PLUG_NONE;
       node = survey->nodes[node].parent) {
    if (get_part (trunk, chest) == PLUG_PART_SPINE
            ? get_part (trunk, node) == PLUG_PART_SPINE
            : distance_to_pair (trunk, node, trunk->arms) < 0.8 * trunk->size &&
                measure_rise (trunk, node, base) > 0)
      base = node;
  }
  return base;
}

/* With no arms, the spine ends below the neck, or as far up as a chest would be. */
static int
find_chest_from_below (const Trunk *trunk, int pelvis)
{
  const PlugSurvey *survey = trunk->survey;
  int top = find_named (trunk, PLUG_PART_NECK, pelvis), chest = pelvis;
  guint n_branches;

  if (top == PLUG_NONE)
    top = find_named (trunk, PLUG_PART_HEAD, pelvis);
  if (top != PLUG_NONE) {
    Chain chain = trace (trunk, pelvis, top);

    return chain.length > 1 ? chain.nodes[chain.length - 2] : pelvis;
  }
  for (guint i = 0; i < MAX_CHAIN; i++) {
    int next = step_up (trunk, chest, &n_branches), parent = survey->nodes[chest].parent;

    if (next == PLUG_NONE && parent != PLUG_NONE && measure_rise (trunk, chest, parent) > 0)
      next = parent;
    if (next == PLUG_NONE || distance_to_pair (trunk, next, trunk->legs) > 0.55 * trunk->size)
      break;
    chest = next;
  }
  return chest;
}

/* In a Biped the collars hang from the neck too. Its animation slides them to keep them on the
 * chest. A character's would swing with the neck, so there the neck is left out. */
static void
map_from_chest (const Trunk *trunk, int base, int chest)
{
  const PlugSurvey *survey = trunk->survey;
  Chain spine = trace (trunk, base, chest);
  gboolean is_neck = spine.length > 1 && get_part (trunk, chest) == PLUG_PART_NECK;
  gboolean collar_slides = FALSE;

  PLUG_FOR_CHILDREN (child, survey, chest)
    collar_slides |= carries_limb (trunk, child) && survey->nodes[child].slides;
  if (is_neck && (collar_slides || !survey->nodes[chest].turns))
    spine.length--;
  spread_spine (trunk, &spine);
  map_neck_and_head (trunk, is_neck && collar_slides ? spine.nodes[spine.length - 1] : chest);
}

void
plug_figure_map_trunk (const PlugSurvey *survey, const PlugFigure *figure, PlugBoneMap *map)
{
  const PlugPair *legs = &figure->pairs[PLUG_LEGS], *arms = &figure->pairs[PLUG_ARMS];
  Trunk trunk = {
    .survey = survey,
    .figure = figure,
    .legs = plug_pair_is_whole (legs) ? legs : NULL,
    .arms = plug_pair_is_whole (arms) ? arms : NULL,
    .trusts_names = figure->is_named,
    .bones = map->nodes,
  };
  int pelvis = trunk.legs != NULL ? plug_pair_find_fork (survey, legs) : PLUG_NONE;
  int chest = trunk.arms != NULL ? plug_pair_find_fork (survey, arms) : PLUG_NONE;

  trunk.limb = plug_pair_top (trunk.legs != NULL ? legs : arms, PLUG_LEFT);
  trunk.size =
      trunk.legs != NULL ? plug_pair_length (survey, legs) : 1.5 * plug_pair_length (survey, arms);
  for (guint pose = 0; pose < survey->n_poses; pose++)
    trunk.ups[pose] = plug_figure_get_up (survey, figure, pose);

  if (plug_figure_is_whole (figure)) {
    gboolean is_loose = pelvis == PLUG_NONE || chest == PLUG_NONE ||
        plug_survey_deforms (survey, chest) != plug_survey_deforms (survey, arms->limbs[0][0]) ||
        (plug_survey_carries (survey, chest, pelvis) &&
            distance_to_pair (&trunk, chest, arms) > 0.8 * trunk.size);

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
