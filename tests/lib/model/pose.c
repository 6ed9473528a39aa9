/* Space, poses, interpolation and differences, against values worked out by trigonometry. */
#include "fixtures.h"
#include "model/difference.h"
#include "model/frame.h"

#include <string.h>

#define X 0
#define Y 1
#define Z 2
#define DEGREES (G_PI / 180)

#define assert_vec(v, ex, ey, ez) \
  ck_assert_msg (plug_vec_length (plug_vec_subtract (v, (PlugVec){ ex, ey, ez })) < 1e-6, \
      "%s is (%g, %g, %g)", #v, (v).x, (v).y, (v).z)

static void
set_turn (float *values, guint axis, double degrees)
{
  memset (values, 0, 4 * sizeof (float));
  values[axis] = (float) sin (degrees * DEGREES / 2);
  values[3] = (float) cos (degrees * DEGREES / 2);
}

static PlugHeader *
new_arm (void)
{
  PlugHeader *header = plug_header_new (NULL);

  add_joint (header, "Shoulder", PLUG_NONE, 0, "trs");
  add_joint (header, "Elbow", 0, 1, "r");
  add_joint (header, "Hand", 1, 2, "tp");
  plug_header_add_value (header, "grip", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "tool", PLUG_KIND_DISCRETE, PLUG_NONE, 0);
  return sealed (header);
}

START_TEST (rotations_are_right_handed)
{
  PlugQuat about_x = plug_quat_about_axis (X, 90 * DEGREES);
  PlugQuat about_z = plug_quat_about_axis (Z, 90 * DEGREES);

  assert_vec (plug_quat_rotate (about_z, (PlugVec){ 1, 0, 0 }), 0, 1, 0);
  assert_vec (plug_quat_rotate (about_x, (PlugVec){ 0, 1, 0 }), 0, 0, 1);
  assert_vec (
      plug_quat_rotate (plug_quat_multiply (about_x, about_z), (PlugVec){ 1, 0, 0 }), 0, 0, 1);
  assert_vec (plug_quat_rotate (plug_quat_conjugate (about_z), (PlugVec){ 1, 0, 0 }), 0, -1, 0);
}
END_TEST

START_TEST (a_transform_comes_back_from_its_affine)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < 1000; i++) {
    PlugTransform transform;

    for (guint j = 0; j < 3; j++) {
      transform.translation[j] = (float) g_rand_double_range (random, -9, 9);
      transform.rotation[j] = (float) g_rand_double_range (random, -1, 1);
      transform.scale[j] = (float) g_rand_double_range (random, -2, 2);
    }
    /* Half turns and flat scales are the hard cases. */
    transform.rotation[3] = i % 3 == 0 ? 0 : (float) g_rand_double_range (random, -1, 1);
    if (i % 5 == 0)
      transform.scale[i % 3] = 0;

    PlugAffine affine = plug_affine_from_transform (&transform);
    PlugTransform back = plug_affine_to_transform (&affine);
    PlugAffine again = plug_affine_from_transform (&back);

    for (guint j = 0; j < 3; j++) {
      assert_vec (again.axis[j], affine.axis[j].x, affine.axis[j].y, affine.axis[j].z);
      ck_assert_float_eq (back.translation[j], transform.translation[j]);
    }
  }
}
END_TEST

START_TEST (mirroring_commutes_with_turning)
{
  float rotation[] = { 0.5f, -0.1f, 0.7f, 0.5f };
  float point[] = { 1, 2, 3 };
  PlugVec turned = plug_quat_rotate (plug_quat_load (rotation), plug_vec_load (point));

  plug_mirror_x (PLUG_KIND_ROTATION, rotation);
  plug_mirror_x (PLUG_KIND_TRANSLATION, point);
  assert_vec (plug_quat_rotate (plug_quat_load (rotation), plug_vec_load (point)), -turned.x,
      turned.y, turned.z);
}
END_TEST

START_TEST (a_pose_follows_the_hierarchy)
{
  g_autoptr (PlugHeader) header = new_arm ();
  g_autoptr (PlugPose) pose = plug_pose_new (header);
  g_autofree float *frame = new_frame (header);

  values_of (header, frame, "Shoulder.translation")[Z] = 5;
  set_turn (values_of (header, frame, "Shoulder.rotation"), Z, 30);
  set_turn (values_of (header, frame, "Elbow.rotation"), Z, 60);
  plug_pose_update (pose, frame);
  assert_vec (pose->world[1].origin, -0.5, sqrt (0.75), 5);
  assert_vec (pose->world[2].origin, -2.5, sqrt (0.75), 5);

  /* Scale comes ahead of rotation, and what is not finite spoils nothing else. */
  set_turn (values_of (header, frame, "Shoulder.rotation"), Z, 90);
  values_of (header, frame, "Shoulder.scale")[Y] = 3;
  values_of (header, frame, "Elbow.rotation")[X] = NAN;
  plug_pose_update (pose, frame);
  assert_vec (pose->world[2].origin, -9, 0, 5);

  *values_of (header, frame, "Hand.parent") = -1;
  plug_pose_update (pose, frame);
  assert_vec (pose->world[2].origin, 0, 2, 0);
}
END_TEST

START_TEST (any_moving_parents_give_a_forest)
{
  enum {
    N_NODES = 8
  };
  static const float odd_values[] = { -1, -7, NAN, INFINITY, N_NODES, 1e30f };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (PlugHeader) header = plug_header_new (NULL);
  float frame[N_NODES];

  for (guint i = 0; i < N_NODES; i++)
    add_joint (header, "", PLUG_NONE, 1, "p");

  g_autoptr (PlugPose) pose = plug_pose_new (sealed (header));

  for (guint round = 0; round < 500; round++) {
    for (guint i = 0; i < N_NODES; i++)
      frame[i] = (float) g_rand_int_range (random, 0, N_NODES);
    frame[round % N_NODES] = odd_values[round % G_N_ELEMENTS (odd_values)];
    plug_pose_update (pose, frame);

    for (int i = 0; i < N_NODES; i++) {
      int wanted = plug_frame_get_parent (header, frame, i);
      int top = wanted;
      int depth = 0;

      for (int node = i; node != PLUG_NONE; node = pose->parents[node])
        ck_assert_int_le (++depth, N_NODES);
      ck_assert (pose->world[i].origin.y == depth);

      /* A node loses its parent only if that would close a cycle. */
      while (top != PLUG_NONE && pose->parents[top] != PLUG_NONE)
        top = pose->parents[top];
      ck_assert (pose->parents[i] == wanted || top == i);
    }
  }
}
END_TEST

START_TEST (interpolation_suits_each_kind)
{
  g_autoptr (PlugHeader) header = new_arm ();
  g_autofree float *a = new_frame (header);
  g_autofree float *b = new_frame (header);
  g_autofree float *out = new_frame (header);
  float expected[4];

  set_turn (values_of (header, a, "Elbow.rotation"), Y, 150);
  set_turn (values_of (header, b, "Elbow.rotation"), Y, -130);
  *values_of (header, b, "grip") = 2;
  *values_of (header, b, "tool") = 2;
  *values_of (header, b, "Shoulder.scale") = 5;
  *values_of (header, b, "Shoulder.translation") = NAN;
  *values_of (header, b, "Hand.translation") = 8;
  *values_of (header, b, "Hand.parent") = 0;

  plug_frame_interpolate (header, a, b, 0.25, out);
  set_turn (expected, Y, 170);
  for (guint i = 0; i < 4; i++)
    ck_assert_float_eq_tol (values_of (header, out, "Elbow.rotation")[i], expected[i], 1e-6);
  ck_assert_float_eq (*values_of (header, out, "grip"), 0.5);
  ck_assert_float_eq (*values_of (header, out, "Shoulder.scale"), 2);
  ck_assert_float_eq (*values_of (header, out, "tool"), 0);
  ck_assert_float_eq (*values_of (header, out, "Shoulder.translation"), 0);
  ck_assert_float_eq (*values_of (header, out, "Hand.translation"), 0);

  plug_frame_interpolate (header, a, b, 0.25, a);
  ck_assert_mem_eq (a, out, header->n_values * sizeof (float));
  plug_frame_interpolate (header, a, b, 1, out);
  ck_assert_mem_eq (b, out, header->n_values * sizeof (float));
}
END_TEST

static PlugDifference
difference_from_rest (PlugHeader *header, const float *frame)
{
  g_autoptr (PlugPose) original = plug_pose_new (header);
  g_autoptr (PlugPose) other = plug_pose_new (header);

  return plug_frame_difference (original, header->defaults, other, frame);
}

START_TEST (distance_is_measured_in_the_world)
{
  g_autoptr (PlugHeader) header = new_arm ();
  g_autofree float *frame = new_frame (header);
  float *elbow = values_of (header, frame, "Elbow.rotation");

  /* A swing of 60 degrees has a chord of one radius, out to the point beyond the hand. */
  set_turn (elbow, Z, 60);
  ck_assert_double_eq_tol (difference_from_rest (header, frame).distance, 2.03, 1e-6);
  ck_assert_int_eq (difference_from_rest (header, frame).node, 2);

  /* A twist moves no origin. */
  set_turn (elbow, Y, 60);
  ck_assert_double_eq_tol (difference_from_rest (header, frame).distance, 0.03, 1e-6);

  set_turn (elbow, Y, 360);
  ck_assert_double_eq_tol (difference_from_rest (header, frame).distance, 0, 1e-9);
}
END_TEST

START_TEST (values_differ_by_kind)
{
  g_autoptr (PlugHeader) header = new_arm ();
  g_autofree float *frame = new_frame (header);

  *values_of (header, frame, "grip") = -0.25f;
  ck_assert_double_eq (difference_from_rest (header, frame).scalar, 0.25);
  ck_assert_str_eq (header->properties[difference_from_rest (header, frame).property].name, "grip");
  *values_of (header, frame, "grip") = NAN;
  ck_assert_double_infinite (difference_from_rest (header, frame).scalar);
  *values_of (header, frame, "grip") = 0;
  *values_of (header, frame, "tool") = 1e-9f;
  ck_assert_double_infinite (difference_from_rest (header, frame).scalar);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, rotations_are_right_handed);
  tcase_add_test (tests, a_transform_comes_back_from_its_affine);
  tcase_add_test (tests, mirroring_commutes_with_turning);
  tcase_add_test (tests, a_pose_follows_the_hierarchy);
  tcase_add_test (tests, any_moving_parents_give_a_forest);
  tcase_add_test (tests, interpolation_suits_each_kind);
  tcase_add_test (tests, distance_is_measured_in_the_world);
  tcase_add_test (tests, values_differ_by_kind);
}
