/* The compiler picks the way of storing that suits each signal. */
#include "roundtrip.h"

#include "model/space.h"

#define N_FRAMES 300

static const PlugBound bound = { 0.001, 0.0001 };

typedef double (*Signal) (double seconds, guint channel, GRand *rand);

static PlugCurvesStats
compile_with_effort (Signal signal, guint n_channels, PlugEffort effort)
{
  g_autoptr (PlugHeader) header = make_scalar_header (n_channels);
  g_autoptr (PlugClip) clip = make_still_clip (header, N_FRAMES);
  GRand *rand = g_rand_new_with_seed (1);
  PlugCurvesStats stats = { 0 };

  for (guint frame = 0; frame < N_FRAMES; frame++) {
    for (guint i = 0; i < n_channels; i++)
      plug_clip_frame (clip, frame)[i] = (float) signal (frame / 30.0, i, rand);
  }
  g_rand_free (rand);

  g_autoptr (PlugClip) decoded = round_trip_with_effort (header, bound, effort, clip, &stats);

  assert_within_bound (header, bound, clip, decoded);
  return stats;
}

static PlugCurvesStats
compile (Signal signal, guint n_channels)
{
  return compile_with_effort (signal, n_channels, PLUG_EFFORT_NORMAL);
}

static double
near_default (double seconds, guint channel, GRand *rand)
{
  return g_rand_double_range (rand, -0.0009, 0.0009);
}

static double
constant (double seconds, guint channel, GRand *rand)
{
  return 0.3;
}

static double
ramp (double seconds, guint channel, GRand *rand)
{
  return 0.3 + seconds / 13;
}

static double
wave (double seconds, guint channel, GRand *rand)
{
  return sin (seconds);
}

static double
noisy_wave (double seconds, guint channel, GRand *rand)
{
  return sin (seconds) + g_rand_double_range (rand, -0.01, 0.01);
}

static double
noise (double seconds, guint channel, GRand *rand)
{
  return g_rand_double (rand);
}

static double
noise_with_outliers (double seconds, guint channel, GRand *rand)
{
  double value = noisy_wave (seconds, channel, rand);

  return seconds == 3 ? NAN : seconds == 6 ? 1e30 : value;
}

/* Every channel is the same rough signal, at its own size. */
static double
twins (double seconds, guint channel, GRand *rand)
{
  return (1 + channel * 0.1) * (sin (seconds) + 0.05 * sin (seconds * seconds * 977));
}

/* A tracker's weight, which is cut off at 0 for about half of the time. */
static double
resting_at_0 (double seconds, guint channel, GRand *rand)
{
  return fmax (0.2 * sin (9 * seconds) + g_rand_double_range (rand, -0.01, 0.01), 0);
}

static double
resting_above_0 (double seconds, guint channel, GRand *rand)
{
  return 0.3 + resting_at_0 (seconds, channel, rand);
}

/* Keys that are joined by lines, with rests at 0 between the peaks. */
static double
keyed_lines (double seconds, guint channel, GRand *rand)
{
  return fmax (1.8 * fabs (fmod (seconds, 2) - 1) - 0.9, 0);
}

/* A new level every 7 frames, as in stepped animation. */
static double
stepped (double seconds, guint channel, GRand *rand)
{
  return sin (floor (seconds * 30 / 7 + 0.01) * 2.4);
}

/* The second channel has the noise of the first, and an echo of it a frame later. */
static double
echoes (double seconds, guint channel, GRand *rand)
{
  double frame = round (seconds * 30);
  double now = fmod (sin (frame * frame) * 1e4, 0.02);
  double before = fmod (sin ((frame - 1) * (frame - 1)) * 1e4, 0.02);

  return sin (seconds) + now + 0.7 * channel * before;
}

static const struct {
  Signal signal;
  PlugChoice choice;
} expected_choices[] = {
  { near_default, PLUG_CHOICE_OMITTED },
  { constant, PLUG_CHOICE_CONSTANT },
  { ramp, PLUG_CHOICE_LINEAR },
  { keyed_lines, PLUG_CHOICE_LINEAR },
  { stepped, PLUG_CHOICE_LINEAR },
  { wave, PLUG_CHOICE_TANGENTS },
  { noisy_wave, PLUG_CHOICE_PREDICTED },
};

START_TEST (each_signal_gets_its_choice)
{
  PlugCurvesStats stats = compile (expected_choices[_i].signal, 1);

  ck_assert_uint_eq (stats.counts[expected_choices[_i].choice], 1);
}
END_TEST

START_TEST (fast_effort_also_finds_keys)
{
  Signal signal = expected_choices[_i].signal;

  ck_assert_uint_le (compile_with_effort (signal, 1, PLUG_EFFORT_FAST).bytes,
      compile (signal, 1).bytes * 9 / 8 + 2);
}
END_TEST

START_TEST (a_ramp_costs_little_more_than_a_constant)
{
  ck_assert_uint_lt (compile (ramp, 1).bytes, compile (constant, 1).bytes + 12);
}
END_TEST

START_TEST (noise_is_no_larger_than_quantised_frames)
{
  /* Steps of 0.002 from 0 to 1 need 9 bits. Each channel also has to state its range. */
  PlugCurvesStats stats = compile (noise, 10);

  ck_assert_uint_le (stats.bits[PLUG_CHOICE_PREDICTED], 10 * (N_FRAMES * 9 + 40));
}
END_TEST

/* At 0.1 mm, a point anywhere in a cubic metre needs 14 bits a side. A rotation as its three
 * smallest components needs 11 bits for each, and 2 to say which they are. A scale that keeps
 * above a half needs 9 for each axis. */
START_TEST (noisy_motion_is_no_larger_than_quantised_frames)
{
  static const guint64 bits_per_frame[] = { 3 * 14, 3 * 11 + 2, 3 * 9 };
  PlugKind kind = (PlugKind) (PLUG_KIND_TRANSLATION + _i);
  g_autoptr (PlugHeader) header = plug_header_new ("noise");

  plug_header_set_rate (header, 30, 1);
  plug_header_add_motion (header, plug_header_add_node (header, "node", PLUG_NONE, NULL), kind);

  g_autoptr (PlugClip) clip = make_still_clip (sealed (header), N_FRAMES);
  GRand *rand = g_rand_new_with_seed (1);
  PlugCurvesStats stats = { 0 };

  for (guint i = 0; i < N_FRAMES * header->n_values; i++)
    clip->values[i] = (float) (g_rand_double_range (rand, -0.5, 0.5) + (kind == PLUG_KIND_SCALE));
  g_rand_free (rand);

  g_autoptr (PlugClip) decoded = round_trip (header, bound, clip, &stats);

  assert_within_bound (header, bound, clip, decoded);
  ck_assert_uint_le (stats.bytes * 8, N_FRAMES * bits_per_frame[_i]);
}
END_TEST

START_TEST (outliers_cost_only_themselves)
{
  ck_assert_uint_le (compile (noise_with_outliers, 1).bytes, compile (noisy_wave, 1).bytes + 2 * 8);
}
END_TEST

START_TEST (channels_that_move_together_are_stored_about_once)
{
  ck_assert_uint_lt (compile (twins, 8).bytes, 4 * compile (twins, 1).bytes);
}
END_TEST

START_TEST (an_echo_of_another_channel_costs_little)
{
  ck_assert_double_lt (compile (echoes, 2).bytes, 1.5 * compile (echoes, 1).bytes);
}
END_TEST

START_TEST (a_weight_that_rests_at_0_is_not_predicted_below_it)
{
  ck_assert_double_lt (compile (resting_at_0, 1).bytes, 0.9 * compile (resting_above_0, 1).bytes);
}
END_TEST

START_TEST (the_decoder_finds_the_same_figures)
{
  static const Recipe recipe = { .n_nodes = 20, .n_frames = 200, .branching = 0.3, .sliding = 0.2 };
  GRand *rand = g_rand_new_with_seed (2);
  g_autoptr (PlugHeader) header = make_random_header (rand, &recipe);
  g_autoptr (PlugClip) clip = make_random_clip (rand, &recipe, header);
  PlugCurvesStats written = { 0 };
  PlugCurvesStats read = { 0 };
  g_autoptr (GBytes) chunk = plug_curves_encode (header, bound, clip, &written);
  guint64 n_bits = 0;
  guint64 n_properties = 0;

  ck_assert (plug_curves_decode (
      header, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk), 0, clip, &read, NULL));
  for (guint i = 0; i < PLUG_N_CHOICES; i++) {
    ck_assert_uint_eq (read.counts[i], written.counts[i]);
    ck_assert_double_eq_tol (read.bits[i], written.bits[i], 20 + 0.01 * written.bits[i]);
    n_bits += read.bits[i];
    n_properties += read.counts[i];
  }
  ck_assert_uint_eq (n_properties, header->n_properties);
  /* No property owns the preamble, nor the sizes and states of the two further pairs of streams. */
  ck_assert_double_eq_tol (n_bits / 8.0, g_bytes_get_size (chunk), 24 + 2 * (2 + 2 + 4));
  g_rand_free (rand);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, each_signal_gets_its_choice, 0, G_N_ELEMENTS (expected_choices));
  tcase_add_loop_test (tests, fast_effort_also_finds_keys, 0, G_N_ELEMENTS (expected_choices));
  tcase_add_test (tests, a_ramp_costs_little_more_than_a_constant);
  tcase_add_test (tests, noise_is_no_larger_than_quantised_frames);
  tcase_add_loop_test (tests, noisy_motion_is_no_larger_than_quantised_frames, 0, 3);
  tcase_add_test (tests, outliers_cost_only_themselves);
  tcase_add_test (tests, channels_that_move_together_are_stored_about_once);
  tcase_add_test (tests, an_echo_of_another_channel_costs_little);
  tcase_add_test (tests, a_weight_that_rests_at_0_is_not_predicted_below_it);
  tcase_add_test (tests, the_decoder_finds_the_same_figures);
}
