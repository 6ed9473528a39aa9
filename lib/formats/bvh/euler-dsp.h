/* Between Euler angles and quaternions, for joints side by side. euler-batch.h is the way in. */
#pragma once

#include "base/cpu.h"

/* Each row has a number for each of PLUG_MAX_LANES joints. A joint's axes are called i, j and k,
 * outermost first, so that all orders take the same steps. Angles are in degrees. */
typedef struct {
  double n_axes[PLUG_MAX_LANES];     /* the angles about any others are 0 */
  double handedness[PLUG_MAX_LANES]; /* 1 if j follows i in the cycle x, y, z, and otherwise -1 */
  double degrees[3][PLUG_MAX_LANES];
  float rotation[4][PLUG_MAX_LANES]; /* i, j, k, w */

  /* The rest is for finding angles. */
  double anchor[3][PLUG_MAX_LANES];    /* the first is NaN if the joint has none */
  double reference[3][PLUG_MAX_LANES]; /* the last frame's angles, as far as they are trusted */
  double n_frames[PLUG_MAX_LANES];     /* so far */
  double radii[2][PLUG_MAX_LANES];     /* from one step to the next */
} PlugEulerBlock;

typedef struct {
  void (*to_rotations) (PlugEulerBlock *blocks, guint n_joints);
  /* @noise is the most that a codec may have turned a joint, in radians. */
  void (*to_angles) (PlugEulerBlock *blocks, guint n_joints, double noise);
} PlugEulerDsp;

PLUG_DECLARE_DSP (PlugEulerDsp, plug_euler_dsp)
