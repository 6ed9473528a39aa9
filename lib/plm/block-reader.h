/* Decompresses a .plm file a block at a time, and finds its way past damage. */
#pragma once

#include "plm/input.h"

typedef enum {
  PLUG_PLM_READ_OK,
  /* Something is lost. The error says what, and reading can go on. */
  PLUG_PLM_READ_FAULT,
  PLUG_PLM_READ_END,
  PLUG_PLM_READ_ERROR,
} PlugPlmRead;

typedef struct _PlugPlmBlockReader PlugPlmBlockReader;

/* @input must outlive it. */
PlugPlmBlockReader *plug_plm_block_reader_new (const PlugPlmInput *input);
void plug_plm_block_reader_free (PlugPlmBlockReader *reader);

/* Appends the content of the next block to @out, and sets @offset to where it lies in the file. */
PlugPlmRead plug_plm_block_reader_next (
    PlugPlmBlockReader *reader, GByteArray *out, guint64 *offset, GError **error);

/* @offset is 0, or that of a block in a file framed as Plug frames it. */
void plug_plm_block_reader_seek (PlugPlmBlockReader *reader, guint64 offset);

/* Whether all that was read so far is framed as Plug frames it. */
gboolean plug_plm_block_reader_is_plug_framing (const PlugPlmBlockReader *reader);

/* Whether a sound index has been passed. */
gboolean plug_plm_block_reader_has_index (const PlugPlmBlockReader *reader);
