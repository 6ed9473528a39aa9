/* Turns the options that change a take into the edit of each stream. */
#pragma once

#include "convert/plan.h"

/* Gives each stream a step for each row of edit-table.h that applies to it. */
gboolean cli_plan_add_filters (CliPlan *plan, GError **error);

/* The name of the option that leaves @stream out by matching nothing in it, or NULL. */
const char *cli_plan_why_dropped (const CliPlan *plan, const CliStream *stream);

/* Applies --offset, --start and --end. Where an offset would put a frame before time 0, the whole
 * take starts later instead. */
gboolean cli_plan_place_in_time (CliPlan *plan, GError **error);

/* Names the edits that change motion on purpose, which the printed bound does not cover. */
void cli_output_note_changed_motion (const CliOutput *output);
