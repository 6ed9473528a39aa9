/* The encoder's choices for each column of a table. */
#pragma once

#include "codec/exact/rows/cells.h"
#include "codec/exact/rows/plan.h"

/* Also gives the cells their ranks. NULL if the text is not mostly numbers. */
PlugColumnPlan *plug_plans_fit (PlugCellTable *table);
