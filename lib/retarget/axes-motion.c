/* The T-pose's axes, from how a rig moves. Each direction is averaged as the bone's node sees it.
 */
#include "base/arithmetic.h"
#include "retarget/axes.h"

#include <stdlib.h>

/* Axes this near to a node's own are taken to be those: the rest is the performer's posture. */
#define TRUNK_SLACK (30 * PLUG_DEGREE)
#define HEAD_SLACK (45 * PLUG_DEGREE)
#define LIMB_SLACK (22 * PLUG_DEGREE)

/* The weight of the hinge that a limb would have with no twist, beside the sine of its bend. It
 * settles a limb that hardly bends. */
#define UNTWISTED_WEIGHT 0.1

/* A joint that bends this much, as a mean sine, shows its hinge well enough to overrule a rest
 * pose. Elbows get more slack, since many rigs let them bend sideways. */
#define CLEAR_BEND 0.15
#define KNEE_SLACK (8 * PLUG_DEGREE)
#define ELBOW_SLACK (45 * PLUG_DEGREE)

/* No one holds a joint of the trunk this far from its rest, on average. */
#define MAX_POSTURE (70 * PLUG_DEGREE)

/* A foot is taken to be flat in this part of the poses: those in which it is lowest. */
#define FLAT_PART 0.3

/* Feet that are flat on the floor can have legs this far apart, and toes this far down. */
#define MAX_STANCE (10 * PLUG_DEGREE)
#define MAX_TOE_PITCH (65 * PLUG_DEGREE)

typedef struct {
  const PlugBody *rest;
  const PlugBody *poses;
  guint n_poses;
  const PlugBoneMap *map;
  PlugBoneAxes *axes;
} Study;

#define FOR_POSES(pose, study) \
  for (const PlugBody *pose = (study)->poses; (pose) < (study)->poses + (study)->n_poses; (pose)++)

static void
add_as_seen (PlugVec *sum, const PlugBody *pose, int bone, PlugVec world)
{
  *sum = plug_vec_add (*sum, plug_quat_unrotate (pose->rotation[bone], world));
}

static PlugQuat
get_normalised (const Study *study, const PlugBody *pose, int bone)
{
  return plug_quat_multiply (pose->rotation[bone], study->axes->of[bone]);
}

/* Most rigs lay each bone along an axis of its node. In others, a node's axes say nothing. */
static gboolean
follows_axes (const PlugBody *pose, const PlugBoneMap *map)
{
  PLUG_FOR_BONES (bone, map) {
    if (!plug_bone_is_limb (bone))
      continue;

    PlugVec along = plug_quat_unrotate (pose->rotation[bone], plug_body_get_direction (pose, bone));

    if (plug_vec_dot (along, plug_vec_nearest_axis (along)) < cos (LIMB_SLACK))
      return FALSE;
  }
  return TRUE;
}

static PlugQuat
snap (const Study *study, PlugQuat axes, double slack)
{
  if (!follows_axes (study->poses, study->map))
    return axes;

  PlugVec left = plug_vec_nearest_axis (plug_quat_rotate (axes, PLUG_LEFTWARD));
  PlugVec up = plug_vec_nearest_axis (plug_vec_reject (plug_quat_rotate (axes, PLUG_UPWARD), left));
  PlugQuat snapped = plug_quat_align (PLUG_LEFTWARD, left, PLUG_UPWARD, up);

  return plug_quat_angle_between (axes, snapped) < slack ? snapped : axes;
}

/* For the pelvis or the chest, which carries that @pair of limbs. */
static PlugQuat
find_girdle (const Study *study, int bone, int pair)
{
  PlugVec left = { 0, 0, 0 };
  PlugVec up = { 0, 0, 0 };

  FOR_POSES (pose, study) {
    add_as_seen (&left, pose, bone, plug_body_get_line (pose, pair));
    add_as_seen (&up, pose, bone, plug_body_get_up (pose, study->map));
  }
  return snap (study, plug_quat_align (PLUG_LEFTWARD, left, PLUG_UPWARD, up), TRUNK_SLACK);
}

/* The axes with which @bone is, on average, turned as @model is. */
static PlugQuat
find_alike (const Study *study, int bone, int model)
{
  PlugVec left = { 0, 0, 0 };
  PlugVec up = { 0, 0, 0 };

  FOR_POSES (pose, study) {
    PlugQuat rotation = get_normalised (study, pose, model);

    add_as_seen (&left, pose, bone, plug_quat_rotate (rotation, PLUG_LEFTWARD));
    add_as_seen (&up, pose, bone, plug_quat_rotate (rotation, PLUG_UPWARD));
  }
  return plug_quat_align (PLUG_UPWARD, up, PLUG_LEFTWARD, left);
}

/* The mean axis about which the limb that begins at @upper bends, times the sine of the bend. */
static PlugVec
measure_bend (const Study *study, int upper, int seen_from)
{
  PlugVec sum = { 0, 0, 0 };

  FOR_POSES (pose, study)
    add_as_seen (&sum, pose, seen_from,
        plug_vec_cross (
            plug_body_get_direction (pose, upper), plug_body_get_direction (pose, upper + 1)));
  return plug_vec_scale (sum, 1.0 / study->n_poses);
}

/* For either part of the limb that begins at @upper. */
static PlugQuat
find_limb (const Study *study, int upper, int bone)
{
  int parent = plug_bone_map_get_parent (study->map, bone);
  PlugVec hinge = plug_bone_get_hinge (bone);
  PlugVec along = { 0, 0, 0 };
  PlugVec untwisted = { 0, 0, 0 };

  FOR_POSES (pose, study) {
    PlugVec direction = plug_body_get_direction (pose, bone);
    PlugQuat aimed = plug_bone_aim (bone, get_normalised (study, pose, parent), direction);

    add_as_seen (&along, pose, bone, direction);
    add_as_seen (&untwisted, pose, bone, plug_quat_rotate (aimed, hinge));
  }
  return plug_quat_align (plug_bone_get_direction (bone), along, hinge,
      plug_vec_add (measure_bend (study, upper, bone),
          plug_vec_scale (untwisted, UNTWISTED_WEIGHT / study->n_poses)));
}

/* A lower arm's mean twist is the performer's, so it is better to trust a straight rest pose. */
static PlugQuat
find_lower_arm (const Study *study, int bone)
{
  PlugQuat by_motion = find_limb (study, bone - 1, bone);
  PlugQuat straight = plug_axes_carry (study->rest, study->axes, bone - 1, bone);
  PlugQuat by_rest =
      plug_bone_aim (bone, straight, plug_quat_rotate (by_motion, plug_bone_get_direction (bone)));

  return plug_quat_angle_between (straight, by_rest) < 60 * PLUG_DEGREE &&
          plug_quat_angle_between (by_motion, by_rest) < 120 * PLUG_DEGREE
      ? by_rest
      : by_motion;
}

static PlugQuat
find_foot (const Study *study, int foot)
{
  g_autofree double *heights = g_new (double, study->n_poses);
  PlugVec up = { 0, 0, 0 };
  PlugVec left = { 0, 0, 0 };

  for (guint i = 0; i < study->n_poses; i++)
    heights[i] = study->poses[i].position[foot].y;
  qsort (heights, study->n_poses, sizeof (double), plug_compare_doubles);

  FOR_POSES (pose, study) {
    if (pose->position[foot].y > heights[(guint) (study->n_poses * FLAT_PART)])
      continue;

    PlugQuat shin = get_normalised (study, pose, foot - 1);
    gboolean is_standing = plug_quat_rotate (shin, PLUG_UPWARD).y > 0.5;

    add_as_seen (&up, pose, foot, is_standing ? PLUG_UPWARD : plug_quat_rotate (shin, PLUG_UPWARD));
    add_as_seen (&left, pose, foot,
        plug_bone_map_has (study->map, foot + 1)
            ? plug_vec_cross (
                  plug_quat_rotate (shin, PLUG_UPWARD), plug_body_get_direction (pose, foot))
            : plug_quat_rotate (shin, PLUG_LEFTWARD));
  }
  return plug_quat_align (PLUG_UPWARD, up, PLUG_LEFTWARD, left);
}

static PlugQuat
find_bone (const Study *study, int bone)
{
  const PlugBoneMap *map = study->map;
  int chest = plug_bone_map_get_chest (map);
  int parent = plug_bone_map_get_parent (map, bone);

  switch (plug_bone_get_kind (bone)) {
    case PLUG_BONE_HIPS:
      return find_girdle (study, bone,
          plug_bone_map_has_pair (map, PLUG_BONE_UPPER_LEG) ? PLUG_BONE_UPPER_LEG
                                                            : PLUG_BONE_UPPER_ARM);
    case PLUG_BONE_NECK:
    case PLUG_BONE_HEAD:
      return snap (study, find_alike (study, bone, chest), HEAD_SLACK);
    case PLUG_BONE_UPPER_LEG:
    case PLUG_BONE_UPPER_ARM:
      return find_limb (study, bone, bone);
    case PLUG_BONE_LOWER_LEG:
      return find_limb (study, parent, bone);
    case PLUG_BONE_LOWER_ARM:
      return find_lower_arm (study, bone);
    case PLUG_BONE_FOOT:
      return find_foot (study, bone);
    default:
      break;
  }
  if (bone == chest && plug_bone_map_has_pair (map, PLUG_BONE_UPPER_ARM))
    return find_girdle (study, bone, PLUG_BONE_UPPER_ARM);
  return snap (study, find_alike (study, bone, parent), bone <= chest ? TRUNK_SLACK : 0);
}

/* Twists @bone until its hinge is the one that the limb bends about. */
static void
correct_hinge (const Study *study, int upper, int bone, double slack)
{
  PlugQuat *axes = &study->axes->of[bone];
  PlugVec direction = plug_bone_get_direction (bone);
  PlugVec bend = measure_bend (study, upper, bone);
  PlugQuat twisted = plug_quat_align (
      direction, plug_quat_rotate (*axes, direction), plug_bone_get_hinge (bone), bend);

  if (plug_vec_length (bend) > CLEAR_BEND && plug_quat_angle_between (*axes, twisted) > slack)
    *axes = twisted;
}

static void
correct_trunk (const Study *study, int bone)
{
  PlugQuat usual = find_alike (study, bone, plug_bone_map_get_parent (study->map, bone));

  if (plug_quat_angle_between (study->axes->of[bone], usual) > MAX_POSTURE)
    study->axes->of[bone] = find_bone (study, bone);
}

/* A skeleton with no skin need not rest with its feet flat. Its toes show how they do rest. */
static void
correct_foot (const Study *study, int foot)
{
  const PlugBody *rest = study->rest;
  PlugBoneAxes *axes = study->axes;
  PlugQuat flat = get_normalised (study, rest, foot);
  PlugVec shin = plug_quat_unrotate (flat, plug_body_get_direction (rest, foot - 1));
  PlugVec toes = plug_quat_unrotate (flat, plug_body_get_direction (rest, foot));
  PlugQuat splay = plug_quat_about (PLUG_FORWARD, atan2 (shin.x, -shin.y));

  if (toes.z < cos (MAX_TOE_PITCH))
    axes->of[foot] = find_foot (study, foot);
  else if (fabs (shin.x) > sin (MAX_STANCE) &&
      fabs (plug_quat_unrotate (splay, toes).x) < fabs (toes.x))
    axes->of[foot] = plug_quat_multiply (axes->of[foot], splay);
  axes->of[foot + 1] = plug_axes_carry (rest, axes, foot, foot + 1);
}

static void
correct_bone (const Study *study, int bone)
{
  int kind = plug_bone_get_kind (bone);

  if (kind == PLUG_BONE_UPPER_ARM)
    correct_hinge (study, bone, bone, ELBOW_SLACK);
  else if (kind == PLUG_BONE_UPPER_LEG || kind == PLUG_BONE_LOWER_LEG)
    correct_hinge (study, bone - (kind - PLUG_BONE_UPPER_LEG), bone, KNEE_SLACK);
  else if (kind == PLUG_BONE_TOES)
    correct_foot (study, bone - 1);
  else if (kind == PLUG_BONE_SHOULDER || (kind > PLUG_BONE_HIPS && kind <= PLUG_BONE_EYE))
    correct_trunk (study, bone);
}

static PlugRestParts
get_part (int bone)
{
  int kind = plug_bone_get_kind (bone);

  if (kind >= PLUG_BONE_SHOULDER)
    return PLUG_REST_ARMS;
  return kind >= PLUG_BONE_UPPER_LEG ? PLUG_REST_LEGS : PLUG_REST_TRUNK;
}

void
plug_axes_from_motion (const PlugBody *rest, PlugRestParts neutral, const PlugBody *poses,
    guint n_poses, const PlugBoneMap *map, PlugBoneAxes *axes)
{
  const Study study = { rest, poses, n_poses, map, axes };

  PLUG_FOR_BONES (bone, map) {
    if (neutral & get_part (bone))
      correct_bone (&study, bone);
    else if (plug_bone_get_kind (bone) == PLUG_BONE_HAND)
      plug_axes_extend_to_hand (rest, map, plug_bone_get_side (bone), TRUE, axes);
    else if (!plug_bone_is_finger (bone))
      axes->of[bone] = find_bone (&study, bone);
  }
}
