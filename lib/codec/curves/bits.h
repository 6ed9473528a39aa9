/* Plain bits, least significant first, and the variable-length numbers made of them. */
#pragma once

#include "base/wire.h"

/* Start from zeros. Lowering @n_bits discards what was written after that point. */
typedef struct {
  guint8 *data;
  gsize capacity;
  guint64 n_bits;
} PlugBitWriter;

/* Bits past the end read as ones, which end every code. */
typedef struct {
  const guint8 *data;
  gsize size;
  guint64 position;
} PlugBitReader;

/* @value has no more than @n_bits bits, which is at most 32. */
static inline void
plug_bits_put (PlugBitWriter *writer, guint32 value, guint n_bits)
{
  gsize at = writer->n_bits / 8;
  guint used = writer->n_bits % 8;

  if (G_UNLIKELY (at + 8 > writer->capacity)) {
    writer->capacity = 2 * at + 256;
    writer->data = g_realloc (writer->data, writer->capacity);
  }

  guint64 kept = used > 0 ? writer->data[at] & ((1u << used) - 1) : 0;
  guint64 word = GUINT64_TO_LE (kept | (guint64) value << used);

  memcpy (writer->data + at, &word, 8);
  writer->n_bits += n_bits;
}

static inline guint32
plug_bits_get (PlugBitReader *reader, guint n_bits)
{
  guint64 at = reader->position / 8;
  guint64 word = G_MAXUINT64;

  if (G_LIKELY (at + 8 <= reader->size))
    memcpy (&word, reader->data + at, 8);
  else if (at < reader->size)
    memcpy (&word, reader->data + at, reader->size - at);
  word = GUINT64_FROM_LE (word) >> reader->position % 8;
  reader->position += n_bits;
  return (guint32) (word & ((G_GUINT64_CONSTANT (1) << n_bits) - 1));
}

/* The low @n_bits of @value, which are at most 63. */
static inline void
plug_bits_put_long (PlugBitWriter *writer, guint64 value, guint n_bits)
{
  value &= (G_GUINT64_CONSTANT (1) << n_bits) - 1;
  plug_bits_put (writer, (guint32) value, MIN (n_bits, 32));
  if (n_bits > 32)
    plug_bits_put (writer, (guint32) (value >> 32), n_bits - 32);
}

static inline guint64
plug_bits_get_long (PlugBitReader *reader, guint n_bits)
{
  guint64 low = plug_bits_get (reader, MIN (n_bits, 32));

  return n_bits > 32 ? low | (guint64) plug_bits_get (reader, n_bits - 32) << 32 : low;
}

static inline void
plug_bits_put_floats (PlugBitWriter *writer, const float *values, guint n_values)
{
  for (guint i = 0; i < n_values; i++)
    plug_bits_put (writer, plug_float_to_bits (values[i]), 32);
}

static inline gboolean
plug_bits_ran_out (const PlugBitReader *reader)
{
  return reader->position > (guint64) reader->size * 8;
}

/* The place of the highest bit of @value, which is not 0. */
static inline guint
plug_log2 (guint64 value)
{
  return 63 - (guint) __builtin_clzll (value);
}

/* An Exp-Golomb code: short for values up to about 2^@order. @value is less than 2^63. */
void plug_bits_put_number (PlugBitWriter *writer, guint64 value, guint order);
guint64 plug_bits_get_number (PlugBitReader *reader, guint order);

static inline guint
plug_number_size (guint64 value, guint order)
{
  return 2 * plug_log2 ((value >> order) + 1) + 1 + order;
}

static inline void
plug_bits_put_signed (PlugBitWriter *writer, gint64 value, guint order)
{
  plug_bits_put_number (writer, plug_zigzag (value), order);
}

/* Keeps the low 32 bits. */
static inline gint32
plug_bits_get_signed (PlugBitReader *reader, guint order)
{
  return (gint32) plug_unzigzag (plug_bits_get_number (reader, order));
}

/* A truncated binary code: one of @count equally likely values, from 0. @count is at most 2^32. */
void plug_bits_put_choice (PlugBitWriter *writer, guint32 value, guint64 count);
guint32 plug_bits_get_choice (PlugBitReader *reader, guint64 count);
