/* The joints of a BVH file, and the header that they stand for. */
#pragma once

#include "formats/bvh/bvh.h"
#include "formats/bvh/channels.h"
#include "model/space.h"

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

/* Whether it matters if the position channels of @joint are added to its OFFSET. */
gboolean plug_bvh_joint_has_both_positions (const PlugBvhJoint *joint);

/* Where @joint is, on the file's axes. Takes its values from *@row, and moves that past them. If
 * *@row is NULL the joint is at rest. */
PlugTransform plug_bvh_joint_read (
    const PlugBvhJoint *joint, const PlugBvhOptions *options, const double **row);

/* Its translation alone, before rounding. @row is at the joint's own values, or is NULL. */
PlugVec plug_bvh_joint_read_position (
    const PlugBvhJoint *joint, const PlugBvhOptions *options, const double *row);

/* Adds the joints to @header, which has no nodes. Returns a sealed copy of the result, or NULL. */
PlugHeader *plug_bvh_skeleton_describe (
    const GArray *joints, const PlugBvhOptions *options, PlugHeader *header, GError **error);
