/* Codes how far each change of a channel is from its prediction, with a distribution that follows
 * the size of the errors so far. It is all inline, since it is most of a decoder's time. */
#pragma once

#include "base/cpu.h"
#include "codec/curves/chunk.h"

#define PLUG_HIGHEST_LEVEL (38 * PLUG_OCTAVE)
#define PLUG_MOST_SHIFT 28
#define PLUG_ESCAPE_ORDER 4

/* The size of error to expect is the sum of three logarithms, of 128ths: a level that drifts, a
 * burst that dies away, and the activity of the channels before. */
typedef struct {
  int level;
  int burst;
  guint last_escape; /* the frame */
} PlugErrorModel;

/* What is known of a frame before it is coded. Callers give constants for the last two where they
 * can, so that each case is compiled on its own. */
typedef struct {
  const PlugDistribution *distributions;
  gsize frame;
  gint64 quarters; /* the predicted change, in quarters of a step */
  int activity;
  gint32 last_value; /* only needed with a floor */
  gboolean has_floor;
  guint version;
} PlugFrameContext;

typedef struct {
  guint32 guess;
  guint shift;        /* this many low bits of the error are stored plainly */
  guint floor_symbol; /* the symbols from 1 to this one all stand for the value 0 */
  const PlugDistribution *distribution;
} PlugExpectation;

/* What came of a frame. */
typedef struct {
  gint32 change;
  gint32 usual_change; /* the one to predict from: the same, unless it was a jump */
  int score;
} PlugCodedFrame;

/* The change from one value to the next. Values wrap round, so that any 32 bits can be coded. */
static inline gint32
plug_change (gint32 from, gint32 to)
{
  return (gint32) ((guint32) to - (guint32) from);
}

/* @first_error is log2 of the size of error to expect, in 128ths. */
static inline PlugErrorModel
plug_error_model_init (guint first_error)
{
  return (PlugErrorModel){ (int) first_error * PLUG_OCTAVE, 0, G_MAXINT };
}

/* An offset that centres each symbol's range of errors when their low bits are stored plainly. */
PLUG_ALWAYS_INLINE guint32
plug_centring (guint shift)
{
  return ((1u << shift) - 1) / 2;
}

PLUG_ALWAYS_INLINE PlugExpectation
plug_error_model_expect (const PlugErrorModel *model, const PlugFrameContext *context)
{
  gint64 quarters = context->has_floor ? MAX (context->quarters, -4 * (gint64) context->last_value)
                                       : context->quarters;
  PlugExpectation expected = { .guess = (guint32) (quarters >> 2) };
  guint width =
      (guint) MAX (model->level + model->burst + context->activity, 0) / (PLUG_OCTAVE / 2);
  guint lean = quarters & 3;

  if (G_UNLIKELY (width >= PLUG_N_WIDTHS)) {
    expected.shift = MIN (width / 2 - (PLUG_N_WIDTHS / 2 - 1), PLUG_MOST_SHIFT);
    width = PLUG_N_WIDTHS - 2 + width % 2;
    lean = 0;
  }
  expected.distribution = &context->distributions[width * PLUG_N_LEANS + lean];
  if (context->has_floor) {
    gint64 height = context->last_value + (quarters >> 2);
    gint64 below = (plug_centring (expected.shift) + 1 - height) >> expected.shift;

    expected.floor_symbol = (guint) MAX (PLUG_SYMBOL_ZERO - 1 + below, 0);
  }
  return expected;
}

PLUG_ALWAYS_INLINE PlugCodedFrame
plug_error_model_learn (PlugErrorModel *model, const PlugFrameContext *context,
    const PlugExpectation *expected, guint symbol, gint32 change)
{
  PlugCodedFrame coded = { change, change, expected->distribution->scores[symbol] };

  /* An escaped error is usually a jump to a new level, so prediction carries on as if it had been
   * right. Two in a row mean that errors have grown. */
  if (G_UNLIKELY (symbol == PLUG_SYMBOL_ESCAPE)) {
    gint64 error = plug_change ((gint32) expected->guess, change);

    if (model->last_escape + 1 != context->frame)
      coded.usual_change = (gint32) expected->guess;
    else
      *model = (PlugErrorModel){ .level = plug_octaves ((guint64) ABS (error) * 16 + 1) };
    model->last_escape = (guint) context->frame;
  }

  /* Version 2 has the activity to follow sudden changes, so its own sums can be steadier. */
  int level = model->level + (coded.score * (context->version == 1 ? 4 : 3) >> 3);

  model->level = MAX (context->version == 1 ? MIN (level, PLUG_HIGHEST_LEVEL) : level, 0);
  model->burst = (model->burst * 3 + coded.score * (context->version == 1 ? 3 : 2)) >> 2;
  return coded;
}

/* @symbols has room for one more. */
PLUG_ALWAYS_INLINE PlugCodedFrame
plug_error_model_write (PlugErrorModel *model, const PlugFrameContext *context,
    PlugSymbolWriter *symbols, PlugBitWriter *bits, gint32 change)
{
  PlugExpectation expected = plug_error_model_expect (model, context);
  const PlugDistribution *distribution = expected.distribution;
  gint32 error = plug_change ((gint32) expected.guess, change);
  gint64 centred = (gint64) error + plug_centring (expected.shift);
  gint64 symbol = (centred >> expected.shift) + PLUG_SYMBOL_ZERO;

  if (expected.floor_symbol > 0 && change == plug_change (context->last_value, 0) &&
      distribution->ranges[expected.floor_symbol].size > 0) {
    plug_symbols_put_range (symbols, plug_range_up_to (distribution, expected.floor_symbol));
    return plug_error_model_learn (model, context, &expected, expected.floor_symbol, change);
  }
  if (G_UNLIKELY (symbol <= PLUG_SYMBOL_ESCAPE || symbol >= PLUG_N_SYMBOLS ||
          distribution->ranges[symbol].size == 0)) {
    symbol = PLUG_SYMBOL_ESCAPE;
    plug_bits_put_signed (bits, error, expected.shift + PLUG_ESCAPE_ORDER);
  } else if (expected.shift > 0) {
    plug_bits_put (bits, centred & ((1 << expected.shift) - 1), expected.shift);
  }
  plug_symbols_put (symbols, distribution, (guint) symbol);
  return plug_error_model_learn (model, context, &expected, (guint) symbol, change);
}

PLUG_ALWAYS_INLINE PlugCodedFrame
plug_error_model_read (PlugErrorModel *model, const PlugFrameContext *context,
    PlugSymbolReader *symbols, PlugBitReader *bits)
{
  PlugExpectation expected = plug_error_model_expect (model, context);
  guint symbol = plug_symbols_peek (symbols->state, expected.distribution);
  guint32 error = symbol - PLUG_SYMBOL_ZERO;

  if (context->has_floor && symbol != PLUG_SYMBOL_ESCAPE && symbol <= expected.floor_symbol) {
    plug_symbols_skip (symbols, plug_range_up_to (expected.distribution, expected.floor_symbol));
    return plug_error_model_learn (
        model, context, &expected, expected.floor_symbol, plug_change (context->last_value, 0));
  }
  plug_symbols_skip (symbols, expected.distribution->ranges[symbol]);
  if (G_UNLIKELY (symbol == PLUG_SYMBOL_ESCAPE))
    error = (guint32) plug_bits_get_signed (bits, expected.shift + PLUG_ESCAPE_ORDER);
  else if (G_UNLIKELY (expected.shift > 0))
    error = (error << expected.shift) + plug_bits_get (bits, expected.shift) -
        plug_centring (expected.shift);
  return plug_error_model_learn (
      model, context, &expected, symbol, (gint32) (expected.guess + error));
}
