/* Converting all the joints of a frame at once, from Euler angles in degrees to quaternions or
 * back. Set each joint's input, convert, and get each joint's result. */
#pragma once

#include "formats/bvh/euler-dsp.h"

/* A joint's place in a batch. */
typedef struct {
  PlugEulerBlock *block;
  guint lane;
  guint n_axes;
  guint axes[3]; /* 0 to 2 for x to z: its own, outermost first, and then any others */
} PlugEulerJoint;

typedef struct _PlugEulerBatch PlugEulerBatch;

PlugEulerBatch *plug_euler_batch_new (guint max_joints);
void plug_euler_batch_free (PlugEulerBatch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugEulerBatch, plug_euler_batch_free)

/* @axes is one to three of "xyz", outermost first, and none comes twice. */
PlugEulerJoint plug_euler_batch_add (PlugEulerBatch *batch, const char *axes);

void plug_euler_batch_to_rotations (PlugEulerBatch *batch);

/* Follows each joint from call to call, so that its angles stay continuous. @noise is the most that
 * a codec may have turned a joint, in radians. With fewer than three axes, motion about the others
 * is lost. A rotation that is not finite gives NaN. */
void plug_euler_batch_to_angles (PlugEulerBatch *batch, double noise);

/* The angle about the joint's axis @n, counting from the outermost. */
static inline double *
plug_euler_joint_angle (const PlugEulerJoint *joint, guint n)
{
  return &joint->block->degrees[n][joint->lane];
}

static inline void
plug_euler_joint_get_rotation (const PlugEulerJoint *joint, float rotation[4])
{
  for (guint n = 0; n < 3; n++)
    rotation[joint->axes[n]] = joint->block->rotation[n][joint->lane];
  rotation[3] = joint->block->rotation[3][joint->lane];
}

static inline void
plug_euler_joint_set_rotation (const PlugEulerJoint *joint, const float rotation[4])
{
  for (guint n = 0; n < 3; n++)
    joint->block->rotation[n][joint->lane] = rotation[joint->axes[n]];
  joint->block->rotation[3][joint->lane] = rotation[3];
}

/* Three angles to be near to in place of the last frame's, unless the joint is at gimbal lock; or
 * NULL, as at first. */
void plug_euler_joint_set_anchor (const PlugEulerJoint *joint, const double *degrees);
