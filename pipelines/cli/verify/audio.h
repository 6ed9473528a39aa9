/* Decodes the FLAC and Opus of a take, only to see that they can be. */
#pragma once

#include "input/source.h"

/* Fails at the first packet of @stream that does not decode, or if a FLAC stream states an MD5 that
 * its samples do not have. The error names the stream and not the file. */
gboolean cli_audio_check (CliStream *stream, GError **error);
