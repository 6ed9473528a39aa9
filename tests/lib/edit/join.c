#include "edit/join.h"

#include "../suite.h"
#include "model/origin.h"
#include "rig/bone-map.h"
#include "rig/face.h"

/* Takes both. */
static PlugJoin *
join_two (PlugHeader *a, PlugHeader *b)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_header_unref);

  g_ptr_array_add (parts, sealed (a));
  g_ptr_array_add (parts, sealed (b));
  return plug_join_new (parts, NULL);
}

static PlugHeader *
make_body (void)
{
  PlugHeader *body = plug_header_new ("body");
  int hips = plug_header_add_node (body, "Hips", PLUG_NONE, NULL);

  plug_header_add_motion (body, hips, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (
      body, plug_header_add_node (body, "Head", hips, NULL), PLUG_KIND_ROTATION);
  plug_header_add_value (body, "speed", PLUG_KIND_SCALAR, PLUG_NONE, 3);
  plug_header_set_metadata (body, "humanoid/head", "Head");
  plug_header_set_rate (body, 30, 1);
  body->bound = (PlugBound){ 0.001, 0.002 };
  return body;
}

START_TEST (a_face_keeps_its_meaning)
{
  PlugHeader *face = plug_header_new ("face");

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    plug_header_add_value (face, plug_face_names[i], PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_metadata (face, PLUG_FACE_WEIGHTS, PLUG_FACE_PERCENT);
  plug_header_set_rate (face, 60, 1);
  face->bound = (PlugBound){ 0.005, 0 };

  g_autoptr (PlugJoin) join = join_two (face, make_body ());
  const PlugHeader *header = join->header;
  float frame[PLUG_FACE_N_VALUES + 8] = { [0] = 50, [PLUG_FACE_N_WEIGHTS] = 0.25f, [68] = 3 };

  plug_join_finish_frame (join, frame);
  ck_assert_float_eq (frame[0] / plug_face_full_weight (header, 0), 0.5f);
  ck_assert_float_eq (frame[PLUG_FACE_N_WEIGHTS], 0.25f);
  ck_assert_float_eq (frame[68] / plug_face_full_weight (header, 63), 3);
  ck_assert (plug_face_map (header).has_app_headings);
  ck_assert_str_eq (header->name, "body");
  ck_assert_uint_eq (header->rate_n, 60);
  ck_assert (header->bound.tolerance == 0.005 && header->bound.distance == 0.002);
}
END_TEST

START_TEST (metadata_follows_names_that_clash)
{
  PlugHeader *other = plug_header_new ("other");
  int hips = plug_header_add_node (other, "Hips", PLUG_NONE, NULL);
  int head = plug_header_add_node (other, "Head", hips, NULL);
  PlugBoneMap map;

  plug_header_add_value (other, "parent", PLUG_KIND_DISCRETE, head, (float) hips);
  plug_header_add_value (other, "speed", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_origin (other, "speed", 1000);
  plug_header_set_metadata (other, "look-at", "Head");
  plug_header_set_metadata (other, "humanoid/neck", "Head");

  g_autoptr (PlugJoin) join = join_two (make_body (), other);
  g_autofree double *origins = plug_header_dup_origins (join->header);
  float frame[10] = { 0 };

  plug_join_finish_frame (join, frame);
  ck_assert_str_eq (join->header->nodes[(int) frame[8]].label, "Hips#2");
  ck_assert_float_eq (join->header->defaults[8], frame[8]);
  ck_assert (origins[7] == 0 && origins[9] == 1000);
  ck_assert_str_eq (plug_header_get_metadata (join->header, "look-at"), "Head#2");
  ck_assert (plug_bone_map_load (join->header, &map));
  ck_assert_int_eq (map.nodes[PLUG_BONE_HEAD], 1);
  ck_assert (!plug_bone_map_has (&map, PLUG_BONE_NECK));
}
END_TEST

static PlugHeader *
make_face (guint n_nodes)
{
  PlugHeader *header = plug_header_new ("vmc");

  for (guint i = 0; i < n_nodes; i++)
    plug_header_add_motion (
        header, plug_header_add_node (header, "Bone", PLUG_NONE, NULL), PLUG_KIND_ROTATION);
  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return header;
}

START_TEST (the_arkit_values_of_a_body_give_way_to_a_face)
{
  g_autoptr (PlugJoin) join = join_two (make_face (20), make_face (0));

  ck_assert_str_eq (join->header->properties[20].label, "JawOpen (body)");
  ck_assert_int_eq (plug_face_map (join->header).shapes[plug_face_find ("jawOpen")], 21);
  ck_assert_ptr_null (join_two (make_face (2), make_face (0)));
  ck_assert_ptr_null (join_two (make_face (20), make_face (19)));
}
END_TEST

static PlugHeader *
add_values (PlugHeader *header, const char *const *names)
{
  for (; *names != NULL; names++)
    plug_header_add_value (header, *names, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return header;
}

START_TEST (the_expressions_of_a_body_give_way_to_the_same_in_a_face)
{
  PlugHeader *body = add_values (make_face (20), (const char *[]){ "A", "Joy", "Blush", NULL });
  PlugHeader *face = add_values (plug_header_new ("face"), (const char *[]){ "aa", "Blush", NULL });
  const char *expected[][4] = {
    { "JawOpen", "A (body)", "Joy", "Blush (body)" },
    { "JawOpen", "A", "Joy", "Blush" }, /* a table with a column or two of such names */
  };

  if (_i == 0)
    plug_header_set_metadata (face, PLUG_FACE_NAMING, PLUG_FACE_NAMING_VMC);

  g_autoptr (PlugJoin) join = join_two (body, face);

  for (guint i = 0; i < 4; i++)
    ck_assert_str_eq (join->header->properties[20 + i].label, expected[_i][i]);
  ck_assert_int_eq (join->lead_yields_face, _i == 0);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_arkit_values_of_a_body_give_way_to_a_face);
  tcase_add_loop_test (tests, the_expressions_of_a_body_give_way_to_the_same_in_a_face, 0, 2);
  tcase_add_test (tests, a_face_keeps_its_meaning);
  tcase_add_test (tests, metadata_follows_names_that_clash);
}
