/* The 55 bones of a humanoid, which VRM and Unity share.
 *
 * In the T-pose a humanoid stands along Y and faces +Z, with its left arm along +X, palms down. */
#pragma once

#include <glib.h>

/* Parents come before their children. */
typedef enum {
  PLUG_BONE_HIPS,
  PLUG_BONE_SPINE,
  PLUG_BONE_CHEST,
  PLUG_BONE_UPPER_CHEST,
  PLUG_BONE_NECK,
  PLUG_BONE_HEAD,
  PLUG_BONE_JAW,

  /* These are the left side's. plug_bone_on_side() gives the right's. */
  PLUG_BONE_EYE,
  PLUG_BONE_UPPER_LEG,
  PLUG_BONE_LOWER_LEG,
  PLUG_BONE_FOOT,
  PLUG_BONE_TOES,
  PLUG_BONE_SHOULDER, /* the collar bone */
  PLUG_BONE_UPPER_ARM,
  PLUG_BONE_LOWER_ARM,
  PLUG_BONE_HAND,
  /* Each finger is three bones, from the hand outwards. */
  PLUG_BONE_THUMB,
  PLUG_BONE_INDEX = PLUG_BONE_THUMB + 3,
  PLUG_BONE_MIDDLE = PLUG_BONE_INDEX + 3,
  PLUG_BONE_RING = PLUG_BONE_MIDDLE + 3,
  PLUG_BONE_LITTLE = PLUG_BONE_RING + 3,

  PLUG_BONES_PER_SIDE = PLUG_BONE_LITTLE + 3 - PLUG_BONE_EYE,
  PLUG_N_BONES = PLUG_BONE_EYE + 2 * PLUG_BONES_PER_SIDE,
} PlugBone;

/* The humanoid's own. */
enum {
  PLUG_LEFT,
  PLUG_RIGHT
};

typedef struct {
  const char *name;       /* VRM 1.0's, as "leftThumbMetacarpal" */
  const char *unity_name; /* as "LeftThumbProximal"; VRM 0.x's is this with a small first letter */
  int parent;             /* or -1 */
  gboolean is_required;   /* by VRM 1.0 */
} PlugBoneInfo;

extern const PlugBoneInfo plug_bones[PLUG_N_BONES];

static inline int
plug_bone_on_side (int left_bone, int side)
{
  return left_bone + side * PLUG_BONES_PER_SIDE;
}

/* A bone of the trunk counts as on the left. */
static inline int
plug_bone_get_side (int bone)
{
  return bone >= PLUG_BONE_EYE + PLUG_BONES_PER_SIDE ? PLUG_RIGHT : PLUG_LEFT;
}

/* The left twin of a bone on the right, or else @bone. */
static inline int
plug_bone_get_kind (int bone)
{
  return bone - plug_bone_get_side (bone) * PLUG_BONES_PER_SIDE;
}

/* These ignore letter case, and return -1 for any other name. */
int plug_bone_from_name (const char *name);
int plug_bone_from_unity_name (const char *name);
