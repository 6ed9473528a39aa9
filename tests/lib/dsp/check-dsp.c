#include "check-dsp.h"

#include <float.h>
#include <math.h>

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
