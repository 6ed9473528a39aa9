/* Arithmetic on several numbers at once, for the files named *-dsp.c.
 *
 * Each such file is compiled twice, and ends in a table of its routines, PLUG_DSP (name). In the
 * reference build a Doubles or a Floats is one plain number. In the other it is a vector of AVX2 or
 * NEON, to which C's operators apply lane by lane. Both builds do the same IEEE operations in the
 * same order, so they give the same bits; tests/lib/dsp checks that for every routine.
 *
 * A comparison gives a mask. Combine masks with & and |, and use them only through the functions
 * here, since true is 1 in one build and -1 in the other. */
#pragma once

#include "base/cpu.h"

#include <math.h>
#include <string.h>

#ifdef PLUG_BUILD_SIMD
#define PLUG_DSP(name) name##_simd
#else
#define PLUG_DSP(name) name##_c
#endif

#if defined(PLUG_BUILD_SIMD) && defined(__x86_64__)
#include <immintrin.h>
#define N_DOUBLES 4
#define N_FLOATS 8
#define BY_TARGET(plain, avx2, neon) avx2
#elif defined(PLUG_BUILD_SIMD) && defined(__aarch64__)
#include <arm_neon.h>
#define N_DOUBLES 2
#define N_FLOATS 4
#define BY_TARGET(plain, avx2, neon) neon
#else
#define N_DOUBLES 1
#define N_FLOATS 1
#define BY_TARGET(plain, avx2, neon) plain
#endif

#if N_FLOATS > 1
#define LANES_OF(type, count) type __attribute__ ((vector_size (sizeof (type) * (count))))
#define LANES_CONVERT(Type, lanes) __builtin_convertvector(lanes, Type)
#define LANE(lanes, index) (lanes)[index]
#else
#define LANES_OF(type, count) type
#define LANES_CONVERT(Type, lanes) ((Type) (lanes))
#define LANE(lanes, index) (&(lanes))[index]
#endif

typedef LANES_OF (double, N_DOUBLES) Doubles;
typedef LANES_OF (gint64, N_DOUBLES) DoublesMask;
typedef LANES_OF (float, N_DOUBLES) NarrowDoubles;
typedef LANES_OF (float, N_FLOATS) Floats;
typedef LANES_OF (gint32, N_FLOATS) Ints;   /* also a mask of Floats */
typedef LANES_OF (guint32, N_FLOATS) Words; /* for sums that wrap */

/* Loads and stores need no alignment. */
#define DEFINE_ACCESS(Type, name, type) \
  PLUG_ALWAYS_INLINE Type name##_load (const type *from) \
  { \
    Type lanes; \
    memcpy (&lanes, from, sizeof lanes); \
    return lanes; \
  } \
  PLUG_ALWAYS_INLINE void name##_store (type *to, Type lanes) \
  { \
    memcpy (to, &lanes, sizeof lanes); \
  } \
  PLUG_ALWAYS_INLINE Type name##_all (type value) \
  { \
    return value - (Type){ 0 }; \
  }

DEFINE_ACCESS (Doubles, doubles, double)
DEFINE_ACCESS (Floats, floats, float)
DEFINE_ACCESS (Ints, ints, gint32)

PLUG_ALWAYS_INLINE Doubles
doubles_select (DoublesMask mask, Doubles yes, Doubles no)
{
  return BY_TARGET (mask ? yes : no, _mm256_blendv_pd (no, yes, (Doubles) mask),
      vbslq_f64 ((uint64x2_t) mask, yes, no));
}

PLUG_ALWAYS_INLINE Floats
floats_select (Ints mask, Floats yes, Floats no)
{
  return BY_TARGET (mask ? yes : no, _mm256_blendv_ps (no, yes, (Floats) mask),
      vbslq_f32 ((uint32x4_t) mask, yes, no));
}

/* A bit for each lane, from the lowest up. */
PLUG_ALWAYS_INLINE guint
doubles_mask_bits (DoublesMask mask)
{
  return (guint) BY_TARGET (
      mask, _mm256_movemask_pd ((Doubles) mask), (mask[0] & 1) | (mask[1] & 2));
}

PLUG_ALWAYS_INLINE guint
floats_mask_bits (Ints mask)
{
  return (guint) BY_TARGET (mask, _mm256_movemask_ps ((Floats) mask),
      vaddvq_s32 ((int32x4_t) (mask & (Ints){ 1, 2, 4, 8 })));
}

/* These four give @b if either is NaN. */
PLUG_ALWAYS_INLINE Doubles
doubles_min (Doubles a, Doubles b)
{
  return BY_TARGET (a < b ? a : b, _mm256_min_pd (a, b), doubles_select (a < b, a, b));
}

PLUG_ALWAYS_INLINE Doubles
doubles_max (Doubles a, Doubles b)
{
  return BY_TARGET (a > b ? a : b, _mm256_max_pd (a, b), doubles_select (a > b, a, b));
}

PLUG_ALWAYS_INLINE Floats
floats_min (Floats a, Floats b)
{
  return BY_TARGET (a < b ? a : b, _mm256_min_ps (a, b), floats_select (a < b, a, b));
}

PLUG_ALWAYS_INLINE Floats
floats_max (Floats a, Floats b)
{
  return BY_TARGET (a > b ? a : b, _mm256_max_ps (a, b), floats_select (a > b, a, b));
}

PLUG_ALWAYS_INLINE Doubles
doubles_abs (Doubles a)
{
  return BY_TARGET (fabs (a), (Doubles) ((DoublesMask) a & G_MAXINT64), vabsq_f64 (a));
}

PLUG_ALWAYS_INLINE Floats
floats_abs (Floats a)
{
  return BY_TARGET (fabsf (a), (Floats) ((Ints) a & G_MAXINT32), vabsq_f32 (a));
}

/* The size of @a with the sign of @b. */
PLUG_ALWAYS_INLINE Doubles
doubles_copy_sign (Doubles a, Doubles b)
{
#if N_DOUBLES > 1
  return (Doubles) ((DoublesMask) doubles_abs (a) | ((DoublesMask) b & G_MININT64));
#else
  return copysign (a, b);
#endif
}

PLUG_ALWAYS_INLINE Doubles
doubles_sqrt (Doubles a)
{
  return BY_TARGET (sqrt, _mm256_sqrt_pd, vsqrtq_f64) (a);
}

PLUG_ALWAYS_INLINE Floats
floats_sqrt (Floats a)
{
  return BY_TARGET (sqrtf, _mm256_sqrt_ps, vsqrtq_f32) (a);
}

/* The nearest whole number, or the even one of two, for sizes below 2^51 and 2^22. */
PLUG_ALWAYS_INLINE Doubles
doubles_round (Doubles a)
{
  return (a + 0x1.8p52) - 0x1.8p52;
}

PLUG_ALWAYS_INLINE Floats
floats_round (Floats a)
{
  return (a + 0x1.8p23F) - 0x1.8p23F;
}

PLUG_ALWAYS_INLINE Doubles
doubles_load_floats (const float *from)
{
  return BY_TARGET (*from, _mm256_cvtps_pd (_mm_loadu_ps (from)), vcvt_f64_f32 (vld1_f32 (from)));
}

PLUG_ALWAYS_INLINE void
doubles_store_floats (float *to, Doubles lanes)
{
  NarrowDoubles narrow = LANES_CONVERT (NarrowDoubles, lanes);

  memcpy (to, &narrow, sizeof narrow);
}

/* Floats that are @stride apart. */
PLUG_ALWAYS_INLINE Floats
floats_gather (const float *from, gsize stride)
{
  return BY_TARGET (*from,
      ((Floats){ from[0], from[stride], from[2 * stride], from[3 * stride], from[4 * stride],
          from[5 * stride], from[6 * stride], from[7 * stride] }),
      ((Floats){ from[0], from[stride], from[2 * stride], from[3 * stride] }));
}

PLUG_ALWAYS_INLINE Doubles
doubles_gather (const float *from, gsize stride)
{
  return BY_TARGET (*from,
      _mm256_cvtps_pd (
          ((NarrowDoubles){ from[0], from[stride], from[2 * stride], from[3 * stride] })),
      ((Doubles){ from[0], from[stride] }));
}

PLUG_ALWAYS_INLINE void
doubles_scatter (float *to, gsize stride, Doubles lanes)
{
  NarrowDoubles narrow = LANES_CONVERT (NarrowDoubles, lanes);

  for (gsize i = 0; i < N_DOUBLES; i++)
    to[i * stride] = LANE (narrow, i);
}

/* The same three for groups of four adjacent floats, such as quaternions. */
PLUG_ALWAYS_INLINE void
floats_gather_four (const float *from, gsize stride, Floats lanes[4])
{
#if N_FLOATS == 8
  __m256 rows[4];

  for (gsize i = 0; i < 4; i++)
    rows[i] = _mm256_loadu2_m128 (from + (4 + i) * stride, from + i * stride);

  __m256 low[2] = { _mm256_unpacklo_ps (rows[0], rows[1]), _mm256_unpacklo_ps (rows[2], rows[3]) };
  __m256 high[2] = { _mm256_unpackhi_ps (rows[0], rows[1]), _mm256_unpackhi_ps (rows[2], rows[3]) };

  lanes[0] = _mm256_shuffle_ps (low[0], low[1], 0x44);
  lanes[1] = _mm256_shuffle_ps (low[0], low[1], 0xee);
  lanes[2] = _mm256_shuffle_ps (high[0], high[1], 0x44);
  lanes[3] = _mm256_shuffle_ps (high[0], high[1], 0xee);
#else
  for (gsize i = 0; i < 4; i++)
    lanes[i] = floats_gather (from + i, stride);
#endif
}

PLUG_ALWAYS_INLINE void
doubles_gather_four (const float *from, gsize stride, Doubles lanes[4])
{
#if N_DOUBLES == 4
  __m128 rows[4];

  for (gsize i = 0; i < 4; i++)
    rows[i] = _mm_loadu_ps (from + i * stride);
  _MM_TRANSPOSE4_PS (rows[0], rows[1], rows[2], rows[3]);
  for (gsize i = 0; i < 4; i++)
    lanes[i] = _mm256_cvtps_pd (rows[i]);
#else
  for (gsize i = 0; i < 4; i++)
    lanes[i] = doubles_gather (from + i, stride);
#endif
}

PLUG_ALWAYS_INLINE void
doubles_scatter_four (float *to, gsize stride, const Doubles lanes[4])
{
#if N_DOUBLES == 4
  __m128 rows[4];

  for (gsize i = 0; i < 4; i++)
    rows[i] = _mm256_cvtpd_ps (lanes[i]);
  _MM_TRANSPOSE4_PS (rows[0], rows[1], rows[2], rows[3]);
  for (gsize i = 0; i < 4; i++)
    _mm_storeu_ps (to + i * stride, rows[i]);
#else
  for (gsize i = 0; i < 4; i++)
    doubles_scatter (to + i, stride, lanes[i]);
#endif
}

PLUG_ALWAYS_INLINE Ints
ints_load_shorts (const gint16 *from)
{
  return (Ints) BY_TARGET (*from, _mm256_cvtepi16_epi32 (_mm_loadu_si128 ((const __m128i *) from)),
      vmovl_s16 (vld1_s16 (from)));
}

/* Keeps the low 16 bits. */
PLUG_ALWAYS_INLINE void
ints_store_shorts (gint16 *to, Ints lanes)
{
#if N_FLOATS == 8
  __m256i low = (__m256i) (lanes & 0xffff);

  _mm_storeu_si128 ((__m128i *) to,
      _mm_packus_epi32 (_mm256_castsi256_si128 (low), _mm256_extracti128_si256 (low, 1)));
#else
  for (gsize i = 0; i < N_FLOATS; i++)
    to[i] = (gint16) LANE (lanes, i);
#endif
}

PLUG_ALWAYS_INLINE Ints
ints_select (Ints mask, Ints yes, Ints no)
{
  return BY_TARGET (mask ? yes : no, (mask & yes) | (~mask & no), (mask & yes) | (~mask & no));
}

/* The angle of the point (@x, @y), within 1e-15, for finite numbers. As with atan2(), the signs of
 * zeros count. */
PLUG_ALWAYS_INLINE Doubles
doubles_atan2 (Doubles y, Doubles x)
{
  /* Interpolates atan (t) / t at the Chebyshev nodes of t^2, for t up to tan (pi / 8). */
  static const double terms[] = { 1.0, -0.3333333333332843, 0.19999999998853618,
    -0.14285714180856576, 0.11111106175584769, -0.09090772961650327, 0.07689951902451446,
    -0.0664022008540203, 0.056882767804654844, -0.0434784293457331, 0.021132810313338496 };
  Doubles small = doubles_min (doubles_abs (x), doubles_abs (y));
  Doubles large = doubles_max (doubles_abs (x), doubles_abs (y));
  DoublesMask is_diagonal = small > large * (G_SQRT2 - 1);
  Doubles divisor = doubles_select (is_diagonal, large + small, large);
  Doubles t = doubles_select (is_diagonal, small - large, small) /
      doubles_select (divisor > 0, divisor, doubles_all (1));
  Doubles u = t * t;
  Doubles v = u * u;

  /* Two chains, which the processor can work on side by side. */
  Doubles even =
      terms[0] + v * (terms[2] + v * (terms[4] + v * (terms[6] + v * (terms[8] + v * terms[10]))));
  Doubles odd = terms[1] + v * (terms[3] + v * (terms[5] + v * (terms[7] + v * terms[9])));
  Doubles angle = t * (even + u * odd);

  angle = doubles_select (is_diagonal, angle + G_PI_4, angle);
  angle = doubles_select (doubles_abs (y) > doubles_abs (x), G_PI_2 - angle, angle);
  angle = doubles_select (doubles_copy_sign (doubles_all (1), x) < 0, G_PI - angle, angle);
  return doubles_copy_sign (angle, y);
}
