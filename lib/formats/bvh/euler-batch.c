#include "formats/bvh/euler-batch.h"

#include <math.h>
#include <string.h>

struct _PlugEulerBatch {
  const PlugEulerDsp *dsp;
  PlugEulerBlock *blocks;
  guint n_joints;
};

PlugEulerBatch *
plug_euler_batch_new (guint max_joints)
{
  PlugEulerBatch *batch = g_new0 (PlugEulerBatch, 1);
  gsize n_lanes = plug_pad_to_lanes (max_joints);

  batch->dsp = plug_euler_dsp ();
  batch->blocks = g_new0 (PlugEulerBlock, n_lanes / PLUG_MAX_LANES);
  /* Spare lanes must not look like hinges, which take longer. */
  for (gsize i = 0; i < n_lanes; i++)
    batch->blocks[i / PLUG_MAX_LANES].n_axes[i % PLUG_MAX_LANES] = 3;
  return batch;
}

void
plug_euler_batch_free (PlugEulerBatch *batch)
{
  g_free (batch->blocks);
  g_free (batch);
}

PlugEulerJoint
plug_euler_batch_add (PlugEulerBatch *batch, const char *axes)
{
  guint index = batch->n_joints++;
  guint first = (guint) (axes[0] - 'x');
  guint next = (first + 1) % 3;
  guint second = axes[1] != '\0' ? (guint) (axes[1] - 'x') : next;
  PlugEulerJoint joint = { &batch->blocks[index / PLUG_MAX_LANES], index % PLUG_MAX_LANES,
    (guint) strlen (axes), { first, second, 3 - first - second } };

  joint.block->n_axes[joint.lane] = joint.n_axes;
  joint.block->handedness[joint.lane] = second == next ? 1 : -1;
  plug_euler_joint_set_anchor (&joint, NULL);
  return joint;
}

void
plug_euler_batch_to_rotations (PlugEulerBatch *batch)
{
  batch->dsp->to_rotations (batch->blocks, batch->n_joints);
}

void
plug_euler_batch_to_angles (PlugEulerBatch *batch, double noise)
{
  batch->dsp->to_angles (batch->blocks, batch->n_joints, noise);
}

void
plug_euler_joint_set_anchor (const PlugEulerJoint *joint, const double *degrees)
{
  for (guint n = 0; n < 3; n++)
    joint->block->anchor[n][joint->lane] = degrees != NULL ? degrees[n] : NAN;
}
