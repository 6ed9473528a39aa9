/* --exact with --out-dir: an archive that can replace its source. Takes are stored as NAME.EXT.plm,
 * and all else is copied, so whatever cannot be kept is an error. */
#pragma once

#include "convert/settings.h"

gboolean cli_exact_convert_tree (const CliSettings *settings, GError **error);
