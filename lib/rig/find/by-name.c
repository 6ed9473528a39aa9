/* Finding limbs by the names of their joints. */
#include "rig/find/anatomy.h"

#define MAX_LIMBS 64 /* of one kind and side */
#define MAX_CLIMB 32 /* nodes from a hand up to its shoulder */
#define MAX_LOOSE_ENDS 4
#define MAX_STRETCH 0.2
#define MAX_LOOSE_MISFIT 12

/* What each joint of a leg or arm may be called, the likeliest first. */
static const PlugPart PARTS[2][PLUG_LIMB_JOINTS][4] = {
  [PLUG_LEGS] = { { PLUG_PART_THIGH, PLUG_PART_LEG, PLUG_PART_HIP },
      { PLUG_PART_SHIN, PLUG_PART_LEG }, { PLUG_PART_FOOT } },
  [PLUG_ARMS] = { { PLUG_PART_UPPER_ARM, PLUG_PART_SHOULDER }, { PLUG_PART_FOREARM },
      { PLUG_PART_HAND } },
};

typedef struct {
  int joints[PLUG_LIMB_JOINTS];
} Limb;

typedef struct {
  Limb limbs[MAX_LIMBS];
  guint n_limbs;
} Limbs;

/* A bone may be cut into several nodes of one name, and begins at the highest. But a "hip" or
 * "shoulder" above another is a link to the trunk. */
static int
find_above (const PlugSurvey *survey, int from, PlugPart part, int side)
{
  int found = PLUG_NONE, node = survey->nodes[from].parent;

  for (guint i = 0; i < MAX_CLIMB && node != PLUG_NONE; i++, node = survey->nodes[node].parent) {
    if (!plug_survey_is_named (survey, node, part, side) ||
        plug_survey_deforms (survey, node) != plug_survey_deforms (survey, from))
      continue;
    if (part == PLUG_PART_HIP || part == PLUG_PART_SHOULDER)
      return node;
    if (found == PLUG_NONE ||
        survey->nodes[node].name.n_unknown <= survey->nodes[found].name.n_unknown)
      found = node;
  }
  return found;
}

/* For rigs that are not parented as a body, such as one whose feet hang from the root. */
static int
find_elsewhere (const PlugSurvey *survey, int from, PlugPart part, int side)
{
  int found = PLUG_NONE;

  for (int node = 0; node < survey->n_nodes; node++) {
    if (plug_survey_is_named (survey, node, part, side) &&
        !plug_survey_carries (survey, from, node) && !plug_survey_carries (survey, found, node) &&
        plug_survey_deforms (survey, node) == plug_survey_deforms (survey, from) &&
        (found == PLUG_NONE || ABS (node - from) < ABS (found - from)) &&
        plug_survey_stretch (survey, node, from) < MAX_STRETCH)
      found = node;
  }
  return found;
}

static gboolean
trace_limb (const PlugSurvey *survey, int kind, int side, gboolean may_jump, Limb *limb)
{
  for (int joint = PLUG_LIMB_LOWER; joint >= PLUG_LIMB_UPPER; joint--) {
    const PlugPart *parts = PARTS[kind][joint];
    int from = limb->joints[joint + 1], found = PLUG_NONE;

    for (guint i = 0; found == PLUG_NONE && parts[i] != PLUG_PART_NONE; i++)
      found = find_above (survey, from, parts[i], side);
    for (guint i = 0; may_jump && found == PLUG_NONE && parts[i] != PLUG_PART_NONE; i++)
      found = find_elsewhere (survey, from, parts[i], side);
    if (found == PLUG_NONE)
      return FALSE;
    limb->joints[joint] = found;
  }
  return TRUE;
}

static void
list_limbs (const PlugSurvey *survey, int kind, int side, gboolean may_jump, Limbs *found)
{
  PlugPart end_part = PARTS[kind][PLUG_LIMB_END][0];
  guint n_ends = 0;

  for (int node = 0; node < survey->n_nodes && found->n_limbs < MAX_LIMBS; node++) {
    Limb limb = { .joints[PLUG_LIMB_END] = node };

    if (!plug_survey_is_named (survey, node, end_part, side) ||
        find_above (survey, node, end_part, side) != PLUG_NONE)
      continue;
    if (may_jump && ++n_ends > MAX_LOOSE_ENDS)
      return;
    if (trace_limb (survey, kind, side, may_jump, &limb))
      found->limbs[found->n_limbs++] = limb;
  }
}

/* Of several copies of a limb, the best is animated and moves the skin. After that it is close in
 * the tree to @anchor, which is a limb already chosen or PLUG_NONE, and has the plainest names. */
static double
rate_limb (const PlugSurvey *survey, const Limb *limb, int anchor)
{
  int top = limb->joints[PLUG_LIMB_UPPER];
  double rating = 2000 * survey->nodes[top].turns + 1000 * plug_survey_deforms (survey, top);

  for (int joint = 0; joint < PLUG_LIMB_JOINTS; joint++)
    rating -= survey->nodes[limb->joints[joint]].name.n_unknown;
  if (anchor == PLUG_NONE)
    return rating;

  int fork = plug_survey_find_fork (survey, top, anchor);

  return rating + (fork != PLUG_NONE ? 100.0 * (survey->nodes[fork].depth + 1) : 0) -
      (double) ABS (top - anchor) / survey->n_nodes;
}

PlugAnatomy
plug_anatomy_find_by_name (const PlugSurvey *survey)
{
  PlugAnatomy anatomy = { .pairs = { PLUG_NO_PAIR, PLUG_NO_PAIR }, .is_named = TRUE };
  int anchor = PLUG_NONE;

  for (int kind = PLUG_LEGS; kind <= PLUG_ARMS; kind++) {
    PlugPair *pair = &anatomy.pairs[kind];
    gboolean is_loose = FALSE;

    for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
      Limbs found = { .n_limbs = 0 };
      const Limb *best = NULL;
      double best_rating = -INFINITY;

      list_limbs (survey, kind, side, FALSE, &found);
      if (found.n_limbs == 0) {
        list_limbs (survey, kind, side, TRUE, &found);
        is_loose |= found.n_limbs > 0;
      }
      for (guint i = 0; i < found.n_limbs; i++) {
        double rating = rate_limb (survey, &found.limbs[i], anchor);

        if (rating > best_rating) {
          best = &found.limbs[i];
          best_rating = rating;
        }
      }
      if (best == NULL)
        continue;
      memcpy (pair->limbs[side], best->joints, sizeof best->joints);
      if (anchor == PLUG_NONE)
        anchor = best->joints[PLUG_LIMB_UPPER];
    }
    /* With no hierarchy to bear the names out, the proportions have to. */
    if (is_loose &&
        !(plug_pair_is_whole (pair) && plug_pair_misfit (survey, pair, kind) < MAX_LOOSE_MISFIT))
      *pair = PLUG_NO_PAIR;
  }
  return anatomy;
}
