#include "retarget/normalised.h"

#include "retarget/axes.h"
#include "retarget/figure.h"

#define ADULT_NAME "humanoid"

/* Arms this near to level are a T-pose, and a VMC receiver has them just so. */
#define T_POSE_SLACK (20 * PLUG_DEGREE)

/* From each bone's parent, in metres, for the left side of someone 1.7 m tall. Limbs and fingers
 * lie exactly along the T-pose's directions. */
static const PlugVec adult[PLUG_BONE_EYE + PLUG_BONES_PER_SIDE] = {
  [PLUG_BONE_HIPS] = { 0, 0.96, 0 },
  [PLUG_BONE_SPINE] = { 0, 0.08, 0 },
  [PLUG_BONE_CHEST] = { 0, 0.12, 0 },
  [PLUG_BONE_UPPER_CHEST] = { 0, 0.12, 0 },
  [PLUG_BONE_NECK] = { 0, 0.16, 0 },
  [PLUG_BONE_HEAD] = { 0, 0.09, 0 },
  [PLUG_BONE_JAW] = { 0, 0, 0.02 },
  [PLUG_BONE_EYE] = { 0.03, 0.06, 0.07 },
  [PLUG_BONE_UPPER_LEG] = { 0.085, -0.06, 0 },
  [PLUG_BONE_LOWER_LEG] = { 0, -0.41, 0 },
  [PLUG_BONE_FOOT] = { 0, -0.41, 0 },
  [PLUG_BONE_TOES] = { 0, -0.06, 0.12 },
  [PLUG_BONE_SHOULDER] = { 0.03, 0.11, 0 },
  [PLUG_BONE_UPPER_ARM] = { 0.13, 0, 0 },
  [PLUG_BONE_LOWER_ARM] = { 0.27, 0, 0 },
  [PLUG_BONE_HAND] = { 0.25, 0, 0 },
  /* clang-format off */
  [PLUG_BONE_THUMB] = { 0.02, -0.01, 0.02 }, { 0.027, 0, 0.027 }, { 0.021, 0, 0.021 },
  [PLUG_BONE_INDEX] = { 0.085, 0, 0.027 }, { 0.038, 0, 0 }, { 0.023, 0, 0 },
  [PLUG_BONE_MIDDLE] = { 0.087, 0, 0.007 }, { 0.042, 0, 0 }, { 0.026, 0, 0 },
  [PLUG_BONE_RING] = { 0.083, 0, -0.012 }, { 0.039, 0, 0 }, { 0.025, 0, 0 },
  [PLUG_BONE_LITTLE] = { 0.076, 0, -0.03 }, { 0.03, 0, 0 }, { 0.018, 0, 0 },
  /* clang-format on */
};

/* It has the bones of @model, at @offsets from their parents. */
static PlugCharacter *
build (const char *name, const PlugBoneMap *model, const PlugVec *offsets)
{
  g_autoptr (PlugHeader) skeleton = plug_header_new (name);
  PlugBoneMap map = plug_bone_map_empty ();

  PLUG_FOR_BONES (bone, model) {
    int parent = plug_bone_map_get_parent (model, bone);
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

    plug_vec_store (offsets[bone], rest.translation);
    map.nodes[bone] = plug_header_add_node (
        skeleton, plug_bones[bone].unity_name, parent >= 0 ? map.nodes[parent] : PLUG_NONE, &rest);
  }
  return plug_header_seal (skeleton, NULL)
      ? plug_character_new (name, skeleton, &map, plug_face_rig_new_presets ())
      : NULL;
}

PlugVec
plug_adult_get_offset (int bone)
{
  PlugVec offset = adult[plug_bone_get_kind (bone)];

  if (plug_bone_get_side (bone) == PLUG_RIGHT)
    offset.x = 0 - offset.x; /* never -0 */
  return offset;
}

static PlugCharacter *
build_adult (void)
{
  const PlugBoneMap all = { { 0 } };
  PlugVec offsets[PLUG_N_BONES];

  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    offsets[bone] = plug_adult_get_offset (bone);
  return build (ADULT_NAME, &all, offsets);
}

static gboolean
is_in_t_pose (const PlugFigure *figure, PlugQuat facing)
{
  PLUG_FOR_BONES (bone, figure->map) {
    if (plug_bone_is_limb (bone) &&
        plug_quat_angle_between (figure->rest.rotation[bone], facing) > T_POSE_SLACK)
      return FALSE;
  }
  return TRUE;
}

static PlugCharacter *
build_like (const char *name, PlugHeader *header, const PlugBoneMap *map)
{
  g_autoptr (PlugCharacter) model = plug_character_new (name, header, map, plug_face_rig_new ());
  g_autoptr (PlugFigure) figure = plug_figure_new (model);
  const PlugBody *rest = &figure->rest;
  PlugQuat facing = rest->rotation[PLUG_BONE_HIPS];
  gboolean keeps_rest = is_in_t_pose (figure, facing);
  PlugVec offsets[PLUG_N_BONES];

  PLUG_FOR_BONES (bone, map) {
    int parent = figure->parents[bone];

    offsets[bone] = parent < 0
        ? plug_quat_unrotate (facing, rest->position[bone])
        : plug_quat_unrotate (keeps_rest ? facing : rest->rotation[parent],
              plug_vec_subtract (rest->position[bone], rest->position[parent]));
  }
  /* A player scales the motion by the height of the hips, so they cannot rest at the origin. */
  offsets[PLUG_BONE_HIPS].y -=
      fmin (plug_quat_unrotate (facing, plug_body_get_middle (rest, PLUG_BONE_FOOT)).y, 0);
  return build (name, map, offsets);
}

/* --select can leave a stream with only some of its character's bones. */
static gboolean
is_whole (const PlugBoneMap *map)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    if (plug_bones[bone].is_required && !plug_bone_map_has (map, bone))
      return FALSE;
  }
  return TRUE;
}

PlugCharacter *
plug_character_new_normalised (PlugHeader *header)
{
  const char *name = plug_header_get_metadata (header, PLUG_CHARACTER_METADATA);
  PlugCharacter *own = NULL;
  PlugBoneMap map;

  if (name != NULL && plug_bone_map_load (header, &map) && is_whole (&map))
    own = build_like (name, header, &map);
  return own != NULL ? own : build_adult ();
}
