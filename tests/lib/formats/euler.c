#include "formats/bvh/euler.h"

#include "../suite.h"
#include "formats/bvh/euler-batch.h"

#include <float.h>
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

static void
find_angles (PlugEulerBatch *batch, const PlugEulerJoint *joint, double noise,
    const float rotation[4], double degrees[3])
{
  plug_euler_joint_set_rotation (joint, rotation);
  plug_euler_batch_to_angles (batch, noise);
  for (guint n = 0; n < 3; n++)
    degrees[n] = *plug_euler_joint_angle (joint, n);
}

START_TEST (angles_follow_a_wandering_joint_through_whole_turns)
{
  const char *axes = orders[_i];
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autoptr (PlugEulerBatch) batch = plug_euler_batch_new (1);
  PlugEulerJoint joint = plug_euler_batch_add (batch, axes);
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

    find_angles (batch, &joint, 0, rotation, found);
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
    g_autoptr (PlugEulerBatch) batch = plug_euler_batch_new (1);
    PlugEulerJoint joint = plug_euler_batch_add (batch, axes);

    for (int middle = 88; middle <= 92; middle++) {
      double source[3] = { 30, trial % 2 ? middle : -middle, 20 };
      PlugQuat q = compose (axes, source);
      double found[3];
      float rotation[4];

      q.x += noise * g_rand_double_range (random, -1, 1);
      q.y += noise * g_rand_double_range (random, -1, 1);
      q.z += noise * g_rand_double_range (random, -1, 1);
      plug_quat_store (plug_quat_normalize (q), rotation);
      find_angles (batch, &joint, 4 * noise, rotation, found);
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
  g_autoptr (PlugEulerBatch) batch = plug_euler_batch_new (1);
  PlugEulerJoint joint = plug_euler_batch_add (batch, "zyx");

  for (guint frame = 0; frame < G_N_ELEMENTS (source); frame++) {
    double found[3];
    float rotation[4];

    plug_quat_store (compose ("zyx", source[frame]), rotation);
    find_angles (batch, &joint, 0.003, rotation, found);
    ck_assert_double_eq_tol (found[0], source[frame][0], 0.01);
  }
}
END_TEST

static PlugEulerBatch *
batch_of_all_orders (PlugEulerJoint *joints)
{
  PlugEulerBatch *batch = plug_euler_batch_new (G_N_ELEMENTS (orders));

  for (guint i = 0; i < G_N_ELEMENTS (orders); i++)
    joints[i] = plug_euler_batch_add (batch, orders[i]);
  return batch;
}

/* plug_euler_to_rotation() uses sin() and cos(). */
START_TEST (a_batch_gives_the_rotations_of_the_c_library)
{
  static const double special[] = { 0, -0.0, 90, -180, 360, 1e-30, 1e8, -3e38, INFINITY, NAN };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlugEulerJoint joints[G_N_ELEMENTS (orders)];
  g_autoptr (PlugEulerBatch) batch = batch_of_all_orders (joints);

  for (guint trial = 0; trial < 3000; trial++) {
    double degrees[3];

    for (guint n = 0; n < 3; n++) {
      degrees[n] = g_rand_boolean (random)
          ? special[g_rand_int_range (random, 0, G_N_ELEMENTS (special))]
          : g_rand_double_range (random, -1, 1) * pow (10, trial % 12);
      for (guint i = 0; i < G_N_ELEMENTS (orders); i++)
        *plug_euler_joint_angle (&joints[i], n) = n < joints[i].n_axes ? degrees[n] : 0;
    }
    plug_euler_batch_to_rotations (batch);
    for (guint i = 0; i < G_N_ELEMENTS (orders); i++) {
      float wanted[4], found[4];

      plug_euler_to_rotation (orders[i], degrees, wanted);
      plug_euler_joint_get_rotation (&joints[i], found);
      for (guint n = 0; n < 4; n++) {
        if (isnan (wanted[n])
                ? !isnan (found[n])
                : !(fabsf (found[n] - wanted[n]) <= 1e-15 + fabsf (wanted[n]) * FLT_EPSILON))
          ck_abort_msg ("%s of %g %g %g has %.9g, not %.9g", orders[i], degrees[0], degrees[1],
              degrees[2], found[n], wanted[n]);
      }
    }
  }
}
END_TEST

START_TEST (round_angles_come_back_round)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlugEulerJoint joints[G_N_ELEMENTS (orders)];
  g_autoptr (PlugEulerBatch) batch = batch_of_all_orders (joints);

  for (guint trial = 0; trial < 500; trial++) {
    double degrees[3];

    for (guint n = 0; n < 3; n++) {
      degrees[n] = g_rand_int_range (random, -400000, 400000) / 1e4;
      for (guint i = 0; i < G_N_ELEMENTS (orders); i++)
        *plug_euler_joint_angle (&joints[i], n) = n < joints[i].n_axes ? degrees[n] : 0;
    }
    plug_euler_batch_to_rotations (batch);
    plug_euler_batch_to_angles (batch, 0);
    for (guint i = 0; i < G_N_ELEMENTS (orders); i++) {
      for (guint n = 0; n < joints[i].n_axes; n++)
        ck_assert (*plug_euler_joint_angle (&joints[i], n) == degrees[n]);
    }
  }
}
END_TEST

START_TEST (a_joint_is_followed_across_a_rotation_that_is_not_finite)
{
  g_autoptr (PlugEulerBatch) batch = plug_euler_batch_new (1);
  PlugEulerJoint joint = plug_euler_batch_add (batch, orders[_i]);
  double found[3];

  plug_euler_joint_set_anchor (&joint, (const double[3]){ 700 });
  find_angles (batch, &joint, 0, (const float[4]){ 0, 0, 0, 1 }, found);
  plug_euler_joint_set_anchor (&joint, NULL);
  find_angles (batch, &joint, 0, (const float[4]){ 0, INFINITY, 0, 1 }, found);
  ck_assert_double_nan (found[0]);
  find_angles (batch, &joint, 0, (const float[4]){ 0 }, found);
  ck_assert_double_eq (found[0], 720);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_batch_gives_the_rotations_of_the_c_library);
  tcase_add_test (tests, round_angles_come_back_round);
  tcase_add_loop_test (
      tests, a_joint_is_followed_across_a_rotation_that_is_not_finite, 0, G_N_ELEMENTS (orders));
  tcase_add_test (tests, a_joint_that_really_swings_past_a_pole_is_followed);
  tcase_add_loop_test (
      tests, angles_follow_a_wandering_joint_through_whole_turns, 0, G_N_ELEMENTS (orders));
  tcase_add_loop_test (tests, the_middle_angle_goes_on_past_a_pole, 0, 6);
}
