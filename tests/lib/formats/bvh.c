#include "formats/bvh/bvh.h"

#include "files.h"
#include "model/frame.h"
#include "model/pose.h"

#define ROOT_CHANNELS "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
#define SPINE_CHANNELS "CHANNELS 3 Zrotation Xrotation Yrotation"
#define END_SITE "\t\tEnd Site\n\t\t{\n\t\t\tOFFSET 0 10 0\n\t\t}\n"
#define SKELETON \
  "HIERARCHY\nROOT Hips\n{\n\tOFFSET 0 0 0\n\t" ROOT_CHANNELS "\n\tJOINT Spine\n\t{\n" \
  "\t\tOFFSET 0 10 0\n\t\t" SPINE_CHANNELS "\n" END_SITE "\t}\n}\n"
#define ROW_1 "0 90 0 0 0 0 0 0 0\n"
#define ROW_2 "1 90 0 90 0 0 10.5 -20 30\n"
#define BASE SKELETON "MOTION\nFrames: 2\nFrame Time: 0.04\n" ROW_1 ROW_2

typedef struct {
  const char *from;
  const char *to;
  const char *words;
} Edit;

static Outcome *
read_edited (const Edit *edit)
{
  g_autofree char *text = edited (BASE, edit->from, edit->to);

  return read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.01 }), text);
}

static void
assert_comes_back (const char *text)
{
  g_autoptr (Outcome) in =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.056444 }), text);

  assert_outcome (in, NULL);

  g_autoptr (Outcome) out =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }), in->header, in->clip);

  assert_outcome (out, NULL);
  ck_assert_str_eq (out->text->str, text);
}

START_TEST (poses_are_in_metres_and_turn_the_right_way)
{
  g_autoptr (Outcome) in =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.01 }), BASE);
  g_autoptr (PlugPose) pose = plug_pose_new (in->header);

  assert_outcome (in, NULL);
  ck_assert_str_eq (in->notes->str, "");
  ck_assert_uint_eq (in->clip->times[1], 40 * MS);
  ck_assert_uint_eq (in->clip->end, 80 * MS);
  ck_assert_str_eq (in->header->nodes[2].name, "Spine_End");

  plug_pose_update (pose, plug_clip_frame (in->clip, 1));
  ck_assert_double_eq_tol (pose->world[1].origin.x, 0.01 - 0.1, 1e-7);
  ck_assert_double_eq_tol (pose->world[1].origin.y, 0.9, 1e-7);
}
END_TEST

static const Edit kept[] = {
  { "Hips", "rig:Hips", NULL },
  { "Spine", "Bip01 L Arm_End.001", NULL },
  { "Spine", "Hips", NULL },
  { "Spine", "\u80cc\u9aa8", NULL },
  { "0 10 0", "1.64549 -1.70879 0.00001", NULL },
  { END_SITE, "", NULL },
  { "End Site\n\t\t{\n\t\t\tOFFSET 0 10 0",
      "JOINT Toe_End\n\t\t{\n\t\t\tOFFSET 0 1 0\n\t\t\tCHANNELS 0", NULL },
  { ROOT_CHANNELS, "CHANNELS 6 Zposition Yrotation Xposition Zrotation Yposition Xrotation", NULL },
  { SPINE_CHANNELS, "CHANNELS 3 Yrotation Zrotation Xrotation", NULL },
  { SPINE_CHANNELS, "CHANNELS 3 Zrotation Yposition Xrotation", NULL },
  { SPINE_CHANNELS, "CHANNELS 3 Yrotation Xscale Zposition", NULL },
  { "0.04", "0.016667", NULL },
  { "0.04", ".0083333", NULL },
  { "0.04", "0.033367", NULL },
  { "10.5 -20 30", "nan nan nan", NULL },
  { "Frames: 2\nFrame Time: 0.04\n" ROW_1 ROW_2, "Frames: 0\nFrame Time: 0.04\n", NULL },
};

START_TEST (a_file_comes_back_as_it_was)
{
  g_autofree char *text = edited (BASE, kept[_i].from, kept[_i].to);

  assert_comes_back (text);
}
END_TEST

START_TEST (two_roots_and_few_axes_are_kept)
{
  const char *text = "HIERARCHY\nROOT A\n{\n\tOFFSET 0 0 0\n\tCHANNELS 2 Zrotation Xrotation\n}\n"
                     "ROOT A\n{\n\tOFFSET 1 2 3\n\tCHANNELS 1 Yrotation\n}\n"
                     "MOTION\nFrames: 3\nFrame Time: 0.04\n10 100 170\n20 170 250\n30 240 400\n";
  g_autoptr (Outcome) in = read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 1 }), text);

  ck_assert_str_eq (in->header->properties[0].axes, "zx");
  ck_assert_str_eq (in->header->properties[1].axes, "y");
  assert_comes_back (text);
}
END_TEST

static const Edit spellings[] = {
  { "HIERARCHY", "\ufeffWalk, take 3\n\n// exported\nhierarchy", NULL },
  { "ROOT Hips\n{", "root\tHips {", NULL },
  { "JOINT Spine\n\t{\n", "Joint Spine{", NULL },
  { END_SITE, "End Site { OFFSET 0 10 0 }", NULL },
  { END_SITE, "EndSite{offset 0.0 1e1 -0.0}", NULL },
  { "3 Zrotation", "3\u00a0ZROTATION\r\n", NULL },
  { "Frames: 2\nFrame Time: ", "FRAMES :2  \r\n\r\nFrameTime:\t", NULL },
  { "Frames: 2\n", "", NULL },
  { ROW_1 ROW_2, "0 90 0 0 0 0\n0 0 0\n\n 1\t90 0 90 0 0\n10.5 -20 30 ", NULL },
  { "0.04", "0,04", "line 18: commas in numbers are read as decimal points" },
  { "10.5", "10,5", "line 20: commas" },
  { "Frames: 2", "Frames: 3", "says that it has 3 frames, but it has 2" },
  { "Frames: 2", "Frames: 1", "says that it has 1 frames, but it has 2" },
  { "Frames: 2", "Frames: 99999999999999", "but it has 2" },
  { ROW_2, ROW_2 "2 90 0 0 0", "line 21: the last row is cut short after 5 of its 9 values" },
  { ROW_2, ROW_2 "2 90 -", "line 21: the last row is cut short after 2" },
};

START_TEST (other_spellings_read_the_same)
{
  g_autoptr (Outcome) clean =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.01 }), BASE);
  g_autoptr (Outcome) other = read_edited (&spellings[_i]);

  assert_outcome (other, spellings[_i].words);
  remove_metadata (other, "bvh.notes");
  assert_same_stream (other, clean);
}
END_TEST

static const Edit faults[] = {
  { BASE, "", "the file is empty" },
  { "HIERARCHY", "time,jaw", "not a BVH file" },
  { "0 10 0", "0 10", "line 9: expected the three numbers of an OFFSET, not \"CHANNELS\"" },
  { "3 Zrotation", "3 Wrotation", "line 9: expected a channel" },
  { "CHANNELS 3", "CHANNELS 4000000000", "line 9: expected a number of channels" },
  { "}\nMOTION", "MOTION", "line 15: the joint \"Hips\" has no closing brace" },
  { "0.04", "0", "line 18: the Frame Time \"0\"" },
  { "0.04", "-0.04", "line 18: the Frame Time" },
  { "Frame Time: 0.04\n" ROW_1 ROW_2, "", "ends before its Frame Time" },
  { ROW_1, "0 90 0\n", "line 19: the row has 3 values, but the joints have 9 channels" },
  { ROW_2, "1 2 3 4\n5 6 7 8 9\n", "line 20: the row has 4 values" },
  { "30\n", "30 40\n", "line 20: the row has 10 values" },
  { "10.5", "\x1b[0m", "line 20: \"?[0m\" is not a number" },
  { "10.5", "1e39", "line 20: \"1e39\" is not a number" },
  { ROW_1, "0 90 0 0 0 0 0 0 -\n", "line 19: \"-\" is not a number" },
};

START_TEST (faults_are_named_with_their_line)
{
  g_autoptr (Outcome) in = read_edited (&faults[_i]);

  assert_error (in->error, PLUG_ERROR_INVALID, faults[_i].words);
}
END_TEST

START_TEST (limits_are_named)
{
  static const struct {
    const char *piece;
    guint count;
    const char *words;
  } cases[] = { { "JOINT a {\n", 4096, "limit of 4,096" },
    { "JOINT a { }\n", 100000, "limit of 100,000" }, { "JOINT a", 200, "limit of 1 KiB" } };
  g_autoptr (GString) text = g_string_new ("HIERARCHY\nROOT a {\n");

  for (guint i = 0; i < cases[_i].count; i++)
    g_string_append (text, cases[_i].piece);

  g_autoptr (Outcome) in =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 1 }), text->str);

  assert_error (in->error, PLUG_ERROR_LIMIT, cases[_i].words);
}
END_TEST

START_TEST (the_unit_is_guessed_and_said)
{
  static const char *const cases[][2] = { { "0 1.5 0", "1" }, { "0 -16 0", "0.1" },
    { "180 0 0", "0.01" }, { "0 0 1000", "0.001" }, { "0 0 0", "0.01" } };
  g_autofree char *short_end = edited (BASE, END_SITE, "");
  g_autofree char *text = edited (short_end, "0 10 0", cases[_i][0]);
  g_autofree char *words = g_strdup_printf ("1 unit = %s m", cases[_i][1]);
  g_autoptr (Outcome) in = read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0 }), text);

  assert_has (in->notes->str, words);
  ck_assert_str_eq (plug_header_get_metadata (in->header, "unit"), cases[_i][1]);
}
END_TEST

START_TEST (a_far_joint_gets_a_warning)
{
  g_autoptr (Outcome) in = read_edited (&(Edit){ "1 90", "10001 90", NULL });

  assert_outcome (in, "line 20: the joint \"Hips\" is more than 100 m out");
  ck_assert_double_eq_tol (in->header->bound.distance, 0.00002, 1e-9);
}
END_TEST

/* 1 km out and two joints deep: 2000 x FLT_EPSILON is 0.24 mm, which is rounded up. */
START_TEST (a_child_may_be_far_by_its_offset_or_by_its_channels)
{
  static const Edit edits[] = {
    { "OFFSET 0 10 0", "OFFSET 0 100000 0", "line 19: the joint \"Spine\" is more than 100 m out" },
    { SPINE_CHANNELS, "CHANNELS 3 Zrotation Xrotation Yposition",
        "line 20: the joint \"Spine\" is more than 100 m out" },
  };
  g_autofree char *far_row = edited (BASE, "-20 30", "-20 100000");
  g_autofree char *text = edited (far_row, edits[_i].from, edits[_i].to);
  PlugBvhOptions options = { .unit = 0.01, .up = PLUG_UP_Y, .positions = PLUG_BVH_ABSOLUTE };
  g_autoptr (Outcome) in = read_text (plug_bvh_reader_new (&options), text);

  assert_outcome (in, edits[_i].words);
  ck_assert_double_eq_tol (in->header->bound.distance, 0.0003, 1e-9);
}
END_TEST

static PlugHeader *
new_slider (const char *name, guint rate)
{
  PlugHeader *header = plug_header_new ("slider");

  plug_header_set_rate (header, rate, 1);
  plug_header_add_motion (
      header, plug_header_add_node (header, name, PLUG_NONE, NULL), PLUG_KIND_TRANSLATION);
  return header;
}

START_TEST (uneven_frames_are_resampled_to_their_length)
{
  g_autoptr (PlugHeader) header = sealed (new_slider ("a", _i == 0 ? 30 : 0));
  g_autoptr (PlugClip) clip = plug_clip_new (3);

  for (guint i = 0; i < 600; i++) {
    double seconds = (i + 0.2 * sin (i)) / 29.476;

    plug_clip_add_frame (clip, (guint64) (seconds * 1e9), 34 * MS, (float[3]){ (float) seconds });
  }

  g_autoptr (Outcome) out =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }), header, clip);
  g_autoptr (Outcome) back =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.01 }), out->text->str);

  assert_outcome (out, "600 frames were resampled to 611 at 30 a second");
  assert_outcome (back, NULL);
  ck_assert_double_eq_tol ((double) back->clip->end, (double) clip->end, 34 * MS);
  ck_assert_float_eq_tol (plug_clip_frame (back->clip, 600)[0], 20, 1e-5);
}
END_TEST

START_TEST (a_late_start_and_gaps_are_held)
{
  g_autoptr (PlugHeader) header = sealed (new_slider ("a", 10));
  g_autoptr (PlugClip) clip = plug_clip_new (3);

  plug_clip_add_frame (clip, 200 * MS, 100 * MS, (float[3]){ 1 });
  plug_clip_add_gap (clip, 300 * MS, 100 * MS);
  plug_clip_add_frame (clip, 400 * MS, 100 * MS, (float[3]){ 2 });

  g_autoptr (Outcome) out =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 1 }), header, clip);

  assert_outcome (out, "held through 3 frames");
  assert_has (out->text->str, "Frames: 5\nFrame Time: 0.1\n1 0 0\n1 0 0\n1 0 0\n1 0 0\n2 0 0\n");
}
END_TEST

START_TEST (names_cannot_break_the_file_and_losses_are_said)
{
  g_autoptr (PlugHeader) header = new_slider (" a }\nMOTION\u2028{", 10);
  g_autoptr (PlugClip) clip = plug_clip_new (7);

  plug_header_add_motion (header, plug_header_add_node (header, "", 0, NULL), PLUG_KIND_SCALE);
  plug_header_add_value (header, "jaw", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_metadata (header, "bvh.frame-time", "0.04");
  plug_clip_add_frame (clip, 0, 100 * MS, (float[7]){ 0, 0, 0, 2, 2, 2 });

  g_autoptr (Outcome) out =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }), sealed (header), clip);
  g_autoptr (Outcome) back =
      read_text (plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0.01 }), out->text->str);

  assert_outcome (out, "no bone lengths");
  assert_outcome (out, "other values (1) are left out");
  assert_outcome (out, "the scale of the joint \"node\"");
  assert_outcome (back, NULL);
  ck_assert_str_eq (back->header->nodes[0].name, "_a __MOTION__");
  ck_assert_str_eq (back->header->nodes[2].name, "node_End");
  ck_assert_uint_eq (back->header->rate_n, 10);
}
END_TEST

START_TEST (what_bvh_cannot_hold_is_refused)
{
  g_autoptr (PlugHeader) face = plug_header_new ("face");
  g_autoptr (PlugHeader) scene = new_slider ("a", 10);
  g_autoptr (PlugClip) clip = plug_clip_new (4);

  plug_header_add_value (face, "jaw", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (
      scene, "parent", PLUG_KIND_DISCRETE, plug_header_add_node (scene, "cup", 0, NULL), 0);
  plug_clip_add_frame (clip, 0, 100 * MS, (float[4]){ 0, 0, 0, -1 });

  g_autoptr (Outcome) no_joints =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }), sealed (face), clip);
  g_autoptr (Outcome) regrouped =
      write_clip (plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }), sealed (scene), clip);

  assert_error (no_joints->error, PLUG_ERROR_UNSUPPORTED, "no moving joints");
  assert_error (regrouped->error, PLUG_ERROR_UNSUPPORTED, "\"cup\" changes its parent");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, poses_are_in_metres_and_turn_the_right_way);
  tcase_add_loop_test (tests, a_file_comes_back_as_it_was, 0, G_N_ELEMENTS (kept));
  tcase_add_test (tests, two_roots_and_few_axes_are_kept);
  tcase_add_loop_test (tests, other_spellings_read_the_same, 0, G_N_ELEMENTS (spellings));
  tcase_add_loop_test (tests, faults_are_named_with_their_line, 0, G_N_ELEMENTS (faults));
  tcase_add_loop_test (tests, limits_are_named, 0, 3);
  tcase_add_loop_test (tests, the_unit_is_guessed_and_said, 0, 5);
  tcase_add_test (tests, a_far_joint_gets_a_warning);
  tcase_add_loop_test (tests, a_child_may_be_far_by_its_offset_or_by_its_channels, 0, 2);
  tcase_add_loop_test (tests, uneven_frames_are_resampled_to_their_length, 0, 2);
  tcase_add_test (tests, a_late_start_and_gaps_are_held);
  tcase_add_test (tests, names_cannot_break_the_file_and_losses_are_said);
  tcase_add_test (tests, what_bvh_cannot_hold_is_refused);
}
