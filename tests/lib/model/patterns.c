#include "fixtures.h"
#include "model/pose.h"
#include "rig/face.h"
#include "rig/patterns/pattern.h"

#define HEAD 6
#define LEFT_FOOT 17
#define STEP 0.01 /* seconds */

START_TEST (face_names_are_in_the_order_of_the_app)
{
  ck_assert_uint_eq (g_strv_length ((GStrv) plug_face_names), 61);
  ck_assert_int_eq (plug_face_find ("jawopen"), 17);
  ck_assert_int_eq (plug_face_find ("HeadYaw"), PLUG_FACE_N_WEIGHTS);
  ck_assert_int_eq (plug_face_find ("Jaw"), -1);
  ck_assert_str_eq (
      plug_face_names[plug_face_swap_left_right (plug_face_find ("MouthLeft"))], "MouthRight");
  ck_assert_str_eq (
      plug_face_names[plug_face_swap_left_right (plug_face_find ("JawRight"))], "JawLeft");
  ck_assert_uint_eq (plug_face_swap_left_right (17), 17);
}
END_TEST

/* Ten hours in, as at the start. */
START_TEST (patterns_are_smooth_and_rotations_whole)
{
  g_autoptr (PlugPattern) pattern = plug_pattern_new (_i % 3, 20, 30, 1);
  const PlugHeader *header = plug_pattern_get_header (pattern);
  g_autofree float *frame = new_frame (header);
  g_autofree float *next = new_frame (header);
  double worst_step = 0;

  for (guint i = 0; i < 500; i++) {
    double seconds = (_i < 3 ? 0 : 36000) + i * STEP;

    plug_pattern_fill (pattern, seconds, frame);
    plug_pattern_fill (pattern, seconds + STEP, next);
    for (guint j = 0; j < header->n_values; j++)
      worst_step = isfinite (next[j]) ? fmax (worst_step, fabsf (next[j] - frame[j])) : INFINITY;
  }
  ck_assert_double_gt (worst_step, 0.001);
  ck_assert_double_lt (worst_step, 0.15);
  for (guint i = 0; i < header->n_nodes; i++) {
    PlugQuat q = plug_quat_load (frame + header->properties[header->nodes[i].rotation].offset);

    ck_assert_double_eq_tol (plug_quat_dot (q, q), 1, 1e-6);
  }
}
END_TEST

START_TEST (the_avatar_walks_without_sliding)
{
  g_autoptr (PlugPattern) pattern = plug_pattern_new (PLUG_PATTERN_AVATAR, 0, 30, 1);
  PlugHeader *header = plug_pattern_get_header (pattern);
  g_autoptr (PlugPose) pose = plug_pose_new (header);
  g_autofree float *frame = new_frame (header);
  PlugVec foot = { 0 };
  guint n_planted = 0;

  ck_assert_str_eq (header->nodes[LEFT_FOOT].name, "LeftFoot");
  for (guint i = 0; i < 1100; i++) {
    plug_pattern_fill (pattern, i * STEP, frame);
    plug_pose_update (pose, frame);
    n_planted +=
        plug_vec_length (plug_vec_subtract (pose->world[LEFT_FOOT].origin, foot)) < 0.2 * STEP;
    foot = pose->world[LEFT_FOOT].origin;
    ck_assert (foot.y > 0.07 && foot.y < 0.3);
    ck_assert_double_eq_tol (pose->world[HEAD].origin.y, 1.55, 0.05);
  }
  ck_assert_uint_gt (n_planted, 1100 / 4);
  ck_assert_double_gt (plug_vec_length (foot), 7);
}
END_TEST

START_TEST (no_two_objects_share_a_path)
{
  g_autoptr (PlugPattern) pattern = plug_pattern_new (PLUG_PATTERN_OBJECTS, 100, 30, 1);
  float first[100][7];
  float second[100][7];

  plug_pattern_fill (pattern, 0, (float *) first);
  plug_pattern_fill (pattern, 1, (float *) second);
  for (guint i = 0; i < 100; i++) {
    for (guint j = 0; j < i; j++) {
      PlugVec apart = plug_vec_subtract (plug_vec_load (first[i]), plug_vec_load (first[j]));
      PlugVec later = plug_vec_subtract (plug_vec_load (second[i]), plug_vec_load (second[j]));

      ck_assert_double_gt (plug_vec_length (plug_vec_subtract (apart, later)), 0.005);
    }
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, face_names_are_in_the_order_of_the_app);
  tcase_add_loop_test (tests, patterns_are_smooth_and_rotations_whole, 0, 6);
  tcase_add_test (tests, the_avatar_walks_without_sliding);
  tcase_add_test (tests, no_two_objects_share_a_path);
}
