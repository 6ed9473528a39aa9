/* The coding of a joint's values, a block of frames at a time.
 *
 * A channel is predicted from those before it in the same frame. So that a processor can work on
 * all three at once, each runs a frame behind the one before: at a *step* s, the channel i is at
 * the frame s - i. Channels are in the order of coding here, and series are by step. */
#pragma once

#include "codec/curves/guides-dsp.h"
#include "codec/curves/predictor.h"

#define PLUG_JOINT_BLOCK PLUG_GUIDE_BLOCK

/* How many steps of the block before are kept, ahead of those of the block. */
#define PLUG_JOINT_PAST PLUG_N_TAPS

/* Sums wrap at 32 bits, which is far beyond any real change. */
typedef struct {
  const PlugDistribution *distributions;
  gsize first; /* the step at which the block begins */
  PlugErrorModel models[3];
  guint32 taps[3][PLUG_N_TAPS];
  guint32 siblings[3][PLUG_N_SIBLING_TERMS]; /* for the channel before, and the one before that */

  gint32 pulls[3][PLUG_JOINT_BLOCK];
  gint16 activity[2 + PLUG_JOINT_BLOCK]; /* by frame, from two before the first step */

  gint32 values[3][PLUG_JOINT_PAST + PLUG_JOINT_BLOCK];  /* without the half step of an odd row */
  gint32 changes[3][PLUG_JOINT_PAST + PLUG_JOINT_BLOCK]; /* in half steps */
  gint16 scores[3][PLUG_JOINT_BLOCK];
} PlugJointBlock;

/* How many half steps the grid of @channel has moved since the frame before. */
PLUG_ALWAYS_INLINE guint32
plug_joint_block_offset_change (const PlugJointBlock *block, guint channel, gsize at)
{
  const gint32 *rows = block->values[0] + PLUG_JOINT_PAST + at;

  return channel == 1 ? (guint32) ((rows[-1] & 1) - (rows[-2] & 1)) : 0;
}

PLUG_ALWAYS_INLINE PlugFrameContext
plug_joint_block_predict (const PlugJointBlock *block, guint channel, gsize at)
{
  /* In 128ths of a step. */
  guint32 sum = (guint32) (block->pulls[channel][at] >> 3) + 16 -
      plug_joint_block_offset_change (block, channel, at) * 64;

  at += PLUG_JOINT_PAST;
#pragma GCC unroll 4
  for (guint i = 0; i < PLUG_N_TAPS; i++)
    sum += block->taps[channel][i] * (guint32) block->changes[channel][at - 1 - i];
#pragma GCC unroll 2
  for (guint back = 1; back <= channel; back++)
    sum += block->siblings[channel][back - 1] * (guint32) block->changes[channel - back][at - back];
  at -= PLUG_JOINT_PAST;
  return (PlugFrameContext){ block->distributions, block->first + at, (gint32) sum >> 5,
    block->activity[2 + at - channel], .version = 2 };
}

PLUG_ALWAYS_INLINE void
plug_joint_block_record (PlugJointBlock *block, guint channel, gsize at, PlugCodedFrame coded)
{
  block->changes[channel][PLUG_JOINT_PAST + at] = (gint32) (2 * (guint32) coded.usual_change +
      plug_joint_block_offset_change (block, channel, at));
  block->scores[channel][at] = (gint16) coded.score;
}

/* These code one value, at the step @at of the block. Each channel has streams of its own. */
PLUG_ALWAYS_INLINE void
plug_joint_block_write (
    PlugJointBlock *block, guint channel, gsize at, PlugSymbolWriter *symbols, PlugBitWriter *bits)
{
  const gint32 *value = block->values[channel] + PLUG_JOINT_PAST + at;
  PlugFrameContext context = plug_joint_block_predict (block, channel, at);

  plug_joint_block_record (block, channel, at,
      plug_error_model_write (&block->models[channel], &context, &symbols[channel], &bits[channel],
          plug_change (value[-1], value[0])));
}

PLUG_ALWAYS_INLINE void
plug_joint_block_read (
    PlugJointBlock *block, guint channel, gsize at, PlugSymbolReader *symbols, PlugBitReader *bits)
{
  gint32 *value = block->values[channel] + PLUG_JOINT_PAST + at;
  PlugFrameContext context = plug_joint_block_predict (block, channel, at);
  PlugCodedFrame coded =
      plug_error_model_read (&block->models[channel], &context, &symbols[channel], &bits[channel]);

  value[0] = (gint32) ((guint32) value[-1] + (guint32) coded.change);
  plug_joint_block_record (block, channel, at, coded);
}
