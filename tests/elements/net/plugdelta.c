#include "suite.h"

#define STEP (GST_SECOND / 10)

static void
set_header (GstHarness *harness, guint n_scalars)
{
  g_autoptr (PlugHeader) header = plug_header_new ("test");

  header->bound.tolerance = 0.25;
  for (guint i = 0; i < n_scalars; i++)
    plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  gst_harness_set_src_caps (harness, gst_plug_caps_new (GST_PLUG_RAW, header));
}

static GstFlowReturn
push (GstHarness *harness, guint number, guint n_scalars)
{
  const float values[] = { (float) number * 0.37f, 0 };
  GstBuffer *frame = gst_buffer_new_memdup (values, n_scalars * sizeof (float));

  GST_BUFFER_PTS (frame) = number * STEP;
  GST_BUFFER_DURATION (frame) = STEP;
  return gst_harness_push (harness, frame);
}

/* The packet must come out at once, with the frame's times. */
static gboolean
gives_keyframe (GstHarness *harness, guint number, guint n_scalars)
{
  assert_equals_int (push (harness, number, n_scalars), GST_FLOW_OK);

  g_autoptr (GstBuffer) packet = gst_harness_try_pull (harness);

  fail_unless (packet != NULL);
  assert_equals_uint64 (GST_BUFFER_PTS (packet), number * STEP);
  assert_equals_uint64 (GST_BUFFER_DURATION (packet), STEP);
  return !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DELTA_UNIT);
}

GST_START_TEST (keyframes_come_first_and_at_each_interval)
{
  GstHarness *harness = gst_harness_new ("plugdelta");

  set_header (harness, 1);
  for (guint i = 0; i < 25; i++)
    assert_equals_int (gives_keyframe (harness, i, 1), i < 3 || i % 10 == 0);
  assert_equals_uint64 (gst_harness_query_latency (harness), 0);

  g_object_set (harness->element, "keyframe-interval", G_GUINT64_CONSTANT (0), NULL);
  fail_unless (gives_keyframe (harness, 25, 1));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_seek_or_a_new_header_starts_with_a_keyframe)
{
  GstHarness *harness = gst_harness_new ("plugdelta");
  GstSegment segment;

  set_header (harness, 1);
  for (guint i = 0; i < 6; i++)
    gives_keyframe (harness, i, 1);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  fail_unless (gives_keyframe (harness, 7, 1));
  fail_if (gives_keyframe (harness, 8, 1));

  set_header (harness, 2);
  fail_unless (gives_keyframe (harness, 9, 2));
  assert_equals_int (push (harness, 10, 1), GST_FLOW_ERROR);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (plugdec_gives_frames_within_the_summed_bound)
{
  GstHarness *harness = gst_harness_new_parse ("plugdelta tolerance=0.125 ! plugdec");
  float value;

  set_header (harness, 1);
  for (guint i = 0; i < 20; i++) {
    assert_equals_int (push (harness, i, 1), GST_FLOW_OK);

    g_autoptr (GstBuffer) frame = gst_harness_try_pull (harness);

    gst_buffer_extract (frame, 0, &value, sizeof value);
    fail_unless (ABS (value - (float) i * 0.37f) <= 0.125);
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);

  assert_equals_float (header->bound.tolerance, 0.375);
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, keyframes_come_first_and_at_each_interval);
  tcase_add_test (tests, a_seek_or_a_new_header_starts_with_a_keyframe);
  tcase_add_test (tests, plugdec_gives_frames_within_the_summed_bound);
}
