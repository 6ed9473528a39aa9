/* Telling left from right: knees and toes point forwards, and elbows backwards. */
#include "rig/find/anatomy.h"

/* The evidence that it takes to overrule names. Toes that point straight back give about 0.8. */
#define AGAINST_NAMES 0.5
#define MAX_BRANCHES 4

void
plug_pair_swap_sides (PlugPair *pair)
{
  PlugPair old = *pair;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    memcpy (pair->limbs[side], old.limbs[!side], sizeof old.limbs[side]);
}

/* These weigh the evidence that the sides are right, from -1 to 1. The first is for two segments
 * that bend about the body's left, as a thigh and shin do. */
static double
weigh_bend (const PlugSurvey *survey, const PlugPair *legs, int top, int middle, int end)
{
  double sum = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++) {
    PlugVec hinge = plug_vec_cross (plug_survey_direction (survey, pose, top, middle),
        plug_survey_direction (survey, pose, middle, end));

    sum += plug_vec_dot (hinge, plug_pair_get_left (survey, legs, pose));
  }
  return sum / survey->n_poses;
}

static double
weigh_toes (const PlugSurvey *survey, const PlugPair *legs, const int *leg)
{
  int joints[MAX_BRANCHES];
  guint n_joints = plug_survey_list_joints (survey, leg[2], joints, MAX_BRANCHES);
  guint rest = survey->n_poses;

  for (guint i = 0; i < n_joints; i++) {
    PlugNameFlags flags = survey->nodes[joints[i]].name.flags;
    double slope = plug_vec_dot (plug_survey_direction (survey, rest, leg[1], leg[2]),
        plug_survey_direction (survey, rest, leg[2], joints[i]));
    /* Some exporters put each tip along an axis, whichever way the foot points. */
    double trust = (flags & PLUG_NAME_TIP) && fabs (slope) < 0.15 ? 0.4 : 1;

    if (!(flags & (PLUG_NAME_HELPER | PLUG_NAME_ACCESSORY)))
      return -trust * weigh_bend (survey, legs, leg[1], leg[2], joints[i]);
  }
  return 0;
}

static double
weigh_leg (const PlugSurvey *survey, const PlugPair *legs, int side)
{
  const int *leg = legs->limbs[side];
  double bend = weigh_bend (survey, legs, leg[0], leg[1], leg[2]);
  /* A knee may lock a little past straight. */
  double knee = copysign (CLAMP (3 * (fabs (bend) - 0.08), 0, 1), bend) + bend / 2;
  double toes = weigh_toes (survey, legs, leg);

  /* Where they disagree, as on a bird's legs, neither counts for much. */
  return knee * toes < 0 && fabs (toes) > 0.45 && fabs (knee) > 0.2 ? toes / 4 : knee + toes;
}

static double
weigh_arm (const PlugSurvey *survey, const PlugAnatomy *anatomy, int side)
{
  const PlugPair *arms = &anatomy->pairs[PLUG_ARMS];
  const int *arm = arms->limbs[side];
  double sum = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++) {
    PlugVec forward = plug_vec_cross (
        plug_pair_get_left (survey, arms, pose), plug_anatomy_get_up (survey, anatomy, pose));
    PlugVec turn = plug_vec_subtract (plug_survey_direction (survey, pose, arm[1], arm[2]),
        plug_survey_direction (survey, pose, arm[0], arm[1]));

    sum += plug_vec_dot (turn, forward);
  }
  return 0.4 * sum / survey->n_poses;
}

static double
weigh_names (const PlugSurvey *survey, const PlugPair *pair)
{
  double weight = 0;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    for (int joint = 0; joint < PLUG_LIMB_JOINTS; joint++) {
      int named = survey->nodes[pair->limbs[side][joint]].name.side;

      weight += named == PLUG_NONE ? 0 : named == side ? 1 : -1;
    }
  }
  return weight / (2 * PLUG_LIMB_JOINTS);
}

/* Puts each arm on the side of the leg that it is above. */
static void
match_arms_to_legs (const PlugSurvey *survey, PlugAnatomy *anatomy)
{
  PlugPair *legs = &anatomy->pairs[PLUG_LEGS], *arms = &anatomy->pairs[PLUG_ARMS];
  double agreement = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++)
    agreement += plug_vec_dot (
        plug_pair_get_left (survey, legs, pose), plug_pair_get_left (survey, arms, pose));
  if (agreement / survey->n_poses +
          AGAINST_NAMES * weigh_names (survey, legs) * weigh_names (survey, arms) <
      0)
    plug_pair_swap_sides (arms);
}

void
plug_anatomy_settle_sides (const PlugSurvey *survey, PlugAnatomy *anatomy)
{
  double weight = 0, names = 0, n_pairs = 0;

  if (plug_anatomy_is_whole (anatomy))
    match_arms_to_legs (survey, anatomy);
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    const PlugPair *pair = &anatomy->pairs[kind];

    if (!plug_pair_is_whole (pair))
      continue;
    for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
      weight +=
          (kind == PLUG_LEGS ? weigh_leg (survey, pair, side) : weigh_arm (survey, anatomy, side)) /
          2;
    /* With nothing else to go by, a figure faces +Z. */
    weight += 0.01 * plug_pair_get_left (survey, pair, 0).x;
    names += weigh_names (survey, pair);
    n_pairs++;
  }
  if (n_pairs > 0 && weight + AGAINST_NAMES * names / n_pairs < 0) {
    plug_pair_swap_sides (&anatomy->pairs[PLUG_LEGS]);
    plug_pair_swap_sides (&anatomy->pairs[PLUG_ARMS]);
  }
}
