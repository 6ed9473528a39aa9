/* The steps of finding a humanoid. Its limbs come first, and all else is found around them.
 * Nodes are numbered as in the survey. */
#pragma once

#include "rig/bone-map.h"
#include "rig/find/survey.h"

enum {
  PLUG_LEGS,
  PLUG_ARMS
};

/* The upper leg, lower leg and foot, or the like of an arm. */
enum {
  PLUG_LIMB_UPPER,
  PLUG_LIMB_LOWER,
  PLUG_LIMB_END,
  PLUG_LIMB_JOINTS
};

/* Two legs or two arms. A limb that is missing has PLUG_NONE for each joint. */
typedef struct {
  int limbs[2][PLUG_LIMB_JOINTS]; /* by side */
} PlugPair;

/* The limbs that a figure is taken to have. */
typedef struct {
  PlugPair pairs[2];     /* the legs and the arms */
  gboolean is_named;     /* its names can be trusted */
  gboolean is_corrected; /* but the shape overruled or added a pair */
} PlugAnatomy;

/* clang-format off */
#define PLUG_NO_PAIR ((PlugPair){ { { PLUG_NONE, PLUG_NONE, PLUG_NONE }, { PLUG_NONE, PLUG_NONE, PLUG_NONE } } })
/* clang-format on */

static inline int
plug_limb_bone (int kind, int side, int joint)
{
  return plug_bone_on_side (kind == PLUG_LEGS ? PLUG_BONE_UPPER_LEG : PLUG_BONE_UPPER_ARM, side) +
      joint;
}

static inline int
plug_pair_top (const PlugPair *pair, int side)
{
  return pair->limbs[side][PLUG_LIMB_UPPER];
}

static inline gboolean
plug_pair_is_whole (const PlugPair *pair)
{
  return plug_pair_top (pair, PLUG_LEFT) != PLUG_NONE &&
      plug_pair_top (pair, PLUG_RIGHT) != PLUG_NONE;
}

/* The legs if it has both, or else the arms. */
static inline const PlugPair *
plug_anatomy_get_pair (const PlugAnatomy *anatomy)
{
  return &anatomy->pairs[plug_pair_is_whole (&anatomy->pairs[PLUG_LEGS]) ? PLUG_LEGS : PLUG_ARMS];
}

static inline gboolean
plug_anatomy_is_whole (const PlugAnatomy *anatomy)
{
  return plug_pair_is_whole (&anatomy->pairs[PLUG_LEGS]) &&
      plug_pair_is_whole (&anatomy->pairs[PLUG_ARMS]);
}

static inline gboolean
plug_anatomy_has_pair (const PlugAnatomy *anatomy)
{
  return plug_pair_is_whole (plug_anatomy_get_pair (anatomy));
}

/* by-name.c and by-shape.c: the limbs that each finds, which may be none. The second leaves their
 * sides to chance. */
PlugAnatomy plug_anatomy_find_by_name (const PlugSurvey *survey);
PlugAnatomy plug_anatomy_find_by_shape (const PlugSurvey *survey);

/* reconcile.c: the better of those two, with its sides settled. */
PlugAnatomy plug_anatomy_find (const PlugSurvey *survey);

/* proportions.c. Each needs whole pairs. A misfit says how unlike a human's the proportions are:
 * it is a sum of squared deviations, less a little for hands and feet, so about 0 is ordinary. */
int plug_pair_find_fork (const PlugSurvey *survey, const PlugPair *pair);
double plug_pair_length (const PlugSurvey *survey, const PlugPair *pair);
PlugVec plug_pair_get_left (const PlugSurvey *survey, const PlugPair *pair, guint pose);
double plug_pair_misfit (const PlugSurvey *survey, const PlugPair *pair, int kind);
/* Of the trunk, and of the two pairs against each other. */
double plug_anatomy_misfit (const PlugSurvey *survey, const PlugAnatomy *anatomy);
gboolean plug_anatomy_is_quadruped (const PlugSurvey *survey, const PlugAnatomy *anatomy);
/* From the hips to the shoulders, as a unit vector. One whole pair is enough. */
PlugVec plug_anatomy_get_up (const PlugSurvey *survey, const PlugAnatomy *anatomy, guint pose);

/* sides.c */
void plug_pair_swap_sides (PlugPair *pair);
void plug_anatomy_settle_sides (const PlugSurvey *survey, PlugAnatomy *anatomy);

/* These add to a @map that has the limbs: spine.c the hips, spine, neck and head, and then
 * extremities.c the collars, toes, eyes and jaw, and fingers.c the fingers. */
void plug_anatomy_map_trunk (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, PlugBoneMap *map);
void plug_anatomy_map_extremities (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, PlugBoneMap *map);
void plug_anatomy_map_fingers (
    const PlugSurvey *survey, const PlugAnatomy *anatomy, int side, PlugBoneMap *map);
