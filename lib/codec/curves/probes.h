/* Probes are the points whose error limits how coarsely a node can be coded: its own measured
 * points, and those of descendants that cannot correct its error. They are gathered from the leaves
 * upwards. */
#pragma once

#include "model/space.h"

#define PLUG_MAX_PROBES 20

typedef struct {
  PlugVec centre;
  double radius; /* it stands for every point this near the centre */
  double limit;  /* metres of error that no frame may pass */
  double target; /* metres of error to size the steps for */
} PlugProbe;

typedef struct {
  guint n_probes;
  PlugProbe probes[PLUG_MAX_PROBES];
} PlugProbes;

/* When there are too many, the probe is merged with its nearest. */
void plug_probes_add (PlugProbes *probes, PlugProbe probe);

/* The difference between two world transforms of a node, from which its probes' errors follow. */
typedef struct {
  PlugAffine change;
  double turn; /* the most that it moves a point per unit of distance */
} PlugPoseError;

static inline PlugPoseError
plug_pose_error (const PlugAffine *original, const PlugAffine *decoded)
{
  PlugPoseError pose_error;
  double squares = 0;

  pose_error.change.origin = plug_vec_subtract (decoded->origin, original->origin);
  for (guint i = 0; i < 3; i++) {
    pose_error.change.axis[i] = plug_vec_subtract (decoded->axis[i], original->axis[i]);
    squares += plug_vec_dot (pose_error.change.axis[i], pose_error.change.axis[i]);
  }
  /* A small rotation moves two axes' worth of length, hence the half. */
  pose_error.turn = sqrt (squares / 2);
  return pose_error;
}

static inline double
plug_probe_error (const PlugProbe *probe, const PlugPoseError *pose_error)
{
  return plug_vec_length (plug_affine_apply (&pose_error->change, probe->centre)) +
      pose_error->turn * probe->radius;
}
