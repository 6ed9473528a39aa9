/* Decompresses a .plm file a block at a time, and finds its way past damage. */
#pragma once

#include "plm/fault.h"
#include "plm/input.h"

typedef struct _PlugPlmBlockReader PlugPlmBlockReader;

/* What the reader has learnt so far. */
typedef struct {
  gboolean is_plug_framing; /* the blocks are independent and have checksums, as Plug writes them */
  guint32 checksum;         /* of the last block, if so */
  GBytes *index;            /* the message of an index that it has read past, even a moved one */
} PlugPlmBlockStatus;

/* The reader keeps @status up to date. That and @input must outlive it. */
PlugPlmBlockReader *plug_plm_block_reader_new (
    const PlugPlmInput *input, PlugPlmBlockStatus *status);
void plug_plm_block_reader_free (PlugPlmBlockReader *reader);

/* Appends the content of the next block to @out, and sets @offset to where it lies in the file. */
PlugPlmRead plug_plm_block_reader_next (
    PlugPlmBlockReader *reader, GByteArray *out, guint64 *offset, GError **error);

/* @offset is 0, or that of a block in a file framed as Plug frames it. */
void plug_plm_block_reader_seek (PlugPlmBlockReader *reader, guint64 offset);
