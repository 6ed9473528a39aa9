#include "files.h"
#include "formats/csv/csv.h"
#include "model/timecode.h"

#define TAKE \
  "Timecode,BlendshapeCount,JawRight,MouthLeft\n12:21:59:06.595,2,0.5,1.053\n" \
  "12:21:59:08.594,0\n12:21:59:10.595,0\n12:21:59:12.596,2,0,-0.25\n"

static Outcome *
rewrite (const char *text, gboolean swaps_on_reading, PlugCsvWriteOptions options)
{
  PlugCsvReadOptions reading = { .input_rate = { 0, 1 }, .swap_left_right = swaps_on_reading };
  g_autoptr (Outcome) in = read_text (plug_csv_reader_new (&reading), text);

  assert_outcome (in, NULL);
  return write_clip (plug_csv_writer_new (&options), in->header, in->clip);
}

static const char *const kept[] = {
  (TAKE),
  "Timecode,a\n01:00:00:00,1\n01:00:00:01,\n",
  "time,a,b\n0,nan,\n0.5,,\n0.5,inf,1e-20\n",
  "time,a\n1700000000.123456789,1\n1700000001,2\n",
  "time,a\n-0.5,1\n0.25,2\n",
  "time,'=1+1,''@a,'-x,-1,\"a,\"\"b\"\"\nc\",\" d\",\"e;f\"\n0,1,2,3,4,5,6,7\n",
  "time,a,'+b.tx,'+b.ty,'+b.tz,c.rx,c.ry,c.rz,c.rw\n0,1,,,,0,0.6,0,0.8\n",
  "time,\"ms;a;b\"\n0,2\n",
  "time,a\n",
  "time,note,a\n0,\"a, \"\"b\"\"\nc\",0.5\n0.04,,1\n0.08,'=x,\n0.12,None,2\n0.16,7,2\n",
  "time,id,count\n0,9007199254740991,16777217\n0.5,9007199254740990,33554431\n",
  "Timecode,a\n23:59:59;29,1\n00:00:00;00,2\n",
};

START_TEST (a_table_comes_back_as_it_was)
{
  g_autoptr (Outcome) out = rewrite (kept[_i], FALSE, (PlugCsvWriteOptions){ 0 });

  assert_outcome (out, NULL);
  ck_assert_str_eq (out->text->str, kept[_i]);
}
END_TEST

START_TEST (a_spreadsheet_does_not_run_names)
{
  g_autoptr (Outcome) out =
      rewrite ("time,=cmd(),@a,\" +b\"\n0,1,2,3\n", FALSE, (PlugCsvWriteOptions){ 0 });

  assert_has (out->text->str, "time,'=cmd(),'@a,\"' +b\"\n");
}
END_TEST

START_TEST (a_take_can_be_plain_or_swapped)
{
  g_autoptr (Outcome) plain =
      rewrite (TAKE, TRUE, (PlugCsvWriteOptions){ .dialect = PLUG_CSV_PLAIN });
  g_autoptr (Outcome) twice =
      rewrite (TAKE, TRUE, (PlugCsvWriteOptions){ .swap_left_right = TRUE });

  assert_has (plain->text->str, "time,JawLeft,MouthRight\n0,0.5,1.053\n0.033316667,,\n");
  ck_assert_str_eq (twice->text->str, TAKE);
}
END_TEST

START_TEST (another_face_gets_the_apps_columns)
{
  g_autoptr (Outcome) out = rewrite ("time,Joy,mouthLeft\n0,1,0.75\n", FALSE,
      (PlugCsvWriteOptions){ .dialect = PLUG_CSV_LIVE_LINK });
  g_auto (GStrv) cells = g_strsplit_set (out->text->str, ",\n", -1);

  assert_outcome (out, "no column for 1 of the stream's values");
  ck_assert_uint_eq (g_strv_length (cells), 2 * 63 + 1);
  ck_assert_str_eq (cells[2 + 21], "MouthRight");
  ck_assert_str_eq (cells[63], "00:00:00:00.000");
  ck_assert_str_eq (cells[63 + 1], "61");
  ck_assert_str_eq (cells[63 + 2 + 21], "0.75");
}
END_TEST

START_TEST (trimming_keeps_the_source_clock_true)
{
  g_autoptr (PlugHeader) header = plug_header_new ("take");

  plug_header_set_metadata (header, "timecode", "23:59:59:20");
  plug_header_set_metadata (header, "timecode-base", "25");
  plug_header_set_metadata (header, "time-origin", "100");
  plug_clock_trim (header, 400 * MS);
  ck_assert_str_eq (plug_header_get_metadata (header, "timecode"), "00:00:00:05");
  ck_assert_str_eq (plug_header_get_metadata (header, "time-origin"), "100.4");
}
END_TEST

static const struct {
  PlugCsvWriteOptions options;
  const char *text;
} poses[] = {
  { { 0 }, "time,arm.tx,arm.ty,arm.tz,arm.rx,arm.ry,arm.rz,arm.rw\n0,1,2,3,0.5,0.5,0.5,0.5\n" },
  { { .space = PLUG_SPACE_UNITY }, "\n0,-1,2,3,0.5,-0.5,-0.5,0.5\n" },
  { { .world = TRUE },
      "arm.rw,arm#2.tx,arm#2.ty,arm#2.tz,arm#2.rx,arm#2.ry,arm#2.rz,arm#2.rw\n"
      "0,1,2,3,0.5,0.5,0.5,0.5,1,4,3,0.5,0.5,0.5,0.5\n" },
  { { .world = TRUE, .space = PLUG_SPACE_UNITY }, ",-1,4,3,0.5,-0.5,-0.5,0.5\n" },
};

/* The rotation takes X to Y. */
START_TEST (poses_are_local_or_in_the_world_in_either_space)
{
  g_autoptr (PlugHeader) header = plug_header_new ("arm");
  g_autoptr (PlugClip) clip = plug_clip_new (7);
  PlugTransform along_x = PLUG_TRANSFORM_IDENTITY;

  along_x.translation[0] = 2;
  plug_header_add_node (
      header, "arm", plug_header_add_node (header, "arm", PLUG_NONE, NULL), &along_x);
  plug_header_add_motion (header, 0, PLUG_KIND_ROTATION);
  plug_header_add_motion (header, 0, PLUG_KIND_TRANSLATION);
  plug_clip_add_frame (clip, 0, 0, (float[]){ 0.5F, 0.5F, 0.5F, 0.5F, 1, 2, 3 });

  g_autoptr (Outcome) out =
      write_clip (plug_csv_writer_new (&poses[_i].options), sealed (header), clip);

  assert_has (out->text->str, poses[_i].text);
}
END_TEST

static PlugHeader *
new_face (const char *name)
{
  PlugHeader *header = plug_header_new ("face");

  plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return sealed (header);
}

START_TEST (a_changing_stream_needs_its_union_first)
{
  g_autoptr (PlugHeader) first = new_face ("time");
  g_autoptr (PlugHeader) second = new_face ("b");
  g_autoptr (PlugHeader) both = plug_header_union (first, second, NULL);
  PlugWriter *writer = plug_csv_writer_new (&(PlugCsvWriteOptions){ 0 });
  g_autoptr (Outcome) out = begin_writing (writer);
  g_autoptr (PlugHeader) third = new_face ("c");
  g_autoptr (GError) error = NULL;

  ck_assert (plug_writer_set_header (writer, both, NULL));
  ck_assert (plug_writer_set_header (writer, first, NULL));
  ck_assert (plug_writer_add_frame (writer, 0, 0, (float[]){ 1 }, NULL));
  ck_assert (plug_writer_set_header (writer, second, NULL));
  ck_assert (plug_writer_add_frame (writer, MS, 0, (float[]){ 2 }, NULL));
  ck_assert (!plug_writer_set_header (writer, third, &error));
  end_writing (writer, out);

  ck_assert_str_eq (out->text->str, "time,time#2,b\n0,1,\n0.001,,2\n");
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "gains \"c\" part-way");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, a_table_comes_back_as_it_was, 0, G_N_ELEMENTS (kept));
  tcase_add_test (tests, a_spreadsheet_does_not_run_names);
  tcase_add_test (tests, a_take_can_be_plain_or_swapped);
  tcase_add_test (tests, another_face_gets_the_apps_columns);
  tcase_add_test (tests, trimming_keeps_the_source_clock_true);
  tcase_add_loop_test (
      tests, poses_are_local_or_in_the_world_in_either_space, 0, G_N_ELEMENTS (poses));
  tcase_add_test (tests, a_changing_stream_needs_its_union_first);
}
