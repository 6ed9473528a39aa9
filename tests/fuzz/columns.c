/* Protobuf messages in columns. An input is a size, then the content of a zstd frame: with the
 * frame itself, few changes would get past zstd. Every input is also coded as if it were messages.
 */
#include "codec/exact/exact.h"
#include "plm/fields.h"
#include "plm/sample.h"
#include "target.h"

#include <zstd.h>

#define MAX_SIZE (1 << 20)

static void
check_round_trip (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) coded = plug_columns_encode (data, size);
  g_autofree guint8 *back = g_malloc (size + 1);

  if (coded != NULL) {
    REQUIRE (plug_columns_decode (plug_cursor_from_bytes (coded), back, size, NULL));
    REQUIRE (size == 0 || memcmp (back, data, size) == 0);
  }
}

static gboolean
run_columns (const guint8 *data, gsize size)
{
  PlugCursor input = plug_cursor (data, size);
  gsize out_size = plug_cursor_varint (&input) % MAX_SIZE;
  g_autofree guint8 *out = g_malloc (MAX (out_size, 1));
  g_autofree guint8 *frame = g_malloc (ZSTD_compressBound (size));
  gsize frame_size =
      ZSTD_compress (frame, ZSTD_compressBound (size), input.at, plug_cursor_left (&input), 1);
  g_autoptr (GError) error = NULL;

  check_round_trip (data, size);
  plug_columns_decode (input, out, out_size, NULL);
  if (!plug_columns_decode (plug_cursor (frame, frame_size), out, out_size, &error)) {
    REQUIRE (error != NULL);
    return FALSE;
  }
  /* This gives the encoder well-formed messages, which changed bytes seldom are. */
  check_round_trip (out, out_size);
  return TRUE;
}

static void
add_record (GByteArray *records, guint i)
{
  static const char *const names[] = { "Head", "0123456789abcdef0123456789abcdef",
    "01234567-89AB-CDEF-0123-456789ABCDEF" };
  double signal[] = { 1 + i / 1024.0, -2.5 };
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_string (message, 1, names[i % 3]);
  plug_put_string (message, 2, names[i * i % 7 % 3]);
  plug_put_float (message, 3, (float) (i % 3 * 100 + i));
  plug_put_bytes (message, 4, plug_cursor (signal, sizeof signal));

  g_autoptr (GBytes) sample =
      plug_plm_sample_new (i * 100, "example.org/Sample", message->data, message->len);

  fuzz_append_piece (records, DATA_AND_SIZE (sample));
}

static void
add_columns_seeds (GPtrArray *seeds)
{
  for (guint n_records = 3; n_records <= 48; n_records *= 4) {
    g_autoptr (GByteArray) records = g_byte_array_new ();
    GByteArray *input = g_byte_array_new ();

    for (guint i = 0; i < n_records; i++)
      add_record (records, i);
    plug_append_u8 (records, 0x80);

    g_autoptr (GBytes) coded = plug_columns_encode (records->data, records->len);
    gsize size = ZSTD_getFrameContentSize (DATA_AND_SIZE (coded));

    plug_append_varint (input, records->len);
    g_byte_array_set_size (input, input->len + size);
    ZSTD_decompress (input->data + input->len - size, size, DATA_AND_SIZE (coded));
    g_ptr_array_add (seeds, g_byte_array_free_to_bytes (input));
  }
}

const FuzzTarget fuzz_columns = { "columns", run_columns, add_columns_seeds };
