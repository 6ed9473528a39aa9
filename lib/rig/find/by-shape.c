/* Finding limbs with no names. Wherever the rig forks, two branches that mirror each other are
 * followed down together, and the three joints that make the best limb are chosen. The two such
 * pairs that make the best body are the legs and arms. */
#include "rig/find/anatomy.h"

#define MAX_BRANCHES 16 /* at one joint */
#define MAX_CHAIN 12    /* joints from the fork down */
#define MAX_INSIDE 3    /* twist joints in one segment */
#define MAX_TWINS 64

/* Misfits past these are no limbs, or no body. One pair alone has less to show, so must fit well.
 */
#define MAX_PAIR_MISFIT 14
#define MAX_FIGURE_MISFIT 22
#define MAX_LONE_MISFIT 3

#define INSIDE_MISFIT 0.6 /* for each joint taken to be a twist joint */
#define SIZE_WEIGHT 5     /* makes limbs win over fingers, hair and skirts */
#define HAIR_MARGIN 6     /* by how much long hair can outdo the arms below it */

/* Two branches that mirror each other. */
typedef struct {
  int chains[2][MAX_CHAIN];
  int length;
  double span;

  /* The best that they make as legs, and as arms. */
  PlugPair pairs[2];
  double misfits[2];
} Twins;

typedef struct {
  Twins twins[MAX_TWINS]; /* the longest first */
  guint n_twins;
} TwinList;

static gboolean
are_alike (const PlugSurvey *survey, int a, int b)
{
  const PlugSurveyNode *first = &survey->nodes[a], *second = &survey->nodes[b];

  return !first->is_taken && !second->is_taken &&
      fabs (first->length - second->length) <=
      0.2 * MAX (first->length, second->length) + 0.03 * MIN (first->reach, second->reach);
}

/* A prop in one hand has no twin, and a sleeve has fewer nodes than a hand. */
static double
weigh_twins (const PlugSurvey *survey, int a, int b)
{
  const PlugSurveyNode *first = &survey->nodes[a], *second = &survey->nodes[b];
  double weight = MIN (first->length + first->reach, second->length + second->reach) *
      sqrt (MIN (first->end - a, second->end - b));

  return first->name.flags & PLUG_NAME_ACCESSORY ? weight / 4 : weight;
}

static gboolean
step_down (const PlugSurvey *survey, int *a, int *b)
{
  int firsts[MAX_BRANCHES], seconds[MAX_BRANCHES];
  guint n_firsts = plug_survey_list_joints (survey, *a, firsts, MAX_BRANCHES);
  guint n_seconds = plug_survey_list_joints (survey, *b, seconds, MAX_BRANCHES);
  double best = 0;

  for (guint i = 0; i < n_firsts; i++) {
    for (guint j = 0; j < n_seconds; j++) {
      double weight = weigh_twins (survey, firsts[i], seconds[j]);

      if (weight > best && are_alike (survey, firsts[i], seconds[j])) {
        best = weight;
        *a = firsts[i];
        *b = seconds[j];
      }
    }
  }
  return best > 0;
}

static void
add_twins (const PlugSurvey *survey, int a, int b, TwinList *list)
{
  Twins twins = { .length = 0 };

  do {
    twins.span += twins.length > 0 ? survey->nodes[a].length : 0;
    twins.chains[0][twins.length] = a;
    twins.chains[1][twins.length++] = b;
  } while (twins.length < MAX_CHAIN && step_down (survey, &a, &b));
  if (twins.length < PLUG_LIMB_JOINTS)
    return;

  guint at = list->n_twins;

  for (; at > 0 && list->twins[at - 1].span < twins.span; at--) {
    if (at < MAX_TWINS)
      list->twins[at] = list->twins[at - 1];
  }
  if (at < MAX_TWINS)
    list->twins[at] = twins;
  list->n_twins = MIN (list->n_twins + 1, MAX_TWINS);
}

static void
list_twins (const PlugSurvey *survey, TwinList *list)
{
  for (int fork = 0; fork < survey->n_nodes; fork++) {
    int branches[MAX_BRANCHES];

    if (survey->nodes[fork].joint != fork || survey->nodes[fork].height < PLUG_LIMB_JOINTS)
      continue;

    guint n_branches = plug_survey_list_joints (survey, fork, branches, MAX_BRANCHES);

    for (guint i = 0; i < n_branches; i++) {
      for (guint j = i + 1; j < n_branches; j++) {
        gboolean has_room = list->n_twins < MAX_TWINS ||
            survey->nodes[branches[j]].reach > list->twins[MAX_TWINS - 1].span;

        if (has_room && are_alike (survey, branches[i], branches[j]))
          add_twins (survey, branches[i], branches[j], list);
      }
    }
  }
}

/* Whether the joints between @from and @to lie on the line through them, in every pose. */
static gboolean
is_straight (const PlugSurvey *survey, const Twins *twins, int from, int to)
{
  for (guint i = 0; to > from + 1 && i < 2 * survey->n_poses; i++) {
    const int *chain = twins->chains[i % 2];
    PlugVec line = plug_survey_direction (survey, i / 2, chain[from], chain[to]);

    for (int at = from; at < to; at++) {
      if (plug_vec_dot (line, plug_survey_direction (survey, i / 2, chain[at], chain[at + 1])) <
          0.96)
        return FALSE;
    }
  }
  return TRUE;
}

/* Of the nodes that make the joint at @at, the first that could be animated as a bone. */
static int
choose_node (const PlugSurvey *survey, const Twins *twins, int side, int at)
{
  int joint = twins->chains[side][at], chosen = joint;

  if (at + 1 == twins->length)
    return joint;
  for (int node = survey->nodes[twins->chains[side][at + 1]].parent; node >= joint;
       node = survey->nodes[node].parent) {
    if (survey->nodes[node].turns && plug_survey_may_be_bone (survey, node))
      chosen = node;
  }
  return chosen;
}

static void
try_limbs (const PlugSurvey *survey, Twins *twins, const int at[PLUG_LIMB_JOINTS])
{
  double doubt = INSIDE_MISFIT * (at[PLUG_LIMB_END] - at[PLUG_LIMB_UPPER] - 2);
  int n_accessories = 0;
  PlugPair pair;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    for (int joint = 0; joint < PLUG_LIMB_JOINTS; joint++) {
      pair.limbs[side][joint] = choose_node (survey, twins, side, at[joint]);
      doubt += 0.25 * !plug_survey_may_be_bone (survey, pair.limbs[side][joint]);
      n_accessories += !!(survey->nodes[pair.limbs[side][joint]].name.flags & PLUG_NAME_ACCESSORY);
    }
  }
  /* Even where names have failed, they are believed about wings and hair. */
  if (n_accessories > PLUG_LIMB_JOINTS)
    return;
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    double misfit = doubt + plug_pair_misfit (survey, &pair, kind);

    if (misfit < twins->misfits[kind]) {
      twins->misfits[kind] = misfit;
      twins->pairs[kind] = pair;
    }
  }
}

static void
fit_limbs (const PlugSurvey *survey, Twins *twins)
{
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    twins->pairs[kind] = PLUG_NO_PAIR;
    twins->misfits[kind] = MAX_PAIR_MISFIT;
  }
  for (int lower = 1; lower + 1 < twins->length; lower++) {
    for (int upper = MAX (lower - 1 - MAX_INSIDE, 0); upper < lower; upper++) {
      if (!is_straight (survey, twins, upper, lower))
        continue;
      for (int end = lower + 1; end < MIN (twins->length, lower + 2 + MAX_INSIDE); end++) {
        if (is_straight (survey, twins, lower, end))
          try_limbs (survey, twins, (int[]){ upper, lower, end });
      }
    }
  }
}

/* Whether @legs and @arms are four branches of one tree, which fork at two joints. */
static gboolean
make_a_body (const PlugSurvey *survey, const Twins *legs, const Twins *arms)
{
  int pelvis = survey->nodes[survey->nodes[legs->chains[0][0]].parent].joint;
  int chest = survey->nodes[survey->nodes[arms->chains[0][0]].parent].joint;

  for (int i = 0; i < 4; i++) {
    if (plug_survey_in_line (survey, legs->chains[i / 2][0], arms->chains[i % 2][0]))
      return FALSE;
  }
  return pelvis != chest && plug_survey_find_fork (survey, pelvis, chest) != PLUG_NONE;
}

/* Lower is better. It is infinite if they make no body. */
static double
rate_body (const PlugSurvey *survey, const Twins *legs, const Twins *arms)
{
  PlugAnatomy anatomy = { .pairs = { legs->pairs[PLUG_LEGS], arms->pairs[PLUG_ARMS] } };

  if (!plug_anatomy_is_whole (&anatomy) || !make_a_body (survey, legs, arms))
    return INFINITY;

  double misfit =
      legs->misfits[PLUG_LEGS] + arms->misfits[PLUG_ARMS] + plug_anatomy_misfit (survey, &anatomy);
  double size = 2 * plug_pair_length (survey, &anatomy.pairs[PLUG_LEGS]) +
      plug_pair_length (survey, &anatomy.pairs[PLUG_ARMS]);

  /* An animal is found too, or half of it might pass for half a humanoid. */
  return misfit < MAX_FIGURE_MISFIT || plug_anatomy_is_quadruped (survey, &anatomy)
      ? misfit - SIZE_WEIGHT * log (size)
      : INFINITY;
}

/* Whether @pair forks from a joint that @arms' chest carries, higher than their shoulders. */
static gboolean
hangs_from_head (
    const PlugSurvey *survey, const PlugPair *pair, const PlugPair *legs, const PlugPair *arms)
{
  int head = plug_pair_find_fork (survey, pair), chest = plug_pair_find_fork (survey, arms);
  int left_hip = plug_pair_top (legs, PLUG_LEFT), right_hip = plug_pair_top (legs, PLUG_RIGHT);

  return head != chest && plug_survey_carries (survey, chest, head) &&
      plug_survey_distance_of_middles (survey, head, head, left_hip, right_hip) >
      plug_survey_distance_of_middles (survey, plug_pair_top (arms, PLUG_LEFT),
          plug_pair_top (arms, PLUG_RIGHT), left_hip, right_hip);
}

/* Two long tails of hair can have better proportions than a stylised figure's @arms. */
static const Twins *
look_below_hair (
    const PlugSurvey *survey, const TwinList *list, const Twins *legs, const Twins *arms)
{
  double best_rating = rate_body (survey, legs, arms) + HAIR_MARGIN;
  const Twins *best = arms;

  for (const Twins *other = list->twins; other < list->twins + list->n_twins; other++) {
    double rating = rate_body (survey, legs, other);

    if (rating < best_rating &&
        hangs_from_head (
            survey, &arms->pairs[PLUG_ARMS], &legs->pairs[PLUG_LEGS], &other->pairs[PLUG_ARMS])) {
      best = other;
      best_rating = rating;
    }
  }
  return best;
}

static gboolean
find_whole (const PlugSurvey *survey, const TwinList *list, PlugAnatomy *anatomy)
{
  const Twins *best_legs = NULL, *best_arms = NULL;
  double best_rating = INFINITY;

  for (const Twins *legs = list->twins; legs < list->twins + list->n_twins; legs++) {
    for (const Twins *arms = list->twins; arms < list->twins + list->n_twins; arms++) {
      double rating = rate_body (survey, legs, arms);

      if (rating < best_rating) {
        best_legs = legs;
        best_arms = arms;
        best_rating = rating;
      }
    }
  }
  if (best_legs == NULL)
    return FALSE;
  anatomy->pairs[PLUG_LEGS] = best_legs->pairs[PLUG_LEGS];
  anatomy->pairs[PLUG_ARMS] =
      look_below_hair (survey, list, best_legs, best_arms)->pairs[PLUG_ARMS];
  return TRUE;
}

/* Legs hang down side by side. Arms start side by side, above a trunk. */
static gboolean
is_upright (const PlugSurvey *survey, const PlugPair *pair, int kind, guint pose)
{
  const int *limb = pair->limbs[PLUG_LEFT];
  int fork = plug_pair_find_fork (survey, pair);
  int low =
      kind == PLUG_ARMS ? survey->nodes[survey->nodes[fork].joint].parent : limb[PLUG_LIMB_END];
  int high = kind == PLUG_ARMS ? fork : limb[PLUG_LIMB_UPPER];

  return low != PLUG_NONE && plug_survey_direction (survey, pose, low, high).y > 0.7 &&
      fabs (plug_pair_get_left (survey, pair, pose).y) < 0.4;
}

/* At rest, or in most poses. */
static gboolean
stands_as (const PlugSurvey *survey, const PlugPair *pair, int kind)
{
  guint n_upright = 0;

  for (guint pose = 0; pose < survey->n_poses; pose++)
    n_upright += is_upright (survey, pair, kind, pose);
  return n_upright > survey->n_poses / 2 || is_upright (survey, pair, kind, survey->n_poses);
}

/* Half a body is the only pair of its size in the rig, which the fingers of a hand are not. */
static void
find_half (const PlugSurvey *survey, const TwinList *list, PlugAnatomy *anatomy)
{
  const Twins *twins = &list->twins[0];

  if (list->n_twins == 0 ||
      (list->n_twins > 1 && twins[1].span > twins->span / 2 &&
          twins[1].misfits[PLUG_LEGS] < MAX_LONE_MISFIT))
    return;

  int kind = twins->misfits[PLUG_ARMS] < twins->misfits[PLUG_LEGS] ? PLUG_ARMS : PLUG_LEGS;

  if (twins->misfits[kind] < MAX_LONE_MISFIT && stands_as (survey, &twins->pairs[kind], kind) &&
      survey->nodes[plug_pair_top (&twins->pairs[kind], PLUG_LEFT)].turns)
    anatomy->pairs[kind] = twins->pairs[kind];
}

PlugAnatomy
plug_anatomy_find_by_shape (const PlugSurvey *survey)
{
  PlugAnatomy anatomy = { .pairs = { PLUG_NO_PAIR, PLUG_NO_PAIR } };
  g_autofree TwinList *list = g_new0 (TwinList, 1);

  list_twins (survey, list);
  for (guint i = 0; i < list->n_twins; i++)
    fit_limbs (survey, &list->twins[i]);
  if (!find_whole (survey, list, &anatomy))
    find_half (survey, list, &anatomy);
  return anatomy;
}
