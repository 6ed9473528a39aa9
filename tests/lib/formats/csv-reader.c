#include "files.h"
#include "formats/csv/csv.h"

#define CLEAN "time,Jaw Open,Gr\u00f6\u00dfe\n0,0.5,1\n0.04,-0.25,2\n0.08,,\n0.12,1,0\n"
#define TAKE_HEADING "Timecode,BlendShapeCount,JawOpen\n"

typedef struct {
  const char *text;
  const char *words;
} Case;

static const PlugCsvReadOptions no_options = { .input_rate = { 0, 1 } };

static Outcome *
read_csv (const char *text)
{
  return read_text (plug_csv_reader_new (&no_options), text);
}

START_TEST (a_plain_table_gives_frames_and_gaps)
{
  g_autoptr (Outcome) in = read_csv (CLEAN);

  assert_outcome (in, NULL);
  ck_assert_uint_eq (in->header->rate_n, 25);
  ck_assert_str_eq (in->header->properties[1].name, "Gr\u00f6\u00dfe");
  ck_assert_uint_eq (in->clip->n_frames, 3);
  ck_assert_float_eq (plug_clip_frame (in->clip, 1)[0], -0.25F);
  ck_assert_uint_eq (in->clip->gaps[0].time, 80 * MS);
  ck_assert_uint_eq (in->clip->gaps[0].duration, 40 * MS);
  ck_assert_uint_eq (in->clip->end, 160 * MS);
}
END_TEST

static const Case spellings[] = {
  { "\ufeffsep=;\r\nTIME;Jaw "
    "Open;Gr\u00f6\u00dfe;\r\n0;0,5;1;\r\n;;;\r\n0,04;-0,25;2;\r\n0,08;;;\r\n"
    "0,12;1;0;",
      NULL },
  { "Session 4, 5\" tall\nTime,12:30:00\nRate,25\n\nJaw Open, Gr\u00f6\u00dfe ,Time (ms)\n"
    "0.5,1,0\n# a pause, 2 s\n\u22120.25,2,40\nNA,n/a,80\nTRUE,false,120\n",
      NULL },
  { "# t\tJaw Open\tGr\u00f6\u00dfe\n0\t5e-1\t1\n.04\t-.25\t+2\n.08\t\t\n.12\t1.\t0\n", NULL },
  { ",\"timestamp\",\"Jaw Open\",\"Gr\u00f6\u00dfe\"\n,\"0\",\"0,5\",1\n,\"0,04\",\"-0,25\",2\n"
    ",\"0,08\",\"\",\n,\"0,12\",1,0\n",
      NULL },
  { "time,Jaw Open,Gr\u00f6\u00dfe\ns,,cm\n0:00:00,0.5,1\n0:00:00.04,-0.25,2\n0:00:00.08,,\n"
    "0:00:00.12,1,0\n",
      "line 2 has no numbers" },
  { CLEAN "0.16,1e", "line 6: the row has 2 of the heading's 3 cells" },
};

START_TEST (other_spellings_read_the_same)
{
  g_autoptr (Outcome) clean = read_csv (CLEAN);
  g_autoptr (Outcome) other = read_csv (spellings[_i].text);

  assert_outcome (other, spellings[_i].words);
  remove_metadata (other, "csv.notes");
  remove_metadata (other, "time-column");
  assert_same_stream (other, clean);
}
END_TEST

static const Case faults[] = {
  { "just some words\n", "found no table" },
  { "0,1\n1,2\n", "needs a row of headings" },
  { "a,b\n1,2\n", "line 1: the table has no column of times" },
  { "frame,b\n1,2\n", "input-rate" },
  { "time,a\n0,x\n", "no column of numbers" },
  { "time,a\n0,1\n1,#DIV/0!\n", "line 3: \"#DIV/0!\" in the column \"a\" is not a number" },
  { "time,a\n0,1\nTotal,1\n", "line 3: \"Total\" is not a time" },
  { "time,a\n0,1\n0,5,1\n", "line 3: cell 3, \"1\", has no heading; with decimal commas" },
  { "time,a,b\n0,1\n1,1,1\n", "line 2: the row has 2 of the heading's 3 cells" },
  { "time;a\n0,5;1\n1;1.200\n", "line 3: \"1.200\" has a '.', but line 2 has ','" },
  { "time,a\n0,1\n1,\"1,200.5\"\n", "thousands separators" },
  { "time,a\n0,1e39\n", "too large for a float32" },
  { "time,a\n0,\"1\n1,2\n", "line 2: a quote opens here" },
  { "time (s),a\n1700000000000,1\n", "line 2: 1700000000000 is not a possible time" },
  { TAKE_HEADING "00:01:00;01,1,0\n", "line 2: the timecode's frame 1 does not fit" },
  { "time,a\n0,\"1,234\"\n", "could be grouping thousands; give --decimal-mark" },
  { "time,a\n0,#DIV/0!\n1,2\n2,3\n", "line 2: \"#DIV/0!\" in the column \"a\" is not a number" },
  { "time,id\n0,9007199254740993\n", "in the column \"id\" has more digits than can be kept" },
};

START_TEST (faults_are_named_with_their_line)
{
  g_autoptr (Outcome) in = read_csv (faults[_i].text);

  assert_error (in->error, PLUG_ERROR_INVALID, faults[_i].words);
}
END_TEST

START_TEST (too_many_columns_are_refused)
{
  g_autofree char *commas = g_strnfill (1100000, ',');
  g_autofree char *text = g_strconcat ("time", commas, "a\n", NULL);
  g_autoptr (Outcome) in = read_csv (text);

  assert_error (in->error, PLUG_ERROR_LIMIT, "line 1: the row has more values than the limit");
}
END_TEST

START_TEST (options_give_what_a_table_does_not_say)
{
  PlugCsvReadOptions at_rate = { .input_rate = { 30000, 1001 } };
  PlugCsvReadOptions named = { .time_column = "ZEIT [ms]", .input_rate = { 0, 1 } };
  g_autoptr (Outcome) rows = read_text (plug_csv_reader_new (&at_rate), "Walk\njaw\n0,5\n0,75\n");
  g_autoptr (Outcome) frames =
      read_text (plug_csv_reader_new (&at_rate), "Frame,a\n1,0\n107893,0\n");
  g_autoptr (Outcome) zeit = read_text (plug_csv_reader_new (&named), "t,Zeit [ms]\n9,0\n8,20\n");
  g_autoptr (Outcome) missing = read_text (plug_csv_reader_new (&named), "t,a\n0,1\n");

  assert_outcome (rows, NULL);
  ck_assert_uint_eq (rows->clip->times[1], 33366666);
  ck_assert_float_eq (rows->clip->values[1], 0.75F);
  ck_assert_uint_eq (frames->clip->times[1], 3599996400000);
  ck_assert_uint_eq (zeit->clip->times[1], 20 * MS);
  assert_error (missing->error, PLUG_ERROR_NOT_FOUND, "no column is called \"ZEIT [ms]\"");
}
END_TEST

START_TEST (only_a_far_clock_is_moved_to_zero)
{
  g_autoptr (Outcome) near = read_csv ("time,a\n0.7,1\n");
  g_autoptr (Outcome) dated =
      read_csv ("time,a\n2024-01-31T23:59:59.75Z,1\n2024-02-01 00:00:00,1\n");

  ck_assert_uint_eq (near->clip->times[0], 700 * MS);
  ck_assert_uint_eq (dated->clip->times[0], 0);
  ck_assert_uint_eq (dated->clip->times[1], 250 * MS);
  ck_assert_str_eq (plug_header_get_metadata (dated->header, "time-origin"), "1706745599.75");
  assert_has (dated->notes->str, "is taken as the start");
}
END_TEST

static const struct {
  const char *timecodes;
  guint option;
  guint rate;
} takes[] = {
  { "00:00:00:28 00:00:00:29 00:00:01:00 00:00:01:01", 0, 30 },
  { "00:00:00:56 00:00:00:58 00:00:01:00 00:00:01:02", 0, 30 },
  { "00:00:00:23 00:00:00:24 00:00:01:00 00:00:01:01", 0, 25 },
  { "23:59:59:58.500 23:59:59:59.500 00:00:00:00.500 00:00:00:01.500", 0, 60 },
  { "00:00:00:01 00:00:00:02 00:00:00:03 00:00:00:04", 0, 60 },
  { "00:00:00:01 00:00:00:02 00:00:00:03 00:00:00:04", 24, 24 },
};

START_TEST (the_timecode_base_comes_from_the_wrap)
{
  PlugCsvReadOptions options = { .input_rate = { 0, 1 }, .timecode_base = { takes[_i].option, 1 } };
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, TAKE_HEADING "%s ", takes[_i].timecodes);
  g_string_replace (text, " ", ",1,0.5\n", 0);

  g_autoptr (Outcome) in = read_text (plug_csv_reader_new (&options), text->str);
  g_autoptr (Outcome) out =
      write_clip (plug_csv_writer_new (&(PlugCsvWriteOptions){ 0 }), in->header, in->clip);

  assert_outcome (in, NULL);
  ck_assert_uint_eq (in->header->rate_n, takes[_i].rate);
  for (guint i = 0; i < 4; i++)
    ck_assert_double_eq_tol ((double) in->clip->times[i], i * 1e9 / takes[_i].rate, 2);
  ck_assert_str_eq (out->text->str, text->str);
}
END_TEST

START_TEST (a_row_lost_at_the_wrap_does_not_change_the_base)
{
  const char *text = TAKE_HEADING "00:00:00:56,1,0\n00:00:00:57,1,0\n00:00:01:00,1,0\n";
  PlugCsvReadOptions wrong = { .input_rate = { 0, 1 }, .timecode_base = { 30, 1 } };
  g_autoptr (Outcome) in = read_csv (text);
  g_autoptr (Outcome) refused = read_text (plug_csv_reader_new (&wrong), text);

  ck_assert_double_eq_tol ((double) in->clip->times[2], 4e9 / 60, 2);
  assert_error (refused->error, PLUG_ERROR_INVALID, "does not fit a base of 30");
}
END_TEST

START_TEST (whole_sets_of_pose_columns_make_nodes)
{
  g_autoptr (Outcome) in =
      read_csv ("time,a.TZ,a.ty,a.tx,a.rw,a.rx,a.ry,a.rz,b.tx,c.rx,c.ry,c.rz,c.rw\n"
                "0,3,2,1,1,0,0,0,5,10,20,30,40\n");

  ck_assert_uint_eq (in->header->n_nodes, 1);
  ck_assert_uint_eq (in->header->n_properties, 7);
  ck_assert_mem_eq (in->clip->values, ((float[]){ 1, 2, 3, 0, 0, 0, 1, 5 }), 8 * sizeof (float));
}
END_TEST

START_TEST (rows_past_the_first_few_hundred_read_alike)
{
  g_autoptr (GString) text = g_string_new ("time_ms,a\n");

  for (guint i = 0; i < 1500; i++)
    g_string_append_printf (text, "%u,%u\n", i * 10, i);

  g_autoptr (Outcome) in = read_csv (text->str);

  ck_assert_uint_eq (in->clip->n_frames, 1500);
  for (guint i = 0; i < 1500; i++)
    ck_assert (in->clip->times[i] == i * 10 * MS && in->clip->values[i] == (float) i);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_plain_table_gives_frames_and_gaps);
  tcase_add_loop_test (tests, other_spellings_read_the_same, 0, G_N_ELEMENTS (spellings));
  tcase_add_loop_test (tests, faults_are_named_with_their_line, 0, G_N_ELEMENTS (faults));
  tcase_add_test (tests, too_many_columns_are_refused);
  tcase_add_test (tests, options_give_what_a_table_does_not_say);
  tcase_add_test (tests, only_a_far_clock_is_moved_to_zero);
  tcase_add_loop_test (tests, the_timecode_base_comes_from_the_wrap, 0, G_N_ELEMENTS (takes));
  tcase_add_test (tests, a_row_lost_at_the_wrap_does_not_change_the_base);
  tcase_add_test (tests, whole_sets_of_pose_columns_make_nodes);
  tcase_add_test (tests, rows_past_the_first_few_hundred_read_alike);
}
