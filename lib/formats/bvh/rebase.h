/* A rest pose in BVH is offsets and nothing else. This restates a skeleton that needs more, and
 * leaves each joint where it is in the world.
 *
 * Any skeleton has its rest scale, such as an armature's 0.01, multiplied into the offsets. That of
 * a character also gets the hips as its one root, and its rest pose where all angles are 0. */
#pragma once

#include "model/pose.h"

typedef struct {
  PlugHeader *header; /* of the result */

  /* Private. */
  PlugPose *pose;      /* of the source */
  float *frame;        /* of the result */
  int *sources;        /* for a character: by node of the result, that of the source */
  PlugAffine *unrests; /* and by the same, the inverse of its rest pose in the world */
  PlugQuat *turns;     /* likewise, room for its turn from rest */
  double *scales;      /* for others: by node, the scale in the world that it no longer has */
} PlugBvhRebaser;

/* NULL if @source needs no change. */
PlugBvhRebaser *plug_bvh_rebaser_new (PlugHeader *source);
void plug_bvh_rebaser_free (PlugBvhRebaser *rebaser);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugBvhRebaser, plug_bvh_rebaser_free)

/* The result lasts until the next call. */
const float *plug_bvh_rebaser_apply (PlugBvhRebaser *rebaser, const float *frame);
