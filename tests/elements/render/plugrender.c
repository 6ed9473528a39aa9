#include "../filters/streams.h"

#include <math.h>

#define WIDTH 160
#define HEIGHT 120

typedef enum {
  LIGHT,
  BLUE,
  ORANGE,
  FLOOR, /* a little lighter than the corner */
} Shade;

/* The pixels of one shade. */
typedef struct {
  guint area;
  double x; /* of their middle */
} Patch;

static GstHarness *
new_harness (void)
{
  GstHarness *harness = gst_harness_new ("plugrender");

  gst_harness_set_sink_caps_str (harness, "video/x-raw,width=160,height=120,framerate=10/1");
  return harness;
}

/* Takes the next picture, which must be at @time, and looks at what is below its caption. */
static Patch
pull_patch (GstHarness *harness, guint time, Shade shade)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (harness);
  guint32 pixels[WIDTH * HEIGHT];
  Patch patch = { 0 };

  fail_unless (buffer != NULL, "there is no picture at %u ms", time);
  assert_equals_uint64 (GST_BUFFER_PTS (buffer), time * GST_MSECOND);
  assert_equals_int (gst_buffer_extract (buffer, 0, pixels, sizeof pixels), sizeof pixels);
  for (guint i = 20 * WIDTH; i < WIDTH * HEIGHT; i++) {
    int red = (int) (pixels[i] >> 16 & 0xff);
    int blue = (int) (pixels[i] & 0xff);
    int background = (int) (pixels[0] & 0xff);
    const gboolean is_shade[] = { red > 180 && blue > 180, blue > red + 70, red > blue + 70,
      blue > background + 4 && blue < background + 40 };

    patch.area += is_shade[shade];
    patch.x += is_shade[shade] ? i % WIDTH : 0;
  }
  patch.x /= MAX (patch.area, 1);
  return patch;
}

/* Hips that move and turn, with a leg on each side. */
static PlugHeader *
new_legs (void)
{
  PlugHeader *header = plug_header_new (NULL);
  PlugTransform rest = { { 0.5f, -1, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };

  plug_header_add_node (header, "Hips", PLUG_NONE, NULL);
  plug_header_add_node (header, "LeftLeg", 0, &rest);
  rest.translation[0] = -0.5f;
  plug_header_add_node (header, "leg_r", 0, &rest);
  plug_header_add_motion (header, 0, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (header, 0, PLUG_KIND_ROTATION);
  plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, 0, 1);
  fail_unless (plug_header_seal (header, NULL));
  return header;
}

GST_START_TEST (the_camera_follows_a_skeleton_from_the_front)
{
  g_autoptr (PlugHeader) header = new_legs ();
  GstHarness *harness = new_harness ();

  set_header (harness, header);
  PUSH (harness, 0, 0, 1, 0, 0, 0, 0, 1, 1);
  PUSH (harness, 100, 0, 1, 0, 0, 1, 0, 0, 1);
  PUSH (harness, 200, 500, 1, 0, 0, 0, 0, 1, 1);
  PUSH (harness, 300, 500, 1, 0, 0, 0, 0, 1, 0);

  /* The left leg is blue. Facing us, it is on our right. */
  Patch facing = pull_patch (harness, 0, BLUE);
  Patch turned = pull_patch (harness, 100, BLUE);
  Patch far_off = pull_patch (harness, 200, ORANGE);

  fail_unless (facing.area > 50 && facing.x > 0.55 * WIDTH);
  fail_unless (turned.area > 50 && turned.x < 0.45 * WIDTH);
  fail_unless (far_off.area > 50 && far_off.x < 0.45 * WIDTH);
  assert_equals_int (pull_patch (harness, 300, BLUE).area, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST

/* The picture of @header at rest, as a checksum. Takes @header, which is not sealed. */
static char *
draw_at_rest (PlugHeader *header, Patch *blue)
{
  GstHarness *harness = new_harness ();

  fail_unless (plug_header_seal (header, NULL));
  set_header (harness, header);
  for (guint i = 0; i < 2; i++)
    push_frame (harness, 100 * i, header->defaults, header->n_values);

  g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);
  guint8 pixels[4 * WIDTH * HEIGHT];

  gst_buffer_extract (buffer, 0, pixels, sizeof pixels);
  if (blue != NULL)
    *blue = pull_patch (harness, 100, BLUE);
  gst_harness_teardown (harness);
  plug_header_unref (header);
  return g_compute_checksum_for_data (G_CHECKSUM_MD5, pixels, sizeof pixels);
}

static int
add_joint (PlugHeader *header, const char *name, int parent, float x, float y, float z)
{
  PlugTransform rest = { { x, y, z }, { 0, 0, 0, 1 }, { 1, 1, 1 } };

  return plug_header_add_node (header, name, parent, &rest);
}

/* A T-pose that faces +Z, with no names. Node 0 is its root, and the last node a hand. */
static PlugHeader *
new_figure (void)
{
  PlugHeader *header = plug_header_new (NULL);
  int hips = add_joint (header, "", add_joint (header, "", PLUG_NONE, 0, 0, 0), 0, 1, 0);
  int chest = add_joint (header, "", add_joint (header, "", hips, 0, 0.15f, 0), 0, 0.25f, 0);

  plug_header_add_motion (header, hips, PLUG_KIND_TRANSLATION);
  add_joint (header, "", add_joint (header, "", chest, 0, 0.1f, 0), 0, 0.12f, 0);
  for (int side = -1; side <= 1; side += 2) {
    float x = (float) side;
    int joint = add_joint (header, "", hips, 0.1f * x, -0.05f, 0);

    for (guint i = 0; i < 2; i++)
      joint = add_joint (header, "", joint, 0, -0.44f, 0);
    add_joint (header, "", joint, 0, -0.06f, 0.14f);
    joint = add_joint (header, "", chest, 0.18f * x, 0.05f, 0);
    for (guint i = 0; i < 2; i++)
      joint = add_joint (header, "", joint, 0.27f * x, 0, 0);
  }
  return header;
}

GST_START_TEST (a_humanoid_needs_no_names_and_its_controls_are_not_drawn)
{
  PlugHeader *rigged = new_figure ();
  Patch left;

  add_joint (rigged, "Sword", (int) rigged->n_nodes - 1, 0, 1.2f, 0);
  add_joint (rigged, "KneePole.L", add_joint (rigged, "FootIK.L", 0, 0.1f, 0, 0), 0, 0.5f, 3);
  add_joint (rigged, "Body mesh", PLUG_NONE, 0, 0, 0);

  g_autofree char *plain = draw_at_rest (new_figure (), &left);
  g_autofree char *with_controls = draw_at_rest (rigged, NULL);

  fail_unless (left.area > 50 && left.x > 0.53 * WIDTH);
  assert_equals_string (with_controls, plain);
}
GST_END_TEST

static gboolean
look_alike (const char *a, const char *b)
{
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;

  for (guint i = 0; i < 2; i++) {
    PlugHeader *header = plug_header_new (i == 0 ? a : b);

    plug_header_add_value (header, "A", PLUG_KIND_SCALAR, PLUG_NONE, 0);
    *(i == 0 ? &first : &second) = draw_at_rest (header, NULL);
  }
  return g_str_equal (first, second);
}

GST_START_TEST (labels_are_shaped_and_are_not_markup)
{
  /* Arabic letters take their joined forms, and Hebrew runs from the right unless it is forced. */
  fail_unless (look_alike ("\u0628\u0628", "\uFE91\uFE90"));
  fail_if (look_alike ("\u0628\u0628", "\uFE8F\uFE8F"));
  fail_unless (look_alike ("\u05D0\u05D1", "\u202D\u05D1\u05D0\u202C"));
  fail_if (look_alike ("&amp;", "&"));
  fail_unless (
      look_alike ("A name that is too long for its place", "A name that is too long to fit"));
}
GST_END_TEST

GST_START_TEST (a_headset_and_its_controllers_are_shown_above_the_floor)
{
  static const float places[][3] = { { 0, 1.6f, 0 }, { 0.2f, 1.3f, 0.3f }, { -0.2f, 1.3f, 0.3f } };
  g_autoptr (PlugHeader) header = plug_header_new (NULL);
  GstHarness *harness = new_harness ();
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    memcpy (rest.translation, places[i], sizeof places[i]);
    plug_header_add_node (header, "Device", PLUG_NONE, &rest);
  }
  plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, 0, 1);
  fail_unless (plug_header_seal (header, NULL));
  set_header (harness, header);
  PUSH (harness, 0, 1);
  fail_unless (pull_patch (harness, 0, FLOOR).area > WIDTH * HEIGHT / 10);
  gst_harness_teardown (harness);
}
GST_END_TEST

static const char *const mouths[] = { "JawOpen EyeBlinkLeft EyeBlinkRight",
  "face.jawOpen face.eyeBlink_L face.eyeBlink_R", "A Blink_L Blink_R", "aa blinkLeft blinkRight" };

GST_START_TEST (a_face_moves_under_each_set_of_names)
{
  GstHarness *harness = new_harness ();

  set_scalars (harness, mouths[__i__]);
  PUSH (harness, 0, 0, 0, 0);
  PUSH (harness, 100, 1, 0, 0);
  PUSH (harness, 200, 0, 1, 0);

  Patch closed_mouth = pull_patch (harness, 0, ORANGE);
  Patch tongue = pull_patch (harness, 100, ORANGE);
  Patch right_iris = pull_patch (harness, 200, BLUE);

  fail_unless (closed_mouth.area == 0 && tongue.area > 20);
  fail_unless (right_iris.area > 0 && right_iris.x < 0.45 * WIDTH);
  gst_harness_teardown (harness);
}
GST_END_TEST

/* The app's MouthRight is the face's left, which is on our right. */
GST_START_TEST (a_face_shows_what_its_values_mean)
{
  g_autoptr (PlugHeader) header = plug_header_new (NULL);
  GstHarness *harness = new_harness ();

  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "MouthRight", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_metadata (header, "csv", __i__ == 0 ? "livelink" : "plain");
  plug_header_set_metadata (header, "weights", "percent");
  fail_unless (plug_header_seal (header, NULL));
  set_header (harness, header);
  PUSH (harness, 0, 1, 0);
  PUSH (harness, 100, 100, 100);

  Patch nearly_closed = pull_patch (harness, 0, ORANGE);
  Patch tongue = pull_patch (harness, 100, ORANGE);

  fail_unless (nearly_closed.area == 0 && tongue.area > 20);
  fail_unless (__i__ == 0 ? tongue.x > WIDTH / 2.0 + 3 : tongue.x < WIDTH / 2.0 - 3);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_bar_is_as_long_as_its_value)
{
  GstHarness *harness = new_harness ();

  set_scalars (harness, "A");
  PUSH (harness, 0, 0.25f);
  PUSH (harness, 200, 0.75f);

  double quarter = pull_patch (harness, 0, BLUE).area;

  fail_unless (fabs (pull_patch (harness, 100, BLUE).area / quarter - 2) < 0.1);
  fail_unless (fabs (pull_patch (harness, 200, BLUE).area / quarter - 3) < 0.1);
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (gaps_are_dim_and_fillers_are_not)
{
  static const char lit[] = "--++++--+";
  GstHarness *harness = new_harness ();

  set_scalars (harness, "JawOpen");
  push_filler (harness, 0, 200);
  PUSH (harness, 200, 0);
  push_filler (harness, 300, 200);
  PUSH (harness, 500, 0);
  push_gap (harness, 600, 100);
  PUSH (harness, 800, 0);
  for (guint i = 0; lit[i] != '\0'; i++)
    assert_equals_int (pull_patch (harness, 100 * i, LIGHT).area > 1000, lit[i] == '+');
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (a_lost_frame_does_not_flicker)
{
  static const char lit[] = "+++--+";
  GstHarness *harness = new_harness ();

  set_scalars (harness, "JawOpen");
  PUSH (harness, 0, 0);
  push_gap (harness, 90, 20);
  PUSH (harness, 110, 0);
  for (guint time = 201; time < 490; time += 10)
    push_gap (harness, time, 10);
  PUSH (harness, 500, 0);
  for (guint i = 0; lit[i] != '\0'; i++)
    assert_equals_int (pull_patch (harness, 100 * i, LIGHT).area > 1000, lit[i] == '+');
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (late_pictures_are_not_drawn)
{
  GstHarness *harness = new_harness ();

  set_scalars (harness, "JawOpen");
  PUSH (harness, 0, 0);
  gst_harness_push_upstream_event (
      harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 450 * GST_MSECOND, 0));
  PUSH (harness, 500, 0);
  pull_patch (harness, 0, LIGHT);
  pull_patch (harness, 400, LIGHT);
  gst_harness_teardown (harness);
}
GST_END_TEST

static const int sizes[][2] = { { 1, 1 }, { 333, 7 }, { 5, 401 }, { 200, 150 } };

GST_START_TEST (odd_sizes_and_values_are_survived)
{
  static const float odd[] = { NAN, INFINITY, -G_MAXFLOAT, 1e9f, 1e-30f, 0 };
  g_autoptr (PlugHeader) legs = new_legs ();
  g_autoptr (PlugHeader) header = plug_header_copy (legs);
  GstHarness *harness = gst_harness_new ("plugrender");
  float frame[16];

  plug_header_add_motion (header, 0, PLUG_KIND_SCALE);
  plug_header_add_motion (
      header, plug_header_add_node (header, "\uFFFE\n", PLUG_NONE, NULL), PLUG_KIND_SCALE);
  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "\033[2J", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_seal (header, NULL);
  gst_harness_set_sink_caps (harness,
      gst_caps_new_simple ("video/x-raw", "width", G_TYPE_INT, sizes[__i__][0], "height",
          G_TYPE_INT, sizes[__i__][1], "framerate", GST_TYPE_FRACTION, 10, 1, NULL));
  set_header (harness, header);
  for (guint i = 0; i < G_N_ELEMENTS (odd); i++) {
    for (guint j = 0; j < G_N_ELEMENTS (frame); j++)
      frame[j] = odd[i];
    assert_equals_int (push_frame (harness, 100 * i, frame, G_N_ELEMENTS (frame)), GST_FLOW_OK);

    g_autoptr (GstBuffer) picture = gst_harness_pull (harness);

    assert_equals_int (gst_buffer_get_size (picture), 4 * sizes[__i__][0] * sizes[__i__][1]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_camera_follows_a_skeleton_from_the_front);
  tcase_add_test (tests, a_humanoid_needs_no_names_and_its_controls_are_not_drawn);
  tcase_add_test (tests, labels_are_shaped_and_are_not_markup);
  tcase_add_test (tests, a_headset_and_its_controllers_are_shown_above_the_floor);
  tcase_add_loop_test (tests, a_face_moves_under_each_set_of_names, 0, G_N_ELEMENTS (mouths));
  tcase_add_loop_test (tests, a_face_shows_what_its_values_mean, 0, 2);
  tcase_add_test (tests, a_bar_is_as_long_as_its_value);
  tcase_add_test (tests, gaps_are_dim_and_fillers_are_not);
  tcase_add_test (tests, a_lost_frame_does_not_flicker);
  tcase_add_test (tests, late_pictures_are_not_drawn);
  tcase_add_loop_test (tests, odd_sizes_and_values_are_survived, 0, G_N_ELEMENTS (sizes));
}
