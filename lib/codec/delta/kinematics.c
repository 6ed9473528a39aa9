#include "codec/delta/kinematics.h"

#include "model/difference.h"
#include "model/frame.h"

/* The fraction of the bound that the origin of a turning node may use. */
#define ORIGIN_FRACTION 0.75

void
plug_kinematics_init (PlugKinematics *self, PlugHeader *header)
{
  self->pose = plug_pose_new (header);
  self->joints = g_new0 (PlugJoint, header->n_nodes + 1);
}

void
plug_kinematics_clear (PlugKinematics *self)
{
  plug_pose_free (self->pose);
  g_free (self->joints);
}

static double
largest_scale (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;

  return sqrt (fmax (plug_vec_dot (axis[0], axis[0]),
      fmax (plug_vec_dot (axis[1], axis[1]), plug_vec_dot (axis[2], axis[2]))));
}

static void
attach_joint (PlugKinematics *self, const float *frame, guint node)
{
  PlugJoint *joint = &self->joints[node];
  int parent = self->pose->parents[node];

  joint->local = plug_frame_get_local (self->pose->header, frame, (int) node);
  joint->turn = plug_quat_normalize (plug_quat_load (joint->local.rotation));
  joint->reach = joint->lever = PLUG_SHELL * fmax (1, largest_scale (&self->pose->world[node]));
  joint->first_carried = joint->carrier = PLUG_NONE;
  if (parent == PLUG_NONE)
    return;

  const PlugJoint *above = &self->joints[parent];

  joint->turn = plug_quat_multiply (above->turn, joint->turn);
  joint->carrier = above->turns ? parent : above->carrier;
  if (joint->carrier == PLUG_NONE)
    return;

  joint->relative = plug_affine_from_transform (&joint->local);
  if (!above->turns)
    joint->relative = plug_affine_multiply (&above->relative, &joint->relative);
  joint->next_carried = self->joints[joint->carrier].first_carried;
  self->joints[joint->carrier].first_carried = (int) node;
}

static PlugVec
offset_between (const PlugKinematics *self, int from, int to)
{
  return plug_vec_subtract (self->pose->world[to].origin, self->pose->world[from].origin);
}

void
plug_kinematics_update (PlugKinematics *self, const float *frame)
{
  PlugPose *pose = self->pose;

  plug_pose_update (pose, frame);
  for (guint i = 0; i < pose->header->n_nodes; i++)
    attach_joint (self, frame, pose->order[i]);

  for (guint i = pose->header->n_nodes; i-- > 0;) {
    int node = (int) pose->order[i];
    int parent = pose->parents[node];

    if (parent == PLUG_NONE)
      continue;

    const PlugJoint *joint = &self->joints[node];
    PlugJoint *above = &self->joints[parent];
    double length = plug_vec_length (offset_between (self, parent, node));

    above->reach = fmax (above->reach, length + joint->reach);
    above->lever = fmax (above->lever, length + (joint->turns ? 0 : joint->lever));
  }
}

double
plug_kinematics_get_magnification (const PlugKinematics *self, guint node)
{
  int parent = self->pose->parents[node];

  return parent == PLUG_NONE ? 1 : largest_scale (&self->pose->world[parent]);
}

double
plug_kinematics_get_radius (const PlugKinematics *self, guint node, PlugVec axis)
{
  PlugVec along = plug_quat_rotate (self->joints[node].turn, axis);
  double radius = PLUG_SHELL;

  for (int other = self->joints[node].first_carried; other != PLUG_NONE;
       other = self->joints[other].next_carried) {
    PlugVec across = plug_vec_cross (offset_between (self, (int) node, other), along);

    radius = fmax (radius, plug_vec_length (across) + (self->joints[other].turns ? 0 : PLUG_SHELL));
  }
  return radius;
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
plug_kinematics_find_translation (
    const PlugKinematics *self, guint node, const PlugPlacement *parent)
{
  return solve (
      parent->world.axis, plug_vec_subtract (self->pose->world[node].origin, parent->world.origin));
}

/* A least-squares fit of a small rotation, solved as for a rigid body: each carried point's error
 * is a force, and the node's own measured points add inertia that keeps it from twisting. */
PlugQuat
plug_kinematics_find_rotation (
    const PlugKinematics *self, guint node, const PlugPlacement *parent, PlugVec translation)
{
  const PlugAffine identity = PLUG_AFFINE_IDENTITY;
  const PlugJoint *joint = &self->joints[node];
  PlugVec miss = plug_vec_subtract (
      self->pose->world[node].origin, plug_affine_apply (&parent->world, translation));
  PlugVec torque = { 0, 0, 0 };
  PlugVec inertia[3];

  for (guint i = 0; i < 3; i++)
    inertia[i] = plug_vec_scale (identity.axis[i], 2 * PLUG_SHELL * PLUG_SHELL);
  for (int other = joint->first_carried; other != PLUG_NONE;
       other = self->joints[other].next_carried) {
    PlugVec arm = offset_between (self, (int) node, other);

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
plug_kinematics_get_error (const PlugKinematics *self, guint node, const PlugAffine *world)
{
  const PlugAffine *originals = self->pose->world;
  double worst = plug_node_distance (self->pose->header, &originals[node], world);

  for (int other = self->joints[node].first_carried; other != PLUG_NONE;
       other = self->joints[other].next_carried) {
    const PlugJoint *joint = &self->joints[other];
    double error;

    if (joint->turns) {
      PlugVec origin = plug_affine_apply (world, joint->relative.origin);

      error =
          plug_vec_length (plug_vec_subtract (origin, originals[other].origin)) / ORIGIN_FRACTION;
    } else {
      PlugAffine carried = plug_affine_multiply (world, &joint->relative);

      error = plug_node_distance (self->pose->header, &originals[other], &carried);
    }
    worst = MAX (worst, error);
  }
  return worst;
}
