/* plugcurvefit and plugdec. The bound itself is tested with the library. */
#include "../suite.h"

#include <math.h>

#define FRAME (GST_SECOND / 10)

static void
set_header (GstHarness *harness, guint n_values)
{
  g_autoptr (PlugHeader) header = plug_header_new ("test");

  plug_header_set_rate (header, 10, 1);
  for (guint i = 0; i < n_values; i++)
    plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  gst_harness_set_src_caps (harness, gst_plug_caps_new (GST_PLUG_RAW, header));
}

static GstHarness *
start (const char *line)
{
  GstHarness *harness = gst_harness_new_parse (line);

  set_header (harness, 1);
  return harness;
}

static float
value_at (guint frame)
{
  return sinf ((float) (frame * frame) / 50);
}

static void
push_frames (GstHarness *harness, guint from, guint end)
{
  for (guint frame = from; frame < end; frame++) {
    float value = value_at (frame);
    GstBuffer *buffer = gst_buffer_new_memdup (&value, sizeof value);

    GST_BUFFER_PTS (buffer) = frame * FRAME;
    GST_BUFFER_DURATION (buffer) = FRAME;
    fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
  }
}

static void
expect_buffer (GstHarness *harness, GstClockTime pts, GstClockTime duration, const float *value)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (harness);
  float found;

  fail_unless (buffer != NULL, "nothing came for %" GST_TIME_FORMAT, GST_TIME_ARGS (pts));
  fail_unless_equals_clocktime (GST_BUFFER_PTS (buffer), pts);
  fail_unless_equals_clocktime (GST_BUFFER_DURATION (buffer), duration);
  gst_buffer_extract (buffer, 0, &found, sizeof found);
  fail_unless (value == NULL || fabsf (found - *value) <= 0.001f);
}

static void
expect_frames (GstHarness *harness, guint from, guint end)
{
  for (guint frame = from; frame < end; frame++) {
    float value = value_at (frame);

    expect_buffer (harness, frame * FRAME, FRAME, &value);
  }
}

static GstEvent *
pull_gap (GstHarness *harness)
{
  GstEvent *event;

  while ((event = gst_harness_try_pull_event (harness)) && GST_EVENT_TYPE (event) != GST_EVENT_GAP)
    gst_event_unref (event);
  return event;
}

GST_START_TEST (chunks_leave_when_they_are_full_and_at_the_end)
{
  GstHarness *harness = start ("plugcurvefit");

  push_frames (harness, 0, 9);
  fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
  push_frames (harness, 9, 13);
  expect_buffer (harness, 0, GST_SECOND, NULL);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_buffer (harness, GST_SECOND, 3 * FRAME, NULL);
  fail_unless_equals_clocktime (gst_harness_query_latency (harness), GST_SECOND);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_chunk_is_also_full_at_a_number_of_frames)
{
  GstHarness *harness = start ("plugcurvefit chunk-frames=4");

  push_frames (harness, 0, 9);
  gst_harness_push_event (harness, gst_event_new_eos ());
  expect_buffer (harness, 0, 4 * FRAME, NULL);
  expect_buffer (harness, 4 * FRAME, 4 * FRAME, NULL);
  expect_buffer (harness, 8 * FRAME, FRAME, NULL);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_live_source_that_stalls_loses_nothing)
{
  GstHarness *harness = gst_harness_new ("plugcurvefit");

  set_header (harness, 1);
  push_frames (harness, 0, 3);
  fail_unless (gst_harness_crank_single_clock_wait (harness));

  g_autoptr (GstBuffer) chunk = gst_harness_pull (harness);
  g_autoptr (GstClock) clock = gst_element_get_clock (harness->element);

  fail_unless_equals_clocktime (GST_BUFFER_DURATION (chunk), 3 * FRAME);
  fail_unless_equals_clocktime (gst_clock_get_time (clock), GST_SECOND);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (gaps_come_back_and_fillers_only_move_time_on)
{
  GstHarness *harness = start ("plugcurvefit ! plugdec");
  GstClockTime time;
  GstClockTime duration;

  push_frames (harness, 0, 2);
  gst_harness_push_event (harness, gst_event_new_gap (2 * FRAME, 3 * FRAME));
  push_frames (harness, 5, 6);
  gst_harness_push_event (harness, gst_plug_event_new_filler (6 * FRAME, FRAME));
  fail_unless_equals_int (gst_harness_buffers_received (harness), 0);
  gst_harness_push_event (harness, gst_plug_event_new_filler (7 * FRAME, GST_SECOND));
  expect_frames (harness, 0, 2);
  expect_frames (harness, 5, 6);

  g_autoptr (GstEvent) gap = pull_gap (harness);
  g_autoptr (GstEvent) filler = pull_gap (harness);

  gst_event_parse_gap (gap, &time, &duration);
  fail_if (gst_plug_event_is_filler (gap));
  fail_unless (time == 2 * FRAME && duration == 3 * FRAME);
  fail_unless (gst_plug_event_is_filler (filler));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_new_header_follows_the_frames_of_the_old_one)
{
  GstHarness *harness = start ("plugcurvefit tolerance=0.0005 ! plugdec ! "
                               "plugcurvefit tolerance=0.0005 ! plugdec");

  push_frames (harness, 0, 4);
  set_header (harness, 2);
  expect_frames (harness, 0, 4);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);

  fail_unless_equals_int (header->n_values, 2);
  fail_unless_equals_float (header->bound.tolerance, 0.001);
  fail_unless_equals_float (header->bound.distance, 0.0002);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_flush_drops_what_is_held_and_the_segment_clips)
{
  GstHarness *harness = start ("plugcurvefit ! plugdec");
  float third = value_at (3);
  GstSegment segment;

  push_frames (harness, 20, 25);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 3 * FRAME + FRAME / 2;
  segment.stop = 6 * FRAME;
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  push_frames (harness, 0, 9);
  gst_harness_push_event (harness, gst_event_new_eos ());

  expect_buffer (harness, segment.start, FRAME / 2, &third);
  expect_frames (harness, 4, 6);
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST

static GstBuffer *
fit_on_threads (guint n_threads)
{
  GstHarness *harness = gst_harness_new ("plugcurvefit");
  g_autoptr (GstStructure) stats = NULL;
  guint64 n_chunks = 0;
  guint64 n_bytes = 0;

  g_object_set (harness->element, "threads", n_threads, NULL);
  gst_harness_set_live (harness, FALSE);
  set_header (harness, 1);
  push_frames (harness, 0, 395);
  gst_harness_push_event (harness, gst_event_new_eos ());

  GstBuffer *all = gst_harness_take_all_data_as_buffer (harness);

  g_object_get (harness->element, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "chunks", &n_chunks);
  gst_structure_get_uint64 (stats, "bytes", &n_bytes);
  fail_unless_equals_uint64 (n_chunks, 40);
  fail_unless_equals_uint64 (n_bytes, gst_buffer_get_size (all));
  gst_harness_teardown (harness);
  return all;
}

GST_START_TEST (any_number_of_threads_gives_the_same_bytes)
{
  g_autoptr (GstBuffer) one = fit_on_threads (1);
  g_autoptr (GstBuffer) five = fit_on_threads (5);
  GstMapInfo map;

  gst_buffer_map (one, &map, GST_MAP_READ);
  gst_check_buffer_data (five, map.data, map.size);
  gst_buffer_unmap (one, &map);
}
GST_END_TEST

GST_START_TEST (a_damaged_chunk_becomes_a_gap)
{
  GstHarness *fit = start ("plugcurvefit");
  GstHarness *dec = gst_harness_new ("plugdec");

  push_frames (fit, 0, 20);
  gst_harness_set_src_caps (dec, gst_pad_get_current_caps (fit->sinkpad));

  GstBuffer *cut = gst_buffer_make_writable (gst_harness_pull (fit));

  gst_buffer_set_size (cut, 12);
  fail_unless_equals_int (gst_harness_push (dec, cut), GST_FLOW_OK);
  fail_unless_equals_int (gst_harness_push (dec, gst_harness_pull (fit)), GST_FLOW_OK);
  expect_frames (dec, 10, 20);

  g_autoptr (GstEvent) gap = pull_gap (dec);

  fail_unless (gap != NULL && !gst_plug_event_is_filler (gap));
  gst_harness_teardown (fit);
  gst_harness_teardown (dec);
}
GST_END_TEST

GST_START_TEST (a_frame_of_the_wrong_size_is_an_error)
{
  GstHarness *harness = start ("plugcurvefit");

  fail_unless_equals_int (
      gst_harness_push (harness, gst_harness_create_buffer (harness, 7)), GST_FLOW_ERROR);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (frames_under_a_refused_header_are_never_coded)
{
  GstHarness *harness = start ("plugcurvefit");
  GstSegment segment;

  push_frames (harness, 0, 3);
  gst_harness_set_src_caps_str (harness, GST_PLUG_RAW ", framerate=10/1, codec_data=(buffer)ff");
  /* This sends on the three frames, with success. */
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  expect_buffer (harness, 0, 3 * FRAME, NULL);
  fail_unless_equals_int (
      gst_harness_push (harness, gst_harness_create_buffer (harness, sizeof (float))),
      GST_FLOW_ERROR);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_short_stream_that_downstream_refuses_is_an_error)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "plugtestsrc num-buffers=3 ! plugcurvefit ! " GST_PLUG_CURVES ", framerate=7/1 ! fakesink",
      NULL);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless_equals_int (GST_MESSAGE_TYPE (message), GST_MESSAGE_ERROR);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, chunks_leave_when_they_are_full_and_at_the_end);
  tcase_add_test (tests, a_chunk_is_also_full_at_a_number_of_frames);
  tcase_add_test (tests, a_live_source_that_stalls_loses_nothing);
  tcase_add_test (tests, gaps_come_back_and_fillers_only_move_time_on);
  tcase_add_test (tests, a_new_header_follows_the_frames_of_the_old_one);
  tcase_add_test (tests, a_flush_drops_what_is_held_and_the_segment_clips);
  tcase_add_test (tests, any_number_of_threads_gives_the_same_bytes);
  tcase_add_test (tests, a_damaged_chunk_becomes_a_gap);
  tcase_add_test (tests, a_frame_of_the_wrong_size_is_an_error);
  tcase_add_test (tests, frames_under_a_refused_header_are_never_coded);
  tcase_add_test (tests, a_short_stream_that_downstream_refuses_is_an_error);
}
