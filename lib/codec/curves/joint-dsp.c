#include "codec/curves/joint-dsp.h"

#include "base/lanes.h"

static void
read_steps_in_turn (
    PlugJointBlock *block, gsize at, gsize end, PlugSymbolReader *symbols, PlugBitReader *bits)
{
  for (; at < end; at++) {
#pragma GCC unroll 3
    for (guint channel = 0; channel < 3; channel++)
      plug_joint_block_read (block, channel, at, symbols, bits);
  }
}

#if N_FLOATS == 1 || G_BYTE_ORDER != G_LITTLE_ENDIAN

const PlugJointDsp PLUG_DSP (plug_joint_dsp) = { read_steps_in_turn };

#else

/* The plain routine in error-model.h and joint-block.h, with a lane for each channel. The fourth
 * lane is unused. Only looking up the symbols is left to do one channel at a time. */
typedef LANES_OF (gint32, 4) Channels;
typedef LANES_OF (guint32, 4) Sums;

#define BY_CHANNEL(Type, array, rest) ((Type){ (array)[0] rest, (array)[1] rest, (array)[2] rest })

/* This many low bits of an error can be had with one load, from any bit of a byte. */
#define MOST_QUICK_SHIFT 24

G_STATIC_ASSERT (PLUG_JOINT_BLOCK *MOST_QUICK_SHIFT / 8 + 8 <= PLUG_STREAM_PADDING);

PLUG_ALWAYS_INLINE Channels
at_least_zero (Channels a)
{
  return (Channels) BY_TARGET (
      , _mm_max_epi32 ((__m128i) a, _mm_setzero_si128 ()), vmaxq_s32 (a, vdupq_n_s32 (0)));
}

PLUG_ALWAYS_INLINE gboolean
is_any (Channels mask)
{
  return BY_TARGET (, _mm_movemask_epi8 ((__m128i) mask), vmaxvq_u32 ((Sums) mask)) != 0;
}

/* Moves each lane on to the channel one or two later. */
#define TO_NEXT(lanes) __builtin_shufflevector (lanes, (Sums){ 0 }, 4, 0, 1, 4)
#define TO_LAST(lanes) __builtin_shufflevector (lanes, (Sums){ 0 }, 4, 4, 0, 4)

typedef struct {
  Sums taps[PLUG_N_TAPS];
  Sums siblings[PLUG_N_SIBLING_TERMS];
  Sums changes[PLUG_N_TAPS];
  Sums values;
  Sums offset_change;
  Channels level;
  Channels burst;

  guint64 states[3];
  const guint8 *words[3];
  const guint8 *bytes[3]; /* of each bit stream */
  Sums positions;         /* in bits from there */
} Decoder;

PLUG_ALWAYS_INLINE Decoder
load_decoder (const PlugJointBlock *block, gsize at, const PlugSymbolReader *symbols,
    const PlugBitReader *bits)
{
  Decoder decoder = {
    .values = (Sums) BY_CHANNEL (Channels, block->values, [PLUG_JOINT_PAST + at - 1]),
    .offset_change = { 0, plug_joint_block_offset_change (block, 1, at) },
    .level = BY_CHANNEL (Channels, block->models, .level),
    .burst = BY_CHANNEL (Channels, block->models, .burst),
    .positions = BY_CHANNEL (Sums, bits, .position % 8),
  };

  for (guint i = 0; i < PLUG_N_TAPS; i++) {
    decoder.taps[i] = BY_CHANNEL (Sums, block->taps, [i]);
    decoder.changes[i] =
        (Sums) BY_CHANNEL (Channels, block->changes, [PLUG_JOINT_PAST + at - 1 - i]);
  }
  for (guint i = 0; i < PLUG_N_SIBLING_TERMS; i++)
    decoder.siblings[i] = BY_CHANNEL (Sums, block->siblings, [i]);
  for (guint i = 0; i < 3; i++) {
    decoder.states[i] = symbols[i].state;
    decoder.words[i] = symbols[i].input.at;
    decoder.bytes[i] = bits[i].data + bits[i].position / 8;
  }
  return decoder;
}

PLUG_ALWAYS_INLINE void
save_decoder (
    const Decoder *decoder, PlugJointBlock *block, PlugSymbolReader *symbols, PlugBitReader *bits)
{
#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++) {
    block->models[i].level = decoder->level[i];
    block->models[i].burst = decoder->burst[i];
    symbols[i].state = decoder->states[i];
    plug_cursor_read (&symbols[i].input, (guint64) (decoder->words[i] - symbols[i].input.at));
    bits[i].position = bits[i].position / 8 * 8 + decoder->positions[i];
  }
}

/* In quarters of a step. */
PLUG_ALWAYS_INLINE Channels
predict (const Decoder *decoder, const PlugJointBlock *block, gsize at)
{
  const Sums *taps = decoder->taps;
  const Sums *changes = decoder->changes;
  Sums older = (Sums) (BY_CHANNEL (Channels, block->pulls, [at]) >> 3) + 16 + taps[3] * changes[3] +
      taps[2] * changes[2] + taps[1] * changes[1] + decoder->siblings[1] * TO_LAST (changes[1]);
  Sums newest = taps[0] * changes[0] + decoder->siblings[0] * TO_NEXT (changes[0]);

  return (Channels) (older - decoder->offset_change * 64 + newest) >> 5;
}

/* Reads the low bits of each error, less their centring. */
PLUG_ALWAYS_INLINE Sums
read_low_bits (Decoder *decoder, Sums shift)
{
  Sums mask = ((Sums){ 1, 1, 1, 1 } << shift) - 1;
  Sums offsets = decoder->positions / 8;
  guint32 words[3];

#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++)
    memcpy (&words[i], decoder->bytes[i] + offsets[i], sizeof words[i]);

  Sums low = BY_CHANNEL (Sums, words, ) >> decoder->positions % 8 & mask;

  decoder->positions += shift;
  return low - mask / 2;
}

PLUG_ALWAYS_INLINE void
record (Decoder *decoder, PlugJointBlock *block, gsize at, Sums change, Channels score)
{
  Sums was_odd = decoder->values & 1;

  for (guint i = PLUG_N_TAPS - 1; i > 0; i--)
    decoder->changes[i] = decoder->changes[i - 1];
  decoder->changes[0] = 2 * change + decoder->offset_change;
  decoder->values += change;
  decoder->offset_change = TO_NEXT ((decoder->values & 1) - was_odd) & (Sums){ 0, G_MAXUINT32 };
  decoder->level = at_least_zero (decoder->level + (score * 3 >> 3));
  decoder->burst = (decoder->burst * 3 + score * 2) >> 2;
#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++) {
    block->values[i][PLUG_JOINT_PAST + at] = (gint32) decoder->values[i];
    block->changes[i][PLUG_JOINT_PAST + at] = (gint32) decoder->changes[0][i];
    block->scores[i][at] = (gint16) score[i];
  }
}

/* Does nothing, and returns FALSE, if the step has an escape or very large errors. */
PLUG_ALWAYS_INLINE gboolean
read_usual_step (Decoder *decoder, PlugJointBlock *block, gsize at)
{
  Channels quarters = predict (decoder, block, at);
  Channels activity = { block->activity[at + 2], block->activity[at + 1], block->activity[at] };
  Channels width = at_least_zero (decoder->level + decoder->burst + activity) >> 7;
  Channels shift = at_least_zero ((width >> 1) - (PLUG_N_WIDTHS / 2 - 1));
  Sums offsets = (Sums) ((width - 2 * shift) * PLUG_N_LEANS + (quarters & 3 & (shift == 0))) *
      (guint32) sizeof (PlugDistribution);
  const PlugDistribution *chosen[3];
  guint found[3];

#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++) {
    chosen[i] = (const PlugDistribution *) ((const char *) block->distributions + offsets[i]);
    found[i] = plug_symbols_peek (decoder->states[i], chosen[i]);
  }
  /* One test finds an escape in any of the three. */
  G_STATIC_ASSERT (PLUG_SYMBOL_ESCAPE == 0);
  if (G_UNLIKELY (found[0] * found[1] * found[2] == 0 || is_any (shift > MOST_QUICK_SHIFT)))
    return FALSE;

  Sums error = ((BY_CHANNEL (Sums, found, ) - PLUG_SYMBOL_ZERO) << (Sums) shift) +
      read_low_bits (decoder, (Sums) shift);
  Channels score = { chosen[0]->scores[found[0]], chosen[1]->scores[found[1]],
    chosen[2]->scores[found[2]] };

#pragma GCC unroll 3
  for (guint i = 0; i < 3; i++)
    decoder->states[i] =
        plug_rans_advance (decoder->states[i], chosen[i]->ranges[found[i]], &decoder->words[i]);
  record (decoder, block, at, (Sums) (quarters >> 2) + error, score);
  return TRUE;
}

static void
read_steps (
    PlugJointBlock *block, gsize at, gsize end, PlugSymbolReader *symbols, PlugBitReader *bits)
{
  /* From a place within a stream, a block cannot read past its padding. */
  while (at < end && !plug_bits_ran_out (&bits[0]) && !plug_bits_ran_out (&bits[1]) &&
      !plug_bits_ran_out (&bits[2])) {
    Decoder decoder = load_decoder (block, at, symbols, bits);

    while (at < end && read_usual_step (&decoder, block, at))
      at++;
    save_decoder (&decoder, block, symbols, bits);
    if (at < end) {
      read_steps_in_turn (block, at, at + 1, symbols, bits);
      at++;
    }
  }
}

const PlugJointDsp PLUG_DSP (plug_joint_dsp) = { read_steps };

#endif
