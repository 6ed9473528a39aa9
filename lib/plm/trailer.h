/* The skippable LZ4 frame that ends a file and holds its index. */
#pragma once

#include "plm/input.h"

#include "base/wire.h"

#define PLUG_PLM_LZ4_MAGIC 0x184D2204
#define PLUG_PLM_TRAILER_MAGIC 0x184D2A5B

/* The frame that holds @message, for a file that is @offset bytes long without it. */
GBytes *plug_plm_trailer_new (GBytes *message, guint64 offset);

/* The message in @frame, which is at @offset, or NULL if that is not a whole and undamaged trailer.
 * @has_moved says that it was written at another offset, so its own offsets are wrong.
 * @last_block is the offset of the last block that was read before it, or 0. */
GBytes *plug_plm_trailer_parse (
    PlugCursor frame, guint64 offset, guint64 last_block, gboolean *has_moved);

/* Finds the trailer from the end of @input. @message becomes NULL if it is missing, damaged or
 * has moved. */
gboolean plug_plm_trailer_read (const PlugPlmInput *input, GBytes **message, GError **error);
