/* plugdec's workers, and the buffers that it fills again. plugcurvefit.c has the round trips. */
#include "../suite.h"
#include "codec/curves.h"

/* Chunks of this size go to workers: see MIN_WORKER_SIZE in gstplugdec.c. */
#define N_VALUES 600
#define N_FRAMES 100

#define FRAME (GST_SECOND / N_FRAMES)

static PlugHeader *
make_header (guint n_values)
{
  PlugHeader *header = plug_header_new ("test");

  plug_header_set_rate (header, N_FRAMES, 1);
  for (guint i = 0; i < n_values; i++)
    plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

static void
set_header (GstHarness *harness, guint n_values)
{
  g_autoptr (PlugHeader) header = make_header (n_values);
  g_autoptr (GstCaps) caps = gst_plug_caps_new (GST_PLUG_CURVES, header);

  fail_unless (gst_harness_push_event (harness, gst_event_new_caps (caps)));
}

static void
set_segment (GstHarness *harness, double rate, GstClockTime stop)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.stop = stop;
  fail_unless (gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

static GstHarness *
start (guint n_threads, gboolean is_live)
{
  GstHarness *harness = gst_harness_new ("plugdec");

  g_object_set (harness->element, "threads", n_threads, NULL);
  gst_harness_set_live (harness, is_live);
  set_header (harness, N_VALUES);
  set_segment (harness, 1, GST_CLOCK_TIME_NONE);
  return harness;
}

static float
value_at (guint frame, guint index)
{
  return (float) ((frame * 7 + index * index) % 1009);
}

static GstBuffer *
make_chunk (guint number, guint n_values)
{
  g_autoptr (PlugHeader) header = make_header (n_values);
  g_autoptr (PlugClip) clip = plug_clip_new (n_values);
  g_autofree float *values = g_new (float, n_values);

  for (guint frame = number * N_FRAMES; frame < (number + 1) * N_FRAMES; frame++) {
    for (guint i = 0; i < n_values; i++)
      values[i] = value_at (frame, i);
    plug_clip_add_frame (clip, frame * FRAME, FRAME, values);
  }

  g_autoptr (GBytes) bytes = plug_curves_encode (header, (PlugBound){ 0 }, clip, NULL);
  GstBuffer *chunk = gst_buffer_new_wrapped_bytes (bytes);

  GST_BUFFER_PTS (chunk) = number * GST_SECOND;
  GST_BUFFER_DURATION (chunk) = GST_SECOND;
  return chunk;
}

/* All are made first, so that the workers have several at once. */
static void
push_chunks (GstHarness *harness, guint from, guint end, guint n_values)
{
  GQueue chunks = G_QUEUE_INIT;

  for (guint number = from; number < end; number++)
    g_queue_push_tail (&chunks, make_chunk (number, n_values));
  while (chunks.length > 0)
    fail_unless_equals_int (gst_harness_push (harness, g_queue_pop_head (&chunks)), GST_FLOW_OK);
}

static void
check_frame (GstBuffer *buffer, guint frame, guint n_values)
{
  g_autofree float *values = g_new (float, n_values);

  for (guint i = 0; i < n_values; i++)
    values[i] = value_at (frame, i);
  fail_unless (buffer != NULL, "frame %u is missing", frame);
  fail_unless_equals_clocktime (GST_BUFFER_PTS (buffer), frame * FRAME);
  fail_unless_equals_clocktime (GST_BUFFER_DURATION (buffer), FRAME);
  gst_check_buffer_data (buffer, values, n_values * sizeof (float));
}

/* The frames must have come already. Returns how many are marked DISCONT. */
static guint
expect_chunks (GstHarness *harness, guint from, guint end, guint n_values)
{
  guint n_disconts = 0;

  for (guint frame = from * N_FRAMES; frame < end * N_FRAMES; frame++) {
    g_autoptr (GstBuffer) buffer = gst_harness_try_pull (harness);

    check_frame (buffer, frame, n_values);
    n_disconts += GST_BUFFER_IS_DISCONT (buffer) ? 1 : 0;
  }
  return n_disconts;
}

static void
finish (GstHarness *harness)
{
  gst_harness_push_event (harness, gst_event_new_eos ());
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_harness_teardown (harness);
}

static void
drain (GstHarness *harness)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  gst_pad_peer_query (harness->srcpad, query);
}

GST_START_TEST (any_number_of_threads_gives_the_same_frames)
{
  GstHarness *harness = start (__i__, FALSE);

  push_chunks (harness, 0, 12, N_VALUES);
  gst_harness_push_event (harness, gst_event_new_eos ());
  fail_unless_equals_int (expect_chunks (harness, 0, 12, N_VALUES), 1);
  finish (harness);
}
GST_END_TEST

GST_START_TEST (live_chunks_are_not_delayed)
{
  GstHarness *harness = start (4, TRUE);

  for (guint number = 0; number < 4; number++) {
    push_chunks (harness, number, number + 1, N_VALUES);
    expect_chunks (harness, number, number + 1, N_VALUES);
  }
  finish (harness);
}
GST_END_TEST

GST_START_TEST (frames_come_although_upstream_goes_quiet)
{
  GstHarness *harness = start (4, FALSE);

  push_chunks (harness, 0, 4, N_VALUES);
  for (guint frame = 0; frame < 4 * N_FRAMES; frame++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);

    check_frame (buffer, frame, N_VALUES);
  }
  finish (harness);
}
GST_END_TEST

GST_START_TEST (events_and_queries_follow_the_frames_before_them)
{
  GstHarness *harness = start (4, FALSE);

  push_chunks (harness, 0, 3, N_VALUES);
  gst_harness_push_event (harness, gst_event_new_gap (3 * GST_SECOND, GST_SECOND));
  expect_chunks (harness, 0, 3, N_VALUES);
  push_chunks (harness, 4, 7, N_VALUES);
  set_header (harness, 2 * N_VALUES);
  expect_chunks (harness, 4, 7, N_VALUES);
  push_chunks (harness, 7, 10, 2 * N_VALUES);
  drain (harness);
  expect_chunks (harness, 7, 10, 2 * N_VALUES);
  finish (harness);
}
GST_END_TEST

GST_START_TEST (a_chunk_with_no_timestamp_follows_the_one_before)
{
  GstHarness *harness = start (4, FALSE);
  GstBuffer *untimed = make_chunk (3, N_VALUES);

  GST_BUFFER_PTS (untimed) = GST_CLOCK_TIME_NONE;
  push_chunks (harness, 0, 3, N_VALUES);
  fail_unless_equals_int (gst_harness_push (harness, untimed), GST_FLOW_OK);
  drain (harness);
  expect_chunks (harness, 0, 4, N_VALUES);
  finish (harness);
}
GST_END_TEST

GST_START_TEST (a_damaged_chunk_is_one_warning_and_a_discontinuity)
{
  GstHarness *harness = start (4, FALSE);
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstBuffer *cut = make_chunk (3, N_VALUES);

  gst_element_set_bus (harness->element, bus);
  gst_buffer_set_size (cut, gst_buffer_get_size (cut) / 2);
  push_chunks (harness, 0, 3, N_VALUES);
  fail_unless_equals_int (gst_harness_push (harness, cut), GST_FLOW_OK);
  push_chunks (harness, 4, 7, N_VALUES);
  drain (harness);
  fail_unless_equals_int (expect_chunks (harness, 0, 3, N_VALUES), 1);
  fail_unless_equals_int (expect_chunks (harness, 4, 5, N_VALUES), 1);
  fail_unless_equals_int (expect_chunks (harness, 5, 7, N_VALUES), 0);

  g_autoptr (GstMessage) warning = gst_bus_pop_filtered (bus, GST_MESSAGE_WARNING);

  fail_unless (warning != NULL && gst_bus_pop_filtered (bus, GST_MESSAGE_WARNING) == NULL);
  gst_element_set_bus (harness->element, NULL);
  finish (harness);
}
GST_END_TEST

GST_START_TEST (nothing_from_before_a_flush_comes_after_it)
{
  GstHarness *harness = start (4, FALSE);

  push_chunks (harness, 0, 5, N_VALUES);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  for (GstBuffer *early; (early = gst_harness_try_pull (harness)) != NULL;)
    gst_buffer_unref (early);
  set_segment (harness, 1, GST_CLOCK_TIME_NONE);
  push_chunks (harness, 8, 11, N_VALUES);
  drain (harness);
  fail_unless_equals_int (expect_chunks (harness, 8, 11, N_VALUES), 1);
  finish (harness);
}
GST_END_TEST

GST_START_TEST (upstream_hears_of_the_end_of_the_segment)
{
  GstHarness *harness = start (4, FALSE);

  set_segment (harness, 1, 2 * GST_SECOND);
  push_chunks (harness, 0, 2, N_VALUES);
  gst_harness_push (harness, make_chunk (2, N_VALUES));
  drain (harness);
  for (guint number = 3; number < 5; number++)
    fail_unless_equals_int (
        gst_harness_push (harness, make_chunk (number, N_VALUES)), GST_FLOW_EOS);
  expect_chunks (harness, 0, 2, N_VALUES);

  /* Backwards, chunks past the stop come first, and end nothing. */
  set_segment (harness, -1, 3 * GST_SECOND);
  for (guint number = 4; number > 0; number--)
    push_chunks (harness, number - 1, number, N_VALUES);
  drain (harness);
  for (guint number = 3; number > 0; number--)
    expect_chunks (harness, number - 1, number, N_VALUES);
  finish (harness);
}
GST_END_TEST

/* Of every five frames, this keeps one and the memory of another, and writes to a third. */
static GstPadProbeReturn
keep_some (GstPad *pad, GstPadProbeInfo *info, gpointer kept)
{
  GstBuffer *buffer = info->data;
  guint frame = GST_BUFFER_PTS (buffer) / FRAME;
  const float mark = -1;

  check_frame (buffer, frame, N_VALUES);
  fail_unless_equals_int (GST_BUFFER_FLAGS (buffer) & ~GST_BUFFER_FLAG_TAG_MEMORY,
      frame == 0 ? GST_BUFFER_FLAG_DISCONT : 0);
  if (frame % 5 == 2) {
    g_queue_push_tail (kept, gst_buffer_ref (buffer));
  } else if (frame % 5 == 3) {
    g_queue_push_tail (kept, gst_buffer_copy (buffer));
  } else if (frame % 5 == 4) {
    buffer = gst_buffer_make_writable (buffer);
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_MARKER);
    gst_buffer_fill (buffer, 0, &mark, sizeof mark);
  }
  gst_buffer_unref (buffer);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (frames_that_downstream_keeps_are_never_filled_again)
{
  GstHarness *harness = start (1, FALSE);
  GQueue kept = G_QUEUE_INIT;

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, keep_some, &kept, NULL);
  push_chunks (harness, 0, 1, N_VALUES);
  for (guint frame = 0; frame < N_FRAMES; frame += 5) {
    g_autoptr (GstBuffer) whole = g_queue_pop_head (&kept);
    g_autoptr (GstBuffer) copy = g_queue_pop_head (&kept);

    check_frame (whole, frame + 2, N_VALUES);
    check_frame (copy, frame + 3, N_VALUES);
  }
  finish (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, any_number_of_threads_gives_the_same_frames, 0, 5);
  tcase_add_test (tests, live_chunks_are_not_delayed);
  tcase_add_test (tests, frames_come_although_upstream_goes_quiet);
  tcase_add_test (tests, events_and_queries_follow_the_frames_before_them);
  tcase_add_test (tests, a_chunk_with_no_timestamp_follows_the_one_before);
  tcase_add_test (tests, a_damaged_chunk_is_one_warning_and_a_discontinuity);
  tcase_add_test (tests, nothing_from_before_a_flush_comes_after_it);
  tcase_add_test (tests, upstream_hears_of_the_end_of_the_segment);
  tcase_add_test (tests, frames_that_downstream_keeps_are_never_filled_again);
}
