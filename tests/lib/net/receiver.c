/* One sender, on a network that loses, delays and repeats. */
#include "network.h"

#include "codec/delta/delta.h"

#include <math.h>

static const PlugReceiverSettings live = { .drop_late = TRUE };
static const PlugReceiverSettings recording = { .drop_late = FALSE };

static const char opus_head[19] = "OpusHead\1\1\0\0\x80\xbb";
static const guint8 opus_silence[] = { 0xf8, 0xff, 0xfe };

/* For tests that loop over protocols. The first three can count what they lose. */
static PlugSenderSettings
speaking (int index)
{
  static const PlugProtocol *const protocols[] = { &plug_own_protocol, &plug_avatar_protocol,
    &plug_livelink_protocol, &plug_vmc_protocol };

  return (PlugSenderSettings){ .protocol = protocols[index] };
}

static PlugNetStats
stats_of (const Network *network)
{
  return plug_receiver_get_stats (network->receiver);
}

static void
assert_true_times (const Network *network, guint64 within)
{
  g_autoptr (GPtrArray) frames = network_get_items (network, 0, PLUG_NET_DATA);

  for (guint i = 0; i < frames->len; i++) {
    const PlugNetItem *frame = frames->pdata[i];

    ck_assert_double_eq_tol (frame->packet.time, first_value (frame) * STEP, within);
  }
}

START_TEST (frames_come_out_after_the_latency)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  peer_count (peer, 1, 10);
  network_run (network, 9 * STEP + LATENCY - MS);
  assert_counts (network, 0, 1, 8);
  network_run (network, 9 * STEP + LATENCY + MS);
  assert_counts (network, 0, 1, 9);
  assert_true_times (network, MS / 10.0);
}
END_TEST

START_TEST (jitter_and_reordering_do_not_reach_the_output)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 1; i <= 200; i++) {
    peer->delay = i % 10 == 1 ? 0 : (guint64) g_rand_int_range (random, 0, 45) * MS;
    peer_count (peer, i, i);
  }
  network_run (network, 204 * STEP);
  assert_counts (network, 0, 1, 200);
  assert_true_times (network, MS);
  ck_assert_uint_eq (stats_of (network).late + stats_of (network).duplicate, 0);
  ck_assert_uint_gt (stats_of (network).jitter, 5 * MS);
  ck_assert_uint_eq (stats_of (network).lost, 0);
}
END_TEST

START_TEST (every_datagram_twice_gives_each_frame_once)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  peer->n_copies = 2;
  peer_count (peer, 1, 80);
  network_run (network, 3 * SECOND);
  assert_counts (network, 0, 1, 80);
  ck_assert_uint_eq (stats_of (network).duplicate * 2, stats_of (network).packets);
}
END_TEST

START_TEST (loss_is_counted_and_is_a_gap_only_when_recording)
{
  g_autoptr (Network) network = network_new (_i < 3 ? live : recording);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i % 3), 1);

  for (guint i = 1; i <= 50; i++) {
    peer->n_copies = i != 10 && i != 20 && i != 21;
    peer_count (peer, i, i);
  }
  network_run (network, 53 * STEP);
  ck_assert_uint_eq (stats_of (network).lost, 3);
  ck_assert_uint_eq (stats_of (network).frames, 47);
  ck_assert_double_eq_tol (check_timeline (network, 0), _i < 3 ? 0 : 3 * STEP, MS / 10.0);
}
END_TEST

/* Its numbers show that nothing is missing, however uneven its times are. */
START_TEST (a_sender_that_hesitates_has_no_gap)
{
  g_autoptr (Network) network = network_new (recording);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);

  peer_count (peer, 1, 9);
  peer_count (peer, 13, 20);
  network_run (network, 23 * STEP);
  ck_assert_uint_eq (stats_of (network).frames, 17);
  ck_assert_uint_eq (check_timeline (network, 0), 0);
}
END_TEST

START_TEST (a_straggler_is_late_unless_recording)
{
  g_autoptr (Network) network = network_new (_i == 0 ? live : recording);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);

  for (guint i = 1; i <= 40; i++) {
    peer->delay = i == 10 ? 200 * MS : 0;
    peer_count (peer, i, i);
  }
  network_run (network, 2 * SECOND);
  ck_assert_uint_eq (stats_of (network).late, 1);
  ck_assert_uint_eq (stats_of (network).lost, 0);
  ck_assert_uint_eq (stats_of (network).frames, _i == 0 ? 39 : 40);
  check_timeline (network, 0);
}
END_TEST

static void
send_with_hold_up (Peer *peer)
{
  for (guint i = 1; i <= 120; i++) {
    peer->delay = i >= 40 && i < 60 ? (60 - i) * STEP : 0;
    peer_count (peer, i, i);
  }
}

START_TEST (live_delay_returns_after_a_hold_up)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  send_with_hold_up (peer);
  network_run (network, 62 * STEP + LATENCY + MS);

  g_autoptr (GPtrArray) frames = network_get_items (network, 0, PLUG_NET_DATA);

  ck_assert_float_eq (first_value (frames->pdata[frames->len - 1]), 62);
  ck_assert_double_eq_tol (stats_of (network).late, 18.5, 1);
  ck_assert_uint_gt (check_timeline (network, 0), 400 * MS);
  assert_true_times (network, 2 * MS);
}
END_TEST

START_TEST (a_recording_keeps_a_hold_up_at_its_true_times)
{
  g_autoptr (Network) network = network_new (recording);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  send_with_hold_up (peer);
  network_run (network, 123 * STEP);
  assert_counts (network, 0, 1, 120);
  assert_true_times (network, MS);
  ck_assert_uint_eq (check_timeline (network, 0), 0);
}
END_TEST

START_TEST (a_silence_is_a_gap)
{
  g_autoptr (Network) network = network_new (_i == 0 ? live : recording);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);

  peer_count (peer, 1, 20);
  network_run (network, 20 * STEP + SECOND);

  /* Time moves on downstream while the silence lasts. */
  const PlugNetItem *last = network->items->pdata[network->items->len - 1];

  ck_assert_int_eq (last->kind, _i == 0 ? PLUG_NET_GAP : PLUG_NET_FILLER);
  ck_assert_uint_ge (last->packet.time + last->packet.duration + LATENCY + 100 * MS, network->now);

  peer_count (peer, 141, 150);
  network_run (network, 153 * STEP);
  ck_assert_double_eq_tol (check_timeline (network, 0), 120 * STEP, MS);
  assert_true_times (network, MS);
}
END_TEST

START_TEST (a_slow_sender_has_no_gaps)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  for (guint i = 1; i <= 10; i++)
    peer_send_values (peer, i * SECOND, &(float){ (float) i });
  network_run (network, 11 * SECOND);
  assert_counts (network, 0, 1, 10);
  ck_assert_uint_eq (check_timeline (network, 0), 0);
}
END_TEST

START_TEST (a_short_gap_that_is_sent_comes_out)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i * 2), 1);

  peer_count (peer, 1, 9);
  peer_send_values (peer, 10 * STEP, NULL);
  peer_count (peer, 12, 15);
  network_run (network, 18 * STEP);
  ck_assert_double_eq_tol (check_timeline (network, 0), 2 * STEP, MS / 10.0);
}
END_TEST

START_TEST (sequence_and_clock_wrap)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer =
      peer_new (network, (PlugSenderSettings){ .protocol = &plug_own_protocol, .seed = 65500 }, 1);

  /* 2^24 ticks are 349.5 s. */
  peer->clock_offset = 349 * SECOND;
  for (guint i = 1; i <= 100; i++) {
    peer->delay = i % 2 == 0 ? 30 * MS : 0;
    peer_count (peer, i, i);
  }
  network_run (network, 3 * SECOND);
  assert_counts (network, 0, 1, 100);
  ck_assert_uint_eq (stats_of (network).lost, 0);

  /* A silence longer than a whole turn of the clock. */
  peer->delay = 0;
  peer_count (peer, 20000, 20010);
  network_run (network, 20013 * STEP);
  ck_assert_uint_eq (stats_of (network).frames, 111);
  assert_true_times (network, MS);
}
END_TEST

/* Setups are lost too: frames wait for the right one, and never take another. */
START_TEST (frames_keep_their_header_through_changes)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);

  for (guint change = 0; change < 12; change++) {
    g_autoptr (PlugHeader) header = scalars_header (change + 1);
    guint first = change * 80 + 1;

    peer_set_header (peer, PLUG_ENCODING_RAW, header);
    peer->n_copies = change % 3 != 0;
    peer_count (peer, first, first);
    peer->n_copies = 1;
    peer_count (peer, first + 1, first + 79);
  }
  network_run (network, 963 * STEP);

  g_autoptr (GPtrArray) frames = network_get_items (network, 1, PLUG_NET_DATA);

  ck_assert_uint_eq (frames->len, 960 - 4);
  for (guint i = 0; i < frames->len; i++) {
    const PlugNetItem *frame = frames->pdata[i];

    ck_assert_uint_eq (
        frame->packet.setup->header->n_values, ((guint) first_value (frame) + 79) / 80);
    ck_assert_uint_eq (frame->packet.setup->header->player_id, 1);
  }
  ck_assert_uint_eq (check_timeline (network, 1), 0);
}
END_TEST

START_TEST (large_frames_and_headers_are_split)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);
  g_autoptr (PlugHeader) header = scalars_header (2000);
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  peer_set_header (peer, PLUG_ENCODING_RAW, header);
  peer_count (peer, 1, 10);
  for (guint i = 1; i < network->flights->len; i++)
    g_array_index (network->flights, Flight, i).arrival += g_rand_int_range (random, 0, 40) * MS;
  network_run (network, SECOND);
  assert_counts (network, 1, 1, 10);

  const PlugNetItem *frame = network->items->pdata[0];

  ck_assert_str_eq (
      frame->packet.setup->header->properties[1999].name, header->properties[1999].name);
  ck_assert_float_eq (((const float *) g_bytes_get_data (frame->packet.data, NULL))[1999], 1);
}
END_TEST

START_TEST (the_pieces_of_a_header_add_up_over_its_repeats)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);
  g_autoptr (PlugHeader) header = scalars_header (250);

  peer_set_header (peer, PLUG_ENCODING_RAW, header);
  for (guint i = 1, n_repeats = 0; i <= 100; i++) {
    guint first = network->flights->len;

    peer_count (peer, i, i);
    if (network->flights->len > first + 1)
      g_array_remove_index (network->flights, first + ++n_repeats);
  }
  network_run (network, 3 * SECOND);
  assert_counts (network, 1, 1, 100);
}
END_TEST

/* Returns when a frame first decodes, after all from @start to @end has been lost. */
static guint64
send_delta (Network *network, GRand *random, double loss, guint64 start, guint64 end)
{
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);
  g_autoptr (PlugDeltaEncoder) encoder =
      plug_delta_encoder_new (peer->setup->header, (PlugBound){ 0.001, 0 }, NULL);
  PlugHeader *header = plug_delta_encoder_get_header (encoder);
  g_autoptr (PlugDeltaDecoder) decoder = plug_delta_decoder_new (header, NULL);
  guint64 resumed = PLUG_NO_TIME;
  guint n_arrived = 0;
  guint n_decoded = 0;
  float value;

  peer_set_header (peer, PLUG_ENCODING_DELTA, header);
  for (guint i = 0, next = 0; i < (loss > 0 ? 3000 : 240); i++) {
    g_autoptr (GBytes) packet = plug_delta_encode (encoder, &(float){ i * 0.37f }, i % 40 == 0);

    peer->now = i * STEP;
    peer->n_copies = g_rand_double (random) >= loss && (peer->now < start || peer->now >= end);
    n_arrived += peer->n_copies;
    plug_sender_send (peer->sender, &(PlugPacket){ .time = peer->now, .data = packet }, NULL);
    for (network_run (network, peer->now); next < network->items->len; next++) {
      const PlugNetItem *item = network->items->pdata[next];

      if (item->kind != PLUG_NET_DATA ||
          !plug_delta_decode (decoder, g_bytes_get_data (item->packet.data, NULL),
              g_bytes_get_size (item->packet.data), &value))
        continue;
      ck_assert_float_eq_tol (value, roundf ((float) item->packet.time / STEP) * 0.37f, 0.001);
      n_decoded++;
      if (item->packet.time >= end)
        resumed = MIN (resumed, network->now);
    }
  }
  if (loss > 0)
    ck_assert_double_ge (n_decoded, 0.98 * n_arrived);
  return resumed;
}

START_TEST (delta_frames_come_through_loss)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) _i);

  send_delta (network, random, 0.1, 0, 0);
}
END_TEST

START_TEST (frames_resume_soon_after_joining_or_an_outage)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (0);

  for (guint64 end = 2500 * MS + 1; end < 4 * SECOND; end += STEP) {
    g_autoptr (Network) network = network_new (live);

    ck_assert_uint_le (
        send_delta (network, random, 0, _i == 0 ? 0 : end - 2 * SECOND, end), end + 1450 * MS);
  }
}
END_TEST

START_TEST (late_delta_frames_are_passed_on_for_decoding)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);
  g_autoptr (PlugDeltaEncoder) encoder =
      plug_delta_encoder_new (peer->setup->header, (PlugBound){ 0, 0 }, NULL);
  guint n_late = 0;

  peer_set_header (peer, PLUG_ENCODING_DELTA, plug_delta_encoder_get_header (encoder));
  send_with_hold_up (peer);
  network_run (network, 4 * SECOND);

  g_autoptr (GPtrArray) frames = network_get_items (network, 1, PLUG_NET_DATA);

  ck_assert_uint_eq (frames->len, 120);
  for (guint i = 1; i < frames->len; i++) {
    const PlugNetItem *frame = frames->pdata[i];

    ck_assert_uint_ge (frame->packet.time, ((PlugNetItem *) frames->pdata[i - 1])->packet.time);
    n_late += frame->is_late;
  }
  ck_assert_uint_gt (n_late, 15);
  ck_assert_uint_eq (n_late, stats_of (network).late);
}
END_TEST

/* The voice takes 80 ms longer to leave its sender, which is more than the latency. */
START_TEST (voice_and_motion_share_a_timeline)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) motion = peer_new (network, speaking (0), 1);
  g_autoptr (Peer) voice = peer_new (network, speaking (0), 2);
  g_autoptr (GBytes) head = g_bytes_new_static (opus_head, sizeof opus_head);
  g_autoptr (GBytes) packet = g_bytes_new_static (opus_silence, sizeof opus_silence);
  g_autoptr (PlugSetup) setup = plug_opus_setup_new (head);
  guint n_packets = 0;

  motion->clock_offset = 349 * SECOND;
  peer_count (motion, 1, 100);
  ck_assert (plug_sender_set_setup (voice->sender, setup, NULL));
  for (guint i = 1; i <= 100; i++) {
    PlugPacket item = { .time = motion->clock_offset + i * 20 * MS,
      .duration = 20 * MS,
      .data = packet,
      .clip_start = i };

    voice->now = i * 20 * MS + 80 * MS;
    voice->n_copies = i != 50;
    plug_sender_send (voice->sender, &item, NULL);
  }
  network_run (network, 2200 * MS);

  for (guint i = 0; i < network->items->len; i++) {
    const PlugNetItem *item = network->items->pdata[i];
    guint number = item->kind == PLUG_NET_GAP ? 50 : item->packet.clip_start;

    if (item->is_voice) {
      ck_assert_uint_eq (number, ++n_packets);
      ck_assert_double_eq_tol (item->packet.time, number * 20 * MS, MS / 10.0);
      ck_assert_double_eq_tol (item->packet.duration, 20 * MS, MS / 10.0);
    }
  }
  ck_assert_uint_eq (n_packets, 100);
  assert_true_times (network, MS / 10.0);
}
END_TEST

START_TEST (spans_that_are_sent_too_fast_do_not_overlap)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (0), 1);
  g_autoptr (GBytes) head = g_bytes_new_static (opus_head, sizeof opus_head);
  g_autoptr (GBytes) packet = g_bytes_new_static (opus_silence, sizeof opus_silence);
  g_autoptr (PlugSetup) setup = plug_opus_setup_new (head);

  ck_assert (plug_sender_set_setup (peer->sender, setup, NULL));
  for (guint i = 0; i < 200; i++) {
    PlugPacket item = { .time = i * 60 * MS, .duration = 60 * MS, .data = packet };

    peer->now = i * MS;
    plug_sender_send (peer->sender, &item, NULL);
  }
  network_run (network, 2 * SECOND);

  ck_assert_uint_eq (network->items->len, 200);
  for (guint i = 1; i < 200; i++)
    ck_assert_uint_ge (((PlugNetItem *) network->items->pdata[i])->packet.time,
        ((PlugNetItem *) network->items->pdata[i - 1])->packet.time + 57 * MS);
}
END_TEST

START_TEST (finishing_gives_what_is_held)
{
  g_autoptr (Network) network = network_new (live);
  g_autoptr (Peer) peer = peer_new (network, speaking (_i), 1);

  peer_count (peer, 1, 10);
  network_run (network, 10 * STEP);
  plug_receiver_finish (network->receiver);
  network_run (network, 10 * STEP);
  assert_counts (network, 0, 1, 10);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, frames_come_out_after_the_latency, 0, 4);
  tcase_add_loop_test (tests, jitter_and_reordering_do_not_reach_the_output, 0, 4);
  tcase_add_loop_test (tests, every_datagram_twice_gives_each_frame_once, 0, 4);
  tcase_add_loop_test (tests, loss_is_counted_and_is_a_gap_only_when_recording, 0, 6);
  tcase_add_test (tests, a_sender_that_hesitates_has_no_gap);
  tcase_add_loop_test (tests, a_straggler_is_late_unless_recording, 0, 2);
  tcase_add_loop_test (tests, live_delay_returns_after_a_hold_up, 0, 4);
  tcase_add_loop_test (tests, a_recording_keeps_a_hold_up_at_its_true_times, 0, 4);
  tcase_add_loop_test (tests, a_silence_is_a_gap, 0, 2);
  tcase_add_loop_test (tests, a_slow_sender_has_no_gaps, 0, 4);
  tcase_add_loop_test (tests, a_short_gap_that_is_sent_comes_out, 0, 2);
  tcase_add_test (tests, sequence_and_clock_wrap);
  tcase_add_test (tests, frames_keep_their_header_through_changes);
  tcase_add_test (tests, large_frames_and_headers_are_split);
  tcase_add_test (tests, the_pieces_of_a_header_add_up_over_its_repeats);
  tcase_add_loop_test (tests, delta_frames_come_through_loss, 0, 4);
  tcase_add_loop_test (tests, frames_resume_soon_after_joining_or_an_outage, 0, 2);
  tcase_add_test (tests, late_delta_frames_are_passed_on_for_decoding);
  tcase_add_test (tests, voice_and_motion_share_a_timeline);
  tcase_add_test (tests, spans_that_are_sent_too_fast_do_not_overlap);
  tcase_add_loop_test (tests, finishing_gives_what_is_held, 0, 4);
}
