/* Checks that every option takes effect on some output. One that did not would leave users with
 * other data than they believe they have. */
#pragma once

#include "convert/plan.h"

/* Maps each option in the plans of one command to why it has no effect, or to NULL if it has. */
GHashTable *cli_effects_new (void);

void cli_effects_add_plan (GHashTable *effects, const CliPlan *plan);

/* For an output that comes straight from an exact .plm, as its options ask. */
void cli_effects_add_verbatim (GHashTable *effects, const CliSettings *settings);

/* Takes @complaint, which says why @option does nothing in one place, or is NULL if it does. */
void cli_effects_add (GHashTable *effects, const char *option, char *complaint);

/* Fails, as wrong usage, if an option has done nothing in any plan so far. */
gboolean cli_effects_check (GHashTable *effects, GError **error);
