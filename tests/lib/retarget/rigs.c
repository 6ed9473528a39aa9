#include "rigs.h"

#include "base/units.h"
#include "model/frame.h"
#include "model/pose.h"

#define SIDE(at) \
  (at) + PLUG_BONE_UPPER_LEG, (at) + PLUG_BONE_LOWER_LEG, (at) + PLUG_BONE_FOOT, \
      (at) + PLUG_BONE_TOES, (at) + PLUG_BONE_UPPER_ARM, (at) + PLUG_BONE_LOWER_ARM, \
      (at) + PLUG_BONE_HAND

#define LEG 0.8
#define ANKLE 0.1

const int rig_bones[] = { PLUG_BONE_HIPS, PLUG_BONE_SPINE, PLUG_BONE_CHEST, PLUG_BONE_HEAD,
  SIDE (0), SIDE (PLUG_BONES_PER_SIDE), -1 };

static const PlugVec x_axis = { 1, 0, 0 }, y_axis = { 0, 1, 0 }, z_axis = { 0, 0, 1 };

static double
get_sign (int bone)
{
  return plug_bone_get_side (bone) == PLUG_LEFT ? 1 : -1;
}

static int
get_parent (int bone)
{
  for (int parent = plug_bones[bone].parent; parent >= 0; parent = plug_bones[parent].parent) {
    for (const int *known = rig_bones; *known >= 0; known++) {
      if (*known == parent)
        return parent;
    }
  }
  return -1;
}

static PlugVec
get_offset (const Build *build, int bone)
{
  double thigh = LEG * (build->thigh_share > 0 ? build->thigh_share : 0.5);
  const PlugVec offsets[PLUG_N_BONES] = {
    [PLUG_BONE_HIPS] = { 0, ANKLE + LEG, 0 },
    [PLUG_BONE_SPINE] = { 0, 0.1, 0 },
    [PLUG_BONE_CHEST] = { 0, 0.2, 0 },
    [PLUG_BONE_HEAD] = { 0, 0.3, 0 },
    [PLUG_BONE_UPPER_LEG] = { 0.1, 0, 0 },
    [PLUG_BONE_LOWER_LEG] = { 0, -thigh, 0 },
    [PLUG_BONE_FOOT] = { 0, thigh - LEG, 0 },
    [PLUG_BONE_TOES] = { 0, -0.05, 0.15 },
    [PLUG_BONE_UPPER_ARM] = { 0.2, 0.2, 0 },
    [PLUG_BONE_LOWER_ARM] = { 0.3, 0, 0 },
    [PLUG_BONE_HAND] = { 0.25, 0, 0 },
  };
  PlugVec offset = offsets[plug_bone_get_kind (bone)];

  offset.x *= get_sign (bone);
  return plug_vec_scale (offset, build->size > 0 ? build->size : 1);
}

/* The rotation of the node in the T-pose. */
static PlugQuat
get_node_axes (const Build *build, int bone)
{
  int kind = plug_bone_get_kind (bone);

  if (build->rest == REST_HEAP && kind >= PLUG_BONE_UPPER_ARM)
    return plug_quat_multiply (plug_quat_about (x_axis, build->seed * G_PI / 2),
        plug_quat_about (z_axis, -get_sign (bone) * G_PI / 2));
  if (build->rest == REST_HEAP && kind >= PLUG_BONE_UPPER_LEG)
    return plug_quat_multiply (
        plug_quat_about (y_axis, build->seed * G_PI / 2), plug_quat_about (z_axis, G_PI));
  if (build->rest == REST_HEAP || build->seed == 0)
    return PLUG_QUAT_IDENTITY;

  g_autoptr (GRand) random = g_rand_new_with_seed (build->seed * 100 + (guint32) bone);
  double parts[4];

  for (guint i = 0; i < 4; i++)
    parts[i] = g_rand_double_range (random, -1, 1);
  return plug_quat_normalize ((PlugQuat){ parts[0], parts[1], parts[2], parts[3] });
}

static PlugAffine
get_root (const Build *build)
{
  PlugAffine root = PLUG_AFFINE_IDENTITY;

  root.axis[0].x = build->is_mirrored ? -1 : 1;
  return root;
}

/* Gives the nodes' local transforms for a pose that is given as turns from the T-pose. */
static void
get_locals (const Build *build, const PlugQuat *turns, PlugVec travel, PlugTransform *locals)
{
  PlugAffine root = get_root (build);
  PlugAffine world[PLUG_N_BONES];

  for (const int *bone = rig_bones; *bone >= 0; bone++) {
    int parent = get_parent (*bone);
    gboolean is_loose =
        parent < 0 || (build->has_loose_feet && plug_bone_get_kind (*bone) == PLUG_BONE_FOOT);
    PlugAffine turn =
        plug_affine_from_quat (plug_quat_multiply (turns[*bone], get_node_axes (build, *bone)));

    world[*bone] = plug_affine_multiply (&turn, &root);
    world[*bone].origin = parent < 0
        ? plug_vec_add (travel, get_offset (build, *bone))
        : plug_vec_add (
              world[parent].origin, plug_quat_rotate (turns[parent], get_offset (build, *bone)));

    PlugAffine inverse = plug_affine_invert (is_loose ? &root : &world[parent]);
    PlugAffine local = plug_affine_multiply (&inverse, &world[*bone]);

    locals[*bone] = plug_affine_to_transform (&local);
  }
}

static PlugHeader *
new_skeleton (const Build *build, PlugBoneMap *map)
{
  PlugHeader *header = plug_header_new ("dancer");
  PlugAffine root_affine = get_root (build);
  PlugTransform root = plug_affine_to_transform (&root_affine);
  double drop = build->rest == REST_A ? G_PI / 4 : build->rest == REST_ARMS_DOWN ? G_PI / 2 : 0;
  PlugQuat turns[PLUG_N_BONES];
  PlugTransform locals[PLUG_N_BONES];

  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    turns[bone] = plug_quat_about (
        z_axis, plug_bone_get_kind (bone) >= PLUG_BONE_UPPER_ARM ? -get_sign (bone) * drop : 0);
  get_locals (build, turns, (PlugVec){ 0, 0, 0 }, locals);

  *map = plug_bone_map_empty ();
  plug_header_add_node (header, "Armature", PLUG_NONE, &root);
  for (const int *bone = rig_bones; *bone >= 0; bone++) {
    int parent = get_parent (*bone);
    gboolean is_loose =
        parent < 0 || (build->has_loose_feet && plug_bone_get_kind (*bone) == PLUG_BONE_FOOT);

    if (build->rest == REST_HEAP)
      plug_quat_store (PLUG_QUAT_IDENTITY, locals[*bone].rotation);
    map->nodes[*bone] = plug_header_add_node (
        header, plug_bones[*bone].unity_name, is_loose ? 0 : map->nodes[parent], &locals[*bone]);
  }
  return header;
}

PlugHeader *
rig_new_header (const Build *build)
{
  PlugBoneMap map;
  PlugHeader *header = new_skeleton (build, &map);

  plug_header_set_rate (header, RIG_RATE, 1);
  plug_header_add_motion (header, map.nodes[PLUG_BONE_HIPS], PLUG_KIND_TRANSLATION);
  for (const int *bone = rig_bones; *bone >= 0; bone++)
    plug_header_add_motion (header, map.nodes[*bone], PLUG_KIND_ROTATION);
  for (guint i = 0; i < 3 && build->has_face; i++)
    plug_header_add_value (header, (const char *[]){ "HeadPitch", "HeadRoll", "HeadYaw" }[i],
        PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return sealed (header);
}

PlugCharacter *
rig_new_character (const Build *build)
{
  PlugBoneMap map;
  g_autoptr (PlugHeader) skeleton = sealed (new_skeleton (build, &map));

  return plug_character_new ("puppet", skeleton, &map, plug_face_rig_new ());
}

PlugQuat
dance_get_rotation (int bone, double seconds)
{
  int kind = plug_bone_get_kind (bone);
  PlugQuat parent = bone > 0 ? dance_get_rotation (get_parent (bone), seconds) : PLUG_QUAT_IDENTITY;
  double phase = 2 * G_PI * seconds + bone;
  PlugQuat own = plug_quat_multiply (
      plug_quat_about (y_axis, 0.2 * sin (phase)), plug_quat_about (x_axis, 0.1 * sin (2 * phase)));

  if (kind == PLUG_BONE_LOWER_LEG)
    own = plug_quat_about (x_axis, 0.5 + 0.5 * sin (phase));
  else if (kind == PLUG_BONE_LOWER_ARM)
    own = plug_quat_about (y_axis, -get_sign (bone) * (0.8 + 0.6 * sin (phase)));
  else if (kind == PLUG_BONE_UPPER_ARM)
    own =
        plug_quat_multiply (plug_quat_about (z_axis, -get_sign (bone) * (0.6 + sin (phase))), own);
  else if (kind == PLUG_BONE_FOOT)
    return PLUG_QUAT_IDENTITY;
  else if (kind == PLUG_BONE_TOES)
    return parent;
  return plug_quat_multiply (parent, own);
}

/* With thigh and shin alike, equal and opposite turns keep the ankle under the hip. */
static PlugVec
squat (double seconds, PlugQuat *turns)
{
  double angle = 0.45 - 0.45 * cos (G_PI * seconds);

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int kind = plug_bone_get_kind (bone);

    turns[bone] = plug_quat_about (x_axis,
        kind == PLUG_BONE_UPPER_LEG       ? -angle
            : kind == PLUG_BONE_LOWER_LEG ? angle
                                          : 0);
  }
  return (PlugVec){ 0, LEG * (cos (angle) - 1), 0 };
}

PlugClip *
rig_perform (const Build *build, PlugHeader *header, gboolean squats, guint n_frames)
{
  PlugClip *clip = plug_clip_new (header->n_values);
  g_autofree float *frame = g_new0 (float, header->n_values);

  for (guint i = 0; i < n_frames; i++) {
    double seconds = (double) i / RIG_RATE;
    PlugVec travel = { 0, 0, seconds };
    PlugQuat turns[PLUG_N_BONES];
    PlugTransform locals[PLUG_N_BONES];

    for (const int *bone = rig_bones; *bone >= 0; bone++)
      turns[*bone] = dance_get_rotation (*bone, seconds);
    if (squats)
      travel = squat (seconds, turns);
    get_locals (build, turns, travel, locals);
    for (const int *bone = rig_bones; *bone >= 0; bone++)
      plug_frame_set_local (header, frame,
          plug_header_find_node (header, plug_bones[*bone].unity_name), &locals[*bone]);
    if (build->has_face)
      frame[header->n_values - 1] = (float) (build->head_yaw * fmin (seconds, 1));
    plug_clip_add_frame (clip, i * PLUG_SECOND / RIG_RATE, PLUG_SECOND / RIG_RATE, frame);
  }
  return clip;
}

static PlugAffine
get_world (PlugHeader *header, const float *frame, int bone)
{
  g_autoptr (PlugPose) pose = plug_pose_new (header);

  plug_pose_update (pose, frame);
  return pose->world[plug_header_find_node (header, plug_bones[bone].unity_name)];
}

PlugVec
rig_get_position (PlugHeader *header, const float *frame, int bone)
{
  return get_world (header, frame, bone).origin;
}

PlugQuat
rig_get_rotation (const Build *build, PlugHeader *header, const float *frame, int bone)
{
  PlugAffine world = get_world (header, frame, bone);
  PlugAffine root = get_root (build);
  PlugAffine turn = plug_affine_multiply (&world, &root);

  return plug_quat_multiply (plug_quat_load (plug_affine_to_transform (&turn).rotation),
      plug_quat_conjugate (get_node_axes (build, bone)));
}
