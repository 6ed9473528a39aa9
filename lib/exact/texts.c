#include "exact/texts.h"

#include "codec/exact/exact.h"

#include <string.h>

gboolean
plug_piece_may_have (const PlugPiece *piece, PlugCursor coded, const char *characters)
{
  g_autoptr (GBytes) bytes = piece->method == PLUG_METHOD_ROWS
      ? plug_rows_decode_texts (coded, piece->size)
      : plug_piece_decode (piece, coded, NULL);

  if (bytes == NULL)
    return TRUE;

  gsize size;
  const guint8 *text = g_bytes_get_data (bytes, &size);

  for (; *characters != '\0' && size > 0; characters++) {
    if (memchr (text, *characters, size) != NULL)
      return TRUE;
  }
  return FALSE;
}
