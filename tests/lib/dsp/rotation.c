#include "check-dsp.h"
#include "codec/curves/rotation-dsp.h"

#define MOST_STRIDE 7

/* Channels have no padding, so each has its own memory, where a sanitizer sees a read past it. */
typedef struct {
  double *values[3];
  double steps[3];
} Channels;

static void
channels_clear (Channels *channels)
{
  for (guint i = 0; i < 3; i++)
    g_free (channels->values[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Channels, channels_clear)

/* Wild ones are as large as those of a damaged chunk, and more. */
static Channels
make_channels (GRand *random, guint n_frames, gboolean is_wild)
{
  Channels channels;

  for (guint i = 0; i < 3; i++) {
    channels.values[i] = g_new (double, n_frames);
    channels.steps[i] = is_wild ? ldexp (1, g_rand_int_range (random, -40, 30))
                                : g_rand_double_range (random, 0, 0.02);
    fill_doubles (random, channels.values[i], n_frames, is_wild ? G_MAXINT32 : 2000, is_wild);
  }
  return channels;
}

static void
get_angles (const Channels *channels, guint frame, double angles[3])
{
  for (guint i = 0; i < 3; i++)
    angles[i] = channels->values[i][frame] * channels->steps[i];
}

static PlugQuat
put_between (PlugQuat outer, PlugQuat q, PlugQuat inner)
{
  return plug_quat_multiply (plug_quat_multiply (outer, q), plug_quat_conjugate (inner));
}

/* The floats between the rotations, and after them, belong to other properties. */
static void
assert_rest_is_untouched (const float *out, guint n_frames, guint stride)
{
  for (guint i = 0; i < MOST_FRAMES * MOST_STRIDE; i++)
    assert_that (out[i] == 0 || (i / stride < n_frames && i % stride < 4));
}

START_TEST (evaluate_swings_and_twists)
{
  static const PlugQuat units[4] = { { .x = 1 }, { .y = 1 }, { .z = 1 }, { .w = 1 } };
  const PlugRotationDsp *builds[] = DSP_BUILDS (plug_rotation_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  guint stride = _i % 2 ? 4 : MOST_STRIDE;
  gboolean is_wild = _i % 3 == 2;
  g_auto (Channels) channels = make_channels (random, n_frames, is_wild);
  PlugQuat outer = draw_quat (random);
  PlugQuat inner = draw_quat (random);
  PlugQuat images[4];
  float out[2][MOST_FRAMES * MOST_STRIDE] = { 0 };

  for (guint i = 0; i < 4; i++)
    images[i] = put_between (outer, units[i], inner);
  for (guint build = 0; build < 2; build++)
    builds[build]->evaluate (images, channels.steps, channels.values, n_frames, out[build], stride);
  assert_same_floats (out[0], out[1], G_N_ELEMENTS (out[0]));
  assert_rest_is_untouched (out[0], n_frames, stride);

  for (guint frame = 0; frame < n_frames && !is_wild; frame++) {
    double angles[3];

    get_angles (&channels, frame, angles);
    assert_near_quat (plug_quat_load (out[0] + frame * stride),
        put_between (outer, swing_and_twist (angles), inner), 3e-7);
  }
}
END_TEST

START_TEST (evaluate_hinges_turns_about_each_axis)
{
  static const char *const hinges[] = { "x", "y", "z", "xy", "xz", "yx", "yz", "zx", "zy" };
  const PlugRotationDsp *builds[] = DSP_BUILDS (plug_rotation_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  guint stride = _i % 2 ? 4 : MOST_STRIDE;
  gboolean is_wild = _i % 3 == 2;
  g_auto (Channels) channels = make_channels (random, n_frames, is_wild);

  for (guint hinge = 0; hinge < G_N_ELEMENTS (hinges); hinge++) {
    const char *axes = hinges[hinge];
    float out[2][MOST_FRAMES * MOST_STRIDE] = { 0 };

    for (guint build = 0; build < 2; build++)
      builds[build]->evaluate_hinges (
          axes, channels.steps, channels.values, n_frames, out[build], stride);
    assert_same_floats (out[0], out[1], G_N_ELEMENTS (out[0]));
    assert_rest_is_untouched (out[0], n_frames, stride);

    for (guint frame = 0; frame < n_frames && !is_wild; frame++) {
      PlugQuat q = PLUG_QUAT_IDENTITY;
      double angles[3];

      get_angles (&channels, frame, angles);
      for (guint i = 0; i < 2 && axes[i] != '\0'; i++)
        q = plug_quat_multiply (q, plug_quat_about_axis ((guint) (axes[i] - 'x'), angles[i]));
      assert_near_quat (plug_quat_load (out[0] + frame * stride), q, 3e-7);
    }
  }
}
END_TEST

/* Compares the slopes with what a small change of each swing does. */
static void
assert_slopes (PlugRows slopes, guint frame, const double angles[3])
{
  const double change = 1e-6;

  for (guint swing = 0; swing < 2; swing++) {
    double moved[3] = { angles[0], angles[1], angles[2] };

    moved[swing] += change;

    PlugQuat turn = plug_quat_relative (swing_and_twist (angles), swing_and_twist (moved));

    assert_near (plug_row (slopes, PLUG_SLOPE_XA + swing)[frame], 2 * turn.x / change, 1e-5);
    assert_near (plug_row (slopes, PLUG_SLOPE_YA + swing)[frame], 2 * turn.y / change, 1e-5);
    assert_near (plug_row (slopes, PLUG_SLOPE_ZA + swing)[frame], 2 * turn.z / change, 1e-5);
  }
}

START_TEST (split_finds_angles_that_give_the_rotation_back)
{
  /* No turn, with either sign, and half turns, at which a swing leaves the twist undefined. */
  static const PlugQuat special[] = { { .w = 1 }, { .w = -1 }, { .x = 1 }, { .x = -1 }, { .y = 1 },
    { .y = 0.6, .z = -0.8 } };
  const PlugRotationDsp *builds[] = DSP_BUILDS (plug_rotation_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  PlugQuat outer = _i % 2 ? draw_quat (random) : PLUG_QUAT_IDENTITY;
  PlugQuat inner = _i % 2 ? draw_quat (random) : PLUG_QUAT_IDENTITY;
  g_auto (PlugRows) slopes = plug_rows_new (PLUG_N_SLOPES, n_frames);
  g_auto (PlugRows) simd_slopes = plug_rows_new (PLUG_N_SLOPES, n_frames);
  float rotations[MOST_FRAMES][4] = { 0 };
  double out[2][3][MOST_FRAMES] = { 0 };

  for (guint frame = 0; frame < n_frames; frame++) {
    guint kind = (guint) g_rand_int_range (random, 0, 3 * G_N_ELEMENTS (special));
    PlugQuat q = kind < G_N_ELEMENTS (special) ? special[kind] : draw_quat (random);

    plug_quat_store (
        plug_quat_scale (put_between (outer, q, inner), pow (1e6, _i % 3 - 1)), rotations[frame]);
  }
  for (guint build = 0; build < 2; build++)
    builds[build]->split (outer, inner, (const float *) rotations, n_frames,
        (double *[]){ out[build][0], out[build][1], out[build][2] }, build ? simd_slopes : slopes);
  for (guint i = 0; i < 3; i++)
    assert_same_doubles (out[0][i], out[1][i], MOST_FRAMES);
  assert_same_rows (slopes, simd_slopes, PLUG_N_SLOPES);

  for (guint frame = 0; frame < n_frames; frame++) {
    const double angles[3] = { out[0][0][frame], out[0][1][frame], out[0][2][frame] };

    assert_that (fabs (angles[2]) <= 2 * G_PI);
    assert_near_quat (put_between (outer, swing_and_twist (angles), inner),
        plug_quat_normalize (plug_quat_load (rotations[frame])), 1e-8);
    assert_slopes (slopes, frame, angles);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, evaluate_swings_and_twists, 0, N_SEEDS);
  tcase_add_loop_test (tests, evaluate_hinges_turns_about_each_axis, 0, N_SEEDS);
  tcase_add_loop_test (tests, split_finds_angles_that_give_the_rotation_back, 0, N_SEEDS);
}
