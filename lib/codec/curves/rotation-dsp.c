/* Evaluation is part of the format: docs/format-curves.md gives every operation, in its order. */
#include "codec/curves/rotation-dsp.h"

#include "base/lanes.h"

typedef Doubles Real;
#include "codec/curves/lane-space.h"

/* Frames are evaluated this many at a time, in short loops. The processor can work on several
 * rounds of those at once, and so need not wait for each result. */
#define BATCH 32

/* The reciprocals of factorials, by the power of x that each goes with. */
static const double taylor[] = { 1, 1, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0, 1 / 720.0, 1 / 5040.0,
  1 / 40320.0, 1 / 362880.0, 1 / 3628800.0, 1 / 39916800.0, 1 / 479001600.0 };

/* Every other term from @lowest to @highest, with alternating signs, by Horner's rule. */
PLUG_ALWAYS_INLINE Doubles
sum_series (Doubles squared, guint lowest, guint highest)
{
  Doubles sum = doubles_all (taylor[highest]);

  for (guint power = highest; power > lowest; power -= 2)
    sum = taylor[power - 2] - squared * sum;
  return sum;
}

/* A rotation by @angle about @axis. The C library's sine differs between machines, so this sums a
 * Taylor series, for a quarter of the angle so that few terms are needed. */
PLUG_ALWAYS_INLINE Quat
turn_about (char axis, Doubles angle)
{
  Doubles turns = angle * (1 / (4 * G_PI));
  Doubles x = (turns - doubles_round (turns)) * G_PI;
  Doubles sine = x * sum_series (x * x, 1, 11);
  Doubles cosine = sum_series (x * x, 0, 12);
  Doubles along = 2 * sine * cosine;
  Doubles zero = doubles_all (0);

  return (Quat){ axis == 'x' ? along : zero, axis == 'y' ? along : zero, axis == 'z' ? along : zero,
    cosine * cosine - sine * sine };
}

PLUG_ALWAYS_INLINE Doubles
load_some (const double *values, gsize n_left)
{
  if (G_LIKELY (n_left >= N_DOUBLES))
    return doubles_load (values);

  Doubles some = doubles_all (0);

  for (gsize lane = 0; lane < N_DOUBLES; lane++)
    LANE (some, lane) = lane < n_left ? values[lane] : 0;
  return some;
}

PLUG_ALWAYS_INLINE void
store_some (float *out, gsize stride, Quat q, gsize n_left)
{
  const Doubles parts[4] = { q.x, q.y, q.z, q.w };
  float last[N_DOUBLES][4];

  if (G_LIKELY (n_left >= N_DOUBLES)) {
    doubles_scatter_four (out, stride, parts);
    return;
  }
  doubles_scatter_four (last[0], 4, parts);
  for (gsize lane = 0; lane < n_left; lane++)
    memcpy (out + lane * stride, last[lane], sizeof last[lane]);
}

static void
evaluate (const PlugQuat images[4], const double steps[3], double *const *channels, gsize n_frames,
    float *out, gsize stride)
{
  const Quat to[4] = { QUAT_ALL (images[0]), QUAT_ALL (images[1]), QUAT_ALL (images[2]),
    QUAT_ALL (images[3]) };

  for (gsize first = 0; first < n_frames; first += BATCH) {
    gsize n_batched = MIN (n_frames - first, BATCH);
    Quat twists[BATCH / N_DOUBLES];
    Quat swings[BATCH / N_DOUBLES];

    for (gsize at = 0; at < n_batched; at += N_DOUBLES)
      twists[at / N_DOUBLES] =
          turn_about ('x', load_some (channels[2] + first + at, n_batched - at) * steps[2]);
    for (gsize at = 0; at < n_batched; at += N_DOUBLES) {
      Doubles a = load_some (channels[0] + first + at, n_batched - at) * steps[0];
      Doubles b = load_some (channels[1] + first + at, n_batched - at) * steps[1];
      Doubles squared = (a * a + b * b) / 16;
      Doubles factor = 1 / (1 + squared);
      Quat s = { .y = a / 2 * factor, .z = b / 2 * factor, .w = (1 - squared) * factor };
      Quat t = twists[at / N_DOUBLES];

      swings[at / N_DOUBLES] =
          (Quat){ s.w * t.x, s.y * t.w + s.z * t.x, s.z * t.w - s.y * t.x, s.w * t.w };
    }
    for (gsize at = 0; at < n_batched; at += N_DOUBLES) {
      Quat q = swings[at / N_DOUBLES];

      store_some (out + (first + at) * stride, stride,
          (Quat){ q.x * to[0].x + q.y * to[1].x + q.z * to[2].x + q.w * to[3].x,
              q.x * to[0].y + q.y * to[1].y + q.z * to[2].y + q.w * to[3].y,
              q.x * to[0].z + q.y * to[1].z + q.z * to[2].z + q.w * to[3].z,
              q.x * to[0].w + q.y * to[1].w + q.z * to[2].w + q.w * to[3].w },
          n_batched - at);
    }
  }
}

static void
evaluate_hinges (const char *axes, const double *steps, double *const *channels, gsize n_frames,
    float *out, gsize stride)
{
  for (gsize frame = 0; frame < n_frames; frame += N_DOUBLES) {
    gsize n_left = n_frames - frame;
    Quat q = turn_about (axes[0], load_some (channels[0] + frame, n_left) * steps[0]);

    if (axes[1] != '\0')
      q = quat_multiply (
          q, turn_about (axes[1], load_some (channels[1] + frame, n_left) * steps[1]));
    store_some (out + frame * stride, stride, q, n_left);
  }
}

static void
split (PlugQuat outer, PlugQuat inner, const float *rotations, gsize n_frames,
    double *const *angles, PlugRows slopes)
{
  const Quat before = quat_conjugate (QUAT_ALL (outer));
  const Quat after = QUAT_ALL (inner);

  for (gsize frame = 0; frame < plug_pad_to_lanes (n_frames); frame += N_DOUBLES) {
    Doubles parts[4];

    doubles_gather_four (rotations + 4 * frame, 4, parts);

    Quat q = quat_multiply (
        quat_multiply (before, (Quat){ parts[0], parts[1], parts[2], parts[3] }), after);

    /* The cosine of half the swing, and the sine and cosine of half the twist. */
    Doubles size = doubles_sqrt (quat_dot (q, q));
    Doubles near = doubles_sqrt (q.x * q.x + q.w * q.w);
    DoublesMask has_twist = near > size * 1e-9;
    Doubles per_near = 1 / near;
    Doubles sine = doubles_select (has_twist, q.x * per_near, doubles_all (0));
    Doubles cosine = doubles_select (has_twist, q.w * per_near, doubles_all (1));
    Doubles factor = 1 / (size + near);
    Doubles y = (q.y * cosine - q.z * sine) * factor;
    Doubles z = (q.z * cosine + q.y * sine) * factor;

    doubles_store (angles[0] + frame, 4 * y);
    doubles_store (angles[1] + frame, 4 * z);
    doubles_store (angles[2] + frame, 2 * doubles_atan2 (sine, cosine));

    /* y and z are modified Rodrigues parameters, and these are their kinematic equations. */
    Doubles r = y * y + z * z;
    Doubles gain = 1 / ((1 + r) * (1 + r));
    Doubles yy = (1 - r + 2 * y * y) * gain;
    Doubles yz = 2 * y * z * gain;
    Doubles zz = (1 - r + 2 * z * z) * gain;
    Doubles c = cosine * cosine - sine * sine;
    Doubles s = 2 * sine * cosine;
    const Doubles rows[PLUG_N_SLOPES] = { 2 * z * gain, -2 * y * gain, c * yy + s * yz,
      c * yz + s * zz, c * yz - s * yy, c * zz - s * yz };

    for (guint i = 0; i < PLUG_N_SLOPES; i++)
      doubles_store_floats (plug_row (slopes, i) + frame, rows[i]);
  }
}

const PlugRotationDsp PLUG_DSP (plug_rotation_dsp) = { evaluate, evaluate_hinges, split };
