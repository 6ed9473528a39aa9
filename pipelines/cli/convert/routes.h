/* Which streams go into which output. */
#pragma once

#include "convert/plan.h"

/* Gives @output the streams or table in @names or, if that is empty, all that it can hold. Fails if
 * that is none, or more than fit. A batch may get more than fit, and writes a file for each. */
gboolean cli_plan_route (CliPlan *plan, CliOutput *output, GStrv names, GError **error);

/* Names the streams that go into no output, unless --stream or --select chose that. All @plans have
 * the same inputs. */
void cli_warn_of_unused_streams (CliPlan *const *plans, guint n_plans);
