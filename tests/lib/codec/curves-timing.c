/* Frame times and gaps come back. */
#include "roundtrip.h"

#include "codec/chunker.h"

static const PlugBound bounds[] = { { 0.001, 0.0001 }, { 0, 0 } };

static guint64
next_interval (GRand *rand, guint style)
{
  static const gint32 jitters[] = { 1, 20000, 30000000 };
  guint64 interval = SECOND / 30 + (guint64) g_rand_int_range (rand, 0, jitters[style % 3]);

  if (style >= 3 && g_rand_double (rand) < 0.1)
    interval = (guint64) g_rand_int_range (rand, 0, 3000);
  if (style >= 6 && g_rand_double (rand) < 0.05)
    interval = 40000 * SECOND;
  return interval;
}

static void
assert_same_entries (const PlugClip *original, const PlugClip *decoded, guint64 tolerance)
{
  PlugClipEntry a = PLUG_CLIP_ENTRY_INIT;
  PlugClipEntry b = PLUG_CLIP_ENTRY_INIT;
  guint64 last = 0;
  guint64 latest = 0;

  while (plug_clip_next (original, &a)) {
    ck_assert (plug_clip_next (decoded, &b));
    ck_assert ((a.values == NULL) == (b.values == NULL));
    ck_assert_uint_le (MAX (a.time, b.time) - MIN (a.time, b.time), tolerance);
    ck_assert_uint_le (MAX (a.duration, b.duration) - MIN (a.duration, b.duration), 2 * tolerance);
    ck_assert_uint_ge (b.time, last);
    last = b.time;
    latest = a.time;
  }
  /* The next chunk could begin where this one's last entry does. */
  ck_assert_uint_le (last, latest);
  ck_assert_uint_eq (decoded->end, original->end);
}

START_TEST (uneven_times_and_gaps_come_back)
{
  g_autoptr (PlugHeader) header = make_scalar_header (1);
  g_autoptr (PlugClip) clip = plug_clip_new (1);
  GRand *rand = g_rand_new_with_seed (_i);
  PlugBound bound = bounds[_i % 2];
  guint64 time = 123456789;

  for (guint i = 0; i < 200; i++) {
    guint64 interval = next_interval (rand, _i / 2);
    float value = (float) ((double) time / SECOND / 7);

    if (g_rand_double (rand) < 0.15)
      plug_clip_add_gap (clip, time, g_rand_boolean (rand) ? interval : interval / 2);
    else
      plug_clip_add_frame (clip, time, interval, &value);
    time += interval;
  }
  g_rand_free (rand);

  g_autoptr (PlugClip) decoded = round_trip (header, bound, clip, NULL);

  assert_same_entries (clip, decoded, plug_bound_is_lossless (bound) ? 0 : 4999);
  assert_within_bound (header, bound, clip, decoded);
}
END_TEST

/* Three frames at each time, so that the usual interval is 0. */
START_TEST (equal_times_stay_small_and_in_order)
{
  g_autoptr (PlugHeader) header = make_scalar_header (0);
  g_autoptr (PlugClip) clip = plug_clip_new (0);
  GRand *rand = g_rand_new_with_seed (_i);
  PlugCurvesStats stats = { 0 };
  guint64 time = 0;

  for (guint i = 0; i < 3u << _i; i++) {
    time += i % 3 == 1 ? next_interval (rand, 1) : 0;
    plug_clip_add_frame (clip, time, SECOND / 30, NULL);
  }
  g_rand_free (rand);

  g_autoptr (PlugClip) decoded = round_trip (header, bounds[0], clip, &stats);

  assert_same_entries (clip, decoded, 4999);
  ck_assert_uint_lt (stats.timing_bits, 100 + 16 * clip->n_frames);
}
END_TEST

START_TEST (frames_at_the_nominal_rate_are_exact_and_nearly_free)
{
  g_autoptr (PlugHeader) header = plug_header_new ("ntsc");
  g_autoptr (PlugClip) clip = plug_clip_new (0);
  PlugCurvesStats stats = { 0 };

  plug_header_set_rate (header, 30000, 1001);
  for (guint64 frame = 107000 + (guint64) _i; frame < 107300; frame++)
    plug_clip_add_frame (clip, frame * SECOND * 1001 / 30000, SECOND / 30, NULL);

  g_autoptr (PlugClip) decoded = round_trip (sealed (header), bounds[0], clip, &stats);

  assert_same_entries (clip, decoded, 0);
  ck_assert_uint_lt (stats.timing_bits, 40);
}
END_TEST

START_TEST (a_chunk_may_hold_only_gaps)
{
  g_autoptr (PlugHeader) header = make_scalar_header (3);
  g_autoptr (PlugClip) clip = plug_clip_new (3);

  plug_clip_add_gap (clip, SECOND, SECOND / 4);
  plug_clip_add_gap (clip, 2 * SECOND, SECOND);

  g_autoptr (PlugClip) decoded = round_trip (header, bounds[0], clip, NULL);

  assert_same_entries (clip, decoded, 0);
}
END_TEST

START_TEST (a_clip_ends_by_time_by_size_or_when_time_goes_back)
{
  g_autoptr (PlugHeader) header = make_scalar_header (1);
  PlugChunker chunker = plug_chunker_init (header, SECOND, G_MAXUINT);

  ck_assert (!plug_chunker_ends_before (&chunker, 9 * SECOND));
  plug_chunker_add (&chunker, 5 * SECOND, 0, NULL);
  ck_assert (!plug_chunker_ends_before (&chunker, 6 * SECOND - 1));
  ck_assert (plug_chunker_ends_before (&chunker, 6 * SECOND));
  ck_assert (plug_chunker_ends_before (&chunker, 5 * SECOND - 1));

  guint n_entries = 1;

  for (; !plug_chunker_ends_before (&chunker, 5 * SECOND); n_entries++)
    plug_chunker_add (&chunker, 5 * SECOND, 0, header->defaults);
  ck_assert_uint_eq (n_entries, 65536);
  plug_clip_free (plug_chunker_pop (&chunker));

  g_autoptr (PlugHeader) wide = make_scalar_header (1024);

  ck_assert_uint_eq (plug_curves_max_entries (wide), 16384);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, uneven_times_and_gaps_come_back, 0, 18);
  tcase_add_loop_test (tests, equal_times_stay_small_and_in_order, 0, 13);
  tcase_add_loop_test (tests, frames_at_the_nominal_rate_are_exact_and_nearly_free, 0, 3);
  tcase_add_test (tests, a_chunk_may_hold_only_gaps);
  tcase_add_test (tests, a_clip_ends_by_time_by_size_or_when_time_goes_back);
}
