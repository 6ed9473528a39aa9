#include "net/trackers/livelink.h"
#include "capture.h"

/* Tick 5,375,735.25 of 60 a second, from the device "id" and the subject "Zoë". */
static const guint8 no_face[] = "\x06\0\0\0\x02id\0\0\0\x04Zo\xc3\xab"
                                "\x00\x52\x06\xf7\x3e\x80\0\0\0\0\0\x3c\0\0\0\x01";
#define NO_FACE_SIZE (sizeof no_face - 1)
#define TIME G_GINT64_CONSTANT (89595587500000)

/* Value i is i / 32, so the later ones pass 1. */
static GByteArray *
make_face (void)
{
  GByteArray *packet = g_byte_array_append (g_byte_array_new (), no_face, NO_FACE_SIZE);

  g_byte_array_append (packet, (const guint8[]){ 61 }, 1);
  for (guint i = 0; i < 61; i++) {
    union {
      float value;
      guint32 bits;
    } number = { (float) i / 32 };

    number.bits = GUINT32_TO_BE (number.bits);
    g_byte_array_append (packet, (const guint8 *) &number, 4);
  }
  return packet;
}

START_TEST (reads_a_face_and_its_absence)
{
  g_autoptr (Capture) capture = capture_new (&plug_livelink_protocol);
  g_autoptr (GByteArray) face = make_face ();

  capture->options.swap_left_right = _i;
  ck_assert (capture_receive (capture, face->data, face->len, 7));
  ck_assert (capture_receive (capture, no_face, NO_FACE_SIZE, 8));

  const PlugReading *reading = capture_get (capture, 0);

  ck_assert_str_eq (reading->header->name, "Zoë");
  ck_assert_int_eq (reading->time, TIME);
  ck_assert_float_eq (*find_values (reading, "JawOpen"), 17.0F / 32);
  ck_assert_float_eq (*find_values (reading, _i ? "MouthLeft" : "MouthRight"), 21.0F / 32);
  ck_assert_float_eq (*find_values (reading, "RightEyeRoll"), 60.0F / 32);
  ck_assert_ptr_null (capture_get (capture, 1)->values);
  ck_assert_ptr_eq (capture_get (capture, 1)->header, reading->header);
}
END_TEST

START_TEST (sends_what_it_received_with_the_same_timecode)
{
  g_autoptr (Capture) capture = capture_new (&plug_livelink_protocol);
  g_autoptr (GByteArray) face = make_face ();

  capture->options.swap_left_right = _i;
  capture_receive (capture, face->data, face->len, 0);

  g_autoptr (PlugHeader) header = plug_header_copy (capture_get (capture, 0)->header);

  /* The clock has passed 24 hours. */
  plug_livelink_set_origin (header, TIME - 2000 * MILLISECOND);
  ck_assert_str_eq (plug_header_get_metadata (header, "timecode"), "00:53:13:35.250");
  ck_assert (plug_livelink_protocol.set_header (capture->writer, sealed (header), 1, NULL));
  ck_assert_ptr_null (capture->warning);
  plug_livelink_protocol.write (
      capture->writer, 2000 * MILLISECOND, capture_get (capture, 0)->values, NULL);
  plug_livelink_protocol.write (capture->writer, 2100 * MILLISECOND, NULL, NULL);

  gsize size;
  const guint8 *sent = g_bytes_get_data (capture->datagrams->pdata[0], &size);

  ck_assert_uint_eq (size, 270 + 36 + 4);
  ck_assert_mem_eq (sent + size - 253, face->data + face->len - 253, 253);
  ck_assert_uint_eq (g_bytes_get_size (capture->datagrams->pdata[1]), 25 + 36 + 4);
  capture_loop_back (capture);
  ck_assert_int_le (
      llabs (capture_get (capture, 1)->time - (TIME - 86400000 * (gint64) MILLISECOND)), 2);
}
END_TEST

START_TEST (says_what_it_cannot_send)
{
  g_autoptr (Capture) capture = capture_new (&plug_livelink_protocol);
  g_autoptr (PlugHeader) none = plug_header_new ("dials");
  g_autoptr (GError) error = NULL;

  plug_header_add_value (none, "volume", PLUG_KIND_SCALAR, PLUG_NONE, 0);

  g_autoptr (PlugHeader) some = plug_header_copy (sealed (none));

  plug_header_add_value (some, "jawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  ck_assert (!plug_livelink_protocol.set_header (capture->writer, none, 1, &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "\"dials\" has none");
  ck_assert (plug_livelink_protocol.set_header (capture->writer, sealed (some), 1, NULL));
  ck_assert_ptr_nonnull (strstr (capture->warning, "1 of the stream's 2"));
  plug_livelink_protocol.write (capture->writer, 0, (const float[]){ 9, 0.5F }, NULL);
  capture_loop_back (capture);
  for (guint i = 0; i < 61; i++)
    ck_assert_float_eq (capture_get (capture, 0)->values[i], i == 17 ? 0.5F : 0);
}
END_TEST

START_TEST (survives_damage)
{
  g_autoptr (Capture) capture = capture_new (&plug_livelink_protocol);
  g_autoptr (GByteArray) face = make_face ();

  for (guint size = 0; size < face->len; size++)
    ck_assert_int_eq (capture_receive (capture, face->data, size, 0), size == NO_FACE_SIZE);
  capture_receive_damaged (capture, face);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, reads_a_face_and_its_absence, 0, 2);
  tcase_add_loop_test (tests, sends_what_it_received_with_the_same_timecode, 0, 2);
  tcase_add_test (tests, says_what_it_cannot_send);
  tcase_add_test (tests, survives_damage);
}
