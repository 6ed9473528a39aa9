/* A range coder whose calls work in both directions, so that a model is written once. Each takes
 * the value to encode, which a decoder ignores, and returns the value that was coded. */
#pragma once

#include "base/wire.h"

/* Learns how often a flag is set. Start from zeros. */
typedef struct {
  gint16 bias; /* the chance, in 65536ths, less a half */
  guint16 n_seen;
} PlugFlagModel;

/* Learns the bit lengths of whole numbers. Start from zeros. */
typedef struct {
  PlugFlagModel is_longer[64];
} PlugCountModel;

typedef struct {
  guint64 range;
  guint64 code;    /* to an encoder, the low end of the range */
  GByteArray *out; /* NULL in a decoder */
  PlugCursor input;
} PlugRangeCoder;

PlugRangeCoder plug_range_encoder (GByteArray *out);
void plug_range_encoder_finish (PlugRangeCoder *coder);

/* Past the end of @input it reads zeros. */
PlugRangeCoder plug_range_decoder (PlugCursor input);

/* One of @count equally likely values, from 0. Bad input may give @count or more. */
guint64 plug_code_uniform (PlugRangeCoder *coder, guint64 value, guint64 count);

guint64 plug_code_count (PlugRangeCoder *coder, PlugCountModel *model, guint64 value);

/* These two are for plug_code_flag(). */
void plug_range_carry (PlugRangeCoder *coder);
void plug_range_shift (PlugRangeCoder *coder);

#define PLUG_FLAG_MEMORY 254

/* Keeps @size of the range, from @start. */
static inline void
plug_range_narrow (PlugRangeCoder *coder, guint64 start, guint64 size)
{
  if (coder->out == NULL)
    coder->code -= start;
  else if (G_UNLIKELY ((coder->code += start) < start))
    plug_range_carry (coder);
  coder->range = size;
  if (G_UNLIKELY (size >> 32 == 0))
    plug_range_shift (coder);
}

static inline gboolean
plug_code_flag (PlugRangeCoder *coder, PlugFlagModel *model, gboolean flag)
{
  guint chance = (guint) (model->bias + 32768);
  guint64 bound = (coder->range >> 16) * chance;
  guint divisor = model->n_seen + 2U;

  if (coder->out == NULL)
    flag = coder->code < bound;

  /* A mask chooses, since the processor would mispredict half the branches on a flag. */
  guint64 if_clear = (guint64) (flag != 0) - 1;

  plug_range_narrow (coder, bound & if_clear, bound + ((coder->range - 2 * bound) & if_clear));

  /* Rounding up lets the chance go all the way to 1 or 65535. */
  guint room = 65535 - chance + ((2 * chance - 65536) & (guint) if_clear);
  guint step = (room + divisor - 1) / divisor;

  model->bias = (gint16) (model->bias + (int) (step - (2 * step & (guint) if_clear)));
  model->n_seen += model->n_seen < PLUG_FLAG_MEMORY;
  return flag;
}
