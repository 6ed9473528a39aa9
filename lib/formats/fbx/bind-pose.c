/* A pose turns joints and seldom moves them. So the matrices of a joint and its parent are believed
 * if they put the joint about where its own translation does. */
#include "formats/fbx/bind-pose.h"

/* How far a joint may be from there, as a share of its distance from its parent. */
#define MAX_SHIFT 0.25

/* A smaller turn is rounding, in radians. */
#define SLACK 1e-3

/* Axes that span less than this share of a cube are flat. */
#define MIN_VOLUME 1e-3

static double
get_signed_volume (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;

  return plug_vec_dot (plug_vec_normalize (axis[0]),
      plug_vec_cross (plug_vec_normalize (axis[1]), plug_vec_normalize (axis[2])));
}

static gboolean
has_matrix (const PlugFbxNode *node)
{
  return fabs (get_signed_volume (&node->bind)) > MIN_VOLUME;
}

static PlugAffine
get_relative (const PlugAffine *parent, const PlugAffine *child)
{
  PlugAffine inverse = plug_affine_invert (parent);

  return plug_affine_multiply (&inverse, child);
}

static gboolean
fits_parent (const PlugFbxScene *scene, const PlugFbxNode *node, const PlugTransform *rest)
{
  if (node->parent == PLUG_NONE)
    return FALSE;

  const PlugFbxNode *parent = plug_fbx_scene_get_node (scene, node->parent);
  PlugVec offset = plug_vec_load (rest->translation);

  return has_matrix (node) && has_matrix (parent) &&
      plug_vec_distance (get_relative (&parent->bind, &node->bind).origin, offset) <
      MAX_SHIFT * plug_vec_length (offset);
}

static void
take_rotation (PlugAffine local, PlugTransform *rest)
{
  /* A mirror can be spelled in several ways, so keep the file's. */
  for (guint i = 0; i < 3; i++)
    local.axis[i] = plug_vec_scale (local.axis[i], rest->scale[i] < 0 ? -1 : 1);
  if (!(get_signed_volume (&local) > MIN_VOLUME))
    return;

  PlugQuat bound = plug_affine_get_rotation (&local);

  if (plug_quat_angle_between (bound, plug_quat_normalize (plug_quat_load (rest->rotation))) >
      SLACK)
    plug_quat_store (bound, rest->rotation);
}

PlugTransform *
plug_fbx_find_bind_pose (const PlugFbxScene *scene, const PlugTransform *rests)
{
  guint n_nodes = scene->nodes->len;
  PlugTransform *pose = g_memdup2 (rests, n_nodes * sizeof (PlugTransform));
  g_autofree gboolean *is_believed = g_new0 (gboolean, n_nodes + 1);
  g_autofree gboolean *is_in_rig = g_new0 (gboolean, n_nodes + 1);
  g_autofree PlugAffine *world = g_new (PlugAffine, n_nodes + 1);

  for (guint i = 0; i < n_nodes; i++) {
    const PlugFbxNode *node = plug_fbx_scene_get_node (scene, i);

    if (fits_parent (scene, node, &rests[i]))
      is_believed[i] = is_believed[node->parent] = TRUE;
  }
  for (guint i = 0; i < n_nodes; i++) {
    guint index = scene->order[i];
    const PlugFbxNode *node = plug_fbx_scene_get_node (scene, index);
    gboolean is_root = node->parent == PLUG_NONE;
    PlugAffine above = is_root ? PLUG_AFFINE_IDENTITY : world[node->parent];
    PlugAffine local = plug_affine_from_transform (&rests[index]);

    is_in_rig[index] = is_believed[index] || (!is_root && is_in_rig[node->parent]);
    /* What holds the rig may have been turned since, and then its matrix says from where. */
    world[index] = is_believed[index] || (!is_in_rig[index] && has_matrix (node))
        ? node->bind
        : plug_affine_multiply (&above, &local);
    if (is_believed[index])
      take_rotation (get_relative (&above, &node->bind), &pose[index]);
  }
  return pose;
}
