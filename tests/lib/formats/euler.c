#include "formats/bvh/euler.h"

#include "../suite.h"

#include <string.h>

static const char *const orders[] = { "xyz", "xzy", "yxz", "yzx", "zxy", "zyx", "xy", "yx", "zx",
  "zy", "x", "y", "z" };

static PlugQuat
compose (const char *axes, const double *degrees)
{
  PlugQuat q = PLUG_QUAT_IDENTITY;

  for (guint i = 0; i < 3 && axes[i] != '\0'; i++)
    q = plug_quat_multiply (
        q, plug_quat_about_axis ((guint) (axes[i] - 'x'), degrees[i] * G_PI / 180));
  return q;
}

static double
radians_between (PlugQuat a, const float b[4])
{
  PlugQuat turn = plug_quat_multiply (plug_quat_conjugate (a), plug_quat_load (b));

  return 2 * plug_vec_length ((PlugVec){ turn.x, turn.y, turn.z });
}

START_TEST (angles_follow_a_wandering_joint_through_whole_turns)
{
  const char *axes = orders[_i];
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  PlugEulerTrack track = { 0 };
  double source[3] = { 0 };

  for (guint frame = 0; frame < 2000; frame++) {
    double found[3];
    float rotation[4];

    for (guint i = 0; i < 3; i++)
      source[i] += g_rand_double_range (random, -8, 12);
    plug_euler_to_rotation (axes, source, rotation);
    ck_assert_double_lt (radians_between (compose (axes, source), rotation), 2e-7);
    for (guint i = 0; i < 4 && frame % 3 == 0; i++)
      rotation[i] = -rotation[i];

    plug_euler_from_rotation (&track, axes, rotation, found);
    ck_assert_double_lt (radians_between (compose (axes, found), rotation), 3e-7);
    for (guint i = 0; i < strlen (axes); i++)
      ck_assert_double_eq_tol (found[i], source[i], 0.1);
  }
}
END_TEST

/* A codec's error leaves the outer angles of the frame at 90 degrees to chance. */
START_TEST (the_middle_angle_goes_on_past_a_pole)
{
  const char *axes = orders[_i];
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);

  for (guint trial = 0; trial < 200; trial++) {
    double noise = trial < 2 ? 0 : 5e-4;
    PlugEulerTrack track = { .noise = 4 * noise };

    for (int middle = 88; middle <= 92; middle++) {
      double source[3] = { 30, trial % 2 ? middle : -middle, 20 };
      PlugQuat q = compose (axes, source);
      double found[3];
      float rotation[4];

      q.x += noise * g_rand_double_range (random, -1, 1);
      q.y += noise * g_rand_double_range (random, -1, 1);
      q.z += noise * g_rand_double_range (random, -1, 1);
      plug_quat_store (plug_quat_normalize (q), rotation);
      plug_euler_from_rotation (&track, axes, rotation, found);
      ck_assert_double_lt (radians_between (compose (axes, found), rotation), 5e-7);
      ck_assert_double_eq_tol (found[1], source[1], 0.2);
      if (middle != 90 || noise == 0)
        ck_assert_double_eq_tol (found[0], 30, 10);
    }
  }
}
END_TEST

START_TEST (a_joint_that_really_swings_past_a_pole_is_followed)
{
  static const double source[][3] = { { 0, 80, 0 }, { 40, 88.9, 40 }, { 104, 89, 104 },
    { 168, 87, 168 } };
  PlugEulerTrack track = { .noise = 0.003 };

  for (guint frame = 0; frame < G_N_ELEMENTS (source); frame++) {
    double found[3];
    float rotation[4];

    plug_quat_store (compose ("zyx", source[frame]), rotation);
    plug_euler_from_rotation (&track, "zyx", rotation, found);
    ck_assert_double_eq_tol (found[0], source[frame][0], 0.01);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_joint_that_really_swings_past_a_pole_is_followed);
  tcase_add_loop_test (
      tests, angles_follow_a_wandering_joint_through_whole_turns, 0, G_N_ELEMENTS (orders));
  tcase_add_loop_test (tests, the_middle_angle_goes_on_past_a_pole, 0, 6);
}
