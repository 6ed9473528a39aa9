#include "base/deflate.h"

#include "base/error.h"

/* GLib's converters have no preset dictionaries. */
#define ZLIB_CONST
#include <zlib.h>

/* Negative, for a stream with no zlib header. */
#define WINDOW_BITS (-15)

/* Smaller inputs get the best compression, since it takes little time. */
#define SMALL_INPUT_SIZE (64 << 10)

GBytes *
plug_deflate (const void *data, gsize size, const GByteArray *dictionary)
{
  z_stream stream = { .next_in = data, .avail_in = (uInt) size };
  int level = dictionary != NULL || size < SMALL_INPUT_SIZE ? 9 : 6;

  if (deflateInit2 (&stream, level, Z_DEFLATED, WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    g_error ("zlib is out of memory");
  if (dictionary != NULL)
    deflateSetDictionary (&stream, dictionary->data, dictionary->len);
  stream.avail_out = (uInt) deflateBound (&stream, size);

  guint8 *out = stream.next_out = g_malloc (stream.avail_out);

  deflate (&stream, Z_FINISH);

  gsize out_size = stream.total_out;

  deflateEnd (&stream);
  return g_bytes_new_take (g_realloc (out, out_size), out_size);
}

GBytes *
plug_inflate (
    const void *data, gsize size, const GByteArray *dictionary, gsize limit, GError **error)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  z_stream stream = { .next_in = data, .avail_in = (uInt) size };
  int result = inflateInit2 (&stream, WINDOW_BITS);

  if (result == Z_OK && dictionary != NULL)
    result = inflateSetDictionary (&stream, dictionary->data, dictionary->len);
  while (result == Z_OK && out->len <= limit) {
    guint8 buffer[16384];

    stream.next_out = buffer;
    stream.avail_out = sizeof buffer;
    result = inflate (&stream, Z_NO_FLUSH);
    g_byte_array_append (out, buffer, (guint) sizeof buffer - stream.avail_out);
  }
  inflateEnd (&stream);

  if (out->len > limit)
    plug_set_error (error, PLUG_ERROR_LIMIT,
        "compressed data unpacks to more than the limit of %" G_GSIZE_FORMAT " bytes", limit);
  else if (result != Z_STREAM_END)
    plug_set_error (error, PLUG_ERROR_INVALID, "compressed data is damaged or cut short");
  else
    return g_byte_array_free_to_bytes (g_steal_pointer (&out));
  return NULL;
}
