/* Decompresses a .plm file a block at a time, and finds its way past damage. */
#pragma once

#include "plm/fault.h"
#include "plm/input.h"

/* Of the LZ4 frame that Plug writes, as an initialiser. */
#define PLUG_PLM_FRAME_HEADER \
  { \
    0x04, 0x22, 0x4d, 0x18, 0x70, 0x40, 0xad \
  }

typedef struct _PlugPlmBlockReader PlugPlmBlockReader;

/* What the reader has learnt so far. */
typedef struct {
  gboolean is_plug_framing; /* the blocks are independent and have checksums, as Plug writes them */
  guint32 checksum;         /* of the last block, if so */
  gboolean lacks_checksums; /* some of what it has read had none, of any kind */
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
