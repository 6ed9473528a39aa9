/* Compares a source with what should be the same: a copy, or an exact .plm. */
#pragma once

#include "exact/file.h"
#include "verify/check.h"

/* For files, links and folders. */
void cli_match_copy (const CliCheck *check, CliSourceCheck *source);

/* Compares the one source of @check that @file should store, if any. Returns TRUE if that has
 * decoded all of @file and found its hash right. */
gboolean cli_match_exact (CliCheck *check, const PlugExactFile *file);

/* Notes what @source has that the archive would not give back. Unless @has_status, that has neither
 * @modified, in microseconds since 1970, nor @mode. */
void cli_match_status (CliSourceCheck *source, gboolean has_status, gint64 modified, guint mode);
