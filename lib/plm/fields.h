/* Protobuf fields by hand, for the messages that come by the million. */
#pragma once

#include "base/wire.h"

static inline PlugCursor
plug_cursor_from_array (const GByteArray *array)
{
  return plug_cursor (array->data, array->len);
}

static inline GBytes *
plug_cursor_dup_bytes (PlugCursor content)
{
  return g_bytes_new (content.at, plug_cursor_left (&content));
}

/* A string field as valid UTF-8. */
static inline char *
plug_cursor_dup_text (PlugCursor text)
{
  return g_utf8_make_valid ((const char *) text.at, (gssize) plug_cursor_left (&text));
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

/* What follows the last slash of a type URL. */
PlugCursor plug_url_type (PlugCursor url);

/* The size of @size bytes with their length before them. */
gsize plug_prefixed_size (gsize size);

void plug_put_varint (GByteArray *out, guint number, guint64 value);
void plug_put_bytes (GByteArray *out, guint number, PlugCursor content);
void plug_put_string (GByteArray *out, guint number, const char *text);

/* These leave out a zero, as proto3 does. */
void plug_put_nonzero (GByteArray *out, guint number, guint64 value);
void plug_put_float (GByteArray *out, guint number, float value);

/* Copies the fields of @message, except those numbered from @first to @last. */
void plug_put_fields_except (GByteArray *out, PlugCursor message, guint first, guint last);

/* What is appended between these two is the content of one field. */
guint plug_begin_field (GByteArray *out, guint number);
void plug_end_field (GByteArray *out, guint mark);
