#include "plm/trailer.h"

#include "base/limits.h"
#include "plm/fields.h"

#define END_MARK_SIZE 4
#define HEAD_SIZE 8 /* the magic number, and the size of what follows */
#define TAIL_SIZE 8 /* the checksum, and that size again */

/* The offset is part of it, so that an index is not believed once its file has been moved within
 * another. */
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

gboolean
plug_plm_trailer_check (PlugCursor frame, guint64 offset)
{
  guint32 magic = plug_cursor_u32 (&frame);
  guint32 size = plug_cursor_u32 (&frame);

  if (magic != PLUG_PLM_TRAILER_MAGIC || size < TAIL_SIZE || size != plug_cursor_left (&frame))
    return FALSE;

  PlugCursor message = plug_cursor (plug_cursor_take (&frame, size - TAIL_SIZE), size - TAIL_SIZE);

  return plug_cursor_u32 (&frame) == compute_checksum (message, offset) &&
      plug_cursor_u32 (&frame) == size;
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
  if (plug_plm_trailer_check (plug_cursor (frame, size), offset))
    *message = g_bytes_new (frame + HEAD_SIZE, size - HEAD_SIZE - TAIL_SIZE);
  return TRUE;
}
