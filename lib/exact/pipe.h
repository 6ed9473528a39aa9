/* Telling an exact .plm from any other when it comes through a pipe. */
#pragma once

#include "plm/input.h"

/* If @input cannot seek, reads its top. An exact .plm is then read to its end, into a temporary
 * file that replaces @input. Any other can still be read from its first byte, as it comes. On
 * failure @input has been cleared. */
gboolean plug_exact_spool_pipe (PlugPlmInput *input, GError **error);
