#include "model/pose.h"

#include "model/frame.h"

/* During the sort, the top bits of order[node] hold that node's state of traversal. The low bits
 * hold the order itself, so no other memory is needed. */
#define CLIMBED (1u << 30)
#define PLACED (1u << 31)
#define MARKS (CLIMBED | PLACED)

int
plug_order_parents_first (int *parents, guint n_nodes, guint *order)
{
  int in_cycle = PLUG_NONE;
  guint n_placed = 0;

  for (guint i = 0; i < n_nodes; i++)
    order[i] = 0;

  for (guint i = 0; i < n_nodes; i++) {
    guint n_climbed = 0;

    for (int node = (int) i; node != PLUG_NONE && !(order[node] & PLACED); node = parents[node]) {
      order[node] |= CLIMBED;
      n_climbed++;
      if (parents[node] != PLUG_NONE && (order[parents[node]] & MARKS) == CLIMBED) {
        parents[node] = PLUG_NONE;
        in_cycle = node;
      }
    }

    n_placed += n_climbed;
    for (guint step = 1, node = i; step <= n_climbed; step++, node = (guint) parents[node]) {
      order[node] |= PLACED;
      order[n_placed - step] |= node;
    }
  }

  for (guint i = 0; i < n_nodes; i++)
    order[i] &= ~MARKS;
  return in_cycle;
}

PlugPose *
plug_pose_new (PlugHeader *header)
{
  PlugPose *pose = g_new (PlugPose, 1);

  pose->header = plug_header_ref (header);
  pose->world = g_new0 (PlugAffine, header->n_nodes + 1);
  pose->parents = g_new (int, header->n_nodes + 1);
  pose->order = g_new (guint, header->n_nodes + 1);
  for (guint i = 0; i < header->n_nodes; i++) {
    pose->parents[i] = header->nodes[i].parent;
    pose->order[i] = header->order[i];
  }
  return pose;
}

void
plug_pose_free (PlugPose *pose)
{
  plug_header_unref (pose->header);
  g_free (pose->world);
  g_free (pose->parents);
  g_free (pose->order);
  g_free (pose);
}

void
plug_pose_update_hierarchy (PlugPose *pose, const float *frame)
{
  const PlugHeader *header = pose->header;

  if (!header->has_moving_parents)
    return;
  for (guint i = 0; i < header->n_nodes; i++)
    pose->parents[i] = plug_frame_get_parent (header, frame, (int) i);
  plug_order_parents_first (pose->parents, header->n_nodes, pose->order);
}

void
plug_pose_update (PlugPose *pose, const float *frame)
{
  plug_pose_update_hierarchy (pose, frame);
  for (guint i = 0; i < pose->header->n_nodes; i++) {
    guint node = pose->order[i];
    int parent = pose->parents[node];
    PlugTransform transform = plug_frame_get_local (pose->header, frame, (int) node);
    PlugAffine local = plug_affine_from_transform (&transform);

    pose->world[node] =
        parent == PLUG_NONE ? local : plug_affine_multiply (&pose->world[parent], &local);
  }
}
