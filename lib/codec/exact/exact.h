/* Coders that give every byte back. Each codes one run of bytes, which decodes alone and to the
 * same bytes on every machine. docs/format-exact.md specifies them.
 *
 * An encoder returns NULL if the bytes are not of its kind. A decoder fills all @size bytes of
 * @out, or fails. Its input cannot be trusted, and its work and memory are bounded by @size. */
#pragma once

#include "base/wire.h"

/* Any bytes, as xz would code them. This encoder never returns NULL. */
GBytes *plug_lzma_encode (const guint8 *data, gsize size);
gboolean plug_lzma_decode (PlugCursor coded, guint8 *out, gsize size, GError **error);

/* Rows of numbers as text, as in BVH and tables. */
GBytes *plug_rows_encode (const guint8 *data, gsize size);
gboolean plug_rows_decode (PlugCursor coded, guint8 *out, gsize size, GError **error);

/* All that is not a number in rows of @size bytes, or NULL if they are malformed. Each text comes
 * once, with nothing between them. It is quick, since no number is decoded. */
GBytes *plug_rows_decode_texts (PlugCursor coded, gsize size);

/* Interleaved little-endian samples, as in WAV. @size is a whole number of frames. */
typedef struct {
  guint channels;
  guint sample_size; /* in bytes */
  gboolean is_float; /* otherwise unsigned if one byte wide, and signed if wider */
} PlugPcmLayout;

GBytes *plug_pcm_encode (const guint8 *data, gsize size, const PlugPcmLayout *layout);
gboolean plug_pcm_decode (PlugCursor coded, guint8 *out, gsize size, GError **error);

/* Protobuf messages, each after its size as a varint, as the records of a .plm file are. */
GBytes *plug_columns_encode (const guint8 *data, gsize size);
gboolean plug_columns_decode (PlugCursor coded, guint8 *out, gsize size, GError **error);
