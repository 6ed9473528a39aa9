#include "plm/fields.h"

PlugCursor
plug_find_field (PlugCursor message, guint number)
{
  PlugCursor found = plug_cursor (NULL, 0);
  PlugField field;

  while (plug_cursor_field (&message, &field)) {
    if (plug_field_is (&field, number, PLUG_WIRE_BYTES))
      found = field.content;
  }
  return found;
}

guint64
plug_find_varint (PlugCursor message, guint number)
{
  guint64 value = 0;
  PlugField field;

  while (plug_cursor_field (&message, &field)) {
    if (plug_field_is (&field, number, PLUG_WIRE_VARINT))
      value = field.varint;
  }
  return value;
}

gsize
plug_varint_size (guint64 value)
{
  gsize size = 1;

  for (; value >= 0x80; value >>= 7)
    size++;
  return size;
}

void
plug_put_varint (GByteArray *out, guint number, guint64 value)
{
  plug_append_varint (out, number << 3 | PLUG_WIRE_VARINT);
  plug_append_varint (out, value);
}

void
plug_put_bytes (GByteArray *out, guint number, PlugCursor content)
{
  plug_append_varint (out, number << 3 | PLUG_WIRE_BYTES);
  plug_append_varint (out, plug_cursor_left (&content));
  g_byte_array_append (out, content.at, plug_cursor_left (&content));
}

void
plug_put_string (GByteArray *out, guint number, const char *text)
{
  plug_put_bytes (out, number, plug_cursor (text, strlen (text)));
}

void
plug_put_float (GByteArray *out, guint number, float value)
{
  if (plug_float_to_bits (value) == 0)
    return;
  plug_append_varint (out, number << 3 | PLUG_WIRE_FIXED32);
  plug_append_u32 (out, plug_float_to_bits (value));
}

guint
plug_begin_field (GByteArray *out, guint number)
{
  plug_append_varint (out, number << 3 | PLUG_WIRE_BYTES);
  plug_append_u8 (out, 0);
  return out->len;
}

void
plug_end_field (GByteArray *out, guint mark)
{
  guint size = out->len - mark;
  guint extra = plug_varint_size (size) - 1;

  /* One byte was left for the length. */
  if (extra > 0) {
    g_byte_array_set_size (out, out->len + extra);
    memmove (out->data + mark + extra, out->data + mark, size);
  }

  guint8 *at = out->data + mark - 1;

  for (; size >= 0x80; size >>= 7)
    *at++ = (guint8) (size | 0x80);
  *at = (guint8) size;
}
