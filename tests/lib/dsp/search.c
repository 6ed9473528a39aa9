#include "check-dsp.h"
#include "codec/curves/rotation-dsp.h"
#include "codec/curves/search-dsp.h"

#define STEP 1e-3

/* A candidate that is out of bounds has at least this penalty. */
#define REFUSED 990

/* The same search for each build. */
typedef struct {
  PlugSearch searches[2];
  double bases[MOST_FRAMES][3];
} Scene;

static void
scene_clear (Scene *scene)
{
  plug_rows_clear (&scene->searches[0].rows);
  plug_rows_clear (&scene->searches[1].rows);
  plug_rows_clear (&scene->searches[0].slopes);
  plug_rows_clear (&scene->searches[0].misses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, scene_clear)

static float *
cell (const Scene *scene, guint row, guint frame)
{
  return plug_row (scene->searches[0].rows, row) + frame;
}

/* The rotation that is @offsets steps from the base. */
static PlugQuat
find_rotation (const Scene *scene, guint frame, const float offsets[3])
{
  double angles[3];

  for (guint c = 0; c < 3; c++)
    angles[c] = (scene->bases[frame][c] + offsets[c]) * scene->searches[0].steps[c];
  return swing_and_twist (angles);
}

static void
get_channels (const Scene *scene, guint row, guint frame, float offsets[3])
{
  for (guint c = 0; c < 3; c++)
    offsets[c] = *cell (scene, row + c, frame);
}

/* The two points of a row that lie on either side of the target, where odd rows are staggered. */
static void
get_candidate (const Scene *scene, guint frame, guint candidate, float offsets[3])
{
  guint row = candidate / 4;
  guint point = candidate / 2 % 2;
  float stagger = fmodf (*cell (scene, PLUG_SEARCH_IS_ODD, frame) + (float) row, 2) / 2;

  offsets[0] =
      floorf (*cell (scene, PLUG_SEARCH_TARGETS, frame) - stagger) + stagger + (float) point;
  offsets[1] = (float) row;
  offsets[2] = *cell (scene, PLUG_SEARCH_TWISTS + candidate, frame);
}

static guint
find_chosen (const Scene *scene, guint frame)
{
  float chosen[3], offsets[3];

  get_channels (scene, PLUG_SEARCH_CHOSEN, frame, chosen);
  for (guint candidate = 0; candidate < PLUG_N_CANDIDATES; candidate++) {
    get_candidate (scene, frame, candidate, offsets);
    if (offsets[0] == chosen[0] && offsets[1] == chosen[1] && offsets[2] == chosen[2])
      return candidate;
  }
  ck_abort_msg ("frame %u has none of its candidates", frame);
  return 0;
}

static float
find_least_penalty (const Scene *scene, guint frame)
{
  float least = INFINITY;

  for (guint candidate = 0; candidate < PLUG_N_CANDIDATES; candidate++)
    least = fminf (least, *cell (scene, PLUG_SEARCH_PENALTIES + candidate, frame));
  return least;
}

static void
fill_probes (GRand *random, PlugSearch *search, int seed, gboolean is_wild)
{
  guint n_probes = seed % 7 == 0 ? PLUG_MAX_PROBES : (guint) seed % 5;

  search->probes.n_probes = n_probes;
  search->misses = plug_rows_new (3 * n_probes + 1, search->n_frames);
  for (guint i = 0; i < n_probes; i++) {
    PlugProbe *probe = &search->probes.probes[i];

    probe->centre = draw_vec (random, 0.5);
    probe->radius = i % 2 * 0.1;
    probe->limit = is_wild && i == 3 ? 0 : g_rand_double_range (random, 0.4, 0.8) * STEP;
    probe->target = i % 3 == 1 ? probe->limit / 2 : probe->limit;
  }
  for (guint row = 0; row < 3 * n_probes; row++)
    fill_floats (random, plug_row (search->misses, row), search->n_frames, STEP / 10, is_wild);
  /* A scale of 0 is that of a frame that is stored exactly. */
  for (guint frame = 0; frame < search->n_frames; frame++)
    plug_row (search->misses, 3 * n_probes)[frame] = (float) g_rand_int_range (random, 0, 8) / 4;
}

static Scene
make_scene (GRand *random, int seed, gboolean is_wild)
{
  guint n_frames = count_frames (seed);
  Scene scene = { .searches[0] = { n_frames, { STEP, STEP * 0.866, STEP * (1 + seed % 3) },
                      .rows = plug_rows_new (PLUG_N_SEARCH_ROWS, n_frames),
                      .slopes = plug_rows_new (PLUG_N_SLOPES, n_frames) } };
  float rotations[MOST_FRAMES][4] = { 0 };
  double angles[3][MOST_FRAMES];

  for (guint c = 0; c < 3; c++) {
    double base = g_rand_int_range (random, -1500, 1500);

    for (guint frame = 0; frame < n_frames; frame++) {
      int change = frame > 0 ? g_rand_int_range (random, -3, 4) : 0;

      scene.bases[frame][c] = base += change;
      *cell (&scene, PLUG_SEARCH_BASE_CHANGES + c, frame) = (float) change;
      *cell (&scene, PLUG_SEARCH_TARGETS + c, frame) =
          (float) g_rand_int_range (random, 0, 64) / 64;
    }
  }
  for (guint frame = 0; frame < n_frames; frame++) {
    float target[3];

    *cell (&scene, PLUG_SEARCH_IS_ODD, frame) = (float) ((int) scene.bases[frame][1] & 1);
    get_channels (&scene, PLUG_SEARCH_TARGETS, frame, target);
    plug_quat_store (find_rotation (&scene, frame, target), rotations[frame]);
  }
  plug_rotation_dsp_c.split (PLUG_QUAT_IDENTITY, PLUG_QUAT_IDENTITY, (const float *) rotations,
      n_frames, (double *[]){ angles[0], angles[1], angles[2] }, scene.searches[0].slopes);
  fill_probes (random, &scene.searches[0], seed, is_wild);
  scene.searches[1] = scene.searches[0];
  scene.searches[1].rows = plug_rows_new (PLUG_N_SEARCH_ROWS, n_frames);
  return scene;
}

static void
copy_rows (const Scene *scene)
{
  memcpy (scene->searches[1].rows.first, scene->searches[0].rows.first,
      PLUG_N_SEARCH_ROWS * scene->searches[0].rows.length * sizeof (float));
}

static guint
assess_in_both (const Scene *scene, guint stride)
{
  const PlugSearchDsp *builds[] = DSP_BUILDS (plug_search_dsp);
  guint n_refused[2];

  copy_rows (scene);
  for (guint build = 0; build < 2; build++)
    n_refused[build] = builds[build]->assess (&scene->searches[build], stride);
  assert_same_rows (scene->searches[0].rows, scene->searches[1].rows, PLUG_N_SEARCH_ROWS);
  ck_assert_uint_eq (n_refused[0], n_refused[1]);
  return n_refused[0];
}

static void
lean_in_both (const Scene *scene, const PlugPredictor predictors[3])
{
  const PlugSearchDsp *builds[] = DSP_BUILDS (plug_search_dsp);

  copy_rows (scene);
  for (guint build = 0; build < 2; build++)
    builds[build]->lean (&scene->searches[build], predictors);
  assert_same_rows (scene->searches[0].rows, scene->searches[1].rows, PLUG_N_SEARCH_ROWS);
}

/* Works out the penalty from the rotation that a decoder would get, with no approximation. */
static void
assert_penalty (const Scene *scene, guint frame, guint candidate)
{
  const PlugSearch *search = &scene->searches[0];
  const PlugRows misses = search->misses;
  float target[3], offsets[3];
  double worst = 0, child = 0, weight = 0.5;

  get_channels (scene, PLUG_SEARCH_TARGETS, frame, target);
  get_candidate (scene, frame, candidate, offsets);

  PlugQuat turn = plug_quat_relative (
      find_rotation (scene, frame, target), find_rotation (scene, frame, offsets));
  double twist = 2 * turn.x / search->steps[2];
  double swing = 2 * hypot (turn.y, turn.z) / search->steps[0];

  /* The two twists lie on either side of the best one. */
  assert_near (twist, candidate % 2 ? 0.5 : -0.5, 0.505);
  for (guint i = 0; i < search->probes.n_probes; i++) {
    const PlugProbe *probe = &search->probes.probes[i];
    PlugVec miss = { plug_row (misses, 3 * i)[frame], plug_row (misses, 3 * i + 1)[frame],
      plug_row (misses, 3 * i + 2)[frame] };
    double error = plug_vec_distance (
                       plug_vec_add (plug_quat_rotate (turn, probe->centre), miss), probe->centre) +
        plug_quat_angle_between (turn, PLUG_QUAT_IDENTITY) * probe->radius;
    double squared =
        pow (error / probe->limit, 2) * plug_row (misses, 3 * search->probes.n_probes)[frame];

    worst = fmax (worst, squared);
    if (probe->target < probe->limit) {
      child = fmax (child, squared);
      weight = 1;
    }
  }

  double penalty = *cell (scene, PLUG_SEARCH_PENALTIES + candidate, frame);

  assert_that (penalty < REFUSED ? worst <= 1 : worst > 0.98);
  assert_near (penalty,
      penalty < REFUSED ? (swing * swing + twist * twist) * weight + child * (0.3 + 1.5 * child)
                        : 1000 * worst,
      0.01 * (penalty + 1));
}

START_TEST (assess_measures_each_candidate)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  gboolean is_wild = _i % 2;
  guint stride = _i % 8 < 6 ? 1 : 3;
  g_auto (Scene) scene = make_scene (random, _i, is_wild);
  guint n_refused = assess_in_both (&scene, stride);

  for (guint frame = 0; frame < scene.searches[0].n_frames; frame++) {
    float least = find_least_penalty (&scene, frame);

    if (frame / PLUG_MAX_LANES % stride != 0) {
      assert_that (least == 0);
      continue;
    }
    n_refused -= least >= REFUSED;
    assert_that (
        *cell (&scene, PLUG_SEARCH_PENALTIES + find_chosen (&scene, frame), frame) == least);
    for (guint candidate = 0; candidate < PLUG_N_CANDIDATES && !is_wild; candidate++)
      assert_penalty (&scene, frame, candidate);
  }
  ck_assert_uint_eq (n_refused, 0);
}
END_TEST

static void
fill_predictors (GRand *random, PlugPredictor predictors[3], gint32 limit)
{
  for (guint c = 0; c < 3; c++) {
    predictors[c] = (PlugPredictor){ 0 };
    for (guint i = 0; i < PLUG_N_TAPS; i++)
      predictors[c].taps[i] = g_rand_int_range (random, 1 - limit, limit);
    for (guint i = 0; i < PLUG_N_SIBLING_TERMS; i++)
      predictors[c].joint_terms[i] = g_rand_int_range (random, 1 - limit, limit);
  }
}

START_TEST (lean_never_leaves_the_limits_to_save_bits)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  gboolean is_wild = _i % 2;
  g_auto (Scene) scene = make_scene (random, _i, is_wild);
  guint n_frames = scene.searches[0].n_frames;
  PlugPredictor predictors[3];

  fill_predictors (random, predictors, _i % 4 == 3 ? PLUG_WEIGHT_LIMIT : PLUG_WEIGHT_ONE);
  for (guint c = 0; c < 3; c++)
    fill_floats (random, cell (&scene, PLUG_SEARCH_PULLS + c, 0), n_frames, 3, is_wild);
  assess_in_both (&scene, 1);
  lean_in_both (&scene, predictors);
  for (guint frame = 0; frame < n_frames; frame++)
    assert_that (
        *cell (&scene, PLUG_SEARCH_PENALTIES + find_chosen (&scene, frame), frame) < REFUSED ||
        find_least_penalty (&scene, frame) >= REFUSED);
}
END_TEST

static void
make_candidates_equal (const Scene *scene)
{
  for (guint candidate = 0; candidate < PLUG_N_CANDIDATES; candidate++) {
    for (guint frame = 0; frame < scene->searches[0].n_frames; frame++) {
      *cell (scene, PLUG_SEARCH_PENALTIES + candidate, frame) = 1;
      *cell (scene, PLUG_SEARCH_TWISTS + candidate, frame) = (float) (candidate % 2);
    }
  }
}

START_TEST (lean_takes_the_path_that_is_predicted)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_auto (Scene) scene = make_scene (random, _i, FALSE);
  guint n_frames = scene.searches[0].n_frames;
  PlugPredictor predictors[3];
  guint path[MOST_FRAMES] = { 0 };
  float offsets[MOST_FRAMES][3] = { 0 };
  double changes[MOST_FRAMES][3] = { 0 };

  fill_predictors (random, predictors, PLUG_WEIGHT_ONE);
  make_candidates_equal (&scene);

  /* Each pull is just what the predictor lacks to follow a random path. */
  for (guint frame = 1; frame < n_frames; frame++) {
    double *now = changes[frame];

    path[frame] = (guint) g_rand_int_range (random, 0, PLUG_N_CANDIDATES);
    get_candidate (&scene, frame, path[frame], offsets[frame]);
    for (guint c = 0; c < 3; c++)
      now[c] = *cell (&scene, PLUG_SEARCH_BASE_CHANGES + c, frame) + offsets[frame][c] -
          offsets[frame - 1][c];

    double sums[3] = { predictors[0].joint_terms[0] * now[1], 0,
      predictors[2].joint_terms[0] * now[0] + predictors[2].joint_terms[1] * now[1] };

    for (guint c = 0; c < 3; c++) {
      for (guint i = 0; i < MIN (frame, PLUG_N_TAPS); i++)
        sums[c] += predictors[c].taps[i] * changes[frame - 1 - i][c];
      *cell (&scene, PLUG_SEARCH_PULLS + c, frame) = (float) (now[c] - sums[c] / PLUG_WEIGHT_ONE);
    }
  }
  lean_in_both (&scene, predictors);
  for (guint frame = 1; frame < n_frames; frame++)
    assert_that (find_chosen (&scene, frame) == path[frame]);
}
END_TEST

START_TEST (lean_keeps_a_still_joint_on_its_point_while_that_is_allowed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  g_auto (Scene) scene = make_scene (random, _i, FALSE);
  guint n_frames = scene.searches[0].n_frames;
  const PlugPredictor predictors[3] = { 0 };

  make_candidates_equal (&scene);
  for (guint frame = 0; frame < n_frames; frame++) {
    for (guint row = 0; row < PLUG_SEARCH_PULLS; row++)
      *cell (&scene, row, frame) = *cell (&scene, row, 0);
    /* Even candidates are refused in some frames, and odd ones in others. */
    for (guint i = frame / 5 % 2; i < PLUG_N_CANDIDATES && frame % 5 == 0; i += 2)
      *cell (&scene, PLUG_SEARCH_PENALTIES + i, frame) = 2 * REFUSED;
  }
  for (guint c = 0; c < 3; c++)
    fill_floats (random, cell (&scene, PLUG_SEARCH_PULLS + c, 0), n_frames, 2, FALSE);
  lean_in_both (&scene, predictors);

  for (guint frame = 2; frame < n_frames; frame++) {
    guint last = find_chosen (&scene, frame - 1);

    assert_that ((find_chosen (&scene, frame) == last) ==
        (*cell (&scene, PLUG_SEARCH_PENALTIES + last, frame) < REFUSED));
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, assess_measures_each_candidate, 0, N_SEEDS);
  tcase_add_loop_test (tests, lean_never_leaves_the_limits_to_save_bits, 0, N_SEEDS);
  tcase_add_loop_test (tests, lean_takes_the_path_that_is_predicted, 0, N_SEEDS);
  tcase_add_loop_test (
      tests, lean_keeps_a_still_joint_on_its_point_while_that_is_allowed, 0, N_SEEDS);
}
