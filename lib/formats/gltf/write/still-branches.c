#include "formats/gltf/write/still-branches.h"

#include "model/difference.h"
#include "model/pose.h"

/* The least or the greatest length of its axes. */
static double
get_scale (const PlugAffine *affine, double (*choose) (double, double))
{
  const PlugVec *axis = affine->axis;

  return choose (
      plug_vec_length (axis[0]), choose (plug_vec_length (axis[1]), plug_vec_length (axis[2])));
}

/* For each node, the nearest that moves or carries one that does: itself, one above, or none. */
static int *
find_carriers (const PlugHeader *header)
{
  int *carriers = g_new0 (int, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++)
    carriers[i] = PLUG_NONE;
  for (guint i = 0; i < header->n_properties; i++) {
    for (int node = header->properties[i].node; node != PLUG_NONE && carriers[node] == PLUG_NONE;
         node = header->nodes[node].parent)
      carriers[node] = node;
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    guint node = header->order[i];

    if (carriers[node] == PLUG_NONE && header->nodes[node].parent != PLUG_NONE)
      carriers[node] = carriers[header->nodes[node].parent];
  }
  return carriers;
}

/* How far, in its own space, each carrier's still branches reach beyond an unscaled node's shell.
 */
static double *
measure_reaches (PlugHeader *header, const int *carriers)
{
  g_autoptr (PlugPose) rest = plug_pose_new (header);
  double *reaches = g_new0 (double, header->n_nodes + 1);

  plug_pose_update (rest, header->defaults);
  for (int i = 0; i < (int) header->n_nodes; i++) {
    if (carriers[i] == PLUG_NONE || carriers[i] == i)
      continue;

    const PlugAffine *carrier = &rest->world[carriers[i]];
    double metres = plug_vec_distance (carrier->origin, rest->world[i].origin) +
        PLUG_SHELL * fmax (get_scale (&rest->world[i], fmax) - 1, 0);

    reaches[carriers[i]] = fmax (reaches[carriers[i]], metres / get_scale (carrier, fmin));
  }
  return reaches;
}

PlugHeader *
plug_header_fold_still_branches (PlugHeader *header)
{
  if (header->has_moving_parents || plug_header_count_kind (header, PLUG_KIND_SCALE) > 0)
    return plug_header_ref (header);

  g_autoptr (PlugHeader) folded = plug_header_copy_empty (header);
  g_autofree int *carriers = find_carriers (header);
  g_autofree double *reaches = measure_reaches (header, carriers);
  g_autofree int *places = g_new (int, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++) {
    int index = (int) header->order[i];
    const PlugNode *node = &header->nodes[index];
    PlugTransform end = PLUG_TRANSFORM_IDENTITY;

    if (carriers[index] != index)
      continue;
    places[index] = plug_header_add_node_like (
        folded, node, node->parent != PLUG_NONE ? places[node->parent] : PLUG_NONE);
    end.translation[0] = (float) fmin (reaches[index], G_MAXFLOAT);
    if (reaches[index] > 0)
      plug_header_add_node (folded, "", places[index], &end);
  }
  for (guint i = 0; i < header->n_properties; i++) {
    int node = header->properties[i].node;

    plug_header_add_property_like (
        folded, &header->properties[i], node != PLUG_NONE ? places[node] : PLUG_NONE);
  }
  return plug_header_seal (folded, NULL) ? g_steal_pointer (&folded) : plug_header_ref (header);
}
