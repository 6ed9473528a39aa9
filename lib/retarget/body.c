#include "retarget/body.h"

gboolean
plug_bone_is_limb (int bone)
{
  int kind = plug_bone_get_kind (bone);

  return kind == PLUG_BONE_UPPER_LEG || kind == PLUG_BONE_LOWER_LEG ||
      kind == PLUG_BONE_UPPER_ARM || kind == PLUG_BONE_LOWER_ARM;
}

gboolean
plug_bone_is_finger (int bone)
{
  return plug_bone_get_kind (bone) >= PLUG_BONE_THUMB;
}

int
plug_bone_get_tip (const PlugBoneMap *map, int bone)
{
  gboolean has_next = plug_bone_is_limb (bone) ||
      (plug_bone_is_finger (bone) && (plug_bone_get_kind (bone) - PLUG_BONE_THUMB) % 3 < 2);

  return has_next && plug_bone_map_has (map, bone + 1) ? bone + 1 : -1;
}

static double
get_sign (int bone)
{
  return plug_bone_get_side (bone) == PLUG_LEFT ? 1 : -1;
}

PlugVec
plug_bone_get_direction (int bone)
{
  int kind = plug_bone_get_kind (bone);

  if (kind < PLUG_BONE_SHOULDER)
    return (PlugVec){ 0, -1, 0 };
  if (kind >= PLUG_BONE_THUMB && kind < PLUG_BONE_INDEX)
    return (PlugVec){ get_sign (bone) / G_SQRT2, 0, 1 / G_SQRT2 };
  return (PlugVec){ get_sign (bone), 0, 0 };
}

PlugVec
plug_bone_get_hinge (int bone)
{
  return plug_bone_get_kind (bone) < PLUG_BONE_SHOULDER ? PLUG_LEFTWARD
                                                        : (PlugVec){ 0, -get_sign (bone), 0 };
}

gboolean
plug_bone_map_has_pair (const PlugBoneMap *map, int left_bone)
{
  return plug_bone_map_has (map, left_bone) &&
      plug_bone_map_has (map, plug_bone_on_side (left_bone, PLUG_RIGHT));
}

int
plug_bone_map_get_chest (const PlugBoneMap *map)
{
  return plug_bone_map_get_parent (map, PLUG_BONE_NECK);
}

PlugVec
plug_body_get_middle (const PlugBody *body, int left_bone)
{
  return plug_vec_mix (
      body->position[left_bone], body->position[plug_bone_on_side (left_bone, PLUG_RIGHT)], 0.5);
}

PlugVec
plug_body_get_line (const PlugBody *body, int left_bone)
{
  return plug_vec_direction (
      body->position[plug_bone_on_side (left_bone, PLUG_RIGHT)], body->position[left_bone]);
}

PlugVec
plug_body_get_pelvis (const PlugBody *body, const PlugBoneMap *map)
{
  return plug_bone_map_has_pair (map, PLUG_BONE_UPPER_LEG)
      ? plug_body_get_middle (body, PLUG_BONE_UPPER_LEG)
      : body->position[PLUG_BONE_HIPS];
}

PlugVec
plug_body_get_up (const PlugBody *body, const PlugBoneMap *map)
{
  PlugVec pelvis = plug_body_get_pelvis (body, map);

  if (plug_bone_map_has_pair (map, PLUG_BONE_UPPER_ARM))
    return plug_vec_direction (pelvis, plug_body_get_middle (body, PLUG_BONE_UPPER_ARM));
  if (plug_bone_map_has (map, PLUG_BONE_HEAD))
    return plug_vec_direction (pelvis, body->position[PLUG_BONE_HEAD]);
  return plug_vec_direction (plug_body_get_middle (body, PLUG_BONE_FOOT), pelvis);
}

double
plug_body_get_limb_length (const PlugBody *body, int upper_bone)
{
  double sum = 0;

  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    const PlugVec *joints = &body->position[plug_bone_on_side (upper_bone, side)];

    sum += plug_vec_distance (joints[0], joints[1]) + plug_vec_distance (joints[1], joints[2]);
  }
  return sum / 2;
}

PlugQuat
plug_bone_aim (int bone, PlugQuat rotation, PlugVec towards)
{
  return plug_quat_multiply (rotation,
      plug_quat_between (plug_bone_get_direction (bone), plug_quat_unrotate (rotation, towards)));
}

PlugVec
plug_body_get_direction (const PlugBody *body, int bone)
{
  return plug_vec_direction (body->position[bone], body->position[bone + 1]);
}
