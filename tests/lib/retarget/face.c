#include "../suite.h"
#include "retarget/face-driver.h"

#define PRESETS "happy relaxed surprised aa ih ou ee oh blink blinkLeft blinkRight"
#define LOOKS "lookUp lookDown lookLeft lookRight"
#define DEGREES (G_PI / 180)

static PlugFaceTurns turns;

static void
add_names (GPtrArray *array, const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (GStrv name = list; *name != NULL; name++)
    g_ptr_array_add (array, g_strdup (*name));
}

static PlugFaceRig *
make_rig (const char *shapes, const char *expressions)
{
  PlugFaceRig *rig = plug_face_rig_new ();

  add_names (rig->shapes, shapes);
  add_names (rig->expressions, expressions);
  return rig;
}

/* @values is a list of NAME=VALUE, or of @KEY=VALUE for metadata. */
static PlugHeader *
make_source (const char *values)
{
  g_auto (GStrv) list = g_strsplit_set (values, " =", -1);
  PlugHeader *header = plug_header_new ("take");

  for (GStrv item = list; *item != NULL; item += 2) {
    if (**item == '@')
      plug_header_set_metadata (header, *item + 1, item[1]);
    else
      plug_header_add_value (
          header, *item, PLUG_KIND_SCALAR, PLUG_NONE, (float) g_ascii_strtod (item[1], NULL));
  }
  return header;
}

/* Drives @rig with the defaults of @source, which it takes. Returns the kind of the targets, and
 * those that are not 0. */
static char *
drive (PlugHeader *source, const PlugFaceRig *rig, gboolean has_eye_bones)
{
  g_autoptr (PlugHeader) input = sealed (source);
  g_autoptr (PlugHeader) output = plug_header_new (NULL);
  g_autoptr (PlugFaceDriver) driver = plug_face_driver_new (input, rig, has_eye_bones, output);
  float weights[100];

  if (driver == NULL)
    return g_strdup ("nothing");

  GString *text = g_string_new (plug_header_get_metadata (sealed (output), PLUG_FACE_TARGETS));

  ck_assert (!plug_face_map (output).has_app_headings);
  plug_face_driver_apply (driver, input->defaults, weights, &turns);
  for (guint i = 0; i < output->n_properties; i++) {
    if (!(fabsf (weights[i]) < 1e-6f))
      g_string_append_printf (text, " %s=%.3g", output->properties[i].name, weights[i]);
  }
  return g_string_free (text, FALSE);
}

static const struct {
  const char *source, *shapes, *expressions, *expected;
} cases[] = {
  /* Values that are named after shapes do not outvote the presets. */
  { "aa=0.5 happy=0.25 blink=0 w=0 x=0 y=0 z=0", "w x y z", PRESETS,
      "expressions happy=0.25 aa=0.5" },

  /* Spellings, on either side */
  { "eyeBlink_L=0.5 JawOpen=1.05", "blendShape1.eyeBlinkLeft EyeBlink_L jaw_open other", PRESETS,
      "shapes blendShape1.eyeBlinkLeft=0.5 EyeBlink_L=0.5 jaw_open=1.05" },
  { "@weights=percent jawOpen=40 Blush=20", "jawOpen blush", "", "shapes jawOpen=0.4 blush=0.2" },
  { "@face-names=livelink MouthRight=0.5 JawLeft=0.25", "mouthLeft mouthRight jawLeft jawRight", "",
      "shapes mouthLeft=0.5 jawRight=0.25" },
  { "cheekPuff=0.5 browInnerUp=1", "cheekPuff_L cheekPuff_R browInnerUp browInnerUp_L", "",
      "shapes browInnerUp=1 cheekPuff_L=0.5 cheekPuff_R=0.5" },
  { "jawOpen=nan eyeBlinkLeft=inf cheekPuff=1", "jawOpen eyeBlinkLeft cheekPuff", "",
      "shapes cheekPuff=1" },

  /* One route alone */
  { "jawOpen=1.05 eyeBlinkLeft=1", "", PRESETS " JawOpen EyeBlinkLeft",
      "expressions JawOpen=1 EyeBlinkLeft=1" },
  { "jawOpen=0.5 eyeBlinkLeft=1 tongueOut=1", "tongueOut", PRESETS,
      "expressions aa=0.5 blinkLeft=1" },
  { "jawOpen=0.5 mouthClose=0 mouthFunnel=0 eyeBlinkLeft=1", "jawOpen eyeBlinkLeft", PRESETS,
      "shapes jawOpen=0.5 eyeBlinkLeft=1" },
  { "jawOpen=0.5 mouthClose=0 mouthFunnel=0 eyeBlinkLeft=1", "", PRESETS " JawOpen EyeBlinkLeft",
      "expressions JawOpen=0.5 EyeBlinkLeft=1" },
  { "jawOpen=0.5 eyeBlinkLeft=1", "jawOpen", PRESETS, "expressions aa=0.5 blinkLeft=1" },

  /* ARKit to presets */
  { "eyeBlinkLeft=1 eyeBlinkRight=0.5", "", PRESETS, "expressions blinkLeft=1 blinkRight=0.5" },
  { "eyeBlinkLeft=1 eyeBlinkRight=0.5", "", "blink", "expressions blink=0.75" },
  { "eyeBlinkLeft=1 eyeBlinkRight=0.5", "", "blink blinkLeft", "expressions blink=0.75" },
  { "jawOpen=0.5 mouthPucker=0.2 mouthFunnel=0.4", "", PRESETS,
      "expressions aa=0.2 ou=0.1 oh=0.2" },
  { "jawOpen=0.5 mouthPucker=1 mouthFunnel=1", "", PRESETS, "expressions ou=0.25 oh=0.25" },
  { "jawOpen=0.5 mouthPucker=1", "", "aa", "expressions aa=0.5" },
  { "jawOpen=0.5 mouthClose=0.5", "", PRESETS, "expressions" },
  { "mouthSmileLeft=0.6 mouthSmileRight=0.6 eyeWideLeft=0.1", "", PRESETS,
      "expressions relaxed=0.5" },
  { "mouthSmileLeft=1 mouthSmileRight=1", "", "happy", "expressions happy=1" },
  { "eyeLookOutLeft=0.5 eyeLookInRight=0.3", "", LOOKS, "expressions lookLeft=0.4" },
  { "jawOpen=0.5 eyeBlinkLeft=1 eyeBlinkRight=1", "viseme_aa mouthOpen eyesClosed hat", "",
      "shapes viseme_aa=0.5 eyesClosed=1" },
  { "jawOpen=0.5", "hat", "", "nothing" },

  /* Presets and custom names */
  { "A=0.5 Blink_L=1 Joy=0.25 Blush=1", "jawOpen eyeBlinkLeft", PRESETS " blush",
      "expressions happy=0.25 aa=0.5 blinkLeft=1 blush=1" },
  { "blink=0.5", "", "blinkLeft blinkRight", "expressions blinkLeft=0.5 blinkRight=0.5" },
  { "aa=1 blink=0.5", "jawOpen eyeBlinkLeft eyeBlinkRight", "",
      "shapes jawOpen=1 eyeBlinkLeft=0.5 eyeBlinkRight=0.5" },
  { "aa=1 ou=1", "jawOpen mouthPucker", "", "shapes jawOpen=0.85 mouthPucker=0.8" },
  { "aa=1 sad=1", "M_F00_000_Fcl_MTH_A Face.Fcl_ALL_Sorrow", "",
      "shapes M_F00_000_Fcl_MTH_A=1 Face.Fcl_ALL_Sorrow=1" },
  { "A=1 E=1 time=3", "", PRESETS, "nothing" },

  /* Both */
  { "jawOpen=0.5 A=0.5 Blink=0 Joy=0", "jawOpen", PRESETS, "shapes jawOpen=0.5" },
  { "jawOpen=0 eyeBlinkLeft=0 A=0.5 Blink=1 Joy=0", "", PRESETS, "expressions aa=0.5 blink=1" },
  { "jawOpen=0 eyeBlinkLeft=1 A=0 Blink=1 Joy=1", "", PRESETS, "expressions happy=1 blinkLeft=1" },

  /* Emotions beside ARKit's weights show once */
  { "jawOpen=0.5 mouthSmileLeft=0 Joy=0.3", "jawOpen mouthSmileLeft", PRESETS,
      "shapes jawOpen=0.5 happy=0.3" },
  { "jawOpen=0 mouthSmileLeft=0 Joy=0.3", "jawOpen mouthSmileLeft", PRESETS, "shapes happy=0.3" },
  { "jawOpen=0.5 Joy=0.3 A=1 Fun=0", "", PRESETS " JawOpen", "expressions JawOpen=0.5 happy=0.3" },
  { "jawOpen=0.5 mouthSmileLeft=0 Joy=0.3", "jawOpen mouthSmileLeft", "",
      "shapes jawOpen=0.5 mouthSmileLeft=0.3" },
  { "jawOpen=0 mouthSmileLeft=0.6 mouthSmileRight=0.6 Fun=0.5", "jawOpen mouthSmileLeft", PRESETS,
      "shapes mouthSmileLeft=0.6" },
  { "jawOpen=0 mouthSmileLeft=0.6 mouthSmileRight=0.6 Fun=1", "jawOpen mouthSmileLeft", PRESETS,
      "shapes mouthSmileLeft=0.6 relaxed=1" },

  /* The character's own shapes, with names like presets */
  { "blink_left=0.8 ah=0.5 oh=1.5 look_up=1", "blink_left ah oh look_up", PRESETS " " LOOKS,
      "shapes blink_left=0.8 ah=0.5 oh=1.5 look_up=1" },
  { "jawOpen=0.5 blink=1 Blink=0.25", "jawOpen eyeBlinkLeft blink Blink", PRESETS,
      "shapes jawOpen=0.5 blink=1 Blink=0.25" },
  { "@face-names=vmc A=0.5 Blink=1", "A Blink", PRESETS, "expressions aa=0.5 blink=1" },
  { "@weight-node/oh=oh oh=1", "oh", PRESETS, "expressions oh=1" },
};

START_TEST (values_reach_what_the_character_has)
{
  g_autoptr (PlugFaceRig) rig = make_rig (cases[_i].shapes, cases[_i].expressions);
  g_autofree char *result = drive (make_source (cases[_i].source), rig, FALSE);

  ck_assert_str_eq (result, cases[_i].expected);
}
END_TEST

START_TEST (a_mesh_with_two_spellings_of_a_shape_moves_once)
{
  g_autoptr (PlugFaceRig) rig = make_rig ("A14_Eye_Blink_Left Eye_Blink_L", "");

  plug_face_rig_note_mesh (rig, rig->shapes);

  g_autofree char *result = drive (make_source ("eyeBlinkLeft=1"), rig, FALSE);

  ck_assert_str_eq (result, "shapes Eye_Blink_L=1");
}
END_TEST

static void
assert_turns (PlugQuat turn, PlugVec from, PlugVec to)
{
  ck_assert_double_le (
      plug_vec_length (plug_vec_subtract (plug_quat_rotate (turn, from), to)), 1e-4);
}

/* A face looks along Z, and its own left is X. */
static const PlugVec ahead = { 0, 0, 1 }, up = { 0, 1, 0 };

static void
turn (PlugHeader *source, const PlugFaceRig *rig, const char *expected)
{
  g_autofree char *result = drive (source, rig, TRUE);

  ck_assert_str_eq (result, expected);
}

START_TEST (angles_turn_the_head)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();

  turn (make_source ("HeadYaw=0.5"), rig, "expressions");
  assert_turns (turns.head, ahead, (PlugVec){ sin (0.5), 0, cos (0.5) });
  turn (make_source ("HeadPitch=0.5"), rig, "expressions");
  assert_turns (turns.head, ahead, (PlugVec){ 0, sin (0.5), cos (0.5) });
  turn (make_source ("HeadRoll=0.5"), rig, "expressions");
  assert_turns (turns.head, up, (PlugVec){ -sin (0.5), cos (0.5), 0 });
}
END_TEST

/* Each says that the eyes look 17.5 degrees to the face's right. */
static const char *const gazes[] = { "LeftEyeYaw=0.305433 RightEyeYaw=0.305433 eyeLookUpLeft=1",
  "LeftEyeYaw=0.305433", "LeftEyeYaw=0 eyeLookInLeft=0.5 eyeLookOutRight=0.5", "lookRight=0.5" };

START_TEST (the_gaze_turns_eye_bones_and_not_presets)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();

  turn (make_source (gazes[_i]), rig, "expressions");
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++)
    assert_turns (
        turns.eyes[side], ahead, (PlugVec){ -sin (17.5 * DEGREES), 0, cos (17.5 * DEGREES) });

  rig->eye_limit_in = 8 * DEGREES;
  rig->eye_limit_out = 12 * DEGREES;
  turn (make_source (gazes[_i]), rig, "expressions");
  assert_turns (
      turns.eyes[PLUG_LEFT], ahead, (PlugVec){ -sin (8 * DEGREES), 0, cos (8 * DEGREES) });
  assert_turns (
      turns.eyes[PLUG_RIGHT], ahead, (PlugVec){ -sin (12 * DEGREES), 0, cos (12 * DEGREES) });
}
END_TEST

/* The look-at node of a .vrma, or the eye bones of VMC, turned 17.5 degrees down. */
static PlugHeader *
make_lowered_gaze (gboolean is_vmc)
{
  PlugHeader *source = make_source (is_vmc ? "@face-names=vmc LookDown=0" : "@look-at=LeftEye");
  PlugTransform lowered = PLUG_TRANSFORM_IDENTITY;

  lowered.rotation[0] = (float) sin (8.75 * DEGREES);
  lowered.rotation[3] = (float) cos (8.75 * DEGREES);
  for (int i = 0; i <= is_vmc; i++)
    plug_header_add_motion (source,
        plug_header_add_node (source, i == 0 ? "LeftEye" : "RightEye", PLUG_NONE, &lowered),
        PLUG_KIND_ROTATION);
  return source;
}

START_TEST (a_rotation_gives_the_gaze)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();

  turn (make_lowered_gaze (_i), rig, "expressions");
  assert_turns (
      turns.eyes[PLUG_RIGHT], ahead, (PlugVec){ 0, -sin (17.5 * DEGREES), cos (17.5 * DEGREES) });
  rig->looks_by_expression = TRUE;
  turn (make_lowered_gaze (_i), rig, "expressions lookDown=0.5");
  assert_turns (turns.eyes[PLUG_RIGHT], ahead, ahead);
}
END_TEST

START_TEST (a_gaze_leaves_the_other_presets_their_route)
{
  g_autoptr (PlugFaceRig) rig = make_rig ("ah look_down", PRESETS " " LOOKS);
  PlugHeader *source = make_lowered_gaze (FALSE);

  plug_header_add_value (source, "aa", PLUG_KIND_SCALAR, PLUG_NONE, 1);

  g_autofree char *result = drive (source, rig, FALSE);

  ck_assert_str_eq (result, "expressions aa=1 lookDown=0.5");
}
END_TEST

START_TEST (the_eyes_of_a_merged_face_win_over_the_bodys)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();
  g_autoptr (PlugHeader) face = make_lowered_gaze (TRUE);
  PlugHeader *source = make_source ("@face-names=vmc A=0");

  for (guint i = 0; i < 4; i++) {
    const PlugNode *eye = &face->nodes[i % 2];

    plug_header_add_motion (source,
        plug_header_add_node (source, eye->name, PLUG_NONE, i < 2 ? NULL : &eye->rest),
        PLUG_KIND_ROTATION);
  }
  turn (source, rig, "expressions");
  assert_turns (
      turns.eyes[PLUG_LEFT], ahead, (PlugVec){ 0, -sin (17.5 * DEGREES), cos (17.5 * DEGREES) });
}
END_TEST

START_TEST (a_vmc_face_with_no_body_turns_the_head_by_its_bones)
{
  g_autoptr (PlugFaceRig) rig = plug_face_rig_new_presets ();
  PlugHeader *source = make_source ("@face-names=vmc A=0");
  PlugTransform turned = PLUG_TRANSFORM_IDENTITY;
  int neck;

  plug_quat_store (plug_quat_about_axis (1, 10 * DEGREES), turned.rotation);
  neck = plug_header_add_node (source, "Neck", PLUG_NONE, &turned);
  plug_header_add_motion (
      source, plug_header_add_node (source, "Head", neck, &turned), PLUG_KIND_ROTATION);
  turn (source, rig, "expressions");
  assert_turns (turns.head, ahead, (PlugVec){ sin (20 * DEGREES), 0, cos (20 * DEGREES) });
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, values_reach_what_the_character_has, 0, G_N_ELEMENTS (cases));
  tcase_add_test (tests, a_mesh_with_two_spellings_of_a_shape_moves_once);
  tcase_add_test (tests, a_gaze_leaves_the_other_presets_their_route);
  tcase_add_test (tests, the_eyes_of_a_merged_face_win_over_the_bodys);
  tcase_add_test (tests, angles_turn_the_head);
  tcase_add_test (tests, a_vmc_face_with_no_body_turns_the_head_by_its_bones);
  tcase_add_loop_test (tests, the_gaze_turns_eye_bones_and_not_presets, 0, G_N_ELEMENTS (gazes));
  tcase_add_loop_test (tests, a_rotation_gives_the_gaze, 0, 2);
}
