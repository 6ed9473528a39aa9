#include "base/deflate.h"

#include "base/error.h"

#include <gio/gio.h>

/* Below this the best compression costs no time worth saving. */
#define SMALL_INPUT_SIZE (64 << 10)

static GBytes *
convert_all (GConverter *converter, const guint8 *data, gsize size, gsize limit, GError **error)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  GConverterResult result;

  do {
    guint8 piece[16384];
    gsize n_read = 0;
    gsize n_written = 0;

    result = g_converter_convert (converter, data, size, piece, sizeof piece,
        G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);
    if (result == G_CONVERTER_ERROR) {
      plug_set_error (error, PLUG_ERROR_INVALID, "compressed data is damaged or cut short");
      return NULL;
    }
    if (n_written > limit - out->len) {
      plug_set_error (error, PLUG_ERROR_LIMIT,
          "compressed data unpacks to more than the limit of %" G_GSIZE_FORMAT " bytes", limit);
      return NULL;
    }
    g_byte_array_append (out, piece, n_written);
    data += n_read;
    size -= n_read;
  } while (result != G_CONVERTER_FINISHED);

  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

GBytes *
plug_deflate (const void *data, gsize size)
{
  g_autoptr (GZlibCompressor) compressor =
      g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW, size < SMALL_INPUT_SIZE ? 9 : 6);

  return convert_all (G_CONVERTER (compressor), size > 0 ? data : "", size, G_MAXUINT, NULL);
}

GBytes *
plug_inflate (const void *data, gsize size, gsize limit, GError **error)
{
  g_autoptr (GZlibDecompressor) decompressor =
      g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW);

  return convert_all (G_CONVERTER (decompressor), size > 0 ? data : "", size, limit, error);
}
