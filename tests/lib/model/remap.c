#include "model/remap.h"

#include "fixtures.h"
#include "model/difference.h"

static PlugHeader *
new_earlier (void)
{
  PlugHeader *header = plug_header_new ("earlier");

  add_joint (header, "Table", PLUG_NONE, 1, "");
  add_joint (header, "Cup", 0, 0.5f, "t");
  add_joint (header, "Ghost", PLUG_NONE, 0, "a");
  plug_header_add_value (header, "jaw", PLUG_KIND_SCALAR, PLUG_NONE, 0.5f);
  plug_header_set_metadata (header, "shared", "earlier");
  header->bound = (PlugBound){ 1, 2 };
  return sealed (header);
}

/* The table is higher, the cup is in a new hand, and the ghost and the jaw are gone. */
static PlugHeader *
new_later (void)
{
  PlugHeader *header = plug_header_new ("later");

  add_joint (header, "Cup", 1, 0.5f, "t");
  add_joint (header, "Hand", PLUG_NONE, 4, "ra");
  add_joint (header, "Table", PLUG_NONE, 2, "");
  plug_header_add_value (header, "brow", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_set_metadata (header, "shared", "later");
  plug_header_set_metadata (header, "new", "later");
  plug_header_set_rate (header, 60, 1);
  header->bound = (PlugBound){ 2, 1 };
  return sealed (header);
}

static float *
remap_frame (PlugHeader *from, PlugHeader *to, const float *frame)
{
  g_autoptr (PlugRemap) remap = plug_remap_new (from, to);
  float *out = new_frame (to);

  plug_remap_apply (remap, frame, out);
  return out;
}

START_TEST (a_union_extends_the_earlier_header)
{
  g_autoptr (PlugHeader) earlier = new_earlier ();
  g_autoptr (PlugHeader) later = new_later ();
  g_autoptr (PlugHeader) all = plug_header_union (earlier, later, NULL);
  g_autoptr (PlugHeader) again = plug_header_union (all, later, NULL);

  assert_properties (all,
      "Cup.translation Ghost.active jaw Cup.parent Table.translation Hand.rotation Hand.active "
      "brow");
  ck_assert_str_eq (all->name, "earlier");
  ck_assert_str_eq (plug_header_get_metadata (all, "shared"), "earlier");
  ck_assert_str_eq (plug_header_get_metadata (all, "new"), "later");
  ck_assert (all->bound.tolerance == 2 && all->bound.distance == 2 && all->rate_n == 60);
  ck_assert (plug_header_equal (all, again));
}
END_TEST

START_TEST (frames_keep_their_meaning_in_a_union)
{
  g_autoptr (PlugHeader) earlier = new_earlier ();
  g_autoptr (PlugHeader) later = new_later ();
  g_autoptr (PlugHeader) all = plug_header_union (earlier, later, NULL);
  g_autoptr (PlugPose) pose = plug_pose_new (all);
  g_autofree float *first = remap_frame (earlier, all, (float[]){ 0, 0.25f, 0, 1, 0.75f });
  g_autofree float *second = remap_frame (later, all, (float[]){ 0, 0.125f, 0, 0, 0, 0, 1, 1, 9 });

  plug_pose_update (pose, first);
  ck_assert (pose->world[0].origin.y == 1 && pose->world[1].origin.y == 1.25);
  ck_assert_float_eq (*values_of (all, first, "jaw"), 0.75);
  ck_assert_float_eq (*values_of (all, first, "Hand.active"), 0);

  plug_pose_update (pose, second);
  ck_assert (pose->world[0].origin.y == 2 && pose->world[1].origin.y == 4.125);
  ck_assert_float_eq (*values_of (all, second, "jaw"), 0.5);
  ck_assert_float_eq (*values_of (all, second, "brow"), 9);
  ck_assert_float_eq (*values_of (all, second, "Ghost.active"), 0);
  ck_assert_float_eq (*values_of (all, second, "Hand.active"), 1);
}
END_TEST

START_TEST (an_id_outranks_a_name)
{
  g_autoptr (PlugHeader) from = plug_header_new (NULL);
  g_autoptr (PlugHeader) to = plug_header_new (NULL);

  for (guint i = 0; i < 2; i++) {
    add_joint (from, "Cube", PLUG_NONE, 0, "t");
    add_joint (to, i == 0 ? "Renamed" : "Cube", PLUG_NONE, 0, "t");
  }
  from->nodes[0].id = to->nodes[1].id = "one";
  from->nodes[1].id = to->nodes[0].id = "two";

  g_autofree float *out = remap_frame (sealed (from), sealed (to), (float[]){ 1, 1, 1, 2, 2, 2 });

  ck_assert (out[0] == 2 && out[3] == 1);
}
END_TEST

START_TEST (a_parent_and_child_can_swap)
{
  g_autoptr (PlugHeader) earlier = plug_header_new (NULL);
  g_autoptr (PlugHeader) later = plug_header_new (NULL);

  add_joint (earlier, "B", add_joint (earlier, "A", PLUG_NONE, 1, ""), 2, "");
  add_joint (later, "A", add_joint (later, "B", PLUG_NONE, 2, ""), 1, "");

  g_autoptr (PlugHeader) all = plug_header_union (sealed (earlier), sealed (later), NULL);
  g_autoptr (PlugPose) pose = plug_pose_new (all);
  g_autofree float *frame = remap_frame (later, all, later->defaults);

  plug_pose_update (pose, frame);
  ck_assert (pose->world[0].origin.y == 3 && pose->world[1].origin.y == 2);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_union_extends_the_earlier_header);
  tcase_add_test (tests, frames_keep_their_meaning_in_a_union);
  tcase_add_test (tests, an_id_outranks_a_name);
  tcase_add_test (tests, a_parent_and_child_can_swap);
}
