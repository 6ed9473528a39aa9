/* What a .plm records of its inputs, so that `plug restore` can give them back. */
#pragma once

#include "convert/plan.h"

/* Returns a PlugPlmSource for each of @sources, an array of CliSource, and for their side files. */
GArray *cli_describe_sources (
    const CliPlan *plan, const CliOutput *output, const GPtrArray *sources, GError **error);
