#include "check-dsp.h"
#include "codec/curves/guides-dsp.h"

/* How far a parent turns and moves in a frame. Guides are right to about the square of this. */
#define MOTION 1e-3

#define N_KEPT PLUG_MAX_LANES

typedef struct {
  PlugVec origin;
  PlugQuat rotation;
  double size;
} Place;

static Place
get_place (PlugRows rows, guint frame)
{
  float numbers[PLUG_N_PLACE_ROWS];

  for (guint i = 0; i < PLUG_N_PLACE_ROWS; i++)
    numbers[i] = plug_row (rows, i)[frame];
  return (Place){ plug_vec_load (numbers + PLUG_PLACE_ORIGIN),
    plug_quat_load (numbers + PLUG_PLACE_ROTATION), numbers[PLUG_PLACE_SIZE] };
}

/* A place that moves a little in each frame, and whose quaternion changes sign at random. */
static PlugRows
make_place (GRand *random, guint n_frames, gboolean is_wild)
{
  PlugRows rows = plug_rows_new (PLUG_N_PLACE_ROWS, n_frames);
  PlugVec origin = draw_vec (random, 1);
  PlugQuat rotation = draw_quat (random);

  for (guint frame = 0; frame < n_frames; frame++) {
    PlugQuat turn = plug_quat_about (plug_vec_normalize (draw_vec (random, 1)), MOTION);
    float numbers[PLUG_N_PLACE_ROWS];

    origin = plug_vec_add (origin, draw_vec (random, MOTION / 2));
    rotation =
        plug_quat_scale (plug_quat_multiply (rotation, turn), g_rand_boolean (random) ? 1 : -1);
    fill_floats (random, numbers, PLUG_N_PLACE_ROWS, 2, is_wild);
    if (!is_wild || frame % 4 > 0) {
      plug_vec_store (origin, numbers + PLUG_PLACE_ORIGIN);
      plug_quat_store (rotation, numbers + PLUG_PLACE_ROTATION);
    }
    for (guint i = 0; i < PLUG_N_PLACE_ROWS; i++)
      plug_row (rows, i)[frame] = numbers[i];
  }
  return rows;
}

static void
assert_placed (Place found, Place expected, PlugKind kind, const float *value)
{
  if (kind == PLUG_KIND_TRANSLATION)
    expected.origin = plug_vec_add (expected.origin,
        plug_quat_rotate (
            expected.rotation, plug_vec_scale (plug_vec_load (value), expected.size)));
  else if (kind == PLUG_KIND_ROTATION)
    expected.rotation = plug_quat_multiply (expected.rotation, plug_quat_load (value));
  else
    expected.size *= value[0];
  assert_near_vec (found.origin, expected.origin, 1e-5);
  assert_near_quat (found.rotation, expected.rotation, 1e-6);
  assert_near (found.size, expected.size, 1e-6);
}

START_TEST (place_applies_a_part)
{
  static const PlugKind kinds[] = { PLUG_KIND_TRANSLATION, PLUG_KIND_ROTATION, PLUG_KIND_SCALE };
  const PlugGuidesDsp *builds[] = DSP_BUILDS (plug_guides_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gboolean is_wild = _i % 2;
  PlugKind kind = kinds[_i % 3];
  guint width = plug_kind_width (kind);
  const guint strides[] = { 0, width, 11 };
  gboolean is_in_place = kind != PLUG_KIND_TRANSLATION || _i % 4 < 2;
  g_auto (PlugRows) from = make_place (random, n_frames, is_wild);

  for (guint i = 0; i < G_N_ELEMENTS (strides); i++) {
    /* No more than is needed, so that a sanitizer sees a read past the last frame. */
    guint n_values = (MAX (n_frames, 1) - 1) * strides[i] + width;
    g_autofree float *values = g_new (float, n_values);
    g_auto (PlugRows) to = plug_rows_new (PLUG_N_PLACE_ROWS, n_frames);
    g_auto (PlugRows) simd_to = plug_rows_new (PLUG_N_PLACE_ROWS, n_frames);

    fill_floats (random, values, n_values, 1, is_wild);
    for (guint build = 0; build < 2; build++) {
      PlugRows out = build ? simd_to : to;

      if (is_in_place)
        memcpy (out.first, from.first, PLUG_N_PLACE_ROWS * from.length * sizeof (float));
      builds[build]->place (
          out, is_in_place ? out : from, kind, (PlugPartValues){ values, strides[i] }, n_frames);
    }
    assert_same_rows (to, simd_to, PLUG_N_PLACE_ROWS);
    for (guint frame = 0; frame < n_frames && !is_wild; frame++)
      assert_placed (
          get_place (to, frame), get_place (from, frame), kind, values + frame * strides[i]);
  }
}
END_TEST

/* The joint's rotation in the world at @frame, after @amount times the change in @guide. */
static PlugQuat
follow_guide (const PlugGuideState *state, guint frame, guint at, guint guide, double amount)
{
  double angles[3] = { 4 * state->swings[0][at], 4 * state->swings[1][at], at };

  for (guint i = 0; i < 3; i++)
    angles[i] += amount * state->guides[guide][i][N_KEPT + at] / state->per_step[i];
  return plug_quat_multiply (
      plug_quat_multiply (get_place (state->place, frame).rotation, plug_quat_load (state->outer)),
      swing_and_twist (angles));
}

static void
assert_guides_hold_the_joint (const PlugGuideState *state, guint frame, guint at)
{
  const double tolerance = 20 * MOTION * MOTION;
  PlugQuat before = follow_guide (state, frame - 1, at, 0, 0);
  PlugQuat held = follow_guide (state, frame, at, 0, 1);

  assert_near_quat (
      plug_quat_scale (held, copysign (1, plug_quat_dot (held, before))), before, tolerance);

  /* No turn can make up for motion along the bone. */
  PlugVec bone = plug_quat_rotate (follow_guide (state, frame, at, 1, 0), (PlugVec){ 1, 0, 0 });
  PlugVec aimed = plug_quat_rotate (follow_guide (state, frame, at, 1, 1), (PlugVec){ 1, 0, 0 });
  PlugVec back = plug_vec_subtract (
      get_place (state->place, frame - 1).origin, get_place (state->place, frame).origin);

  assert_near_vec (plug_vec_subtract (aimed, bone),
      plug_vec_scale (plug_vec_reject (back, bone), state->per_lever), tolerance);
}

START_TEST (guides_keep_a_joint_still)
{
  const PlugGuidesDsp *builds[] = DSP_BUILDS (plug_guides_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gboolean is_wild = _i % 2;
  g_auto (PlugRows) place = make_place (random, n_frames, is_wild);
  PlugGuideState states[2] = { { place, .per_lever = ldexpf (1, _i % 3 - 1) } };

  plug_quat_store (draw_quat (random), states[0].outer);
  for (guint i = 0; i < 3; i++)
    states[0].per_step[i] = (float) g_rand_double_range (random, 100, is_wild ? 1e6 : 1e4);
  states[1] = states[0];

  /* As a joint does, since its last channel runs two frames behind. */
  for (guint first = 0; first < n_frames + 2; first += PLUG_GUIDE_BLOCK) {
    const PlugGuideState last = states[0];

    for (guint i = 0; i < 2; i++)
      fill_floats (random, states[0].swings[i], PLUG_GUIDE_BLOCK, is_wild ? 2 : 0.5, is_wild);
    memcpy (states[1].swings, states[0].swings, sizeof states[0].swings);
    for (guint build = 0; build < 2; build++)
      builds[build]->find_guides (&states[build], first);

    for (guint row = 0; row < 3 * PLUG_N_GUIDES; row++) {
      const float *guide = states[0].guides[row / 3][row % 3];

      assert_same_floats (guide, states[1].guides[row / 3][row % 3], N_KEPT + PLUG_GUIDE_BLOCK);
      assert_same_floats (last.guides[row / 3][row % 3] + PLUG_GUIDE_BLOCK, guide, N_KEPT);
      assert_that (first > 0 || guide[N_KEPT] == 0);
      for (guint at = 0; at < PLUG_GUIDE_BLOCK; at++)
        assert_that (fabsf (guide[N_KEPT + at]) < 0x1p16F);
    }
    for (guint at = first == 0; at < PLUG_GUIDE_BLOCK && first + at < n_frames && !is_wild; at++)
      assert_guides_hold_the_joint (&states[0], first + at, at);
  }
}
END_TEST

/* It is part of the format, so the order of the sums matters. */
static gint32
find_pull (const PlugGuideState *state, guint channel, int at)
{
  float sums[PLUG_N_GUIDES] = { 0 };

  for (guint guide = 0; guide < PLUG_N_GUIDES; guide++) {
    for (int lag = 0; lag < PLUG_GUIDE_TAPS; lag++)
      sums[guide] +=
          state->guides[guide][channel][N_KEPT + at - lag] * state->filters[guide][channel][lag];
  }
  return fabsf (sums[0] + sums[1]) < 0x1p30F ? (gint32) (sums[0] + sums[1]) : 0;
}

START_TEST (add_pulls_filters_the_guides)
{
  const PlugGuidesDsp *builds[] = DSP_BUILDS (plug_guides_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  PlugGuideState state = { 0 };

  /* The largest give pulls on both sides of the limit. */
  for (guint row = 0; row < 3 * PLUG_N_GUIDES; row++) {
    fill_floats (random, state.guides[row / 3][row % 3], N_KEPT + PLUG_GUIDE_BLOCK,
        ldexp (1, 16 - _i % 5 * 3), _i % 2);
    fill_floats (random, state.filters[row / 3][row % 3], PLUG_GUIDE_TAPS, 0x1p15, FALSE);
  }
  for (guint channel = 0; channel < 3; channel++) {
    guint delay = (channel + (guint) _i) % 3;
    gint32 pulls[2][PLUG_GUIDE_BLOCK];
    guint32 expected[PLUG_GUIDE_BLOCK];

    for (int at = 0; at < PLUG_GUIDE_BLOCK; at++) {
      pulls[0][at] = pulls[1][at] = (gint32) g_rand_int (random);
      expected[at] =
          (guint32) pulls[0][at] + (guint32) find_pull (&state, channel, at - (int) delay);
    }
    for (guint build = 0; build < 2; build++) {
      builds[build]->add_pulls (&state, channel, delay, pulls[build]);
      assert_that (memcmp (pulls[build], expected, sizeof expected) == 0);
    }
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, place_applies_a_part, 0, N_SEEDS);
  tcase_add_loop_test (tests, guides_keep_a_joint_still, 0, N_SEEDS);
  tcase_add_loop_test (tests, add_pulls_filters_the_guides, 0, N_SEEDS);
}
