#include "plm/sniff.h"

#include "plm/sample.h"
#include "plm/trailer.h"

#include <gio/gio.h>
#include <lz4.h>
#include <lz4frame.h>

gboolean
plug_plm_is_gzip (const guint8 *data, gsize size)
{
  return size >= 3 && memcmp (data, "\x1f\x8b\x08", 3) == 0;
}

/* Decompresses as much of the start of a file as @data and @out allow. Returns how much. */
static gsize
peek_content (const guint8 *data, gsize size, guint8 *out, gsize out_size)
{
  PlugCursor cursor = plug_cursor (data, size);
  gsize n_read = 0;
  gsize n_written = 0;

  if (plug_plm_is_gzip (data, size)) {
    g_autoptr (GConverter) gzip =
        G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));

    g_converter_convert (
        gzip, data, size, out, out_size, G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);
    return n_written;
  }
  if (plug_cursor_u32 (&cursor) == PLUG_PLM_LZ4_MAGIC) {
    plug_cursor_read (&cursor, LZ4F_headerSize (data, size) - 4);

    /* The frame API gives nothing until it has a whole block. */
    guint32 word = plug_cursor_u32 (&cursor);

    data = cursor.at;
    size = MIN (word & ~PLUG_PLM_STORED_FLAG, plug_cursor_left (&cursor));
    if (!(word & PLUG_PLM_STORED_FLAG)) {
      int result = LZ4_decompress_safe_partial (
          (const char *) data, (char *) out, (int) size, (int) out_size, (int) out_size);

      return (gsize) MAX (result, 0);
    }
  }
  size = MIN (size, out_size);
  if (size > 0)
    memcpy (out, data, size);
  return size;
}

static gboolean
has_prefix (PlugCursor text, const char *prefix)
{
  return plug_cursor_left (&text) >= strlen (prefix) &&
      memcmp (text.at, prefix, strlen (prefix)) == 0;
}

gboolean
plug_plm_sniff (const guint8 *data, gsize size)
{
  guint8 content[128];
  gsize n_bytes = peek_content (data, size, content, sizeof content);
  PlugCursor type;

  return plug_plm_looks_like_record (content, n_bytes, &type) &&
      (has_prefix (type, "plume.sample.") || has_prefix (type, "plug."));
}

/* The first setup or packet of a block has its type URL in the clear, since LZ4 has nothing earlier
 * to match it with. */
gboolean
plug_plm_sniff_damaged (const guint8 *data, gsize size)
{
  static const char *const fields[] = { "\n\f/" PLUG_PLM_TYPE_PACKET,
    "\n\f/" PLUG_PLM_TYPE_STREAM };

  for (gsize i = 0; i < size; i++) {
    PlugCursor rest = plug_cursor (data + i, size - i);

    if (data[i] == '\n' && (has_prefix (rest, fields[0]) || has_prefix (rest, fields[1])))
      return TRUE;
  }
  return FALSE;
}
