#include "base/wire.h"

void
plug_append_u8 (GByteArray *out, guint8 value)
{
  g_byte_array_append (out, &value, 1);
}

void
plug_append_u32 (GByteArray *out, guint32 value)
{
  guint32 little_endian = GUINT32_TO_LE (value);

  g_byte_array_append (out, (const guint8 *) &little_endian, 4);
}

void
plug_append_varint (GByteArray *out, guint64 value)
{
  guint8 bytes[10];
  guint size = 0;

  for (; value >= 0x80; value >>= 7)
    bytes[size++] = (guint8) (value | 0x80);
  bytes[size++] = (guint8) value;
  g_byte_array_append (out, bytes, size);
}

void
plug_append_be (GByteArray *out, guint32 value, guint n_bytes)
{
  guint32 big_endian = GUINT32_TO_BE (value);

  g_byte_array_append (out, (const guint8 *) &big_endian + sizeof value - n_bytes, n_bytes);
}
