/* Bones with their shadows. Nearer ones are larger and brighter, and cover those behind. */
#pragma once

#include "camera.h"
#include "scene.h"

/* A bone, or a head if both ends are the same. */
typedef struct {
  PlugVec from;
  PlugVec to;
  double radius;
  PlugColor color;
} PlugLimb;

/* The PlugLimb of every skeleton in the scene, as it stands. */
GArray *plug_skeleton_find_limbs (const PlugScene *scene);

/* Reorders @limbs. */
void plug_skeleton_draw (GArray *limbs, cairo_t *cr, const PlugCamera *camera);
