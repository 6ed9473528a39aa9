#include "formats/bvh/skeleton.h"

#include "base/limits.h"
#include "formats/bvh/euler.h"

#include <string.h>

static void
clear_joint (gpointer joint)
{
  g_free (((PlugBvhJoint *) joint)->name);
}

GArray *
plug_bvh_skeleton_new (void)
{
  GArray *joints = g_array_new (FALSE, TRUE, sizeof (PlugBvhJoint));

  g_array_set_clear_func (joints, clear_joint);
  return joints;
}

static const PlugBvhJoint *
joint_at (const GArray *joints, guint index)
{
  return &g_array_index (joints, PlugBvhJoint, index);
}

gboolean
plug_bvh_joint_has_both_positions (const PlugBvhJoint *joint)
{
  for (guint axis = 0; axis < 3; axis++) {
    if (joint->offset[axis] != 0 && strchr (joint->channels.letters, PLUG_BVH_POSITIONS[axis]))
      return TRUE;
  }
  return FALSE;
}

PlugVec
plug_bvh_joint_read_position (
    const PlugBvhJoint *joint, const PlugBvhOptions *options, const double *row)
{
  gboolean is_relative = plug_bvh_is_relative (options->positions, joint->parent == PLUG_NONE);
  double position[3] = { joint->offset[0], joint->offset[1], joint->offset[2] };

  for (guint i = 0; joint->channels.letters[i] != '\0' && row != NULL; i++) {
    int axis = joint->channels.letters[i] - 'X';

    if (axis >= 0 && axis < 3)
      position[axis] = is_relative ? row[i] + joint->offset[axis] : row[i];
  }
  return plug_vec_scale ((PlugVec){ position[0], position[1], position[2] }, options->unit);
}

PlugTransform
plug_bvh_joint_read (const PlugBvhJoint *joint, const PlugBvhOptions *options, const double **row)
{
  PlugTransform local = PLUG_TRANSFORM_IDENTITY;
  PlugVec position = plug_bvh_joint_read_position (joint, options, *row);
  char axes[PLUG_BVH_MAX_CHANNELS + 1] = "";
  double degrees[PLUG_BVH_MAX_CHANNELS];
  guint n_turns = 0;

  for (const char *letter = joint->channels.letters; *letter != '\0' && *row != NULL; letter++) {
    double value = *(*row)++;

    if (*letter >= 'x') {
      axes[n_turns] = *letter;
      degrees[n_turns++] = value;
    } else if (*letter < 'X') {
      local.scale[*letter - 'U'] = (float) value;
    }
  }
  plug_euler_to_rotation (axes, degrees, local.rotation);
  /* Adding zero makes -0 plain 0, which a header leaves out. */
  local.translation[0] = (float) position.x + 0.0F;
  local.translation[1] = (float) position.y + 0.0F;
  local.translation[2] = (float) position.z + 0.0F;
  return local;
}

static void
add_joint (PlugHeader *header, const PlugBvhJoint *joint, const PlugBvhOptions *options)
{
  const char *channels = joint->channels.letters;
  PlugBvhChannels turns = plug_bvh_channels_filter (channels, PLUG_BVH_ROTATIONS);
  PlugTransform rest = plug_bvh_joint_read (joint, options, &(const double *){ NULL });
  char end_name[PLUG_MAX_NAME_SIZE + 1];

  if (joint->is_end_site) {
    const char *owner = header->nodes[joint->parent].name;

    g_snprintf (end_name, sizeof end_name, "%s" PLUG_BVH_END_SUFFIX,
        strlen (owner) + sizeof PLUG_BVH_END_SUFFIX <= sizeof end_name ? owner : "");
  }

  int node = plug_header_add_node (
      header, joint->is_end_site ? end_name : joint->name, joint->parent, &rest);

  if (strpbrk (channels, PLUG_BVH_POSITIONS) != NULL)
    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
  if (turns.letters[0] != '\0') {
    int index = plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
    PlugProperty *rotation = &header->properties[index];

    if (strlen (turns.letters) < 3 && !plug_bvh_channels_repeat (turns.letters))
      g_strlcpy (rotation->axes, turns.letters, sizeof rotation->axes);
  }
  if (strpbrk (channels, PLUG_BVH_SCALES) != NULL)
    plug_header_add_motion (header, node, PLUG_KIND_SCALE);
  if (!joint->is_end_site && !joint->has_children)
    plug_header_set_metadata (header, PLUG_BVH_END_SITES, "no");
}

static void
remember_usual_order (PlugHeader *header, const GArray *joints)
{
  static const char *const orders[] = { PLUG_BVH_DEFAULT_ORDER, "zyx", "xyz", "xzy", "yxz", "yzx" };
  guint counts[G_N_ELEMENTS (orders)] = { 0 };
  guint usual = 0;

  for (guint i = 0; i < joints->len; i++) {
    PlugBvhChannels turns =
        plug_bvh_channels_filter (joint_at (joints, i)->channels.letters, PLUG_BVH_ROTATIONS);

    for (guint order = 0; order < G_N_ELEMENTS (orders); order++) {
      if (g_str_equal (turns.letters, orders[order]) && ++counts[order] > counts[usual])
        usual = order;
    }
  }
  if (usual != 0)
    plug_header_set_metadata (header, PLUG_BVH_ORDER, orders[usual]);
}

PlugHeader *
plug_bvh_skeleton_describe (
    const GArray *joints, const PlugBvhOptions *options, PlugHeader *header, GError **error)
{
  for (guint i = 0; i < joints->len; i++)
    add_joint (header, joint_at (joints, i), options);
  remember_usual_order (header, joints);

  /* Unusual channels are stored under a node's label, which only sealing assigns. */
  if (!plug_header_seal (header, error))
    return NULL;

  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  for (guint i = 0; i < joints->len; i++) {
    if (!joint_at (joints, i)->is_end_site)
      plug_bvh_channels_remember (copy, header, (int) i, joint_at (joints, i)->channels.letters);
  }
  if (options->up == PLUG_UP_Z)
    plug_up_convert_header (PLUG_Z_UP_TO_Y_UP, copy);
  return plug_header_seal (copy, error) ? g_steal_pointer (&copy) : NULL;
}
