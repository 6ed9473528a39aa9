/* The T-pose's axes, from a rig's rest pose. */
#include "retarget/axes.h"

/* Trunks lean and hips are uneven, but a rig is built along the coordinate axes. */
#define MAX_LEAN (30 * PLUG_DEGREE)
#define MAX_SKEW (10 * PLUG_DEGREE)

/* Knuckles are not in a straight row, so a hand this near to its lower arm's axes keeps those. */
#define HAND_SLACK (25 * PLUG_DEGREE)

/* A limb of a neutral pose is within this of its twin's mirror image. */
#define MAX_ASYMMETRY (15 * PLUG_DEGREE)

static PlugVec
snap (PlugVec direction, double limit)
{
  PlugVec axis = plug_vec_nearest_axis (direction);

  return plug_vec_dot (direction, axis) > cos (limit) ? axis : direction;
}

PlugQuat
plug_rest_get_facing (const PlugBody *rest, const PlugBoneMap *map)
{
  int pair =
      plug_bone_map_has_pair (map, PLUG_BONE_UPPER_LEG) ? PLUG_BONE_UPPER_LEG : PLUG_BONE_UPPER_ARM;
  PlugVec up = snap (plug_body_get_up (rest, map), MAX_LEAN);
  PlugVec left = plug_vec_normalize (plug_vec_reject (plug_body_get_line (rest, pair), up));

  return plug_quat_align (PLUG_UPWARD, up, PLUG_LEFTWARD, snap (left, MAX_SKEW));
}

/* The direction of a bone in the axes of the trunk, mirrored if it is on the right. */
static PlugVec
get_left_direction (const PlugBody *rest, PlugQuat facing, int kind, int side)
{
  PlugVec direction =
      plug_quat_unrotate (facing, plug_body_get_direction (rest, plug_bone_on_side (kind, side)));

  direction.x *= side == PLUG_LEFT ? 1 : -1;
  return direction;
}

static gboolean
is_symmetric (const PlugBody *rest, const PlugBoneMap *map, PlugQuat facing)
{
  for (int kind = PLUG_BONE_UPPER_LEG; kind < PLUG_BONE_HAND; kind++) {
    if (plug_bone_is_limb (kind) && plug_bone_map_has_pair (map, kind) &&
        plug_vec_dot (get_left_direction (rest, facing, kind, PLUG_LEFT),
            get_left_direction (rest, facing, kind, PLUG_RIGHT)) < cos (MAX_ASYMMETRY))
      return FALSE;
  }
  return TRUE;
}

/* Arms point neither up nor across the body, and only the lower arms may point far forwards. */
static gboolean
are_arms_neutral (PlugVec upper, PlugVec lower)
{
  return fmax (upper.y, lower.y) < 0.5 && fmin (upper.x, lower.x) > -0.3 && fabs (upper.z) < 0.6;
}

PlugRestParts
plug_rest_find_neutral (const PlugBody *rest, const PlugBoneMap *map)
{
  PlugQuat facing = plug_rest_get_facing (rest, map);
  PlugRestParts parts = PLUG_REST_ALL;

  if (!is_symmetric (rest, map, facing))
    return 0;
  if (plug_bone_map_has_pair (map, PLUG_BONE_UPPER_LEG)) {
    if (get_left_direction (rest, facing, PLUG_BONE_UPPER_LEG, PLUG_LEFT).y > -0.8 ||
        get_left_direction (rest, facing, PLUG_BONE_LOWER_LEG, PLUG_LEFT).y > -0.8)
      return 0;
    if (plug_bone_map_has (map, PLUG_BONE_TOES) &&
        get_left_direction (rest, facing, PLUG_BONE_FOOT, PLUG_LEFT).z < -0.3)
      parts &= ~PLUG_REST_LEGS;
  }
  if (plug_bone_map_has_pair (map, PLUG_BONE_UPPER_ARM)) {
    if (plug_quat_unrotate (facing, plug_body_get_line (rest, PLUG_BONE_UPPER_ARM)).x < 0.9)
      return 0;
    if (!are_arms_neutral (get_left_direction (rest, facing, PLUG_BONE_UPPER_ARM, PLUG_LEFT),
            get_left_direction (rest, facing, PLUG_BONE_LOWER_ARM, PLUG_LEFT)))
      parts &= ~PLUG_REST_ARMS;
  }
  return parts;
}

static PlugQuat
get_normalised (const PlugBody *rest, const PlugBoneAxes *axes, int bone)
{
  return plug_quat_multiply (rest->rotation[bone], axes->of[bone]);
}

static void
set_normalised (const PlugBody *rest, PlugBoneAxes *axes, int bone, PlugQuat rotation)
{
  axes->of[bone] = plug_quat_relative (rest->rotation[bone], rotation);
}

PlugQuat
plug_axes_carry (const PlugBody *rest, const PlugBoneAxes *axes, int parent, int bone)
{
  return plug_quat_relative (rest->rotation[bone], get_normalised (rest, axes, parent));
}

/* The joint turns no more than it must for the bone to point where it does. */
static void
continue_chain (const PlugBody *rest, const PlugBoneMap *map, int bone, PlugBoneAxes *axes)
{
  PlugQuat rotation = get_normalised (rest, axes, plug_bone_map_get_parent (map, bone));

  if (plug_bone_get_tip (map, bone) >= 0)
    rotation = plug_bone_aim (bone, rotation, plug_body_get_direction (rest, bone));
  set_normalised (rest, axes, bone, rotation);
}

/* Gives the direction of the hand, and that from its last knuckle to its first. Each is zero if
 * the hand has too few fingers to tell. */
static void
measure_knuckles (
    const PlugBody *rest, const PlugBoneMap *map, int side, PlugVec *along, PlugVec *across)
{
  PlugVec wrist = rest->position[plug_bone_on_side (PLUG_BONE_HAND, side)];
  PlugVec sum = { 0, 0, 0 };
  int first = -1;

  *across = sum;
  for (int kind = PLUG_BONE_INDEX; kind <= PLUG_BONE_LITTLE; kind += 3) {
    int bone = plug_bone_on_side (kind, side);

    if (!plug_bone_map_has (map, bone))
      continue;
    first = first < 0 ? bone : first;
    sum = plug_vec_add (sum, plug_vec_subtract (rest->position[bone], wrist));
    *across = plug_vec_direction (rest->position[bone], rest->position[first]);
  }
  *along = plug_vec_normalize (sum);
  *across = plug_vec_normalize (plug_vec_reject (*across, *along));
}

void
plug_axes_extend_to_hand (
    const PlugBody *rest, const PlugBoneMap *map, int side, gboolean is_guessed, PlugBoneAxes *axes)
{
  int hand = plug_bone_on_side (PLUG_BONE_HAND, side);
  PlugVec direction = plug_bone_get_direction (hand);
  PlugQuat arm = get_normalised (rest, axes, hand - 1);
  PlugVec along;
  PlugVec across;

  measure_knuckles (rest, map, side, &along, &across);

  /* A palm that faces another way has been turned there by the lower arm. */
  PlugQuat rolled =
      plug_quat_align (direction, plug_quat_rotate (arm, direction), PLUG_FORWARD, across);

  if (plug_vec_length (across) > 0 &&
      (is_guessed || plug_quat_angle_between (arm, rolled) > HAND_SLACK))
    arm = rolled;

  PlugQuat bent = plug_bone_aim (hand, arm, along);

  set_normalised (rest, axes, hand - 1, arm);
  set_normalised (rest, axes, hand, plug_quat_angle_between (arm, bent) > HAND_SLACK ? bent : arm);
  PLUG_FOR_BONES (bone, map) {
    if (plug_bone_is_finger (bone) && plug_bone_get_side (bone) == side)
      continue_chain (rest, map, bone, axes);
  }
}

void
plug_axes_from_rest (const PlugBody *rest, const PlugBoneMap *map, PlugBoneAxes *axes)
{
  PlugQuat facing = plug_rest_get_facing (rest, map);

  PLUG_FOR_BONES (bone, map) {
    if (plug_bone_is_limb (bone))
      continue_chain (rest, map, bone, axes);
    else if (plug_bone_get_kind (bone) == PLUG_BONE_HAND)
      plug_axes_extend_to_hand (rest, map, plug_bone_get_side (bone), FALSE, axes);
    else if (!plug_bone_is_finger (bone))
      set_normalised (rest, axes, bone, facing);
  }
}
