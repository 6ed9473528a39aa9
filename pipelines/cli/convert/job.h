/* Carrying out a plan. */
#pragma once

#include "convert/plan.h"

/* Writes every output to the end, under its temporary name. @n_threads is for each codec, and 0
 * means as many as there are cores. */
gboolean cli_job_write (CliPlan *plan, guint n_threads, GError **error);
