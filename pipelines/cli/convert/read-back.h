/* Reading a result back, to compare it with its source. */
#pragma once

#include "convert/plan.h"

/* The worst errors that were found. Each is negative if nothing of its sort was measured. */
typedef struct {
  double scalar;
  double distance;
  gboolean is_checked; /* some results cannot be read back as what went in */
} CliFindings;

/* Fails if @output, which is written but has no name yet, is not what its plan promises. */
gboolean cli_read_back (
    const CliPlan *plan, const CliOutput *output, CliFindings *findings, GError **error);

/* The same for a .plm that an earlier run wrote, which is the one output of @plan. */
gboolean cli_read_back_again (const CliPlan *plan, GError **error);
