#pragma once

#include "convert/settings.h"

/* --out-dir. Goes on past a file that fails, and fails at the end. */
gboolean cli_convert_batch (const CliSettings *settings, GError **error);
