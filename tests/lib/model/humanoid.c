/* Finding the humanoid where a BVH file cannot take the search. tests/pipelines has the rest. */
#include "suite.h"

#include "base/limits.h"
#include "rig/find/find.h"

#include <math.h>

static const float OFFSETS[PLUG_BONE_THUMB][3] = {
  [PLUG_BONE_HIPS] = { 0, 0.95F, 0 },
  [PLUG_BONE_SPINE] = { 0, 0.1F, 0 },
  [PLUG_BONE_CHEST] = { 0, 0.12F, 0 },
  [PLUG_BONE_UPPER_CHEST] = { 0, 0.12F, 0 },
  [PLUG_BONE_NECK] = { 0, 0.16F, 0 },
  [PLUG_BONE_HEAD] = { 0, 0.1F, 0 },
  [PLUG_BONE_UPPER_LEG] = { 0.09F, -0.05F, 0 },
  [PLUG_BONE_LOWER_LEG] = { 0, -0.42F, 0 },
  [PLUG_BONE_FOOT] = { 0, -0.41F, 0 },
  [PLUG_BONE_TOES] = { 0, -0.06F, 0.13F },
  [PLUG_BONE_SHOULDER] = { 0.04F, 0.11F, 0 },
  [PLUG_BONE_UPPER_ARM] = { 0.14F, 0, 0 },
  [PLUG_BONE_LOWER_ARM] = { 0.28F, 0, 0 },
  [PLUG_BONE_HAND] = { 0.26F, 0, 0 },
};

/* Adds a T-pose with no properties, as a character's skeleton is. */
static PlugBoneMap
add_body (PlugHeader *header, gboolean has_names, int root)
{
  PlugBoneMap map = plug_bone_map_empty ();

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int kind = plug_bone_get_kind (bone), parent = plug_bones[bone].parent;
    PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

    if (kind >= PLUG_BONE_THUMB || kind == PLUG_BONE_JAW || kind == PLUG_BONE_EYE)
      continue;
    memcpy (rest.translation, OFFSETS[kind], sizeof rest.translation);
    rest.translation[0] *= bone == kind ? 1 : -1;
    map.nodes[bone] = plug_header_add_node (header, has_names ? plug_bones[bone].name : "",
        parent >= 0 ? map.nodes[parent] : root, &rest);
  }
  return map;
}

static void
assert_found (PlugHeader *header, const PlugClip *motion, const PlugBoneMap *map, PlugFoundBy by)
{
  PlugHumanoid humanoid;

  ck_assert (plug_humanoid_find (header, motion, NULL, &humanoid, NULL));
  ck_assert_int_eq (humanoid.found_by, by);
  for (int bone = 0; bone < PLUG_N_BONES; bone++)
    ck_assert_int_eq (humanoid.map.nodes[bone], map->nodes[bone]);
}

START_TEST (a_body_is_found_at_the_limits_of_a_header)
{
  g_autoptr (PlugHeader) header = plug_header_new ("scene");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;
  int root = PLUG_NONE;

  for (guint i = 0; i < PLUG_MAX_DEPTH - 10; i++)
    root = plug_header_add_node (header, "group", root, &rest);

  PlugBoneMap map = add_body (header, _i, root);
  int first = (int) header->n_nodes;

  /* A bush in which every branch mirrors every other, and has the name of a hand. */
  rest.translation[1] = 0.01F;
  for (int i = 0; header->n_nodes < PLUG_MAX_NODES; i++)
    plug_header_add_node (
        header, i % 2 ? "LeftHand" : "twig", i > 0 ? first + (i - 1) / 8 : 0, &rest);
  assert_found (sealed (header), NULL, &map, _i ? PLUG_FOUND_BY_NAMES : PLUG_FOUND_BY_SHAPE);
}
END_TEST

START_TEST (frames_that_are_not_finite_do_not_hide_it)
{
  g_autoptr (PlugHeader) header = plug_header_new ("body");
  PlugBoneMap map = add_body (header, FALSE, PLUG_NONE);

  for (int node = 0; node < (int) header->n_nodes; node++)
    plug_header_add_motion (header, node, PLUG_KIND_TRANSLATION);
  sealed (header);

  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);

  for (guint i = 0; i < 30; i++)
    plug_clip_add_frame (clip, i, 1, header->defaults);
  for (guint i = 0; i < header->n_values; i++) {
    plug_clip_frame (clip, 3)[i] = NAN;
    plug_clip_frame (clip, 17)[i] = i % 2 ? INFINITY : 3e38F;
  }
  assert_found (header, clip, &map, PLUG_FOUND_BY_SHAPE);
}
END_TEST

START_TEST (a_stated_map_is_believed_but_for_a_broken_limb)
{
  g_autoptr (PlugHeader) header = plug_header_new ("body");
  PlugBoneMap map = add_body (header, TRUE, PLUG_NONE);
  g_autoptr (PlugHeader) stated = plug_header_copy (sealed (header));

  map.nodes[PLUG_BONE_HEAD] = map.nodes[PLUG_BONE_NECK];
  map.nodes[PLUG_BONE_NECK] = map.nodes[PLUG_BONE_LOWER_LEG] = PLUG_NONE;
  plug_bone_map_store (&map, header, stated);
  for (int bone = PLUG_BONE_UPPER_LEG; bone <= PLUG_BONE_TOES; bone++)
    map.nodes[bone] = PLUG_NONE;
  assert_found (sealed (stated), NULL, &map, PLUG_FOUND_STATED);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_set_timeout (tests, 120);
  tcase_add_loop_test (tests, a_body_is_found_at_the_limits_of_a_header, 0, 2);
  tcase_add_test (tests, frames_that_are_not_finite_do_not_hide_it);
  tcase_add_test (tests, a_stated_map_is_believed_but_for_a_broken_limb);
}
