/* Protobuf fields by hand, for the messages that come by the million. */
#pragma once

#include "base/wire.h"

static inline PlugCursor
plug_cursor_from_bytes (GBytes *bytes)
{
  return plug_cursor (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static inline PlugCursor
plug_cursor_from_array (const GByteArray *array)
{
  return plug_cursor (array->data, array->len);
}

static inline gboolean
plug_field_is (const PlugField *field, guint number, PlugWireType type)
{
  return field->number == number && field->type == type;
}

/* The content of the last string or message numbered @number. Empty if there is none. */
PlugCursor plug_find_field (PlugCursor message, guint number);

/* Likewise for a whole number. 0 if there is none. */
guint64 plug_find_varint (PlugCursor message, guint number);

gsize plug_varint_size (guint64 value);

void plug_put_varint (GByteArray *out, guint number, guint64 value);
void plug_put_bytes (GByteArray *out, guint number, PlugCursor content);
void plug_put_string (GByteArray *out, guint number, const char *text);

/* Leaves out a zero, as proto3 does. */
void plug_put_float (GByteArray *out, guint number, float value);

/* What is appended between these two is the content of one field. */
guint plug_begin_field (GByteArray *out, guint number);
void plug_end_field (GByteArray *out, guint mark);
