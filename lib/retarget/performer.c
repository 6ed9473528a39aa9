#include "retarget/performer.h"

#include "model/frame.h"
#include "model/up-axis.h"
#include "retarget/normalised.h"

#include <string.h>

/* Joints nearer than this part of a limb's length are in one place. */
#define SAME_PLACE 0.01

/* A body that rests on the floor has its ankles between these parts of a leg's length. */
#define LOWEST_ANKLE (-0.05)
#define HIGHEST_ANKLE 0.6

static gboolean
is_below (const PlugHeader *header, int node, int ancestor)
{
  while (node != PLUG_NONE && node != ancestor)
    node = header->nodes[node].parent;
  return node != PLUG_NONE;
}

/* Some rigs split a wrist into two joints in one place, a twist and a bend. The second is then the
 * child with the most below it. */
static int
find_last_in_place (const PlugPose *rest, int node, double slack)
{
  const PlugHeader *header = rest->header;
  g_autofree guint *n_below = g_new0 (guint, header->n_nodes);
  int busiest = PLUG_NONE;

  for (guint i = header->n_nodes; i-- > 0;) {
    int child = (int) header->order[i];
    int parent = header->nodes[child].parent;

    if (parent != PLUG_NONE)
      n_below[parent] += n_below[child] + 1;
    if (parent == node && (busiest == PLUG_NONE || n_below[child] > n_below[busiest]))
      busiest = child;
  }
  return busiest != PLUG_NONE && n_below[busiest] > 0 &&
          plug_vec_distance (rest->world[busiest].origin, rest->world[node].origin) < slack
      ? busiest
      : node;
}

static int
find_turning_node (const PlugPerformer *performer, int bone)
{
  const PlugHeader *header = performer->pose->header;
  const PlugAffine *world = performer->pose->world;
  const int *nodes = performer->map.nodes;
  int kind = plug_bone_get_kind (bone);
  int node = nodes[bone];

  if (kind == PLUG_BONE_HAND) {
    double length = plug_vec_distance (world[nodes[bone - 1]].origin, world[node].origin);

    return find_last_in_place (performer->pose, node, length * SAME_PLACE);
  }

  /* Twist joints may come between a bone and the next, and a pelvis between the hips and legs. */
  if (kind == PLUG_BONE_UPPER_ARM || kind == PLUG_BONE_UPPER_LEG) {
    node = header->nodes[nodes[bone + 1]].parent;
  } else if (kind == PLUG_BONE_HIPS &&
      plug_bone_map_has_pair (&performer->map, PLUG_BONE_UPPER_LEG)) {
    node = nodes[PLUG_BONE_UPPER_LEG];
    while (node != PLUG_NONE &&
        !is_below (header, nodes[plug_bone_on_side (PLUG_BONE_UPPER_LEG, PLUG_RIGHT)], node))
      node = header->nodes[node].parent;
    /* 3ds Max's Biped hangs its legs from the spine, and moves them to stay on the pelvis. */
    if (is_below (header, nodes[PLUG_BONE_SPINE], node) &&
        header->nodes[nodes[PLUG_BONE_UPPER_LEG]].translation != PLUG_NONE)
      return nodes[bone];
  }
  return is_below (header, node, nodes[bone]) ? node : nodes[bone];
}

void
plug_performer_mark_nodes (
    const PlugPerformer *performer, const PlugBoneMap *other, gboolean *moves)
{
  const PlugHeader *header = performer->pose->header;

  PLUG_FOR_BONES (bone, &performer->map) {
    /* The trunk's motion is spread over whichever bones the other has. */
    if (bone > PLUG_BONE_HEAD && !plug_bone_map_has (other, bone))
      continue;
    for (int node = performer->turning_nodes[bone]; node != PLUG_NONE && !moves[node];
         node = header->nodes[node].parent)
      moves[node] = TRUE;
  }
}

static gboolean
is_whole (const PlugPerformer *performer, const float *frame)
{
  return plug_frame_has_finite_motion (performer->pose->header, frame, performer->moves_a_bone);
}

/* Moves the joints of a rig that has only rotations to where an adult's would be. */
static void
place_as_adult (const PlugBoneMap *map, PlugBody *body)
{
  PLUG_FOR_BONES (bone, map) {
    int parent = plug_bone_map_get_parent (map, bone);
    PlugVec offset = { 0, 0, 0 };

    if (parent < 0)
      continue;
    for (int step = bone; step != parent; step = plug_bones[step].parent)
      offset = plug_vec_add (offset, plug_adult_get_offset (step));
    body->position[bone] =
        plug_vec_add (body->position[parent], plug_quat_rotate (body->rotation[parent], offset));
  }
}

/* Gives the rotations of the nodes, which are not yet normalised. */
static void
read_nodes (PlugPerformer *performer, const float *frame, PlugBody *body)
{
  const PlugAffine *world = performer->pose->world;

  plug_pose_update (performer->pose, frame);
  PLUG_FOR_BONES (bone, &performer->map) {
    body->position[bone] = world[performer->map.nodes[bone]].origin;
    body->rotation[bone] = plug_affine_get_rotation (&world[performer->turning_nodes[bone]]);
  }
  if (performer->has_only_rotations)
    place_as_adult (&performer->map, body);
}

/* Many VMC senders give every bone a position of 0. Their rotations are from the T-pose. */
static gboolean
has_only_rotations (PlugPerformer *performer, const PlugBody *rest, const PlugClip *samples)
{
  PlugBody last = *rest;

  if (samples->n_frames > 0)
    read_nodes (performer, plug_clip_frame (samples, samples->n_frames - 1), &last);
  PLUG_FOR_BONES (bone, &performer->map) {
    if (plug_quat_angle_between (rest->rotation[bone], PLUG_QUAT_IDENTITY) > PLUG_DEGREE)
      return FALSE;
    if (plug_bone_is_limb (bone) &&
        (plug_vec_distance (rest->position[bone], rest->position[bone + 1]) > 0 ||
            plug_vec_distance (last.position[bone], last.position[bone + 1]) > 0))
      return FALSE;
  }
  return TRUE;
}

static void
stand_upright (const PlugPerformer *performer, PlugBody *body)
{
  PLUG_FOR_BONES (bone, &performer->map) {
    body->position[bone] = plug_quat_rotate (performer->upright, body->position[bone]);
    body->rotation[bone] = plug_quat_multiply (performer->upright, body->rotation[bone]);
  }
}

static void
normalise (const PlugPerformer *performer, PlugBody *body)
{
  PLUG_FOR_BONES (bone, &performer->map) {
    PlugQuat rotation = plug_quat_multiply (body->rotation[bone], performer->axes.of[bone]);

    /* Where joints have translations, rotations alone do not give a limb's direction. */
    if (plug_bone_is_limb (bone))
      rotation = plug_bone_aim (bone, rotation, plug_body_get_direction (body, bone));
    body->rotation[bone] = rotation;
  }
}

gboolean
plug_performer_read (PlugPerformer *performer, const float *frame, PlugBody *body)
{
  if (!is_whole (performer, frame))
    return FALSE;
  read_nodes (performer, frame, body);
  stand_upright (performer, body);
  normalise (performer, body);
  return TRUE;
}

static double
measure_limbs (const PlugPerformer *performer, int upper_bone)
{
  double sum = 0;

  if (!plug_bone_map_has_pair (&performer->map, upper_bone))
    return 0;
  for (guint i = 0; i < performer->n_samples; i++)
    sum += plug_body_get_limb_length (&performer->samples[i], upper_bone);
  return sum / performer->n_samples;
}

/* A take may be of someone who lies down, so it is turned only if it is upside down throughout, or
 * if nothing has stated its up axis and the rig rests along the same other one. */
static void
find_upright (PlugPerformer *performer, const PlugBody *rest)
{
  const PlugHeader *header = performer->pose->header;
  PlugVec mean = { 0, 0, 0 };

  for (guint i = 0; i < performer->n_samples; i++)
    mean = plug_vec_add (mean,
        plug_vec_scale (plug_body_get_up (&performer->samples[i], &performer->map),
            1.0 / performer->n_samples));

  PlugVec axis = plug_vec_nearest_axis (mean);
  gboolean rest_agrees = performer->neutral_parts != 0 &&
      plug_vec_dot (plug_body_get_up (rest, &performer->map), axis) > 0.8;
  gboolean is_turned = axis.y < 0
      ? rest_agrees || performer->neutral_parts == 0
      : rest_agrees && axis.y == 0 && plug_header_get_metadata (header, PLUG_UP_METADATA) == NULL;

  if (!is_turned || plug_vec_dot (mean, axis) < 0.7)
    return;
  performer->upright = plug_quat_between (axis, PLUG_UPWARD);
  performer->up_axis = axis.y < 0 ? "-Y"
      : axis.x == 0               ? (axis.z > 0 ? "Z" : "-Z")
                                  : (axis.x > 0 ? "X" : "-X");
}

/* For a stream that states its bones. It may be on a VRM 0.x, which faces backwards. */
static void
trust_rest (PlugPerformer *performer, const PlugBody *rest)
{
  const PlugHeader *header = performer->pose->header;
  PlugQuat facing = plug_rest_get_facing (rest, &performer->map);
  gboolean is_retargeted = performer->is_retargeted;

  if (is_retargeted ? plug_header_get_metadata (header, PLUG_FACES_BACK_METADATA) != NULL
                    : plug_quat_rotate (facing, PLUG_FORWARD).z < -0.9)
    performer->upright = plug_quat_about (PLUG_UPWARD, G_PI);
  if (performer->leg_length > 0) {
    double height = plug_body_get_middle (rest, PLUG_BONE_FOOT).y;

    performer->ankle_height = height;
    performer->has_floor = is_retargeted ||
        (height > LOWEST_ANKLE * performer->leg_length &&
            height < HIGHEST_ANKLE * performer->leg_length);
  }
}

/* A retargeted stream states every bone of its character, also those that nothing drove. */
static PlugBoneMap
find_moving (const PlugPerformer *performer)
{
  const PlugNode *nodes = performer->pose->header->nodes;
  PlugBoneMap moving = performer->map;

  PLUG_FOR_BONES (bone, &moving) {
    if (performer->is_retargeted && bone >= PLUG_BONE_JAW && !plug_bones[bone].is_required &&
        nodes[moving.nodes[bone]].rotation == PLUG_NONE)
      moving.nodes[bone] = PLUG_NONE;
  }
  return moving;
}

static void
learn (PlugPerformer *performer, const PlugBody *rest)
{
  const PlugHeader *header = performer->pose->header;
  const PlugBoneMap *map = &performer->map;
  PlugBoneMap stated;
  gboolean is_stated = plug_bone_map_load (header, &stated);

  performer->leg_length = measure_limbs (performer, PLUG_BONE_UPPER_LEG);
  performer->arm_length = measure_limbs (performer, PLUG_BONE_UPPER_ARM);
  performer->is_retargeted =
      is_stated && plug_header_get_metadata (header, PLUG_CHARACTER_METADATA) != NULL;
  performer->neutral_parts =
      performer->is_retargeted ? PLUG_REST_ALL : plug_rest_find_neutral (rest, map);
  performer->moving = find_moving (performer);

  gboolean is_trusted = is_stated && performer->neutral_parts == PLUG_REST_ALL;

  if (is_trusted)
    trust_rest (performer, rest);
  else
    find_upright (performer, rest);
  for (guint i = 0; i < performer->n_samples; i++)
    stand_upright (performer, &performer->samples[i]);

  plug_axes_from_rest (rest, map, &performer->axes);
  if (!is_trusted && !performer->has_only_rotations)
    plug_axes_from_motion (rest, performer->neutral_parts, performer->samples, performer->n_samples,
        map, &performer->axes);
  for (guint i = 0; i < performer->n_samples; i++)
    normalise (performer, &performer->samples[i]);
}

PlugPerformer *
plug_performer_new (PlugHeader *header, const PlugBoneMap *map, const PlugClip *samples)
{
  PlugPerformer *performer = g_new0 (PlugPerformer, 1);
  PlugBody rest = { 0 };

  performer->map = *map;
  performer->pose = plug_pose_new (header);
  performer->upright = PLUG_QUAT_IDENTITY;
  performer->moves_a_bone = g_new0 (gboolean, header->n_nodes);
  plug_pose_update (performer->pose, header->defaults);
  PLUG_FOR_BONES (bone, map)
    performer->turning_nodes[bone] = find_turning_node (performer, bone);
  plug_performer_mark_nodes (performer, map, performer->moves_a_bone);
  read_nodes (performer, header->defaults, &rest);
  performer->has_only_rotations = has_only_rotations (performer, &rest, samples);
  if (performer->has_only_rotations)
    place_as_adult (map, &rest);

  performer->samples = g_new0 (PlugBody, samples->n_frames + 1);
  for (guint i = 0; i < samples->n_frames; i++) {
    if (is_whole (performer, plug_clip_frame (samples, i)))
      read_nodes (
          performer, plug_clip_frame (samples, i), &performer->samples[performer->n_samples++]);
  }
  if (performer->n_samples == 0)
    performer->samples[performer->n_samples++] = rest;
  learn (performer, &rest);
  return performer;
}

void
plug_performer_free (PlugPerformer *performer)
{
  plug_pose_free (performer->pose);
  g_free (performer->moves_a_bone);
  g_free (performer->samples);
  g_free (performer);
}

void
plug_performer_set_header (PlugPerformer *performer, PlugHeader *header)
{
  PlugPose *pose = plug_pose_new (header);

  plug_pose_free (performer->pose);
  performer->pose = pose;
  performer->moving = find_moving (performer);
}
