#include "codec/curves/bits.h"

void
plug_bits_put_number (PlugBitWriter *writer, guint64 value, guint order)
{
  guint64 high = (value >> order) + 1;
  guint length = plug_log2 (high);

  /* Most codes fit one write. */
  if (G_LIKELY (2 * length + order < 32)) {
    guint64 low = value & ((1u << order) - 1);
    guint64 rest = low << length | (high - (1u << length));

    plug_bits_put (writer, (guint32) ((rest * 2 + 1) << length), 2 * length + 1 + order);
    return;
  }
  plug_bits_put_long (writer, 0, length);
  plug_bits_put (writer, 1, 1);
  plug_bits_put_long (writer, high, length);
  plug_bits_put_long (writer, value, order);
}

guint64
plug_bits_get_number (PlugBitReader *reader, guint order)
{
  guint length = 0;

  while (plug_bits_get (reader, 1) == 0 && length < 63)
    length++;

  guint64 high = (G_GUINT64_CONSTANT (1) << length | plug_bits_get_long (reader, length)) - 1;

  return high << order | plug_bits_get_long (reader, order);
}

void
plug_bits_put_choice (PlugBitWriter *writer, guint32 value, guint64 count)
{
  guint length = plug_log2 (count);
  guint64 n_short = (G_GUINT64_CONSTANT (2) << length) - count;

  if (value < n_short) {
    plug_bits_put (writer, value, length);
  } else {
    plug_bits_put (writer, (guint32) ((value + n_short) / 2), length);
    plug_bits_put (writer, (guint32) ((value + n_short) % 2), 1);
  }
}

guint32
plug_bits_get_choice (PlugBitReader *reader, guint64 count)
{
  guint length = plug_log2 (count);
  guint64 n_short = (G_GUINT64_CONSTANT (2) << length) - count;
  guint64 value = plug_bits_get (reader, length);

  return (guint32) (value < n_short ? value : 2 * value + plug_bits_get (reader, 1) - n_short);
}
