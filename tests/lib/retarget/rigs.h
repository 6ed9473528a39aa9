/* Humanoid rigs of many builds and conventions, which all play one known dance. */
#pragma once

#include "model/clip.h"
#include "model/space.h"
#include "retarget/retargeter.h"
#include "suite.h"

#define RIG_RATE 50

typedef enum {
  REST_T,
  REST_A,
  REST_ARMS_DOWN,
  REST_HEAP, /* every limb lies along its node's Y, and no node has a rotation */
} Rest;

typedef struct {
  Rest rest;
  guint32 seed;         /* if not 0, nodes have random axes, which are coordinate axes in a heap */
  double size;          /* 0 stands for 1 */
  double thigh_share;   /* of the leg's length; 0 stands for half */
  gboolean is_mirrored; /* the root has a negative scale */
  gboolean has_loose_feet; /* they hang from the root */
  gboolean has_face;       /* it has a tracker's angles of the head, which yaws by @head_yaw */
  double head_yaw;
} Build;

/* The bones that every rig has. It ends in -1. */
extern const int rig_bones[];

PlugHeader *rig_new_header (const Build *build);
PlugCharacter *rig_new_character (const Build *build);

/* The dance: how far @bone has turned from the T-pose at that time. Knees and elbows keep to their
 * hinges. */
PlugQuat dance_get_rotation (int bone, double seconds);

/* The dance, or else squats with both ankles fixed. */
PlugClip *rig_perform (const Build *build, PlugHeader *header, gboolean squats, guint n_frames);

/* Where @bone is in a frame of a rig of that @build, and how far it has turned from the T-pose. */
PlugVec rig_get_position (PlugHeader *header, const float *frame, int bone);
PlugQuat rig_get_rotation (const Build *build, PlugHeader *header, const float *frame, int bone);
