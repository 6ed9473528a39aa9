/* How like a human's a figure's proportions are. The usual values are an adult's, and the spreads
 * are wide enough for most stylised characters. */
#include "rig/find/anatomy.h"

#define WORST_TERM 16.0

static double
deviation (double excess, double spread)
{
  return MIN (excess * excess / (spread * spread), WORST_TERM);
}

/* For a ratio, which is as far off at half of @usual as at twice. */
static double
ratio_deviation (double a, double b, double usual, double spread)
{
  return a > 0 && b > 0 ? deviation (log (a / b / usual), spread) : WORST_TERM;
}

static double
segment_length (const PlugSurvey *survey, const PlugPair *pair, int side, int joint)
{
  return plug_survey_distance (survey, pair->limbs[side][joint], pair->limbs[side][joint + 1]);
}

static double
limb_length (const PlugSurvey *survey, const PlugPair *pair, int side)
{
  return segment_length (survey, pair, side, PLUG_LIMB_UPPER) +
      segment_length (survey, pair, side, PLUG_LIMB_LOWER);
}

int
plug_pair_find_fork (const PlugSurvey *survey, const PlugPair *pair)
{
  return plug_survey_find_fork (
      survey, plug_pair_top (pair, PLUG_LEFT), plug_pair_top (pair, PLUG_RIGHT));
}

double
plug_pair_length (const PlugSurvey *survey, const PlugPair *pair)
{
  return (limb_length (survey, pair, PLUG_LEFT) + limb_length (survey, pair, PLUG_RIGHT)) / 2;
}

/* Whether what follows the limb's end sticks out from it in most poses, as a foot does. */
static gboolean
has_foot (const PlugSurvey *survey, const int *limb)
{
  int toes;
  guint n_bent = 0;

  if (plug_survey_list_joints (survey, limb[PLUG_LIMB_END], &toes, 1) == 0)
    return FALSE;
  for (guint pose = 0; pose < survey->n_poses; pose++) {
    PlugVec shin = plug_survey_direction (survey, pose, limb[PLUG_LIMB_LOWER], limb[PLUG_LIMB_END]);

    n_bent +=
        plug_vec_dot (shin, plug_survey_direction (survey, pose, limb[PLUG_LIMB_END], toes)) < 0.8;
  }
  return n_bent > survey->n_poses / 2;
}

static double
limb_misfit (const PlugSurvey *survey, const PlugPair *pair, int side, int kind)
{
  const int *limb = pair->limbs[side];
  const PlugSurveyNode *end = &survey->nodes[limb[PLUG_LIMB_END]];
  double upper = segment_length (survey, pair, side, PLUG_LIMB_UPPER);
  double lower = segment_length (survey, pair, side, PLUG_LIMB_LOWER);
  double beyond = MIN (end->reach, survey->nodes[pair->limbs[!side][PLUG_LIMB_END]].reach);
  double misfit = ratio_deviation (lower, upper, 0.95, 0.25);
  gboolean has_fingers = plug_survey_has_fingers (survey, limb[PLUG_LIMB_END]);

  for (int joint = PLUG_LIMB_UPPER; joint < PLUG_LIMB_END; joint++) {
    misfit += deviation (plug_survey_stretch (survey, limb[joint], limb[joint + 1]), 0.08);
    misfit += 4 * plug_survey_has_fingers (survey, limb[joint]);
  }
  /* A hand or foot is short beside its limb, unless it holds something. And it is more than a mark
   * of where the limb ends. */
  if (!has_fingers && upper + lower > 0)
    misfit += MIN (deviation (MAX (beyond / (upper + lower) - 0.35, 0), 0.15), 5);
  if (end->height == 0 && !end->turns && survey->nodes[limb[PLUG_LIMB_LOWER]].turns)
    misfit += 2;
  return misfit -
      (kind == PLUG_ARMS ? 5 * has_fingers : 3.5 * has_foot (survey, limb) - 2 * has_fingers);
}

double
plug_pair_misfit (const PlugSurvey *survey, const PlugPair *pair, int kind)
{
  double left = limb_length (survey, pair, PLUG_LEFT);
  double right = limb_length (survey, pair, PLUG_RIGHT);
  double width = plug_survey_distance (
      survey, plug_pair_top (pair, PLUG_LEFT), plug_pair_top (pair, PLUG_RIGHT));

  return ratio_deviation (left, right, 1, 0.12) +
      (kind == PLUG_ARMS ? ratio_deviation (width, left + right, 0.33, 0.5)
                         : ratio_deviation (width, left + right, 0.12, 0.6)) +
      (limb_misfit (survey, pair, PLUG_LEFT, kind) + limb_misfit (survey, pair, PLUG_RIGHT, kind)) /
      2;
}

static PlugVec
get_middle (const PlugSurvey *survey, const PlugPair *pair, guint pose)
{
  return plug_vec_mix (plug_survey_place (survey, pose, plug_pair_top (pair, PLUG_LEFT)),
      plug_survey_place (survey, pose, plug_pair_top (pair, PLUG_RIGHT)), 0.5);
}

/* The mean direction from the top of the limbs to their ends. It is short if they are spread. */
static PlugVec
get_hang (const PlugSurvey *survey, const PlugPair *pair, guint pose)
{
  const int *left = pair->limbs[PLUG_LEFT], *right = pair->limbs[PLUG_RIGHT];

  return plug_vec_mix (plug_survey_direction (survey, pose, left[0], left[PLUG_LIMB_END]),
      plug_survey_direction (survey, pose, right[0], right[PLUG_LIMB_END]), 0.5);
}

PlugVec
plug_pair_get_left (const PlugSurvey *survey, const PlugPair *pair, guint pose)
{
  return plug_survey_direction (
      survey, pose, plug_pair_top (pair, PLUG_RIGHT), plug_pair_top (pair, PLUG_LEFT));
}

PlugVec
plug_anatomy_get_up (const PlugSurvey *survey, const PlugAnatomy *anatomy, guint pose)
{
  const PlugPair *legs = &anatomy->pairs[PLUG_LEGS], *arms = &anatomy->pairs[PLUG_ARMS];

  if (!plug_pair_is_whole (legs))
    return (PlugVec){ 0, 1, 0 };
  if (!plug_pair_is_whole (arms))
    return plug_vec_normalize (plug_vec_scale (get_hang (survey, legs, pose), -1));
  return plug_vec_direction (get_middle (survey, legs, pose), get_middle (survey, arms, pose));
}

/* How much longer than a straight line the way through the tree is. Between the legs of one figure
 * and the arms of another, it goes by the root. */
static double
measure_detour (const PlugSurvey *survey, int pelvis, int chest)
{
  int top = plug_survey_find_fork (survey, pelvis, chest);

  if (top == PLUG_NONE)
    return 0;
  return plug_survey_distance (survey, pelvis, top) + plug_survey_distance (survey, top, chest) -
      plug_survey_distance (survey, pelvis, chest);
}

double
plug_anatomy_misfit (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  const PlugPair *legs = &anatomy->pairs[PLUG_LEGS], *arms = &anatomy->pairs[PLUG_ARMS];
  double leg = plug_pair_length (survey, legs);
  double trunk = plug_survey_distance_of_middles (survey, plug_pair_top (legs, PLUG_LEFT),
      plug_pair_top (legs, PLUG_RIGHT), plug_pair_top (arms, PLUG_LEFT),
      plug_pair_top (arms, PLUG_RIGHT));
  int pelvis = plug_pair_find_fork (survey, legs), chest = plug_pair_find_fork (survey, arms);
  double posture = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++) {
    PlugVec up = plug_anatomy_get_up (survey, anatomy, pose);
    PlugVec hang = get_hang (survey, legs, pose);
    PlugVec hips = plug_pair_get_left (survey, legs, pose),
            shoulders = plug_pair_get_left (survey, arms, pose);

    posture += deviation (1 - fabs (plug_vec_dot (hips, shoulders)), 0.25) +
        deviation (plug_vec_dot (hips, up), 0.3) + deviation (plug_vec_dot (shoulders, up), 0.3);
    /* People mostly have their legs stretched out below them, and their heads up. */
    posture += 2 * (1 + plug_vec_dot (hang, up)) + (1 - up.y);
    /* "Legs" that point opposite ways are the arms of a T-pose. */
    posture += deviation (MAX (0.6 - plug_vec_length (hang), 0), 0.2);
  }
  /* Few rigs hang from the head. */
  return posture / survey->n_poses + 2 * plug_survey_carries (survey, chest, pelvis) +
      (leg > 0 ? MIN (deviation (measure_detour (survey, pelvis, chest), 0.4 * leg), 6) : 0) +
      ratio_deviation (trunk, leg, 0.6, 0.45) +
      ratio_deviation (plug_pair_length (survey, arms), leg, 0.68, 0.3);
}

static gboolean
is_on_all_fours (const PlugSurvey *survey, const PlugAnatomy *anatomy, guint pose)
{
  PlugVec up = plug_anatomy_get_up (survey, anatomy, pose);
  PlugVec legs = get_hang (survey, &anatomy->pairs[PLUG_LEGS], pose);
  PlugVec arms = get_hang (survey, &anatomy->pairs[PLUG_ARMS], pose);

  return up.y < 0.7 && fabs (plug_vec_dot (legs, up)) < 0.75 && plug_vec_dot (legs, arms) > 0.3;
}

static gboolean
has_tail (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  int pelvis = plug_pair_find_fork (survey, &anatomy->pairs[PLUG_LEGS]);

  if (pelvis == PLUG_NONE)
    return FALSE;
  PLUG_FOR_CHILDREN (child, survey, pelvis) {
    gboolean has_limb = FALSE;

    for (int limb = 0; limb < 4; limb++)
      has_limb |= plug_survey_carries (survey, child, anatomy->pairs[limb / 2].limbs[limb % 2][0]);
    if (!has_limb && survey->nodes[child].height > 0)
      return TRUE;
  }
  return FALSE;
}

/* Five fingers, and longer than a paw's. */
static gboolean
has_human_hands (const PlugSurvey *survey, const PlugPair *arms)
{
  int hand = arms->limbs[PLUG_LEFT][PLUG_LIMB_END], fingers[5];

  return plug_survey_list_joints (survey, hand, fingers, 5) == 5 &&
      survey->nodes[hand].reach > 0.25 * plug_pair_length (survey, arms);
}

/* A person may crawl through a whole take, so the rest pose or a tail has to agree. Some files have
 * no other rest pose than their first frame, and then the hands decide. */
gboolean
plug_anatomy_is_quadruped (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  const PlugPair *legs = &anatomy->pairs[PLUG_LEGS];
  guint rest = survey->n_poses, n_down = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++)
    n_down += is_on_all_fours (survey, anatomy, pose);
  if (n_down <= survey->n_poses / 2)
    return FALSE;
  if (has_tail (survey, anatomy))
    return plug_vec_dot (
               get_hang (survey, legs, rest), plug_anatomy_get_up (survey, anatomy, rest)) > -0.8;
  return is_on_all_fours (survey, anatomy, rest) &&
      !has_human_hands (survey, &anatomy->pairs[PLUG_ARMS]);
}
