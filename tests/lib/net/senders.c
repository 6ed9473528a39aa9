/* Several senders at one receiver: joining, leaving, restarting and clashing. */
#include "network.h"

static const PlugReceiverSettings room = { .drop_late = TRUE, .timeout = 3 * SECOND };
static const PlugReceiverSettings one = {
  .drop_late = TRUE, .timeout = 3 * SECOND, .follow_one = TRUE
};

static const PlugProtocol *const protocols[] = { &plug_own_protocol, &plug_avatar_protocol,
  &plug_vmc_protocol, &plug_livelink_protocol };

/* The port serves as the seed too, as both change when a sender restarts. */
static Peer *
join (Network *network, const PlugProtocol *protocol, guint player_id, guint16 port)
{
  PlugSenderSettings settings = { protocol, .player_id = player_id, .seed = port * 0x12345u };

  return peer_new (network, settings, port);
}

static void
visit (
    Network *network, const PlugProtocol *protocol, guint id, guint16 port, guint first, guint last)
{
  g_autoptr (Peer) peer = join (network, protocol, id, port);

  peer_count (peer, first, last);
}

static guint
count_items (const Network *network, guint player_id, PlugNetItemKind kind)
{
  g_autoptr (GPtrArray) items = network_get_items (network, player_id, kind);

  return items->len;
}

START_TEST (a_room_keeps_every_protocol_apart)
{
  g_autoptr (Network) network = network_new (room);
  PlugSenderInfo info;

  visit (network, &plug_own_protocol, 7, 1, 1, 40);
  visit (network, &plug_avatar_protocol, 255, 2, 2, 41);
  visit (network, &plug_vmc_protocol, 0, 3, 3, 42);
  visit (network, &plug_vmc_protocol, 0, 4, 8, 43);
  visit (network, &plug_livelink_protocol, 0, 5, 20, 44);
  network_run (network, 2 * SECOND);
  assert_counts (network, 7, 1, 40);
  assert_counts (network, 255, 2, 41);
  assert_counts (network, 256, 3, 42);
  assert_counts (network, 257, 8, 43);
  assert_counts (network, 258, 20, 44);

  ck_assert (plug_receiver_get_sender (network->receiver, 4, &info));
  ck_assert (info.player_id == 258 && info.protocol == &plug_livelink_protocol);
  ck_assert (info.address.port == 5 && info.stats.frames == 25);
  ck_assert_str_eq (info.name, "test");
  ck_assert (!plug_receiver_get_sender (network->receiver, 5, &info));
}
END_TEST

START_TEST (one_sender_is_followed_and_never_two)
{
  g_autoptr (Network) network = network_new (one);

  visit (network, protocols[_i % 3], 1, 1, 1, 100);
  visit (network, protocols[_i % 3], _i < 3 ? 1 : 2, 2, 10, 90);
  network_run (network, 5 * SECOND);
  assert_counts (network, 0, 1, 100);
}
END_TEST

START_TEST (another_is_followed_when_the_first_falls_silent)
{
  g_autoptr (Network) network = network_new (one);

  visit (network, protocols[_i], 1, 1, 1, 40);
  visit (network, protocols[_i], 2, 2, 10, 200);
  network_run (network, 203 * STEP);

  g_autoptr (GPtrArray) frames = network_get_items (network, 0, PLUG_NET_DATA);
  const PlugNetItem *next = frames->pdata[40];

  ck_assert_uint_ne (next->player_id, ((PlugNetItem *) frames->pdata[39])->player_id);
  ck_assert_float_eq_tol (first_value (next), 81, 2);
  ck_assert_float_eq (first_value (frames->pdata[frames->len - 1]), 200);
  ck_assert_double_eq_tol (check_timeline (network, 0), next->packet.time - 41 * STEP, MS);
}
END_TEST

/* At once or after a pause, from a new port or through a relay that hides it. */
START_TEST (a_restarted_sender_goes_on_in_the_same_stream)
{
  const PlugProtocol *protocol = protocols[_i % 4];
  guint pause = _i & 4 ? 60 : 0;
  g_autoptr (Network) network = network_new (room);
  g_autoptr (Peer) again = join (network, protocol, 1, 2);

  visit (network, protocol, 1, 1, 1, 80);
  again->port = _i & 8 ? 1 : 2;
  again->clock_offset = 100 * SECOND;
  for (guint i = 81; i <= 160; i++)
    peer_send_values (again, (i + pause) * STEP, &(float){ (float) i });
  network_run (network, (170 + pause) * STEP);

  assert_counts (network, _i % 4 < 2 ? 1 : 256, 1, 160);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).lost, 0);
}
END_TEST

START_TEST (the_same_packets_again_are_a_restart)
{
  g_autoptr (Network) network = network_new (one);

  for (guint round = 0; round < 2; round++) {
    g_autoptr (Peer) peer = join (network, protocols[_i], 1, 1);

    peer->delay = 2 * SECOND * round;
    peer_count (peer, 1, 20);
  }
  network_run (network, 4 * SECOND);
  ck_assert_uint_eq (count_items (network, 0, PLUG_NET_DATA), 40);
  check_timeline (network, 0);
}
END_TEST

START_TEST (a_new_port_for_each_datagram_is_one_sender)
{
  g_autoptr (Network) network = network_new (room);
  g_autoptr (Peer) peer = join (network, protocols[_i], 1, 1);

  peer_count (peer, 1, 60);
  for (guint i = 0; i < network->flights->len; i++)
    g_array_index (network->flights, Flight, i).port = (guint16) i;
  network_run (network, 2 * SECOND);
  assert_counts (network, _i < 2 ? 1 : 256, 1, 60);
}
END_TEST

START_TEST (a_second_sender_with_the_same_id_is_refused)
{
  g_autoptr (Network) network = network_new (room);

  visit (network, &plug_own_protocol, 1, 1, 1, 60);
  visit (network, &plug_avatar_protocol, 1, 2, 11, 40);
  network_run (network, 2 * SECOND);
  assert_counts (network, 1, 1, 60);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).rejected, 30);
}
END_TEST

START_TEST (a_player_may_come_back_in_another_protocol)
{
  g_autoptr (Network) network = network_new (room);

  visit (network, &plug_own_protocol, 1, 1, 1, 20);
  visit (network, &plug_avatar_protocol, 1, 2, 21, 60);
  network_run (network, 2 * SECOND);
  assert_counts (network, 1, 1, 60);
}
END_TEST

START_TEST (players_leave_unless_they_are_listed)
{
  PlugReceiverSettings settings = room;

  settings.players = (const guint[]){ 1, 2 };
  settings.n_players = _i == 0 ? 0 : 2;

  g_autoptr (Network) network = network_new (settings);

  visit (network, &plug_own_protocol, 1, 1, 1, 20);
  visit (network, &plug_own_protocol, 3, 3, 1, 200);
  network_run (network, 3400 * MS);
  ck_assert_uint_eq (count_items (network, 0, PLUG_NET_END), 0);
  network_run (network, 3600 * MS);
  ck_assert_uint_eq (count_items (network, 1, PLUG_NET_END), _i == 0);
  ck_assert_int_eq (count_items (network, 3, PLUG_NET_DATA) > 0, _i == 0);
  ck_assert_uint_ge (plug_receiver_get_stats (network->receiver).frames, 20);
}
END_TEST

START_TEST (a_player_does_not_hear_itself)
{
  PlugReceiverSettings settings = one;

  settings.ignored_player = 1;

  g_autoptr (Network) network = network_new (settings);

  visit (network, protocols[_i], 1, 1, 1, 40);
  visit (network, protocols[_i], 2, 2, 10, 30);
  network_run (network, 3 * SECOND);
  assert_counts (network, 0, 10, 30);
}
END_TEST

START_TEST (a_full_room_refuses_one_more)
{
  g_autoptr (Network) network = network_new (room);

  for (guint id = 1; id <= 255; id++)
    visit (network, &plug_own_protocol, id, (guint16) id, 1, 5);
  visit (network, &plug_livelink_protocol, 0, 999, 2, 5);
  network_run (network, SECOND);
  for (guint id = 1; id <= 255; id++)
    assert_counts (network, id, 1, 5);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).rejected, 4);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_room_keeps_every_protocol_apart);
  tcase_add_loop_test (tests, one_sender_is_followed_and_never_two, 0, 5);
  tcase_add_loop_test (tests, another_is_followed_when_the_first_falls_silent, 0, 3);
  tcase_add_loop_test (tests, a_restarted_sender_goes_on_in_the_same_stream, 0, 16);
  tcase_add_loop_test (tests, the_same_packets_again_are_a_restart, 0, 4);
  tcase_add_loop_test (tests, a_new_port_for_each_datagram_is_one_sender, 0, 4);
  tcase_add_test (tests, a_second_sender_with_the_same_id_is_refused);
  tcase_add_test (tests, a_player_may_come_back_in_another_protocol);
  tcase_add_loop_test (tests, players_leave_unless_they_are_listed, 0, 2);
  tcase_add_loop_test (tests, a_player_does_not_hear_itself, 0, 2);
  tcase_add_test (tests, a_full_room_refuses_one_more);
}
