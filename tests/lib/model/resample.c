#include "model/resample.h"

#include "fixtures.h"

#include <math.h>
#include <stdlib.h>

#define MS G_GINT64_CONSTANT (1000000)

static PlugHeader *
new_value_header (PlugKind kind)
{
  PlugHeader *header = plug_header_new (NULL);

  plug_header_add_value (header, "value", kind, PLUG_NONE, 0);
  return sealed (header);
}

static void
describe_output (PlugResampler *resampler, GString *text)
{
  for (PlugResampled out; plug_resampler_next (resampler, &out);) {
    if (out.values == NULL)
      g_string_append_printf (text, "%g~%g ", (double) out.time / MS, (double) out.duration / MS);
    else
      g_string_append_printf (text, "%g=%.4g ", (double) out.time / MS, out.values[0]);
  }
}

/* Scripts are in milliseconds: TIME=VALUE is a scalar frame that lasts 100, TIME:VALUE a discrete
 * one under another header, and TIME~DURATION a gap. */
static char *
run_script (PlugResampler *resampler, const char *script)
{
  g_autoptr (PlugHeader) scalar = new_value_header (PLUG_KIND_SCALAR);
  g_autoptr (PlugHeader) discrete = new_value_header (PLUG_KIND_DISCRETE);
  GString *text = g_string_new (NULL);

  for (char *at = (char *) script; *at != '\0';) {
    guint64 time = (guint64) llround (strtod (at, &at) * MS);
    char sign = *at++;
    float value = strtof (at, &at);

    if (sign == '~')
      plug_resampler_add_gap (resampler, time, (guint64) value * MS);
    else
      plug_resampler_add_frame (resampler, sign == '=' ? scalar : discrete, time, 100 * MS, &value);
    describe_output (resampler, text);
  }
  plug_resampler_finish (resampler);
  describe_output (resampler, text);
  return g_strchomp (g_string_free (text, FALSE));
}

/* All at 10 ticks a second. */
static const struct {
  PlugGapMode mode;
  const char *in;
  const char *out;
} scripts[] = {
  { PLUG_GAPS_KEEP, "0=0 400=8", "0=0 100=2 200=4 300=6 400=8" },
  { PLUG_GAPS_KEEP, "0=0 50=7 100=1 150=7 200=2", "0=0 100=1 200=2" },
  { PLUG_GAPS_KEEP, "250=0 350=4", "300=2 400=4" },
  { PLUG_GAPS_KEEP, "0:1 250:2", "0=1 100=1 200=1 300=2" },
  { PLUG_GAPS_KEEP, "0=1 150~300 450=5 550=7", "0=1 100=1 200~300 500=6 600=7" },
  { PLUG_GAPS_KEEP, "0=1 20~10 130=5", "0=1 100~100 200=5" },
  { PLUG_GAPS_KEEP, "0=1 20~30 50=5 150=7", "0=1 100=6 200=7" },
  { PLUG_GAPS_KEEP, "0=1 90~20 110~20 130~80 210=5", "0=1 100~100 200~100 300=5" },
  { PLUG_GAPS_KEEP, "0=1 100~900 300=5 400=6", "0=1 100~900 300=5 400=6" },
  { PLUG_GAPS_KEEP, "0=1 100.004~100 200.004=5", "0=1 100~100 200=5" },
  { PLUG_GAPS_KEEP, "0~200 200~100 300=1 400~200", "0~200 200~100 300=1 400~200" },
  { PLUG_GAPS_KEEP, "0=1 300:7", "0=1 100=1 200=1 300=7" },
  { PLUG_GAPS_KEEP, "0=0 200=2 100=9 200=4 400=6", "0=0 100=1 200=2 300=5 400=6" },
  { PLUG_GAPS_KEEP, "0.004=1 99.996=1000 200.004=1", "0=1 100=1000 200=1" },
  { PLUG_GAPS_KEEP, "", "" },
  { PLUG_GAPS_HOLD, "250=1 350=5", "0=1 100=1 200=1 300=3 400=5" },
  { PLUG_GAPS_HOLD, "0=1 100~100 400=5 500~200", "0=1 100=1 200=1 300=1 400=5 500=5 600=5" },
  { PLUG_GAPS_HOLD, "0~200 200=3", "0=3 100=3 200=3" },
  { PLUG_GAPS_HOLD, "0~200", "" },
};

START_TEST (scripts_give_their_ticks)
{
  g_autoptr (PlugResampler) resampler = plug_resampler_new (10, 1, 0, scripts[_i].mode);
  g_autofree char *out = run_script (resampler, scripts[_i].in);

  ck_assert_str_eq (out, scripts[_i].out);
}
END_TEST

START_TEST (ticks_count_from_the_origin)
{
  g_autoptr (PlugResampler) resampler = plug_resampler_new (10, 1, -1030 * MS, PLUG_GAPS_HOLD);
  g_autofree char *out = run_script (resampler, "0=0 100=10");

  ck_assert_str_eq (out, "70=7 170=10");
}
END_TEST

START_TEST (a_stream_between_two_ticks_is_not_lost)
{
  g_autoptr (PlugResampler) resampler = plug_resampler_new (1, 1, 0, PLUG_GAPS_KEEP);
  g_autofree char *out = run_script (resampler, "200=1 300=2");

  ck_assert_str_eq (out, "1000=2");
}
END_TEST

START_TEST (counts_say_what_was_done)
{
  g_autoptr (PlugResampler) resampler = plug_resampler_new (10, 1, 0, PLUG_GAPS_HOLD);
  g_autofree char *out = run_script (resampler, "100=0 300=2 400~200 600=1");
  PlugResampleCounts counts = plug_resampler_get_counts (resampler);

  ck_assert_uint_eq (counts.n_in, 3);
  ck_assert_uint_eq (counts.n_out, 7);
  ck_assert_uint_eq (counts.n_untouched, 3);
  ck_assert_uint_eq (counts.n_filled, 3);
}
END_TEST

START_TEST (easing_is_exponential_and_stops_at_gaps)
{
  static const char *const cases[][2] = {
    { "0=0 100=8 300=8 400~100 500=0", "0=0 100=4 200=6 300=7 400~100 500=0" },
    { "0:0 100:8", "0=0 100=8" },
    { "0=0 100=nan 200=8 300=0", "0=0 100=nan 200=8 300=4" },
  };
  g_autoptr (PlugResampler) resampler = plug_resampler_new (10, 1, 0, PLUG_GAPS_KEEP);

  plug_resampler_set_transition_speed (resampler, 10 * G_LN2);

  g_autofree char *out = run_script (resampler, cases[_i][0]);

  ck_assert_str_eq (out, cases[_i][1]);
}
END_TEST

START_TEST (an_hour_of_ticks_does_not_drift)
{
  g_autoptr (PlugHeader) header = new_value_header (PLUG_KIND_SCALAR);
  g_autoptr (PlugResampler) resampler = plug_resampler_new (30000, 1001, 0, PLUG_GAPS_KEEP);
  PlugResampled last = { 0 };

  for (guint second = 0; second <= 3600; second++) {
    plug_resampler_add_frame (
        resampler, header, second * (1000 * MS), 0, &(float){ (float) second });
    for (PlugResampled out; plug_resampler_next (resampler, &out);)
      last = out;
  }
  ck_assert_uint_eq (plug_resampler_get_counts (resampler).n_out, 107893);
  ck_assert_uint_eq (last.time, 3599996400000);
  ck_assert_float_eq_tol (last.values[0], 3599.9964f, 1e-3);
  ck_assert_uint_eq (
      plug_tick_time (G_MAXINT, G_MAXINT - 1, G_MAXINT), (G_MAXINT - 1) * (1000 * MS));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, scripts_give_their_ticks, 0, G_N_ELEMENTS (scripts));
  tcase_add_test (tests, ticks_count_from_the_origin);
  tcase_add_test (tests, a_stream_between_two_ticks_is_not_lost);
  tcase_add_test (tests, counts_say_what_was_done);
  tcase_add_loop_test (tests, easing_is_exponential_and_stops_at_gaps, 0, 3);
  tcase_add_test (tests, an_hour_of_ticks_does_not_drift);
}
