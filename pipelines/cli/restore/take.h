/* Restoring the sources of a .plm that is not exact, by converting it. */
#pragma once

#include "restore/item.h"

/* Opens the item's .plm, and adds its products. */
gboolean cli_take_item_examine (CliItem *item, GError **error);

void cli_take_item_restore (const CliItem *item, gboolean force, CliTally *tally);
