/* The error bound holds, whatever the skeleton and the motion. */
#include "roundtrip.h"

#include "model/space.h"

#define N_SEEDS 12

static const PlugBound usual_bound = { 0.001, 0.0001 };

static const Recipe recipes[] = {
  { .n_nodes = 25, .n_frames = 90, .branching = 0.3 },
  { .n_nodes = 150, .n_frames = 20 },
  { .n_nodes = 12, .n_frames = 60, .branching = 0.3, .scaling = 0.3, .sliding = 0.3 },
  { .n_nodes = 20, .n_frames = 60, .branching = 0.2, .sliding = 1 },
  { .n_nodes = 15, .n_frames = 60, .branching = 0.2, .root_distance = 10000 },
  { .n_nodes = 15, .n_frames = 60, .branching = 0.2, .hinging = 0.6, .sliding = 0.2 },
  { .n_nodes = 15, .n_frames = 60, .branching = 0.5, .reparenting = 0.4, .sliding = 0.4 },
  { .n_nodes = 10, .n_frames = 60, .scaling = 0.2, .sliding = 0.3, .spoiling = 0.03 },
  { .n_nodes = 10, .n_frames = 1, .scaling = 0.2, .spoiling = 0.1 },
  { .n_nodes = 10, .n_frames = 4, .branching = 0.3, .sliding = 0.5 },
  { .n_nodes = 0, .n_frames = 700, .spoiling = 0.01 },
};

START_TEST (random_takes_stay_within_the_bound)
{
  static const PlugBound bounds[] = { { 0.001, 0.0001 }, { 0.005, 0.005 }, { 0, 0 }, { 1e-7, 1e-6 },
    { 3, 0.2 }, { 0, 0.001 } };

  for (guint seed = 0; seed < N_SEEDS; seed++) {
    GRand *rand = g_rand_new_with_seed (1000 * _i + seed);
    PlugBound bound = bounds[seed % G_N_ELEMENTS (bounds)];
    g_autoptr (PlugHeader) header = make_random_header (rand, &recipes[_i]);
    g_autoptr (PlugClip) clip = make_random_clip (rand, &recipes[_i], header);
    g_autoptr (PlugClip) decoded = round_trip (header, bound, clip, NULL);
    g_autoptr (PlugClip) fast =
        round_trip_with_effort (header, bound, PLUG_EFFORT_FAST, clip, NULL);

    assert_within_bound (header, bound, clip, decoded);
    assert_within_bound (header, bound, clip, fast);
    g_rand_free (rand);
  }
}
END_TEST

static PlugClip *
assert_round_trip (PlugHeader *header, const PlugClip *clip)
{
  PlugClip *decoded = round_trip (header, usual_bound, clip, NULL);

  assert_within_bound (header, usual_bound, clip, decoded);
  return decoded;
}

START_TEST (a_small_move_under_a_large_scale_is_kept)
{
  g_autoptr (PlugHeader) header = plug_header_new ("scaled");
  PlugTransform large = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 200, 200, 200 } };

  plug_header_add_node (header, "parent", PLUG_NONE, &large);
  plug_header_add_motion (
      header, plug_header_add_node (header, "child", 0, NULL), PLUG_KIND_TRANSLATION);

  g_autoptr (PlugClip) clip = make_still_clip (sealed (header), 30);

  for (guint frame = 0; frame < 30; frame++)
    plug_clip_frame (clip, frame)[0] = 0.0005f * (float) frame / 29;

  g_autoptr (PlugClip) decoded = assert_round_trip (header, clip);

  ck_assert_double_eq_tol (200 * plug_clip_frame (decoded, 29)[0], 0.1, 0.0001);
}
END_TEST

START_TEST (a_bone_of_no_length_keeps_its_swing)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (3, 0));
  g_autoptr (PlugClip) clip = make_still_clip (header, 31);

  for (guint frame = 0; frame <= 30; frame++)
    plug_quat_store (
        plug_quat_about_axis (2, G_PI / 2 * frame / 30), plug_clip_frame (clip, frame) + 4);

  g_autoptr (PlugClip) decoded = assert_round_trip (header, clip);

  ck_assert_double_eq_tol (plug_clip_frame (decoded, 30)[6], sqrt (0.5), 0.002);
}
END_TEST

/* The joints bend in opposite pairs, so the far end of the chain keeps its direction. */
START_TEST (a_long_chain_does_not_add_up_its_errors)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (21, 0.25f));
  g_autoptr (PlugClip) clip = make_still_clip (header, 120);

  for (guint frame = 0; frame < 120; frame++) {
    for (guint node = 0; node < 20; node++) {
      guint pair = node / 2;
      double angle = 0.6 * sin (frame * 0.07 + pair) * (node % 2 ? -1 : 1);

      plug_quat_store (plug_quat_about_axis (0, angle), plug_clip_frame (clip, frame) + 4 * node);
    }
  }
  plug_clip_free (assert_round_trip (header, clip));
}
END_TEST

START_TEST (two_turns_about_a_tilted_axis_have_no_flip)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (2, 1));
  g_autoptr (PlugClip) clip = make_still_clip (header, 121);

  for (guint frame = 0; frame <= 120; frame++) {
    double sine = sin (2 * G_PI * frame / 120);

    plug_quat_store (
        (PlugQuat){ 0.48 * sine, 0.6 * sine, 0.64 * sine, cos (2 * G_PI * frame / 120) },
        plug_clip_frame (clip, frame));
  }

  g_autoptr (PlugClip) decoded = assert_round_trip (header, clip);

  for (guint frame = 0; frame <= 120; frame++)
    ck_assert_double_gt (plug_quat_dot (plug_quat_load (plug_clip_frame (clip, frame)),
                             plug_quat_load (plug_clip_frame (decoded, frame))),
        0.999);
}
END_TEST

START_TEST (no_motion_is_added_where_a_joint_has_no_channel)
{
  g_autoptr (PlugHeader) header = make_chain (3, 0.4f);

  strcpy (header->properties[1].axes, "y");
  strcpy (header->properties[2].axes, "zx");
  plug_header_add_motion (header, 2, PLUG_KIND_TRANSLATION);

  g_autoptr (PlugClip) clip = make_still_clip (sealed (header), 100);

  for (guint frame = 0; frame < 100; frame++) {
    float *values = plug_clip_frame (clip, frame);
    PlugQuat both = plug_quat_multiply (
        plug_quat_about_axis (2, frame * 0.11), plug_quat_about_axis (0, 2 * sin (frame * 0.1)));

    plug_quat_store (both, values);
    plug_quat_store (plug_quat_about_axis (1, frame * 0.2), values + 4);
    plug_quat_store (both, values + 8);
    values[12] = sinf ((float) frame);
  }

  g_autoptr (PlugClip) decoded = assert_round_trip (header, clip);

  for (guint frame = 0; frame < 100; frame++) {
    const float *values = plug_clip_frame (decoded, frame);

    ck_assert (values[4] == 0 && values[6] == 0);
    /* A turn about Z and then X has x z = y w. */
    ck_assert_double_eq_tol (values[8] * values[10], values[9] * values[11], 2e-7);
    ck_assert (values[13] == 0.4f && values[14] == 0);
  }
}
END_TEST

START_TEST (nodes_that_swap_places_come_back_exactly)
{
  g_autoptr (PlugHeader) header = make_chain (2, 0.4f);

  plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, 0, -1);
  plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, 1, 0);

  g_autoptr (PlugClip) clip = make_still_clip (sealed (header), 20);

  for (guint frame = 0; frame < 20; frame++) {
    float *values = plug_clip_frame (clip, frame);

    plug_quat_store (plug_quat_about_axis (0, frame * 0.1), values);
    values[8] = frame < 10 ? -1 : 1;
    values[9] = frame < 10 ? 0 : -1;
  }

  g_autoptr (PlugClip) decoded = round_trip (header, usual_bound, clip, NULL);

  ck_assert_mem_eq (decoded->values, clip->values, 20 * 10 * sizeof (float));
}
END_TEST

/* Plays two chunks by applying a property only in the frames where the source changed it. */
START_TEST (sparse_updates_stay_within_the_bound)
{
  static const Recipe recipe = { .n_nodes = 12, .n_frames = 80, .branching = 0.2, .sliding = 0.5 };
  GRand *rand = g_rand_new_with_seed (_i);
  g_autoptr (PlugHeader) plain = make_random_header (rand, &recipe);
  g_autoptr (PlugHeader) header = plug_header_copy (plain);

  plug_header_set_metadata (header, PLUG_KEY_SPARSE_UPDATES, "1");
  sealed (header);

  gsize frame_size = header->n_values * sizeof (float);
  g_autofree float *source = g_memdup2 (header->defaults, frame_size);
  g_autofree float *played = g_memdup2 (header->defaults, frame_size);

  for (guint chunk = 0; chunk < 2; chunk++) {
    g_autoptr (PlugClip) clip = make_random_clip (rand, &recipe, header);

    for (guint frame = 0; frame < clip->n_frames; frame++) {
      for (guint i = 0; i < header->n_properties; i++) {
        guint at = header->properties[i].offset;
        const float *last = frame > 0 ? plug_clip_frame (clip, frame - 1) : source;

        if (g_rand_double (rand) < 0.8)
          memcpy (plug_clip_frame (clip, frame) + at, last + at,
              plug_kind_width (header->properties[i].kind) * sizeof (float));
      }
    }

    g_autoptr (PlugClip) decoded = assert_round_trip (header, clip);

    for (guint frame = 0; frame < clip->n_frames; frame++) {
      for (guint i = 0; i < header->n_properties; i++) {
        guint at = header->properties[i].offset;
        gsize size = plug_kind_width (header->properties[i].kind) * sizeof (float);

        if (memcmp ((void *) (source + at), (void *) (plug_clip_frame (clip, frame) + at), size) !=
            0)
          memcpy (played + at, plug_clip_frame (decoded, frame) + at, size);
      }
      memcpy (source, plug_clip_frame (clip, frame), frame_size);
      ck_assert_double_le (measure_distance (header, source, played), usual_bound.distance);
    }
  }
  g_rand_free (rand);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, random_takes_stay_within_the_bound, 0, G_N_ELEMENTS (recipes));
  tcase_add_test (tests, a_small_move_under_a_large_scale_is_kept);
  tcase_add_test (tests, a_bone_of_no_length_keeps_its_swing);
  tcase_add_test (tests, a_long_chain_does_not_add_up_its_errors);
  tcase_add_test (tests, two_turns_about_a_tilted_axis_have_no_flip);
  tcase_add_test (tests, no_motion_is_added_where_a_joint_has_no_channel);
  tcase_add_test (tests, nodes_that_swap_places_come_back_exactly);
  tcase_add_loop_test (tests, sparse_updates_stay_within_the_bound, 0, 4);
}
