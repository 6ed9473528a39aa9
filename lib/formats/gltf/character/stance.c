#include "formats/gltf/character/stance.h"

#include "model/pose.h"

/* All as shares of a leg's length: how high an ankle is over the sole, and how far a character may
 * be off the floor and still be meant to stand on it. */
#define USUAL_ANKLE 0.1
#define HIGHEST_ANKLE 0.6
#define FLOOR_SLACK 0.15

void
plug_stance_hints_add_point (PlugStanceHints *hints, PlugVec point)
{
  PlugVec low = hints->has_box ? hints->box[0] : point;
  PlugVec high = hints->has_box ? hints->box[1] : point;

  hints->box[0] = (PlugVec){ MIN (low.x, point.x), MIN (low.y, point.y), MIN (low.z, point.z) };
  hints->box[1] = (PlugVec){ MAX (high.x, point.x), MAX (high.y, point.y), MAX (high.z, point.z) };
  hints->has_box = TRUE;
}

/* The point between the left and right @bone, or else the hips. */
static PlugVec
find_middle (const PlugPose *pose, const PlugBoneMap *map, int bone)
{
  int left = map->nodes[bone];
  int right = map->nodes[plug_bone_on_side (bone, PLUG_RIGHT)];

  return left != PLUG_NONE && right != PLUG_NONE
      ? plug_vec_mix (pose->world[left].origin, pose->world[right].origin, 0.5)
      : pose->world[map->nodes[PLUG_BONE_HIPS]].origin;
}

/* How far to raise the character, once it has been given @turn. */
static double
find_lift (
    const PlugPose *pose, const PlugBoneMap *map, const PlugStanceHints *hints, PlugQuat turn)
{
  PlugVec knees = find_middle (pose, map, PLUG_BONE_LOWER_LEG);
  PlugVec ankles = find_middle (pose, map, PLUG_BONE_FOOT);
  double leg = plug_vec_distance (find_middle (pose, map, PLUG_BONE_UPPER_LEG), knees) +
      plug_vec_distance (knees, ankles);
  double ankle = plug_quat_rotate (turn, ankles).y;
  double sole =
      MIN (plug_quat_rotate (turn, hints->box[0]).y, plug_quat_rotate (turn, hints->box[1]).y);

  if (leg == 0)
    return 0;
  /* The lowest point of the skin is not a sole if, say, a sword hangs below the feet. */
  if (hints->has_box && ankle >= sole && ankle - sole <= HIGHEST_ANKLE * leg)
    return hints->is_height_guessed || fabs (sole) > FLOOR_SLACK * leg ? -sole : 0;
  return ankle < -FLOOR_SLACK * leg || ankle > HIGHEST_ANKLE * leg ? USUAL_ANKLE * leg - ankle : 0;
}

PlugHeader *
plug_stance_correct (
    PlugHeader *skeleton, const PlugBoneMap *map, const PlugStanceHints *hints, GError **error)
{
  g_autoptr (PlugPose) pose = plug_pose_new (skeleton);

  plug_pose_update (pose, skeleton->defaults);

  PlugVec up = plug_vec_nearest_axis (plug_vec_subtract (
      find_middle (pose, map, PLUG_BONE_UPPER_ARM), find_middle (pose, map, PLUG_BONE_FOOT)));
  PlugQuat turn = plug_quat_between (up, (PlugVec){ 0, 1, 0 });
  PlugVec lift = { 0, find_lift (pose, map, hints, turn), 0 };

  if (up.y == 1 && lift.y == 0)
    return plug_header_ref (skeleton);

  g_autoptr (PlugHeader) copy = plug_header_copy (skeleton);

  for (guint i = 0; i < copy->n_nodes; i++) {
    PlugTransform *rest = &copy->nodes[i].rest;

    if (copy->nodes[i].parent != PLUG_NONE)
      continue;
    plug_vec_store (plug_vec_add (plug_quat_rotate (turn, plug_vec_load (rest->translation)), lift),
        rest->translation);
    plug_quat_store (plug_quat_multiply (turn, plug_quat_load (rest->rotation)), rest->rotation);
  }
  return plug_header_seal (copy, error) ? g_steal_pointer (&copy) : NULL;
}
