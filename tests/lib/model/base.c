#include "../suite.h"
#include "base/deflate.h"
#include "base/wire.h"

START_TEST (numbers_are_written_as_protobuf_does)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  plug_append_varint (out, 300);
  plug_append_u32 (out, 0x01020304);
  plug_append_u8 (out, 7);
  plug_append_varint (out, G_MAXUINT64);
  ck_assert_uint_eq (out->len, 17);
  ck_assert_mem_eq (out->data, "\xac\x02\x04\x03\x02\x01\x07\xff", 8);

  PlugCursor cursor = plug_cursor (out->data, out->len);

  ck_assert_uint_eq (plug_cursor_varint (&cursor), 300);
  ck_assert_uint_eq (plug_cursor_u32 (&cursor), 0x01020304);
  ck_assert_uint_eq (plug_cursor_u8 (&cursor), 7);
  ck_assert_uint_eq (plug_cursor_varint (&cursor), G_MAXUINT64);
  ck_assert (!cursor.failed);
  ck_assert_uint_eq (plug_cursor_u8 (&cursor), 0);
  ck_assert (cursor.failed);
}
END_TEST

START_TEST (zigzag_covers_the_whole_range)
{
  ck_assert_uint_eq (plug_zigzag (-1), 1);
  ck_assert_uint_eq (plug_zigzag (2), 4);
  ck_assert_uint_eq (plug_zigzag (G_MININT64), G_MAXUINT64);
  ck_assert_int_eq (plug_unzigzag (G_MAXUINT64), G_MININT64);
  ck_assert_int_eq (plug_unzigzag (G_MAXUINT64 - 1), G_MAXINT64);
}
END_TEST

START_TEST (fields_are_walked)
{
  static const char message[] = "\x08\x96\x01\x12\x02hi\x1d\x00\x00\x80\x3f";
  PlugCursor cursor = plug_cursor (message, sizeof message - 1);
  PlugField field;

  ck_assert (plug_cursor_field (&cursor, &field) && field.number == 1 && field.varint == 150);
  ck_assert (plug_cursor_field (&cursor, &field) && field.type == PLUG_WIRE_BYTES);
  ck_assert_uint_eq (plug_cursor_left (&field.content), 2);
  ck_assert (plug_cursor_field (&cursor, &field) && field.number == 3);
  ck_assert (plug_float_from_bits (plug_cursor_u32 (&field.content)) == 1);
  ck_assert (!plug_cursor_field (&cursor, &field) && !cursor.failed);
}
END_TEST

static const char *const malformed[] = {
  "\x08\x96",                                         /* a cut varint */
  "\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", /* one of eleven bytes */
  "\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",     /* a length of 2^64 - 1 */
  "\x1d\x01",                                         /* a cut float */
  "\x0b",                                             /* a group */
};

START_TEST (a_malformed_field_fails)
{
  PlugCursor cursor = plug_cursor (malformed[_i], strlen (malformed[_i]));
  PlugField field;

  ck_assert (!plug_cursor_field (&cursor, &field) && cursor.failed);
}
END_TEST

START_TEST (inflate_reads_what_zlib_wrote)
{
  g_autoptr (GBytes) text = plug_inflate ("\xcb\x48\xcd\xc9\xc9\x07\x00", 7, NULL, 5, NULL);

  ck_assert_uint_eq (g_bytes_get_size (text), 5);
  ck_assert_mem_eq (g_bytes_get_data (text, NULL), "hello", 5);
}
END_TEST

START_TEST (deflate_comes_back_within_its_limit)
{
  gsize size = _i * _i * 100000;
  g_autofree char *text = g_strnfill (size, 'x');
  g_autoptr (GBytes) packed = plug_deflate (text, size, NULL);
  gsize packed_size;
  const void *data = g_bytes_get_data (packed, &packed_size);
  g_autoptr (GBytes) back = plug_inflate (data, packed_size, NULL, size, NULL);
  g_autoptr (GError) error = NULL;

  ck_assert_uint_lt (packed_size, size / 100 + 10);
  ck_assert_uint_eq (g_bytes_get_size (back), size);
  ck_assert (size == 0 || memcmp (g_bytes_get_data (back, NULL), text, size) == 0);
  ck_assert_ptr_null (plug_inflate (data, packed_size - 1, NULL, size, &error));
  ck_assert_ptr_nonnull (error);
  ck_assert (size == 0 || plug_inflate (data, packed_size, NULL, size - 1, NULL) == NULL);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, numbers_are_written_as_protobuf_does);
  tcase_add_test (tests, zigzag_covers_the_whole_range);
  tcase_add_test (tests, fields_are_walked);
  tcase_add_loop_test (tests, a_malformed_field_fails, 0, G_N_ELEMENTS (malformed));
  tcase_add_test (tests, inflate_reads_what_zlib_wrote);
  tcase_add_loop_test (tests, deflate_comes_back_within_its_limit, 0, 3);
}
