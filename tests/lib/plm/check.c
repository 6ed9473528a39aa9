/* The strict check finds every change to a file that Plug wrote. */
#include "plm/check.h"
#include "exact/packer.h"
#include "plm/index-wire.h"
#include "plm/trailer.h"
#include "plume/check.h"
#include "takes.h"

#include <lz4frame.h>

#define HEADER_SIZE 7
#define STORED_BIT 0x80000000U

static GBytes *
make_empty (void)
{
  Take take = take_begin (PLUG_PLM_LAYOUT_PLUG);

  return take_end (&take);
}

/* A second apart, so that each frame has a block. Noise is stored, and zeros are compressed. */
static GBytes *
make_frames (PlugPlmLayout layout, PlugEncoding encoding)
{
  Take take = take_begin (layout);
  PlugPlmTrack *track = take_add_animation (&take, "face", encoding, 16);

  for (guint i = 0; i < 3; i++) {
    add (track, i * 1000 * MS, 1000 * MS,
        i == 1 ? g_bytes_new_take (g_malloc0 (64), 64) : noise (i, 64));
    take_flush (&take);
  }
  return take_end (&take);
}

static GBytes *
make_blocks (void)
{
  return make_frames (PLUG_PLM_LAYOUT_PLUG, PLUG_ENCODING_RAW);
}

static GBytes *
make_scene (void)
{
  return make_frames (PLUG_PLM_LAYOUT_PLUME, PLUG_ENCODING_RAW);
}

static gboolean
append (GBytes *bytes, gpointer out, GError **error)
{
  g_byte_array_append (out, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return TRUE;
}

static GBytes *
make_exact (void)
{
  g_autoptr (GBytes) content = noise (7, 200);
  g_autoptr (PlugOriginal) original = plug_original_new ();
  GByteArray *out = g_byte_array_new ();
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, content);

  PlugPacker *packer =
      plug_packer_new (&input, original, &(PlugExactLayout){ .method = PLUG_METHOD_LZMA }, NULL);

  ck_assert (plug_packer_write (packer, append, out, NULL));
  plug_packer_free (packer);
  plug_plm_input_clear (&input);
  return g_byte_array_free_to_bytes (out);
}

static GBytes *(*const makers[]) (void) = { make_empty, make_blocks, make_scene, make_exact };

/* The faults, a line each. */
static char *
check (const guint8 *data, gsize size, PlugPlmCover *cover)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  *cover = plug_plm_check (&input, faults);
  plug_plm_input_clear (&input);
  g_ptr_array_add (faults, NULL);
  return g_strjoinv ("\n", (char **) faults->pdata);
}

static gboolean
is_sound (const guint8 *data, gsize size)
{
  PlugPlmCover cover;
  g_autofree char *faults = check (data, size, &cover);

  return *faults == '\0';
}

/* Marks the bytes that no checksum covers, and returns the offset of the index. */
static gsize
mark_framing (const guint8 *data, gsize size, guint8 *is_framing)
{
  gsize at = HEADER_SIZE;

  memset (is_framing, TRUE, HEADER_SIZE);
  for (guint32 word = 1; word != 0; at += word != 0 ? 8 + (word & ~STORED_BIT) : 4) {
    PlugCursor cursor = plug_cursor (data + at, 4);

    word = plug_cursor_u32 (&cursor);
    memset (is_framing + at, TRUE, 4);
  }
  memset (is_framing + at, TRUE, 8);
  memset (is_framing + size - 4, TRUE, 4);
  return at;
}

/* The header takes every value, and other framing has each bit flipped. A byte under a checksum has
 * one bit flipped. Every byte is also inverted. */
static gboolean
is_tried (gsize at, gboolean is_framing, guint mask)
{
  return at < HEADER_SIZE || mask == 0xff ||
      (is_framing ? (mask & (mask - 1)) == 0 : mask == 1U << at % 8);
}

START_TEST (every_changed_byte_is_found)
{
  gsize size = 0;
  g_autofree guint8 *data = g_bytes_unref_to_data (makers[_i](), &size);
  g_autofree guint8 *is_framing = g_malloc0 (size);
  PlugPlmCover cover;
  g_autofree char *faults = check (data, size, &cover);

  ck_assert_str_eq (faults, "");
  ck_assert_int_eq (cover, PLUG_PLM_COVER_ALL);
  mark_framing (data, size, is_framing);
  for (gsize at = 0; at < size; at++) {
    for (guint mask = 1; mask <= 0xff; mask++) {
      if (!is_tried (at, is_framing[at], mask))
        continue;
      data[at] ^= mask;
      if (is_sound (data, size))
        ck_abort_msg ("byte %zu of %zu, changed by %#x, went unseen", at, size, mask);
      data[at] ^= mask;
    }
  }
}
END_TEST

START_TEST (every_cut_and_addition_is_found)
{
  static const char *const additions[] = { "\0\0\0\0\0\0\0\0\0\0\0",
    "\x50\x2a\x4d\x18\x03\0\0\0xyz", /* a skippable frame */
    "\x04\x22\x4d\x18\x70\x40\xad\0\0\0\0" /* an empty one */ };
  g_autoptr (GByteArray) file = g_bytes_unref_to_array (makers[_i]());
  guint size = file->len;

  for (guint cut = 0; cut < size; cut++)
    ck_assert_msg (!is_sound (file->data, cut), "a cut at %u went unseen", cut);
  for (guint i = 0; i < G_N_ELEMENTS (additions); i++) {
    g_byte_array_append (g_byte_array_set_size (file, size), (const guint8 *) additions[i], 11);
    for (guint added = 1; added <= 11; added++)
      ck_assert (!is_sound (file->data, size + added));
  }
}
END_TEST

/* The header is valid LZ4, with larger blocks, so a reader finds nothing wrong. */
START_TEST (another_valid_header_is_found)
{
  gsize size = 0;
  g_autofree guint8 *data = g_bytes_unref_to_data (make_blocks (), &size);
  PlugPlmCover cover;

  data[5] = 0x70;
  data[6] = 0x72;

  g_autofree char *faults = check (data, size, &cover);

  ck_assert_str_eq (faults, "the LZ4 header, bytes 0 to 6, is not as Plug wrote it");
}
END_TEST

START_TEST (a_wrong_index_with_the_right_checksum_is_found)
{
  g_autoptr (GBytes) bytes = make_blocks ();
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);
  g_autoptr (GByteArray) changed = g_byte_array_new ();
  g_autofree guint8 *is_framing = g_malloc0 (g_bytes_get_size (bytes));
  PlugPlmStream *stream = plug_plm_index_stream (file->index, 0);
  guint64 unused = 0;
  guint64 *fields[] = { &unused, &stream->end, &plug_plm_stream_point (stream, 2)->offset,
    &plug_plm_stream_point (stream, 2)->key_time };
  PlugPlmCover cover;

  append (bytes, changed, NULL);
  g_byte_array_set_size (changed, mark_framing (changed->data, changed->len, is_framing));
  ++*fields[_i];

  g_autoptr (GBytes) message =
      plug_plm_index_pack (file->index, PLUG_PLM_INDEX_WHOLE, changed->len);
  g_autoptr (GBytes) trailer = plug_plm_trailer_new (message, changed->len);

  append (trailer, changed, NULL);

  g_autofree char *faults = check (changed->data, changed->len, &cover);

  ck_assert_str_eq (faults,
      _i == 0 ? ""
              : "the index does not agree with the records: it has the wrong times or blocks for "
                "face");
}
END_TEST

START_TEST (other_framing_is_covered_as_far_as_it_has_checksums)
{
  g_autoptr (GBytes) sample = plug_plm_sample_new (0, "/app.Note", "some words", 10);
  g_autoptr (GByteArray) records = g_byte_array_new ();
  const LZ4F_preferences_t preferences = { .frameInfo.contentChecksumFlag = _i == 1,
    .frameInfo.blockChecksumFlag = _i == 2,
    .frameInfo.contentSize = 1 };
  guint8 data[256];
  PlugPlmCover cover;

  plug_append_varint (records, g_bytes_get_size (sample));
  append (sample, records, NULL);

  gsize size = LZ4F_compressFrame (data, sizeof data, records->data, records->len, &preferences);
  g_autofree char *faults = check (data, size, &cover);

  ck_assert_str_eq (faults, "");
  ck_assert_int_eq (cover, _i == 0 ? PLUG_PLM_COVER_NOTHING : PLUG_PLM_COVER_CONTENT);
  ck_assert (!is_sound (data, size - 1));
  data[size - 9] ^= 1; /* in the words */
  ck_assert (is_sound (data, size) == (_i == 0));
}
END_TEST

START_TEST (packets_that_do_not_decode_are_found)
{
  g_autoptr (GBytes) bytes = make_frames (PLUG_PLM_LAYOUT_PLUG, PLUG_ENCODING_CURVES);
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);

  ck_assert (is_sound (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)));
  plug_plume_check_streams (file, faults);
  ck_assert_uint_eq (faults->len, 1);
  ck_assert (g_str_has_prefix (faults->pdata[0], "face: the packet at 0.000 s does not decode"));
  ck_assert (g_str_has_suffix (faults->pdata[0], "nor do 2 more"));
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, every_changed_byte_is_found, 0, G_N_ELEMENTS (makers));
  tcase_add_loop_test (tests, every_cut_and_addition_is_found, 0, G_N_ELEMENTS (makers));
  tcase_add_test (tests, another_valid_header_is_found);
  tcase_add_loop_test (tests, a_wrong_index_with_the_right_checksum_is_found, 0, 4);
  tcase_add_loop_test (tests, other_framing_is_covered_as_far_as_it_has_checksums, 0, 3);
  tcase_add_test (tests, packets_that_do_not_decode_are_found);
}
