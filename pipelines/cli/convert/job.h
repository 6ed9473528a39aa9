/* Carrying out a plan. */
#pragma once

#include "convert/plan.h"

/* Writes every output to the end, under its temporary name. One of a batch keeps to @n_threads, and
 * leaves showing progress to the batch. */
gboolean cli_job_write (CliPlan *plan, guint n_threads, gboolean shows_progress, GError **error);

gboolean cli_job_give_names (CliPlan *plan, GError **error);
