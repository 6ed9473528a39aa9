#include "rig/face.h"

#include "../suite.h"

/* @names are between commas; NULL gives the app's headings. */
static PlugHeader *
make_header (const char *stream, const char *names, gboolean has_timecodes)
{
  g_auto (GStrv) split =
      names != NULL ? g_strsplit (names, ",", -1) : g_strdupv ((GStrv) plug_face_names);
  PlugHeader *header = plug_header_new (stream);

  for (GStrv name = split; *name != NULL; name++)
    plug_header_add_value (header, *name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  if (has_timecodes)
    plug_header_set_metadata (header, "csv", "livelink");
  return header;
}

static const char *
get_name (const PlugHeader *header, int property)
{
  PlugFaceMap map = plug_face_map (header);

  return plug_face_map_name (&map, header, property);
}

START_TEST (spellings_of_other_tools_are_known)
{
  static const char *const spellings[][2] = { { "jawopen", "JawOpen" },
    { "blendShape1.jawOpen", "JawOpen" }, { "rig:Face|ARKit_jawOpen", "JawOpen" },
    { "jaw_open", "JawOpen" }, { "eyeBlink_L", "EyeBlinkLeft" }, { "eyeBlink.R", "EyeBlinkRight" },
    { "bs.Mouth_Smile_L", "MouthSmileLeft" }, { "mouthLowerDown_R", "MouthLowerDownRight" },
    { "blendShapes.HeadYaw", "HeadYaw" }, { "Jaw", "" }, { "Blink_L", "" }, { "head_yaw", "" },
    { "jawOpen_x", "" }, { "myjawOpen", "" }, { "mouthRollL", "" }, { "", "" } };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++) {
    int index = plug_face_find (spellings[i][0]);

    ck_assert_str_eq (index >= 0 ? plug_face_names[index] : "", spellings[i][1]);
  }
}
END_TEST

static const struct {
  const char *stream, *names;
  gboolean has_timecodes;
  int property;
  const char *meaning;
} meanings[] = {
  { "phone", NULL, TRUE, 21, "MouthLeft" },
  { "plain table", NULL, FALSE, 22, "MouthRight" },
  { "selection", "JawOpen,MouthRight", TRUE, 1, "MouthLeft" },
  { "other tool", "MouthPucker,MouthLeft,MouthRight", TRUE, 1, "MouthLeft" },
  { "table", "mouthRight,mouthLeft", FALSE, 0, "mouthRight" },
  { "table", "raw.jawOpen,jawOpen", FALSE, 0, "raw.jawOpen" },
  { "table", "eyeBlink_L", FALSE, 0, "EyeBlinkLeft" },
  { "vmc", "eyeBlink_L", FALSE, 0, "eyeBlink_L" },
  { "vmc", NULL, FALSE, 21, "MouthRight" },
};

START_TEST (only_the_app_has_its_sides_exchanged)
{
  g_autoptr (PlugHeader) header =
      make_header (meanings[_i].stream, meanings[_i].names, meanings[_i].has_timecodes);

  ck_assert_str_eq (get_name (header, meanings[_i].property), meanings[_i].meaning);
}
END_TEST

START_TEST (swapping_sides_changes_the_meaning)
{
  g_autoptr (PlugHeader) header = make_header ("phone", NULL, _i);

  ck_assert (plug_face_swap_sides (header));
  ck_assert_str_eq (header->properties[21].name, "MouthLeft");
  ck_assert_str_eq (get_name (header, 21), "MouthRight");
}
END_TEST

START_TEST (angles_are_never_in_percent)
{
  g_autoptr (PlugHeader) header = make_header ("table", "jawOpen,Joy,HeadYaw", FALSE);

  ck_assert (plug_face_full_weight (header, 0) == 1);
  plug_header_set_metadata (header, "weights", "percent");
  ck_assert (plug_face_full_weight (header, 0) == 100 && plug_face_full_weight (header, 1) == 100);
  ck_assert (plug_face_full_weight (header, 2) == 1);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, spellings_of_other_tools_are_known);
  tcase_add_loop_test (tests, only_the_app_has_its_sides_exchanged, 0, G_N_ELEMENTS (meanings));
  tcase_add_loop_test (tests, swapping_sides_changes_the_meaning, 0, 2);
  tcase_add_test (tests, angles_are_never_in_percent);
}
