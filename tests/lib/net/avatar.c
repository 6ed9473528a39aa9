#include "network.h"

#include "base/wire.h"
#include "model/space.h"
#include "net/avatar-names.h"
#include "net/protocols.h"

#define N_VALUES 160

static GByteArray *
packet_new (guint32 sequence, guint32 timestamp, const float *values, guint n_values)
{
  GByteArray *packet = g_byte_array_new ();

  plug_append_u8 (packet, 9);
  plug_append_u32 (packet, sequence);
  plug_append_u32 (packet, timestamp);
  for (guint i = 0; i < n_values; i++)
    plug_append_u32 (packet, plug_float_to_bits (values[i]));
  return packet;
}

typedef struct {
  GByteArray *packet;
  char **warning;
} Written;

static void
keep_packet (const guint8 *data, gsize size, gpointer written)
{
  g_byte_array_append (((Written *) written)->packet, data, (guint) size);
}

static void
keep_warning (gpointer written, const char *text, gboolean is_warning)
{
  *((Written *) written)->warning = g_strdup (text);
}

/* Sends one frame at 1.5 s. */
static GByteArray *
write_packet (
    const PlugProtocolOptions *options, PlugHeader *header, const float *frame, char **warning)
{
  Written written = { g_byte_array_new (), warning };
  PlugProtocolOptions reporting = *options;

  reporting.report = keep_warning;

  gpointer writer = plug_avatar_protocol.writer_new (&reporting, keep_packet, &written);

  ck_assert (plug_avatar_protocol.set_header (writer, header, 9, NULL));
  ck_assert (plug_avatar_protocol.write (writer, 1500 * MS, frame, NULL));
  plug_avatar_protocol.writer_free (writer);
  return written.packet;
}

static float
value_in (const GByteArray *packet, guint index)
{
  PlugCursor cursor = plug_cursor (packet->data + 9 + index * sizeof (float), sizeof (float));

  return plug_float_from_bits (plug_cursor_u32 (&cursor));
}

static const PlugNetItem *
receive (Network *network, const GByteArray *packet)
{
  network_add (network, packet->data, packet->len, 1, STEP);
  network_run (network, STEP + LATENCY);
  ck_assert_uint_eq (network->items->len, 1);
  return network->items->pdata[0];
}

START_TEST (a_packet_is_read_into_gltf_space)
{
  g_autoptr (Network) network = network_new ((PlugReceiverSettings){ 0 });
  float values[N_VALUES];

  for (guint i = 0; i < N_VALUES; i++)
    values[i] = (float) i + 1;

  g_autoptr (GByteArray) packet = packet_new (0, 0, values, N_VALUES);
  const PlugNetItem *item = receive (network, packet);
  const PlugHeader *header = item->packet.setup->header;
  const float *frame = g_bytes_get_data (item->packet.data, NULL);
  const float expected[] = { -1, 2, 3, 4, -5, -6, 7, 8, 9, 10, -11, 12, 13, 14, -15, -16, 17 };
  const PlugNode *hand = &header->nodes[10];

  ck_assert_uint_eq (packet->len, 649);
  ck_assert_uint_eq (header->player_id, 9);
  ck_assert_mem_eq (frame, expected, sizeof expected);
  ck_assert_float_eq (frame[159], 160);
  ck_assert_str_eq (header->properties[header->n_properties - 1].name, "shape9");

  g_autofree char *path = plug_header_dup_node_path (header, 10);

  ck_assert_str_eq (
      path, "Root/Hips/Spine/Spine1/Spine2/LeftShoulder/LeftArm/LeftForeArm/LeftHand");
  ck_assert_uint_eq (header->properties[hand->translation].offset, 10 + 9 * 7);
}
END_TEST

/* Any bits at all, zero quaternions and NaNs among them, with the usual lists and with others. */
START_TEST (a_packet_survives_exactly)
{
  char *bones[] = { "mixamorig:Head", "Tail", "hips", "LeftFoot", NULL };
  char *shapes[] = { "Smile", "Blink", NULL };
  const PlugProtocolOptions options = { .bones = _i == 0 ? NULL : bones,
    .shapes = _i == 0 ? NULL : shapes };
  g_autoptr (Network) network =
      network_new ((PlugReceiverSettings){ &plug_avatar_protocol, .options = options });
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *warning = NULL;
  float values[N_VALUES] = { [0] = -0.0f, [7] = NAN, [8] = INFINITY };

  for (guint i = 17; i < N_VALUES; i++)
    values[i] = plug_float_from_bits (g_rand_int (random));

  g_autoptr (GByteArray) packet = packet_new (0, 0, values, _i == 0 ? N_VALUES : 10 + 4 * 7 + 2);
  const PlugNetItem *item = receive (network, packet);
  g_autoptr (GByteArray) again = write_packet (
      &options, item->packet.setup->header, g_bytes_get_data (item->packet.data, NULL), &warning);

  ck_assert_ptr_null (warning);
  ck_assert_uint_eq (again->len, packet->len);
  ck_assert_mem_eq (again->data, "\x09\0\0\0\0\0\0\xc0\x3f", 9);
  ck_assert_mem_eq (again->data + 9, packet->data + 9, packet->len - 9);
}
END_TEST

START_TEST (bones_are_found_by_name_and_joints_between_are_folded)
{
  char *bones[] = { "Hips", "Spine", "Head", "Tail", NULL };
  const PlugProtocolOptions options = { bones, .timestamp_format = PLUG_TIMESTAMP_MILLISECONDS };
  const PlugTransform turned = { { 1, 2, 3 }, { 0, 0, (float) G_SQRT2 / 2, (float) G_SQRT2 / 2 },
    { 1, 1, 1 } };
  g_autoptr (PlugHeader) header = plug_header_new ("rig");
  g_autofree char *warning = NULL;

  plug_header_add_node (header, "Armature", PLUG_NONE, &turned);
  plug_header_add_node (header, "mixamorig:HIPS", 0, &turned);
  plug_header_add_node (header, "LowerBack", 1, &turned);
  plug_header_add_node (header, "mixamorig_spine", 2, &turned);
  plug_header_add_value (header, "state", PLUG_KIND_DISCRETE, PLUG_NONE, 5);
  plug_header_add_value (header, "Smile", PLUG_KIND_SCALAR, PLUG_NONE, 0.5f);
  sealed (header);

  g_autoptr (GByteArray) packet = write_packet (&options, header, header->defaults, &warning);

  ck_assert_str_eq (
      warning, "these are not in the stream, and are sent as identity or zero: Head, Tail");
  ck_assert_mem_eq (packet->data + 5, "\xdc\x05\0\0", 4);
  ck_assert (value_in (packet, 0) == -1 && value_in (packet, 10) == -1);
  /* The spine is at (1, 2, 3) + (-2, 1, 3), turned by half a revolution, and then mirrored. */
  ck_assert_float_eq_tol (value_in (packet, 17), 1, 1e-6);
  ck_assert_float_eq_tol (value_in (packet, 18), 3, 1e-6);
  ck_assert_float_eq_tol (fabsf (value_in (packet, 22)), 1, 1e-6);
  ck_assert (value_in (packet, 24) == 0 && value_in (packet, 30) == 1);
  ck_assert (value_in (packet, 38) == 0.5f && value_in (packet, 39) == 0);
}
END_TEST

START_TEST (a_stated_humanoid_needs_no_usual_names)
{
  const PlugTransform raised = { { 0, 7, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };
  g_autoptr (PlugHeader) header = plug_header_new ("character");
  g_autofree char *warning = NULL;

  plug_header_add_node (header, "J_Bip_C_Hips", PLUG_NONE, NULL);
  plug_header_add_node (header, "J_Bip_C_Chest", 0, &raised);
  plug_header_set_metadata (header, "humanoid/hips", "J_Bip_C_Hips");
  plug_header_set_metadata (header, "humanoid/chest", "J_Bip_C_Chest");
  sealed (header);

  g_autoptr (GByteArray) packet =
      write_packet (&(PlugProtocolOptions){ 0 }, header, header->defaults, &warning);

  /* The chest is Spine1, the third bone. */
  ck_assert_float_eq (value_in (packet, 10 + 2 * 7 + 1), 7);
  ck_assert_ptr_nonnull (strstr (warning, "zero: Spine, Spine2, Neck"));
}
END_TEST

START_TEST (an_exact_name_wins_over_a_likeness)
{
  g_autoptr (PlugHeader) header = plug_header_new ("two");

  plug_header_add_node (header, "a:Hips", PLUG_NONE, NULL);
  plug_header_add_node (header, "b:Hips", PLUG_NONE, NULL);
  ck_assert_int_eq (plug_avatar_find_node (sealed (header), NULL, "b:Hips"), 1);
  ck_assert_int_eq (plug_avatar_find_node (header, NULL, "hips"), 0);
  ck_assert_int_eq (plug_avatar_find_node (header, NULL, "Hip"), PLUG_NONE);
}
END_TEST

/* Both counters wrap; then a sender that leaves them at zero; then one whose time is no number. */
START_TEST (odd_counters_and_clocks_lose_no_frame)
{
  PlugReceiverSettings settings = { .drop_late = TRUE };
  float values[N_VALUES] = { 0 };

  settings.options.timestamp_format =
      _i == 0 ? PLUG_TIMESTAMP_MILLISECONDS : PLUG_TIMESTAMP_SECONDS;

  g_autoptr (Network) network = network_new (settings);

  for (guint32 i = 1; i <= 100; i++) {
    const guint32 timestamps[] = { (i - 50) * 25, 0, plug_float_to_bits (NAN) };

    values[150] = (float) i;

    g_autoptr (GByteArray) packet =
        packet_new (_i == 1 ? 0 : i - 30, timestamps[_i], values, N_VALUES);

    network_add (network, packet->data, packet->len, 1, i * STEP);
  }
  network_run (network, 103 * STEP);
  assert_counts (network, 9, 1, 100);
  ck_assert_double_eq_tol (
      ((PlugNetItem *) network->items->pdata[99])->packet.time, 100 * STEP, MS);
  ck_assert_uint_eq (plug_receiver_get_stats (network->receiver).lost, 0);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_packet_is_read_into_gltf_space);
  tcase_add_loop_test (tests, a_packet_survives_exactly, 0, 2);
  tcase_add_test (tests, bones_are_found_by_name_and_joints_between_are_folded);
  tcase_add_test (tests, a_stated_humanoid_needs_no_usual_names);
  tcase_add_test (tests, an_exact_name_wins_over_a_likeness);
  tcase_add_loop_test (tests, odd_counters_and_clocks_lose_no_frame, 0, 3);
}
