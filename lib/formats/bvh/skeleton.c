#include "formats/bvh/skeleton.h"

#include "base/limits.h"
#include "formats/bvh/euler.h"

#include <string.h>

#define HUMAN_SIZE 1.7
#define USUAL_UNIT 0.01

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

/* The extent along @axis with nothing turned, and every root at 0. */
static double
measure (const GArray *joints, const double *row, guint axis)
{
  g_autofree double *places = g_new0 (double, joints->len);
  double low = 0;
  double high = 0;

  for (guint i = 0; i < joints->len; i++) {
    const PlugBvhJoint *joint = joint_at (joints, i);
    double offset = joint->offset[axis];

    for (const char *letter = joint->channels.letters; *letter && row != NULL; letter++, row++) {
      if (*letter == PLUG_BVH_POSITIONS[axis] && isfinite (*row))
        offset = *row;
    }
    if (joint->parent != PLUG_NONE)
      places[i] = places[joint->parent] + offset;
    low = MIN (low, places[i]);
    high = MAX (high, places[i]);
  }
  return high - low;
}

double
plug_bvh_skeleton_guess_unit (const GArray *joints, const double *row)
{
  static const double units[] = { 1, 0.1, 0.01, 0.001 };
  double best = USUAL_UNIT;
  double size = 0;

  for (guint axis = 0; axis < 3; axis++)
    size = fmax (size, measure (joints, row, axis));
  for (guint i = 0; i < G_N_ELEMENTS (units) && size > 0; i++) {
    if (fabs (log (size * units[i] / HUMAN_SIZE)) < fabs (log (size * best / HUMAN_SIZE)))
      best = units[i];
  }
  return best;
}

static void
add_joint (PlugHeader *header, const PlugBvhJoint *joint, double unit)
{
  const char *channels = joint->channels.letters;
  PlugBvhChannels turns = plug_bvh_channels_filter (channels, PLUG_BVH_ROTATIONS);
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;
  char end_name[PLUG_MAX_NAME_SIZE + 1];

  /* Adding zero makes -0 plain 0, which a header leaves out. */
  for (guint axis = 0; axis < 3; axis++)
    rest.translation[axis] = (float) (joint->offset[axis] * unit) + 0.0F;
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
plug_bvh_skeleton_describe (const GArray *joints, double unit, PlugHeader *header, GError **error)
{
  for (guint i = 0; i < joints->len; i++)
    add_joint (header, joint_at (joints, i), unit);
  remember_usual_order (header, joints);

  /* Unusual channels are noted by label, and labels come of sealing. */
  if (!plug_header_seal (header, error))
    return NULL;

  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  for (guint i = 0; i < joints->len; i++) {
    if (!joint_at (joints, i)->is_end_site)
      plug_bvh_channels_remember (copy, header, (int) i, joint_at (joints, i)->channels.letters);
  }
  return plug_header_seal (copy, error) ? g_steal_pointer (&copy) : NULL;
}

void
plug_bvh_skeleton_pose (
    const GArray *joints, const PlugHeader *header, double unit, const double *row, float *frame)
{
  for (guint i = 0; i < joints->len; i++) {
    const PlugNode *node = &header->nodes[i];
    char axes[PLUG_BVH_MAX_CHANNELS + 1];
    double degrees[PLUG_BVH_MAX_CHANNELS];
    guint n_turns = 0;

    for (const char *letter = joint_at (joints, i)->channels.letters; *letter; letter++, row++) {
      if (*letter >= 'x') {
        axes[n_turns] = *letter;
        degrees[n_turns++] = *row;
      } else if (*letter >= 'X') {
        frame[header->properties[node->translation].offset + (*letter - 'X')] =
            (float) (*row * unit) + 0.0F;
      } else {
        frame[header->properties[node->scale].offset + (*letter - 'U')] = (float) *row;
      }
    }
    axes[n_turns] = '\0';
    if (n_turns > 0)
      plug_euler_to_rotation (axes, degrees, frame + header->properties[node->rotation].offset);
  }
}
