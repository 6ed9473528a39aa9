/* The state of one chunk while it is written or read. */
#pragma once

#include "codec/curves.h"
#include "codec/curves/entropy.h"

#define PLUG_CURVES_VERSION 1

/* A predicted channel can refer to this many earlier channels. */
#define PLUG_MAX_REFERENCE_DISTANCE 120

#define PLUG_TRACE_ONE 16
#define PLUG_SPARE_TRACES 8

/* The trace of a predicted channel is its residual in each frame, in 16ths: the change that its own
 * past did not predict. Later channels are predicted from it. The ring is a little longer than
 * references reach, so that the channels of one property can be rewound and written again. */
typedef struct {
  guint n_frames;
  guint n_channels;
  gint16 *ring[PLUG_MAX_REFERENCE_DISTANCE + PLUG_SPARE_TRACES];
} PlugTraces;

/* The trace of the channel @distance before the next one. At 0 it is the one to fill in. It has
 * a zero before the first frame and after the last. */
gint16 *plug_traces_get (PlugTraces *traces, guint distance);
void plug_traces_clear (PlugTraces *traces);

typedef struct {
  guint n_frames;
  double *times; /* by frame, as they will be decoded, but strictly rising */
  PlugBitWriter bits;
  PlugSymbolWriter symbols;
  PlugTraces traces;
  guint search_distance; /* how far back to look for channels that move alike */
  guint32 last_step;     /* the code of the last step written */
  int last_property;
  PlugChoice choice; /* the most general that the current property has needed */
  PlugCurvesStats stats;
} PlugChunkWriter;

typedef struct {
  guint n_frames;
  double *times;
  PlugBitReader bits;
  PlugSymbolReader symbols;
  PlugTraces traces;
  guint32 last_step;
  PlugChoice choice;
  gboolean failed;
} PlugChunkReader;

/* A position that the writer can be rewound to. */
typedef struct {
  guint64 n_bits;
  gsize n_symbols;
  guint64 symbol_cost;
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
