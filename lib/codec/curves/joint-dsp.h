/* The inner loop of decoding a joint. */
#pragma once

#include "codec/curves/joint-block.h"

typedef struct {
  /* As plug_joint_block_read(), for all three channels at each step from @at up to @end. Each
   * stream is followed by PLUG_STREAM_PADDING bytes. If one runs out, the values are undefined. */
  void (*read_steps) (
      PlugJointBlock *block, gsize at, gsize end, PlugSymbolReader *symbols, PlugBitReader *bits);
} PlugJointDsp;

PLUG_DECLARE_DSP (PlugJointDsp, plug_joint_dsp)
