#include "codec/exact/exact.h"

#include "base/error.h"

#include <lzma.h>

/* A dictionary as large as the data finds all that xz -9 would, in far less memory. */
static lzma_options_lzma
options_for (gsize size)
{
  lzma_options_lzma options;

  lzma_lzma_preset (&options, 9);
  options.dict_size = (guint32) MAX (size, LZMA_DICT_SIZE_MIN);
  return options;
}

GBytes *
plug_lzma_encode (const guint8 *data, gsize size)
{
  lzma_options_lzma options = options_for (size);
  const lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };
  gsize room = lzma_block_buffer_bound (size) + size / 1024;
  guint8 *coded = g_malloc (room);
  gsize n_written = 0;

  /* With that much room it fails only for want of memory, as g_malloc() does. */
  if (lzma_raw_buffer_encode (filters, NULL, data, size, coded, &n_written, room) != LZMA_OK)
    g_error ("LZMA cannot compress %" G_GSIZE_FORMAT " bytes", size);
  return g_bytes_new_take (g_realloc (coded, n_written), n_written);
}

gboolean
plug_lzma_decode (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  lzma_options_lzma options = options_for (size);
  const lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };
  gsize coded_size = plug_cursor_left (&coded);
  gsize n_read = 0;
  gsize n_written = 0;
  lzma_ret result =
      lzma_raw_buffer_decode (filters, NULL, coded.at, &n_read, coded_size, out, &n_written, size);

  return (result == LZMA_OK && n_read == coded_size && n_written == size) ||
      plug_fail (error, PLUG_ERROR_INVALID, "its LZMA data is malformed");
}
