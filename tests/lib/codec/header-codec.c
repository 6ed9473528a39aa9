/* Any bytes come back from the header codec, usual headers shrink, and damage is refused. */
#include "codec/header/header-codec.h"
#include "../suite.h"
#include "codec/header/dictionary.h"
#include "codec/header/face-names.h"
#include "codec/header/transcript.h"
#include "model/header.h"
#include "plm/fields.h"
#include "plm/messages.h"

#include <fenv.h>

enum {
  STREAM_HEADER = 4,
  STREAM_HEADER_MODELLED = 14
};

static gsize
round_trip (PlugCursor header)
{
  g_autoptr (GBytes) plain = plug_cursor_dup_bytes (header);
  g_autoptr (GBytes) coded = plug_header_codec_encode (header);

  ck_assert_ptr_nonnull (coded);

  g_autoptr (GBytes) back = plug_header_codec_decode (plug_cursor_from_bytes (coded), NULL);

  ck_assert (back != NULL && g_bytes_equal (back, plain));
  return g_bytes_get_size (coded);
}

static PlugCursor
bytes_of (const PlugHeader *header)
{
  return plug_cursor_from_bytes (plug_header_get_bytes (header));
}

/* A chain of bones on the left and, with 2 @n_sides, its mirror image. Offsets are in inches. */
static PlugHeader *
make_skeleton (guint n_sides, guint n_bones)
{
  PlugHeader *header = plug_header_new ("walk");

  for (guint side = 0; side < n_sides; side++) {
    GRand *rand = g_rand_new_with_seed (1);
    int node = PLUG_NONE;

    for (guint i = 0; i < n_bones; i++) {
      g_autofree char *name = g_strdup_printf ("%sBone%u", side == 0 ? "Left" : "Right", i);
      PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

      for (guint axis = 0; axis < 3; axis++)
        rest.translation[axis] = (float) (g_rand_int_range (rand, 1, 9999) / 1000.0 * 0.0254);
      rest.translation[0] *= side == 0 ? 1 : -1;
      node = plug_header_add_node (header, name, node, &rest);
      plug_header_add_motion (header, node, PLUG_KIND_ROTATION);
    }
    g_rand_free (rand);
  }
  plug_header_set_metadata (header, "unit", "0.0254");
  ck_assert (plug_header_seal (header, NULL));
  return header;
}

START_TEST (any_bytes_come_back)
{
  g_autoptr (PlugHeader) header = make_skeleton (2, 3);
  PlugCursor whole = bytes_of (header);
  gsize size = plug_cursor_left (&whole);
  GRand *rand = g_rand_new_with_seed (2);

  for (gsize at = 0; at < size; at++) {
    g_autofree guint8 *changed = g_memdup2 (whole.at, size);

    round_trip (plug_cursor (whole.at, at));
    changed[at] = (guint8) g_rand_int (rand);
    round_trip (plug_cursor (changed, size));
    memset (changed + at, at % 2 == 0 ? 0xff : 0, MIN (4, size - at));
    round_trip (plug_cursor (changed, size));
  }
  g_rand_free (rand);
}
END_TEST

START_TEST (a_face_is_tiny)
{
  g_autoptr (PlugHeader) header = plug_header_new ("take");

  for (const char *const *name = plug_frozen_face_names; *name != NULL; name++)
    plug_header_add_value (header, *name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  ck_assert (plug_header_seal (header, NULL));
  ck_assert_uint_lt (round_trip (bytes_of (header)), 25);
}
END_TEST

START_TEST (offsets_are_decimals_and_twins_are_cheap)
{
  g_autoptr (PlugHeader) left = make_skeleton (1, 30);
  g_autoptr (PlugHeader) both = make_skeleton (2, 30);
  gsize size = round_trip (bytes_of (left));

  /* The floats alone have 12 bytes for each bone. */
  ck_assert_uint_lt (size, 30 * 9);
  ck_assert_uint_lt (round_trip (bytes_of (both)), size * 4 / 3);
}
END_TEST

/* A rest pose that is off by one bit would put the guides of every joint below it out of step. */
START_TEST (the_rounding_mode_makes_no_difference)
{
  g_autoptr (PlugHeader) header = make_skeleton (2, 30);
  g_autoptr (GBytes) usual = plug_header_codec_encode (bytes_of (header));

  fesetround (FE_TOWARDZERO);

  g_autoptr (GBytes) coded = plug_header_codec_encode (bytes_of (header));
  g_autoptr (GBytes) back = plug_header_codec_decode (plug_cursor_from_bytes (usual), NULL);
  int mode = fegetround ();

  fesetround (FE_TONEAREST);
  ck_assert_int_eq (mode, FE_TOWARDZERO);
  ck_assert (g_bytes_equal (coded, usual));
  ck_assert (g_bytes_equal (back, plug_header_get_bytes (header)));
}
END_TEST

START_TEST (the_dictionary_is_as_specified)
{
  g_autoptr (GString) text = plug_header_dictionary_new ();
  g_autofree char *digest =
      g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guint8 *) text->str, text->len);

  ck_assert (g_str_has_prefix (digest, "6ddaa6b20e7b07d4"));
}
END_TEST

START_TEST (damage_is_refused)
{
  g_autoptr (PlugHeader) header = make_skeleton (2, 10);
  g_autoptr (GBytes) coded = plug_header_codec_encode (bytes_of (header));
  gsize size = g_bytes_get_size (coded);
  guint n_accepted = 0;

  for (gsize at = 0; at < size; at++) {
    g_autofree guint8 *changed = g_memdup2 (g_bytes_get_data (coded, NULL), size);
    g_autoptr (GError) error = NULL;

    changed[at] ^= 0x10;

    g_autoptr (GBytes) cut = plug_header_codec_decode (plug_cursor (changed, at), NULL);
    g_autoptr (GBytes) back = plug_header_codec_decode (plug_cursor (changed, size), &error);

    n_accepted += (cut != NULL) + (back != NULL);
    if (back == NULL)
      assert_error (error, PLUG_ERROR_INVALID, "damaged");
  }
  /* As with deflate, only the checksum of the block finds all damage. */
  ck_assert_uint_lt (n_accepted, size / 10);
}
END_TEST

START_TEST (malformed_transcripts_are_refused)
{
  static const char *const texts[] = { "h", "nHips\n", "f\n", "f-1\n", "f99999999999999999999\n",
    "e\n", "enan\n", "e1e999\n", "e0x1\n", "Nt1e39\n", "Nt1  2\n", "u1e30\nNt1e30\n", "u\n",
    "h\nu1\n", "x0\n", "xzz\n", "?\n" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    ck_assert_msg (plug_transcript_read (texts[i]) == NULL, "%s", texts[i]);
}
END_TEST

/* Whether @header is stored modelled, as the setup @number. It must come back either way. */
static gboolean
is_stored_modelled (PlugHeader *header, guint number)
{
  g_autoptr (PlugSetup) setup = plug_setup_new (PLUG_ENCODING_RAW, header);
  g_autoptr (GBytes) record = plug_plm_setup_to_record (setup, number, number);
  PlugPlmSample sample;

  ck_assert (plug_plm_sample_parse_bytes (record, &sample));

  g_autoptr (PlugSetup) back = plug_plm_setup_parse (sample.payload, NULL);
  PlugCursor modelled = plug_find_field (sample.payload, STREAM_HEADER_MODELLED);
  PlugCursor deflated = plug_find_field (sample.payload, STREAM_HEADER);

  ck_assert (g_bytes_equal (plug_header_get_bytes (back->header), plug_header_get_bytes (header)));
  ck_assert ((plug_cursor_left (&modelled) > 0) != (plug_cursor_left (&deflated) > 0));
  return plug_cursor_left (&modelled) > 0;
}

START_TEST (large_and_late_headers_are_deflated)
{
  g_autoptr (PlugHeader) small = make_skeleton (2, 5);
  g_autoptr (PlugHeader) large = make_skeleton (2, 250);

  ck_assert (is_stored_modelled (small, 31));
  ck_assert (!is_stored_modelled (small, 32));
  ck_assert (!is_stored_modelled (large, 0));
}
END_TEST

START_TEST (a_late_modelled_header_is_refused)
{
  g_autoptr (PlugHeader) header = make_skeleton (2, 5);
  g_autoptr (PlugSetup) setup = plug_setup_new (PLUG_ENCODING_RAW, header);
  g_autoptr (GBytes) record = plug_plm_setup_to_record (setup, 31, 31);
  g_autoptr (GError) error = NULL;
  PlugPlmSample sample;

  ck_assert (plug_plm_sample_parse_bytes (record, &sample));

  gsize size = plug_cursor_left (&sample.payload);
  g_autofree guint8 *message = g_memdup2 (sample.payload.at, size);

  /* The setup's number is its first field. */
  ck_assert_uint_eq (message[1]++, 31);
  ck_assert_ptr_null (plug_plm_setup_parse (plug_cursor (message, size), &error));
  assert_error (error, PLUG_ERROR_LIMIT, "first 32");
}
END_TEST

START_TEST (a_long_transcript_is_declined)
{
  g_autofree guint8 *zeros = g_malloc0 (PLUG_MAX_MODELLED_HEADER_SIZE);

  /* Each pair of zeros takes a line of six bytes. */
  round_trip (plug_cursor (zeros, 10922));
  ck_assert_ptr_null (plug_header_codec_encode (plug_cursor (zeros, 10924)));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, any_bytes_come_back);
  tcase_add_test (tests, a_face_is_tiny);
  tcase_add_test (tests, offsets_are_decimals_and_twins_are_cheap);
  tcase_add_test (tests, the_rounding_mode_makes_no_difference);
  tcase_add_test (tests, a_late_modelled_header_is_refused);
  tcase_add_test (tests, the_dictionary_is_as_specified);
  tcase_add_test (tests, damage_is_refused);
  tcase_add_test (tests, malformed_transcripts_are_refused);
  tcase_add_test (tests, large_and_late_headers_are_deflated);
  tcase_add_test (tests, a_long_transcript_is_declined);
}
