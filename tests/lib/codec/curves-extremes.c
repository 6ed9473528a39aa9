/* Values at the edges of what floats hold keep the bound, and cost their neighbours little. */
#include "roundtrip.h"

#include "base/limits.h"
#include "base/wire.h"

#include <float.h>
#include <math.h>

#define N_JOINTS 10
#define MIDDLE_JOINT 4
#define ODD_FRAME 9

/* The most that a patch with four exact floats takes. */
#define PATCH_SIZE 19

static const PlugBound usual_bound = { 0.001, 0.0001 };
static const float odd_values[] = { NAN, -INFINITY, 5000, 1e6f, -1e13f, 3e38f };

static guint64
size_within_bound (PlugHeader *header, PlugBound bound, const PlugClip *clip)
{
  PlugCurvesStats stats = { 0 };
  g_autoptr (PlugClip) decoded = round_trip (header, bound, clip, &stats);

  assert_within_bound (header, bound, clip, decoded);
  return stats.bytes;
}

/* A chain of joints that turn. One also slides and stretches. */
static PlugHeader *
make_limb (int n_joints)
{
  PlugHeader *header = plug_header_new ("limb");
  PlugTransform rest = { { 0, 0.2f, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };

  plug_header_set_rate (header, 30, 1);
  for (int i = 0; i < n_joints; i++) {
    plug_header_add_node (header, "joint", i - 1, &rest);
    plug_header_add_motion (header, i, PLUG_KIND_ROTATION);
  }
  plug_header_add_motion (header, MIDDLE_JOINT, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (header, MIDDLE_JOINT, PLUG_KIND_SCALE);
  return sealed (header);
}

/* Every value wavers about its default. That leaves quaternions off unit length. */
static PlugClip *
make_wavering_clip (const PlugHeader *header, guint n_frames)
{
  PlugClip *clip = make_still_clip (header, n_frames);
  GRand *rand = g_rand_new_with_seed (1);

  for (guint frame = 0; frame < n_frames; frame++) {
    for (guint i = 0; i < header->n_values; i++)
      plug_clip_frame (clip, frame)[i] +=
          (float) (0.02 * sin (frame * 0.05 + i) + g_rand_double_range (rand, 0, 0.004));
  }
  g_rand_free (rand);
  return clip;
}

START_TEST (one_odd_value_in_a_limb_is_kept_and_costs_about_a_frame)
{
  g_autoptr (PlugHeader) header = make_limb (N_JOINTS);
  g_autoptr (PlugClip) clip = make_wavering_clip (header, 200);
  const PlugNode *joint = &header->nodes[MIDDLE_JOINT];
  const int properties[] = { joint->translation, joint->rotation, joint->scale };
  guint offset = header->properties[properties[_i]].offset;
  guint64 usual_size = size_within_bound (header, usual_bound, clip);

  for (guint i = 0; i < G_N_ELEMENTS (odd_values); i++) {
    PlugCurvesStats stats = { 0 };

    plug_clip_frame (clip, ODD_FRAME)[offset] = odd_values[i];

    g_autoptr (PlugClip) decoded = round_trip (header, usual_bound, clip, &stats);

    assert_within_bound (header, usual_bound, clip, decoded);
    ck_assert_uint_eq (plug_float_to_bits (plug_clip_frame (decoded, ODD_FRAME)[offset]),
        plug_float_to_bits (odd_values[i]));
    ck_assert_uint_le (stats.bytes, usual_size * 11 / 10 + header->n_properties * PATCH_SIZE);
  }
}
END_TEST

START_TEST (outliers_in_random_takes_keep_the_bound)
{
  static const Recipe recipe = { .n_nodes = 12,
    .n_frames = 40,
    .branching = 0.4,
    .scaling = 0.3,
    .sliding = 0.5,
    .reparenting = 0.2,
    .hinging = 0.2,
    .spoiling = 0.003 };
  GRand *rand = g_rand_new_with_seed (_i);
  g_autoptr (PlugHeader) header = make_random_header (rand, &recipe);
  g_autoptr (PlugClip) clip = make_random_clip (rand, &recipe, header);

  for (guint n_left = 1u << _i % 7; n_left > 0;) {
    const PlugProperty *property =
        &header->properties[g_rand_int_range (rand, 0, (gint32) header->n_properties)];
    guint frame = (guint) g_rand_int_range (rand, 0, (gint32) clip->n_frames);

    if (!plug_kind_is_motion (property->kind))
      continue;
    plug_clip_frame (clip, frame)[property->offset] =
        (float) pow (10, g_rand_double_range (rand, 1, 20));
    n_left--;
  }
  g_rand_free (rand);
  size_within_bound (header, usual_bound, clip);
}
END_TEST

START_TEST (one_odd_scalar_in_a_short_chunk_costs_only_itself)
{
  g_autoptr (PlugHeader) header = make_scalar_header (1);
  g_autoptr (PlugClip) clip = make_still_clip (header, 30);

  for (guint frame = 0; frame < clip->n_frames; frame++)
    clip->values[frame] = 0.3f + 0.1f * sinf ((float) (frame * frame));

  guint64 usual_size = size_within_bound (header, usual_bound, clip);

  clip->values[ODD_FRAME] = odd_values[_i];
  ck_assert_uint_le (size_within_bound (header, usual_bound, clip), usual_size + 6);
}
END_TEST

/* An empty cell in a table is NaN, and a column can be empty for a long time. */
START_TEST (a_long_run_of_nan_costs_less_than_values_would)
{
  g_autoptr (PlugHeader) header = make_scalar_header (1);
  g_autoptr (PlugClip) clip = make_wavering_clip (header, 300);
  guint64 usual_size = size_within_bound (header, usual_bound, clip);

  for (guint frame = 100; frame < 250; frame++)
    clip->values[frame] = NAN;
  ck_assert_uint_le (size_within_bound (header, usual_bound, clip), usual_size);
}
END_TEST

START_TEST (scalars_of_every_size_keep_every_tolerance)
{
  static const double tolerances[] = { 1e-300, 1e-42, 1e-9, 0.001, 0.0009765625, 7, 1e30, FLT_MAX };
  PlugBound bound = { tolerances[_i], 0 };
  g_autoptr (PlugHeader) header = make_scalar_header (4);
  g_autoptr (PlugClip) clip = make_still_clip (header, 40);
  GRand *rand = g_rand_new_with_seed (_i);

  /* Each signal straddles a power of two, where the spacing of floats doubles. */
  for (int exponent = -149; exponent < 128; exponent++) {
    double size = ldexp (1, exponent);

    for (guint frame = 0; frame < clip->n_frames; frame++) {
      float *values = plug_clip_frame (clip, frame);
      double noise = g_rand_double_range (rand, -1, 1);
      double near = fmin (bound.tolerance, size / 64);

      values[0] = (float) (size * noise);
      values[1] = (float) (size + near * (frame - 20.0) * 0.7);
      values[2] = frame % 13 == 5 ? NAN : (float) (size + near * noise * 0.99);
      values[3] = (float) (frame == ODD_FRAME ? size : noise);
    }
    size_within_bound (header, bound, clip);
  }
  g_rand_free (rand);
}
END_TEST

START_TEST (motion_keeps_tiny_and_huge_tolerances)
{
  static const double distances[] = { 1e-300, 1e-9, 3e-7, 50, FLT_MAX };
  g_autoptr (PlugHeader) header = make_limb (N_JOINTS);
  g_autoptr (PlugClip) clip = make_wavering_clip (header, 60);

  size_within_bound (header, (PlugBound){ 0, distances[_i] }, clip);
}
END_TEST

START_TEST (the_deepest_hierarchy_is_compressed_within_the_bound)
{
  g_autoptr (PlugHeader) header = make_limb (PLUG_MAX_DEPTH);
  g_autoptr (PlugClip) clip = make_wavering_clip (header, 20);

  ck_assert_uint_lt (size_within_bound (header, (PlugBound){ 0, 0.01 }, clip),
      clip->n_frames * clip->n_values * sizeof (float) / 2);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, one_odd_value_in_a_limb_is_kept_and_costs_about_a_frame, 0, 3);
  tcase_add_loop_test (tests, outliers_in_random_takes_keep_the_bound, 0, 28);
  tcase_add_loop_test (
      tests, one_odd_scalar_in_a_short_chunk_costs_only_itself, 0, G_N_ELEMENTS (odd_values));
  tcase_add_test (tests, a_long_run_of_nan_costs_less_than_values_would);
  tcase_add_loop_test (tests, scalars_of_every_size_keep_every_tolerance, 0, 8);
  tcase_add_loop_test (tests, motion_keeps_tiny_and_huge_tolerances, 0, 5);
  tcase_add_test (tests, the_deepest_hierarchy_is_compressed_within_the_bound);
}
