/* Makes an exact .plm of short pieces, so that a small text can be sought in and lose some. */
#pragma once

#include "exact/original.h"
#include "exact/piece.h"

#include <string.h>

static inline void
append_record (GByteArray *file, GBytes *record)
{
  plug_append_varint (file, g_bytes_get_size (record));
  g_byte_array_append (file, g_bytes_get_data (record, NULL), (guint) g_bytes_get_size (record));
  g_bytes_unref (record);
}

/* @texts are the pieces, and have no blank lines. Those whose bits are set in @lost are left out.
 * The file has no LZ4 frame. */
static inline GBytes *
store_pieces (PlugOriginal *original, const char *const *texts, guint64 lost)
{
  GByteArray *file = g_byte_array_new ();
  PlugPiece piece = { 0 };

  original->content.size = 0;
  for (guint i = 0; texts[i] != NULL; i++)
    original->content.size += strlen (texts[i]);
  append_record (file, plug_original_to_record (original));
  for (guint i = 0; texts[i] != NULL; i++) {
    piece = (PlugPiece){ piece.offset + piece.size, strlen (texts[i]),
      .first_row = piece.first_row + piece.n_rows };
    for (const char *at = texts[i]; *at != '\0'; at++)
      piece.n_rows += *at == '\n';
    if (!(lost >> i & 1))
      append_record (file, plug_piece_encode (&piece, (const guint8 *) texts[i], NULL, TRUE));
  }
  return g_byte_array_free_to_bytes (file);
}
