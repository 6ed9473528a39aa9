#include "exact/texts.h"

#include <string.h>

static gboolean
has_any (PlugCursor text, const char *characters)
{
  for (; *characters != '\0' && plug_cursor_left (&text) > 0; characters++) {
    if (memchr (text.at, *characters, plug_cursor_left (&text)) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* Coded rows begin with a list of all that is not a number in them: see docs/format-rows.md. */
static GBytes *
decode_list (const PlugPiece *piece, PlugCursor coded)
{
  plug_cursor_varint (&coded);

  guint64 size = plug_cursor_varint (&coded);
  guint64 stored_size = plug_cursor_varint (&coded);
  const guint8 *stored = plug_cursor_read (&coded, stored_size);

  if (coded.failed || size > 2 * piece->size || stored_size > size)
    return NULL;
  if (stored_size == size)
    return g_bytes_new_static (stored, size);

  g_autofree guint8 *list = g_malloc (size);

  return plug_lzma_decode (plug_cursor (stored, stored_size), list, size, NULL)
      ? g_bytes_new_take (g_steal_pointer (&list), size)
      : NULL;
}

gboolean
plug_piece_may_have (const PlugPiece *piece, PlugCursor coded, const char *characters)
{
  gboolean is_listed = piece->method == PLUG_METHOD_ROWS;
  g_autoptr (GBytes) bytes =
      is_listed ? decode_list (piece, coded) : plug_piece_decode (piece, coded, NULL);

  if (bytes == NULL)
    return TRUE;

  PlugCursor texts = plug_cursor_from_bytes (bytes);

  if (!is_listed)
    return has_any (texts, characters);
  while (plug_cursor_left (&texts) > 0) {
    guint64 size = plug_cursor_varint (&texts);
    const guint8 *text = plug_cursor_read (&texts, size);

    if (texts.failed || has_any (plug_cursor (text, size), characters))
      return TRUE;
  }
  return FALSE;
}
