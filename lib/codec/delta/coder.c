#include "codec/delta/coder.h"

/* The range stays wide enough for a base of 34 bits to be coded in one step. */
#define RANGE_BITS 56
#define FULL_RANGE (G_GUINT64_CONSTANT (1) << RANGE_BITS)
#define LEAST_RANGE (FULL_RANGE >> 8)

#define CERTAIN PLUG_CHANCE (100)
#define LEARNING_SHIFT 4

/* No number in a packet needs more leading zeros. */
#define GOLOMB_MAX_ZEROS 12

static void
learn (PlugChance *chance, gboolean flag)
{
  if (flag)
    *chance += (CERTAIN - *chance) >> LEARNING_SHIFT;
  else
    *chance -= *chance >> LEARNING_SHIFT;
}

PlugDeltaPacketWriter
plug_delta_packet_writer (void)
{
  return (PlugDeltaPacketWriter){ .bytes = g_byte_array_sized_new (128), .range = FULL_RANGE };
}

static void
put_part (PlugDeltaPacketWriter *writer, guint64 start, guint64 size)
{
  writer->low += start;
  writer->range = size;
  if (writer->low >= FULL_RANGE) {
    guint8 *carried = writer->bytes->data + writer->bytes->len;

    while (++*--carried == 0)
      continue;
    writer->low -= FULL_RANGE;
  }
  for (; writer->range < LEAST_RANGE; writer->range <<= 8) {
    plug_append_u8 (writer->bytes, (guint8) (writer->low / LEAST_RANGE));
    writer->low = writer->low % LEAST_RANGE << 8;
  }
}

void
plug_delta_packet_put_digit (PlugDeltaPacketWriter *writer, guint64 digit, guint64 base)
{
  guint64 size = writer->range / base;

  put_part (writer, digit * size, size);
}

void
plug_delta_packet_put_flag (PlugDeltaPacketWriter *writer, PlugChance *chance, gboolean flag)
{
  guint64 split = writer->range / CERTAIN * (CERTAIN - *chance);

  put_part (writer, flag ? split : 0, flag ? writer->range - split : split);
  learn (chance, flag);
}

void
plug_delta_packet_put_golomb (PlugDeltaPacketWriter *writer, guint32 value, guint order)
{
  guint32 base = 1u << order;

  for (; value >= base; base *= 2) {
    plug_delta_packet_put_digit (writer, 0, 2);
    value -= base;
  }
  plug_delta_packet_put_digit (writer, 1, 2);
  plug_delta_packet_put_digit (writer, value, base);
}

GBytes *
plug_delta_packet_finish (PlugDeltaPacketWriter *writer)
{
  GByteArray *bytes = writer->bytes;
  guint64 unit = writer->low + writer->range > FULL_RANGE ? FULL_RANGE : LEAST_RANGE;

  /* Ends on the number in the range with the most trailing zeros. The reader supplies those. */
  put_part (writer, (unit - writer->low % unit) % unit, LEAST_RANGE - 1);
  while (bytes->len > 1 && bytes->data[bytes->len - 1] == 0)
    g_byte_array_set_size (bytes, bytes->len - 1);
  return g_byte_array_free_to_bytes (bytes);
}

static void
get_byte (PlugDeltaPacketReader *reader)
{
  reader->range <<= 8;
  reader->code <<= 8;
  if (reader->n_left > 0) {
    reader->code |= *reader->data++;
    reader->n_left--;
  }
}

static void
get_part (PlugDeltaPacketReader *reader, guint64 start, guint64 size)
{
  reader->code -= start;
  reader->range = size;
  while (reader->range < LEAST_RANGE)
    get_byte (reader);
}

PlugDeltaPacketReader
plug_delta_packet_reader (const guint8 *data, gsize size)
{
  PlugDeltaPacketReader reader = { .data = data, .n_left = size, .range = 1 };

  while (reader.range < FULL_RANGE)
    get_byte (&reader);
  return reader;
}

guint64
plug_delta_packet_get_digit (PlugDeltaPacketReader *reader, guint64 base)
{
  guint64 size = reader->range / base;
  guint64 digit = reader->code / size;

  if (digit >= base) {
    reader->failed = TRUE;
    return 0;
  }
  get_part (reader, digit * size, size);
  return digit;
}

gboolean
plug_delta_packet_get_flag (PlugDeltaPacketReader *reader, PlugChance *chance)
{
  guint64 split = reader->range / CERTAIN * (CERTAIN - *chance);
  gboolean flag = reader->code >= split;

  get_part (reader, flag ? split : 0, flag ? reader->range - split : split);
  learn (chance, flag);
  return flag;
}

guint32
plug_delta_packet_get_golomb (PlugDeltaPacketReader *reader, guint order)
{
  guint32 base = 1u << order;

  for (guint n_zeros = 0; plug_delta_packet_get_digit (reader, 2) == 0; base *= 2) {
    if (++n_zeros > GOLOMB_MAX_ZEROS) {
      reader->failed = TRUE;
      return 0;
    }
  }
  return base - (1u << order) + (guint32) plug_delta_packet_get_digit (reader, base);
}
