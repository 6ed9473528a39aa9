#include "streams.h"

static GstHarness *
new_harness (const char *rate)
{
  GstHarness *harness = gst_harness_new ("plugrate");
  g_autofree char *caps = g_strconcat (GST_PLUG_RAW ",framerate=", rate, NULL);

  gst_harness_set_sink_caps_str (harness, caps);
  return harness;
}

GST_START_TEST (gaps_fillers_and_headers_keep_their_places)
{
  GstHarness *harness = new_harness ("10/1");
  GString *log = log_output (harness);

  set_scalars (harness, "a");
  PUSH (harness, 0, 0);
  push_filler (harness, 50, 10);
  PUSH (harness, 200, 4);
  push_gap (harness, 250, 200);
  PUSH (harness, 500, 7);
  set_scalars (harness, "b a");
  PUSH (harness, 650, 1, 2);
  gst_harness_push_event (harness, gst_event_new_eos ());
  assert_equals_string (log->str, "[a] 0=0 50... 100=2 200=4 300~200 500=7 600=7 [b,a] 700=1,2 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (after_a_seek_ticks_start_at_its_target)
{
  GstHarness *harness = new_harness ("10/1");
  GString *log = log_output (harness);

  set_scalars (harness, "a");
  PUSH (harness, 0, 99);
  seek_to (harness, 5030);
  PUSH (harness, 4800, 0);
  PUSH (harness, 5200, 400);
  assert_equals_string (log->str, "[a] 0=99 5030=230 5130=330 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (the_rate_can_change_while_playing)
{
  GstHarness *harness = new_harness ("10/1");
  GString *log = log_output (harness);

  set_scalars (harness, "a");
  PUSH (harness, 0, 0);
  PUSH (harness, 100, 1);
  gst_harness_set_sink_caps_str (harness, GST_PLUG_RAW ",framerate=20/1");
  PUSH (harness, 200, 2);
  PUSH (harness, 300, 3);
  assert_equals_string (log->str, "[a] 0=0 100=1 [a] 200=2 250=2.5 300=3 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (transition_speed_eases)
{
  GstHarness *harness = new_harness ("10/1");
  GString *log = log_output (harness);

  g_object_set (harness->element, "transition-speed", 10.0, NULL);
  set_scalars (harness, "a");
  PUSH (harness, 0, 0);
  PUSH (harness, 100, 1);
  PUSH (harness, 200, 1);
  assert_equals_string (log->str, "[a] 0=0 100=0.6321 200=0.8647 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (headers_and_queries_tell_of_the_resampling)
{
  g_autoptr (PlugHeader) input = plug_header_new (NULL);
  g_autoptr (PlugHeader) all = new_scalar_header ("a b");
  GstHarness *harness = new_harness ("30000/1001");

  plug_header_set_rate (input, 20, 1);
  plug_header_seal (input, NULL);
  offer_union (harness, all);
  set_header (harness, input);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (PlugHeader) output = gst_plug_caps_parse (caps, NULL);
  g_autoptr (PlugHeader) answer = gst_plug_pad_query_union (harness->sinkpad);

  fail_unless (output->rate_n == 30000 && output->rate_d == 1001);
  fail_unless (answer->rate_n == 30000 && answer->n_values == 2);
  assert_equals_uint64 (gst_harness_query_latency (harness), 50 * GST_MSECOND);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_frame_needs_a_time)
{
  GstHarness *harness = new_harness ("10/1");

  set_scalars (harness, "a");
  assert_equals_int (
      gst_harness_push (harness, gst_buffer_new_memdup (&(float){ 1 }, 4)), GST_FLOW_ERROR);
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, gaps_fillers_and_headers_keep_their_places);
  tcase_add_test (tests, after_a_seek_ticks_start_at_its_target);
  tcase_add_test (tests, the_rate_can_change_while_playing);
  tcase_add_test (tests, transition_speed_eases);
  tcase_add_test (tests, headers_and_queries_tell_of_the_resampling);
  tcase_add_test (tests, a_frame_needs_a_time);
}
