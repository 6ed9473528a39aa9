/* How far one frame is from another. This is the measure that a PlugBound limits. */
#pragma once

#include "model/pose.h"

/* Besides its origin, a node is measured at three points this far along its axes, in metres. They
 * move out with a node that is scaled up, and stay this far away when it is scaled down. If
 * the source had Z up there is a fourth, along -Z, which is the source's own Y. */
#define PLUG_SHELL 0.03

/* How far along an axis its point lies, in the node's own units, if the world scales it by @scale.
 */
static inline double
plug_shell_lever (double scale)
{
  return scale > 0 && scale < 1 ? PLUG_SHELL / scale : PLUG_SHELL;
}

typedef struct {
  /* The largest error of a scalar. It is infinite if a discrete value differs, or if a value of any
   * kind is finite on one side only. */
  double scalar;
  int property; /* where, or PLUG_NONE */
  /* The largest error of a measured point, in metres in world space. */
  double distance;
  int node; /* where, or PLUG_NONE */
} PlugDifference;

/* The error of one value, as `scalar` counts it. */
double plug_value_error (PlugKind kind, double original, double other);

/* The error of a node of @header that should be at @original and is at @other. */
double plug_node_distance (
    const PlugHeader *header, const PlugAffine *original, const PlugAffine *other);

/* Compares the values of two frames of @header, and leaves `distance` at 0. */
PlugDifference plug_frame_value_difference (
    const PlugHeader *header, const float *original, const float *other);

/* Compares two frames of the same layout. The poses are working space, one for each frame. */
PlugDifference plug_frame_difference (
    PlugPose *original_pose, const float *original, PlugPose *other_pose, const float *other);
