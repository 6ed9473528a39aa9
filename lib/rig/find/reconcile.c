/* Checking the limbs that names give against those that the shape gives. */
#include "rig/find/anatomy.h"

/* By how much the shape's limbs must fit better than the named ones, to overrule them. */
#define AGAINST_NAMES 6
/* The same, for limbs on other branches than the named ones. */
#define HOPELESS 20
/* The most misfit that a pair can have and still overrule names. */
#define ORDINARY 2

/* Whether two pairs lie along the same two branches. */
static gboolean
share_branches (const PlugSurvey *survey, const PlugPair *a, const PlugPair *b)
{
  int n_shared = 0;

  for (int i = 0; i < 4; i++) {
    n_shared += plug_survey_in_line (
        survey, a->limbs[i / 2][PLUG_LIMB_LOWER], b->limbs[i % 2][PLUG_LIMB_LOWER]);
  }
  return n_shared == 2;
}

static double
measure_misfit (const PlugSurvey *survey, const PlugAnatomy *anatomy)
{
  return plug_anatomy_misfit (survey, anatomy) +
      plug_pair_misfit (survey, &anatomy->pairs[PLUG_LEGS], PLUG_LEGS) +
      plug_pair_misfit (survey, &anatomy->pairs[PLUG_ARMS], PLUG_ARMS);
}

/* Whether the shape's @pair is ordinary, and has no twist joint or strand of hair for a bone. */
static gboolean
is_convincing (const PlugSurvey *survey, const PlugPair *pair, int kind)
{
  for (int i = 0; i < 2 * PLUG_LIMB_JOINTS; i++) {
    if (survey->nodes[pair->limbs[i % 2][i / 2]].name.flags &
        (PLUG_NAME_HELPER | PLUG_NAME_ACCESSORY))
      return FALSE;
  }
  return plug_pair_misfit (survey, pair, kind) < ORDINARY;
}

static double
measure_excess (const PlugSurvey *survey, const PlugPair *named, const PlugPair *shaped, int kind)
{
  return plug_pair_misfit (survey, named, kind) - MAX (plug_pair_misfit (survey, shaped, kind), 0);
}

/* Whether the names, which give at least one pair, are wrong about the whole of @shaped. */
static gboolean
names_are_wrong (const PlugSurvey *survey, const PlugAnatomy *named, const PlugAnatomy *shaped)
{
  int kind = plug_pair_is_whole (&named->pairs[PLUG_LEGS]) ? PLUG_LEGS : PLUG_ARMS;
  const PlugPair *pair = &named->pairs[kind];
  gboolean is_same = share_branches (survey, pair, &shaped->pairs[kind]);
  gboolean is_other = share_branches (survey, pair, &shaped->pairs[!kind]);

  /* An animal's front legs are often called arms, and its hind legs something else. */
  if (!plug_anatomy_is_whole (named) && plug_anatomy_is_quadruped (survey, shaped))
    return is_same || is_other;
  if (is_same || measure_misfit (survey, shaped) > 3 * ORDINARY)
    return FALSE;
  if (is_other && plug_anatomy_is_whole (named))
    return measure_misfit (survey, named) > MAX (measure_misfit (survey, shaped), 0) + HOPELESS;
  return measure_excess (survey, pair, &shaped->pairs[kind], kind) > HOPELESS;
}

/* Names stand unless the shape shows something much better in their place. */
static PlugAnatomy
reconcile (const PlugSurvey *survey, PlugAnatomy named, const PlugAnatomy *shaped)
{
  gboolean is_same[2];

  if (!plug_anatomy_has_pair (&named) ||
      (plug_anatomy_is_whole (shaped) && names_are_wrong (survey, &named, shaped)))
    return *shaped;
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++)
    is_same[kind] = share_branches (survey, &named.pairs[kind], &shaped->pairs[kind]);
  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    const PlugPair *other = &shaped->pairs[kind];
    PlugPair *pair = &named.pairs[kind];

    if (!plug_pair_is_whole (other))
      continue;
    if (plug_pair_is_whole (pair) ? is_convincing (survey, other, kind) &&
                measure_excess (survey, pair, other, kind) >
                    (is_same[kind] ? AGAINST_NAMES : HOPELESS)
                                  : is_same[!kind]) {
      *pair = *other;
      named.is_corrected = TRUE;
    }
  }
  return named;
}

PlugAnatomy
plug_anatomy_find (const PlugSurvey *survey)
{
  PlugAnatomy shaped = plug_anatomy_find_by_shape (survey);
  PlugAnatomy anatomy = reconcile (survey, plug_anatomy_find_by_name (survey), &shaped);

  plug_anatomy_settle_sides (survey, &anatomy);
  return anatomy;
}
