#include "codec/exact/rows/range-coder.h"

/* The range is never under 32 bits, so a digit of this many loses next to nothing. */
#define DIGIT_BITS 16

static guint
bit_length (guint64 value)
{
  return value != 0 ? 64 - (guint) __builtin_clzll (value) : 0;
}

static guint32
read_word (PlugCursor *input)
{
  guint n_bytes = (guint) MIN (plug_cursor_left (input), 4);

  return n_bytes > 0 ? (guint32) plug_cursor_be (input, n_bytes) << (32 - 8 * n_bytes) : 0;
}

PlugRangeCoder
plug_range_encoder (GByteArray *out)
{
  return (PlugRangeCoder){ .range = G_MAXUINT64, .out = out };
}

PlugRangeCoder
plug_range_decoder (PlugCursor input)
{
  guint64 high = read_word (&input);
  guint64 low = read_word (&input);

  return (PlugRangeCoder){ G_MAXUINT64, high << 32 | low, NULL, input };
}

void
plug_range_carry (PlugRangeCoder *coder)
{
  for (guint i = coder->out->len - 1; ++coder->out->data[i] == 0; i--)
    continue;
}

void
plug_range_shift (PlugRangeCoder *coder)
{
  if (coder->out != NULL)
    plug_append_be (coder->out, (guint32) (coder->code >> 32), 4);
  coder->code = coder->code << 32 | (coder->out == NULL ? read_word (&coder->input) : 0);
  coder->range <<= 32;
}

/* Some value in the range ends in 32 zero bits, which the decoder supplies. */
void
plug_range_encoder_finish (PlugRangeCoder *coder)
{
  plug_range_narrow (coder, (guint32) -coder->code, 1);
}

static guint64
code_digit (PlugRangeCoder *coder, guint64 digit, guint64 base)
{
  guint64 size = coder->range / base;

  if (coder->out == NULL)
    digit = MIN (coder->code / size, base - 1);
  plug_range_narrow (coder, digit * size, size);
  return digit;
}

guint64
plug_code_uniform (PlugRangeCoder *coder, guint64 value, guint64 count)
{
  if (count <= 1)
    return 0;

  guint n_left = MAX (bit_length (count - 1), DIGIT_BITS) - DIGIT_BITS;
  guint64 coded = code_digit (coder, value >> n_left, ((count - 1) >> n_left) + 1);

  while (n_left > 0) {
    guint n_bits = MIN (n_left, DIGIT_BITS);

    n_left -= n_bits;
    coded =
        coded << n_bits | code_digit (coder, value >> n_left & ((1U << n_bits) - 1), 1U << n_bits);
  }
  return coded;
}

guint64
plug_code_count (PlugRangeCoder *coder, PlugCountModel *model, guint64 value)
{
  guint length = 0;

  while (
      length < 64 && plug_code_flag (coder, &model->is_longer[length], bit_length (value) > length))
    length++;
  if (length == 0)
    return 0;

  guint64 top = G_GUINT64_CONSTANT (1) << (length - 1);

  return top + plug_code_uniform (coder, value - top, top);
}
