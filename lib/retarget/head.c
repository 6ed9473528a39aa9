#include "retarget/head.h"

/* A camera on a helmet shakes by less than this. */
#define LEAST_RANGE (8 * PLUG_DEGREE)

/* Seconds in which a live head goes over from the body to the face. */
#define HANDOVER_TIME 0.5

void
plug_head_observe (PlugHeadState *state, PlugQuat turn)
{
  if (!state->has_first)
    state->first = turn;
  state->has_first = TRUE;
  state->follows_face |= plug_quat_angle_between (state->first, turn) > LEAST_RANGE;
}

void
plug_head_turn (
    PlugHeadState *state, const PlugFigure *figure, PlugQuat turn, double elapsed, PlugBody *body)
{
  if (!state->follows_face)
    return;
  state->weight = fmin (state->weight + elapsed / HANDOVER_TIME, 1);

  PlugQuat chest = body->rotation[plug_bone_map_get_chest (figure->map)];
  PlugQuat before = body->rotation[PLUG_BONE_HEAD];
  PlugQuat after = plug_quat_slerp (before, plug_quat_multiply (chest, turn), state->weight);

  body->rotation[PLUG_BONE_HEAD] = after;
  PLUG_FOR_BONES (bone, figure->map) {
    if (figure->parents[bone] == PLUG_BONE_HEAD)
      body->rotation[bone] =
          plug_quat_multiply (after, plug_quat_relative (before, body->rotation[bone]));
  }
}

void
plug_head_turn_eyes (const PlugQuat turns[2], PlugBody *body)
{
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    body->rotation[plug_bone_on_side (PLUG_BONE_EYE, side)] =
        plug_quat_multiply (body->rotation[PLUG_BONE_HEAD], turns[side]);
}
