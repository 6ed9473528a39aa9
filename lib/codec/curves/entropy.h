/* An rANS coder for prediction errors. Its distributions are fixed bell curves with heavy tails, so
 * a chunk stores no tables and the decoder updates none: it only picks one for each value. */
#pragma once

#include "codec/curves/bits.h"

#define PLUG_PROBABILITY_BITS 12
#define PLUG_N_SLOTS (1 << PLUG_PROBABILITY_BITS)
#define PLUG_SLOTS_IN_GROUP 8

/* Symbols 1 to 63 stand for the errors -31 to 31. The escape stands for any other. */
#define PLUG_N_SYMBOLS 64
#define PLUG_SYMBOL_ESCAPE 0
#define PLUG_SYMBOL_ZERO 32

/* Two widths to the octave, for mean errors from 1/128 to 4. */
#define PLUG_N_WIDTHS 18
/* A curve peaks at 0, 1/4, 2/4 or 3/4, where the prediction lies between two whole numbers. */
#define PLUG_N_LEANS 4

/* Costs are counted in this many parts of a bit. */
#define PLUG_BIT 256

/* Sizes of error are tracked as logarithms, in this many parts of an octave. */
#define PLUG_OCTAVE 256

#define PLUG_RANS_LOW (G_GUINT64_CONSTANT (1) << 31)

typedef struct {
  guint16 start;
  guint16 size; /* 0 if the symbol has to be escaped */
} PlugSlotRange;

typedef struct {
  PlugSlotRange ranges[PLUG_N_SYMBOLS];
  guint16 costs[PLUG_N_SYMBOLS];
  /* How far each symbol would move a running mean of the errors' size, as a logarithm. */
  gint16 scores[PLUG_N_SYMBOLS];
  /* The symbol in the first slot of each group. A table of every slot would not stay in the cache.
   */
  guint8 symbols[PLUG_N_SLOTS / PLUG_SLOTS_IN_GROUP];
} PlugDistribution;

/* PLUG_OCTAVE times log2 of @value, which is not 0, interpolated linearly between powers of 2. */
static inline int
plug_octaves (guint64 value)
{
  guint whole = plug_log2 (value);

  return (int) ((whole - 1) * PLUG_OCTAVE + (value * PLUG_OCTAVE >> whole));
}

/* The slots of every symbol from the first after the escape to @last. */
static inline PlugSlotRange
plug_range_up_to (const PlugDistribution *distribution, guint last)
{
  guint16 start = distribution->ranges[PLUG_SYMBOL_ESCAPE].size;

  return (PlugSlotRange){ start,
    (guint16) (distribution->ranges[last].start + distribution->ranges[last].size - start) };
}

/* All of them, at width * PLUG_N_LEANS + lean. */
const PlugDistribution *plug_distributions (void);

/* rANS codes backwards, so symbols wait here until the chunk is complete. Start from zeros. */
typedef struct {
  PlugSlotRange *ranges;
  gsize n_symbols;
  gsize capacity;
  guint64 cost;
} PlugSymbolWriter;

typedef struct {
  PlugCursor input;
  guint64 state;
} PlugSymbolReader;

void plug_symbols_reserve (PlugSymbolWriter *writer, gsize n_more);

static inline void
plug_symbols_put (PlugSymbolWriter *writer, const PlugDistribution *distribution, guint symbol)
{
  writer->ranges[writer->n_symbols++] = distribution->ranges[symbol];
  writer->cost += distribution->costs[symbol];
}

/* The same for a range that is no single symbol's. */
void plug_symbols_put_range (PlugSymbolWriter *writer, PlugSlotRange range);

/* Appends nothing if there are no symbols. */
void plug_symbols_finish (const PlugSymbolWriter *writer, GByteArray *out);

PlugSymbolReader plug_symbols_open (PlugCursor input);

/* The symbol that a reader's @state is at. */
static inline guint
plug_symbols_peek (guint64 state, const PlugDistribution *distribution)
{
  guint slot = state % PLUG_N_SLOTS;
  guint symbol = distribution->symbols[slot / PLUG_SLOTS_IN_GROUP];

  while (
      G_UNLIKELY (slot - distribution->ranges[symbol].start >= distribution->ranges[symbol].size))
    symbol++;
  return symbol;
}

/* The state after the symbol with @range. It may take a word from @at, where there must be one. */
static inline guint64
plug_rans_advance (guint64 state, PlugSlotRange range, const guint8 **at)
{
  guint32 word;

  memcpy (&word, *at, sizeof word);
  state = range.size * (state / PLUG_N_SLOTS) + (guint) (state % PLUG_N_SLOTS - range.start);

  /* A word is due every few symbols, which a branch could not predict. */
  guint64 is_low = (guint64) ((gint64) (state - PLUG_RANS_LOW) >> 63);

  *at += is_low & sizeof word;
  return state << (is_low & 32) | (GUINT32_FROM_LE (word) & is_low);
}

/* Moves on past the symbol with @range. */
static inline void
plug_symbols_skip (PlugSymbolReader *reader, PlugSlotRange range)
{
  static const guint8 no_word[sizeof (guint32)];
  const guint8 *at = no_word;

  if (G_LIKELY (plug_cursor_left (&reader->input) >= sizeof no_word)) {
    reader->state = plug_rans_advance (reader->state, range, &reader->input.at);
  } else {
    reader->state = plug_rans_advance (reader->state, range, &at);
    reader->input.failed |= at != no_word;
  }
}

/* Whether exactly the symbols that were written have been read. */
gboolean plug_symbols_ended (const PlugSymbolReader *reader);
