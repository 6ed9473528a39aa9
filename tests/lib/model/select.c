#include "model/select.h"

#include "fixtures.h"
#include "model/difference.h"
#include "model/frame.h"
#include "model/remap.h"

static PlugHeader *
new_figure (void)
{
  PlugHeader *header = plug_header_new (NULL);
  int hips = add_joint (header, "Hips", PLUG_NONE, 1, "tr");
  int neck = add_joint (header, "Neck", hips, 0.5f, "");
  int head = add_joint (header, "Head", neck, 0.25f, "r");

  add_joint (header, "Head_End", head, 0.2f, "");
  add_joint (header, "Épée", hips, 0, "r");
  add_joint (header, "Épée", PLUG_NONE, 0, "t");
  plug_header_add_value (header, "smile", PLUG_KIND_SCALAR, head, 0);
  plug_header_add_value (header, "brow", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "browInner", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_set (header, "eyebrows", "coarse", (const char *[]){ "brow", NULL });
  plug_header_add_set (header, "eyebrows", "fine", (const char *[]){ "browInner", NULL });
  return sealed (header);
}

static PlugSelection *
select_from (PlugHeader *header, const char *globs, const char *choices)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugMatch) match = plug_match_parse (header, globs, choices, TRUE, &error);

  ck_assert_msg (match != NULL, "%s", error != NULL ? error->message : "");
  return plug_selection_new (match, NULL);
}

static const struct {
  const char *globs;
  const char *choices;
  guint n_nodes;
  const char *properties;
} picks[] = {
  { "hips", NULL, 1, "Hips.translation Hips.rotation" },
  { " BROW* ,, ", NULL, 0, "brow browInner" },
  { "brow*", "Eyebrows = fine", 0, "browInner" },
  { "Hips,H?ad", NULL, 3, "Hips.translation Hips.rotation Head.rotation Head.smile" },
  { "Head", NULL, 2, "Head.rotation Head.smile Head.translation" },
  { "hips/*/head", NULL, 2, "Head.rotation Head.smile Head.translation" },
  { "/Hips/Neck", NULL, 1, "Neck.translation Neck.rotation" },
  { "Head.rotation", NULL, 1, "Head.rotation" },
  { "smile", NULL, 1, "Head.smile" },
  { "E\u0301PÉE#2", NULL, 1, "Épée#2.translation" },
};

START_TEST (globs_pick_by_name)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (PlugSelection) selection = select_from (header, picks[_i].globs, picks[_i].choices);

  assert_properties (plug_selection_get_header (selection), picks[_i].properties);
  ck_assert_uint_eq (plug_selection_get_header (selection)->n_nodes, picks[_i].n_nodes);
}
END_TEST

static const char *const misses[][3] = {
  { "Head,Tail", NULL, "\"Tail\" matches no node or property; the stream has Hips, Neck" },
  { "rotation", NULL, "matches no" },
  { "Neck/Head", NULL, "matches no" },
  { NULL, "eyebrows=bushy", "offers eyebrows=coarse, eyebrows=fine" },
  { NULL, "eyebrows", "cannot choose \"eyebrows\"" },
};

START_TEST (a_miss_is_an_error)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (GError) error = NULL;

  ck_assert_ptr_null (plug_match_parse (header, misses[_i][0], misses[_i][1], TRUE, &error));
  assert_error (error, PLUG_ERROR_NOT_FOUND, misses[_i][2]);
}
END_TEST

START_TEST (a_group_has_one_choice)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (PlugSelection) repeated = select_from (header, "brow*", "eyebrows=fine,EYEBROWS=fine");
  g_autoptr (GError) error = NULL;

  assert_properties (plug_selection_get_header (repeated), "browInner");
  ck_assert_ptr_null (
      plug_match_parse (header, NULL, "eyebrows=fine,eyebrows=coarse", TRUE, &error));
  assert_error (error, PLUG_ERROR_INVALID, "are alternatives");
}
END_TEST

START_TEST (choosing_settles_a_group_and_keeps_every_other_bit)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (PlugSelection) everything = select_from (header, "*", NULL);
  g_autoptr (PlugSelection) selection = select_from (header, NULL, "eyebrows=coarse");
  g_autofree float *frame = new_frame (header);
  g_autofree float *out = new_frame (header);

  ck_assert (plug_header_equal (plug_selection_get_header (everything), header));
  ck_assert (!plug_header_check_groups (header, NULL));
  ck_assert (plug_header_check_groups (plug_selection_get_header (selection), NULL));
  for (guint i = 0; i < header->n_values; i++)
    frame[i] = i == 4 ? NAN : 0.1f * (float) i;
  plug_selection_apply (selection, frame, out);
  ck_assert_uint_eq (plug_selection_get_header (selection)->n_values, header->n_values - 1);
  ck_assert_mem_eq (out, frame, (header->n_values - 1) * sizeof (float));
}
END_TEST

START_TEST (namesakes_that_are_both_kept_keep_their_name)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (PlugSelection) selection = select_from (header, "é*", NULL);

  ck_assert_str_eq (plug_selection_get_header (selection)->nodes[1].name, "Épée");
}
END_TEST

START_TEST (a_fixed_joint_folds_into_the_rest_pose)
{
  g_autoptr (PlugHeader) header = new_figure ();
  g_autoptr (PlugSelection) selection = select_from (header, "Hips,Head", NULL);
  const PlugNode *head = &plug_selection_get_header (selection)->nodes[1];

  ck_assert_int_eq (head->parent, 0);
  ck_assert_float_eq (head->rest.translation[1], 0.75);
}
END_TEST

static float
random_float (GRand *random, double low, double high)
{
  return (float) g_rand_double_range (random, low, high);
}

static PlugTransform
random_transform (GRand *random, gboolean stretched)
{
  PlugTransform transform;
  float scale = random_float (random, 0.7, 1.4) * (g_rand_int_range (random, 0, 8) == 0 ? -1 : 1);

  for (guint i = 0; i < 3; i++) {
    transform.translation[i] = random_float (random, -1, 1);
    transform.scale[i] = stretched ? scale * random_float (random, 0.7, 1.4) : scale;
  }
  for (guint i = 0; i < 4; i++)
    transform.rotation[i] = random_float (random, -1, 1);
  return transform;
}

static PlugHeader *
new_random_scene (GRand *random, gboolean stretched)
{
  static const char *const moves[] = { "", "", "", "r", "r", "t", "s", "tr", "trs", "a", "p",
    "trap" };
  PlugHeader *header = plug_header_new (NULL);

  for (int i = 0; i < 7; i++) {
    add_joint (header, "node", g_rand_int_range (random, MAX (i - 2, -1), i), 0,
        moves[g_rand_int_range (random, 0, G_N_ELEMENTS (moves))]);
    if (g_rand_int_range (random, 0, 3) > 0)
      header->nodes[i].rest = random_transform (random, stretched && g_rand_boolean (random));
  }
  return sealed (header);
}

static void
fill_randomly (const PlugHeader *header, float *frame, GRand *random, gboolean stretched)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    const PlugNode *node = &header->nodes[i];
    PlugTransform local = random_transform (random, stretched);

    plug_frame_set_local (header, frame, (int) i, &local);
    if (node->active != PLUG_NONE)
      frame[header->properties[node->active].offset] = (float) g_rand_boolean (random);
    if (node->moving_parent != PLUG_NONE)
      frame[header->properties[node->moving_parent].offset] =
          (float) g_rand_int_range (random, -1, (int) header->n_nodes);
  }
}

static gboolean
is_visible (const PlugPose *pose, const float *frame, int node)
{
  while (node != PLUG_NONE && plug_frame_is_active (pose->header, frame, node))
    node = pose->parents[node];
  return node == PLUG_NONE;
}

/* Nodes that are their own ancestors have no place in the world to keep. */
static gboolean
has_cycle (const PlugPose *pose, const float *frame)
{
  for (int i = 0; i < (int) pose->header->n_nodes; i++) {
    if (pose->parents[i] != plug_frame_get_parent (pose->header, frame, i))
      return TRUE;
  }
  return FALSE;
}

/* Odd rounds have uneven scales, under which only origins can be kept. */
START_TEST (kept_nodes_stay_where_they_were)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (guint round = 0; round < 3000; round++) {
    gboolean stretched = round % 2;
    g_autoptr (PlugHeader) header = new_random_scene (random, stretched);
    g_autoptr (PlugMatch) match = plug_match_new (header, FALSE);

    for (guint i = 0; i < header->n_nodes; i++) {
      if (g_rand_boolean (random))
        plug_match_add_glob (match, header->nodes[i].label);
    }

    g_autoptr (PlugSelection) selection = plug_selection_new (match, NULL);
    PlugHeader *kept = plug_selection_get_header (selection);
    g_autoptr (PlugRemap) remap = plug_remap_new (header, kept);
    g_autoptr (PlugPose) before = plug_pose_new (header);
    g_autoptr (PlugPose) after = plug_pose_new (kept);
    g_autofree float *frame = new_frame (header);
    g_autofree float *out = new_frame (kept);

    fill_randomly (header, frame, random, stretched);
    plug_selection_apply (selection, frame, out);
    plug_pose_update (before, frame);
    plug_pose_update (after, out);
    for (int i = 0; i < (int) kept->n_nodes && !has_cycle (before, frame); i++) {
      int source = remap->source_nodes[i];
      double error = stretched
          ? plug_vec_length (
                plug_vec_subtract (before->world[source].origin, after->world[i].origin))
          : plug_node_distance (before->header, &before->world[source], &after->world[i]);

      ck_assert_msg (error < 1e-5, "round %u: node %d is off by %g", round, source, error);
      ck_assert_int_eq (is_visible (before, frame, source), is_visible (after, out, i));
    }
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, globs_pick_by_name, 0, G_N_ELEMENTS (picks));
  tcase_add_loop_test (tests, a_miss_is_an_error, 0, G_N_ELEMENTS (misses));
  tcase_add_test (tests, a_group_has_one_choice);
  tcase_add_test (tests, choosing_settles_a_group_and_keeps_every_other_bit);
  tcase_add_test (tests, namesakes_that_are_both_kept_keep_their_name);
  tcase_add_test (tests, a_fixed_joint_folds_into_the_rest_pose);
  tcase_add_test (tests, kept_nodes_stay_where_they_were);
}
