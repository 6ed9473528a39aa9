/* The runs of bytes into which messages are sorted, and the zstd frame that holds them all. */
#pragma once

#include "codec/exact/columns/words.h"

#define PLUG_COLUMNS_MAX_STREAMS (1 << 16) /* of one kind */

/* Streams of one kind are alike, so they are stored together. */
typedef enum {
  PLUG_COLUMNS_TOKENS,
  PLUG_COLUMNS_COUNTS,
  PLUG_COLUMNS_TEXTS,
  PLUG_COLUMNS_GUIDS,
  PLUG_COLUMNS_VALUES,
  PLUG_COLUMNS_N_KINDS
} PlugColumnStreamKind;

typedef struct {
  PlugWordCoding coding;

  /* Encoding. */
  GByteArray *written;
  GArray *values; /* of PlugWordValue */
  guint widths;   /* the sum of the widths of word that are worth trying */

  /* Decoding. */
  guint8 *start;
  PlugCursor unread;
} PlugColumnStream;

typedef struct {
  GPtrArray *by_kind[PLUG_COLUMNS_N_KINDS]; /* in the order of first use */
  guint n_used[PLUG_COLUMNS_N_KINDS];
  guint8 *content; /* of the frame, when decoding */
} PlugColumnStreams;

void plug_column_streams_init (PlugColumnStreams *streams);
void plug_column_streams_clear (PlugColumnStreams *streams);

/* The first unused stream of @kind. If there is none, it is a new and empty one. */
PlugColumnStream *plug_column_streams_next (PlugColumnStreams *streams, PlugColumnStreamKind kind);

/* @size is that of the messages, which limits that of their streams. These fail past the limits. */
GBytes *plug_column_streams_pack (PlugColumnStreams *streams, gsize size);
gboolean plug_column_streams_unpack (PlugColumnStreams *streams, PlugCursor coded, gsize size);

/* Whether each stream was read to its end and no further. */
gboolean plug_column_streams_are_spent (const PlugColumnStreams *streams);
