/* Plug's own datagram: its bytes, its key, and what a receiver makes of bad ones. */
#include "network.h"

#include "net/header-deflate.h"
#include "net/message.h"
#include "net/reassembly.h"

static const PlugReceiverSettings room = { .drop_late = TRUE, .timeout = 3 * SECOND };
/* The numbers of the encodings, from docs/format-datagram.md. */
enum {
  SENT_RAW,
  SENT_DELTA,
  SENT_CURVES,
  SENT_OPUS
};

static const PlugSenderSettings own = { .protocol = &plug_own_protocol };

static guint64
count_rejected (const Network *network)
{
  return plug_receiver_get_stats (network->receiver).rejected;
}

static void
add_datagram (Network *network, PlugDatagram datagram, GBytes *body)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  datagram.player_id = 2;
  datagram.n_pieces = MAX (datagram.n_pieces, 1);
  datagram.body = g_bytes_get_data (body, &datagram.body_size);
  plug_datagram_write (&datagram, NULL, bytes);
  network_add (network, bytes->data, bytes->len, 2, STEP);
}

/* The trailers are from Python's binascii.crc_hqx and hmac. */
START_TEST (the_bytes_are_as_specified)
{
  const PlugDatagram datagram = { PLUG_MESSAGE_FRAME, FALSE, 7, 3, 2, 0x0102, 0x030405, 0, 1,
    (const guint8 *) "ab", 2 };
  g_autoptr (GHmac) key = plug_datagram_key_new ("secret");
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  plug_datagram_write (&datagram, NULL, bytes);
  ck_assert_uint_eq (bytes->len, 12);
  ck_assert_mem_eq (bytes->data, "\x21\x07\x1a\x01\x02\x03\x04\x05\x61\x62\x22\x1f", 12);
  plug_datagram_write (&datagram, key, bytes);
  ck_assert_uint_eq (bytes->len, 26);
  ck_assert_mem_eq (
      bytes->data + 10, "\x77\xa3\xdf\xf0\x0f\xb9\x40\xe2\x09\x53\xa7\x2b\xe9\x78\xdc\x3c", 16);
}
END_TEST

START_TEST (only_the_right_key_is_heard)
{
  PlugReceiverSettings settings = room;
  const char *const keys[] = { "secret", "Secret", NULL };

  settings.key = keys[_i * 2];

  g_autoptr (Network) network = network_new (settings);

  for (guint i = 0; i < 4; i++) {
    PlugSenderSettings sending = { i < 3 ? &plug_own_protocol : &plug_avatar_protocol,
      .key = i < 3 ? keys[i] : NULL, .player_id = i + 1 };
    g_autoptr (Peer) peer = peer_new (network, sending, (guint16) i);

    peer_count (peer, 1, 10);
  }
  network_run (network, SECOND);
  assert_counts (network, _i == 0 ? 0 : 3, 1, 10);
  ck_assert_uint_eq (count_rejected (network), _i == 0 ? 11 + 11 + 10 : 11 + 11);
}
END_TEST

START_TEST (other_protocols_refuse_a_key)
{
  g_autoptr (GError) sending = NULL;
  g_autoptr (GError) receiving = NULL;

  ck_assert_ptr_null (plug_sender_new (
      &(PlugSenderSettings){ &plug_avatar_protocol, .key = "k" }, NULL, NULL, &sending));
  assert_error (sending, PLUG_ERROR_UNSUPPORTED, "avatar protocol cannot be signed");
  ck_assert_ptr_null (
      plug_receiver_new (&(PlugReceiverSettings){ &plug_vmc_protocol, .key = "k" }, &receiving));
  assert_error (receiving, PLUG_ERROR_UNSUPPORTED, "vmc protocol cannot be signed");
}
END_TEST

START_TEST (damaged_copies_and_noise_disturb_nothing)
{
  g_autoptr (Network) network = network_new (room);
  g_autoptr (Peer) peer = peer_new (network, own, 1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree guint8 *noise = g_malloc (65507);
  guint n_bad = 0;

  peer_count (peer, 1, 20);
  for (guint i = 0, n_good = network->flights->len; i < n_good; i++) {
    Flight flight = g_array_index (network->flights, Flight, i);
    gsize size = g_bytes_get_size (flight.data);

    for (gsize at = 0; at < size; at++, n_bad += 2) {
      memcpy (noise, g_bytes_get_data (flight.data, NULL), size);
      network_add (network, noise, at, 1, flight.arrival - 1);
      noise[at] ^= (guint8) g_rand_int_range (random, 1, 256);
      network_add (network, noise, size, 1, flight.arrival - 1);
    }
  }
  for (guint i = 0; i < 600; i++, n_bad++) {
    gsize size = i == 0 ? 65507 : i % 2 == 0 ? 649 : (gsize) g_rand_int_range (random, 0, 1300);

    for (gsize at = 0; at < size; at++)
      noise[at] = (guint8) g_rand_int (random);
    network_add (network, noise, size, 1, i * MS);
  }
  network_run (network, SECOND);
  assert_counts (network, 0, 1, 20);
  ck_assert_uint_eq (count_rejected (network), n_bad);
}
END_TEST

static GBytes *
setup_body (guint8 encoding, const guint8 *content, gsize size)
{
  g_autoptr (GBytes) squeezed = plug_header_deflate (content, size);
  GByteArray *body = g_byte_array_append (g_byte_array_new (), &encoding, 1);

  g_byte_array_append (body, g_bytes_get_data (squeezed, NULL), g_bytes_get_size (squeezed));
  return g_byte_array_free_to_bytes (body);
}

/* Each of these would be an error in the element downstream. */
START_TEST (sound_datagrams_with_bad_content_are_rejected)
{
  static const struct {
    guint8 encoding;
    PlugMessageType type;
  } cases[] = {
    { SENT_RAW, PLUG_MESSAGE_FRAME },   /* of the wrong size */
    { SENT_RAW, PLUG_MESSAGE_SPAN },    /* of the wrong type */
    { SENT_CURVES, PLUG_MESSAGE_SPAN }, /* that is no chunk */
    { SENT_DELTA, PLUG_MESSAGE_FRAME }, /* under a header with no codec_setup */
    { SENT_OPUS, PLUG_MESSAGE_SPAN },   /* that is not marked as voice */
    { 9, PLUG_MESSAGE_FRAME },
  };
  g_autoptr (Network) network = network_new (room);
  g_autoptr (PlugHeader) header = scalars_header (1);
  GBytes *bytes = plug_header_get_bytes (header);
  g_autoptr (GBytes) setup =
      setup_body (cases[_i].encoding, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autoptr (GBytes) body = g_bytes_new ("\1\0\0\xff\xff", 5);

  add_datagram (network, (PlugDatagram){ PLUG_MESSAGE_SETUP, .sequence = 1 }, setup);
  add_datagram (network, (PlugDatagram){ cases[_i].type, .sequence = 2 }, body);
  network_run (network, 2 * SECOND);
  ck_assert_uint_eq (network->items->len, 0);
  ck_assert_uint_eq (count_rejected (network), 1);
}
END_TEST

START_TEST (a_header_over_the_limit_is_refused_at_both_ends)
{
  g_autofree char *text = g_strnfill (1 << 20, 'a');
  g_autoptr (PlugHeader) header = plug_header_new ("large");
  g_autoptr (GError) error = NULL;

  plug_header_set_metadata (header, "notes", text);

  g_autoptr (PlugSetup) setup = plug_setup_new (PLUG_ENCODING_RAW, sealed (header));
  GBytes *bytes = plug_header_get_bytes (header);
  g_autoptr (GBytes) body =
      setup_body (SENT_RAW, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  ck_assert_ptr_null (plug_message_pack_setup (setup, &error));
  assert_error (error, PLUG_ERROR_LIMIT, "1 MiB");
  ck_assert_ptr_null (plug_message_unpack_setup (body, 1, FALSE));
}
END_TEST

START_TEST (pieces_that_never_complete_take_bounded_memory)
{
  static const guint8 body[1100];
  gsize drawn = 0;
  PlugMemoryBudget budgets[8];
  PlugReassembly pieces[8];
  guint n_refused = 0;

  for (guint i = 0; i < 8; i++) {
    budgets[i] = (PlugMemoryBudget){ &drawn, 0 };
    pieces[i] = (PlugReassembly){ .budget = &budgets[i] };
    for (guint piece = 0; piece < 12000; piece++) {
      PlugDatagram datagram = { .piece = piece, .n_pieces = 65535, body, sizeof body };
      GBytes *whole = NULL;

      n_refused += !plug_reassembly_add (&pieces[i], 1, &datagram, &whole);
      if (whole != NULL || drawn > PLUG_MEMORY_BUDGET_POOL)
        ck_abort_msg ("%zu bytes are held", drawn);
    }
  }
  ck_assert_uint_gt (n_refused, 0);

  /* A modest sender still has room of its own. */
  PlugMemoryBudget modest = { &(gsize){ PLUG_MEMORY_BUDGET_POOL }, 0 };

  ck_assert (plug_memory_budget_reserve (&modest, 50000));
  for (guint i = 0; i < 8; i++)
    plug_reassembly_clear (&pieces[i]);
  ck_assert_uint_eq (drawn, 0);
}
END_TEST

START_TEST (large_headers_cannot_crowd_out_a_small_one)
{
  g_autoptr (Network) network = network_new (room);
  g_autoptr (PlugHeader) large = plug_header_new ("large");
  g_autofree char *text = g_strnfill (1000000, 'a');

  plug_header_set_metadata (large, "notes", text);
  for (guint id = 1; id <= 41; id++) {
    g_autoptr (Peer) peer =
        peer_new (network, (PlugSenderSettings){ &plug_own_protocol, .player_id = id }, 1);

    if (id <= 40)
      peer_set_header (peer, PLUG_ENCODING_RAW, sealed (large));
    peer_send_values (peer, STEP, &(float){ 1 });
  }
  network_run (network, SECOND);
  ck_assert_uint_gt (count_rejected (network), 0);
  assert_counts (network, 41, 1, 1);
}
END_TEST

/* Datagrams with a right checksum and anything else in their envelope. */
START_TEST (a_wild_player_does_not_disturb_another)
{
  g_autoptr (Network) network = network_new (room);
  g_autoptr (Peer) peer = peer_new (network, own, 1);
  g_autoptr (GRand) random = g_rand_new_with_seed ((guint32) _i);
  g_autoptr (GBytes) setup = plug_message_pack_setup (peer->setup, NULL);
  g_autoptr (GBytes) frame = g_bytes_new (&(float){ 1 }, sizeof (float));

  peer_count (peer, 1, 200);
  for (guint i = 0; i < 5000; i++) {
    guint32 bits = g_rand_int (random);
    PlugDatagram datagram = { .type = bits & 3,
      .is_voice = (bits >> 2 & 15) == 0,
      .run = (bits >> 6 & 63) == 0,
      .generation = (bits >> 12 & 7) * ((bits >> 15 & 7) == 0),
      .sequence = (guint16) ((bits >> 18 & 63) == 0 ? bits : i + (bits >> 28)),
      .ticks = (bits >> 24 & 3) == 0 ? g_rand_int (random) >> 8 : i * 48,
      .piece = (bits >> 26 & 3) == 0,
      .n_pieces = (bits >> 26 & 3) < 2 ? 2 : 1 };

    add_datagram (network, datagram, datagram.type == PLUG_MESSAGE_SETUP ? setup : frame);
    g_array_index (network->flights, Flight, network->flights->len - 1).arrival = i * MS;
  }
  network_run (network, 20 * SECOND);
  assert_counts (network, 1, 1, 200);
  check_timeline (network, 2);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_bytes_are_as_specified);
  tcase_add_loop_test (tests, only_the_right_key_is_heard, 0, 2);
  tcase_add_test (tests, other_protocols_refuse_a_key);
  tcase_add_test (tests, damaged_copies_and_noise_disturb_nothing);
  tcase_add_loop_test (tests, sound_datagrams_with_bad_content_are_rejected, 0, 6);
  tcase_add_test (tests, a_header_over_the_limit_is_refused_at_both_ends);
  tcase_add_test (tests, pieces_that_never_complete_take_bounded_memory);
  tcase_add_test (tests, large_headers_cannot_crowd_out_a_small_one);
  tcase_add_loop_test (tests, a_wild_player_does_not_disturb_another, 0, 4);
}
