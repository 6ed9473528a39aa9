#include "../suite.h"

#include "codec/curves.h"
#include "plm/reader.h"
#include "plume/recording.h"

#define PCM_CAPS "audio/x-raw,format=S16LE,layout=interleaved,rate=1000,channels=1"

typedef struct {
  GstElement *mux;
  GstHarness *out;
  GByteArray *bytes;
} Rig;

static Rig
rig_new (void)
{
  GstElement *mux = gst_object_ref_sink (gst_element_factory_make ("plumemux", NULL));

  return (Rig){ mux, gst_harness_new_with_element (mux, NULL, "src"), g_byte_array_new () };
}

static void
rig_free (Rig *rig)
{
  gst_harness_teardown (rig->out);
  gst_object_unref (rig->mux);
  g_byte_array_unref (rig->bytes);
}

static PlugHeader *
jaw_header_new (void)
{
  PlugHeader *header = plug_header_new ("face");

  plug_header_add_value (header, "jaw", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

/* Takes @caps. */
static GstHarness *
add_input (Rig *rig, const char *pad, GstCaps *caps, gboolean is_live)
{
  GstHarness *input = gst_harness_new_with_element (rig->mux, pad, NULL);

  gst_harness_set_live (input, is_live);
  gst_harness_set_src_caps (input, caps);
  return input;
}

static GstHarness *
add_face (Rig *rig, const char *pad, const char *media_type, gboolean is_live)
{
  g_autoptr (PlugHeader) header = jaw_header_new ();

  return add_input (rig, pad, gst_plug_caps_new (media_type, header), is_live);
}

static void
push_frame (GstHarness *input, guint ms, float value)
{
  g_autoptr (PlugHeader) header = jaw_header_new ();
  GstBuffer *frame = gst_plug_frame_new (header, &value, ms * GST_MSECOND, 10 * GST_MSECOND);

  fail_unless_equals_int (gst_harness_push (input, frame), GST_FLOW_OK);
}

/* Takes @buffer. */
static void
keep (Rig *rig, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);

  /* As filesink does after a flush. */
  g_byte_array_set_size (rig->bytes, GST_BUFFER_OFFSET (buffer) + size);
  gst_buffer_extract (buffer, 0, rig->bytes->data + GST_BUFFER_OFFSET (buffer), size);
  gst_buffer_unref (buffer);
}

static void
wait_for_end (Rig *rig)
{
  GstBuffer *buffer = NULL;

  while (gst_harness_pull_until_eos (rig->out, &buffer) && buffer != NULL)
    keep (rig, buffer);
}

static void
describe_packet (GString *text, const PlugPacket *packet)
{
  const PlugSetup *setup = packet->setup;
  gsize size = 0;
  const guint8 *data = packet->data != NULL ? g_bytes_get_data (packet->data, &size) : NULL;

  g_string_append_printf (text, " %s@%u", setup->name, (guint) (packet->time / GST_MSECOND));
  if (packet->data == NULL) {
    g_string_append_printf (text, ":gap%u", (guint) (packet->duration / GST_MSECOND));
  } else if (setup->encoding == PLUG_ENCODING_RAW) {
    g_string_append_printf (text, "=%g", *(const float *) data);
  } else if (setup->encoding == PLUG_ENCODING_CURVES) {
    g_autoptr (PlugClip) clip = plug_clip_new (1);

    fail_unless (plug_curves_decode (setup->header, data, size, packet->time, clip, NULL, NULL));
    for (guint i = 0; i < clip->n_frames; i++)
      g_string_append_printf (
          text, ",%u=%g", (guint) (clip->times[i] / GST_MSECOND), clip->values[i]);
  }
}

/* What the bytes so far hold, as " NAME@MS=VALUE" for each packet. */
static char *
describe (const Rig *rig)
{
  g_autoptr (GBytes) bytes = g_bytes_new (rig->bytes->data, rig->bytes->len);
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);
  g_autoptr (PlugPlmReader) reader = plug_plm_reader_new (file, PLUG_PLM_ALL_STREAMS);
  GString *text = g_string_new (file->faults->len > 0 ? "unfinished" : "whole");

  for (PlugPacket *packet; (packet = plug_plm_reader_next (reader, NULL)) != NULL;) {
    describe_packet (text, packet);
    plug_packet_free (packet);
  }
  return g_string_free (text, FALSE);
}

static void
assert_file (Rig *rig, const char *expected)
{
  wait_for_end (rig);

  g_autofree char *found = describe (rig);

  fail_unless_equals_string (found, expected);
}

GST_START_TEST (a_live_frame_is_synced_while_another_pad_stalls)
{
  Rig rig = rig_new ();
  GstHarness *audio = add_input (&rig, "audio_0", gst_caps_from_string (PCM_CAPS), TRUE);
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_RAW, TRUE);
  g_autofree char *found = NULL;

  push_frame (face, 3600000, 1);
  do {
    GstBuffer *buffer = gst_harness_pull (rig.out);

    fail_unless (GST_BUFFER_OFFSET (buffer) == 0 ||
        GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_SYNC_AFTER));
    keep (&rig, buffer);
    g_free (found);
    found = describe (&rig);
  } while (!g_str_equal (found, "unfinished face@3600000=1"));

  gst_harness_teardown (face);
  gst_harness_teardown (audio);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (pads_come_and_go_until_the_element_gets_eos)
{
  Rig rig = rig_new ();

  for (guint i = 0; i < 2; i++) {
    GstHarness *face = add_face (&rig, "plug_%u", GST_PLUG_RAW, TRUE);

    push_frame (face, i * 100, (float) i);
    gst_harness_teardown (face);
  }
  fail_unless (gst_element_send_event (rig.mux, gst_event_new_eos ()));
  assert_file (&rig, "whole face@0=0 face#2@100=1");
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_pad_that_comes_after_the_end_costs_the_others_nothing)
{
  Rig rig = rig_new ();
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (rig.mux, "src");

  /* As a sink does while it prerolls, this keeps the frames queued. */
  gulong block = gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, NULL, NULL, NULL);
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_RAW, FALSE);

  push_frame (face, 0, 1);
  gst_harness_push_event (face, gst_event_new_eos ());
  gst_element_set_bus (rig.mux, bus);

  g_autoptr (GstPad) late = gst_element_request_pad_simple (rig.mux, "sample_%u");
  g_autoptr (GstMessage) warning = gst_bus_pop_filtered (bus, GST_MESSAGE_WARNING);

  gst_element_set_bus (rig.mux, NULL);
  gst_pad_remove_probe (srcpad, block);
  assert_file (&rig, "whole face@0=1");
  fail_unless (warning != NULL);
  gst_element_release_request_pad (rig.mux, late);
  gst_harness_teardown (face);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (gaps_are_stored_and_fillers_are_not)
{
  Rig rig = rig_new ();
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_RAW, FALSE);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig.mux, "plug_0");

  g_object_set (pad, "stream-name", "Ann", NULL);
  gst_harness_push_event (face, gst_plug_event_new_filler (0, 20 * GST_MSECOND));
  push_frame (face, 20, 1);
  gst_harness_push_event (face, gst_event_new_gap (30 * GST_MSECOND, 50 * GST_MSECOND));
  gst_harness_push_event (face, gst_event_new_eos ());
  assert_file (&rig, "whole Ann@20=1 Ann@30:gap50");
  gst_harness_teardown (face);
  rig_free (&rig);
}
GST_END_TEST;

static void
push_segment (GstHarness *input, guint start_ms)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = start_ms * GST_MSECOND;
  fail_unless (gst_harness_push_event (input, gst_event_new_segment (&segment)));
}

GST_START_TEST (a_flush_starts_a_file_again_but_never_a_live_one)
{
  Rig rig = rig_new ();
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_RAW, __i__);

  push_frame (face, 0, 1);
  gst_harness_push_event (face, gst_event_new_flush_start ());
  gst_harness_push_event (face, gst_event_new_flush_stop (TRUE));
  push_segment (face, 500);
  push_frame (face, 500, 2);
  gst_harness_push_event (face, gst_event_new_eos ());
  assert_file (&rig, __i__ ? "whole face@0=1 face@10=2" : "whole face@0=2");
  gst_harness_teardown (face);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_chunk_that_begins_before_the_segment_is_trimmed)
{
  Rig rig = rig_new ();
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_CURVES, FALSE);
  g_autoptr (PlugHeader) header = jaw_header_new ();
  g_autoptr (PlugClip) clip = plug_clip_new (1);

  for (guint i = 0; i < 4; i++)
    plug_clip_add_frame (clip, i * 10 * GST_MSECOND, 10 * GST_MSECOND, &(float){ (float) i });

  g_autoptr (GBytes) bytes = plug_curves_encode (header, (PlugBound){ 0, 0 }, clip, NULL);
  GstBuffer *chunk = gst_buffer_new_wrapped_bytes (bytes);

  GST_BUFFER_PTS (chunk) = 100 * GST_MSECOND;
  GST_BUFFER_DURATION (chunk) = 40 * GST_MSECOND;
  push_segment (face, 115);
  fail_unless_equals_int (gst_harness_push (face, chunk), GST_FLOW_OK);
  gst_harness_push_event (face, gst_event_new_eos ());
  assert_file (&rig, "whole face@0,0=1,5=2,15=3");
  gst_harness_teardown (face);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_frame_of_the_wrong_size_is_an_error)
{
  Rig rig = rig_new ();
  GstHarness *face = add_face (&rig, "plug_0", GST_PLUG_RAW, FALSE);

  fail_unless_equals_int (
      gst_harness_push (face, gst_buffer_new_memdup ("12345", 5)), GST_FLOW_ERROR);
  gst_harness_teardown (face);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_silent_pad_neither_stops_the_others_nor_fills_memory)
{
  Rig rig = rig_new ();
  GstHarness *audio = add_input (&rig, "audio_0", gst_caps_from_string (PCM_CAPS), FALSE);
  GstHarness *silent = __i__
      ? add_face (&rig, "plug_0", GST_PLUG_RAW, FALSE)
      : add_input (&rig, "sample_0", gst_caps_from_string (GST_PLUME_SAMPLE), FALSE);

  for (guint i = 0; i < 300; i++) {
    GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (20000), 20000);

    GST_BUFFER_PTS (buffer) = i * 10 * GST_SECOND;
    fail_unless_equals_int (gst_harness_push (audio, buffer), GST_FLOW_OK);
  }
  /* The LZ4 header, the setups, and a block for each of two packets. */
  for (guint i = 0; i < 4; i++)
    keep (&rig, gst_harness_pull (rig.out));

  g_autofree char *found = describe (&rig);

  fail_unless (g_str_has_prefix (found, "unfinished audio@0 audio@10000"));
  gst_harness_teardown (silent);
  gst_harness_teardown (audio);
  rig_free (&rig);
}
GST_END_TEST;

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_live_frame_is_synced_while_another_pad_stalls);
  tcase_add_test (tests, pads_come_and_go_until_the_element_gets_eos);
  tcase_add_test (tests, a_pad_that_comes_after_the_end_costs_the_others_nothing);
  tcase_add_test (tests, gaps_are_stored_and_fillers_are_not);
  tcase_add_loop_test (tests, a_flush_starts_a_file_again_but_never_a_live_one, 0, 2);
  tcase_add_test (tests, a_chunk_that_begins_before_the_segment_is_trimmed);
  tcase_add_loop_test (tests, a_silent_pad_neither_stops_the_others_nor_fills_memory, 0, 2);
  tcase_add_test (tests, a_frame_of_the_wrong_size_is_an_error);
}
