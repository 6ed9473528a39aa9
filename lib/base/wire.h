/* Reading and writing bytes: varints, numbers of either byte order, and protobuf fields. */
#pragma once

#include <glib.h>
#include <string.h>

/* A position in bytes that cannot be trusted. A read past the end gives zero and sets @failed, so
 * a parser may read several things and check once. */
typedef struct {
  const guint8 *at;
  const guint8 *end;
  gboolean failed;
} PlugCursor;

typedef enum {
  PLUG_WIRE_VARINT = 0,
  PLUG_WIRE_FIXED64 = 1,
  PLUG_WIRE_BYTES = 2,
  PLUG_WIRE_FIXED32 = 5,
} PlugWireType;

typedef struct {
  guint number;
  PlugWireType type;
  guint64 varint;     /* for PLUG_WIRE_VARINT */
  PlugCursor content; /* for the other types */
} PlugField;

static inline PlugCursor
plug_cursor (const void *data, gsize size)
{
  const guint8 *start = size > 0 ? data : (const guint8 *) "";

  return (PlugCursor){ start, start + size, FALSE };
}

static inline PlugCursor
plug_cursor_from_bytes (GBytes *bytes)
{
  return plug_cursor (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static inline gsize
plug_cursor_left (const PlugCursor *cursor)
{
  return (gsize) (cursor->end - cursor->at);
}

/* Steps over @size bytes and returns them, or NULL. */
static inline const guint8 *
plug_cursor_read (PlugCursor *cursor, guint64 size)
{
  const guint8 *start = cursor->at;

  if (G_UNLIKELY (size > plug_cursor_left (cursor))) {
    cursor->at = cursor->end;
    cursor->failed = TRUE;
    return NULL;
  }
  cursor->at += size;
  return start;
}

static inline guint8
plug_cursor_u8 (PlugCursor *cursor)
{
  cursor->failed |= cursor->at == cursor->end;
  return cursor->at < cursor->end ? *cursor->at++ : 0;
}

static inline guint32
plug_cursor_u32 (PlugCursor *cursor)
{
  const guint8 *bytes = plug_cursor_read (cursor, 4);
  guint32 value = 0;

  if (bytes != NULL)
    memcpy (&value, bytes, 4);
  return GUINT32_FROM_LE (value);
}

/* A big-endian number of up to 8 bytes. */
static inline guint64
plug_cursor_be (PlugCursor *cursor, guint n_bytes)
{
  const guint8 *bytes = plug_cursor_read (cursor, n_bytes);
  guint64 value = 0;

  if (bytes != NULL)
    memcpy ((guint8 *) &value + sizeof value - n_bytes, bytes, n_bytes);
  return GUINT64_FROM_BE (value);
}

static inline guint64
plug_cursor_varint (PlugCursor *cursor)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
    guint8 byte = *cursor->at++;

    value |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  cursor->failed = TRUE;
  return 0;
}

/* Reads the next field of a message. FALSE at its end, and with @failed set if it is malformed. */
static inline gboolean
plug_cursor_field (PlugCursor *cursor, PlugField *field)
{
  if (cursor->at == cursor->end || cursor->failed)
    return FALSE;

  guint64 tag = plug_cursor_varint (cursor);
  guint64 size = 0;

  field->number = (guint) (tag >> 3);
  field->type = (PlugWireType) (tag & 7);
  field->varint = 0;
  if (field->type == PLUG_WIRE_BYTES)
    size = plug_cursor_varint (cursor);
  else if (field->type == PLUG_WIRE_VARINT)
    field->varint = plug_cursor_varint (cursor);
  else if (field->type == PLUG_WIRE_FIXED32)
    size = 4;
  else if (field->type == PLUG_WIRE_FIXED64)
    size = 8;
  else
    cursor->failed = TRUE;

  const guint8 *start = cursor->at;

  plug_cursor_read (cursor, size);
  field->content = (PlugCursor){ start, cursor->at, FALSE };
  return !cursor->failed;
}

static inline guint32
plug_float_to_bits (float value)
{
  guint32 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

/* Unlike ==, this tells 0 from -0, and a NaN equals itself. */
static inline gboolean
plug_floats_are_same (const float *a, const float *b, gsize n_values)
{
  for (gsize i = 0; i < n_values; i++) {
    if (plug_float_to_bits (a[i]) != plug_float_to_bits (b[i]))
      return FALSE;
  }
  return TRUE;
}

static inline float
plug_float_from_bits (guint32 bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* Maps 0, -1, 1, -2... to 0, 1, 2, 3... */
static inline guint64
plug_zigzag (gint64 value)
{
  return ((guint64) value << 1) ^ (value < 0 ? G_MAXUINT64 : 0);
}

static inline gint64
plug_unzigzag (guint64 value)
{
  return (gint64) ((value >> 1) ^ (0 - (value & 1)));
}

void plug_append_u8 (GByteArray *out, guint8 value);
void plug_append_u32 (GByteArray *out, guint32 value);
void plug_append_be (GByteArray *out, guint32 value, guint n_bytes);
void plug_append_varint (GByteArray *out, guint64 value);
