#include "plm/trailer.h"

#include "base/limits.h"
#include "plm/fields.h"
#include "plm/index-wire.h"

#define END_MARK_SIZE 4
#define HEAD_SIZE 8 /* the magic number, and the size of what follows */
#define TAIL_SIZE 8 /* the checksum, and that size again */

#define INDEX_OFFSET 7 /* a field number in plug.proto */

/* The checksum covers the offset, so that an index is not trusted once bytes were added or lost
 * before it. */
static guint32
compute_checksum (PlugCursor message, guint64 offset)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint64 little_endian = GUINT64_TO_LE (offset);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, (const guint8 *) &little_endian, sizeof little_endian);
  g_checksum_update (checksum, message.at, (gssize) plug_cursor_left (&message));
  g_checksum_get_digest (checksum, digest, &size);

  PlugCursor cursor = plug_cursor (digest, size);

  return plug_cursor_u32 (&cursor);
}

GBytes *
plug_plm_trailer_new (GBytes *message, guint64 offset)
{
  PlugCursor content = plug_cursor_from_bytes (message);
  guint size = plug_cursor_left (&content);
  GByteArray *out = g_byte_array_new ();

  plug_append_u32 (out, PLUG_PLM_TRAILER_MAGIC);
  plug_append_u32 (out, size + TAIL_SIZE);
  g_byte_array_append (out, content.at, size);
  plug_append_u32 (out, compute_checksum (content, offset));
  plug_append_u32 (out, size + TAIL_SIZE);
  return g_byte_array_free_to_bytes (out);
}

/* Where an older index, which does not state its offset, was written. It lists the last block, and
 * is still the same distance from that. */
static guint64
guess_first_offset (PlugCursor message, guint64 offset, guint64 last_block)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (message.at, plug_cursor_left (&message));
  g_autoptr (PlugPlmIndex) index = plug_plm_index_unpack_times (bytes);
  guint64 last_listed = 0;

  for (guint i = 0; index != NULL && i < index->streams->len; i++) {
    GArray *points = plug_plm_index_stream (index, i)->points;

    if (points->len > 0)
      last_listed = MAX (last_listed, g_array_index (points, PlugPlmPoint, points->len - 1).offset);
  }
  return last_listed + (offset - last_block);
}

GBytes *
plug_plm_trailer_parse (PlugCursor frame, guint64 offset, guint64 last_block, gboolean *has_moved)
{
  guint32 magic = plug_cursor_u32 (&frame);
  guint32 size = plug_cursor_u32 (&frame);

  if (magic != PLUG_PLM_TRAILER_MAGIC || size < TAIL_SIZE || size != plug_cursor_left (&frame))
    return NULL;

  PlugCursor message = plug_cursor (plug_cursor_read (&frame, size - TAIL_SIZE), size - TAIL_SIZE);
  guint64 stated = plug_find_varint (message, INDEX_OFFSET);
  guint64 first_offset = stated != 0 ? stated : offset;
  guint32 checksum = plug_cursor_u32 (&frame);

  if (stated == 0 && last_block != 0 && checksum != compute_checksum (message, offset))
    first_offset = guess_first_offset (message, offset, last_block);
  if (checksum != compute_checksum (message, first_offset) || plug_cursor_u32 (&frame) != size)
    return NULL;
  *has_moved = first_offset != offset;
  return plug_cursor_dup_bytes (message);
}

gboolean
plug_plm_trailer_read (const PlugPlmInput *input, GBytes **message, GError **error)
{
  guint8 bytes[END_MARK_SIZE + HEAD_SIZE];

  *message = NULL;
  if (input->size < sizeof bytes + TAIL_SIZE)
    return TRUE;
  if (!plug_plm_input_read_all (input, input->size - 4, bytes, 4, error))
    return FALSE;

  PlugCursor cursor = plug_cursor (bytes, 4);
  guint64 size = (guint64) plug_cursor_u32 (&cursor) + HEAD_SIZE;

  if (size > PLUG_MAX_RECORD_SIZE || size + END_MARK_SIZE > input->size)
    return TRUE;

  guint64 offset = input->size - size;

  if (!plug_plm_input_read_all (input, offset - END_MARK_SIZE, bytes, sizeof bytes, error))
    return FALSE;
  cursor = plug_cursor (bytes, sizeof bytes);
  if (plug_cursor_u32 (&cursor) != 0 || plug_cursor_u32 (&cursor) != PLUG_PLM_TRAILER_MAGIC)
    return TRUE;

  g_autofree guint8 *frame = g_malloc (size);

  if (!plug_plm_input_read_all (input, offset, frame, size, error))
    return FALSE;

  gboolean has_moved = FALSE;

  *message = plug_plm_trailer_parse (plug_cursor (frame, size), offset, 0, &has_moved);
  if (has_moved)
    g_clear_pointer (message, g_bytes_unref);
  return TRUE;
}
