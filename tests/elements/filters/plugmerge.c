#include "streams.h"

/* The body runs at 10 Hz and the face at 4 Hz. One thread feeds both. */
static GstHarness *body, *face;
static GString *output;

static void
set_stream (GstHarness *harness, const char *names, guint rate)
{
  g_autoptr (PlugHeader) scalars = new_scalar_header (names);
  g_autoptr (PlugHeader) header = plug_header_copy (scalars);

  plug_header_set_rate (header, rate, 1);
  fail_unless (plug_header_seal (header, NULL));
  set_header (harness, header);
}

static void
start (gboolean is_live)
{
  face = gst_harness_new_with_padnames ("plugmerge", "sink_0", "src");
  body = gst_harness_new_with_element (face->element, "sink_1", NULL);
  gst_harness_set_live (face, is_live);
  gst_harness_set_live (body, is_live);
  gst_harness_set_drop_buffers (face, !is_live);
  output = log_output (face);
  set_stream (face, "f", 4);
  set_stream (body, "b", 10);
}

static void
end (GstHarness *harness)
{
  gst_harness_push_event (harness, gst_event_new_eos ());
}

static void
expect (const char *expected)
{
  assert_equals_string (g_strchomp (output->str), expected);
  g_string_truncate (output, 0);
}

static void
finish (const char *expected)
{
  end (face);
  end (body);
  expect (expected);
  gst_harness_teardown (body);
  gst_harness_teardown (face);
}

/* Each value is its own time. */
static void
push_ramp (GstHarness *harness, guint from, guint last)
{
  for (guint time = from; time <= last; time += harness == body ? 100 : 250)
    assert_equals_int (PUSH (harness, time, (float) time), GST_FLOW_OK);
}

GST_START_TEST (the_slower_input_is_interpolated_whichever_comes_first)
{
  start (FALSE);
  push_ramp (__i__ == 0 ? body : face, 0, 500);
  push_ramp (__i__ == 0 ? face : body, 0, 500);
  finish ("[f,b] 0=0,0 100=100,100 200=200,200 300=300,300 400=400,400 500=500,500");
}
GST_END_TEST

GST_START_TEST (an_absent_input_holds_its_nearest_values)
{
  start (FALSE);
  push_ramp (body, 300, 600);
  push_ramp (face, 0, 1000);
  finish ("[f,b] 0=0,300 250=250,300 300=300,300 400=400,400 500=500,500 600=600,600 "
          "750=750,600 1000=1000,600");
}
GST_END_TEST

GST_START_TEST (a_gap_in_one_input_is_held_and_not_interpolated)
{
  start (FALSE);
  push_ramp (face, 0, 0);
  push_gap (face, 100, 150);
  push_ramp (face, 250, 1000);
  push_ramp (body, 0, 400);
  push_gap (body, 500, 400);
  push_ramp (body, 900, 1000);
  finish ("[f,b] 0=0,0 100=0,100 200=0,200 300=300,300 400=400,400 500=500,400 750=750,400 "
          "900=900,900 1000=1000,1000");
}
GST_END_TEST

GST_START_TEST (the_output_has_a_gap_where_no_input_has_frames)
{
  start (FALSE);
  push_ramp (face, 0, 0);
  push_gap (face, 100, 400);
  push_ramp (face, 500, 500);
  push_ramp (body, 0, 200);
  push_gap (body, 300, 600);
  push_ramp (body, 900, 900);
  finish ("[f,b] 0=0,0 100=0,100 200=0,200 300~200 500=500,200 600~300 900=500,900");
}
GST_END_TEST

GST_START_TEST (frames_of_the_slower_input_fill_a_pause)
{
  start (FALSE);
  push_ramp (body, 0, 100);
  push_ramp (body, 700, 700);
  push_ramp (face, 0, 500);
  finish ("[f,b] 0=0,0 100=100,100 250=250,250 500=500,500 700=500,700");
}
GST_END_TEST

GST_START_TEST (an_input_with_no_rate_is_timed)
{
  start (FALSE);
  set_stream (face, "f", 0);
  push_ramp (body, 0, 100);
  for (guint time = 5; time <= 125; time += 40)
    PUSH (face, time, (float) time);
  finish ("[f,b] 0=5,0 5=5,5 45=45,45 85=85,85 125=125,100");
}
GST_END_TEST

GST_START_TEST (fillers_pass_and_do_not_stop_interpolation)
{
  start (FALSE);
  push_ramp (face, 0, 0);
  push_ramp (body, 0, 200);
  push_filler (face, 100, 150);
  push_ramp (face, 250, 250);
  finish ("[f,b] 0=0,0 100... 100=100,100 200=200,200 250=250,200");
}
GST_END_TEST

GST_START_TEST (a_header_changes_at_its_own_time)
{
  start (FALSE);
  push_ramp (face, 0, 0);
  set_stream (face, "f g", 4);
  PUSH (face, 250, 1, 2);
  push_ramp (body, 0, 300);
  finish ("[f,b] 0=0,0 100=0,100 200=0,200 [f,g,b] 300=1,2,300");
}
GST_END_TEST

GST_START_TEST (a_seek_drops_what_was_waiting)
{
  start (FALSE);
  push_ramp (body, 0, 900);
  push_ramp (face, 0, 0);
  expect ("[f,b] 0=0,0");
  seek_to (face, 5100);
  seek_to (body, 5100);
  push_ramp (face, 5000, 5250);
  push_ramp (body, 5100, 5200);
  finish ("5100=5100,5100 5200=5200,5200 5250=5250,5200");
}
GST_END_TEST

GST_START_TEST (a_silent_live_input_is_waited_for_no_longer_than_the_latency)
{
  start (TRUE);
  assert_equals_uint64 (gst_harness_query_latency (face), 100 * GST_MSECOND);
  gst_harness_use_testclock (face);
  push_ramp (face, 0, 0);
  push_ramp (body, 0, 100);
  gst_buffer_unref (gst_harness_pull (face));
  expect ("[f,b] 0=0,0");

  fail_unless (gst_harness_crank_single_clock_wait (face));
  gst_buffer_unref (gst_harness_pull (face));
  assert_equals_uint64 (gst_clock_get_time (GST_ELEMENT_CLOCK (face->element)), 200 * GST_MSECOND);

  /* A frame that is too late for its own time still counts. */
  PUSH (face, 50, 7);
  push_ramp (body, 200, 200);

  /* A frame of the face does not stand in for one of the body that is only a little late. */
  PUSH (face, 210, 7);
  gst_harness_set_time (face, 320 * GST_MSECOND);
  PUSH (face, 460, 7);
  push_ramp (body, 300, 300);
  finish ("100=0,100 200=7,200 300=7,300 460=7,300");
}
GST_END_TEST

GST_START_TEST (the_union_has_every_header_of_every_input)
{
  g_autoptr (PlugHeader) faces = new_scalar_header ("f g");

  start (FALSE);
  fail_unless (gst_plug_pad_query_union (face->sinkpad) == NULL);
  offer_union (face, faces);

  g_autoptr (PlugHeader) all = gst_plug_pad_query_union (face->sinkpad);

  assert_equals_int (plug_header_find_property (all, PLUG_NONE, "g"), 1);
  assert_equals_int (plug_header_find_property (all, PLUG_NONE, "b"), 2);
  finish ("[f,b]");
}
GST_END_TEST

GST_START_TEST (two_faces_are_refused)
{
  start (FALSE);
  set_stream (face, "jawOpen", 4);
  set_stream (body, "JawOpen", 10);
  push_ramp (face, 0, 0);
  assert_equals_int (PUSH (body, 0, 0), GST_FLOW_ERROR);
  finish ("");
}
GST_END_TEST

/* More than an input may hold while it waits for another thread. */
GST_START_TEST (one_thread_may_run_far_ahead)
{
  static const float values[10000];
  g_autoptr (PlugHeader) wide = plug_header_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (values) / 4; i++)
    plug_header_add_motion (
        wide, plug_header_add_node (wide, "", PLUG_NONE, NULL), PLUG_KIND_ROTATION);
  fail_unless (plug_header_seal (wide, NULL));

  GstHarness *late = gst_harness_new_with_padnames ("plugmerge", "sink_0", "src");
  GstHarness *early = gst_harness_new_with_element (late->element, "sink_1", NULL);

  gst_harness_set_live (late, FALSE);
  gst_harness_set_live (early, FALSE);
  set_header (early, wide);
  for (guint i = 0; i < 150; i++)
    assert_equals_int (push_frame (early, 100 * i, values, G_N_ELEMENTS (values)), GST_FLOW_OK);
  set_scalars (late, "f");
  PUSH (late, 60000, 1);
  end (early);
  assert_equals_int (gst_harness_buffers_received (late), 151);
  gst_harness_teardown (early);
  gst_harness_teardown (late);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, the_slower_input_is_interpolated_whichever_comes_first, 0, 2);
  tcase_add_test (tests, an_absent_input_holds_its_nearest_values);
  tcase_add_test (tests, a_gap_in_one_input_is_held_and_not_interpolated);
  tcase_add_test (tests, the_output_has_a_gap_where_no_input_has_frames);
  tcase_add_test (tests, frames_of_the_slower_input_fill_a_pause);
  tcase_add_test (tests, an_input_with_no_rate_is_timed);
  tcase_add_test (tests, fillers_pass_and_do_not_stop_interpolation);
  tcase_add_test (tests, a_header_changes_at_its_own_time);
  tcase_add_test (tests, a_seek_drops_what_was_waiting);
  tcase_add_test (tests, a_silent_live_input_is_waited_for_no_longer_than_the_latency);
  tcase_add_test (tests, the_union_has_every_header_of_every_input);
  tcase_add_test (tests, two_faces_are_refused);
  tcase_add_test (tests, one_thread_may_run_far_ahead);
}
