/* The state of one chunk while it is written or read. */
#pragma once

#include "codec/curves.h"
#include "codec/curves/entropy.h"
#include "codec/curves/rows.h"
#include "codec/curves/traces.h"

#define PLUG_CURVES_VERSION 2

/* Each channel of a joint has a bit stream and a symbol stream of its own, so that a processor can
 * work on all three at once. The first pair also holds everything else. */
#define PLUG_N_STREAMS 3

/* A reader may load this many bytes from beyond the end of a stream. */
#define PLUG_STREAM_PADDING 64

typedef struct {
  guint n_frames;
  double *times; /* by frame, as they will be decoded, but strictly rising */
  PlugBitWriter bits[PLUG_N_STREAMS];
  PlugSymbolWriter symbols[PLUG_N_STREAMS];
  PlugTraces traces;
  PlugEffort effort;
  PlugRows workspace;    /* for fitting predictors; its rows are NULL until they are needed */
  guint search_distance; /* how far back to look for channels that move alike */
  guint32 last_step;     /* the code of the last step written */
  int last_property;
  PlugChoice choice; /* the most general that the current property has needed */
  PlugCurvesStats stats;
} PlugChunkWriter;

typedef struct {
  guint version;
  guint n_frames;
  double *times;
  PlugBitReader bits[PLUG_N_STREAMS];
  PlugSymbolReader symbols[PLUG_N_STREAMS];
  PlugTraces traces;
  guint32 last_step;
  PlugChoice choice;
  gboolean failed;
} PlugChunkReader;

/* A position that the writer can be rewound to. */
typedef struct {
  guint64 n_bits[PLUG_N_STREAMS];
  gsize n_symbols[PLUG_N_STREAMS];
  guint64 symbol_costs[PLUG_N_STREAMS];
  guint n_channels;
  guint32 last_step;
  int last_property;
  PlugChoice choice;
} PlugChunkMark;

PlugChunkMark plug_chunk_mark (const PlugChunkWriter *writer);
void plug_chunk_rewind (PlugChunkWriter *writer, const PlugChunkMark *mark);
guint64 plug_chunk_bits_since (const PlugChunkWriter *writer, const PlugChunkMark *mark);

/* Reads a number from 0 to @most. A larger one marks the chunk as damaged. */
guint plug_chunk_read_count (PlugChunkReader *reader, guint most, guint order);
