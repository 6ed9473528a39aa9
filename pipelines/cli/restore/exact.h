/* Restoring the file that an exact .plm stores. */
#pragma once

#include "exact/original.h"
#include "restore/item.h"

/* Adds the item's product. */
void cli_exact_item_plan (CliItem *item, const PlugOriginal *original);

void cli_exact_item_restore (const CliItem *item, gboolean force, CliTally *tally);
