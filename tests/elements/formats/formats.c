/* The base classes of the format elements, through BVH and CSV. */
#include "../suite.h"

#include <glib/gstdio.h>

#define TABLE "time,jaw\n0,0.5\n0.1,\n0.2,1\n0.3,2\n"
#define SKELETON \
  "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 3\n" \
  "Frame Time: 0.1\n1\n2\n3\n"

typedef struct {
  GstHarness *harness;
  GstBus *bus;
} Rig;

static Rig
rig_new (const char *element)
{
  Rig rig = { gst_harness_new (element), gst_bus_new () };

  gst_element_set_bus (rig.harness->element, rig.bus);
  return rig;
}

static void
rig_clear (Rig *rig)
{
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_harness_teardown (rig->harness);
  gst_object_unref (rig->bus);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static void
assert_one_error (GstBus *bus, const char *words)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  fail_unless (message != NULL);
  gst_message_parse_error (message, &error, NULL);
  fail_unless (strstr (error->message, words) != NULL, "%s", error->message);
  fail_unless (gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR) == NULL);
}

static void
feed_text (GstHarness *harness, const char *caps, const char *text)
{
  gst_harness_set_src_caps_str (harness, caps);
  if (*text != '\0')
    gst_harness_push (harness, gst_buffer_new_memdup (text, strlen (text)));
  gst_harness_push_event (harness, gst_event_new_eos ());
}

static void
assert_output (GstHarness *harness, const char *wanted)
{
  gsize size;
  g_autofree guint8 *data = gst_harness_take_all_data (harness, &size);
  g_autofree char *text = g_strndup ((const char *) data, size);

  fail_unless_equals_string (text, wanted);
}

static void
set_scalars (GstHarness *harness, const char *one, const char *other)
{
  g_autoptr (PlugHeader) header = plug_header_new ("face");

  plug_header_add_value (header, one, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  if (other != NULL)
    plug_header_add_value (header, other, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_metadata (header, "timecode", "01:00:00:00");
  fail_unless (plug_header_seal (header, NULL));
  gst_harness_set_src_caps (harness, gst_plug_caps_new (GST_PLUG_RAW, header));
}

static GstFlowReturn
push_values (GstHarness *harness, GstClockTime pts, float value, guint n_values)
{
  GstBuffer *buffer = gst_buffer_new_memdup ((float[]){ value, value }, n_values * sizeof (float));

  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = GST_SECOND;
  return gst_harness_push (harness, buffer);
}

GST_START_TEST (a_decoder_gives_caps_frames_and_gaps)
{
  g_auto (Rig) rig = rig_new ("plugcsvdec");
  GstClockTime gap = 0;

  g_object_set (rig.harness->element, "stream-name", "face", NULL);
  feed_text (rig.harness, "text/csv", TABLE);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig.harness->sinkpad);
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, NULL);
  g_autoptr (GstBuffer) one = gst_harness_try_pull (rig.harness);
  g_autoptr (GstBuffer) other = gst_harness_try_pull (rig.harness);

  fail_unless_equals_string (header->name, "face");
  fail_unless (GST_BUFFER_IS_DISCONT (one) && !GST_BUFFER_IS_DISCONT (other));
  fail_unless_equals_uint64 (GST_BUFFER_PTS (other), 200 * GST_MSECOND);
  fail_unless (gst_buffer_memcmp (other, 0, &(float){ 1 }, sizeof (float)) == 0);
  for (GstEvent *event; (event = gst_harness_try_pull_event (rig.harness)) != NULL;) {
    if (GST_EVENT_TYPE (event) == GST_EVENT_GAP && !gst_plug_event_is_filler (event))
      gst_event_parse_gap (event, &gap, NULL);
    gst_event_unref (event);
  }
  fail_unless_equals_uint64 (gap, 100 * GST_MSECOND);
}
GST_END_TEST;

GST_START_TEST (a_bad_or_empty_file_is_one_error)
{
  g_auto (Rig) bad = rig_new ("plugbvhdec");
  g_auto (Rig) empty = rig_new ("plugcsvdec");

  feed_text (bad.harness, "text/x-bvh", SKELETON "x\ny\n");
  assert_one_error (bad.bus, "line 13: \"x\" is not a number");
  feed_text (empty.harness, "text/csv", "");
  assert_one_error (empty.bus, "the file is empty");
}
GST_END_TEST;

GST_START_TEST (an_encoder_with_no_frames_writes_its_heading)
{
  g_auto (Rig) rig = rig_new ("plugcsvenc");

  set_scalars (rig.harness, "a", NULL);
  fail_unless (gst_harness_push_event (rig.harness, gst_event_new_eos ()));
  assert_output (rig.harness, "time,a\n");
}
GST_END_TEST;

GST_START_TEST (gaps_are_rows_and_fillers_are_not)
{
  g_auto (Rig) rig = rig_new ("plugcsvenc");

  set_scalars (rig.harness, "a", NULL);
  gst_harness_push_event (rig.harness, gst_plug_event_new_filler (0, GST_SECOND));
  fail_unless (gst_harness_buffers_received (rig.harness) > 0, "a sink could not preroll");
  gst_harness_push_event (rig.harness, gst_event_new_gap (GST_SECOND, GST_SECOND));
  push_values (rig.harness, GST_CLOCK_TIME_NONE, 7, 1);
  gst_harness_push_event (rig.harness, gst_event_new_eos ());
  assert_output (rig.harness, "time,a\n0,\n1,\n2,7\n");
}
GST_END_TEST;

GST_START_TEST (a_header_may_lose_values_but_not_gain_them)
{
  g_auto (Rig) rig = rig_new ("plugcsvenc");

  set_scalars (rig.harness, "a", "b");
  push_values (rig.harness, 0, 1, 2);
  set_scalars (rig.harness, "b", NULL);
  push_values (rig.harness, GST_SECOND, 2, 1);
  assert_output (rig.harness, "time,a,b\n0,1,1\n1,,2\n");
  set_scalars (rig.harness, "c", NULL);
  fail_unless_equals_int (push_values (rig.harness, 2 * GST_SECOND, 3, 1), GST_FLOW_ERROR);
  assert_one_error (rig.bus, "gains \"c\"");
}
GST_END_TEST;

static GstPadProbeReturn
answer_union (GstPad *pad, GstPadProbeInfo *info, gpointer header)
{
  if (!gst_plug_query_is_union (GST_PAD_PROBE_INFO_QUERY (info)))
    return GST_PAD_PROBE_OK;
  gst_plug_query_set_union (GST_PAD_PROBE_INFO_QUERY (info), header);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (an_encoder_asks_for_the_union)
{
  g_autoptr (PlugHeader) both = plug_header_new ("face");
  g_auto (Rig) rig = rig_new ("plugcsvenc");

  plug_header_add_value (both, "a", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (both, "b", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (both, NULL));
  gst_pad_add_probe (
      rig.harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_union, both, NULL);
  set_scalars (rig.harness, "a", NULL);
  push_values (rig.harness, 0, 1, 1);
  set_scalars (rig.harness, "b", NULL);
  push_values (rig.harness, GST_SECOND, 2, 1);
  assert_output (rig.harness, "time,a,b\n0,1,\n1,,2\n");
}
GST_END_TEST;

GST_START_TEST (a_flush_starts_the_file_again_and_timecodes_stay_true)
{
  g_auto (Rig) rig = rig_new ("plugcsvenc");
  GstSegment segment;

  gst_util_set_object_arg (G_OBJECT (rig.harness->element), "dialect", "livelink");
  set_scalars (rig.harness, "a", NULL);
  push_values (rig.harness, 0, 1, 1);
  assert_output (rig.harness, "Timecode,BlendShapeCount,a\n01:00:00:00,1,1\n");

  gst_harness_push_event (rig.harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig.harness, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 5 * GST_SECOND;
  gst_harness_push_event (rig.harness, gst_event_new_segment (&segment));
  push_values (rig.harness, 3 * GST_SECOND, 2, 1);
  push_values (rig.harness, 6 * GST_SECOND, 3, 1);
  push_values (rig.harness, 7 * GST_SECOND, 4, 1);
  gst_harness_push_event (rig.harness, gst_event_new_eos ());
  assert_output (
      rig.harness, "Timecode,BlendShapeCount,a\n01:00:05:00,0\n01:00:06:00,1,3\n01:00:07:00,1,4\n");
}
GST_END_TEST;

GST_START_TEST (samples_need_a_table)
{
  g_auto (Rig) rig = rig_new ("plugcsvenc");

  gst_harness_set_src_caps_str (rig.harness, GST_PLUME_SAMPLE);
  fail_unless_equals_int (push_values (rig.harness, 0, 0, 1), GST_FLOW_ERROR);
  assert_one_error (rig.bus, "name a table");
}
GST_END_TEST;

static const struct {
  const char *text;
  const char *elements;
  const char *from_200_ms;
} files[] = {
  { TABLE, "plugcsvdec ! plugcsvenc", "time,jaw\n0,1\n0.1,2\n" },
  { SKELETON, "plugbvhdec unit=1 ! plugbvhenc", "Frames: 1\nFrame Time: 0.1\n3\n" },
};

typedef struct {
  char *folder;
  char *input;
  char *output;
  GstElement *pipeline;
} Job;

static Job
job_new (guint file, const char *sink)
{
  Job job = { .folder = g_dir_make_tmp (NULL, NULL) };

  job.input = g_build_filename (job.folder, "in", NULL);
  job.output = g_build_filename (job.folder, "out", NULL);
  fail_unless (g_file_set_contents (job.input, files[file].text, -1, NULL));

  g_autofree char *line =
      g_strdup_printf ("filesrc location=\"%s\" blocksize=5 ! %s %s location=\"%s\"", job.input,
          files[file].elements, sink, job.output);

  job.pipeline = gst_parse_launch (line, NULL);
  return job;
}

static void
job_clear (Job *job)
{
  gst_element_set_state (job->pipeline, GST_STATE_NULL);
  gst_object_unref (job->pipeline);
  g_unlink (job->input);
  g_unlink (job->output);
  g_rmdir (job->folder);
  g_free (job->input);
  g_free (job->output);
  g_free (job->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static GstMessageType
play_to_end (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  return GST_MESSAGE_TYPE (message);
}

GST_START_TEST (seeks_work_again_and_again)
{
  g_auto (Job) job = job_new (__i__, "! filesink");

  for (guint round = 0; round < 5; round++) {
    g_autofree char *text = NULL;
    gint64 duration = 0;

    gst_element_set_state (job.pipeline, GST_STATE_PAUSED);
    for (guint seek = 0; seek <= round; seek++) {
      fail_unless_equals_int (gst_element_get_state (job.pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
          GST_STATE_CHANGE_SUCCESS);
      fail_unless (gst_element_seek_simple (job.pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          seek == round ? 200 * GST_MSECOND : 0));
    }
    fail_unless_equals_int (play_to_end (job.pipeline), GST_MESSAGE_EOS);
    fail_unless (gst_element_query_duration (job.pipeline, GST_FORMAT_TIME, &duration));
    fail_unless_equals_int64 (duration, (__i__ == 0 ? 400 : 300) * GST_MSECOND);
    gst_element_set_state (job.pipeline, GST_STATE_NULL);
    fail_unless (g_file_get_contents (job.output, &text, NULL, NULL));
    fail_unless (g_str_has_suffix (text, files[__i__].from_200_ms), "%s", text);
  }
}
GST_END_TEST;

GST_START_TEST (an_unlinked_pad_is_an_error_and_no_hang)
{
  g_auto (Job) job = job_new (__i__, "filesink");

  fail_unless_equals_int (play_to_end (job.pipeline), GST_MESSAGE_ERROR);
}
GST_END_TEST;

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_decoder_gives_caps_frames_and_gaps);
  tcase_add_test (tests, a_bad_or_empty_file_is_one_error);
  tcase_add_test (tests, an_encoder_with_no_frames_writes_its_heading);
  tcase_add_test (tests, gaps_are_rows_and_fillers_are_not);
  tcase_add_test (tests, a_header_may_lose_values_but_not_gain_them);
  tcase_add_test (tests, an_encoder_asks_for_the_union);
  tcase_add_test (tests, a_flush_starts_the_file_again_and_timecodes_stay_true);
  tcase_add_test (tests, samples_need_a_table);
  tcase_add_loop_test (tests, seeks_work_again_and_again, 0, G_N_ELEMENTS (files));
  tcase_add_loop_test (tests, an_unlinked_pad_is_an_error_and_no_hang, 0, G_N_ELEMENTS (files));
}
