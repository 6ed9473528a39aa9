#include "check-dsp.h"

#include <float.h>
#include <math.h>

guint
count_frames (int seed)
{
  /* There is a prime number of them, so that each meets the other choices that a seed makes. */
  static const guint counts[] = { 0, 1, 2, 3, 5, 8, 9, 15, 32, 33, MOST_FRAMES - 2 };

  return counts[seed % G_N_ELEMENTS (counts)];
}

static double
draw (GRand *random, double size, gboolean is_wild)
{
  static const double wild[] = { 0, 1, 0.5, 1e-42, FLT_MIN, 1e20, FLT_MAX, INFINITY, NAN };

  if (is_wild && g_rand_int_range (random, 0, 8) == 0)
    return wild[g_rand_int_range (random, 0, G_N_ELEMENTS (wild))] *
        (g_rand_boolean (random) ? 1 : -1);
  return g_rand_double_range (random, -size, size);
}

void
fill_doubles (GRand *random, double *values, gsize n_values, double size, gboolean is_wild)
{
  for (gsize i = 0; i < n_values; i++)
    values[i] = draw (random, size, is_wild);
}

void
fill_floats (GRand *random, float *values, gsize n_values, double size, gboolean is_wild)
{
  for (gsize i = 0; i < n_values; i++)
    values[i] = (float) draw (random, size, is_wild);
}

PlugVec
draw_vec (GRand *random, double size)
{
  double v[3];

  fill_doubles (random, v, 3, size, FALSE);
  return (PlugVec){ v[0], v[1], v[2] };
}

PlugQuat
draw_quat (GRand *random)
{
  double q[4];

  fill_doubles (random, q, 4, 1, FALSE);
  return plug_quat_normalize ((PlugQuat){ q[0], q[1], q[2], q[3] });
}

PlugQuat
swing_and_twist (const double angles[3])
{
  PlugVec swing = { 0, angles[0], angles[1] };

  return plug_quat_multiply (
      plug_quat_about (plug_vec_normalize (swing), 4 * atan (plug_vec_length (swing) / 4)),
      plug_quat_about_axis (0, angles[2]));
}

static void
assert_same (double reference, double simd, gsize index)
{
  if (isnan (reference) ? !isnan (simd)
                        : reference != simd || !signbit (reference) != !signbit (simd))
    ck_abort_msg (
        "number %" G_GSIZE_FORMAT " is %a in C and %a in vectors", index, reference, simd);
}

void
assert_same_doubles (const double *reference, const double *simd, gsize n_values)
{
  for (gsize i = 0; i < n_values; i++)
    assert_same (reference[i], simd[i], i);
}

void
assert_same_floats (const float *reference, const float *simd, gsize n_values)
{
  for (gsize i = 0; i < n_values; i++)
    assert_same (reference[i], simd[i], i);
}

void
assert_same_rows (PlugRows reference, PlugRows simd, guint n_rows)
{
  assert_same_floats (reference.first - PLUG_ROW_MARGIN, simd.first - PLUG_ROW_MARGIN,
      PLUG_ROW_MARGIN + n_rows * reference.length);
}

void
fail_at (const char *file, int line, const char *condition)
{
  ck_abort_msg ("%s:%d: %s is false", file, line, condition);
}

void
assert_near_at (const char *file, int line, double found, double expected, double tolerance)
{
  if (!(fabs (found - expected) <= tolerance))
    ck_abort_msg ("%s:%d: %.9g is not within %g of %.9g", file, line, found, tolerance, expected);
}

double
quat_distance (PlugQuat a, PlugQuat b)
{
  PlugQuat change = { a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w };

  return sqrt (plug_quat_dot (change, change));
}
