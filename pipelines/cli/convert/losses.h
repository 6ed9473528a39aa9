/* What a conversion could not take from its damaged inputs. */
#pragma once

#include "convert/plan.h"

/* Fails if damage has left no stream at all, which would make any other complaint misleading. */
gboolean cli_plan_check_remains (const CliPlan *plan, GError **error);

/* Sets plan->lost and each source's has_losses, once the inputs have been read. A .plm is read
 * through again. Fails if damage has left nothing. */
gboolean cli_plan_find_losses (CliPlan *plan, GError **error);
