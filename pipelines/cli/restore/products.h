/* Which files a .plm that is not exact gives back, and under what names. */
#pragma once

#include "input/source.h"
#include "restore/item.h"

/* Adds the item's products. @take is its .plm. */
void cli_take_item_plan (CliItem *item, const CliSource *take);

/* Whether @take was converted with the option @name, which has no dashes. */
gboolean cli_take_had_option (const CliSource *take, const char *name);
