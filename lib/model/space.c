#include "model/space.h"

/* Below this sine of the angle between two rotations, a straight line is as good as the arc. */
#define NEARLY_PARALLEL 1e-6

PlugVec
plug_vec_nearest_axis (PlugVec v)
{
  if (fabs (v.y) >= fabs (v.x) && fabs (v.y) >= fabs (v.z))
    return (PlugVec){ 0, v.y < 0 ? -1 : 1, 0 };
  if (fabs (v.z) >= fabs (v.x))
    return (PlugVec){ 0, 0, v.z < 0 ? -1 : 1 };
  return (PlugVec){ v.x < 0 ? -1 : 1, 0, 0 };
}

PlugQuat
plug_quat_about (PlugVec axis, double radians)
{
  PlugVec v = plug_vec_scale (axis, sin (radians / 2));

  return (PlugQuat){ v.x, v.y, v.z, cos (radians / 2) };
}

PlugQuat
plug_quat_between (PlugVec from, PlugVec to)
{
  double cosine = plug_vec_dot (from, to);
  PlugVec axis = plug_vec_cross (from, to);

  /* Between opposites, a half turn about any square axis is as short as any other. */
  if (cosine < 0 && plug_vec_length (axis) < NEARLY_PARALLEL) {
    axis =
        plug_vec_reject (fabs (from.x) < 0.9 ? (PlugVec){ 1, 0, 0 } : (PlugVec){ 0, 1, 0 }, from);
    cosine = -1;
  }
  return plug_quat_normalize ((PlugQuat){ axis.x, axis.y, axis.z, 1 + cosine });
}

PlugQuat
plug_quat_about_axis (guint axis, double radians)
{
  double sine = sin (radians / 2);

  return (PlugQuat){ axis == 0 ? sine : 0, axis == 1 ? sine : 0, axis == 2 ? sine : 0,
    cos (radians / 2) };
}

void
plug_quat_to_hinge_angles (PlugQuat q, const char *axes, double *angles)
{
  const double along[3] = { q.x, q.y, q.z };
  int outer = axes[0] - 'x';

  if (axes[1] == '\0') {
    angles[0] = 2 * atan2 (along[outer], q.w);
    angles[1] = 0;
    return;
  }

  /* The product of two turns holds the sines and cosines of half their sum and difference. */
  int inner = axes[1] - 'x';
  double third = along[3 - outer - inner] * (inner == (outer + 1) % 3 ? 1 : -1);
  double half_sum = atan2 (along[outer] + along[inner], q.w - third);
  double half_difference = atan2 (along[outer] - along[inner], q.w + third);

  angles[0] = half_sum + half_difference;
  angles[1] = half_sum - half_difference;
}

PlugQuat
plug_quat_slerp (PlugQuat a, PlugQuat b, double fraction)
{
  double cosine = plug_quat_dot (a, b);
  double angle = acos (fmin (fabs (cosine), 1));
  gboolean straight = sin (angle) < NEARLY_PARALLEL;
  double of_a = straight ? 1 - fraction : sin ((1 - fraction) * angle);
  double of_b = (straight ? fraction : sin (fraction * angle)) * (cosine < 0 ? -1 : 1);

  return plug_quat_normalize ((PlugQuat){ of_a * a.x + of_b * b.x, of_a * a.y + of_b * b.y,
      of_a * a.z + of_b * b.z, of_a * a.w + of_b * b.w });
}

static PlugVec
load_finite (const float *values, double otherwise)
{
  return (PlugVec){ isfinite (values[0]) ? values[0] : otherwise,
    isfinite (values[1]) ? values[1] : otherwise, isfinite (values[2]) ? values[2] : otherwise };
}

PlugAffine
plug_affine_from_transform (const PlugTransform *transform)
{
  PlugAffine turn = plug_affine_from_quat (plug_quat_load (transform->rotation));
  PlugVec scale = load_finite (transform->scale, 1);

  return (PlugAffine){
    { plug_vec_scale (turn.axis[0], scale.x), plug_vec_scale (turn.axis[1], scale.y),
        plug_vec_scale (turn.axis[2], scale.z) },
    load_finite (transform->translation, 0),
  };
}

/* Divides by the largest of the four components, which is the only stable way. */
PlugQuat
plug_quat_align (PlugVec a, PlugVec to_a, PlugVec b, PlugVec to_b)
{
  PlugVec axis = plug_vec_normalize (to_a);
  PlugQuat swing = plug_quat_between (a, axis);
  PlugVec swung = plug_quat_rotate (swing, b);
  double twist =
      atan2 (plug_vec_dot (plug_vec_cross (swung, to_b), axis), plug_vec_dot (swung, to_b));

  return plug_quat_normalize (plug_quat_multiply (plug_quat_about (axis, twist), swing));
}

PlugQuat
plug_quat_from_axes (PlugVec x, PlugVec y, PlugVec z)
{
  const PlugQuat candidates[4] = {
    { 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y },
    { x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z },
    { x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x },
    { y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z },
  };
  const double sizes[4] = { candidates[0].x, candidates[1].y, candidates[2].z, candidates[3].w };
  guint largest = 3;

  for (guint i = 0; i < 3; i++) {
    if (sizes[i] > sizes[largest])
      largest = i;
  }

  PlugQuat q = plug_quat_normalize (candidates[largest]);

  return q.w < 0 ? plug_quat_scale (q, -1) : q;
}

PlugTransform
plug_affine_to_transform (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;
  gboolean mirrored = plug_vec_dot (plug_vec_cross (axis[0], axis[1]), axis[2]) < 0;
  PlugAffine unit = PLUG_AFFINE_IDENTITY;
  PlugTransform transform;
  guint n_flat = 0;
  guint flat = 0;

  for (guint i = 0; i < 3; i++) {
    double scale = plug_vec_length (axis[i]) * (mirrored && i == 0 ? -1 : 1);

    transform.scale[i] = (float) scale;
    if (scale != 0) {
      unit.axis[i] = plug_vec_scale (axis[i], 1 / scale);
    } else {
      n_flat++;
      flat = i;
    }
  }
  if (n_flat == 1)
    unit.axis[flat] = plug_vec_cross (unit.axis[(flat + 1) % 3], unit.axis[(flat + 2) % 3]);

  plug_vec_store (affine->origin, transform.translation);
  plug_quat_store (
      plug_quat_from_axes (unit.axis[0], unit.axis[1], unit.axis[2]), transform.rotation);
  return transform;
}

PlugQuat
plug_affine_get_rotation (const PlugAffine *affine)
{
  const PlugVec *axis = affine->axis;
  double sign = plug_vec_dot (plug_vec_cross (axis[0], axis[1]), axis[2]) < 0 ? -1 : 1;

  return plug_quat_from_axes (plug_vec_scale (plug_vec_normalize (axis[0]), sign),
      plug_vec_scale (plug_vec_normalize (axis[1]), sign),
      plug_vec_scale (plug_vec_normalize (axis[2]), sign));
}
