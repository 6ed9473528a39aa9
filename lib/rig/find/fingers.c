/* Finding the fingers of a hand, by their names or by where they start. */
#include "rig/find/anatomy.h"

#define N_FINGERS 5
#define MAX_JOINTS 6
#define MAX_CHAINS 8
#define MAX_HAND_NODES 1024

enum {
  THUMB
};

/* Joints from the hand outwards, which may begin with a metacarpal and end in a tip. */
typedef struct {
  int nodes[MAX_JOINTS];
  int length;
} Finger;

typedef struct {
  const PlugSurvey *survey;
  int node;
  double forearm;
  Finger fingers[N_FINGERS];
  Finger unnamed[MAX_CHAINS];
  int n_unnamed;
} Hand;

static const PlugNodeName *
get_name (const Hand *hand, const Finger *finger, int joint)
{
  return &hand->survey->nodes[finger->nodes[joint]].name;
}

static void
collect_named (Hand *hand, int from, int to)
{
  const PlugSurvey *survey = hand->survey;
  const PlugNodeName *own = &survey->nodes[hand->node].name;

  for (int node = from; node < to; node++) {
    const PlugNodeName *name = &survey->nodes[node].name;

    if (name->part < PLUG_PART_THUMB || !plug_survey_may_be_bone (survey, node) ||
        (!plug_survey_carries (survey, hand->node, node) && name->side != own->side) ||
        (plug_survey_deforms (survey, hand->node) && !plug_survey_deforms (survey, node)))
      continue;

    Finger *finger = &hand->fingers[name->part - PLUG_PART_THUMB];

    /* A ring that the hand wears is not its ring finger. */
    if (finger->length > 0 && survey->nodes[node].height > survey->nodes[finger->nodes[0]].height)
      finger->length = 0;

    int last = finger->length > 0 ? finger->nodes[finger->length - 1] : PLUG_NONE;
    /* A rigid character has a mesh on each joint, under much the same name. */
    gboolean is_mesh = last != PLUG_NONE && survey->nodes[node].end == node + 1 &&
        survey->nodes[node].joint == survey->nodes[last].joint && !survey->nodes[node].turns &&
        survey->nodes[hand->node].reach > 0;

    if (finger->length < MAX_JOINTS && !is_mesh &&
        (last == PLUG_NONE || plug_survey_carries (survey, last, node)))
      finger->nodes[finger->length++] = node;
  }
}

/* Whether @node is part of a named finger, or is something else on a hand whose fingers have names.
 */
static gboolean
is_ruled_out_by_names (const Hand *hand, int node)
{
  for (int i = 0; i < N_FINGERS; i++) {
    if (hand->fingers[i].length > 0 &&
        (plug_survey_in_line (hand->survey, node, hand->fingers[i].nodes[0]) ||
            (i != THUMB && hand->survey->nodes[node].name.part != PLUG_PART_FINGER)))
      return TRUE;
  }
  return FALSE;
}

/* A finger is a chain that does not branch. A palm may carry several. */
static void
collect_unnamed (Hand *hand)
{
  const PlugSurvey *survey = hand->survey;
  int end = MIN (survey->nodes[hand->node].end, hand->node + MAX_HAND_NODES);

  for (int node = hand->node + 1; node < end && hand->n_unnamed < MAX_CHAINS; node++) {
    const PlugSurveyNode *first = &survey->nodes[node];
    Finger finger = { { node }, 1 };
    int next[2];
    guint n_next;

    if (first->joint != node)
      continue;
    while ((n_next = plug_survey_list_joints (survey, finger.nodes[finger.length - 1], next, 2)) ==
            1 &&
        finger.length < MAX_JOINTS)
      finger.nodes[finger.length++] = next[0];
    if (n_next > 1)
      continue;
    if (n_next == 0 && (finger.length > 1 || first->name.part == PLUG_PART_FINGER) &&
        plug_survey_may_be_bone (survey, node) && first->reach < 2 * hand->forearm &&
        !is_ruled_out_by_names (hand, node))
      hand->unnamed[hand->n_unnamed++] = finger;
    node = first->end - 1;
  }
}

static Finger
remove_unnamed (Hand *hand, int index)
{
  Finger finger = hand->unnamed[index];

  hand->unnamed[index] = hand->unnamed[--hand->n_unnamed];
  return finger;
}

/* Counted from the tips, so that a metacarpal makes no difference. */
static int
get_knuckle (const Hand *hand, int index)
{
  int shortest = 4;

  for (int i = 0; i < hand->n_unnamed; i++)
    shortest = MIN (shortest, hand->unnamed[i].length);
  return hand->unnamed[index].nodes[hand->unnamed[index].length - shortest];
}

/* The unnamed finger whose knuckle is nearest to @node or, with a @sign of -1, farthest. */
static int
find_nearest (const Hand *hand, int node, double sign)
{
  int best = 0;

  for (int i = 1; i < hand->n_unnamed; i++) {
    if (sign * plug_survey_distance (hand->survey, node, get_knuckle (hand, i)) <
        sign * plug_survey_distance (hand->survey, node, get_knuckle (hand, best)))
      best = i;
  }
  return best;
}

/* The finger with the lowest number, or PLUG_NONE unless each has one of its own. */
static int
find_lowest_number (const Hand *hand)
{
  guint seen = 0;
  int lowest = 0;

  for (int i = 0; i < hand->n_unnamed; i++) {
    int digit = get_name (hand, &hand->unnamed[i], 0)->digit;

    if (digit == PLUG_NONE || (seen & 1u << digit))
      return PLUG_NONE;
    seen |= 1u << digit;
    if (digit < get_name (hand, &hand->unnamed[lowest], 0)->digit)
      lowest = i;
  }
  return lowest;
}

/* A thumb starts nearer the wrist than the fingers do. */
static int
find_thumb (const Hand *hand)
{
  int numbered = find_lowest_number (hand);
  int thumb = numbered != PLUG_NONE ? numbered : find_nearest (hand, hand->node, 1);
  int farthest = find_nearest (hand, hand->node, -1);

  if (hand->n_unnamed >= N_FINGERS ||
      (numbered != PLUG_NONE && get_name (hand, &hand->unnamed[thumb], 0)->digit == 0))
    return thumb;
  return plug_survey_distance (hand->survey, hand->node, get_knuckle (hand, thumb)) <
          0.75 * plug_survey_distance (hand->survey, hand->node, get_knuckle (hand, farthest))
      ? thumb
      : PLUG_NONE;
}

static void
name_unnamed (Hand *hand)
{
  Finger *thumb = &hand->fingers[THUMB];
  int index = thumb->length == 0 ? find_thumb (hand) : PLUG_NONE;

  if (index != PLUG_NONE)
    *thumb = remove_unnamed (hand, index);
  if (hand->n_unnamed == 0 ||
      (hand->n_unnamed > 1 && thumb->length == 0 && find_lowest_number (hand) == PLUG_NONE))
    return;

  /* The row of knuckles is read from the end that is nearer the thumb. */
  int start = get_knuckle (hand, find_nearest (hand, get_knuckle (hand, 0), -1));
  int other = get_knuckle (hand, find_nearest (hand, start, -1));
  int beside = thumb->length > 0 ? thumb->nodes[MIN (1, thumb->length - 1)] : start;

  if (plug_survey_distance (hand->survey, beside, other) <
      plug_survey_distance (hand->survey, beside, start))
    start = other;
  for (int i = THUMB + 1; i < N_FINGERS && hand->n_unnamed > 0; i++) {
    int numbered = find_lowest_number (hand);

    if (hand->fingers[i].length == 0)
      hand->fingers[i] =
          remove_unnamed (hand, numbered != PLUG_NONE ? numbered : find_nearest (hand, start, 1));
  }
}

/* A metacarpal starts near the wrist, and is longer than the way there. */
static gboolean
begins_in_palm (const Hand *hand, const Finger *finger)
{
  return (get_name (hand, finger, 0)->flags & PLUG_NAME_METACARPAL) ||
      (finger->length > 3 &&
          plug_survey_distance (hand->survey, hand->node, finger->nodes[0]) <
              plug_survey_distance (hand->survey, finger->nodes[0], finger->nodes[1]));
}

static void
map_finger (const Hand *hand, int which, int *bones)
{
  const Finger *finger = &hand->fingers[which];
  int joint = which != THUMB && finger->length > 0 && begins_in_palm (hand, finger);
  int bone = 0;

  /* A thumb that has only a proximal and a distal joint lacks its first. */
  if (which == THUMB && finger->length == 2 &&
      (get_name (hand, finger, 0)->flags & PLUG_NAME_PROXIMAL) &&
      (get_name (hand, finger, 1)->flags & PLUG_NAME_DISTAL))
    bone = 1;
  for (; joint < finger->length && bone < 3; joint++) {
    if (get_name (hand, finger, joint)->flags & PLUG_NAME_DISTAL)
      bone = 2;
    if (plug_survey_may_be_bone (hand->survey, finger->nodes[joint]))
      bones[bone++] = finger->nodes[joint];
  }
}

void
plug_anatomy_map_fingers (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, int side, PlugBoneMap *map)
{
  const int *arm = anatomy->pairs[PLUG_ARMS].limbs[side];
  Hand hand = { .survey = survey, .node = arm[PLUG_LIMB_END] };
  gboolean trusts_names = anatomy->is_named;

  if (hand.node == PLUG_NONE)
    return;
  hand.forearm = plug_survey_distance (survey, arm[PLUG_LIMB_LOWER], hand.node);
  if (trusts_names && plug_survey_deforms (survey, hand.node))
    collect_named (&hand, 0, survey->n_nodes);
  else if (trusts_names)
    collect_named (&hand, hand.node + 1, survey->nodes[hand.node].end);
  collect_unnamed (&hand);

  /* One chain alone may be anything that the hand holds. */
  if (hand.n_unnamed > 1 ||
      (hand.n_unnamed == 1 && get_name (&hand, &hand.unnamed[0], 0)->part == PLUG_PART_FINGER))
    name_unnamed (&hand);
  for (int i = 0; i < N_FINGERS; i++)
    map_finger (&hand, i, &map->nodes[plug_bone_on_side (PLUG_BONE_THUMB + 3 * i, side)]);
}
