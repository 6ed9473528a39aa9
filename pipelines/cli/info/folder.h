/* `plug info DIR`: what a folder of takes adds up to. It opens each, but checks none. */
#pragma once

#include <glib.h>

gboolean cli_folder_print_summary (const char *path, gboolean as_json, GError **error);
