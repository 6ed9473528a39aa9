/* The arithmetic of guides, which guides.h explains. It is in single precision and feeds the
 * prediction, so docs/format-joints.md gives every operation, in its order. */
#pragma once

#include "codec/curves/rows.h"
#include "model/space.h"

/* The rows of a node's place in the world. */
enum {
  PLUG_PLACE_ORIGIN = 0,   /* x, y, z */
  PLUG_PLACE_ROTATION = 3, /* x, y, z, w */
  PLUG_PLACE_SIZE = 7,
  PLUG_N_PLACE_ROWS,
};

#define PLUG_N_GUIDES 2

/* Guides are found for a block of this many frames at once. */
#define PLUG_GUIDE_BLOCK 16

/* The weights of a guide make one filter, which reaches over this many frames. */
#define PLUG_GUIDE_TAPS 5

/* A part of a transform: @stride floats from each frame to the next, or 0 if it stays the same. */
typedef struct {
  const float *values;
  gsize stride;
} PlugPartValues;

typedef struct {
  PlugRows place;    /* of the joint, after its translation */
  float outer[4];    /* the grid's quaternion */
  float per_lever;   /* 1 over the length of the bone */
  float per_step[3]; /* by channel */
  float filters[PLUG_N_GUIDES][3][PLUG_GUIDE_TAPS];

  /* For the block: a quarter of each swing in radians, as it was 17 frames earlier. */
  float swings[2][PLUG_GUIDE_BLOCK];
  /* By guide and channel: the last frames of the block before, and then those of the block. */
  float guides[PLUG_N_GUIDES][3][PLUG_MAX_LANES + PLUG_GUIDE_BLOCK];
} PlugGuideState;

typedef struct {
  /* Sets @to to the place that one part of a transform makes of @from. They must be the same rows,
   * except for a translation. Only @n_frames values are read. */
  void (*place) (PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, gsize n_frames);

  /* Moves the state's guides on to the block that begins at the frame @first. */
  void (*find_guides) (PlugGuideState *state, gsize first);

  /* Adds what the filters of @channel make of those to a block of @pulls, which begins up to two
   * frames earlier, by @delay. The sums wrap. */
  void (*add_pulls) (const PlugGuideState *state, guint channel, guint delay, gint32 *pulls);
} PlugGuidesDsp;

PLUG_DECLARE_DSP (PlugGuidesDsp, plug_guides_dsp)
