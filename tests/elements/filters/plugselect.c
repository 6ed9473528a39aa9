#include "streams.h"

static GstHarness *
new_harness (const char *globs)
{
  GstElement *select = gst_element_factory_make_full ("plugselect", "select", globs, NULL);
  GstHarness *harness = gst_harness_new_with_element (select, "sink", "src");

  gst_object_unref (select);
  return harness;
}

/* Cubes that can be scaled, one for each letter of @ids. */
static PlugHeader *
new_cubes (const char *ids)
{
  PlugHeader *header = plug_header_new (NULL);

  for (const char *id = ids; *id != '\0'; id++) {
    int node = plug_header_add_node (header, "Cube", PLUG_NONE, NULL);

    header->nodes[node].id = plug_header_keep_string (header, (char[]){ *id, '\0' });
    plug_header_add_value (header, "size", PLUG_KIND_SCALAR, node, 0);
  }
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

GST_START_TEST (only_changes_to_what_is_kept_reach_downstream)
{
  GstHarness *harness = new_harness ("jaw*");
  GString *log = log_output (harness);

  set_scalars (harness, "brow JawOpen");
  PUSH (harness, 0, 1, 2);
  set_scalars (harness, "JawOpen eye brow");
  PUSH (harness, 100, 3, 4, 5);
  push_gap (harness, 200, 100);
  set_scalars (harness, "JawLeft JawOpen");
  PUSH (harness, 300, 6, 7);
  set_scalars (harness, "brow");
  PUSH (harness, 400, 8);
  assert_equals_string (log->str, "[JawOpen] 0=2 100=3 200~100 [JawLeft,JawOpen] 300=6,7 [] 400 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_label_is_that_of_the_union)
{
  g_autoptr (PlugHeader) all = new_cubes ("ab");
  g_autoptr (PlugHeader) earlier = new_cubes ("a");
  g_autoptr (PlugHeader) later = new_cubes ("b");
  GstHarness *harness = new_harness ("cube#2");
  GString *log = log_output (harness);

  offer_union (harness, all);
  set_header (harness, earlier);
  PUSH (harness, 0, 1);
  set_header (harness, later);
  PUSH (harness, 100, 2);
  assert_equals_string (log->str, "[] 0 [Cube.size] 100=2 ");

  g_autoptr (PlugHeader) answer = gst_plug_pad_query_union (harness->sinkpad);

  assert_equals_int (answer->n_nodes, 1);
  assert_equals_string (answer->nodes[0].label, "Cube#2");
  assert_equals_string (answer->nodes[0].id, "b");
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_miss_is_one_error)
{
  GstHarness *harness = new_harness ("jaw,tail");
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) error = NULL;

  gst_element_set_bus (harness->element, bus);
  set_scalars (harness, "jaw");
  assert_equals_int (PUSH (harness, 0, 1), GST_FLOW_NOT_NEGOTIATED);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);

  gst_message_parse_error (message, &error, NULL);
  assert_equals_string (error->message, "\"tail\" matches no node or property; the stream has jaw");
  fail_if (gst_bus_have_pending (bus));
  gst_element_set_bus (harness->element, NULL);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (choosing_leaves_one_set)
{
  g_autoptr (PlugHeader) scalars = new_scalar_header ("brow inner outer jaw");
  g_autoptr (PlugHeader) header = plug_header_copy (scalars);
  GstHarness *harness = new_harness (NULL);
  GString *log = log_output (harness);

  plug_header_add_set (header, "eyebrows", "coarse", (const char *[]){ "brow", NULL });
  plug_header_add_set (header, "eyebrows", "fine", (const char *[]){ "inner", "outer", NULL });
  plug_header_seal (header, NULL);
  g_object_set (harness->element, "choose", "eyebrows=fine", NULL);
  set_header (harness, header);
  PUSH (harness, 0, 1, 2, 3, 4);
  assert_equals_string (log->str, "[inner,outer,jaw] 0=2,3,4 ");
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, only_changes_to_what_is_kept_reach_downstream);
  tcase_add_test (tests, a_label_is_that_of_the_union);
  tcase_add_test (tests, a_miss_is_one_error);
  tcase_add_test (tests, choosing_leaves_one_set);
}
