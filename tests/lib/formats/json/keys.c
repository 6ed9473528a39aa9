#include "../../codec/measure.h"
#include "../../suite.h"
#include "codec/keys/motion.h"
#include "model/space.h"

#define TOLERANCE 0.001

static PlugCurve *
fit_scalars (const float *values, guint n_values, double tolerance, gboolean allow_slopes)
{
  g_autofree double *positions = g_new (double, n_values);
  g_autofree double *tolerances = g_new (double, n_values);
  PlugSamples samples = { PLUG_KIND_SCALAR, 1, n_values, positions, values, tolerances };

  for (guint i = 0; i < n_values; i++) {
    positions[i] = i;
    tolerances[i] = tolerance;
  }

  PlugCurve *curve = plug_samples_fit (&samples, allow_slopes);

  for (guint i = 0, key = 0; i < n_values; i++) {
    float value;

    plug_curve_evaluate (curve, &key, i, &value);
    if (!(value == values[i] || fabs ((double) value - values[i]) <= tolerance ||
            (isnan (value) && isnan (values[i]))))
      ck_abort_msg ("sample %u is %.9g and came back as %.9g", i, values[i], value);
  }
  return curve;
}

static guint
count_slopes (const PlugCurve *curve)
{
  guint count = 0;

  for (guint i = 0; i < curve->n_keys; i++)
    count += curve->has_slopes[i];
  return count;
}

START_TEST (noise_within_the_tolerance_adds_no_keys)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  float values[3000];

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    values[i] = i / 3000.0 + g_rand_double_range (random, -0.95, 0.95) * TOLERANCE;

  g_autoptr (PlugCurve) curve = fit_scalars (values, G_N_ELEMENTS (values), TOLERANCE, TRUE);

  ck_assert_uint_eq (curve->n_keys, 2);
  ck_assert_uint_eq (count_slopes (curve), 0);
}
END_TEST

START_TEST (straight_pieces_get_one_plain_key_for_each_corner)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (_i);
  float values[40 * 25 + 1] = { 0 };
  double slope = 0;

  for (guint i = 1; i < G_N_ELEMENTS (values); i++) {
    if (i % 25 == 1)
      slope = g_rand_double_range (random, 0.0005, 0.02) * (slope > 0 ? -1 : 1);
    values[i] = values[i - 1] + slope;
  }

  g_autoptr (PlugCurve) curve = fit_scalars (values, G_N_ELEMENTS (values), TOLERANCE, TRUE);

  ck_assert_uint_eq (curve->n_keys, 41);
  ck_assert_uint_eq (count_slopes (curve), 0);
}
END_TEST

START_TEST (a_smooth_curve_gets_slopes)
{
  float eased[101];
  float wave[600];

  for (guint i = 0; i <= 100; i++)
    eased[i] = i * i * (300.0 - 2 * i) / 1e6;
  for (guint i = 0; i < 600; i++)
    wave[i] = sin (i * G_PI / 60);

  g_autoptr (PlugCurve) ease = fit_scalars (eased, 101, TOLERANCE, TRUE);
  g_autoptr (PlugCurve) curved = fit_scalars (wave, 600, TOLERANCE, TRUE);
  g_autoptr (PlugCurve) straight = fit_scalars (wave, 600, TOLERANCE, FALSE);

  ck_assert_uint_eq (ease->n_keys, 2);
  ck_assert_float_eq_tol (plug_curve_slopes (ease, 0, PLUG_SLOPE_OUT)[0], 0, 1e-6);
  /* The error of a cubic grows as the fourth power of its length, and allows five to a cycle. */
  ck_assert_uint_le (curved->n_keys, 5 * 5 + 1);
  ck_assert_uint_gt (straight->n_keys, 4 * curved->n_keys);
  ck_assert_uint_eq (count_slopes (straight), 0);
}
END_TEST

START_TEST (a_tolerance_of_zero_drops_only_what_is_implied)
{
  const float values[] = { 0.1f, 0.1f, 0.1f, 1, 2, 3, 4, NAN, NAN, NAN, 0.25f };
  g_autoptr (PlugCurve) curve = fit_scalars (values, G_N_ELEMENTS (values), 0, TRUE);
  const double expected[] = { 0, 2, 3, 6, 7, 9, 10 };

  ck_assert_uint_eq (curve->n_keys, G_N_ELEMENTS (expected));
  ck_assert_mem_eq (curve->positions, expected, sizeof expected);
}
END_TEST

START_TEST (a_wild_value_does_not_disturb_its_neighbours)
{
  const float wild[] = { NAN, INFINITY, 1e30f };
  float values[200];

  for (guint i = 0; i < 200; i++)
    values[i] = i == 100 ? wild[_i] : i / 300.0f;

  g_autoptr (PlugCurve) curve = fit_scalars (values, 200, TOLERANCE, TRUE);

  ck_assert_uint_eq (curve->n_keys, 5);
}
END_TEST

START_TEST (random_signals_stay_within_the_tolerance)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (_i);

  for (guint round = 0; round < 100; round++) {
    guint n_values = g_rand_int_range (random, 1, 500);
    double tolerance = pow (10, g_rand_double_range (random, -6, 0));
    double size = pow (10, g_rand_double_range (random, -3, 4));
    double noise = g_rand_boolean (random) * g_rand_double (random) * 3 * tolerance;
    double speed = pow (10, g_rand_double_range (random, -3, 0));
    double level = 0;
    float values[500];

    for (guint i = 0; i < n_values; i++) {
      if (g_rand_int_range (random, 0, 60) == 0)
        level = g_rand_double_range (random, -size, size);
      values[i] = level + size * sin (i * speed) + noise * g_rand_double (random);
      if (g_rand_int_range (random, 0, 300) == 0)
        values[i] = NAN;
    }
    plug_curve_free (fit_scalars (values, n_values, tolerance, g_rand_boolean (random)));
  }
}
END_TEST

static PlugHeader *
make_random_skeleton (GRand *random)
{
  PlugHeader *header = plug_header_new ("random");
  int n_nodes = g_rand_int_range (random, 1, 25);

  for (int i = 0; i < n_nodes; i++) {
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

    rest.translation[i % 3] = g_rand_boolean (random) * 0.4f;
    if (g_rand_int_range (random, 0, 8) == 0)
      rest.scale[i % 3] = pow (10, g_rand_double_range (random, -1, 1));
    plug_header_add_node (header, "joint", g_rand_int_range (random, MAX (i - 3, -1), i), &rest);
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
      if (kind == PLUG_KIND_ROTATION || g_rand_int_range (random, 0, 4) == 0)
        plug_header_add_motion (header, i, kind);
    }
    if (g_rand_int_range (random, 0, 20) == 0)
      plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, i, header->nodes[i].parent);
  }
  return sealed (header);
}

static void
animate (GRand *random, const PlugProperty *property, PlugClip *clip)
{
  guint width = plug_kind_width (property->kind);
  double speed = pow (10, g_rand_double_range (random, -3.5, -1));

  for (guint frame = 0; frame < clip->n_frames; frame++) {
    float *values = plug_clip_frame (clip, frame) + property->offset;

    if (property->kind == PLUG_KIND_DISCRETE) {
      values[0] = frame > 50 ? 0 : values[0];
      continue;
    }
    for (guint i = 0; i < width; i++)
      values[i] += 0.3 * sin (frame * speed * (i + 1) + property->offset);
    if (property->kind == PLUG_KIND_ROTATION) {
      PlugQuat unit = plug_quat_normalize (plug_quat_load (values));

      plug_quat_store (plug_quat_scale (unit, g_rand_boolean (random) ? 1 : -1), values);
    }
  }
}

START_TEST (random_skeletons_stay_within_the_distance)
{
  enum {
    N_FRAMES = 150
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (_i);
  g_autoptr (PlugHeader) header = make_random_skeleton (random);
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);
  double positions[N_FRAMES];
  PlugKeyJob job = { header, clip, positions, { 0, _i % 2 ? 0.01 : 0.0005 }, _i % 3 };

  for (guint frame = 0; frame < N_FRAMES; frame++) {
    positions[frame] = frame + g_rand_double (random) * 0.001;
    plug_clip_add_frame (clip, frame, 1, header->defaults);
  }
  for (guint i = 0; i < header->n_properties; i++)
    animate (random, &header->properties[i], clip);

  g_autoptr (GPtrArray) curves = plug_keys_fit_motion (&job);
  double worst = 0;

  for (guint frame = 0; frame < N_FRAMES; frame++) {
    const float *values = plug_clip_frame (clip, frame);
    g_autofree float *copy = g_memdup2 (values, header->n_values * sizeof (float));

    for (guint i = 0; i < header->n_properties; i++) {
      if (curves->pdata[i] != NULL)
        plug_curve_evaluate (
            curves->pdata[i], &(guint){ 0 }, positions[frame], copy + header->properties[i].offset);
    }
    worst = fmax (worst, measure_distance (header, values, copy));
  }
  ck_assert_double_le (worst, job.bound.distance);
  ck_assert_double_gt (worst, job.bound.distance / 100);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, noise_within_the_tolerance_adds_no_keys);
  tcase_add_loop_test (tests, straight_pieces_get_one_plain_key_for_each_corner, 0, 5);
  tcase_add_test (tests, a_smooth_curve_gets_slopes);
  tcase_add_test (tests, a_tolerance_of_zero_drops_only_what_is_implied);
  tcase_add_loop_test (tests, a_wild_value_does_not_disturb_its_neighbours, 0, 3);
  tcase_add_loop_test (tests, random_signals_stay_within_the_tolerance, 0, 10);
  tcase_add_loop_test (tests, random_skeletons_stay_within_the_distance, 0, 48);
}
