/* Finding how a column's numbers were printed, by trying notations on them. */
#pragma once

#include "codec/exact/rows/cells.h"
#include "codec/exact/rows/notation.h"

/* Also gives each cell of the column its rank. @usual wins a tie, since it is cheaper to store. */
PlugNotation plug_notation_fit (PlugCellTable *table, guint column, const PlugNotation *usual);
