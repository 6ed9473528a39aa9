#include "codec/delta/rig.h"

#include "model/difference.h"
#include "model/frame.h"

/* The part of the bound that the origin of a turning node may use up. */
#define ORIGIN_SHARE 0.75

void
plug_rig_init (PlugRig *rig, PlugHeader *header)
{
  rig->pose = plug_pose_new (header);
  rig->joints = g_new0 (PlugJoint, header->n_nodes + 1);
}

void
plug_rig_clear (PlugRig *rig)
{
  plug_pose_free (rig->pose);
  g_free (rig->joints);
}

static double
largest_scale (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;

  return sqrt (fmax (plug_vec_dot (axis[0], axis[0]),
      fmax (plug_vec_dot (axis[1], axis[1]), plug_vec_dot (axis[2], axis[2]))));
}

static void
attach_joint (PlugRig *rig, const float *frame, guint node)
{
  PlugJoint *joint = &rig->joints[node];
  int parent = rig->pose->parents[node];

  joint->local = plug_frame_get_local (rig->pose->header, frame, (int) node);
  joint->turn = plug_quat_normalize (plug_quat_load (joint->local.rotation));
  joint->reach = joint->lever = PLUG_SHELL * fmax (1, largest_scale (&rig->pose->world[node]));
  joint->first_carried = joint->carrier = PLUG_NONE;
  if (parent == PLUG_NONE)
    return;

  const PlugJoint *above = &rig->joints[parent];

  joint->turn = plug_quat_multiply (above->turn, joint->turn);
  joint->carrier = above->turns ? parent : above->carrier;
  if (joint->carrier == PLUG_NONE)
    return;

  joint->relative = plug_affine_from_transform (&joint->local);
  if (!above->turns)
    joint->relative = plug_affine_multiply (&above->relative, &joint->relative);
  joint->next_carried = rig->joints[joint->carrier].first_carried;
  rig->joints[joint->carrier].first_carried = (int) node;
}

static PlugVec
offset_between (const PlugRig *rig, int from, int to)
{
  return plug_vec_subtract (rig->pose->world[to].origin, rig->pose->world[from].origin);
}

void
plug_rig_update (PlugRig *rig, const float *frame)
{
  PlugPose *pose = rig->pose;

  plug_pose_update (pose, frame);
  for (guint i = 0; i < pose->header->n_nodes; i++)
    attach_joint (rig, frame, pose->order[i]);

  for (guint i = pose->header->n_nodes; i-- > 0;) {
    int node = (int) pose->order[i];
    int parent = pose->parents[node];

    if (parent == PLUG_NONE)
      continue;

    const PlugJoint *joint = &rig->joints[node];
    PlugJoint *above = &rig->joints[parent];
    double length = plug_vec_length (offset_between (rig, parent, node));

    above->reach = fmax (above->reach, length + joint->reach);
    above->lever = fmax (above->lever, length + (joint->turns ? 0 : joint->lever));
  }
}

double
plug_rig_get_magnification (const PlugRig *rig, guint node)
{
  int parent = rig->pose->parents[node];

  return parent == PLUG_NONE ? 1 : largest_scale (&rig->pose->world[parent]);
}

double
plug_rig_get_girth (const PlugRig *rig, guint node, PlugVec axis)
{
  PlugVec along = plug_quat_rotate (rig->joints[node].turn, axis);
  double girth = PLUG_SHELL;

  for (int other = rig->joints[node].first_carried; other != PLUG_NONE;
       other = rig->joints[other].next_carried) {
    PlugVec across = plug_vec_cross (offset_between (rig, (int) node, other), along);

    girth = fmax (girth, plug_vec_length (across) + (rig->joints[other].turns ? 0 : PLUG_SHELL));
  }
  return girth;
}

/* The weights with which three vectors add up to @sum, by Cramer's rule. */
static PlugVec
solve (const PlugVec *columns, PlugVec sum)
{
  PlugVec across = plug_vec_cross (columns[1], columns[2]);
  PlugVec weights = { plug_vec_dot (across, sum),
    plug_vec_dot (plug_vec_cross (columns[2], columns[0]), sum),
    plug_vec_dot (plug_vec_cross (columns[0], columns[1]), sum) };

  return plug_vec_scale (weights, 1 / plug_vec_dot (across, columns[0]));
}

PlugVec
plug_rig_place (const PlugRig *rig, guint node, const PlugPlacement *parent)
{
  return solve (
      parent->world.axis, plug_vec_subtract (rig->pose->world[node].origin, parent->world.origin));
}

/* A least-squares fit of a small turn. It is the problem of a rigid body: the misses pull on the
 * carried points, and the node's own shell adds inertia that keeps it from twisting. */
PlugQuat
plug_rig_aim (const PlugRig *rig, guint node, const PlugPlacement *parent, PlugVec translation)
{
  const PlugAffine identity = PLUG_AFFINE_IDENTITY;
  const PlugJoint *joint = &rig->joints[node];
  PlugVec miss = plug_vec_subtract (
      rig->pose->world[node].origin, plug_affine_apply (&parent->world, translation));
  PlugVec torque = { 0, 0, 0 };
  PlugVec inertia[3];

  for (guint i = 0; i < 3; i++)
    inertia[i] = plug_vec_scale (identity.axis[i], 2 * PLUG_SHELL * PLUG_SHELL);
  for (int other = joint->first_carried; other != PLUG_NONE;
       other = rig->joints[other].next_carried) {
    PlugVec arm = offset_between (rig, (int) node, other);

    torque = plug_vec_add (torque, plug_vec_cross (arm, miss));
    for (guint i = 0; i < 3; i++)
      inertia[i] =
          plug_vec_add (inertia[i], plug_vec_cross (arm, plug_vec_cross (identity.axis[i], arm)));
  }

  PlugVec turn = solve (inertia, torque);
  PlugQuat nudge = plug_quat_normalize ((PlugQuat){ turn.x, turn.y, turn.z, 2 });

  return plug_quat_multiply (
      plug_quat_conjugate (parent->turn), plug_quat_multiply (nudge, joint->turn));
}

double
plug_rig_get_strain (const PlugRig *rig, guint node, const PlugAffine *world)
{
  const PlugAffine *originals = rig->pose->world;
  double strain = plug_node_distance (&originals[node], world);

  for (int other = rig->joints[node].first_carried; other != PLUG_NONE;
       other = rig->joints[other].next_carried) {
    const PlugJoint *joint = &rig->joints[other];
    double error;

    if (joint->turns) {
      PlugVec origin = plug_affine_apply (world, joint->relative.origin);

      error = plug_vec_length (plug_vec_subtract (origin, originals[other].origin)) / ORIGIN_SHARE;
    } else {
      PlugAffine carried = plug_affine_multiply (world, &joint->relative);

      error = plug_node_distance (&originals[other], &carried);
    }
    strain = MAX (strain, error);
  }
  return strain;
}
