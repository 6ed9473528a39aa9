#include "sync/audio-timeline.h"
#include "suite.h"

#include <math.h>

#define SECOND 1e9
#define RATE 48000

typedef struct {
  double ppm, start, seconds, noise;
  guint buffer_size;
  double dropout; /* seconds of samples lost at 30 s */
  double hold_up; /* seconds for which the capturing thread sleeps at 30 s */
  double step;    /* added to timestamps from 30 s on */
} Card;

typedef struct {
  double worst;      /* outside the first 10 s and the 10 s after the mishap */
  double worst_ever; /* after the first 10 s */
  guint64 n_samples, n_added;
  PlugAudioStats stats;
} Outcome;

static Outcome
capture (Card card)
{
  g_autoptr (PlugAudioTimeline) timeline = plug_audio_timeline_new (40000000);
  g_autoptr (GRand) random = g_rand_new_with_seed (card.buffer_size);
  g_autoptr (GArray) truths = g_array_new (FALSE, FALSE, sizeof (double));
  double rate = RATE * (1 + card.ppm / 1e6);
  Outcome outcome = { 0 };
  guint n_taken = 0;
  PlugAudioSpan span;

  plug_audio_timeline_set_rate (timeline, RATE);
  for (double truth = card.start; truth < card.seconds;) {
    double stamp = truth + g_rand_double_range (random, -1, 1) * card.noise;

    if (truth >= 30 && truth < 30 + card.hold_up)
      stamp = 30 + card.hold_up;
    if (truth < 30 || truth >= 30 + card.dropout) {
      double step = truth >= 30 ? card.step : 0;

      plug_audio_timeline_add_buffer (
          timeline, (guint64) llround (MAX (stamp + step, 0) * SECOND), card.buffer_size);
      g_array_append_vals (truths, &(double){ truth + step }, 1);
      outcome.n_added += card.buffer_size;
    }
    truth += card.buffer_size / rate;

    while (plug_audio_timeline_next (timeline, FALSE, &span)) {
      outcome.n_samples += span.n_samples;
      if (span.is_silence)
        continue;

      /* What happened as a buffer began must map to that buffer's first sample. */
      double when = g_array_index (truths, double, n_taken++);
      double mapped = (double) plug_audio_timeline_map (timeline, llround (when * SECOND));
      double error = fabs (mapped / SECOND - (double) (outcome.n_samples - span.n_samples) / RATE);

      if (when > card.start + 10)
        outcome.worst_ever = MAX (outcome.worst_ever, error);
      if (when > card.start + 10 && (when < 29 || when > 40 + card.dropout))
        outcome.worst = MAX (outcome.worst, error);
    }
  }
  outcome.stats = plug_audio_timeline_get_stats (timeline);
  return outcome;
}

static const Card drifting[] = {
  { .ppm = 200, .buffer_size = 480, .noise = 0.002 },
  { .ppm = -200, .buffer_size = 1024, .noise = 0.002 },
  { .ppm = 10000, .buffer_size = 480, .noise = 0.002 },
  { .ppm = -5000, .buffer_size = 4800 },
  { .ppm = 100, .buffer_size = 480, .noise = 0.002, .hold_up = 0.2 },
  { .ppm = 100, .buffer_size = 480, .noise = 0.002, .hold_up = 2 },
};

START_TEST (drift_is_followed_without_touching_the_audio)
{
  Card card = drifting[_i];

  card.seconds = 600;

  Outcome outcome = capture (card);

  ck_assert_double_lt (outcome.worst_ever, 0.0005);
  ck_assert_double_eq_tol (outcome.stats.drift, card.ppm, 10);
  ck_assert_uint_eq (outcome.n_samples, outcome.n_added);
}
END_TEST

START_TEST (holes_and_a_late_start_are_filled)
{
  Outcome outcome = capture ((Card){ .ppm = 200,
      .start = 0.3,
      .seconds = 100,
      .noise = 0.002,
      .buffer_size = 480,
      .dropout = 2.5 });

  ck_assert_double_lt (outcome.worst, 0.0005);
  ck_assert_double_lt (outcome.worst_ever, 0.003);
  ck_assert_uint_eq (outcome.stats.n_holes, 1);
  ck_assert_double_eq_tol ((double) outcome.stats.silence / SECOND, 2.8, 0.012);
}
END_TEST

static const Card stepping[] = { { .dropout = 0.02 }, { .step = 0.003 }, { .step = -0.02 },
  { .step = -0.5 }, { .step = 1e6 } };

START_TEST (other_jumps_move_the_frames_instead)
{
  Card card = stepping[_i];

  card.ppm = -150;
  card.seconds = 100;
  card.noise = 0.002;
  card.buffer_size = 480;

  Outcome outcome = capture (card);

  ck_assert_double_lt (outcome.worst, card.step > 1 ? 0.003 : 0.0005);
  ck_assert_uint_eq (outcome.n_samples, outcome.n_added);
}
END_TEST

START_TEST (exact_timestamps_change_nothing)
{
  g_autoptr (PlugAudioTimeline) timeline = plug_audio_timeline_new (40000000);
  const guint rates[] = { 44100, 8000 };
  guint64 base = 0;
  PlugAudioSpan span;

  for (guint r = 0; r < 2; r++, base = span.time + span.duration) {
    plug_audio_timeline_set_rate (timeline, rates[r]);
    for (guint64 i = 0; i < 1000; i++) {
      guint64 time = base + i * 1024 * 1000000000 / rates[r];

      plug_audio_timeline_add_buffer (timeline, i % 7 == 6 ? PLUG_NO_TIME : time, 1024);
      ck_assert (plug_audio_timeline_next (timeline, FALSE, &span));
      ck_assert_uint_eq (span.time, time);
    }
  }
  ck_assert_int_eq (plug_audio_timeline_map (timeline, 123456789012), 123456789012);
  ck_assert_int_eq (plug_audio_timeline_get_reach (timeline), base);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (
      tests, drift_is_followed_without_touching_the_audio, 0, G_N_ELEMENTS (drifting));
  tcase_add_test (tests, holes_and_a_late_start_are_filled);
  tcase_add_loop_test (tests, other_jumps_move_the_frames_instead, 0, G_N_ELEMENTS (stepping));
  tcase_add_test (tests, exact_timestamps_change_nothing);
}
