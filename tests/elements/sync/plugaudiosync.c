#include "suite.h"

#define RATE 8000
#define AUDIO_CAPS "audio/x-raw,format=U8,layout=interleaved,channels=1,rate=8000"
#define MS GST_MSECOND
#define SILENCE 128

typedef struct {
  GstHarness *audio, *frames;
  PlugHeader *header;
} Rig;

static PlugHeader *
make_header (const char *name)
{
  PlugHeader *header = plug_header_new (name);

  plug_header_add_value (header, "mark", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

static GstHarness *
add_stream (Rig *rig, const char *sink, const char *src, gboolean is_live)
{
  GstHarness *stream = gst_harness_new_with_element (rig->audio->element, sink, src);

  gst_harness_set_live (stream, is_live);
  gst_harness_set_src_caps (stream, gst_plug_caps_new (GST_PLUG_RAW, rig->header));
  return stream;
}

static Rig
rig_new (gboolean is_live)
{
  Rig rig = {
    .audio = gst_harness_new_with_padnames ("plugaudiosync", "audio_sink", "audio_src"),
    .header = make_header ("marks"),
  };

  gst_harness_set_src_caps_str (rig.audio, AUDIO_CAPS);
  rig.frames = add_stream (&rig, "sink_0", "src_0", is_live);
  return rig;
}

static void
rig_free (Rig *rig)
{
  gst_harness_teardown (rig->frames);
  gst_harness_teardown (rig->audio);
  plug_header_unref (rig->header);
}

/* Buffers of 10 ms of ones, stamped @interval apart. */
static void
push_audio (Rig *rig, GstClockTime start, GstClockTime interval, guint count)
{
  for (guint i = 0; i < count; i++) {
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, RATE / 100, NULL);

    gst_buffer_memset (buffer, 0, 1, RATE / 100);
    GST_BUFFER_PTS (buffer) = start + i * interval;
    fail_unless_equals_int (gst_harness_push (rig->audio, buffer), GST_FLOW_OK);
  }
}

static void
push_frame (Rig *rig, GstHarness *stream, GstClockTime pts)
{
  GstBuffer *frame = gst_plug_frame_new (rig->header, rig->header->defaults, pts, 10 * MS);

  fail_unless_equals_int (gst_harness_push (stream, frame), GST_FLOW_OK);
}

static void
expect_frame (GstHarness *stream, GstClockTime pts, GstClockTime margin)
{
  g_autoptr (GstBuffer) frame = gst_harness_pull (stream);

  fail_unless (frame != NULL);
  fail_unless (ABS (GST_CLOCK_DIFF (pts, GST_BUFFER_PTS (frame))) <= (gint64) margin,
      "the frame is at %" GST_TIME_FORMAT, GST_TIME_ARGS (GST_BUFFER_PTS (frame)));
}

static GstEvent *
pull_event (GstHarness *harness, GstEventType type)
{
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    fail_unless (event != NULL);
    if (GST_EVENT_TYPE (event) == type)
      return g_steal_pointer (&event);
  }
}

/* Checks that the audio is seamless from 0, and returns it. */
static GBytes *
pull_audio (Rig *rig)
{
  GByteArray *samples = g_byte_array_new ();
  GstBuffer *buffer;

  while ((buffer = gst_harness_try_pull (rig->audio)) != NULL) {
    guint start = samples->len;

    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), start * GST_SECOND / RATE);
    g_byte_array_set_size (samples, start + gst_buffer_get_size (buffer));
    gst_buffer_extract (buffer, 0, samples->data + start, samples->len - start);
    gst_buffer_unref (buffer);
  }
  return g_byte_array_free_to_bytes (samples);
}

/* Frames come first or last, from the same thread, and it makes no difference. */
GST_START_TEST (frames_follow_the_sample_count)
{
  Rig rig = rig_new (FALSE);
  g_autoptr (GstStructure) stats = NULL;
  double drift;

  if (__i__ == 0)
    push_frame (&rig, rig.frames, 19980 * MS);
  push_audio (&rig, 0, 9990 * GST_USECOND, 2500);
  if (__i__ == 1)
    push_frame (&rig, rig.frames, 19980 * MS);
  expect_frame (rig.frames, 20000 * MS, 30 * GST_USECOND);

  g_autoptr (GBytes) audio = pull_audio (&rig);

  fail_unless_equals_int (g_bytes_get_size (audio), 25 * RATE);
  g_object_get (rig.audio->element, "stats", &stats, NULL);
  fail_unless (gst_structure_get_double (stats, "drift-ppm", &drift));
  fail_unless (ABS (drift - 1001) < 1);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_late_start_a_hole_and_a_gap_become_silence)
{
  Rig rig = rig_new (FALSE);
  g_autoptr (GstStructure) stats = NULL;
  guint64 silence, holes;
  gsize size;

  push_audio (&rig, 300 * MS, 10 * MS, 70);
  push_audio (&rig, 1500 * MS, 10 * MS, 50);
  gst_harness_push_event (rig.audio, gst_event_new_gap (2000 * MS, 980 * MS));
  push_audio (&rig, 3000 * MS, 10 * MS, 2);
  gst_harness_push_event (rig.audio, gst_event_new_eos ());
  push_frame (&rig, rig.frames, 100 * MS);
  push_frame (&rig, rig.frames, 1700 * MS);
  push_frame (&rig, rig.frames, 9000 * MS);
  expect_frame (rig.frames, 100 * MS, 0);
  expect_frame (rig.frames, 1700 * MS, 0);
  expect_frame (rig.frames, 9000 * MS, 0);

  g_autoptr (GBytes) audio = pull_audio (&rig);
  const guint8 *samples = g_bytes_get_data (audio, &size);

  fail_unless_equals_int (size, 3020 * 8);
  for (guint ms = 0; ms < 3020; ms++) {
    gboolean is_silent = ms < 300 || (ms >= 1000 && ms < 1500) || (ms >= 2000 && ms < 3000);

    fail_unless_equals_int (samples[ms * 8], is_silent ? SILENCE : 1);
  }
  g_object_get (rig.audio->element, "stats", &stats, NULL);
  gst_structure_get (
      stats, "silence", G_TYPE_UINT64, &silence, "holes", G_TYPE_UINT64, &holes, NULL);
  fail_unless_equals_uint64 (silence, 1800 * MS);
  fail_unless_equals_uint64 (holes, 2);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (audio_that_starts_first_keeps_its_lead)
{
  Rig rig = rig_new (FALSE);

  push_frame (&rig, rig.frames, 700 * MS);
  push_audio (&rig, 0, 10 * MS, 1);

  /* Without this, a sink on the frames would never preroll, and the audio would wait for it. */
  g_autoptr (GstEvent) filler = pull_event (rig.frames, GST_EVENT_GAP);

  fail_unless (gst_plug_event_is_filler (filler));
  push_audio (&rig, 10 * MS, 10 * MS, 100);
  expect_frame (rig.frames, 700 * MS, 0);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (live_frames_go_on_while_the_audio_stalls)
{
  Rig rig = rig_new (TRUE);

  push_frame (&rig, rig.frames, 0);
  expect_frame (rig.frames, 0, 0);
  push_audio (&rig, 0, 10010 * GST_USECOND, 1000);
  push_frame (&rig, rig.frames, 20020 * MS);
  expect_frame (rig.frames, 20000 * MS, 50 * GST_USECOND);
  push_audio (&rig, 30030 * MS, 10010 * GST_USECOND, 200);
  push_frame (&rig, rig.frames, 31031 * MS);
  expect_frame (rig.frames, 31000 * MS, 200 * GST_USECOND);
  fail_unless_equals_uint64 (gst_harness_query_latency (rig.frames), 200 * MS);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (offsets_add_up_and_streams_come_and_go)
{
  Rig rig = rig_new (FALSE);

  g_object_set (rig.audio->element, "ts-offset", (gint64) (-100 * MS), NULL);
  push_audio (&rig, 0, 10 * MS, 200);

  GstHarness *extra = add_stream (&rig, "sink_7", "src_7", FALSE);

  g_object_set (GST_PAD_PEER (extra->srcpad), "ts-offset", (gint64) (30 * MS), NULL);
  push_frame (&rig, extra, 1000 * MS);
  expect_frame (extra, 930 * MS, 0);
  push_frame (&rig, extra, 5000 * MS);
  gst_harness_teardown (extra);

  push_frame (&rig, rig.frames, 0);
  push_frame (&rig, rig.frames, 1000 * MS);
  expect_frame (rig.frames, 900 * MS, 0);
  fail_unless_equals_int (rig.audio->element->numpads, 4);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (gaps_and_headers_keep_their_places)
{
  Rig rig = rig_new (FALSE);
  g_autoptr (PlugHeader) other = make_header ("other");
  g_autoptr (GstCaps) caps = gst_plug_caps_new (GST_PLUG_RAW, other);
  GstClockTime start, duration;

  push_audio (&rig, 0, 10010 * GST_USECOND, 2000);
  gst_harness_push_event (rig.frames, gst_event_new_gap (10010 * MS, 2002 * MS));
  gst_harness_push_event (rig.frames, gst_event_new_caps (caps));
  push_frame (&rig, rig.frames, 12012 * MS);
  expect_frame (rig.frames, 12000 * MS, 30 * GST_USECOND);

  g_autoptr (GstEvent) gap = pull_event (rig.frames, GST_EVENT_GAP);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (rig.frames->sinkpad);

  gst_event_parse_gap (gap, &start, &duration);
  fail_if (gst_plug_event_is_filler (gap));
  fail_unless_equals_uint64 ((start + MS / 2) / MS, 10000);
  fail_unless_equals_uint64 ((duration + MS / 2) / MS, 2000);
  fail_unless (gst_caps_is_equal (current, caps));
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (a_gap_far_beyond_the_audio_goes_out_in_parts)
{
  Rig rig = rig_new (TRUE);
  GstClockTime start, duration;

  gst_harness_push_event (rig.frames, gst_event_new_gap (0, 3500 * MS));
  for (GstClockTime end = 0; end < 3500 * MS; end = start + duration) {
    g_autoptr (GstEvent) gap = pull_event (rig.frames, GST_EVENT_GAP);

    gst_event_parse_gap (gap, &start, &duration);
    fail_unless_equals_uint64 (start, end);
  }
  push_frame (&rig, rig.frames, 3500 * MS);
  expect_frame (rig.frames, 3500 * MS, 0);
  rig_free (&rig);
}
GST_END_TEST;

static void
flush (GstHarness *harness, GstClockTime start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = start;
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_start ()));
  fail_unless (gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

GST_START_TEST (a_flush_forgets_frames_and_drift)
{
  Rig rig = rig_new (FALSE);

  for (guint i = 1; i <= 20; i++) {
    push_audio (&rig, (i - 1) * GST_SECOND, 10010 * GST_USECOND, 100);
    push_frame (&rig, rig.frames, 25 * GST_SECOND);
    flush (rig.frames, i * GST_SECOND);
    flush (rig.audio, i * GST_SECOND);
  }
  push_audio (&rig, 20 * GST_SECOND, 10 * MS, 200);
  push_frame (&rig, rig.frames, 21 * GST_SECOND);
  expect_frame (rig.frames, 21 * GST_SECOND, 0);
  rig_free (&rig);
}
GST_END_TEST;

GST_START_TEST (ends_with_no_data)
{
  Rig rig = rig_new (FALSE);

  gst_harness_push_event (rig.frames, gst_event_new_eos ());
  gst_event_unref (pull_event (rig.frames, GST_EVENT_EOS));
  gst_harness_push_event (rig.audio, gst_event_new_eos ());
  gst_event_unref (pull_event (rig.audio, GST_EVENT_EOS));
  rig_free (&rig);
}
GST_END_TEST;

static const char *const pipelines[] = {
  "audiotestsrc num-buffers=90 ! s.audio_sink s.audio_src ! fakesink s.src_0 ! fakesink",
  "audiotestsrc num-buffers=5 ! s.audio_sink s.src_0 ! fakesink",
  "audiotestsrc num-buffers=90 ! s.audio_sink s.audio_src ! fakesink",
  "s.src_0 ! fakesink",
};

GST_START_TEST (runs_again_and_again_with_any_pad_unlinked)
{
  g_autofree char *line = g_strconcat (
      "plugaudiosync name=s plugtestsrc num-buffers=30 ! s.sink_0 ", pipelines[__i__], NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (guint i = 0; i < 10; i++) {
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    if (i % 2 == 1) {
      g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
          bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

      fail_unless_equals_int (GST_MESSAGE_TYPE (message), GST_MESSAGE_EOS);
    }
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST;

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, frames_follow_the_sample_count, 0, 2);
  tcase_add_test (tests, a_late_start_a_hole_and_a_gap_become_silence);
  tcase_add_test (tests, audio_that_starts_first_keeps_its_lead);
  tcase_add_test (tests, live_frames_go_on_while_the_audio_stalls);
  tcase_add_test (tests, offsets_add_up_and_streams_come_and_go);
  tcase_add_test (tests, gaps_and_headers_keep_their_places);
  tcase_add_test (tests, a_gap_far_beyond_the_audio_goes_out_in_parts);
  tcase_add_test (tests, a_flush_forgets_frames_and_drift);
  tcase_add_test (tests, ends_with_no_data);
  tcase_add_loop_test (
      tests, runs_again_and_again_with_any_pad_unlinked, 0, G_N_ELEMENTS (pipelines));
}
