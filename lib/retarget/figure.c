#include "retarget/figure.h"

#include "base/containers.h"
#include "retarget/axes.h"
#include "retarget/carriers.h"

/* A node that has to be posed: a bone's own, or a stray one that goes with a bone. */
typedef struct {
  guint node;
  int bone;
  int parent_bone;  /* the one that its parent node moves with, or -1 */
  PlugVec position; /* in the world at rest */
  PlugAffine space; /* from there into the space of its parent */
  PlugQuat space_turn;
} Joint;

/* @world is the rest pose by node. */
static void
measure (PlugFigure *figure, const PlugAffine *world)
{
  const PlugBoneMap *map = figure->map;
  PlugBody *rest = &figure->rest;
  PlugBoneAxes axes;

  /* With no rotation in the nodes, their axes are the normalised rest pose. */
  PLUG_FOR_BONES (bone, map) {
    rest->position[bone] = world[map->nodes[bone]].origin;
    rest->rotation[bone] = PLUG_QUAT_IDENTITY;
  }
  plug_axes_from_rest (rest, map, &axes);

  PLUG_FOR_BONES (bone, map) {
    int parent = plug_bone_map_get_parent (map, bone);

    rest->rotation[bone] = axes.of[bone];
    figure->parents[bone] = parent;
    if (parent >= 0)
      figure->offsets[bone] = plug_quat_unrotate (
          axes.of[parent], plug_vec_subtract (rest->position[bone], rest->position[parent]));
  }
}

static void
list_joints (PlugFigure *figure, const PlugAffine *world)
{
  const PlugHeader *skeleton = figure->character->skeleton;
  g_autofree int *carriers = plug_find_carriers (skeleton, world, figure->map, &figure->rest);

  figure->joints = g_array_new (FALSE, FALSE, sizeof (Joint));
  for (guint i = 0; i < skeleton->n_nodes; i++) {
    guint node = skeleton->order[i];
    int parent = skeleton->nodes[node].parent;
    const PlugAffine *space = &world[parent != PLUG_NONE ? (guint) parent : skeleton->n_nodes];
    Joint joint = { node, carriers[node], parent != PLUG_NONE ? carriers[parent] : -1,
      world[node].origin, plug_affine_invert (space), plug_affine_get_rotation (space) };

    if (joint.bone >= 0 &&
        (joint.bone != joint.parent_bone || figure->map->nodes[joint.bone] == (int) node))
      g_array_append_val (figure->joints, joint);
  }
}

PlugFigure *
plug_figure_new (PlugCharacter *character)
{
  PlugFigure *figure = g_new0 (PlugFigure, 1);
  guint n_nodes = character->skeleton->n_nodes;
  g_autoptr (PlugPose) pose = plug_pose_new (character->skeleton);
  g_autofree PlugAffine *world = g_new (PlugAffine, n_nodes + 1);
  PlugAffine turn =
      plug_affine_from_quat (character->faces_back ? (PlugQuat){ 0, 1, 0, 0 } : PLUG_QUAT_IDENTITY);

  /* The last stands for the parent of the roots. */
  plug_pose_update (pose, character->skeleton->defaults);
  for (guint i = 0; i < n_nodes; i++)
    world[i] = plug_affine_multiply (&turn, &pose->world[i]);
  world[n_nodes] = turn;

  figure->character = plug_character_ref (character);
  figure->map = &character->map;
  measure (figure, world);
  list_joints (figure, world);
  if (plug_bone_map_has_pair (figure->map, PLUG_BONE_UPPER_LEG))
    figure->leg_length = plug_body_get_limb_length (&figure->rest, PLUG_BONE_UPPER_LEG);
  return figure;
}

void
plug_figure_free (PlugFigure *figure)
{
  plug_character_unref (figure->character);
  g_array_unref (figure->joints);
  g_free (figure);
}

/* How far @bone has turned in the world from its rest. -1 stands for the world. */
static PlugQuat
get_change (const PlugFigure *figure, const PlugBody *body, int bone)
{
  return bone < 0 ? PLUG_QUAT_IDENTITY
                  : plug_quat_multiply (
                        body->rotation[bone], plug_quat_conjugate (figure->rest.rotation[bone]));
}

PlugQuat
plug_figure_get_carried (const PlugFigure *figure, const PlugBody *body, int bone)
{
  return plug_quat_multiply (
      get_change (figure, body, figure->parents[bone]), figure->rest.rotation[bone]);
}

void
plug_figure_place (const PlugFigure *figure, PlugVec pelvis, PlugBody *body)
{
  const PlugBody *rest = &figure->rest;
  PlugVec hips =
      plug_vec_subtract (rest->position[PLUG_BONE_HIPS], plug_body_get_pelvis (rest, figure->map));

  body->position[PLUG_BONE_HIPS] =
      plug_vec_add (pelvis, plug_quat_rotate (get_change (figure, body, PLUG_BONE_HIPS), hips));
  PLUG_FOR_BONES (bone, figure->map) {
    int parent = figure->parents[bone];

    if (parent >= 0)
      body->position[bone] = plug_vec_add (
          body->position[parent], plug_quat_rotate (body->rotation[parent], figure->offsets[bone]));
  }
}

/* Whether @bone or any above it is driven. */
static gboolean
moves (const PlugFigure *figure, const PlugBoneMap *driven, int bone)
{
  while (bone >= 0 && !plug_bone_map_has (driven, bone))
    bone = figure->parents[bone];
  return bone >= 0;
}

void
plug_figure_describe (const PlugFigure *figure, const PlugBoneMap *driven, PlugHeader *header)
{
  const PlugHeader *skeleton = figure->character->skeleton;

  for (guint i = 0; i < skeleton->n_nodes; i++)
    plug_header_add_node_like (header, &skeleton->nodes[i], skeleton->nodes[i].parent);
  plug_bone_map_store (figure->map, skeleton, header);

  PLUG_FOR_ELEMENTS (const Joint, joint, figure->joints) {
    /* Only a bone that hangs from its parent bone is kept on the body by turning alone. */
    gboolean is_jointed = figure->map->nodes[joint->bone] == (int) joint->node &&
        joint->bone != PLUG_BONE_HIPS && joint->parent_bone == figure->parents[joint->bone];

    if (is_jointed
            ? !plug_bone_map_has (driven, joint->bone)
            : !moves (figure, driven, joint->bone) && !moves (figure, driven, joint->parent_bone))
      continue;
    if (!is_jointed)
      plug_header_add_motion (header, (int) joint->node, PLUG_KIND_TRANSLATION);
    plug_header_add_motion (header, (int) joint->node, PLUG_KIND_ROTATION);
  }
}

void
plug_figure_write (
    const PlugFigure *figure, const PlugBody *body, const PlugHeader *header, float *frame)
{
  const PlugVec *rest = figure->rest.position;

  PLUG_FOR_ELEMENTS (const Joint, joint, figure->joints) {
    const PlugNode *node = &header->nodes[joint->node];

    if (node->rotation == PLUG_NONE)
      continue;

    /* Undoing the motion of the node's parent leaves that at rest, where its space is known. */
    PlugQuat change = get_change (figure, body, joint->bone);
    PlugQuat carried = get_change (figure, body, joint->parent_bone);
    PlugQuat own = plug_quat_relative (joint->space_turn,
        plug_quat_multiply (plug_quat_relative (carried, change), joint->space_turn));
    PlugQuat local =
        plug_quat_normalize (plug_quat_multiply (own, plug_quat_load (node->rest.rotation)));
    float *rotation = frame + header->properties[node->rotation].offset;

    /* q and -q are the same rotation. Take the one nearer to the last frame's. */
    plug_quat_store (
        plug_quat_scale (local, plug_quat_dot (local, plug_quat_load (rotation)) < 0 ? -1 : 1),
        rotation);
    if (node->translation == PLUG_NONE)
      continue;

    PlugVec position = plug_vec_add (body->position[joint->bone],
        plug_quat_rotate (change, plug_vec_subtract (joint->position, rest[joint->bone])));

    if (joint->parent_bone >= 0)
      position = plug_vec_add (rest[joint->parent_bone],
          plug_quat_unrotate (
              carried, plug_vec_subtract (position, body->position[joint->parent_bone])));
    plug_vec_store (plug_affine_apply (&joint->space, position),
        frame + header->properties[node->translation].offset);
  }
}
