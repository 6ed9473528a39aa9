/* Senders that keep bad time, repeat themselves, or happen to look like something else. */
#include "network.h"

#include "base/wire.h"
#include "net/datagram.h"

static const PlugReceiverSettings live = { .drop_late = TRUE };

static Peer *
speaker_new (Network *network, int index)
{
  static const PlugProtocol *const protocols[] = { &plug_own_protocol, &plug_avatar_protocol,
    &plug_livelink_protocol, &plug_vmc_protocol };

  return peer_new (network, (PlugSenderSettings){ .protocol = protocols[index % 4] }, 1);
}

/* Sends frame @number, stamped with its number of STEPs, so that it arrives at @arrival. */
static void
send_for (Peer *peer, guint number, guint64 arrival)
{
  peer->delay = arrival - number * STEP;
  peer_count (peer, number, number);
}

static guint64
get_time (const Network *network, guint number)
{
  g_autoptr (GPtrArray) frames = network_get_items (network, 0, PLUG_NET_DATA);

  for (guint i = 0; i < frames->len; i++) {
    if (first_value (frames->pdata[i]) == (float) number)
      return ((PlugNetItem *) frames->pdata[i])->packet.time;
  }
  ck_abort_msg ("frame %u is missing", number);
  return 0;
}

START_TEST (a_sender_faster_than_real_time_loses_nothing)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, _i);

  for (guint i = 1; i <= 400; i++)
    send_for (peer, i, 20 * SECOND + i * MS / 10);
  network_run (network, 21 * SECOND);
  assert_counts (network, 0, 1, 400);
}
END_TEST

START_TEST (a_sender_slower_than_its_stamps_loses_nothing)
{
  static const guint percentages[] = { 101, 110, 200 };
  guint64 step = STEP * percentages[_i / 4] / 100;
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, _i);

  for (guint i = 1; i <= 800; i++)
    send_for (peer, i, i * step);
  network_run (network, 800 * step + LATENCY);
  assert_counts (network, 0, 1, 800);
  ck_assert_uint_eq (check_timeline (network, 0), 0);
  ck_assert_double_eq_tol (get_time (network, 800), 800.0 * (double) step, LATENCY + MS);
}
END_TEST

START_TEST (a_recording_of_a_slow_sender_has_the_times_of_arrival)
{
  g_autoptr (Network) network = network_new ((PlugReceiverSettings){ .drop_late = FALSE });
  g_autoptr (Peer) peer = speaker_new (network, _i);

  for (guint i = 1; i <= 200; i++)
    send_for (peer, i, 2 * STEP * i);
  network_run (network, 400 * STEP + LATENCY);
  assert_counts (network, 0, 1, 200);
  for (guint i = 20; i <= 200; i++)
    ck_assert_double_eq_tol (get_time (network, i), 2 * STEP * i, MS);
}
END_TEST

START_TEST (a_longer_route_costs_two_frames_and_is_forgotten)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, _i);

  for (guint i = 1; i <= 300; i++)
    send_for (peer, i, i * STEP + (i >= 100 && i < 200 ? 80 * MS : 0));
  network_run (network, 303 * STEP);
  ck_assert_uint_ge (plug_receiver_get_stats (network->receiver).frames, 296);
  ck_assert_uint_gt (get_time (network, 102), 102 * STEP + 30 * MS);
  ck_assert_double_eq_tol (get_time (network, 300), 300 * STEP, MS);
  check_timeline (network, 0);
}
END_TEST

START_TEST (jitter_beyond_the_latency_is_no_reason_to_move_frames)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, 0);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int most = 60 + 15 * _i;

  for (guint i = 1; i <= 2000; i++)
    send_for (peer, i, i * STEP + (i % 10 == 1 ? 0 : g_rand_int_range (random, 0, most)) * MS);
  network_run (network, 2010 * STEP);

  g_autoptr (GPtrArray) frames = network_get_items (network, 0, PLUG_NET_DATA);

  ck_assert_uint_gt (plug_receiver_get_stats (network->receiver).late, 200);
  /* Among the first few packets, jitter and a slow sender look alike. */
  for (guint i = 10; i < frames->len; i++) {
    const PlugNetItem *frame = frames->pdata[i];

    ck_assert_double_eq_tol (frame->packet.time, (guint64) first_value (frame) * STEP, MS);
  }
}
END_TEST

START_TEST (a_copy_that_comes_much_later_is_still_a_copy)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, _i);
  g_autoptr (Peer) echo = speaker_new (network, _i);

  echo->delay = 40 * MS;
  peer_count (peer, 1, 80);
  peer_count (echo, 1, 80);
  network_run (network, 3 * SECOND);
  assert_counts (network, 0, 1, 80);
}
END_TEST

START_TEST (a_still_pose_under_a_stuck_vmc_clock_is_no_copy)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = speaker_new (network, 3);

  for (guint i = 1; i <= 80; i++)
    send_for (peer, 1, i * STEP);
  network_run (network, 3 * SECOND);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).frames, 80);
}
END_TEST

START_TEST (an_avatar_packet_that_passes_plugs_checksum_is_kept)
{
  g_autoptr (Network) network = network_new (live);
  PlugDatagram envelope;

  for (guint i = 1; i <= 3; i++) {
    g_autoptr (GByteArray) packet = g_byte_array_new ();

    plug_append_u8 (packet, 33);
    plug_append_u32 (packet, i);
    for (guint field = 0; field <= 160; field++)
      plug_append_u32 (packet, plug_float_to_bits ((float) i * (field == 0 ? 0.025F : 1)));
    for (guint bits = 0;
         i == (guint) _i && !plug_datagram_parse (packet->data, 649, NULL, &envelope); bits++) {
      ck_assert_uint_le (bits, G_MAXUINT16);
      packet->data[9] = (guint8) bits;
      packet->data[10] = (guint8) (bits >> 8);
    }
    network_add (network, packet->data, packet->len, 1, i * STEP);
  }
  network_run (network, SECOND);
  assert_counts (network, 33, 1, 3);
}
END_TEST

/* The first silence is over ten seconds long. */
START_TEST (a_recording_keeps_the_silence_that_it_ends_in)
{
  g_autoptr (Network) network = network_new ((PlugReceiverSettings){ .drop_late = FALSE });
  g_autoptr (Peer) peer = speaker_new (network, 2);
  guint n_faceless = (guint) _i * 20;

  peer_count (peer, 1, 10);
  peer_count (peer, 611, 620);
  for (guint i = 1; i <= n_faceless; i++)
    peer_send_values (peer, (620 + i) * STEP, NULL);
  network_run (network, 620 * STEP + 8 * SECOND);
  plug_receiver_finish (network->receiver);
  network_run (network, network->now);
  ck_assert_double_eq_tol (
      check_timeline (network, 0), 599 * STEP + 8 * SECOND - LATENCY, STEP / 2.0);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_sender_faster_than_real_time_loses_nothing, 0, 4);
  tcase_add_loop_test (tests, a_sender_slower_than_its_stamps_loses_nothing, 0, 12);
  tcase_add_loop_test (tests, a_recording_of_a_slow_sender_has_the_times_of_arrival, 1, 4);
  tcase_add_loop_test (tests, a_longer_route_costs_two_frames_and_is_forgotten, 0, 4);
  tcase_add_loop_test (tests, jitter_beyond_the_latency_is_no_reason_to_move_frames, 0, 3);
  tcase_add_loop_test (tests, a_copy_that_comes_much_later_is_still_a_copy, 0, 4);
  tcase_add_test (tests, a_still_pose_under_a_stuck_vmc_clock_is_no_copy);
  tcase_add_loop_test (tests, an_avatar_packet_that_passes_plugs_checksum_is_kept, 1, 3);
  tcase_add_loop_test (tests, a_recording_keeps_the_silence_that_it_ends_in, 0, 2);
}
