/* Makes a plan. This finds most of what can be wrong with a command before any work is done. */
#pragma once

#include "convert/plan.h"

/* The files do not come from @settings, since a batch plans each take with the same settings. */
CliPlan *cli_plan_new (const CliSettings *settings, char *const *inputs, const CliTarget *targets,
    guint n_targets, CliOutfileMode mode, gboolean may_replace, GError **error);

/* Removes the outputs that have not been given their names. */
void cli_plan_free (CliPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliPlan, cli_plan_free)
