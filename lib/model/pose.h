/* Where a frame puts every node in the world. */
#pragma once

#include "model/header.h"
#include "model/space.h"

typedef struct {
  PlugHeader *header;
  PlugAffine *world; /* by node */
  int *parents;      /* by node, as in the frame, but with each cycle cut at one node */
  guint *order;      /* node indices, parents before their children */
} PlugPose;

PlugPose *plug_pose_new (PlugHeader *header);
void plug_pose_free (PlugPose *pose);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPose, plug_pose_free)

/* Neither allocates. The first sets only @parents and @order. */
void plug_pose_update_hierarchy (PlugPose *pose, const float *frame);
void plug_pose_update (PlugPose *pose, const float *frame);

/* Fills @order with the @n_nodes indices, parents first. Where @parents has a cycle, one node of it
 * becomes a root, and its index is returned; otherwise PLUG_NONE. */
int plug_order_parents_first (int *parents, guint n_nodes, guint *order);
