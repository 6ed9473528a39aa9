#include "streams.h"

static GstElement *
new_pipeline (const char *description)
{
  g_autofree char *line = g_strconcat (description, " ! appsink name=sink max-buffers=1", NULL);
  GstElement *pipeline = gst_parse_launch (line, NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

static GstSample *
pull (GstElement *pipeline)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = NULL;

  g_object_set (sink, "sync", FALSE, NULL);
  g_signal_emit_by_name (sink, "pull-sample", &sample);
  fail_unless (sample != NULL);
  /* appsink 1.22 reuses its sample, and after a seek can write to it while it is still held. */
  return gst_sample_copy (sample);
}

static void
free_pipeline (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

static const struct {
  const char *description;
  guint n_nodes;
  guint n_values;
  GstClockTime period;
} patterns[] = {
  { "plugtestsrc", 21, 96, 33333333 },
  { "plugtestsrc pattern=face ! " GST_PLUG_RAW ",framerate=60000/1001", 0, 61, 16683333 },
  { "plugtestsrc pattern=objects objects=5 ! plugselect ! " GST_PLUG_RAW ",framerate=90/1", 5, 35,
      11111111 },
};

GST_START_TEST (patterns_have_their_shape_and_rate)
{
  GstElement *pipeline = new_pipeline (patterns[__i__].description);
  g_autoptr (GstSample) earlier = pull (pipeline);
  g_autoptr (GstSample) later = pull (pipeline);
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (gst_sample_get_caps (earlier), NULL);

  assert_equals_int (header->n_nodes, patterns[__i__].n_nodes);
  assert_equals_int (
      gst_buffer_get_size (gst_sample_get_buffer (earlier)), 4 * patterns[__i__].n_values);
  assert_equals_uint64 (plug_header_frame_duration (header), patterns[__i__].period);
  assert_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (later)), patterns[__i__].period);
  free_pipeline (pipeline);
}
GST_END_TEST

GST_START_TEST (seeking_gives_the_frame_that_playing_gave)
{
  GstElement *pipeline = new_pipeline ("plugtestsrc");
  GstMapInfo map;

  for (guint i = 0; i < 4; i++)
    gst_sample_unref (pull (pipeline));

  g_autoptr (GstSample) played = pull (pipeline);

  fail_unless (
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 150 * GST_MSECOND));

  g_autoptr (GstSample) sought = pull (pipeline);

  assert_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sought)), 133333333);
  gst_buffer_map (gst_sample_get_buffer (played), &map, GST_MAP_READ);
  gst_check_buffer_data (gst_sample_get_buffer (sought), map.data, map.size);
  gst_buffer_unmap (gst_sample_get_buffer (played), &map);
  free_pipeline (pipeline);
}
GST_END_TEST

GST_START_TEST (live_frames_wait_for_the_clock)
{
  GstHarness *harness = gst_harness_new ("plugtestsrc");

  g_object_set (harness->element, "is-live", TRUE, NULL);
  gst_harness_play (harness);
  for (guint i = 0; i < 3; i++) {
    fail_unless (gst_harness_wait_for_clock_id_waits (harness, 1, 60));
    assert_equals_int (gst_harness_buffers_received (harness), i);
    gst_harness_crank_single_clock_wait (harness);

    g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);

    assert_equals_uint64 (GST_BUFFER_PTS (buffer), i * GST_SECOND / 30);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, patterns_have_their_shape_and_rate, 0, G_N_ELEMENTS (patterns));
  tcase_add_test (tests, seeking_gives_the_frame_that_playing_gave);
  tcase_add_test (tests, live_frames_wait_for_the_clock);
}
