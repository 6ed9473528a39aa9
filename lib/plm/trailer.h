/* The skippable LZ4 frame that ends a file and holds its index. */
#pragma once

#include "plm/input.h"

#include "base/wire.h"

#define PLUG_PLM_LZ4_MAGIC 0x184D2204
#define PLUG_PLM_TRAILER_MAGIC 0x184D2A5B

/* The frame that holds @message, for a file that is @offset bytes long without it. */
GBytes *plug_plm_trailer_new (GBytes *message, guint64 offset);

/* Whether @frame, which is at @offset, is a whole and sound trailer. */
gboolean plug_plm_trailer_check (PlugCursor frame, guint64 offset);

/* Finds the trailer from the end of @input. @message becomes NULL if there is no sound one. */
gboolean plug_plm_trailer_read (const PlugPlmInput *input, GBytes **message, GError **error);
