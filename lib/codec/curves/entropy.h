/* An rANS coder for prediction errors. Its distributions are fixed bell curves with heavy tails, so
 * a chunk stores no tables and the decoder updates none: it only picks one for each value. */
#pragma once

#include "codec/curves/bits.h"

#define PLUG_PROBABILITY_BITS 12
#define PLUG_N_SLOTS (1 << PLUG_PROBABILITY_BITS)
#define PLUG_SLOTS_IN_GROUP 16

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

/* Appends nothing if there are no symbols. */
void plug_symbols_finish (const PlugSymbolWriter *writer, GByteArray *out);

PlugSymbolReader plug_symbols_open (PlugCursor input);

static inline guint
plug_symbols_get (PlugSymbolReader *reader, const PlugDistribution *distribution)
{
  guint slot = reader->state % PLUG_N_SLOTS;
  guint symbol = distribution->symbols[slot / PLUG_SLOTS_IN_GROUP];
  PlugSlotRange range = distribution->ranges[symbol];

  while (G_UNLIKELY (slot - range.start >= range.size))
    range = distribution->ranges[++symbol];
  reader->state = range.size * (reader->state / PLUG_N_SLOTS) + slot - range.start;
  if (G_UNLIKELY (reader->state < PLUG_RANS_LOW))
    reader->state = reader->state << 32 | plug_cursor_u32 (&reader->input);
  return symbol;
}

/* Whether exactly the symbols that were written have been read. */
gboolean plug_symbols_ended (const PlugSymbolReader *reader);
