/* The arithmetic of model/space.h, for several frames at once. Ahead of including this, a *-dsp.c
 * file defines the type Real as Doubles or as Floats. */
#pragma once

#include "base/lanes.h"

typedef struct {
  Real x, y, z;
} Vec;

typedef struct {
  Real x, y, z, w;
} Quat;

/* A PlugVec or a PlugQuat, in every lane. */
#define REAL_ALL(value) _Generic((Real){ 0 }, Doubles : doubles_all, Floats : floats_all) (value)
#define VEC_ALL(v) ((Vec){ REAL_ALL ((v).x), REAL_ALL ((v).y), REAL_ALL ((v).z) })
#define QUAT_ALL(q) \
  ((Quat){ REAL_ALL ((q).x), REAL_ALL ((q).y), REAL_ALL ((q).z), REAL_ALL ((q).w) })

PLUG_ALWAYS_INLINE Vec
vec_add (Vec a, Vec b)
{
  return (Vec){ a.x + b.x, a.y + b.y, a.z + b.z };
}

PLUG_ALWAYS_INLINE Vec
vec_subtract (Vec a, Vec b)
{
  return (Vec){ a.x - b.x, a.y - b.y, a.z - b.z };
}

PLUG_ALWAYS_INLINE Vec
vec_scale (Vec v, Real factor)
{
  return (Vec){ v.x * factor, v.y * factor, v.z * factor };
}

PLUG_ALWAYS_INLINE Real
vec_dot (Vec a, Vec b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

PLUG_ALWAYS_INLINE Vec
vec_cross (Vec a, Vec b)
{
  return (Vec){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

PLUG_ALWAYS_INLINE Real
quat_dot (Quat a, Quat b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

PLUG_ALWAYS_INLINE Quat
quat_scale (Quat q, Real factor)
{
  return (Quat){ q.x * factor, q.y * factor, q.z * factor, q.w * factor };
}

PLUG_ALWAYS_INLINE Quat
quat_conjugate (Quat q)
{
  return (Quat){ -q.x, -q.y, -q.z, q.w };
}

PLUG_ALWAYS_INLINE Quat
quat_multiply (Quat a, Quat b)
{
  return (Quat){
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

PLUG_ALWAYS_INLINE Vec
quat_rotate (Quat q, Vec v)
{
  Vec axis = { q.x, q.y, q.z };
  Vec across = vec_cross (axis, v);
  Vec twice = vec_add (across, across);

  return vec_add (vec_add (v, vec_scale (twice, q.w)), vec_cross (axis, twice));
}
