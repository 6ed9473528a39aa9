#include "codec/exact/pcm/floats.h"

#include "codec/exact/pcm/flac.h"
#include "codec/exact/pcm/step.h"

#define PLACE_BITS 12
#define PRECISION_BITS 6
/* A channel takes the scale of its partner unless that is louder by more bits than this. */
#define MAX_PARTNER_LEAD 8

/* How the samples of one block are split. */
typedef struct {
  int shift;     /* the place of the integers' lowest bit */
  int floor;     /* no sample has a bit below this place */
  int precision; /* nor more bits than this, from its highest to its lowest */
} Scale;

static PlugPcmChannel
block_at (const PlugPcmChannel *channel, gsize start)
{
  return (PlugPcmChannel){ channel->first + start * channel->stride, channel->stride,
    MIN (channel->length - start, PLUG_FLAC_BLOCK_LENGTH), channel->sample_size };
}

/* How many bits a sample has below those of its integer, @count, which is not 0. */
static inline int
count_low_bits (const Scale *scale, guint32 count)
{
  int spare = scale->precision - (int) plug_log2 (count) - 1;

  return MAX (MIN (scale->shift - scale->floor, spare), 0);
}

static Scale
measure_block (const PlugPcmChannel *block)
{
  const PlugFloatType type = plug_float_type (block->sample_size);
  Scale scale = { .floor = G_MAXINT };

  for (gsize i = 0; i < block->length; i++) {
    PlugMagnitude magnitude = plug_magnitude_from_bits (&type, plug_pcm_channel_get (block, i));

    if (magnitude.digits == 0)
      continue;

    int top = plug_magnitude_top (magnitude);
    int bottom = magnitude.place + __builtin_ctzll (magnitude.digits);

    scale.shift = MAX (scale.shift, top - (PLUG_FLOATS_DEPTH - 1));
    scale.floor = MIN (scale.floor, bottom);
    scale.precision = MAX (scale.precision, top - bottom);
  }
  return scale;
}

static Scale
choose_scale (const PlugPcmChannel *block, const PlugPcmChannel *partner)
{
  Scale scale = measure_block (block);
  int shift = partner->first != block->first ? measure_block (partner).shift : 0;

  if (shift <= scale.shift + MAX_PARTNER_LEAD)
    scale.shift = MAX (scale.shift, shift);
  scale.floor = MIN (scale.floor, scale.shift);
  return scale;
}

static void
split_block (const PlugPcmChannel *block, Scale scale, gint32 *integers, PlugBitWriter *details)
{
  const PlugFloatType type = plug_float_type (block->sample_size);

  plug_bits_put (details, (guint32) scale.shift, PLACE_BITS);
  plug_bits_put (details, (guint32) scale.floor, PLACE_BITS);
  plug_bits_put (details, (guint32) scale.precision, PRECISION_BITS);
  for (gsize i = 0; i < block->length; i++) {
    guint64 bits = plug_pcm_channel_get (block, i);
    PlugMagnitude magnitude = plug_magnitude_from_bits (&type, bits);
    int n_below = scale.shift - magnitude.place;

    integers[i] = 0;
    if (magnitude.digits == 0 || plug_magnitude_top (magnitude) <= scale.shift)
      continue;

    guint32 count =
        (guint32) (n_below > 0 ? magnitude.digits >> n_below : magnitude.digits << -n_below);
    int n_low = count_low_bits (&scale, count);

    integers[i] = bits & type.sign ? -(gint32) count : (gint32) count;
    if (n_low > 0)
      plug_bits_put_long (
          details, magnitude.digits << (64 - n_below) >> (64 - n_low), (guint) n_low);
  }
}

/* Samples whose integer is 0 are kept whole. Most are silence, which need not be kept at the end.
 */
static void
add_escapes (const PlugPcmChannel *channel, const gint32 *integers, GByteArray *escapes)
{
  gsize end = channel->length;

  while (end > 0 && (integers[end - 1] != 0 || plug_pcm_channel_get (channel, end - 1) == 0))
    end--;
  for (gsize i = 0; i < end; i++) {
    if (integers[i] == 0)
      g_byte_array_append (escapes, channel->first + i * channel->stride, channel->sample_size);
  }
}

void
plug_floats_split (const PlugPcmChannel *channel, const PlugPcmChannel *partner, gint32 *integers,
    PlugBitWriter *details, GByteArray *escapes)
{
  PlugStep step;
  gboolean has_step = plug_step_find (channel, &step);

  plug_bits_put (details, (guint32) has_step, 1);
  if (has_step) {
    plug_bits_put (details, step.place, PLACE_BITS);
    plug_bits_put_long (details, step.digits, 63);
    plug_step_count (&step, channel, integers);
  }
  for (gsize start = 0; !has_step && start < channel->length; start += PLUG_FLAC_BLOCK_LENGTH) {
    PlugPcmChannel block = block_at (channel, start);
    PlugPcmChannel beside = block_at (partner, start);

    split_block (&block, choose_scale (&block, &beside), integers + start, details);
  }
  add_escapes (channel, integers, escapes);
}

static inline guint32
count_of (gint32 integer)
{
  return integer < 0 ? 0 - (guint32) integer : (guint32) integer;
}

static void
join_steps (const gint32 *integers, PlugBitReader *details, const PlugPcmChannel *channel)
{
  const PlugFloatType type = plug_float_type (channel->sample_size);
  PlugStep step;

  step.place = plug_bits_get (details, PLACE_BITS);
  step.digits = plug_bits_get_long (details, 63) | (guint64) 1 << 63;
  for (gsize i = 0; i < channel->length; i++) {
    if (integers[i] != 0)
      plug_pcm_channel_set (channel, i,
          plug_step_multiply (&step, &type, count_of (integers[i])) |
              (integers[i] < 0 ? type.sign : 0));
  }
}

static void
join_block (const gint32 *integers, PlugBitReader *details, const PlugPcmChannel *block)
{
  const PlugFloatType type = plug_float_type (block->sample_size);
  Scale scale;

  scale.shift = (int) plug_bits_get (details, PLACE_BITS);
  scale.floor = (int) plug_bits_get (details, PLACE_BITS);
  scale.precision = (int) plug_bits_get (details, PRECISION_BITS);
  for (gsize i = 0; i < block->length; i++) {
    if (integers[i] == 0)
      continue;

    guint32 count = count_of (integers[i]);
    int n_low = count_low_bits (&scale, count);
    PlugMagnitude magnitude = {
      (guint64) count << n_low | plug_bits_get_long (details, (guint) n_low), scale.shift - n_low
    };

    plug_pcm_channel_set (
        block, i, plug_magnitude_to_bits (&type, magnitude) | (integers[i] < 0 ? type.sign : 0));
  }
}

static gboolean
join_escapes (const gint32 *integers, PlugCursor escapes, const PlugPcmChannel *channel)
{
  for (gsize i = 0; i < channel->length; i++) {
    if (integers[i] != 0)
      continue;
    if (plug_cursor_left (&escapes) >= channel->sample_size)
      memcpy (channel->first + i * channel->stride,
          plug_cursor_read (&escapes, channel->sample_size), channel->sample_size);
    else
      plug_pcm_channel_set (channel, i, 0);
  }
  return plug_cursor_left (&escapes) == 0;
}

gboolean
plug_floats_join (
    const gint32 *integers, PlugCursor details, PlugCursor escapes, const PlugPcmChannel *channel)
{
  PlugBitReader reader = { details.at, plug_cursor_left (&details), 0 };
  gboolean has_step = (gboolean) plug_bits_get (&reader, 1);

  if (has_step)
    join_steps (integers, &reader, channel);
  for (gsize start = 0; !has_step && start < channel->length; start += PLUG_FLAC_BLOCK_LENGTH) {
    PlugPcmChannel block = block_at (channel, start);

    join_block (integers + start, &reader, &block);
  }
  return (reader.position + 7) / 8 == reader.size && join_escapes (integers, escapes, channel);
}
