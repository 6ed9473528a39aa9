/* Rotations to and from the channels of a grid. */
#pragma once

#include "codec/curves/rows.h"
#include "model/space.h"

/* Rows of floats that say how a small change of the two swings, in radians, turns a node in the
 * axes of its grid's inner quaternion. */
enum {
  PLUG_SLOPE_XA, /* about X, for a change of the first swing */
  PLUG_SLOPE_XB,
  PLUG_SLOPE_YA,
  PLUG_SLOPE_YB,
  PLUG_SLOPE_ZA,
  PLUG_SLOPE_ZB,
  PLUG_N_SLOPES,
};

typedef struct {
  /* Turns exactly @n_frames values of three channels into quaternions, @stride apart in @out.
   * @images is what becomes of X, Y, Z and W between the grid's outer and inner quaternions. */
  void (*evaluate) (const PlugQuat images[4], const double steps[3], double *const *channels,
      gsize n_frames, float *out, gsize stride);

  /* The same for angles about one or two @axes. */
  void (*evaluate_hinges) (const char *axes, const double *steps, double *const *channels,
      gsize n_frames, float *out, gsize stride);

  /* Finds the two swings and the twist of valid @rotations, in radians, and their @slopes. All
   * are padded to lanes. The twist is from -2 pi to 2 pi. */
  void (*split) (PlugQuat outer, PlugQuat inner, const float *rotations, gsize n_frames,
      double *const *angles, PlugRows slopes);
} PlugRotationDsp;

PLUG_DECLARE_DSP (PlugRotationDsp, plug_rotation_dsp)
