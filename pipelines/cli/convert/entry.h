/* Converting one take of a batch. */
#pragma once

#include "convert/entry-inputs.h"
#include "convert/planner.h"

/* Prints what becomes of each of its files. @n_threads is for each codec. */
CliResult cli_entry_convert (const CliEntry *entry, const CliSettings *settings, guint n_threads);

/* Adds to @effects what the options would do to it, and opens no output. FALSE if it cannot be
 * planned. */
gboolean cli_entry_add_effects (
    const CliEntry *entry, const CliSettings *settings, GHashTable *effects);
