#include "model/difference.h"

double
plug_node_distance (const PlugHeader *header, const PlugAffine *original, const PlugAffine *other)
{
  PlugVec at_origin = plug_vec_subtract (other->origin, original->origin);
  double worst = plug_vec_dot (at_origin, at_origin);

  for (guint i = 0; i < 3; i++) {
    double lever = plug_shell_lever (plug_vec_length (original->axis[i]));
    PlugVec turned = plug_vec_subtract (other->axis[i], original->axis[i]);
    PlugVec at_point = plug_vec_add (at_origin, plug_vec_scale (turned, lever));

    worst = MAX (plug_vec_dot (at_point, at_point), worst);
    if (i == 2 && header->was_z_up) {
      at_point = plug_vec_add (at_origin, plug_vec_scale (turned, -lever));
      worst = MAX (plug_vec_dot (at_point, at_point), worst);
    }
  }
  return sqrt (worst);
}

double
plug_value_error (PlugKind kind, double original, double other)
{
  if (original == other || (isnan (original) && isnan (other)))
    return 0;
  if (kind == PLUG_KIND_DISCRETE || !isfinite (original) || !isfinite (other))
    return INFINITY;
  return kind == PLUG_KIND_SCALAR ? fabs (original - other) : 0;
}

PlugDifference
plug_frame_value_difference (const PlugHeader *header, const float *original, const float *other)
{
  PlugDifference worst = { 0, PLUG_NONE, 0, PLUG_NONE };

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    for (guint j = 0; j < plug_kind_width (property->kind); j++) {
      guint at = property->offset + j;
      double error = plug_value_error (property->kind, original[at], other[at]);

      if (error > worst.scalar) {
        worst.scalar = error;
        worst.property = (int) i;
      }
    }
  }
  return worst;
}

PlugDifference
plug_frame_difference (
    PlugPose *original_pose, const float *original, PlugPose *other_pose, const float *other)
{
  const PlugHeader *header = original_pose->header;
  PlugDifference worst = plug_frame_value_difference (header, original, other);

  plug_pose_update (original_pose, original);
  plug_pose_update (other_pose, other);
  for (guint i = 0; i < header->n_nodes; i++) {
    double error = plug_node_distance (header, &original_pose->world[i], &other_pose->world[i]);

    if (error > worst.distance) {
      worst.distance = error;
      worst.node = (int) i;
    }
  }
  return worst;
}
