#include "check-dsp.h"
#include "codec/curves/predictor.h"
#include "codec/curves/series-dsp.h"

#define MOST_OTHERS 9

/* Numbers from -@size to @size, a quarter of them at either end. */
static gint32
draw_int (GRand *random, gint32 size)
{
  if (g_rand_int_range (random, 0, 4) == 0)
    return g_rand_boolean (random) ? size : -size;
  return (gint32) g_rand_double_range (random, -size, size);
}

static void
fill_shorts (GRand *random, gint16 *series, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    series[i] = (gint16) MIN (draw_int (random, -G_MININT16), G_MAXINT16);
}

static PlugRows
make_rows (GRand *random, guint n_rows, guint n_frames, gboolean is_wild)
{
  PlugRows rows = plug_rows_new (n_rows, n_frames);

  for (guint i = 0; i < n_rows; i++)
    fill_floats (random, plug_row (rows, i), n_frames, 10, is_wild);
  return rows;
}

START_TEST (add_pulls_adds_products)
{
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gint32 pulls[2][MOST_FRAMES] = { 0 };
  gint64 expected[MOST_FRAMES] = { 0 };

  for (guint reference = 0; reference < PLUG_MAX_REFERENCES; reference++) {
    gint32 weight = draw_int (random, PLUG_WEIGHT_LIMIT - 1);
    gint16 series[MOST_FRAMES] = { 0 };

    fill_shorts (random, series, n_frames);
    for (guint build = 0; build < 2; build++)
      builds[build]->add_pulls (pulls[build], series, weight, n_frames);
    for (guint i = 0; i < MOST_FRAMES; i++) {
      expected[i] += (gint64) series[i] * weight;
      assert_that (pulls[0][i] == expected[i] && pulls[1][i] == expected[i]);
    }
  }
}
END_TEST

START_TEST (find_trace_leaves_what_the_taps_miss)
{
  /* Residuals that fit in a trace, some that do not, and sums that wrap. */
  static const gint32 sizes[] = { 20, 2000, G_MAXINT32 };
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gint32 memory[PLUG_N_TAPS + MOST_FRAMES] = { 0 };
  gint32 *halves = memory + PLUG_N_TAPS;
  gint32 taps[PLUG_N_TAPS];
  gint16 traces[2][2][MOST_FRAMES];

  for (guint i = 0; i < PLUG_N_TAPS; i++)
    taps[i] = draw_int (random, _i % 4 == 0 ? PLUG_WEIGHT_LIMIT - 1 : 100);
  for (guint i = 0; i < MOST_FRAMES; i++)
    halves[i] = draw_int (random, sizes[_i % 3]);
  memset (traces, 1, sizeof traces);
  for (guint build = 0; build < 2; build++)
    builds[build]->find_trace (traces[build][0], traces[build][1], halves, taps, n_frames);
  ck_assert_mem_eq (traces[0], traces[1], sizeof traces[0]);

  for (gssize i = 0; i < n_frames; i++) {
    gint64 left = (gint64) halves[i] * PLUG_WEIGHT_ONE;

    for (gssize tap = 0; tap < PLUG_N_TAPS; tap++)
      left -= (gint64) halves[i - 1 - tap] * taps[tap];

    double residual = floor ((gint32) left / 8.0);

    assert_near (traces[0][0][i], residual < G_MININT16 || residual > G_MAXINT16 ? 0 : residual, 0);
    assert_that (traces[0][1][i] == (gint16) ((gint64) halves[i] * PLUG_TRACE_ONE / 2));
  }
  for (gsize i = n_frames; i < plug_pad_to_lanes (n_frames); i++)
    assert_that (traces[0][0][i] == 0 && traces[0][1][i] == 0);
}
END_TEST

START_TEST (weigh_and_subtract_work_frame_by_frame)
{
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  g_auto (PlugRows) in = make_rows (random, 2, n_frames, _i % 2);
  g_auto (PlugRows) expected = plug_rows_new (4, n_frames);
  const float *series = plug_row (in, 0);
  const float *weights = plug_row (in, 1);
  gint16 shorts[MOST_FRAMES] = { 0 };
  float factor;

  fill_shorts (random, shorts, n_frames);
  fill_floats (random, &factor, 1, 10, _i % 2);
  for (gssize i = 0; i < (gssize) plug_pad_to_lanes (n_frames); i++) {
    plug_row (expected, 0)[i] = series[i] * weights[i];
    plug_row (expected, 1)[i] = (series[i] - series[i - 1]) * weights[i];
    plug_row (expected, 2)[i] = (float) shorts[i] * weights[i];
    plug_row (expected, 3)[i] = weights[i] - series[i] * factor;
  }
  for (guint build = 0; build < 2; build++) {
    g_auto (PlugRows) out = plug_rows_new (4, n_frames);

    builds[build]->weigh (plug_row (out, 0), series, FALSE, weights, n_frames);
    builds[build]->weigh (plug_row (out, 1), series, TRUE, weights, n_frames);
    builds[build]->weigh_shorts (plug_row (out, 2), shorts, weights, n_frames);
    memcpy (plug_row (out, 3), weights, n_frames * sizeof (float));
    builds[build]->subtract (plug_row (out, 3), series, factor, n_frames);
    assert_same_rows (expected, out, 4);
  }
}
END_TEST

START_TEST (dot_sums_products)
{
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gboolean is_wild = _i % 4 == 3;
  g_auto (PlugRows) rows = make_rows (random, MOST_OTHERS + 1, n_frames, is_wild);
  const float *row = plug_row (rows, MOST_OTHERS);
  const float *others[MOST_OTHERS];

  for (guint j = 0; j < MOST_OTHERS; j++)
    others[j] = plug_row (rows, j);
  for (guint n_others = 0; n_others <= MOST_OTHERS; n_others++) {
    float dots[2][MOST_OTHERS] = { 0 };

    for (guint build = 0; build < 2; build++)
      builds[build]->dot (row, others, n_others, n_frames, dots[build]);
    assert_same_floats (dots[0], dots[1], MOST_OTHERS);
    for (guint j = 0; j < MOST_OTHERS && !is_wild; j++) {
      double sum = 0;

      for (guint i = 0; i < n_frames && j < n_others; i++)
        sum += (double) row[i] * others[j][i];
      assert_near (dots[0][j], sum, 1e-3);
    }
  }
}
END_TEST

START_TEST (match_finds_the_squared_length_along_a_series)
{
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gboolean is_wild = _i % 4 == 3;
  g_auto (PlugRows) rows = make_rows (random, 2, n_frames, is_wild);
  const float *weights = plug_row (rows, 0);
  const float *errors = plug_row (rows, 1);
  gint16 series[MOST_FRAMES] = { 0 };
  double product = 0;
  double square = 0;
  float matches[2];

  /* A channel that is still has a series of zeros. */
  if (_i % 10 != 0)
    fill_shorts (random, series, n_frames);
  for (guint build = 0; build < 2; build++)
    matches[build] = builds[build]->match (series, weights, errors, n_frames);
  assert_same_floats (&matches[0], &matches[1], 1);

  for (guint i = 0; i < n_frames; i++) {
    double weighted = (double) series[i] * weights[i];

    product += weighted * errors[i];
    square += weighted * weighted;
  }
  if (!is_wild)
    assert_near (matches[0], square > 0 ? product * product / square : 0, 1e-3);
}
END_TEST

START_TEST (find_weights_follows_the_errors_around)
{
  const PlugSeriesDsp *builds[] = DSP_BUILDS (plug_series_dsp);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_frames = count_frames (_i);
  gboolean is_wild = _i % 2;
  g_auto (PlugRows) rows = make_rows (random, 1, n_frames, is_wild);
  const float *errors = rows.first;
  float calm = (float) g_rand_double_range (random, 0.01, 2);
  float weights[2][MOST_FRAMES] = { 0 };

  for (guint build = 0; build < 2; build++)
    builds[build]->find_weights (weights[build], errors, calm, n_frames);
  assert_same_floats (weights[0], weights[1], MOST_FRAMES);

  for (gssize i = 0; i < n_frames && !is_wild; i++) {
    double size = calm;

    for (gssize away = -5; away <= 5; away++)
      size += away != 0 ? fabsf (errors[i + away]) / 10 : 0;
    assert_near (weights[0][i] * hypot (size, sqrt (0.17) * errors[i]), 1, 1e-5);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, add_pulls_adds_products, 0, N_SEEDS);
  tcase_add_loop_test (tests, find_trace_leaves_what_the_taps_miss, 0, N_SEEDS);
  tcase_add_loop_test (tests, weigh_and_subtract_work_frame_by_frame, 0, N_SEEDS);
  tcase_add_loop_test (tests, dot_sums_products, 0, N_SEEDS);
  tcase_add_loop_test (tests, match_finds_the_squared_length_along_a_series, 0, N_SEEDS);
  tcase_add_loop_test (tests, find_weights_follows_the_errors_around, 0, N_SEEDS);
}
