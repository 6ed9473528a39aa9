/* Senders that leave and come back, those that are refused, and the causes of loss. */
#include "network.h"

static const PlugReceiverSettings recording = { .timeout = 3 * SECOND };

static const PlugProtocol *const protocols[] = { &plug_own_protocol, &plug_avatar_protocol,
  &plug_vmc_protocol, &plug_livelink_protocol };

/* A Live Link subject of its own. */
static Peer *
phone_new (Network *network, guint number)
{
  g_autofree char *name = g_strdup_printf ("phone%u", number);
  g_autoptr (PlugHeader) header = plug_header_new (name);
  Peer *peer = peer_new (
      network, (PlugSenderSettings){ .protocol = &plug_livelink_protocol }, (guint16) number);

  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  peer_set_header (peer, PLUG_ENCODING_RAW, sealed (header));
  return peer;
}

static void
visit (Network *network, guint number, guint first, guint last)
{
  g_autoptr (Peer) peer = phone_new (network, number);

  peer_count (peer, first, last);
}

START_TEST (a_sender_that_comes_back_has_its_own_id)
{
  g_autoptr (Network) network = network_new (recording);
  g_autoptr (Peer) peer =
      peer_new (network, (PlugSenderSettings){ protocols[_i], .player_id = 1 }, 1);
  guint id = _i < 2 ? 1 : 256;
  PlugSenderInfo info;

  peer_count (peer, 1, 40);
  network_run (network, 60 * SECOND);
  ck_assert (!plug_receiver_get_sender (network->receiver, 0, &info));
  ck_assert_uint_eq (plug_receiver_get_deadline (network->receiver), PLUG_NO_TIME);

  for (guint i = 41; i <= 80; i++)
    peer_send_values (peer, (2400 + i) * STEP, &(float){ (float) i });
  network_run (network, 63 * SECOND);
  assert_counts (network, id, 1, 80);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).frames, 80);

  g_autoptr (GPtrArray) frames = network_get_items (network, id, PLUG_NET_DATA);

  ck_assert_double_eq_tol (((PlugNetItem *) frames->pdata[40])->packet.time, 2441 * STEP, MS);
}
END_TEST

/* All at one instant, or a hundred at a time. The first comes back at the end. */
START_TEST (a_thousand_visitors_keep_nobody_out)
{
  g_autoptr (Network) network = network_new (recording);

  for (guint i = 0; i < 1000; i++) {
    g_autoptr (Peer) peer = phone_new (network, i);

    peer->delay = _i == 0 ? 0 : i / 100 * 100 * MS;
    peer_count (peer, 1, 1);
  }
  visit (network, 1000, 40, 200);
  network_run (network, 10 * SECOND);

  g_autoptr (Peer) first = phone_new (network, 0);

  peer_send_values (first, 11 * SECOND, &(float){ 2 });
  network_run (network, 12 * SECOND);
  assert_counts (network, 256, 1, 2);
  assert_counts (network, 1256, 40, 200);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).frames, 1000 + 161 + 1);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).rejected, 0);
}
END_TEST

START_TEST (senders_that_stay_keep_their_places)
{
  g_autoptr (Network) network = network_new (recording);

  for (guint i = 0; i < 255; i++)
    visit (network, i, 1, 30);
  visit (network, 255, 21, 25);
  network_run (network, 2 * SECOND);

  const PlugRefusals *refusals = plug_receiver_get_refusals (network->receiver);

  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).frames, 255 * 30);
  ck_assert (refusals->length == 1 && refusals->entries[0].reason == PLUG_REFUSED_FULL);
  ck_assert_uint_eq (refusals->entries[0].n_packets, 5);
}
END_TEST

START_TEST (a_recording_keeps_two_senders_with_one_id)
{
  g_autoptr (Network) network = network_new (recording);
  PlugSenderSettings settings = { protocols[_i], .player_id = 1 };
  g_autoptr (Peer) first = peer_new (network, settings, 1);
  g_autoptr (Peer) second = peer_new (network, settings, 2);

  peer_count (first, 1, 60);
  peer_count (second, 11, 400);
  network_run (network, 11 * SECOND);
  assert_counts (network, 1, 1, 60);
  assert_counts (network, 256, 11, 400);
}
END_TEST

START_TEST (refusals_are_all_counted_however_many_hosts_there_are)
{
  PlugReceiverSettings settings = { .hosts = &(PlugAddress){ .host = { 7 } }, .n_hosts = 1 };
  g_autoptr (PlugReceiver) receiver = plug_receiver_new (&settings, NULL);
  const PlugRefusals *refusals = plug_receiver_get_refusals (receiver);
  guint64 counts[PLUG_N_REFUSAL_REASONS] = { 0 };

  for (guint i = 0; i < 200; i++)
    plug_receiver_add (
        receiver, (const guint8 *) "noise", 5, &(PlugAddress){ .host = { i % 100 } }, 0);
  for (guint i = 0; i < refusals->length; i++)
    counts[refusals->entries[i].reason] += refusals->entries[i].n_packets;
  ck_assert_uint_eq (counts[PLUG_REFUSED_HOST], 198);
  ck_assert_uint_eq (counts[PLUG_REFUSED_UNKNOWN], 2);
  ck_assert (!refusals->entries[refusals->length - 1].has_host);
}
END_TEST

START_TEST (an_overflow_is_not_blamed_on_the_network)
{
  g_autoptr (Network) network = network_new (recording);
  g_autoptr (Peer) peer =
      peer_new (network, (PlugSenderSettings){ &plug_avatar_protocol, .player_id = 1 }, 1);

  for (guint i = 1; i <= 100; i++) {
    peer->n_copies = i != 10 && (i <= 30 || i > 70);
    peer_count (peer, i, i);
  }
  network_run (network, 50 * STEP);
  plug_receiver_set_overflowed (network->receiver, 40);
  network_run (network, 104 * STEP);

  PlugNetStats stats = plug_receiver_get_stats (network->receiver);

  ck_assert_uint_eq (stats.lost, 1);
  ck_assert_uint_eq (stats.overflowed, 40);
  ck_assert_double_eq_tol (check_timeline (network, 1), 41 * STEP, 5 * MS);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_sender_that_comes_back_has_its_own_id, 0, 4);
  tcase_add_loop_test (tests, a_thousand_visitors_keep_nobody_out, 0, 2);
  tcase_add_test (tests, senders_that_stay_keep_their_places);
  tcase_add_loop_test (tests, a_recording_keeps_two_senders_with_one_id, 0, 2);
  tcase_add_test (tests, refusals_are_all_counted_however_many_hosts_there_are);
  tcase_add_test (tests, an_overflow_is_not_blamed_on_the_network);
}
