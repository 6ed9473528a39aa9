/* What `plug info` says of the file that an exact .plm stores. */
#pragma once

#include "exact/file.h"

void cli_stored_print_text (const PlugExactFile *file);

/* Adds the member "exact". */
void cli_stored_add_json (GString *json, const PlugExactFile *file);

/* For a .plm at @path that did not open as a take because of @cause. If it is exact, prints what
 * it stores and why that does not play, and returns TRUE. */
gboolean cli_stored_print_unplayable (const char *path, const GError *cause, gboolean as_json);
