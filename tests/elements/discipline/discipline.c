/* What every element must survive. Each test runs once for each row of subjects.c, and ends by
 * checking for leaks. */
#include "trial.h"

#define N_ROUNDS 4

static void
finish_with_output (Trial *trial)
{
  trial_finish (trial);
  trial_assert_healthy (trial);
  fail_unless (trial->n_bytes > 0, "%s gave nothing", trial->subject->element);
}

/* If it ended in an error, the error must be the element's own and not a bare flow result. */
static void
assert_healthy_or_refusing (Trial *trial, Traits excuse)
{
  g_autofree char *prefix = g_strconcat (GST_OBJECT_NAME (trial->element), ": ", NULL);

  if (!(trial->subject->traits & excuse) || trial->error == NULL ||
      !g_str_has_prefix (trial->error, prefix))
    trial_assert_healthy (trial);
}

GST_START_TEST (every_element_is_a_subject)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "plug");

  fail_unless (features != NULL);
  for (GList *feature = features; feature != NULL; feature = feature->next) {
    gboolean listed = !GST_IS_ELEMENT_FACTORY (feature->data);

#ifndef ASSIMP_LIBRARY
    /* All that it can do is say what it lacks. */
    listed |= g_str_equal (GST_OBJECT_NAME (feature->data), "plugfbxdec");
#endif
    for (int i = 0; i < n_subjects; i++)
      listed |= g_str_equal (subjects[i].element, GST_OBJECT_NAME (feature->data));
    fail_unless (listed, "add %s to subjects.c", GST_OBJECT_NAME (feature->data));
  }
  gst_plugin_feature_list_free (features);
}
GST_END_TEST

GST_START_TEST (repeated_state_changes)
{
  Trial *trial = trial_new (&subjects[__i__], TRUE);

  for (guint round = 0; round < N_ROUNDS; round++) {
    /* With any element, a source that is stopped amid its first events may post an error. */
    trial_set_state (trial, GST_STATE_PLAYING);
    trial_set_state (trial, GST_STATE_READY);
    g_clear_pointer (&trial->error, g_free);
    trial->ended = FALSE;

    trial_set_state (trial, GST_STATE_PLAYING);
    trial_wait_for_data (trial);
    trial_set_state (trial, GST_STATE_PAUSED);
    trial_set_state (trial, GST_STATE_PLAYING);
    trial_wait_for_data (trial);
    if (round >= N_ROUNDS / 2)
      finish_with_output (trial);
    trial_set_state (trial, round % 2 == 0 ? GST_STATE_READY : GST_STATE_NULL);
  }
  trial_free (trial);
}
GST_END_TEST

GST_START_TEST (flushing_seeks_while_running)
{
  Trial *trial = trial_new (&subjects[__i__], TRUE);
  GstSeekFlags flags = GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE;

  trial_set_state (trial, GST_STATE_PLAYING);
  for (guint round = 0; round < 2 * N_ROUNDS; round++) {
    gint64 target = (round * 3 % 5) * 210 * GST_MSECOND;

    if (round % 4 != 3)
      trial_wait_for_data (trial);
    /* An element may refuse to pass a seek on, but its source can still be sought. */
    if (trial->subject->traits & REFUSES_SEEKS)
      fail_if (gst_element_seek_simple (trial->pipeline, GST_FORMAT_TIME, flags, target));
    else if (!gst_element_seek_simple (trial->pipeline, GST_FORMAT_TIME, flags, target))
      fail_unless (gst_element_seek_simple (trial->source, GST_FORMAT_TIME, flags, target),
          "%s cannot seek", trial->subject->element);
  }
  trial_wait_for_data (trial);
  trial_finish (trial);
  assert_healthy_or_refusing (trial, CANNOT_START_OVER);
  trial_free (trial);
}
GST_END_TEST

static GstPadProbeReturn
drop_caps (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
run_without_data (const Subject *subject, gboolean with_header)
{
  Trial *trial = trial_new (subject, TRUE);

  if (subject->writer != NULL)
    g_file_set_contents (trial->path, "", 0, NULL);
  for (GList *child = GST_BIN_CHILDREN (trial->pipeline); child != NULL; child = child->next) {
    if (subject->writer == NULL &&
        g_object_class_find_property (G_OBJECT_GET_CLASS (child->data), "num-buffers") &&
        GST_OBJECT_FLAG_IS_SET (child->data, GST_ELEMENT_FLAG_SOURCE))
      g_object_set (child->data, "num-buffers", 0, NULL);
  }
  if (!with_header)
    gst_pad_add_probe (
        trial->source->srcpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_caps, NULL, NULL);
  trial_set_state (trial, GST_STATE_PLAYING);
  if (!(subject->traits & LISTENS))
    trial_wait_for_end (trial);
  else if (!(subject->traits & WAITS_FOR_SENDER))
    trial_finish (trial);
  assert_healthy_or_refusing (trial, NEEDS_DATA);
  trial_free (trial);
}

GST_START_TEST (eos_with_no_data)
{
  run_without_data (&subjects[__i__], TRUE);
  run_without_data (&subjects[__i__], FALSE);
}
GST_END_TEST

GST_START_TEST (a_header_change)
{
  Trial *trial = trial_new (&subjects[__i__], TRUE);

  trial_set_state (trial, GST_STATE_PLAYING);
  trial_wait_for_data (trial);
  gst_util_set_object_arg (G_OBJECT (trial->source), "pattern", "face");
  trial_wait_for_caps (trial, g_str_has_prefix (trial->subject->element, "plugrender") ? 1 : 2);
  trial_wait_for_data (trial);
  trial_finish (trial);
  assert_healthy_or_refusing (trial, HAS_ONE_HEADER);
  trial_free (trial);
}
GST_END_TEST

/* Whether or not that is an error, the pipeline must shut down. */
GST_START_TEST (unlinked_output)
{
  Trial *trial = trial_new (&subjects[__i__], FALSE);

  trial_set_state (trial, GST_STATE_PLAYING);
  trial_wait_for_data (trial);
  gst_element_send_event (trial->pipeline, gst_event_new_eos ());
  trial_free (trial);
}
GST_END_TEST

static gboolean
unlink_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return peer == NULL ||
      (GST_PAD_IS_SRC (pad) ? gst_pad_unlink (pad, peer) : gst_pad_unlink (peer, pad));
}

GST_START_TEST (no_pad_linked)
{
  Trial *trial = trial_new (&subjects[__i__], TRUE);

  gst_element_foreach_pad (trial->element, unlink_pad, NULL);
  trial_set_state (trial, GST_STATE_PLAYING);
  trial_set_state (trial, GST_STATE_PAUSED);
  trial_free (trial);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, every_element_is_a_subject);
  tcase_add_loop_test (tests, repeated_state_changes, 0, n_subjects);
  tcase_add_loop_test (tests, flushing_seeks_while_running, 0, n_subjects);
  tcase_add_loop_test (tests, eos_with_no_data, 0, n_subjects);
  for (int i = 0; i < n_subjects; i++) {
    if (subjects[i].writer == NULL && !(subjects[i].traits & IS_FOR_AUDIO))
      tcase_add_loop_test (tests, a_header_change, i, i + 1);
  }
  tcase_add_loop_test (tests, unlinked_output, 0, n_subjects);
  tcase_add_loop_test (tests, no_pad_linked, 0, n_subjects);
}
