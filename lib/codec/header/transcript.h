/* A header written out as text, a line for each field. Text is easier to predict than protobuf: it
 * has no lengths, and its numbers are the short decimals that the source file had. */
#pragma once

#include "base/wire.h"

/* Any bytes have a transcript, even if they are not a plug.Header. */
GString *plug_transcript_write (PlugCursor header);

/* NULL if @text is malformed. */
GBytes *plug_transcript_read (const char *text);
