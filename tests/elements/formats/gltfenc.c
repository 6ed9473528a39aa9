#include "../suite.h"

static GstCaps *
caps_with_scalar (const char *name)
{
  g_autoptr (PlugHeader) header = plug_header_new ("face");

  plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  return gst_plug_caps_new (GST_PLUG_RAW, header);
}

static GstHarness *
harness_new (void)
{
  GstHarness *harness = gst_harness_new_with_padnames ("pluggltfenc", "sink_0", "src");

  gst_harness_set_src_caps (harness, caps_with_scalar ("jaw"));
  return harness;
}

static GstFlowReturn
push_value (GstHarness *harness, guint seconds, float value)
{
  GstBuffer *buffer = gst_buffer_new_memdup (&value, sizeof value);

  GST_BUFFER_PTS (buffer) = seconds * GST_SECOND;
  return gst_harness_push (harness, buffer);
}

/* The JSON of the file, or NULL if only empty buffers have come. */
static char *
pull_json (GstHarness *harness)
{
  char *json = NULL;

  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (harness)) != NULL;) {
    guint32 size;

    if (gst_buffer_extract (buffer, 12, &size, 4) == 4) {
      fail_unless (json == NULL && gst_buffer_memcmp (buffer, 0, "glTF", 4) == 0);
      json = g_malloc0 (GUINT32_FROM_LE (size) + 1);
      gst_buffer_extract (buffer, 20, json, GUINT32_FROM_LE (size));
    }
    gst_buffer_unref (buffer);
  }
  return json;
}

static void
end_and_expect (GstHarness *harness, const char *present, const char *absent)
{
  fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

  g_autofree char *json = pull_json (harness);

  fail_unless (json != NULL && strstr (json, present) != NULL && strstr (json, absent) == NULL,
      "unexpected file: %s", json);
}

GST_START_TEST (no_data_gives_an_empty_scene)
{
  GstHarness *harness = gst_harness_new_with_padnames ("pluggltfenc", "sink_0", "src");

  end_and_expect (harness, "\"scenes\"", "\"nodes\"");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_flush_starts_the_file_again)
{
  GstHarness *harness = harness_new ();
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = GST_SECOND;
  fail_unless_equals_int (push_value (harness, 9, 1), GST_FLOW_OK);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  fail_unless_equals_int (push_value (harness, 3, 0), GST_FLOW_OK);
  fail_unless_equals_int (push_value (harness, 4, 1), GST_FLOW_OK);
  end_and_expect (harness, "\"min\":[2],\"max\":[3]", "[9]");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (stopping_forgets_the_frames)
{
  GstHarness *harness = harness_new ();

  push_value (harness, 0, 1);
  gst_element_set_state (harness->element, GST_STATE_NULL);
  gst_element_set_state (harness->element, GST_STATE_PLAYING);
  fail_unless_equals_int (push_value (harness, 5, 1), GST_FLOW_OK);
  end_and_expect (harness, "\"min\":[5]", "\"min\":[0]");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_released_pad_is_written_and_not_waited_for)
{
  GstHarness *first = harness_new ();
  GstHarness *second = gst_harness_new_with_element (first->element, "sink_1", NULL);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (first->element, "sink_1");

  gst_harness_set_src_caps (second, caps_with_scalar ("brow"));
  push_value (first, 0, 1);
  push_value (second, 0, 1);
  gst_harness_push_event (first, gst_event_new_eos ());
  fail_unless (pull_json (first) == NULL);
  gst_element_release_request_pad (first->element, pad);

  g_autofree char *json = pull_json (first);

  fail_unless (
      json != NULL && strstr (json, "\"jaw\"") != NULL && strstr (json, "\"brow\"") != NULL);
  gst_harness_teardown (second);
  gst_harness_teardown (first);
}
GST_END_TEST

GST_START_TEST (an_unlinked_output_stops_the_input)
{
  GstHarness *harness = gst_harness_new_with_padnames ("pluggltfenc", "sink_0", NULL);

  gst_harness_set_src_caps (harness, caps_with_scalar ("jaw"));
  fail_unless_equals_int (push_value (harness, 0, 1), GST_FLOW_NOT_LINKED);
  fail_unless_equals_int (push_value (harness, 1, 1), GST_FLOW_NOT_LINKED);
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, no_data_gives_an_empty_scene);
  tcase_add_test (tests, a_flush_starts_the_file_again);
  tcase_add_test (tests, stopping_forgets_the_frames);
  tcase_add_test (tests, a_released_pad_is_written_and_not_waited_for);
  tcase_add_test (tests, an_unlinked_output_stops_the_input);
}
