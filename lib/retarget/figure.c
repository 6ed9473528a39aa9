#include "retarget/figure.h"

#include "model/frame.h"
#include "retarget/axes.h"

static int
find_carrier (const PlugCharacter *character, int node)
{
  while ((node = character->skeleton->nodes[node].parent) != PLUG_NONE) {
    PLUG_FOR_BONES (bone, &character->map)
    {
      if (character->map.nodes[bone] == node)
        return bone;
    }
  }
  return -1;
}

/* @world is the rest pose by node. */
static void
measure (PlugFigure *figure, const PlugAffine *world)
{
  const PlugHeader *skeleton = figure->character->skeleton;
  const PlugBoneMap *map = figure->map;
  PlugBody *rest = &figure->rest;
  PlugBoneAxes axes;

  /* With no rotation in the nodes, their axes are the normalised rest pose. */
  PLUG_FOR_BONES (bone, map)
  {
    rest->position[bone] = world[map->nodes[bone]].origin;
    rest->rotation[bone] = PLUG_QUAT_IDENTITY;
  }
  plug_axes_from_rest (rest, map, &axes);

  PLUG_FOR_BONES (bone, map)
  {
    int parent = plug_bone_map_get_parent (map, bone);
    int parent_node = skeleton->nodes[map->nodes[bone]].parent;
    PlugAffine space = parent_node != PLUG_NONE ? world[parent_node] : world[skeleton->n_nodes];

    rest->rotation[bone] = axes.of[bone];
    figure->parents[bone] = parent;
    figure->carriers[bone] = find_carrier (figure->character, map->nodes[bone]);
    figure->spaces[bone] = plug_affine_invert (&space);
    figure->space_turns[bone] = plug_affine_get_rotation (&space);
    if (parent >= 0)
      figure->offsets[bone] = plug_quat_unrotate (
          axes.of[parent], plug_vec_subtract (rest->position[bone], rest->position[parent]));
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
  if (plug_bone_map_has_pair (figure->map, PLUG_BONE_UPPER_LEG))
    figure->leg_length = plug_body_get_limb_length (&figure->rest, PLUG_BONE_UPPER_LEG);
  return figure;
}

void
plug_figure_free (PlugFigure *figure)
{
  plug_character_unref (figure->character);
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
  PLUG_FOR_BONES (bone, figure->map)
  {
    int parent = figure->parents[bone];

    if (parent >= 0)
      body->position[bone] = plug_vec_add (
          body->position[parent], plug_quat_rotate (body->rotation[parent], figure->offsets[bone]));
  }
}

void
plug_figure_describe (const PlugFigure *figure, const PlugBoneMap *driven, PlugHeader *header)
{
  const PlugHeader *skeleton = figure->character->skeleton;

  for (guint i = 0; i < skeleton->n_nodes; i++)
    plug_header_add_node_like (header, &skeleton->nodes[i], skeleton->nodes[i].parent);
  plug_bone_map_store (figure->map, skeleton, header);

  /* A node that does not hang from its bone's parent, as a foot under the root, has to be moved
   * to stay on the body. */
  PLUG_FOR_BONES (bone, figure->map)
  {
    gboolean is_loose = plug_bone_map_has (driven, PLUG_BONE_HIPS) &&
        (bone == PLUG_BONE_HIPS || figure->carriers[bone] != figure->parents[bone]);

    if (is_loose)
      plug_header_add_motion (header, figure->map->nodes[bone], PLUG_KIND_TRANSLATION);
    if (is_loose || plug_bone_map_has (driven, bone))
      plug_header_add_motion (header, figure->map->nodes[bone], PLUG_KIND_ROTATION);
  }
}

void
plug_figure_write (
    const PlugFigure *figure, const PlugBody *body, const PlugHeader *header, float *frame)
{
  PLUG_FOR_BONES (bone, figure->map)
  {
    const PlugNode *node = &header->nodes[figure->map->nodes[bone]];

    if (node->rotation == PLUG_NONE)
      continue;

    /* Undoing the carrier's motion leaves the node's parent at rest, where its space is known. */
    int carrier = figure->carriers[bone];
    PlugQuat carried = get_change (figure, body, carrier);
    PlugQuat own = plug_quat_relative (carried, get_change (figure, body, bone));
    PlugQuat space = figure->space_turns[bone];
    PlugQuat local =
        plug_quat_multiply (plug_quat_relative (space, plug_quat_multiply (own, space)),
            plug_quat_load (node->rest.rotation));
    float *rotation = frame + header->properties[node->rotation].offset;

    /* Of its two spellings, take the one nearer to the last frame's. */
    local = plug_quat_normalize (local);
    plug_quat_store (
        plug_quat_scale (local, plug_quat_dot (local, plug_quat_load (rotation)) < 0 ? -1 : 1),
        rotation);
    if (node->translation == PLUG_NONE)
      continue;

    PlugVec position = body->position[bone];

    if (carrier >= 0)
      position = plug_vec_add (figure->rest.position[carrier],
          plug_quat_unrotate (carried, plug_vec_subtract (position, body->position[carrier])));
    plug_vec_store (plug_affine_apply (&figure->spaces[bone], position),
        frame + header->properties[node->translation].offset);
  }
}
