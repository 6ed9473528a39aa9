/* Carrying out a plan. */
#pragma once

#include "convert/plan.h"

/* Writes every output to the end, under its temporary name. @n_threads is for each encoder, and 0
 * means as many as there are cores. */
gboolean cli_job_write (CliPlan *plan, guint n_threads, GError **error);

/* Names the outputs of all @plans together. */
gboolean cli_job_give_names (CliPlan *const *plans, guint n_plans, GError **error);
