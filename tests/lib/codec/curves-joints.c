/* Rotations that are coded as joints, with guides from their parents. */
#include "roundtrip.h"

#include "codec/curves/decode.h"
#include "model/space.h"

#define N_FRAMES 200
#define BONE 0.3f

static const PlugBound bound = { 0.001, 0.0001 };

/* A slow swing with a tremor, which no keys would fit. */
static PlugQuat
tremble (GRand *rand, guint frame, guint phase)
{
  PlugQuat q = PLUG_QUAT_IDENTITY;

  for (guint axis = 0; axis < 3; axis++) {
    double angle = 0.7 * sin (0.003 * (axis + 1) * frame + phase);

    q = plug_quat_multiply (
        q, plug_quat_about_axis (axis, angle + g_rand_double_range (rand, -0.01, 0.01)));
  }
  return q;
}

/* With @is_steadied, every other node swings smoothly in the world, however its parent trembles. */
static PlugClip *
make_motion (const PlugHeader *header, gboolean is_steadied)
{
  PlugClip *clip = make_still_clip (header, N_FRAMES);
  GRand *rand = g_rand_new_with_seed (1);

  for (guint frame = 0; frame < N_FRAMES; frame++) {
    PlugQuat parent = PLUG_QUAT_IDENTITY;

    for (guint node = 0; node < header->n_nodes; node++) {
      PlugQuat local = tremble (rand, frame, node);

      if (is_steadied && node % 2 == 1)
        local = plug_quat_multiply (
            plug_quat_conjugate (parent), plug_quat_about_axis (0, sin (0.005 * frame)));
      parent = plug_quat_multiply (parent, local);
      plug_quat_store (local, plug_clip_frame (clip, frame) + 4 * node);
    }
  }
  g_rand_free (rand);
  return clip;
}

static void
note_guides (const PlugStoredProperty *stored, gpointer user_data)
{
  gboolean *is_guided = user_data;

  is_guided[stored->index] = stored->is_grid && stored->grid.is_guided;
}

/* Returns whether each property has guides, or NULL if the chunk is refused. */
static gboolean *
decode (const PlugHeader *header, GBytes *chunk, PlugClip *clip)
{
  g_autoptr (PlugCurvesMemory) memory = plug_curves_memory_new ();
  g_autofree gboolean *is_guided = g_new0 (gboolean, header->n_properties);

  if (!plug_chunk_read (memory, header, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk), 0,
          clip, NULL, note_guides, is_guided, NULL))
    return NULL;
  return g_steal_pointer (&is_guided);
}

static gsize
coded_size (guint n_nodes, gboolean is_steadied, PlugEffort effort)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (n_nodes, BONE));
  g_autoptr (PlugClip) clip = make_motion (header, is_steadied);
  PlugCurvesStats stats = { 0 };
  g_autoptr (PlugClip) decoded = round_trip_with_effort (header, bound, effort, clip, &stats);

  assert_within_bound (header, bound, clip, decoded);
  return stats.bytes;
}

/* Both kinds of child tremble as much against their parents. */
START_TEST (a_joint_that_undoes_its_parent_costs_little)
{
  ck_assert_double_lt (
      coded_size (6, TRUE, PLUG_EFFORT_NORMAL), 0.8 * coded_size (6, FALSE, PLUG_EFFORT_NORMAL));
}
END_TEST

START_TEST (more_effort_gives_fewer_bytes)
{
  ck_assert_uint_lt (
      coded_size (6, TRUE, PLUG_EFFORT_NORMAL), coded_size (6, TRUE, PLUG_EFFORT_FAST));
}
END_TEST

/* Several points of the grid are within the bound, and moving among them would show as jitter. */
START_TEST (a_pose_that_is_held_stays_still)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (6, BONE));
  g_autoptr (PlugClip) clip = make_motion (header, TRUE);
  gsize frame_size = header->n_values * sizeof (float);

  for (guint frame = 101; frame < 140; frame++)
    memcpy (plug_clip_frame (clip, frame), plug_clip_frame (clip, 100), frame_size);

  g_autoptr (PlugClip) decoded = round_trip_with_effort (header, bound, _i, clip, NULL);

  for (guint frame = 101; frame < 140; frame++)
    ck_assert_mem_eq (plug_clip_frame (decoded, frame), plug_clip_frame (decoded, 100), frame_size);
}
END_TEST

/* Each angle jumps every half second, at its own time, as in stepped animation. */
START_TEST (held_poses_are_keys_under_a_coded_parent)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (6, BONE));
  g_autoptr (PlugClip) clip = make_still_clip (header, N_FRAMES);
  PlugCurvesStats stats = { 0 };

  for (guint frame = 0; frame < N_FRAMES; frame++) {
    for (guint node = 0; node < header->n_nodes; node++) {
      PlugQuat pose = PLUG_QUAT_IDENTITY;

      for (guint axis = 0; axis < 3; axis++) {
        guint key = (frame + 5 * node) / (13 + 2 * axis) + 20 * (3 * node + axis);

        pose = plug_quat_multiply (pose, plug_quat_about_axis (axis, 0.5 * sin (key * key)));
      }
      plug_quat_store (pose, plug_clip_frame (clip, frame) + 4 * node);
    }
  }

  g_autoptr (PlugClip) decoded = round_trip_with_effort (header, bound, _i, clip, &stats);

  assert_within_bound (header, bound, clip, decoded);
  ck_assert_uint_ge (stats.counts[PLUG_CHOICE_LINEAR], 5);
}
END_TEST

START_TEST (a_cut_keeps_every_bit_and_shrinks)
{
  static const guint spans[][2] = { { 0, 120 }, { 37, 150 }, { 199, 200 }, { 50, 53 } };
  guint first = spans[_i][0];
  guint n_frames = spans[_i][1] - first;
  g_autoptr (PlugHeader) header = sealed (make_chain (6, BONE));
  g_autoptr (PlugClip) clip = make_motion (header, TRUE);
  g_autoptr (GBytes) chunk = plug_curves_encode (header, bound, clip, NULL);
  g_autofree gboolean *is_guided = decode (header, chunk, clip);
  g_autoptr (PlugClip) part = plug_clip_new (header->n_values);
  g_autoptr (GBytes) cut = NULL;

  ck_assert (is_guided != NULL && is_guided[1]);
  ck_assert (plug_curves_cut (header, chunk, 0, clip->times[first],
      clip->times[first + n_frames - 1] + 1000000, part, &cut, NULL));

  g_autofree gboolean *is_still_guided = decode (header, cut, part);

  ck_assert_ptr_nonnull (is_still_guided);
  ck_assert_uint_eq (part->n_frames, n_frames);
  ck_assert_mem_eq (
      part->values, plug_clip_frame (clip, first), n_frames * header->n_values * sizeof (float));
  ck_assert_uint_lt (g_bytes_get_size (cut), g_bytes_get_size (chunk) * 2 / 3);
}
END_TEST

START_TEST (guides_end_at_64_ancestors)
{
  g_autoptr (PlugHeader) header = sealed (make_chain (68, 0.02f));
  g_autoptr (PlugClip) clip = make_motion (header, TRUE);
  g_autoptr (PlugClip) decoded = plug_clip_new (header->n_values);
  g_autoptr (GBytes) chunk = plug_curves_encode (header, bound, clip, NULL);
  g_autofree gboolean *is_guided = decode (header, chunk, decoded);

  ck_assert_ptr_nonnull (is_guided);
  ck_assert (is_guided[63]);
  for (guint node = 64; node < header->n_nodes; node++)
    ck_assert (!is_guided[node]);
  assert_within_bound (header, bound, clip, decoded);
}
END_TEST

/* A chain of @n_nodes, of which those in @moving turn, in that order. */
static PlugHeader *
make_other_chain (int n_nodes, const int *moving, guint n_moving)
{
  PlugHeader *header = plug_header_new ("other");

  for (int i = 0; i < n_nodes; i++)
    plug_header_add_node (header, "link", i - 1, NULL);
  for (guint i = 0; i < n_moving; i++)
    plug_header_add_motion (header, moving[i], PLUG_KIND_ROTATION);
  plug_header_set_rate (header, 30, 1);
  return sealed (header);
}

/* The same bytes are read under headers in which the second joint is too deep, and in which its
 * parent comes after it. */
START_TEST (guides_that_cannot_be_found_are_refused)
{
  static const int moving[][3] = { { 0, 1, 2 }, { 0, 64, 65 }, { 0, 2, 1 } };
  g_autoptr (PlugHeader) header = make_other_chain (3, moving[0], 3);
  g_autoptr (PlugHeader) other = make_other_chain (66, moving[_i], 3);
  g_autoptr (PlugClip) clip = make_motion (header, TRUE);
  g_autoptr (GBytes) chunk = plug_curves_encode (header, bound, clip, NULL);
  g_autofree gboolean *is_guided = decode (other, chunk, clip);

  ck_assert (_i == 0 ? is_guided != NULL && is_guided[1] : is_guided == NULL);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_joint_that_undoes_its_parent_costs_little);
  tcase_add_test (tests, more_effort_gives_fewer_bytes);
  tcase_add_loop_test (
      tests, a_pose_that_is_held_stays_still, PLUG_EFFORT_NORMAL, PLUG_EFFORT_FAST + 1);
  tcase_add_loop_test (
      tests, held_poses_are_keys_under_a_coded_parent, PLUG_EFFORT_NORMAL, PLUG_EFFORT_FAST + 1);
  tcase_add_loop_test (tests, a_cut_keeps_every_bit_and_shrinks, 0, 4);
  tcase_add_test (tests, guides_end_at_64_ancestors);
  tcase_add_loop_test (tests, guides_that_cannot_be_found_are_refused, 0, 3);
}
