/* Vectors, quaternions and affine transforms, in double precision. */
#pragma once

#include <math.h>
#include <plug/header.h>

typedef struct {
  double x, y, z;
} PlugVec;

typedef struct {
  double x, y, z, w;
} PlugQuat;

/* Maps p to origin + p.x axis[0] + p.y axis[1] + p.z axis[2]. Unlike a PlugTransform it can hold
 * the shear that comes of turning a child under an unevenly scaled parent. */
typedef struct {
  PlugVec axis[3];
  PlugVec origin;
} PlugAffine;

/* clang-format off */
#define PLUG_QUAT_IDENTITY ((PlugQuat){ 0, 0, 0, 1 })
#define PLUG_AFFINE_IDENTITY ((PlugAffine){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, { 0, 0, 0 } })
/* clang-format on */

/* The nearest whole number, for sizes below 2^51. Unlike round() it is inlined and vectorises. */
static inline double
plug_round (double value)
{
  double shifted = value + 0x1.8p52;

  return shifted - 0x1.8p52;
}

static inline PlugVec
plug_vec_load (const float *values)
{
  return (PlugVec){ values[0], values[1], values[2] };
}

static inline void
plug_vec_store (PlugVec v, float *values)
{
  values[0] = (float) v.x;
  values[1] = (float) v.y;
  values[2] = (float) v.z;
}

static inline PlugVec
plug_vec_add (PlugVec a, PlugVec b)
{
  return (PlugVec){ a.x + b.x, a.y + b.y, a.z + b.z };
}

static inline PlugVec
plug_vec_subtract (PlugVec a, PlugVec b)
{
  return (PlugVec){ a.x - b.x, a.y - b.y, a.z - b.z };
}

static inline PlugVec
plug_vec_scale (PlugVec v, double factor)
{
  return (PlugVec){ v.x * factor, v.y * factor, v.z * factor };
}

static inline double
plug_vec_dot (PlugVec a, PlugVec b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline PlugVec
plug_vec_cross (PlugVec a, PlugVec b)
{
  return (PlugVec){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline double
plug_vec_length (PlugVec v)
{
  return sqrt (plug_vec_dot (v, v));
}

/* A vector that is zero or not finite becomes zero. */
static inline PlugVec
plug_vec_normalize (PlugVec v)
{
  double length = plug_vec_length (v);

  return length > 0 && isfinite (length) ? plug_vec_scale (v, 1 / length) : (PlugVec){ 0, 0, 0 };
}

/* The unit vector from @a towards @b. */
static inline PlugVec
plug_vec_direction (PlugVec a, PlugVec b)
{
  return plug_vec_normalize (plug_vec_subtract (b, a));
}

static inline double
plug_vec_distance (PlugVec a, PlugVec b)
{
  return plug_vec_length (plug_vec_subtract (b, a));
}

/* From @a at 0 to @b at 1. */
static inline PlugVec
plug_vec_mix (PlugVec a, PlugVec b, double fraction)
{
  return plug_vec_add (a, plug_vec_scale (plug_vec_subtract (b, a), fraction));
}

/* The part of @v that is square to the unit vector @axis. */
static inline PlugVec
plug_vec_reject (PlugVec v, PlugVec axis)
{
  return plug_vec_subtract (v, plug_vec_scale (axis, plug_vec_dot (v, axis)));
}

/* The coordinate axis, positive or negative, that is nearest to @v. */
PlugVec plug_vec_nearest_axis (PlugVec v);

static inline PlugQuat
plug_quat_load (const float *values)
{
  return (PlugQuat){ values[0], values[1], values[2], values[3] };
}

static inline void
plug_quat_store (PlugQuat q, float *values)
{
  values[0] = (float) q.x;
  values[1] = (float) q.y;
  values[2] = (float) q.z;
  values[3] = (float) q.w;
}

static inline double
plug_quat_dot (PlugQuat a, PlugQuat b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline PlugQuat
plug_quat_scale (PlugQuat q, double factor)
{
  return (PlugQuat){ q.x * factor, q.y * factor, q.z * factor, q.w * factor };
}

static inline PlugQuat
plug_quat_conjugate (PlugQuat q)
{
  return (PlugQuat){ -q.x, -q.y, -q.z, q.w };
}

/* Turns by @b first, then by @a. */
static inline PlugQuat
plug_quat_multiply (PlugQuat a, PlugQuat b)
{
  return (PlugQuat){
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

/* A quaternion that is zero or not finite becomes the identity. */
static inline PlugQuat
plug_quat_normalize (PlugQuat q)
{
  double squared = plug_quat_dot (q, q);

  return squared > 0 && isfinite (squared) ? plug_quat_scale (q, 1 / sqrt (squared))
                                           : PLUG_QUAT_IDENTITY;
}

static inline PlugVec
plug_quat_rotate (PlugQuat q, PlugVec v)
{
  PlugVec axis = { q.x, q.y, q.z };
  PlugVec twice = plug_vec_scale (plug_vec_cross (axis, v), 2);

  return plug_vec_add (plug_vec_add (v, plug_vec_scale (twice, q.w)), plug_vec_cross (axis, twice));
}

/* The angle of the turn from @a to @b, from 0 to pi. */
static inline double
plug_quat_angle_between (PlugQuat a, PlugQuat b)
{
  return 2 * acos (fmin (fabs (plug_quat_dot (a, b)), 1));
}

/* @axis is a unit vector. */
PlugQuat plug_quat_about (PlugVec axis, double radians);

/* The shortest turn from one unit vector to another, or the identity if either is zero. */
PlugQuat plug_quat_between (PlugVec from, PlugVec to);

/* The turn that takes the unit vector @a to @to_a, and @b, which is square to it, as near to @to_b
 * as it then can. */
PlugQuat plug_quat_align (PlugVec a, PlugVec to_a, PlugVec b, PlugVec to_b);

/* @v in the axes of @rotation. */
static inline PlugVec
plug_quat_unrotate (PlugQuat rotation, PlugVec v)
{
  return plug_quat_rotate (plug_quat_conjugate (rotation), v);
}

/* @to in the axes of @from, so that @from times the result is @to. */
static inline PlugQuat
plug_quat_relative (PlugQuat from, PlugQuat to)
{
  return plug_quat_multiply (plug_quat_conjugate (from), to);
}

/* The turn that takes X, Y and Z to these three, which are a right-handed frame. */
PlugQuat plug_quat_from_axes (PlugVec x, PlugVec y, PlugVec z);

/* @axis is 0, 1 or 2 for X, Y or Z. */
PlugQuat plug_quat_about_axis (guint axis, double radians);

/* The two @angles of a rotation about one or two @axes, as PlugProperty names them. */
void plug_quat_to_hinge_angles (PlugQuat q, const char *axes, double *angles);

/* From @a at 0 to @b at 1, along the shorter arc at an even speed. Both are unit quaternions. */
PlugQuat plug_quat_slerp (PlugQuat a, PlugQuat b, double fraction);

/* Where @v points after @affine, leaving out the translation. */
static inline PlugVec
plug_affine_turn (const PlugAffine *affine, PlugVec v)
{
  return plug_vec_add (
      plug_vec_add (plug_vec_scale (affine->axis[0], v.x), plug_vec_scale (affine->axis[1], v.y)),
      plug_vec_scale (affine->axis[2], v.z));
}

/* Adds to the axes of @sum the matrix whose columns are @a times each component of @b. */
static inline void
plug_affine_add_outer_product (PlugAffine *sum, PlugVec a, PlugVec b)
{
  sum->axis[0] = plug_vec_add (sum->axis[0], plug_vec_scale (a, b.x));
  sum->axis[1] = plug_vec_add (sum->axis[1], plug_vec_scale (a, b.y));
  sum->axis[2] = plug_vec_add (sum->axis[2], plug_vec_scale (a, b.z));
}

static inline PlugVec
plug_affine_apply (const PlugAffine *affine, PlugVec point)
{
  return plug_vec_add (affine->origin, plug_affine_turn (affine, point));
}

static inline PlugAffine
plug_affine_multiply (const PlugAffine *parent, const PlugAffine *child)
{
  return (PlugAffine){
    { plug_affine_turn (parent, child->axis[0]), plug_affine_turn (parent, child->axis[1]),
        plug_affine_turn (parent, child->axis[2]) },
    plug_affine_apply (parent, child->origin),
  };
}

/* All zeros if @affine flattens space, and so has no inverse. */
static inline PlugAffine
plug_affine_invert (const PlugAffine *affine)
{
  PlugVec a = plug_vec_cross (affine->axis[1], affine->axis[2]);
  PlugVec b = plug_vec_cross (affine->axis[2], affine->axis[0]);
  PlugVec c = plug_vec_cross (affine->axis[0], affine->axis[1]);
  double volume = plug_vec_dot (a, affine->axis[0]);
  double factor = fabs (volume) > 1e-200 ? 1 / volume : 0;
  PlugAffine inverse = {
    { plug_vec_scale ((PlugVec){ a.x, b.x, c.x }, factor),
        plug_vec_scale ((PlugVec){ a.y, b.y, c.y }, factor),
        plug_vec_scale ((PlugVec){ a.z, b.z, c.z }, factor) },
    { 0, 0, 0 },
  };

  inverse.origin = plug_vec_scale (plug_affine_turn (&inverse, affine->origin), -1);
  return inverse;
}

/* @q need not be of unit length. One that is zero or not finite gives the identity. */
static inline PlugAffine
plug_affine_from_quat (PlugQuat q)
{
  double squared = plug_quat_dot (q, q);

  if (!(squared > 0 && squared < INFINITY))
    return PLUG_AFFINE_IDENTITY;

  PlugVec v = plug_vec_scale ((PlugVec){ q.x, q.y, q.z }, 2 / squared);

  return (PlugAffine){
    { { 1 - q.y * v.y - q.z * v.z, q.x * v.y + q.w * v.z, q.x * v.z - q.w * v.y },
        { q.x * v.y - q.w * v.z, 1 - q.x * v.x - q.z * v.z, q.y * v.z + q.w * v.x },
        { q.x * v.z + q.w * v.y, q.y * v.z - q.w * v.x, 1 - q.x * v.x - q.y * v.y } },
    { 0, 0, 0 },
  };
}

/* A part of @transform that is not finite counts as the identity, so that it spoils nothing else.
 */
PlugAffine plug_affine_from_transform (const PlugTransform *transform);

/* The nearest transform: shear is lost, and a mirror becomes a negative scale in X. */
PlugTransform plug_affine_to_transform (const PlugAffine *affine);

/* The turn of @affine without its scale. A mirror counts as a scale of -1 along all three axes,
 * which leaves the axes of rotations below it as they are. */
PlugQuat plug_affine_get_rotation (const PlugAffine *affine);

/* Converts between Plug's space and Unity's, either way, by mirroring in X. It flips sign bits and
 * nothing else, so doing it twice gives back every bit. @values holds one property of @kind. */
static inline void
plug_mirror_x (PlugKind kind, float *values)
{
  if (kind == PLUG_KIND_TRANSLATION) {
    values[0] = -values[0];
  } else if (kind == PLUG_KIND_ROTATION) {
    values[1] = -values[1];
    values[2] = -values[2];
  }
}
