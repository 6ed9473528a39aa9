/* Tells what an entry of an archive is. */
#pragma once

#include "verify/check.h"

/* In any letter case. */
gboolean cli_is_named_as_plm (const char *path);

/* Reads only the ends of a file. One that is named as a .plm counts as one whatever it holds, since
 * damage can make it look like anything. If it cannot be read, this sets @error and goes by its
 * name. */
CliEntryKind cli_entry_find_kind (const CliTreeEntry *entry, GError **error);
