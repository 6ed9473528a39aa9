#include "plm/fields.h"

PlugCursor
plug_find_field (PlugCursor message, guint number)
{
  PlugCursor found = plug_cursor (NULL, 0);

  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (plug_field_is (&field, number, PLUG_WIRE_BYTES))
      found = field.content;
  }
  return found;
}

guint64
plug_find_varint (PlugCursor message, guint number)
{
  guint64 value = 0;

  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (plug_field_is (&field, number, PLUG_WIRE_VARINT))
      value = field.varint;
  }
  return value;
}

PlugCursor
plug_url_type (PlugCursor url)
{
  const guint8 *at = url.end;

  while (at > url.at && at[-1] != '/')
    at--;
  return (PlugCursor){ at, url.end, FALSE };
}

gsize
plug_prefixed_size (gsize size)
{
  gsize total = size + 1;

  for (; size >= 0x80; size >>= 7)
    total++;
  return total;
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
plug_put_nonzero (GByteArray *out, guint number, guint64 value)
{
  if (value != 0)
    plug_put_varint (out, number, value);
}

void
plug_put_float (GByteArray *out, guint number, float value)
{
  if (plug_float_to_bits (value) == 0)
    return;
  plug_append_varint (out, number << 3 | PLUG_WIRE_FIXED32);
  plug_append_u32 (out, plug_float_to_bits (value));
}

void
plug_put_fields_except (GByteArray *out, PlugCursor message, guint first, guint last)
{
  PlugField field;

  for (const guint8 *start = message.at; plug_cursor_field (&message, &field); start = message.at) {
    if (field.number < first || field.number > last)
      g_byte_array_append (out, start, message.at - start);
  }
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
  guint extra = plug_prefixed_size (size) - size - 1;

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
