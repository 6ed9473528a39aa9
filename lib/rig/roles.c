#include "rig/roles.h"

#include "rig/find/find.h"
#include "rig/find/names.h"

#define NOT_OF_THE_BODY (PLUG_NAME_HELPER | PLUG_NAME_ACCESSORY)

/* What hangs from a hand or foot is part of it if it is no longer than this share of the limb's
 * lower half. A sword is longer. */
#define MAX_TIP_LENGTH 0.6

/* How far a foot slopes down for each step forward. */
#define FOOT_SLOPE 0.35

typedef struct {
  int first_child;
  guint n_children;
  guint n_below;             /* descendants */
  guint n_branches;          /* children that have children */
  gboolean carries_skeleton; /* a branch has a translation, or is still and carries one */
  gboolean is_in_head;
  gboolean is_mapped;
  gboolean has_mapped_child; /* in the map, if not in the hierarchy */
  gboolean is_in_humanoid;   /* it is mapped, or below a node that is */
  gboolean is_above_humanoid;
  gboolean is_in_rig; /* it has the same root as the humanoid */
  gboolean is_moving; /* it or an ancestor */
  double max_tip;     /* the length of a child that can be part of it */
} Facts;

typedef struct {
  const PlugPose *pose;
  const PlugHeader *header;
  PlugNodeName *names;
  Facts *facts;
  PlugNodeRole *roles;
  gboolean is_scene; /* its hierarchy mostly groups things */
  gboolean has_humanoid;
} Judge;

static gboolean
has_motion (const PlugNode *node)
{
  return node->translation != PLUG_NONE || node->rotation != PLUG_NONE;
}

static void
count_children (Judge *judge)
{
  const PlugHeader *header = judge->header;

  for (guint i = header->n_nodes; i-- > 0;) {
    guint index = header->order[i];
    const PlugNode *node = &header->nodes[index];
    const Facts *facts = &judge->facts[index];

    if (node->parent == PLUG_NONE)
      continue;

    Facts *above = &judge->facts[node->parent];

    above->first_child = (int) index;
    above->n_children++;
    above->n_below += facts->n_below + 1;
    above->n_branches += facts->n_children > 0;
    above->carries_skeleton |= facts->n_children > 0 &&
        (node->translation != PLUG_NONE || (!has_motion (node) && facts->carries_skeleton));
  }
}

static PlugVec
get_offset (const Judge *judge, int from, int to)
{
  return plug_vec_subtract (judge->pose->world[to].origin, judge->pose->world[from].origin);
}

static PlugVec
to_local (const Judge *judge, int node, PlugVec direction)
{
  PlugAffine inverse = plug_affine_invert (&judge->pose->world[node]);

  return plug_affine_turn (&inverse, direction);
}

/* The pose may be any, so directions are rounded to the axes of the node, on which rigs lay them.
 */
static PlugVec
to_local_axis (const Judge *judge, int node, PlugVec direction)
{
  return plug_vec_nearest_axis (to_local (judge, node, direction));
}

static void
aim_foot (Judge *judge, const PlugBoneMap *map, int foot)
{
  int left = map->nodes[PLUG_BONE_UPPER_LEG];
  int right = map->nodes[plug_bone_on_side (PLUG_BONE_UPPER_LEG, PLUG_RIGHT)];
  PlugNodeRole *role = &judge->roles[foot];
  PlugVec up = get_offset (judge, foot, role->from);

  if (left == PLUG_NONE || right == PLUG_NONE)
    return;
  role->is_ankle = TRUE;
  role->towards = plug_vec_subtract (
      to_local_axis (judge, foot, plug_vec_cross (get_offset (judge, right, left), up)),
      plug_vec_scale (to_local_axis (judge, foot, up), FOOT_SLOPE));
}

/* Each bone starts at the one above it in the map, wherever the hierarchy has put it. */
static void
cast_humanoid (Judge *judge, const PlugBoneMap *map)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int node = map->nodes[bone];
    int kind = plug_bone_get_kind (bone);
    int above = plug_bone_map_get_parent (map, bone);

    if (node == PLUG_NONE)
      continue;

    PlugNodeRole *role = &judge->roles[node];
    Facts *facts = &judge->facts[node];

    facts->is_mapped = TRUE;
    role->side = kind > PLUG_BONE_EYE ? plug_bone_get_side (bone) : PLUG_NONE;
    if (above < 0 || kind == PLUG_BONE_JAW || kind == PLUG_BONE_EYE) {
      role->role = above < 0 ? PLUG_ROLE_BASE : PLUG_ROLE_HIDDEN;
      continue;
    }
    role->role = PLUG_ROLE_BONE;
    role->from = map->nodes[above];
    judge->facts[role->from].has_mapped_child = TRUE;
    facts->max_tip = kind == PLUG_BONE_HAND || kind == PLUG_BONE_FOOT
        ? MAX_TIP_LENGTH * plug_vec_length (get_offset (judge, role->from, node))
        : judge->facts[role->from].max_tip;
    if (kind == PLUG_BONE_HEAD) {
      role->is_head = TRUE;
      role->towards = to_local_axis (judge, node, get_offset (judge, role->from, node));
    } else if (kind == PLUG_BONE_FOOT) {
      aim_foot (judge, map, node);
    }
  }
}

/* Of what hangs from a humanoid, only the ends of its hands, feet and fingers are drawn. */
static void
cast_extra (Judge *judge, int index, int parent)
{
  const Facts *above = &judge->facts[parent];
  double length = plug_vec_length (get_offset (judge, parent, index));

  judge->roles[index] =
      (PlugNodeRole){ PLUG_ROLE_HIDDEN, parent, .side = judge->roles[parent].side };
  if (above->has_mapped_child || !(length < above->max_tip) ||
      judge->names[index].flags & NOT_OF_THE_BODY)
    return;
  judge->facts[index].max_tip = above->max_tip;
  /* A stub below an ankle is too short to stand for a foot. */
  if (length > (judge->roles[parent].is_ankle ? above->max_tip / 4 : 0))
    judge->roles[index].role = PLUG_ROLE_BONE;
}

static PlugRole
guess_role (const Judge *judge, int index)
{
  const PlugNode *node = &judge->header->nodes[index];
  const PlugNodeName *name = &judge->names[index];
  const Facts *facts = &judge->facts[index];

  if (node->parent != PLUG_NONE && judge->roles[node->parent].role >= PLUG_ROLE_BASE &&
      node->moving_parent == PLUG_NONE)
    return PLUG_ROLE_BONE;
  if (facts->is_above_humanoid && !judge->is_scene)
    return PLUG_ROLE_HIDDEN;
  if (facts->n_children > 0 && name->part == PLUG_PART_HIPS && !(name->flags & NOT_OF_THE_BODY))
    return PLUG_ROLE_BASE;
  if (judge->is_scene)
    return PLUG_ROLE_OBJECT;
  /* Beside a humanoid, what is in its rig is a control, and what stands still is a mesh or lamp. */
  if (judge->has_humanoid)
    return facts->is_in_rig || !facts->is_moving || name->flags & PLUG_NAME_HELPER
        ? PLUG_ROLE_HIDDEN
        : PLUG_ROLE_OBJECT;
  if (facts->n_children == 0)
    return PLUG_ROLE_OBJECT;
  /* A node that only places a skeleton, and perhaps its meshes, is no joint of it. */
  if (facts->carries_skeleton && facts->n_branches == 1 &&
      (facts->n_children == 1 || !has_motion (node)))
    return PLUG_ROLE_HIDDEN;
  return PLUG_ROLE_BASE;
}

static void
cast_by_name (Judge *judge, int index, int parent)
{
  const PlugNodeName *name = &judge->names[index];
  Facts *facts = &judge->facts[index];
  PlugNodeRole *role = &judge->roles[index];

  *role = (PlugNodeRole){ guess_role (judge, index), parent, .side = name->side };
  if (role->role != PLUG_ROLE_BONE)
    return;
  if (role->side == PLUG_NONE)
    role->side = judge->roles[parent].side;
  /* Some trackers hang the whole body from the head. */
  facts->is_in_head = judge->facts[parent].is_in_head ||
      (judge->roles[parent].is_head && judge->facts[parent].n_below < judge->header->n_nodes / 2);
  role->is_head = !facts->is_in_head && name->part == PLUG_PART_HEAD && name->flags == 0;
  role->is_ankle = facts->n_children == 0 && name->part == PLUG_PART_FOOT && name->flags == 0 &&
      judge->names[parent].part != PLUG_PART_FOOT;
  if (role->is_head)
    role->towards = facts->n_below == 1
        ? to_local (judge, index, get_offset (judge, index, facts->first_child))
        : (PlugVec){ 0, 1, 0 };
  else if (role->is_ankle)
    role->towards = (PlugVec){ 0, -FOOT_SLOPE, 1 };
}

static gboolean
find_map (PlugHeader *header, const float *frame, PlugBoneMap *map)
{
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);
  PlugHumanoid humanoid;

  plug_clip_add_frame (clip, 0, 0, frame);
  if (!plug_humanoid_find (header, clip, NULL, &humanoid, NULL))
    return FALSE;
  *map = humanoid.map;
  return TRUE;
}

static void
cast_the_rest (Judge *judge, int index)
{
  const PlugNode *node = &judge->header->nodes[index];
  const Facts *above = node->parent != PLUG_NONE ? &judge->facts[node->parent] : &(Facts){ 0 };
  Facts *facts = &judge->facts[index];

  facts->is_moving = above->is_moving || has_motion (node);
  facts->is_in_rig = above->is_in_rig || facts->is_above_humanoid;
  facts->is_in_humanoid =
      facts->is_mapped || (above->is_in_humanoid && node->moving_parent == PLUG_NONE);
  if (!facts->is_in_humanoid)
    cast_by_name (judge, index, node->parent);
  else if (!facts->is_mapped)
    cast_extra (judge, index, node->parent);
}

PlugNodeRole *
plug_roles_find (const PlugPose *pose, const float *frame)
{
  PlugHeader *header = pose->header;
  g_autofree PlugNodeName *names = plug_node_names_read (header);
  g_autofree Facts *facts = g_new0 (Facts, header->n_nodes + 1);
  PlugNodeRole *roles = g_new0 (PlugNodeRole, header->n_nodes + 1);
  Judge judge = { pose, header, names, facts, roles,
    .is_scene =
        header->has_moving_parents || plug_header_get_metadata (header, "plume.scene") != NULL };
  PlugBoneMap map;

  count_children (&judge);
  judge.has_humanoid = find_map (header, frame, &map);
  if (judge.has_humanoid) {
    cast_humanoid (&judge, &map);
    for (int node = map.nodes[PLUG_BONE_HIPS]; node != PLUG_NONE; node = header->nodes[node].parent)
      facts[node].is_above_humanoid = TRUE;
  }
  for (guint i = 0; i < header->n_nodes; i++)
    cast_the_rest (&judge, (int) header->order[i]);
  for (guint i = 0; i < header->n_nodes; i++) {
    if (facts[i].is_in_head)
      roles[i].role = PLUG_ROLE_HIDDEN;
    else if (roles[i].role == PLUG_ROLE_BONE)
      roles[roles[i].from].is_ankle = FALSE;
  }
  return roles;
}
