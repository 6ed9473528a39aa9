#include "base/limits.h"
#include "fixtures.h"

#include <math.h>

static void
assert_refused (PlugHeader *unsealed, PlugError code, const char *words)
{
  g_autoptr (PlugHeader) header = unsealed;
  g_autoptr (GError) error = NULL;

  ck_assert (!plug_header_seal (header, &error));
  assert_error (error, code, words);
}

static PlugHeader *
new_chain (guint n_nodes, gboolean linked)
{
  PlugHeader *header = plug_header_new ("chain");

  for (int i = 0; i < (int) n_nodes; i++)
    plug_header_add_node (header, "link", linked ? i - 1 : PLUG_NONE, NULL);
  return header;
}

static void
add_eyebrow_sets (PlugHeader *header)
{
  plug_header_add_set (header, "eyebrows", "coarse", (const char *[]){ "brow", NULL });
  plug_header_add_set (header, "eyebrows", "fine", (const char *[]){ "inner", "outer", NULL });
}

/* It uses every field that is stored. */
static PlugHeader *
new_full_header (void)
{
  PlugHeader *header = plug_header_new ("Zoë");
  PlugTransform rest = { { 1, -0.f, 3 }, { 0, 0.6f, 0, 0.8f }, { 2, 2, -2 } };

  plug_header_set_rate (header, 60000, 2002);
  header->player_id = 300;
  header->bound = (PlugBound){ 0.001, 0.0001 };
  header->codec_setup = g_bytes_new ("\0\1", 2);
  plug_header_set_metadata (header, "unit", "0.01");
  plug_header_add_node (header, "Hand", 1, &rest);
  add_joint (header, "Arm", PLUG_NONE, 0, "tra");
  header->nodes[0].id = "guid";
  plug_header_add_motion (header, 0, PLUG_KIND_ROTATION);
  g_strlcpy (header->properties[3].axes, "zx", 3);
  plug_header_add_value (header, "inner", PLUG_KIND_SCALAR, PLUG_NONE, 0.25f);
  add_eyebrow_sets (header);
  return sealed (header);
}

START_TEST (sealing_lays_out_a_frame)
{
  g_autoptr (PlugHeader) header = new_full_header ();
  const float defaults[] = { 0, 0, 0, 0, 0, 0, 1, 1, 0, 0.6f, 0, 0.8f, 0.25f };
  g_autofree char *path = plug_header_dup_node_path (header, 0);

  assert_properties (header, "Arm.translation Arm.rotation Arm.active Hand.rotation inner");
  ck_assert_uint_eq (header->n_values, G_N_ELEMENTS (defaults));
  ck_assert_mem_eq (header->defaults, defaults, sizeof defaults);
  ck_assert_uint_eq (header->properties[3].offset, 8);
  ck_assert_int_eq (header->nodes[0].rotation, 3);
  ck_assert_int_eq (header->nodes[0].translation, PLUG_NONE);
  ck_assert_int_eq (header->nodes[1].active, 2);
  ck_assert_uint_eq (header->order[0], 1);
  ck_assert_str_eq (path, "Arm/Hand");
  ck_assert_uint_eq (plug_header_frame_duration (header), 33366666);
}
END_TEST

START_TEST (labels_are_unique)
{
  static const char *const names[] = { "Cube", "Cube#2", "Cube", "Cube#3", "", "", "", "a\xff" };
  static const char *const labels[] = { "Cube", "Cube#2", "Cube#3", "Cube#3#2", "guid", "node",
    "node#2", "a\uFFFD" };
  g_autoptr (PlugHeader) header = plug_header_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    plug_header_add_node (header, names[i], PLUG_NONE, NULL);
  header->nodes[4].id = "guid";
  for (int node = PLUG_NONE; node < 1; node++) {
    plug_header_add_value (header, "jaw", PLUG_KIND_SCALAR, node, 0);
    plug_header_add_value (header, "jaw", PLUG_KIND_DISCRETE, node, 0);
  }
  sealed (header);
  for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
    ck_assert_str_eq (header->nodes[i].label, labels[i]);
  assert_properties (header, "jaw jaw#2 Cube.jaw Cube.jaw#2");
}
END_TEST

START_TEST (faults_are_named)
{
  PlugHeader *header = new_chain (3, TRUE);

  header->nodes[0].parent = 2;
  assert_refused (header, PLUG_ERROR_INVALID, "its own ancestor");

  header = new_chain (1, TRUE);
  header->nodes[0].parent = 1;
  assert_refused (header, PLUG_ERROR_INVALID, "parent of the node \"link\" does not exist");

  header = new_chain (1, TRUE);
  plug_header_add_motion (header, 0, PLUG_KIND_SCALE);
  plug_header_add_motion (header, 0, PLUG_KIND_SCALE);
  assert_refused (header, PLUG_ERROR_INVALID, "\"scale\" twice");

  header = new_chain (0, TRUE);
  plug_header_add_motion (header, PLUG_NONE, PLUG_KIND_ROTATION);
  assert_refused (header, PLUG_ERROR_INVALID, "does not exist");

  header = new_chain (1, TRUE);
  plug_header_add_motion (header, 0, PLUG_KIND_ROTATION);
  g_strlcpy (header->properties[0].axes, "xx", 3);
  assert_refused (header, PLUG_ERROR_INVALID, "impossible axes");

  header = new_chain (0, TRUE);
  plug_header_set_rate (header, 30, 0);
  assert_refused (header, PLUG_ERROR_INVALID, "not a frame rate");

  header = new_chain (0, TRUE);
  header->bound.distance = NAN;
  assert_refused (header, PLUG_ERROR_INVALID, "error bound");
}
END_TEST

START_TEST (limits_are_exact)
{
  g_autofree char *long_name = g_strnfill (PLUG_MAX_NAME_SIZE + 1, 'n');
  PlugHeader *wide = new_chain (PLUG_MAX_NODES, FALSE);

  plug_header_unref (sealed (new_chain (PLUG_MAX_DEPTH, TRUE)));
  assert_refused (new_chain (PLUG_MAX_DEPTH + 1, TRUE), PLUG_ERROR_LIMIT, "4,096");
  plug_header_unref (sealed (plug_header_new (long_name + 1)));
  assert_refused (plug_header_new (long_name), PLUG_ERROR_LIMIT, "1 KiB");
  assert_refused (new_chain (PLUG_MAX_NODES + 1, FALSE), PLUG_ERROR_LIMIT, "100,000");

  for (int i = 0; i < PLUG_MAX_NODES; i++) {
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++)
      plug_header_add_motion (wide, i, kind);
  }
  ck_assert_uint_eq (sealed (wide)->n_values, PLUG_MAX_VALUES);

  PlugHeader *wider = plug_header_copy (wide);

  plug_header_add_value (wider, "one more", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  assert_refused (wider, PLUG_ERROR_LIMIT, "1,000,000");
  plug_header_unref (wide);
}
END_TEST

START_TEST (bytes_give_back_everything)
{
  g_autoptr (PlugHeader) original = new_full_header ();
  gsize size;
  const void *data = g_bytes_get_data (plug_header_get_bytes (original), &size);
  g_autoptr (PlugHeader) header = plug_header_from_bytes (data, size, NULL);
  g_autoptr (PlugHeader) copy = sealed (plug_header_copy (original));

  ck_assert_str_eq (header->name, "Zoë");
  ck_assert (header->player_id == 300 && header->rate_n == 30000 && header->rate_d == 1001);
  ck_assert (header->bound.tolerance == 0.001 && header->bound.distance == 0.0001);
  ck_assert (g_bytes_equal (header->codec_setup, original->codec_setup));
  ck_assert_str_eq (plug_header_get_metadata (header, "unit"), "0.01");
  ck_assert_str_eq (header->nodes[0].id, "guid");
  ck_assert (header->nodes[0].parent == 1 && header->nodes[1].parent == PLUG_NONE);
  ck_assert_mem_eq (&header->nodes[0].rest, &original->nodes[0].rest, sizeof (PlugTransform));
  ck_assert_str_eq (header->properties[3].axes, "zx");
  ck_assert_mem_eq (header->defaults, original->defaults, original->n_values * sizeof (float));
  ck_assert_str_eq (header->sets[1].group, "eyebrows");
  ck_assert_str_eq (header->sets[1].properties[1], "outer");
  ck_assert (plug_header_equal (header, original) && plug_header_equal (copy, original));
}
END_TEST

START_TEST (bytes_are_those_of_the_proto_file)
{
  /* Name "a", rate 30, a root "n" and its rotation, then metadata in order of key. */
  static const char expected[] =
      "\x0a\x01\x61\x18\x1e\x2a\x05\x0a\x01n\x10\x00\x32\x04\x08\x03\x18\x00"
      "\x42\x06\x0a\x01x\x12\x01\x31\x42\x06\x0a\x01y\x12\x01\x32";
  g_autoptr (PlugHeader) header = plug_header_new ("a");
  g_autoptr (GBytes) bytes = g_bytes_new_static (expected, sizeof expected - 1);

  plug_header_set_rate (header, 30, 1);
  add_joint (header, "n", PLUG_NONE, 0, "r");
  plug_header_set_metadata (header, "y", "2");
  plug_header_set_metadata (header, "x", "1");
  ck_assert (g_bytes_equal (plug_header_get_bytes (sealed (header)), bytes));
}
END_TEST

static void
assert_error_or_sound_header (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugHeader) header = plug_header_from_bytes (data, size, &error);

  ck_assert ((header == NULL) == (error != NULL));
  if (header == NULL)
    return;
  data = g_bytes_get_data (header->bytes, &size);

  g_autoptr (PlugHeader) again = plug_header_from_bytes (data, size, NULL);

  ck_assert (again != NULL && plug_header_equal (header, again));
}

START_TEST (damaged_bytes_give_an_error_or_a_sound_header)
{
  g_autoptr (PlugHeader) original = new_full_header ();
  gsize size;
  g_autofree guint8 *data = g_bytes_unref_to_data (g_bytes_ref (original->bytes), &size);

  for (gsize at = 0; at < size; at++) {
    assert_error_or_sound_header (data, at);
    for (guint bit = 1; bit < 256; bit *= 2) {
      data[at] ^= bit;
      assert_error_or_sound_header (data, size);
      data[at] ^= bit;
    }
  }
}
END_TEST

START_TEST (bytes_with_too_many_nodes_are_refused)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i <= PLUG_MAX_NODES; i++)
    g_byte_array_append (bytes, (const guint8 *) "\x2a\x00", 2);
  ck_assert_ptr_null (plug_header_from_bytes (bytes->data, bytes->len, &error));
  assert_error (error, PLUG_ERROR_LIMIT, "100,000");
}
END_TEST

START_TEST (a_stream_drives_one_set_of_a_group)
{
  g_autoptr (PlugHeader) one = new_full_header ();
  g_autoptr (PlugHeader) both = plug_header_copy (one);
  g_autoptr (GError) error = NULL;

  ck_assert (plug_header_check_groups (one, NULL));
  plug_header_add_value (both, "brow", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  ck_assert (!plug_header_check_groups (sealed (both), &error));
  assert_error (error, PLUG_ERROR_UNSUPPORTED, "eyebrows=fine");
}
END_TEST

START_TEST (a_property_that_both_sets_have_drives_neither)
{
  g_autoptr (PlugHeader) header = plug_header_new (NULL);

  plug_header_add_set (header, "mouth", "coarse", (const char *[]){ "jaw", "smile", NULL });
  plug_header_add_set (header, "mouth", "fine", (const char *[]){ "jaw", "left", "right", NULL });
  plug_header_add_value (header, "jaw", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "left", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  ck_assert (plug_header_check_groups (sealed (header), NULL));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, sealing_lays_out_a_frame);
  tcase_add_test (tests, labels_are_unique);
  tcase_add_test (tests, faults_are_named);
  tcase_add_test (tests, limits_are_exact);
  tcase_add_test (tests, bytes_give_back_everything);
  tcase_add_test (tests, bytes_are_those_of_the_proto_file);
  tcase_add_test (tests, damaged_bytes_give_an_error_or_a_sound_header);
  tcase_add_test (tests, bytes_with_too_many_nodes_are_refused);
  tcase_add_test (tests, a_stream_drives_one_set_of_a_group);
  tcase_add_test (tests, a_property_that_both_sets_have_drives_neither);
}
