/* Per-frame prediction, for noisy channels. The change in each frame is predicted from the
 * channel's own last changes, and from the residuals of earlier channels around that frame. */
#pragma once

#include "codec/curves/chunk.h"

#define PLUG_N_TAPS 4
#define PLUG_MAX_REFERENCES 11

/* Weights are in 64ths, and smaller in size than this. */
#define PLUG_WEIGHT_ONE 64
#define PLUG_WEIGHT_LIMIT 4096
#define PLUG_MAX_COARSENESS 3

#define PLUG_MAX_FIRST_ERROR 31

typedef struct {
  guint distance; /* in channels */
  int lead;       /* -1, 0 or 1 frames: the other channel is already known throughout */
  gint32 weight;
} PlugReference;

typedef struct {
  gint32 taps[PLUG_N_TAPS]; /* for the changes 1, 2... frames ago */
  guint n_references;
  PlugReference references[PLUG_MAX_REFERENCES];
  guint coarseness;  /* every weight is a multiple of 2 to this power */
  guint first_error; /* log2 of the size of error expected at the start, in 128ths */
} PlugPredictor;

/* The change from one value to the next. Values wrap round, so that any 32 bits can be coded. */
static inline gint32
plug_change (gint32 from, gint32 to)
{
  return (gint32) ((guint32) to - (guint32) from);
}

/* Each takes a value for every frame. The first value is the caller's to store, and to supply. */
PlugPredictor plug_predictor_fit (PlugChunkWriter *writer, const gint32 *values);
void plug_predictor_write (
    PlugChunkWriter *writer, const PlugPredictor *predictor, const gint32 *values);
void plug_predictor_read (PlugChunkReader *reader, gint32 *values);
