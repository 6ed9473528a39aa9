/* Trackers whose stamps are good, bad, or good but for a jump. */
#include "network.h"

#include "net/trackers/osc.h"

#define N_FRAMES 400
#define INTERVAL (SECOND / 30)

typedef struct {
  Network *network;
  gboolean is_vmc;
  guint rate_n, rate_d; /* as Live Link declares it; it counts 60 ticks a second if rate_d is 1 */
  guint16 port;
} Tracker;

/* Bit 0 of @variant chooses VMC, and bit 1 a live receiver. */
static Tracker
start (int variant)
{
  PlugReceiverSettings settings = { .drop_late = (variant & 2) != 0 };

  return (Tracker){ network_new (settings), variant & 1, 60, 1, 1 };
}

static void
stop (Tracker *tracker)
{
  network_free (tracker->network);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tracker, stop)

static void
append_vmc (GByteArray *out, double seconds, float jaw)
{
  plug_osc_start_bundle (out);
  plug_append_be (out, 36, 4);
  plug_osc_append_string (out, "/VMC/Ext/Blend/Val");
  plug_osc_append_string (out, ",sf");
  plug_osc_append_string (out, "JawOpen");
  plug_append_be (out, plug_float_to_bits (jaw), 4);
  plug_append_be (out, 20, 4);
  plug_osc_append_string (out, "/VMC/Ext/T");
  plug_osc_append_string (out, ",f");
  plug_append_be (out, plug_float_to_bits ((float) seconds), 4);
}

static void
append_live_link (GByteArray *out, const Tracker *tracker, double seconds, float jaw)
{
  double ticks = seconds * (tracker->rate_d == 1 ? 60 : 30);

  g_byte_array_append (out, (const guint8 *) "\6\0\0\0\1D\0\0\0\1S", 11);
  plug_append_be (out, (guint32) ticks, 4);
  plug_append_be (out, plug_float_to_bits ((float) fmod (ticks, 1)), 4);
  plug_append_be (out, tracker->rate_n, 4);
  plug_append_be (out, tracker->rate_d, 4);
  plug_append_u8 (out, 61);
  for (guint i = 0; i < 61; i++)
    plug_append_be (out, plug_float_to_bits (i == 17 ? jaw : 0), 4);
}

static void
send_frame (Tracker *tracker, double seconds, guint jaw, guint64 arrival)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  if (tracker->is_vmc)
    append_vmc (out, seconds, (float) jaw);
  else
    append_live_link (out, tracker, seconds, (float) jaw);
  network_add (tracker->network, out->data, out->len, tracker->port, SECOND + arrival);
}

static PlugNetStats
finish (Tracker *tracker)
{
  network_run (tracker->network, 30 * SECOND);
  plug_receiver_finish (tracker->network->receiver);
  network_run (tracker->network, 30 * SECOND);
  return plug_receiver_get_stats (tracker->network->receiver);
}

/* Each frame from @first on must be within @tolerance of its number of INTERVALs. */
static void
assert_times (const Tracker *tracker, guint first, guint64 tolerance)
{
  g_autoptr (GPtrArray) frames = network_get_items (tracker->network, 0, PLUG_NET_DATA);

  for (guint i = first; i < frames->len; i++) {
    const PlugNetItem *frame = frames->pdata[i];
    gint64 error =
        (gint64) (frame->packet.time - SECOND - (guint64) first_value (frame) * INTERVAL);

    if (ABS (error) > (gint64) tolerance)
      ck_abort_msg ("frame %u is %g ms off", i, (double) error / MS);
  }
}

static void
assert_whole (Tracker *tracker, guint n_frames)
{
  ck_assert_uint_eq (finish (tracker).lost, 0);
  assert_counts (tracker->network, 0, 0, n_frames - 1);
}

START_TEST (arbitrary_ticks_give_way_to_arrival_times)
{
  for (guint seed = 0; seed < 25; seed++) {
    g_auto (Tracker) tracker = start (_i);
    g_autoptr (GRand) random = g_rand_new_with_seed (seed * 4 + (guint) _i);

    for (guint i = 0; i < 100; i++)
      send_frame (&tracker, 500 + floor (i / 30.0) + g_rand_int_range (random, 0, 61) / 60.0, i,
          i * INTERVAL);
    assert_whole (&tracker, 100);
    assert_times (&tracker, 0, 150 * MS);
    assert_times (&tracker, 10, MS);
  }
}
END_TEST

/* By chance, the first few stamps can look like those of a good clock whose frames were overtaken.
 */
START_TEST (arbitrary_ticks_that_begin_well_are_recorded_in_order)
{
  static const guint ticks[][8] = { { 39, 43, 41, 6, 17, 55, 55, 0 },
    { 1, 7, 15, 18, 12, 32, 9, 44 }, { 30, 25, 26, 41, 57, 0, 40, 6 },
    { 32, 33, 37, 35, 52, 55, 39, 52 }, { 10, 12, 14, 16, 18, 22, 20, 1 },
    { 10, 12, 14, 16, 18, 20, 26, 1 } };
  static const guint rates[] = { 15, 30, 60 };
  g_auto (Tracker) tracker = start (0);

  for (guint i = 0; i < 20; i++)
    send_frame (&tracker, 500 + (i < 8 ? ticks[_i / 3][i] : i * 37 % 61) / 60.0, i,
        i * SECOND / rates[_i % 3]);
  assert_whole (&tracker, 20);
}
END_TEST

START_TEST (a_still_face_under_a_bad_clock_is_no_copy)
{
  g_auto (Tracker) tracker = start (_i);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_FRAMES; i++) {
    double seconds =
        500 + floor (i / 30.0) + (_i & 4 ? g_rand_int_range (random, 0, 61) / 60.0 : 0);

    send_frame (&tracker, seconds, 0, i * INTERVAL);
    send_frame (&tracker, seconds, 0, i * INTERVAL + MS);
  }

  PlugNetStats stats = finish (&tracker);

  ck_assert_uint_eq (stats.frames, N_FRAMES);
  ck_assert_uint_eq (stats.duplicate, N_FRAMES);
}
END_TEST

START_TEST (any_declared_rate_is_read)
{
  static const guint rates[][2] = { { 30, 0 }, { 0, 0 }, { 0, 1 }, { 1, 30 }, { G_MAXUINT, 1 } };
  g_auto (Tracker) tracker = start (0);

  tracker.rate_n = rates[_i][0];
  tracker.rate_d = rates[_i][1];
  for (guint i = 0; i < N_FRAMES; i++)
    send_frame (&tracker, 500 + i / 30.0, i, i * INTERVAL);
  assert_whole (&tracker, N_FRAMES);
  assert_times (&tracker, 0, MS);
}
END_TEST

START_TEST (a_clock_that_jumps_costs_nothing)
{
  static const double jumps[] = { -0.75, -0.04, -0.1, -0.2, -2, -400, 0.3, 0.75, 3600 };

  for (guint j = 0; j < 2 * G_N_ELEMENTS (jumps); j++) {
    g_auto (Tracker) tracker = start (_i);
    guint end = j % 2 == 0 ? N_FRAMES : 101; /* for good, or for one frame */

    for (guint i = 0; i < N_FRAMES; i++)
      send_frame (
          &tracker, 500 + i / 30.0 + (i >= 100 && i < end ? jumps[j / 2] : 0), i, i * INTERVAL);
    assert_whole (&tracker, N_FRAMES);
    assert_times (&tracker, 0, 70 * MS);
    assert_times (&tracker, 300, MS);
  }
}
END_TEST

/* As from a program that counts its frames, and declares a rate that it does not reach. */
START_TEST (a_clock_at_the_wrong_pace_gives_way_to_arrival_times)
{
  static const double paces[] = { 0.25, 0.5, 0.85, 2 };
  g_auto (Tracker) tracker = start (_i);

  for (guint i = 0; i < N_FRAMES; i++)
    send_frame (&tracker, 500 + i / 30.0 * paces[_i / 4], i, i * INTERVAL);
  assert_whole (&tracker, N_FRAMES);
  assert_times (&tracker, 0, 300 * MS);
  assert_times (&tracker, 40, MS);
}
END_TEST

/* The recorder gets jitter, copies, losses, a stall and frames that are long overtaken. */
START_TEST (good_stamps_are_used_on_a_bad_network)
{
  g_auto (Tracker) tracker = start (_i);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint) _i);
  guint n_lost = 0;

  for (guint i = 0; i < N_FRAMES; i++) {
    guint64 arrival = i * INTERVAL + (i % 10 == 0 ? 0 : g_rand_int_range (random, 0, 30) * MS);

    if (i >= 200 && i < 215)
      arrival = 215 * INTERVAL + i;
    if (i % 50 == 33)
      arrival += 300 * MS;
    if (i % 40 == 3 || i % 80 == 44) {
      n_lost++;
      continue;
    }
    send_frame (&tracker, 500 + i / 30.0, i, arrival);
    if (i > 10 && i % 7 == 0)
      send_frame (&tracker, 500 + i / 30.0, i, arrival + 60 * MS);
  }

  PlugNetStats stats = finish (&tracker);

  ck_assert_uint_eq (stats.frames, N_FRAMES - n_lost);
  ck_assert_uint_eq (stats.lost, tracker.is_vmc ? 0 : n_lost);
  assert_times (&tracker, 0, 2 * MS);
}
END_TEST

START_TEST (jitter_from_the_first_frame_does_not_discredit_a_clock)
{
  for (guint seed = 0; seed < 30; seed++) {
    g_auto (Tracker) tracker = start (_i);
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);

    for (guint i = 0; i < 90; i++)
      send_frame (&tracker, 500 + i / 30.0, i,
          i * INTERVAL + (i % 10 == 0 ? 0 : g_rand_int_range (random, 0, 70) * MS));
    assert_whole (&tracker, 90);
    assert_times (&tracker, 0, MS);
  }
}
END_TEST

START_TEST (an_early_hold_up_does_not_discredit_a_clock)
{
  g_auto (Tracker) tracker = start (0);
  guint64 end = 12 * INTERVAL + (guint64) _i * 30 * MS;

  for (guint i = 0; i < 90; i++)
    send_frame (&tracker, 500 + i / 30.0, i, i < 12 ? i * INTERVAL : MAX (i * INTERVAL, end + i));
  assert_whole (&tracker, 90);
  assert_times (&tracker, 0, MS);
}
END_TEST

START_TEST (a_clock_that_recovers_is_trusted_again)
{
  g_auto (Tracker) tracker = start (_i);

  for (guint i = 0; i < N_FRAMES; i++)
    send_frame (&tracker, i < 30 ? 500 - i : 500 + i / 30.0, i,
        i * INTERVAL + (i > 200 && i % 2 == 0 ? 20 * MS : 0));
  assert_whole (&tracker, N_FRAMES);
  assert_times (&tracker, 0, MS);
}
END_TEST

START_TEST (a_vmc_sender_is_a_restart_only_if_its_clock_is_new)
{
  static const struct {
    double uptime;
    guint pause; /* in frames */
    gboolean is_restart;
  } senders[] = { { 0, 0, TRUE }, { 0, 60, TRUE }, { 4, 150, TRUE }, { 5000, 0, FALSE },
    { 5000, 60, FALSE }, { 30, 15, FALSE }, { 504, 60, FALSE }, { 502, 0, TRUE } };
  g_auto (Tracker) tracker = start (1);

  for (guint i = 0; i < 120; i++) {
    tracker.port = i < 60 ? 1 : 2;
    send_frame (&tracker, i < 60 ? 500 + i / 30.0 : senders[_i].uptime + (i - 60) / 30.0, i,
        (i < 60 ? i : i + senders[_i].pause) * INTERVAL);
  }
  finish (&tracker);
  assert_counts (tracker.network, 256, 0, senders[_i].is_restart ? 119 : 59);
  if (!senders[_i].is_restart)
    assert_counts (tracker.network, 257, 60, 119);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, arbitrary_ticks_give_way_to_arrival_times, 0, 4);
  tcase_add_loop_test (tests, arbitrary_ticks_that_begin_well_are_recorded_in_order, 0, 18);
  tcase_add_loop_test (tests, a_still_face_under_a_bad_clock_is_no_copy, 0, 8);
  tcase_add_loop_test (tests, any_declared_rate_is_read, 0, 5);
  tcase_add_loop_test (tests, a_clock_that_jumps_costs_nothing, 0, 4);
  tcase_add_loop_test (tests, a_clock_at_the_wrong_pace_gives_way_to_arrival_times, 0, 16);
  tcase_add_loop_test (tests, good_stamps_are_used_on_a_bad_network, 0, 2);
  tcase_add_loop_test (tests, jitter_from_the_first_frame_does_not_discredit_a_clock, 0, 2);
  tcase_add_loop_test (tests, an_early_hold_up_does_not_discredit_a_clock, 1, 12);
  tcase_add_loop_test (tests, a_clock_that_recovers_is_trusted_again, 0, 4);
  tcase_add_loop_test (tests, a_vmc_sender_is_a_restart_only_if_its_clock_is_new, 0, 8);
}
