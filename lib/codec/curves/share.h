/* Turns a budget into probes, by carrying each node's points up through the stages above it. */
#pragma once

#include "codec/curves/budget.h"
#include "codec/curves/probes.h"

/* Gathers probes from the leaves up. Needed at first, and after any change of strictness. */
void plug_share_gather (PlugBudget *budget);

/* Loads the tracks of @node, and gives the probes that lie after each stage. */
void plug_share_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_STAGES]);
