/* Keeps a figure's feet where the performer's are.
 *
 * With other proportions, the same angles put a foot elsewhere, and by an amount that changes as
 * the leg moves: the foot slides. So each ankle follows the performer's, at an offset that changes
 * only while that foot is moving, and the leg bends to reach it. Nothing looks ahead. */
#pragma once

#include "retarget/figure.h"

typedef struct {
  PlugVec path;           /* where the performer's ankle was */
  PlugVec steady;         /* the same without its jitter */
  PlugVec offset;         /* from there to the figure's */
  double least_clearance; /* above the floor, since it came to stand */
  double sinking;         /* how far it is pulled down, to stand on the floor */
} PlugFootState;

/* Start from zeros, and again after a gap. */
typedef struct {
  gboolean has_begun;
  PlugFootState feet[2];
  double hip_shift; /* upwards */
} PlugFeetState;

/* Changes the legs of @body, keeps its hands above the floor, and may raise or lower all of it.
 * @paths are the performer's ankles at the figure's scale and over its floor. @elapsed is in
 * seconds since the last call. */
void plug_feet_plant (PlugFeetState *state, const PlugFigure *figure, const PlugVec paths[2],
    double elapsed, PlugBody *body);
