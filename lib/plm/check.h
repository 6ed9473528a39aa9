/* The strict check of a container. Readers make the best of a damaged file; this accepts only one
 * that is exactly as it was written. It decodes no packets: see plume/check.h for that. */
#pragma once

#include "plm/input.h"

/* What a file's checksums cover. */
typedef enum {
  PLUG_PLM_COVER_NOTHING, /* as PLUME records: a changed byte can go unseen */
  PLUG_PLM_COVER_CONTENT, /* another program's LZ4 or gzip framing, with checksums */
  PLUG_PLM_COVER_ALL,     /* as Plug writes: any changed byte shows */
} PlugPlmCover;

/* Appends a string to @faults for each thing that is wrong with @input, which must be able to seek.
 * That includes not being a recording, and failing to be read. */
PlugPlmCover plug_plm_check (const PlugPlmInput *input, GPtrArray *faults);
