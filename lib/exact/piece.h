/* A run of a stored file's content, which decodes alone: a `plug.Piece`. */
#pragma once

#include "codec/exact/exact.h"
#include "plm/sample.h"

/* These are the stored numbers. */
typedef enum {
  PLUG_METHOD_STORED,
  PLUG_METHOD_LZMA,
  PLUG_METHOD_ROWS,
  PLUG_METHOD_PCM,
  PLUG_METHOD_COLUMNS,
  PLUG_N_METHODS,
} PlugMethod;

typedef struct {
  guint64 offset; /* in the content */
  guint64 size;
  guint32 crc32;
  guint method;      /* a PlugMethod, unless it is from a later version */
  guint64 first_row; /* in text: how many lines that are not blank come before it */
  guint64 n_rows;    /* and how many end in it */
} PlugPiece;

/* Codes the piece->size bytes of @content, and returns the record. piece->method says what they
 * are likely to be, and becomes the method that was used. @pcm is only for PLUG_METHOD_PCM.
 * With @checks, a model's result is used only once it has been seen to decode. */
GBytes *plug_piece_encode (
    PlugPiece *piece, const guint8 *content, const PlugPcmLayout *pcm, gboolean checks);

/* Roughly what @content would take as one piece, over what it would as pieces of @piece_size. That
 * is about 1, unless it repeats itself from further apart. */
double plug_estimate_joining (const guint8 *content, gsize size, gsize piece_size);

/* @coded points into @sample. */
gboolean plug_piece_parse (
    const PlugPlmSample *sample, PlugPiece *piece, PlugCursor *coded, GError **error);

/* Returns the content, which has been checked against its CRC. */
GBytes *plug_piece_decode (const PlugPiece *piece, PlugCursor coded, GError **error);
