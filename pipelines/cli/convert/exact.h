/* --exact: what it can go with, and storing one file with -o. For --out-dir, see exact-tree.h. */
#pragma once

#include "convert/settings.h"

/* Fails, as wrong usage, if any of @parts asks for more than storing files as they are. */
gboolean cli_exact_check_usage (const GPtrArray *parts, GError **error);

gboolean cli_exact_convert_file (const CliSettings *settings, GError **error);
