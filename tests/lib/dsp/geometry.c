#include "check-dsp.h"
#include "codec/curves/geometry-dsp.h"
#include "model/difference.h"

#define MOST_BLOCKS (MOST_FRAMES / PLUG_BLOCK_FRAMES)

/* The size of the errors that a part is left with, in metres and radians. */
#define MISS 1e-3

static const PlugKind kinds[] = { PLUG_KIND_TRANSLATION, PLUG_KIND_ROTATION, PLUG_KIND_SCALE };

/* A part whose @values take @reached to near @original. The padding is filled too. */
typedef struct {
  guint n_frames;
  gboolean is_wild;
  guint width;
  PlugAffineBlock reached[MOST_BLOCKS];
  PlugAffineBlock original[MOST_BLOCKS];
  float values[4 * MOST_FRAMES];
  PlugVec turns[MOST_FRAMES]; /* how far off each frame is, in the node's own axes */
  PlugVec shifts[MOST_FRAMES];
  PlugProbes probes;
  PlugPartGeometry part;
} Scene;

static void
set_affine (PlugAffineBlock *blocks, guint frame, PlugAffine affine)
{
  double numbers[12];

  memcpy (numbers, &affine, sizeof numbers);
  for (guint i = 0; i < 12; i++)
    blocks[frame / PLUG_BLOCK_FRAMES].numbers[i][frame % PLUG_BLOCK_FRAMES] = numbers[i];
}

static PlugAffine
draw_affine (GRand *random)
{
  PlugAffine affine = plug_affine_from_quat (draw_quat (random));

  for (guint i = 0; i < 3; i++)
    affine.axis[i] = plug_vec_scale (affine.axis[i], g_rand_double_range (random, 0.5, 2));
  affine.origin = draw_vec (random, 3);
  return affine;
}

static PlugQuat
small_turn (PlugVec turn)
{
  return plug_quat_about (plug_vec_normalize (turn), plug_vec_length (turn));
}

/* What a pose makes of @value under the parent at @frame. */
static PlugAffine
move (const Scene *scene, guint frame, const float *value)
{
  PlugKind kind = scene->part.kind;
  PlugTransform transform = PLUG_TRANSFORM_IDENTITY;
  float *parts[] = { transform.translation, transform.rotation, transform.scale };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (kinds[i] == kind)
      memcpy (parts[i], value, scene->width * sizeof (float));
  }

  PlugAffine parent = plug_affine_block_get (scene->reached, frame);
  PlugAffine local = plug_affine_from_transform (&transform);

  return plug_affine_multiply (&parent, &local);
}

/* Makes some transforms flat, and puts wild numbers in others. */
static void
spoil (GRand *random, PlugAffineBlock *blocks)
{
  for (guint frame = 0; frame < MOST_FRAMES; frame++) {
    PlugAffine affine = plug_affine_block_get (blocks, frame);
    int kind = g_rand_int_range (random, 0, 8);
    double numbers[12];

    fill_doubles (random, numbers, 12, 2, TRUE);
    if (kind == 0)
      memcpy (&affine, numbers, sizeof affine);
    else if (kind == 1)
      affine.axis[frame % 3] = (PlugVec){ 0, 0, 0 };
    set_affine (blocks, frame, affine);
  }
}

static Scene *
make_scene (GRand *random, int seed, PlugKind kind)
{
  Scene *scene = g_new0 (Scene, 1);

  scene->n_frames = count_frames (seed);
  scene->is_wild = seed % 2;
  scene->width = plug_kind_width (kind);
  scene->part = (PlugPartGeometry){ kind, scene->reached, scene->original, &scene->probes };
  fill_floats (random, scene->values, G_N_ELEMENTS (scene->values), 2, scene->is_wild);
  /* As a rotation, this is no rotation at all. */
  if (scene->is_wild)
    memset (scene->values + 4, 0, 4 * sizeof (float));

  for (guint frame = 0; frame < MOST_FRAMES; frame++) {
    scene->turns[frame] = draw_vec (random, MISS);
    scene->shifts[frame] = draw_vec (random, MISS);
    set_affine (scene->reached, frame, draw_affine (random));

    PlugAffine moved = move (scene, frame, scene->values + frame * scene->width);
    PlugAffine miss = plug_affine_from_quat (small_turn (scene->turns[frame]));

    miss.origin = scene->shifts[frame];
    set_affine (scene->original, frame, plug_affine_multiply (&moved, &miss));
  }
  if (scene->is_wild) {
    spoil (random, scene->reached);
    spoil (random, scene->original);
  }

  scene->probes.n_probes = seed % 7 == 0 ? PLUG_MAX_PROBES : (guint) seed % 5;
  for (guint i = 0; i < scene->probes.n_probes; i++) {
    scene->probes.probes[i].centre = draw_vec (random, 0.5);
    scene->probes.probes[i].radius = i % 2 * 0.3;
    scene->probes.probes[i].limit = g_rand_double_range (random, 1.5, 3) * MISS;
  }
  return scene;
}

static void
assert_same_blocks (const PlugAffineBlock *reference, const PlugAffineBlock *simd)
{
  for (guint block = 0; block < MOST_BLOCKS; block++) {
    for (guint i = 0; i < 12; i++)
      assert_same_doubles (reference[block].numbers[i], simd[block].numbers[i], PLUG_BLOCK_FRAMES);
  }
}

static void
assert_applied (const Scene *scene, const PlugAffineBlock *blocks, guint stride)
{
  for (guint frame = 0; frame < scene->n_frames; frame++) {
    PlugAffine found = plug_affine_block_get (blocks, frame);
    PlugAffine expected = move (scene, frame, scene->values + frame * stride);

    for (guint i = 0; i < 3; i++)
      assert_near_vec (found.axis[i], expected.axis[i], 1e-14 * plug_vec_length (expected.axis[i]));
    assert_near_vec (found.origin, expected.origin, 1e-14 * plug_vec_length (expected.origin));
  }
}

START_TEST (apply_does_as_a_pose_does)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, kinds[_i % 3]);
  gboolean has_wild_parents = _i % 4 == 1;

  for (guint frame = 0; frame < MOST_FRAMES && !has_wild_parents; frame++)
    set_affine (scene->reached, frame, draw_affine (random));
  for (guint stride = 0; stride <= 4; stride = MAX (stride + 1, scene->width)) {
    PlugAffineBlock out[2][MOST_BLOCKS];

    for (guint build = 0; build < 2; build++) {
      memcpy (out[build], _i % 5 < 2 ? scene->reached : scene->original, sizeof out[build]);
      builds[build]->apply (out[build], _i % 5 < 2 ? out[build] : scene->reached, scene->part.kind,
          scene->values, stride, scene->n_frames);
    }
    assert_same_blocks (out[0], out[1]);
    if (!has_wild_parents)
      assert_applied (scene, out[0], stride);
  }
}
END_TEST

START_TEST (corrected_translations_reach_the_original)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, PLUG_KIND_TRANSLATION);
  float wanted[2][3 * MOST_FRAMES] = { 0 };

  /* Nothing can be corrected under a flat parent. */
  set_affine (scene->reached, 0, (PlugAffine){ .axis = { { 1, 0, 0 }, { 0, 1, 0 } } });
  for (guint build = 0; build < 2; build++)
    builds[build]->correct_translations (
        &scene->part, scene->values, wanted[build], scene->n_frames);
  assert_same_floats (wanted[0], wanted[1], G_N_ELEMENTS (wanted[0]));
  if (scene->is_wild || scene->n_frames == 0)
    return;

  assert_same_floats (scene->values, wanted[0], 3);
  for (guint frame = 1; frame < scene->n_frames; frame++)
    assert_near_vec (move (scene, frame, wanted[0] + 3 * frame).origin,
        plug_affine_block_get (scene->original, frame).origin, 1e-6);
}
END_TEST

/* For a point near each axis, all of one weight. */
static PlugCorrector
draw_corrector (GRand *random)
{
  const PlugAffine identity = PLUG_AFFINE_IDENTITY;
  PlugCorrector corrector = { 0 };
  PlugAffine inertia = { 0 };

  for (guint point = 0; point < 3; point++) {
    PlugVec p = plug_vec_add (identity.axis[point], draw_vec (random, 0.4));

    corrector.centre = plug_vec_add (corrector.centre, p);
    for (guint i = 0; i < 3; i++) {
      corrector.moments.axis[i] = plug_vec_add (
          corrector.moments.axis[i], plug_vec_scale (p, plug_vec_dot (p, identity.axis[i])));
      inertia.axis[i] =
          plug_vec_add (inertia.axis[i], plug_vec_cross (p, plug_vec_cross (identity.axis[i], p)));
    }
  }
  corrector.inverse_inertia = plug_affine_invert (&inertia);
  return corrector;
}

/* The first frame of some block. */
static guint
draw_first (GRand *random, const Scene *scene)
{
  return (guint) g_rand_int_range (random, 0, (gint32) scene->n_frames / 8 + 1) * PLUG_BLOCK_FRAMES;
}

/* A vector routine may go on to the end of the block, so only real frames are compared. */
START_TEST (corrected_rotations_undo_a_small_turn)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, PLUG_KIND_ROTATION);
  PlugCorrector corrector = draw_corrector (random);
  double strength = _i % 3 / 2.0;
  guint first = draw_first (random, scene);
  float wanted[2][4 * MOST_FRAMES] = { 0 };

  for (guint build = 0; build < 2; build++)
    builds[build]->correct_rotations (
        &scene->part, &corrector, strength, scene->values, wanted[build], first, scene->n_frames);
  assert_same_floats (wanted[0], wanted[1], 4 * (scene->n_frames - first));

  for (guint frame = first; frame < scene->n_frames && !scene->is_wild; frame++) {
    PlugVec for_origin = plug_affine_turn (
        &corrector.inverse_inertia, plug_vec_cross (corrector.centre, scene->shifts[frame]));
    PlugVec turn = plug_vec_add (scene->turns[frame], plug_vec_scale (for_origin, strength));
    PlugQuat source = plug_quat_normalize (plug_quat_load (scene->values + 4 * frame));

    assert_near_quat (plug_quat_load (wanted[0] + 4 * (frame - first)),
        plug_quat_multiply (source, small_turn (turn)), 2 * MISS * MISS);
  }
}
END_TEST

START_TEST (check_accepts_frames_whose_probes_are_within_limits)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, kinds[_i % 3]);
  guint first = draw_first (random, scene);
  guint8 is_accepted[2][MOST_FRAMES];

  memset (is_accepted, 2, sizeof is_accepted);
  for (guint build = 0; build < 2; build++)
    builds[build]->check (&scene->part, scene->values, is_accepted[build], first, scene->n_frames);
  ck_assert_mem_eq (is_accepted[0], is_accepted[1], scene->n_frames);

  for (guint frame = 0; frame < scene->n_frames; frame++) {
    PlugAffine original = plug_affine_block_get (scene->original, frame);
    PlugAffine decoded = move (scene, frame, scene->values + frame * scene->width);
    PlugPoseError error = plug_pose_error (&original, &decoded);
    gboolean is_within = TRUE;

    for (guint i = 0; i < scene->probes.n_probes; i++)
      is_within &=
          plug_probe_error (&scene->probes.probes[i], &error) <= scene->probes.probes[i].limit;
    assert_that (is_accepted[0][frame] == (frame < first ? 2 : is_within));
  }
}
END_TEST

START_TEST (misses_are_in_the_axes_of_the_grid)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, PLUG_KIND_ROTATION);
  guint n_probes = scene->probes.n_probes;
  g_auto (PlugRows) misses = plug_rows_new (3 * n_probes + 1, scene->n_frames);
  g_auto (PlugRows) simd_misses = plug_rows_new (3 * n_probes + 1, scene->n_frames);
  PlugQuat inner = draw_quat (random);

  for (guint build = 0; build < 2; build++)
    builds[build]->find_misses (
        &scene->part, scene->values, inner, build ? simd_misses : misses, scene->n_frames);
  assert_same_rows (misses, simd_misses, 3 * n_probes + 1);

  for (guint frame = 0; frame < scene->n_frames && !scene->is_wild; frame++) {
    PlugAffine moved = move (scene, frame, scene->values + 4 * frame);
    double scale = 0;

    for (guint i = 0; i < n_probes; i++) {
      PlugVec centre = scene->probes.probes[i].centre;
      PlugVec original = plug_vec_add (
          plug_quat_rotate (small_turn (scene->turns[frame]), centre), scene->shifts[frame]);
      PlugVec found = { plug_row (misses, 3 * i)[frame], plug_row (misses, 3 * i + 1)[frame],
        plug_row (misses, 3 * i + 2)[frame] };

      assert_near_vec (plug_quat_rotate (inner, found), plug_vec_subtract (centre, original), 1e-9);
    }
    for (guint i = 0; i < 3; i++)
      scale = fmax (scale, plug_vec_length (moved.axis[i]));
    assert_near (plug_row (misses, 3 * n_probes)[frame], scale * scale, 1e-6);
  }
}
END_TEST

START_TEST (is_within_agrees_with_the_distance_of_nodes)
{
  const PlugGeometryDsp *builds[] = DSP_BUILDS (plug_geometry_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_autofree Scene *scene = make_scene (random, _i, PLUG_KIND_SCALE);
  const PlugHeader header = { .was_z_up = _i % 4 < 2 };
  PlugAffineBlock decoded[MOST_BLOCKS];

  /* Each frame in turn is the only one that is off. Those in the padding must not count. */
  for (guint off = 0; off < plug_pad_to_lanes (scene->n_frames); off++) {
    PlugAffine original = plug_affine_block_get (scene->original, off);
    PlugAffine moved = move (scene, off, scene->values + 3 * off);
    double distance = plug_node_distance (&header, &original, &moved);
    PlugAffineBlock originals[MOST_BLOCKS] = { 0 };

    memset (decoded, 0, sizeof decoded);
    set_affine (originals, off, original);
    set_affine (decoded, off, moved);
    for (int side = -1; side <= 1; side += 2) {
      double tolerance = isfinite (distance) ? distance * (1 + side * 1e-9) : 1;

      for (guint build = 0; build < 2; build++)
        assert_that (builds[build]->is_within (originals, decoded, header.was_z_up, tolerance,
                         scene->n_frames) == (off >= scene->n_frames || distance <= tolerance));
    }
  }
  for (guint build = 0; build < 2; build++)
    ck_assert (builds[build]->is_within (scene->original, scene->reached, FALSE, 0, 0));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, apply_does_as_a_pose_does, 0, N_SEEDS);
  tcase_add_loop_test (tests, corrected_translations_reach_the_original, 0, N_SEEDS);
  tcase_add_loop_test (tests, corrected_rotations_undo_a_small_turn, 0, N_SEEDS);
  tcase_add_loop_test (tests, check_accepts_frames_whose_probes_are_within_limits, 0, N_SEEDS);
  tcase_add_loop_test (tests, misses_are_in_the_axes_of_the_grid, 0, N_SEEDS);
  tcase_add_loop_test (tests, is_within_agrees_with_the_distance_of_nodes, 0, N_SEEDS);
}
