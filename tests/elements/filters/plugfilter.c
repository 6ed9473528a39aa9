/* What the base class gives a filter that has nothing but transform_frame(). */
#include "gstplugfilter.h"
#include "streams.h"

G_DECLARE_FINAL_TYPE (TestDoubler, test_doubler, TEST, DOUBLER, GstPlugFilter)

struct _TestDoubler {
  GstPlugFilter parent;
};

G_DEFINE_TYPE (TestDoubler, test_doubler, GST_TYPE_PLUG_FILTER)

static void
test_doubler_transform_frame (GstPlugFilter *filter, const float *in, float *out)
{
  for (guint i = 0; i < filter->header->n_values; i++)
    out[i] = 2 * in[i];
}

static void
test_doubler_class_init (TestDoublerClass *klass)
{
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_RAW);
  GST_PLUG_FILTER_CLASS (klass)->transform_frame = test_doubler_transform_frame;
}

static void
test_doubler_init (TestDoubler *self)
{
}

static GstHarness *
new_harness (void)
{
  g_autoptr (GstElement) doubler =
      gst_object_ref_sink (g_object_new (test_doubler_get_type (), NULL));

  return gst_harness_new_with_element (doubler, "sink", "src");
}

GST_START_TEST (headers_gaps_and_the_union_pass_through)
{
  g_autoptr (PlugHeader) all = new_scalar_header ("jaw brow");
  GstHarness *harness = new_harness ();
  GString *log = log_output (harness);

  offer_union (harness, all);
  set_scalars (harness, "jaw");
  PUSH (harness, 0, 1);
  push_gap (harness, 100, 100);
  set_scalars (harness, "jaw brow");
  PUSH (harness, 200, 2, 3);
  assert_equals_string (log->str, "[jaw] 0=2 100~100 [jaw,brow] 200=4,6 ");

  g_autoptr (PlugHeader) answer = gst_plug_pad_query_union (harness->sinkpad);

  fail_unless (plug_header_equal (answer, all));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (frames_fail_from_refused_caps_until_good_ones)
{
  GstHarness *harness = new_harness ();
  GString *log = log_output (harness);

  set_scalars (harness, "jaw");
  gst_harness_set_src_caps_str (harness, GST_PLUG_RAW ", framerate=10/1, codec_data=(buffer)ff");
  assert_equals_int (PUSH (harness, 0, 1), GST_FLOW_ERROR);
  set_scalars (harness, "jaw");
  assert_equals_int (PUSH (harness, 100, 1, 2), GST_FLOW_ERROR);
  assert_equals_int (PUSH (harness, 200, 3), GST_FLOW_OK);
  assert_equals_string (log->str, "[jaw] 200=6 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, headers_gaps_and_the_union_pass_through);
  tcase_add_test (tests, frames_fail_from_refused_caps_until_good_ones);
}
