/* Tells what an entry of an archive is. */
#pragma once

#include "common/tree.h"

typedef enum {
  CLI_ENTRY_NONE, /* not examined, or there is no entry */
  CLI_ENTRY_TAKE, /* a .plm that is not exact */
  CLI_ENTRY_EXACT,
  CLI_ENTRY_OTHER,
  CLI_ENTRY_PARTIAL, /* left by a conversion that was killed, or is still running */
  CLI_ENTRY_LINK,
  CLI_ENTRY_FOLDER,
} CliEntryKind;

/* In any letter case. */
gboolean cli_is_named_as_plm (const char *path);

/* Reads only the ends of a file. One that is named as a .plm counts as one whatever it holds, since
 * damage can make it look like anything. If it cannot be read, this sets @error and goes by its
 * name. */
CliEntryKind cli_entry_find_kind (const CliTreeEntry *entry, GError **error);
