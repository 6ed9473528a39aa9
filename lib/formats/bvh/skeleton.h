/* The joints of a BVH file, and the header and frames that they stand for. */
#pragma once

#include "formats/bvh/channels.h"

typedef struct {
  char *name;
  int parent; /* an earlier joint, or PLUG_NONE */
  gboolean is_end_site;
  gboolean has_children;
  double offset[3];
  PlugBvhChannels channels;
} PlugBvhJoint;

/* A skeleton is an array of PlugBvhJoint in the file's order. A row has the values of all their
 * channels. */
GArray *plug_bvh_skeleton_new (void);

/* Whichever of m, dm, cm and mm makes the skeleton nearest to human size. @row may be NULL. */
double plug_bvh_skeleton_guess_unit (const GArray *joints, const double *row);

/* Adds the joints to @header, which has no nodes. Returns a sealed copy of the result, or NULL. */
PlugHeader *plug_bvh_skeleton_describe (
    const GArray *joints, double unit, PlugHeader *header, GError **error);

/* Writes the values of @row into @frame, which began as the header's defaults. */
void plug_bvh_skeleton_pose (
    const GArray *joints, const PlugHeader *header, double unit, const double *row, float *frame);
