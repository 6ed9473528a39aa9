#include "capture.h"
#include "net/protocols.h"
#include "net/receiver.h"
#include "net/trackers/osc.h"

#include <math.h>

#define INTERVAL (16 * MILLISECOND)

static void
append_message (
    GByteArray *out, const char *address, const char *name, const float *values, guint n)
{
  g_autofree char *floats = g_strnfill (n, 'f');
  g_autofree char *types = g_strconcat (name != NULL ? ",s" : ",", floats, NULL);
  g_autofree char *path = g_strconcat ("/VMC/Ext/", address, NULL);

  plug_osc_append_string (out, path);
  plug_osc_append_string (out, types);
  if (name != NULL)
    plug_osc_append_string (out, name);
  for (guint i = 0; i < n; i++)
    plug_append_be (out, plug_float_to_bits (values[i]), 4);
}

/* Appends the message or [bundle] at *@script. Each value tells the @update that it is from. */
static void
append_element (GByteArray *out, const char **script, guint update)
{
  static const char *const named[][3] = {
    { "R", "Root/Pos", "root" },
    { "h", "Bone/Pos", "Hips" },
    { "c", "Bone/Pos", "Chest" },
    { "n", "Bone/Pos", "neck" },
    { "a", "Bone/Pos", "LeftUpperArm" },
    { "x", "Bone/Pos", "Tail" },
    { "t", "Tra/Pos", "waist" },
    { "C", "Cam", "Camera" },
    { "v", "Blend/Val", "A" },
    { "w", "Blend/Val", "笑い" },
    { "V", "VRM", "C:\\model.vrm" },
    { "A", "Blend/Apply", NULL },
    { "O", "OK", NULL },
  };
  float values[13] = { (float) update, 1, 0.5F, 0, 0.6F, 0, 0.8F, 35 };
  char letter = *(*script)++;

  if (letter == 'T')
    append_message (out, "T", NULL, (const float[]){ 10 + (float) update / 64 }, 1);
  for (guint i = 0; i < G_N_ELEMENTS (named); i++) {
    guint n = strchr ("VAO", letter) ? 0 : strchr ("vw", letter) ? 1 : letter == 'R' ? 13 : 8;

    if (letter == *named[i][0])
      append_message (out, named[i][1], named[i][2], values, n);
  }
  if (letter != '[')
    return;

  plug_osc_start_bundle (out);
  while (**script != ']') {
    g_autoptr (GByteArray) element = g_byte_array_new ();

    append_element (element, script, update);
    plug_append_be (out, element->len, 4);
    g_byte_array_append (out, element->data, element->len);
  }
  (*script)++;
}

static void
send_at (Capture *capture, const char *script, guint update, guint64 arrival)
{
  for (; *script != '\0'; arrival += MILLISECOND / 10) {
    g_autoptr (GByteArray) datagram = g_byte_array_new ();

    append_element (datagram, &script, update);
    ck_assert (capture_receive (capture, datagram->data, datagram->len, arrival));
  }
}

static void
send_update (Capture *capture, const char *script, guint update)
{
  send_at (capture, script, update, update * INTERVAL);
}

static const char *const senders[] = {
  "RhcatvwAOTV",               /* the specification's plain sample */
  "[R][hca][t][vwA][O][T][V]", /* and its bundled one */
  "[hc][vwA][R[a]CtOT]",       /* VirtualMotionCapture */
  "[RhcatvwAOT]",              /* VSeeFacePreview */
  "[TORhcat]",                 /* SlimeVR */
  "[R][hca][vwA][C][t][O]",    /* XR Animator */
  "[vwA]",                     /* a face alone */
  "vwA",
  "[nvwA][OT]", /* a face and its direction */
  "[vwvT]",     /* namesakes, and no Apply */
  "hca",
};

START_TEST (each_update_is_one_frame)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  const char *script = senders[_i / 3];
  const guint64 intervals[] = { 4 * MILLISECOND, INTERVAL, 500 * MILLISECOND };
  guint64 interval = intervals[_i % 3];

  for (guint update = 0; update < 20; update++)
    send_at (capture, script, update, update * interval);
  capture_wait (capture, PLUG_NO_TIME - 1);
  ck_assert_uint_eq (capture->readings->len, 20);

  for (guint update = 0; update < 20; update++) {
    const PlugReading *reading = capture_get (capture, update);
    const PlugHeader *header = reading->header;

    ck_assert_ptr_eq (header, capture_get (capture, 0)->header);
    ck_assert_uint_lt (reading->arrival - update * interval, MILLISECOND);
    ck_assert_int_eq (reading->has_time, strchr (script, 'T') != NULL);
    if (reading->has_time)
      ck_assert_int_eq (reading->time, 10000 * MILLISECOND + update * 15625000);
    for (const PlugProperty *p = header->properties; p < header->properties + header->n_properties;
         p++) {
      if (p->kind == PLUG_KIND_TRANSLATION || p->node == PLUG_NONE)
        ck_assert_float_eq (fabsf (reading->values[p->offset]), update);
    }
  }
}
END_TEST

START_TEST (a_marked_frame_is_not_delayed)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  for (guint update = 0; update < 3; update++)
    send_update (capture, senders[_i], update);
  ck_assert_uint_eq (capture->readings->len, 3);
}
END_TEST

static const char *
parent_of (const PlugHeader *header, const char *name)
{
  int parent = header->nodes[plug_header_find_node (header, name)].parent;

  return parent != PLUG_NONE ? header->nodes[parent].name : "";
}

START_TEST (channels_can_appear_later)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, "[RhavAT]", 1);
  send_update (capture, "[RhcnaxtwAT]", 2);

  const PlugReading *first = capture_get (capture, 0), *second = capture_get (capture, 1);

  ck_assert_str_eq (parent_of (first->header, "LeftUpperArm"), "Hips");
  ck_assert_ptr_null (find_values (first, "笑い"));
  ck_assert_str_eq (parent_of (second->header, "LeftUpperArm"), "Chest");
  ck_assert_str_eq (parent_of (second->header, "Hips"), "Root");
  ck_assert_str_eq (parent_of (second->header, "waist"), "");
  ck_assert_ptr_nonnull (find_values (second, "Neck.rotation"));
  ck_assert_float_eq (*find_values (second, "A"), 1);
  ck_assert_float_eq (*find_values (second, "笑い"), 2);
}
END_TEST

START_TEST (weights_wait_for_apply)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, "[hvAT]", 1);
  send_update (capture, "[hvT]", 2);
  send_update (capture, "[hAT]", 3);
  ck_assert_float_eq (*find_values (capture_get (capture, 1), "A"), 1);
  ck_assert_float_eq (*find_values (capture_get (capture, 2), "A"), 2);
}
END_TEST

START_TEST (joining_within_an_update_gives_no_partial_skeleton)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, "[R[a]CtOT]", 0);
  send_update (capture, senders[2], 1);
  ck_assert_uint_eq (capture->readings->len, 1);
  ck_assert_str_eq (parent_of (capture_get (capture, 0)->header, "LeftUpperArm"), "Chest");
}
END_TEST

#define WHOLE "[hc][vwA][R[a]CtOT]"

/* Each script stands for @n_odd updates from 20 on. */
static const struct {
  const char *usual, *odd;
  guint n_odd;
  gboolean is_torn;
} odd_updates[] = {
  { WHOLE, "[hc][vwA]", 1, TRUE },
  { WHOLE, "[hc]", 3, TRUE },
  { WHOLE, "[hc][vwA]", 6, FALSE },                  /* the sender has changed */
  { WHOLE, "[hc][vwA][R[a]Ct]", 1, FALSE },          /* it gives T less often */
  { WHOLE, "[hc][vwA][ROT]", 1, FALSE },             /* it leaves out an arm */
  { WHOLE, "[R[a]CtOT]", 1, FALSE },                 /* or all but an arm */
  { "[hca][vwA][O][T]", "[hca][vwA][O]", 1, FALSE }, /* only T was lost */
  { "[hcaT]", "[h]", 1, FALSE },
};

START_TEST (only_a_torn_update_is_left_out)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  guint end = 20 + odd_updates[_i].n_odd;
  guint n_lost = odd_updates[_i].is_torn ? odd_updates[_i].n_odd : 0;

  for (guint update = 0; update < 40; update++)
    send_update (capture,
        update >= 20 && update < end ? odd_updates[_i].odd : odd_updates[_i].usual, update);
  ck_assert_uint_eq (capture->readings->len, 40 - n_lost);
  for (guint i = 0; i < capture->readings->len; i++) {
    ck_assert_int_eq (capture_get (capture, i)->follows_loss, n_lost > 0 && i == 20);
    ck_assert_uint_eq (capture_get (capture, i)->arrival / INTERVAL, i < 20 ? i : i + n_lost);
  }
}
END_TEST

/* The arm and T have a period of their own; or the sender stops in the middle of an update. */
START_TEST (updates_without_time_need_not_be_torn)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  for (guint update = 0; update < 40; update++)
    send_update (capture, (_i == 0 ? update % 3 == 1 : update == 39) ? "[hc]" : WHOLE, update);
  capture_wait (capture, PLUG_NO_TIME - 1);
  ck_assert_uint_eq (capture->readings->len, 40);
}
END_TEST

/* An early arrival would make the network seem quicker, and move every frame for a minute. */
START_TEST (a_time_goes_with_its_own_arrival)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, WHOLE, 0);
  send_update (capture, "[hc]", 1);
  send_update (capture, "[R[a]CtOT]", 2);
  ck_assert_uint_eq (capture_get (capture, 1)->arrival, 2 * INTERVAL);
}
END_TEST

START_TEST (a_bone_that_is_gone_after_a_restart_moves_nothing)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, "[hcaT]", 100);
  send_at (capture, "[hawAT]", 0, 200 * INTERVAL);
  ck_assert_float_eq (find_values (capture_get (capture, 1), "Chest.rotation")[3], 1);
  ck_assert_float_eq (find_values (capture_get (capture, 1), "Hips.rotation")[3], 0.8F);
}
END_TEST

START_TEST (a_restarted_sender_need_not_apply_its_weights)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  for (guint update = 1; update <= 4; update++)
    send_update (capture, "[hvwAT]", update);
  send_update (capture, "w", 5);
  plug_vmc_protocol.restart (capture->reader);
  send_update (capture, _i == 0 ? "[hvT]" : "[hvAT]", 6);
  ck_assert_float_eq (*find_values (capture_get (capture, 4), "A"), 6);
  /* What the old sender never applied is not the new one's. */
  ck_assert_float_eq (*find_values (capture_get (capture, 4), "笑い"), 0);
}
END_TEST

START_TEST (a_coarse_clock_says_so)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_at (capture, "[hT]", 64 * 86400, 0);
  ck_assert_uint_eq (capture_get (capture, 0)->resolution, 7812500);
}
END_TEST

START_TEST (what_is_received_is_mirrored_and_is_sent_on_unchanged)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);

  send_update (capture, "[RhcaxtCvwAT]", 2);

  PlugReading first = *capture_get (capture, 0);

  ck_assert_mem_eq (find_values (&first, "Hips.translation"),
      ((const float[]){ -2, 1, 0.5F, 0, -0.6F, -0.0F, 0.8F }), 7 * sizeof (float));
  ck_assert_float_eq (*find_values (&first, "Camera.fov"), 35);
  ck_assert (plug_vmc_protocol.set_header (capture->writer, first.header, 1, NULL));
  ck_assert_ptr_null (capture->warning);
  plug_vmc_protocol.write (capture->writer, 86400000 * MILLISECOND, first.values, NULL);

  g_autoptr (Capture) other = capture_new (&plug_vmc_protocol);

  g_ptr_array_add (other->datagrams, g_bytes_ref (capture->datagrams->pdata[0]));
  capture_loop_back (other);

  const PlugReading *again = capture_get (other, 0);

  ck_assert_int_eq (again->time, 0);
  ck_assert (plug_header_equal (again->header, first.header));
  ck_assert_mem_eq (again->values, first.values, first.header->n_values * sizeof (float));
}
END_TEST

/* A chain whose joints each turn and step aside, with @n_shapes. */
static PlugHeader *
make_chain (const char *const *names, guint n_shapes)
{
  PlugHeader *header = plug_header_new ("chain");
  PlugTransform rest = { { 0.1F, 0.2F, 0 }, { 0.28F, 0, 0, 0.96F }, { 1, 1, 1 } };

  for (int i = 0; names[i] != NULL; i++)
    plug_header_add_motion (
        header, plug_header_add_node (header, names[i], i - 1, &rest), PLUG_KIND_ROTATION);
  for (guint i = 0; i < n_shapes; i++) {
    g_autofree char *name = g_strdup_printf ("shape%u", i);

    plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, (float) i);
  }
  return sealed (header);
}

START_TEST (many_weights_are_split_into_bundles)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  g_autoptr (PlugHeader) header = make_chain ((const char *[]){ "Cube", NULL }, 150);

  ck_assert (plug_vmc_protocol.set_header (capture->writer, header, 1, NULL));
  ck_assert (plug_vmc_protocol.write (capture->writer, 0, header->defaults, NULL));
  ck_assert_ptr_nonnull (capture->warning);
  ck_assert_uint_gt (capture->datagrams->len, 5);
  for (guint i = 0; i < capture->datagrams->len; i++)
    ck_assert_uint_le (g_bytes_get_size (capture->datagrams->pdata[i]), 1200);
  capture_loop_back (capture);
  ck_assert_uint_eq (capture->readings->len, 1);
  ck_assert_float_eq (*find_values (capture_get (capture, 0), "shape149"), 149);
}
END_TEST

START_TEST (refuses_a_stream_with_nothing_to_send)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  g_autoptr (PlugHeader) header = make_chain ((const char *[]){ "Cube", NULL }, 0);
  g_autoptr (GError) error = NULL;

  ck_assert (plug_vmc_protocol.set_header (capture->writer, header, 1, NULL));
  ck_assert (!plug_vmc_protocol.write (capture->writer, 0, header->defaults, &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "\"chain\" is not a humanoid");
  ck_assert_uint_eq (capture->datagrams->len, 0);
}
END_TEST

START_TEST (is_not_mistaken_for_plug_when_the_checksum_fits)
{
  g_autoptr (PlugReceiver) receiver = plug_receiver_new (&(PlugReceiverSettings){ 0 }, NULL);
  g_autoptr (GByteArray) datagram = g_byte_array_new ();
  PlugDatagram envelope;
  PlugSenderInfo sender;

  append_element (datagram, &(const char *){ "[hT]" }, 1);
  for (guint low_bits = 0; !plug_datagram_parse (datagram->data, datagram->len, NULL, &envelope);
       low_bits++) {
    ck_assert_uint_le (low_bits, G_MAXUINT16);
    datagram->data[datagram->len - 2] = (guint8) (low_bits >> 8);
    datagram->data[datagram->len - 1] = (guint8) low_bits;
  }
  plug_receiver_add (receiver, datagram->data, datagram->len, &(PlugAddress){ .port = 1 }, 0);
  plug_receiver_finish (receiver);
  ck_assert (plug_receiver_get_sender (receiver, 0, &sender));
  ck_assert_ptr_eq (sender.protocol, &plug_vmc_protocol);
}
END_TEST

START_TEST (survives_damage)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  g_autoptr (GByteArray) datagram = g_byte_array_new ();

  append_element (datagram, &(const char *){ "[R[ha]vACOT]" }, 1);
  capture_receive_damaged (capture, datagram);
}
END_TEST

START_TEST (limits_nesting_and_channels)
{
  g_autoptr (Capture) capture = capture_new (&plug_vmc_protocol);
  g_autoptr (GByteArray) datagram = g_byte_array_new ();

  append_element (datagram, &(const char *){ "[[[[[[[[[[[[[[[[[h]]]]]]]]]]]]]]]]]" }, 1);
  ck_assert (!capture_receive (capture, datagram->data, datagram->len, 0));
  for (guint i = 0; i < 1100; i++) {
    g_autofree char *name = g_strdup_printf ("%u", i);

    g_byte_array_set_size (datagram, 0);
    append_message (datagram, "Blend/Val", name, (const float[]){ 1 }, 1);
    ck_assert_int_eq (capture_receive (capture, datagram->data, datagram->len, 0), i < 1024);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, each_update_is_one_frame, 0, 3 * G_N_ELEMENTS (senders));
  tcase_add_loop_test (tests, a_marked_frame_is_not_delayed, 0, 6);
  tcase_add_test (tests, channels_can_appear_later);
  tcase_add_test (tests, weights_wait_for_apply);
  tcase_add_test (tests, joining_within_an_update_gives_no_partial_skeleton);
  tcase_add_loop_test (tests, only_a_torn_update_is_left_out, 0, G_N_ELEMENTS (odd_updates));
  tcase_add_loop_test (tests, updates_without_time_need_not_be_torn, 0, 2);
  tcase_add_test (tests, a_time_goes_with_its_own_arrival);
  tcase_add_test (tests, a_bone_that_is_gone_after_a_restart_moves_nothing);
  tcase_add_loop_test (tests, a_restarted_sender_need_not_apply_its_weights, 0, 2);
  tcase_add_test (tests, a_coarse_clock_says_so);
  tcase_add_test (tests, what_is_received_is_mirrored_and_is_sent_on_unchanged);
  tcase_add_test (tests, many_weights_are_split_into_bundles);
  tcase_add_test (tests, refuses_a_stream_with_nothing_to_send);
  tcase_add_test (tests, is_not_mistaken_for_plug_when_the_checksum_fits);
  tcase_add_test (tests, survives_damage);
  tcase_add_test (tests, limits_nesting_and_channels);
}
