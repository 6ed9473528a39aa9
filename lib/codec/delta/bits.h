/* Strings of bits, most significant first, and Rice and exponential Golomb codes in them. */
#pragma once

#include "base/wire.h"

/* No number in a packet needs more leading zeros. */
#define PLUG_RICE_MAX_ZEROS 32
#define PLUG_GOLOMB_MAX_ZEROS 24

typedef struct {
  GByteArray *bytes;
  guint64 pending;
  guint n_pending;
} PlugPacketWriter;

/* Past the end it gives zeros, and sets cursor.failed. */
typedef struct {
  PlugCursor cursor;
  guint64 pending;
  guint n_pending;
} PlugPacketReader;

static inline guint32
plug_low_bits (guint64 value, guint n_bits)
{
  return (guint32) (value & ((G_GUINT64_CONSTANT (1) << n_bits) - 1));
}

/* Writes the low @n_bits of @value: 32 at most. */
static inline void
plug_packet_put (PlugPacketWriter *writer, guint32 value, guint n_bits)
{
  writer->pending = writer->pending << n_bits | plug_low_bits (value, n_bits);
  for (writer->n_pending += n_bits; writer->n_pending >= 8; writer->n_pending -= 8)
    plug_append_u8 (writer->bytes, (guint8) (writer->pending >> (writer->n_pending - 8)));
}

static inline void
plug_packet_put_rice (PlugPacketWriter *writer, guint32 value)
{
  plug_packet_put (writer, 0, value / 2);
  plug_packet_put (writer, 2 + value % 2, 2);
}

static inline void
plug_packet_put_golomb (PlugPacketWriter *writer, guint32 value, guint order)
{
  guint32 shifted = value + (1u << order);
  guint n_bits = order + 1;

  for (; shifted >> n_bits != 0; n_bits++)
    plug_packet_put (writer, 0, 1);
  plug_packet_put (writer, shifted, n_bits);
}

static inline void
plug_packet_pad (PlugPacketWriter *writer)
{
  plug_packet_put (writer, 0, (8 - writer->n_pending) % 8);
}

static inline guint32
plug_packet_get (PlugPacketReader *reader, guint n_bits)
{
  for (; reader->n_pending < n_bits; reader->n_pending += 8)
    reader->pending = reader->pending << 8 | plug_cursor_u8 (&reader->cursor);
  reader->n_pending -= n_bits;
  return plug_low_bits (reader->pending >> reader->n_pending, n_bits);
}

/* Reads zeros up to and with a one, and counts them. */
static inline guint
plug_packet_get_zeros (PlugPacketReader *reader, guint limit)
{
  guint n_zeros = 0;

  while (plug_packet_get (reader, 1) == 0) {
    if (++n_zeros > limit) {
      reader->cursor.failed = TRUE;
      return 0;
    }
  }
  return n_zeros;
}

static inline guint32
plug_packet_get_rice (PlugPacketReader *reader)
{
  guint half = plug_packet_get_zeros (reader, PLUG_RICE_MAX_ZEROS);

  return 2 * half + plug_packet_get (reader, 1);
}

static inline guint32
plug_packet_get_golomb (PlugPacketReader *reader, guint order)
{
  guint n_bits = plug_packet_get_zeros (reader, PLUG_GOLOMB_MAX_ZEROS) + order;

  return (1u << n_bits) + plug_packet_get (reader, n_bits) - (1u << order);
}
