/* The method for rows of numbers. An input is a varint, the size of the text, and then its coded
 * form. The same bytes are also coded as a text, which must come back. */
#include "codec/exact/exact.h"
#include "target.h"

#include <math.h>

#define MAX_SIZE (64 << 10)

static gboolean
round_trip (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) coded = size > 0 ? plug_rows_encode (data, size) : NULL;
  g_autofree guint8 *back = g_malloc (size);

  if (coded == NULL)
    return FALSE;
  REQUIRE (plug_rows_decode (plug_cursor_from_bytes (coded), back, size, NULL));
  REQUIRE (memcmp (back, data, size) == 0);
  return TRUE;
}

static gboolean
run (const guint8 *data, gsize size)
{
  PlugCursor coded = plug_cursor (data, size);
  guint64 stated = plug_cursor_varint (&coded);
  gsize out_size = CLAMP (stated, 1, MAX_SIZE);
  g_autofree guint8 *out = g_malloc (out_size);

  return plug_rows_decode (coded, out, out_size, NULL) | round_trip (data, size);
}

static void
add_seeds (GPtrArray *seeds)
{
  static const char *const formats[] = { "%.4f", "%8.2f", "%g", "%.9g", "%.17g", "%.3e" };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GString *text = g_string_new (NULL);
    GByteArray *seed = g_byte_array_new ();

    for (guint row = 0; row < 36; row++) {
      double a = sin (row * row);
      const double values[] = { a * 40, atan (sin (a * 40 * G_PI / 180)) * 180 / G_PI, MAX (a, 0),
        -a * 40 };

      for (guint j = 0; j < G_N_ELEMENTS (values); j++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];

        g_string_append (
            text, g_ascii_formatd (number, sizeof number, formats[i], (float) values[j]));
        g_string_append_c (text, j + 1 < G_N_ELEMENTS (values) ? ',' : '\n');
      }
    }

    g_autoptr (GBytes) coded = plug_rows_encode ((const guint8 *) text->str, text->len);

    plug_append_varint (seed, text->len);
    g_byte_array_append (seed, g_bytes_get_data (coded, NULL), (guint) g_bytes_get_size (coded));
    g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
    g_ptr_array_add (seeds, g_string_free_to_bytes (text));
  }
}

const FuzzTarget fuzz_rows = { "rows", run, add_seeds };
