#include "render/rig.h"

#include <string.h>

/* Knows "LeftArm", "upperarm_l", "Bip01 L Thigh" and "lShin". */
static gboolean
names_side (const char *name, const char *lower, const char *word)
{
  if (strstr (lower, word) != NULL)
    return TRUE;
  for (const char *at = name; *at != '\0'; at++) {
    gboolean starts_word = at == name || !g_ascii_isalnum (at[-1]);

    if (g_ascii_tolower (*at) == word[0] && starts_word &&
        (!g_ascii_isalpha (at[1]) || (g_ascii_isupper (at[1]) && g_ascii_islower (at[2]))))
      return TRUE;
  }
  return FALSE;
}

static PlugSide
guess_side (const char *name, const char *lower, PlugSide of_parent)
{
  if (names_side (name, lower, "left"))
    return PLUG_SIDE_LEFT;
  return names_side (name, lower, "right") ? PLUG_SIDE_RIGHT : of_parent;
}

static gboolean
is_joint (const PlugRigNode *node)
{
  return node->role == PLUG_ROLE_BASE || node->role == PLUG_ROLE_BONE;
}

/* In a scene the hierarchy mostly groups things, so there a skeleton must begin with hips. */
static PlugRole
guess_role (const PlugHeader *header, const PlugRigNode *rig, guint index, const char *lower)
{
  const PlugNode *node = &header->nodes[index];
  const PlugRigNode *self = &rig[index];

  if (node->parent != PLUG_NONE && is_joint (&rig[node->parent]) &&
      node->moving_parent == PLUG_NONE)
    return PLUG_ROLE_BONE;
  if (self->n_children == 0)
    return PLUG_ROLE_OBJECT;
  if (g_str_has_suffix (lower, "hips") || g_str_has_suffix (lower, "pelvis"))
    return PLUG_ROLE_BASE;
  if (plug_header_get_metadata (header, "plume.scene") != NULL || header->has_moving_parents)
    return PLUG_ROLE_OBJECT;

  gboolean carries_one = self->n_children == 1 && rig[self->first_child].n_children > 0 &&
      header->nodes[self->first_child].translation != PLUG_NONE;

  return carries_one ? PLUG_ROLE_PLACEMENT : PLUG_ROLE_BASE;
}

PlugRigNode *
plug_rig_guess (const PlugHeader *header)
{
  PlugRigNode *rig = g_new0 (PlugRigNode, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++)
    rig[i].first_child = PLUG_NONE;
  for (guint i = header->n_nodes; i-- > 0;) {
    guint index = header->order[i];
    int parent = header->nodes[index].parent;

    if (parent != PLUG_NONE) {
      rig[parent].first_child = (int) index;
      rig[parent].n_children++;
      rig[parent].n_below += rig[index].n_below + 1;
    }
  }

  for (guint i = 0; i < header->n_nodes; i++) {
    guint index = header->order[i];
    const PlugNode *node = &header->nodes[index];
    PlugRigNode parent = node->parent != PLUG_NONE ? rig[node->parent] : (PlugRigNode){ 0 };
    g_autofree char *lower = g_ascii_strdown (node->name, -1);
    PlugRigNode *self = &rig[index];

    self->role = guess_role (header, rig, index, lower);
    self->side = guess_side (node->name, lower, parent.side);
    /* Some trackers hang the whole body from the head. */
    self->is_in_head =
        parent.is_in_head || (parent.is_head && parent.n_below < header->n_nodes / 2);
    self->is_head =
        self->role == PLUG_ROLE_BONE && !self->is_in_head && g_str_has_suffix (lower, "head");
    self->is_ankle = self->n_children == 0 && g_str_has_suffix (lower, "foot");
  }
  return rig;
}
