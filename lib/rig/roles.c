#include "rig/roles.h"

static gboolean
is_joint (const PlugNodeRole *node)
{
  return node->role == PLUG_ROLE_BASE || node->role == PLUG_ROLE_BONE;
}

/* In a scene the hierarchy mostly groups things, so there a skeleton must begin with hips. */
static PlugRole
guess_role (const PlugHeader *header, const PlugNodeRole *roles, guint index, gboolean is_hips)
{
  const PlugNode *node = &header->nodes[index];
  const PlugNodeRole *self = &roles[index];

  if (node->parent != PLUG_NONE && is_joint (&roles[node->parent]) &&
      node->moving_parent == PLUG_NONE)
    return PLUG_ROLE_BONE;
  if (self->n_children == 0)
    return PLUG_ROLE_OBJECT;
  if (is_hips)
    return PLUG_ROLE_BASE;
  if (plug_header_get_metadata (header, "plume.scene") != NULL || header->has_moving_parents)
    return PLUG_ROLE_OBJECT;

  gboolean carries_one = self->n_children == 1 && roles[self->first_child].n_children > 0 &&
      header->nodes[self->first_child].translation != PLUG_NONE;

  return carries_one ? PLUG_ROLE_PLACEMENT : PLUG_ROLE_BASE;
}

PlugNodeRole *
plug_roles_guess (const PlugHeader *header)
{
  PlugNodeRole *roles = g_new0 (PlugNodeRole, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++)
    roles[i].first_child = PLUG_NONE;
  for (guint i = header->n_nodes; i-- > 0;) {
    guint index = header->order[i];
    int parent = header->nodes[index].parent;

    if (parent != PLUG_NONE) {
      roles[parent].first_child = (int) index;
      roles[parent].n_children++;
      roles[parent].n_below += roles[index].n_below + 1;
    }
  }

  for (guint i = 0; i < header->n_nodes; i++) {
    guint index = header->order[i];
    const PlugNode *node = &header->nodes[index];
    PlugNodeRole parent = node->parent != PLUG_NONE ? roles[node->parent] : (PlugNodeRole){ 0 };
    PlugBoneGuess bone = plug_humanoid_guess (node->name);
    PlugNodeRole *self = &roles[index];

    self->role = guess_role (header, roles, index, bone.is_hips);
    self->side = bone.side != PLUG_SIDE_MIDDLE ? bone.side : parent.side;
    /* Some trackers hang the whole body from the head. */
    self->is_in_head =
        parent.is_in_head || (parent.is_head && parent.n_below < header->n_nodes / 2);
    self->is_head = self->role == PLUG_ROLE_BONE && !self->is_in_head && bone.is_head;
    self->is_ankle = self->n_children == 0 && bone.is_foot;
  }
  return roles;
}
