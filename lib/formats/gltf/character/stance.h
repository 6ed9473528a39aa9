/* Standing a character on the floor. VRM demands that; other files may lie along Z, or have their
 * origin at the hips. */
#pragma once

#include "model/space.h"
#include "rig/bone-map.h"

/* Start from zeros. */
typedef struct {
  gboolean has_box; /* around its skin */
  PlugVec box[2];
  gboolean is_height_guessed; /* it may be some centimetres off the floor */
} PlugStanceHints;

void plug_stance_hints_add_point (PlugStanceHints *hints, PlugVec point);

/* Returns a sealed header: @skeleton itself if it stands upright on Y = 0, or else a copy whose
 * roots are turned and moved so that it does. */
PlugHeader *plug_stance_correct (
    PlugHeader *skeleton, const PlugBoneMap *map, const PlugStanceHints *hints, GError **error);
