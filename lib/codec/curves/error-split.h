/* Splits the tolerance among the parts of each node's transform, by carrying each node's measured
 * points up through its ancestors as probes. */
#pragma once

#include "codec/curves/budget.h"
#include "codec/curves/probes.h"

/* Gathers probes from the leaves up. Needed at first, and after any change of strictness. */
void plug_error_split_gather (PlugBudget *budget);

/* Loads the tracks of @node, and gives the probes that each part must keep within their limits. */
void plug_error_split_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_PARTS]);
