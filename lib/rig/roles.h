/* What each node of a header is in a picture. A humanoid is drawn by its map, and any other
 * skeleton by its hierarchy and names. */
#pragma once

#include "model/pose.h"

typedef enum {
  PLUG_ROLE_OBJECT, /* a point that is in no skeleton */
  PLUG_ROLE_HIDDEN, /* only places, controls or dresses a skeleton */
  PLUG_ROLE_BASE,   /* the joint from which a skeleton hangs */
  PLUG_ROLE_BONE,   /* the far end of a bone */
} PlugRole;

typedef struct {
  PlugRole role;
  int from; /* the node at a bone's near end */
  int side; /* PLUG_LEFT, PLUG_RIGHT or PLUG_NONE */
  gboolean is_head;
  gboolean is_ankle; /* of a foot that has no toes */
  PlugVec towards;   /* the top of that head or the tip of that foot, in the node's own space */
} PlugNodeRole;

/* One for each node, judged by @pose, which has been updated to @frame. Free with g_free(). */
PlugNodeRole *plug_roles_find (const PlugPose *pose, const float *frame);
