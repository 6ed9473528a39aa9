#pragma once

#include "convert/plan.h"

/* Gives @output the streams or table in @names or, if that is empty, those of @selected that it can
 * hold. Fails if that is none, or more than fit. */
gboolean cli_plan_route (
    const CliPlan *plan, GPtrArray *selected, CliOutput *output, GStrv names, GError **error);
