#include "codec/flac-frame.h"

#include "base/wire.h"

#define HEADER_POLYNOMIAL 0x07

/* It is coded as a character is in UTF-8. */
static guint64
read_number (PlugCursor *cursor)
{
  guint8 lead = plug_cursor_u8 (cursor);
  guint n_bytes = 8 - g_bit_storage (lead ^ 0xff);
  guint64 number = lead & 0x7f >> n_bytes;

  for (guint i = 1; i < n_bytes; i++)
    number = number << 6 | (plug_cursor_u8 (cursor) & 0x3f);
  return number;
}

static guint
read_block_size (PlugCursor *cursor, guint code)
{
  if (code != 6 && code != 7)
    return code == 1 ? 192 : code < 6 ? 144U << code : 1U << code;

  guint high = code == 7 ? plug_cursor_u8 (cursor) : 0;

  return (high << 8 | plug_cursor_u8 (cursor)) + 1;
}

/* RFC 9639, section 9.1. */
gboolean
plug_flac_read_frame (const guint8 *data, gsize size, guint block_size, PlugFlacFrame *frame)
{
  PlugCursor cursor = plug_cursor (data, size);
  guint8 crc = 0;

  if (plug_cursor_read (&cursor, 4) == NULL || data[0] != 0xff || (data[1] & 0xfe) != 0xf8)
    return FALSE;

  guint64 number = read_number (&cursor);
  guint rate_code = data[2] & 15;

  frame->n_samples = read_block_size (&cursor, data[2] >> 4);
  frame->first_sample = data[1] & 1 ? number : number * MAX (block_size, frame->n_samples);
  plug_cursor_read (&cursor, rate_code == 12 ? 1 : rate_code > 12 ? 2 : 0);

  const guint8 *stated = plug_cursor_read (&cursor, 1);

  for (const guint8 *byte = data; !cursor.failed && byte < stated; byte++) {
    crc ^= *byte;
    for (guint bit = 0; bit < 8; bit++)
      crc = (guint8) (crc << 1 ^ (crc >> 7 ? HEADER_POLYNOMIAL : 0));
  }
  return !cursor.failed && crc == *stated;
}

/* A frame ends in the CRC of all the rest, so the CRC of the whole is 0 (RFC 9639, section 9.3).
 * The polynomial is x^16 + x^15 + x^2 + 1, for which a byte's step needs no table. */
gboolean
plug_flac_frame_is_intact (const guint8 *data, gsize size)
{
  guint16 crc = 0;

  for (gsize i = 0; i < size; i++) {
    guint top = crc >> 8 ^ data[i];

    crc = (guint16) (crc << 8 ^ top << 1 ^ top << 2 ^ (__builtin_parity (top) ? 0x8003 : 0));
  }
  return crc == 0 && size > 0 && data[0] == 0xff;
}
