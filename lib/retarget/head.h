/* Turns a figure's head and eyes as a face tracker says.
 *
 * A tracker on a stand sees the same turns of the head as a body suit does, so adding the two would
 * turn it twice. One on a helmet sees none. So one of them has the head: the tracker if it moves.
 */
#pragma once

#include "retarget/face-driver.h"
#include "retarget/figure.h"

/* Start from zeros. */
typedef struct {
  gboolean follows_face;
  double weight; /* of the face against the body: it eases to 1 once that is followed */

  /* Private. */
  gboolean has_first;
  PlugQuat first;
} PlugHeadState;

/* Sets state->follows_face once the head's turns have ranged far enough to be a performance. */
void plug_head_observe (PlugHeadState *state, PlugQuat turn);

/* @elapsed is in seconds since the last call. */
void plug_head_turn (
    PlugHeadState *state, const PlugFigure *figure, PlugQuat turn, double elapsed, PlugBody *body);

void plug_head_turn_eyes (const PlugQuat turns[2], PlugBody *body);
