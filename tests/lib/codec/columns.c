/* Any bytes come back from columns, messages shrink, and damage does no harm. */
#include "../suite.h"
#include "base/limits.h"
#include "codec/exact/exact.h"
#include "plm/fields.h"
#include "plm/sample.h"

static guint
pick (GRand *rand, guint n)
{
  return g_rand_int_range (rand, 0, (gint32) n);
}

static void
append_noise (GRand *rand, GByteArray *out, guint size)
{
  while (size-- > 0)
    plug_append_u8 (out, pick (rand, 256));
}

/* Now and then with more bytes than it needs, or with bits past the 64th. */
static void
append_odd_varint (GRand *rand, GByteArray *out, guint64 value)
{
  guint start = out->len;

  plug_append_varint (out, value);
  if (pick (rand, 100) > 0)
    return;
  if (out->len - start == 10) {
    out->data[out->len - 1] |= 2;
  } else {
    out->data[out->len - 1] |= 0x80;
    plug_append_u8 (out, 0);
  }
}

static void append_message (GRand *rand, GByteArray *out, guint depth);

static void
append_content (GRand *rand, GByteArray *out, guint depth)
{
  static const char *const texts[] = { "a.org/One", "a.org/Two", "名前", "two\nlines", "\xff\xfe",
    "0123456789abcdef0123456789abcdef", "0123456789ABCDEF0123456789ABCDEF",
    "0123456789abcdef0123456789ABCDEF", "01234567-89ab-cdef-0123-456789abcdef",
    "01234567-89AB-CDEF-0123-456789ABCDEF", "0123456-789ab-cdef-0123-456789abcdef",
    "00000000000000000000000000000000", "0123456789abcdef0123456789abcde" };
  g_autoptr (GByteArray) content = g_byte_array_new ();
  const char *text = texts[pick (rand, G_N_ELEMENTS (texts))];
  guint choice = pick (rand, 8);

  if (choice < 3)
    g_byte_array_append (content, (const guint8 *) text, strlen (text));
  else if (choice == 3)
    append_noise (rand, content, pick (rand, 3) > 0 ? 8 * pick (rand, 3) : pick (rand, 200));
  else if (depth < 5)
    append_message (rand, content, depth + 1);
  append_odd_varint (rand, out, content->len);
  g_byte_array_append (out, content->data, content->len);
}

static void
append_message (GRand *rand, GByteArray *out, guint depth)
{
  static const guint types[] = { 0, 1, 2, 2, 2, 2, 5 };

  for (guint i = pick (rand, 6); i > 0; i--) {
    guint type = pick (rand, 200) > 0 ? types[pick (rand, G_N_ELEMENTS (types))] : pick (rand, 8);
    guint number = pick (rand, 100) > 0 ? 1 + pick (rand, 2) : pick (rand, 4000);

    append_odd_varint (rand, out, number << 3 | type);
    if (type == PLUG_WIRE_VARINT)
      append_odd_varint (rand, out, (guint64) g_rand_int_range (rand, -3, 4) * 100);
    else if (type == PLUG_WIRE_BYTES)
      append_content (rand, out, depth);
    else
      append_noise (rand, out, type == PLUG_WIRE_FIXED32 ? 4 : 8);
  }
}

static GByteArray *
make_records (GRand *rand, guint n_records)
{
  GByteArray *records = g_byte_array_new ();

  while (n_records-- > 0)
    append_content (rand, records, 0);
  append_noise (rand, records, 1 + pick (rand, 3));
  return records;
}

/* Returns the coded size. */
static gsize
assert_comes_back (const GByteArray *records)
{
  g_autoptr (GBytes) coded = plug_columns_encode (records->data, records->len);
  g_autofree guint8 *back = g_malloc (records->len);

  ck_assert_ptr_nonnull (coded);
  ck_assert (plug_columns_decode (plug_cursor_from_bytes (coded), back, records->len, NULL));
  ck_assert (memcmp (back, records->data, records->len) == 0);
  return g_bytes_get_size (coded);
}

START_TEST (any_bytes_come_back)
{
  GRand *rand = g_rand_new_with_seed (_i);

  for (guint i = 0; i < 20; i++) {
    g_autoptr (GByteArray) records = make_records (rand, pick (rand, 200));

    assert_comes_back (records);
    records->data[pick (rand, records->len)] ^= 1 + pick (rand, 255);
    assert_comes_back (records);
  }
  g_rand_free (rand);
}
END_TEST

START_TEST (nesting_of_any_depth_comes_back)
{
  g_autoptr (GByteArray) records = g_byte_array_new ();
  guint marks[1000];

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    marks[i] = plug_begin_field (records, 1);
  for (guint i = G_N_ELEMENTS (marks); i-- > 0;)
    plug_end_field (records, marks[i]);
  g_byte_array_remove_index (records, 0);
  assert_comes_back (records);
}
END_TEST

START_TEST (too_many_columns_are_declined)
{
  g_autoptr (GByteArray) records = g_byte_array_new ();

  for (guint outer = 1; outer <= 300; outer++) {
    guint record = plug_begin_field (records, 1);
    guint field = plug_begin_field (records, outer);

    for (guint inner = 1; inner <= 300; inner++)
      plug_put_varint (records, inner, 0);
    plug_end_field (records, field);
    plug_end_field (records, record);
  }

  /* One record that holds them all. */
  g_autoptr (GByteArray) record = g_byte_array_new ();

  plug_append_varint (record, records->len);
  g_byte_array_append (record, records->data, records->len);
  ck_assert_ptr_null (plug_columns_encode (record->data, record->len));
}
END_TEST

/* Each of 50 objects takes a random step of up to 8 bits in each frame. */
START_TEST (values_are_predicted_for_each_object)
{
  GRand *rand = g_rand_new_with_seed (1);
  g_autoptr (GByteArray) records = g_byte_array_new ();
  guint32 bits[50];
  guint n_records = 100 * G_N_ELEMENTS (bits);

  for (guint i = 0; i < n_records; i++) {
    guint object = i % G_N_ELEMENTS (bits);
    g_autofree char *guid = g_strdup_printf ("%032x", object);
    g_autoptr (GByteArray) message = g_byte_array_new ();

    bits[object] = i == object ? g_rand_int (rand) / 4 : bits[object] + pick (rand, 256) - 128;
    plug_put_string (message, 1, guid);
    plug_put_float (message, 2, plug_float_from_bits (bits[object]));

    g_autoptr (GBytes) sample =
        plug_plm_sample_new (i * 1000ULL, "a.org/Moved", message->data, message->len);

    plug_append_varint (records, g_bytes_get_size (sample));
    g_byte_array_append (records, g_bytes_get_data (sample, NULL), g_bytes_get_size (sample));
  }
  ck_assert_uint_lt (assert_comes_back (records), n_records + 1000);
  g_rand_free (rand);
}
END_TEST

START_TEST (cuts_and_wrong_sizes_are_refused)
{
  GRand *rand = g_rand_new_with_seed (1);
  g_autoptr (GByteArray) records = make_records (rand, 12);
  g_autoptr (GBytes) coded = plug_columns_encode (records->data, records->len);
  PlugCursor whole = plug_cursor_from_bytes (coded);
  g_autoptr (GError) error = NULL;

  for (gsize size = 1; size < records->len + 20; size++) {
    g_autofree guint8 *out = g_malloc (size);

    ck_assert_int_eq (plug_columns_decode (whole, out, size, NULL), size == records->len);
  }
  for (gsize cut = 0; cut < g_bytes_get_size (coded); cut++)
    ck_assert (
        !plug_columns_decode (plug_cursor (whole.at, cut), records->data, records->len, NULL));
  ck_assert (!plug_columns_decode (whole, NULL, PLUG_MAX_COLUMNS_SIZE + 1, &error));
  assert_error (error, PLUG_ERROR_LIMIT, "64 MiB");
  g_rand_free (rand);
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, any_bytes_come_back, 0, 4);
  tcase_add_test (tests, nesting_of_any_depth_comes_back);
  tcase_add_test (tests, too_many_columns_are_declined);
  tcase_add_test (tests, values_are_predicted_for_each_object);
  tcase_add_test (tests, cuts_and_wrong_sizes_are_refused);
}
