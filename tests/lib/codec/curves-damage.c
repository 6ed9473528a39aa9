/* A chunk that is cut, changed or hostile is refused or decoded, but does no harm. */
#include "roundtrip.h"

static const Recipe recipe = {
  .n_nodes = 5, .n_frames = 24, .scaling = 0.3, .sliding = 0.5, .hinging = 0.3, .spoiling = 0.02
};

static GError *
decode (const PlugHeader *header, const guint8 *data, gsize size)
{
  /* A copy of just the right size lets the sanitizer see any read past the end. */
  g_autofree guint8 *copy = g_memdup2 (data, size);
  g_autoptr (PlugClip) clip = plug_clip_new (header->n_values);
  GError *error = NULL;

  if (!plug_curves_decode (header, copy, size, 0, clip, NULL, &error) && !plug_clip_is_empty (clip))
    ck_abort_msg ("a refused chunk left frames behind");
  return error;
}

START_TEST (cuts_are_refused_and_changes_are_survived)
{
  GRand *rand = g_rand_new_with_seed (_i);
  g_autoptr (PlugHeader) header = make_random_header (rand, &recipe);
  g_autoptr (PlugClip) clip = make_random_clip (rand, &recipe, header);
  gsize size;
  g_autofree guint8 *chunk = g_bytes_unref_to_data (
      plug_curves_encode (header, (PlugBound){ 0.001, 0.001 }, clip, NULL), &size);

  ck_assert_ptr_null (decode (header, chunk, size));
  for (gsize at = 0; at < size; at++) {
    g_autoptr (GError) cut = decode (header, chunk, at);
    guint8 change = (guint8) g_rand_int_range (rand, 1, 256);

    ck_assert_msg (cut != NULL, "a chunk cut to %zu of %zu bytes was accepted", at, size);
    chunk[at] ^= change;
    g_autoptr (GError) changed = decode (header, chunk, size);
    chunk[at] ^= change;
  }
  g_rand_free (rand);
}
END_TEST

START_TEST (a_later_version_is_named)
{
  static const guint8 chunk[] = { 3, 1, 0, 0, 1, 0xff };
  g_autoptr (PlugHeader) header = make_scalar_header (1);
  g_autoptr (GError) error = decode (header, chunk, sizeof chunk);

  assert_error (error, PLUG_ERROR_UNSUPPORTED, "version 3");
}
END_TEST

START_TEST (sizes_past_the_limits_are_refused)
{
  static const guint8 too_many[] = { 1, 0x81, 0x80, 0x04, 0, 0, 1, 0xff };
  static const guint8 too_large[] = { 1, 0x80, 0x80, 0x04, 0, 0, 1, 0xff };
  g_autoptr (PlugHeader) header = make_scalar_header (257);
  g_autoptr (GError) many = decode (header, too_many, sizeof too_many);
  g_autoptr (GError) large = decode (header, too_large, sizeof too_large);

  assert_error (many, PLUG_ERROR_LIMIT, "65,536");
  assert_error (large, PLUG_ERROR_LIMIT, "64 MiB");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, cuts_are_refused_and_changes_are_survived, 0, 4);
  tcase_add_test (tests, a_later_version_is_named);
  tcase_add_test (tests, sizes_past_the_limits_are_refused);
}
