/* Shares out the options that change a take among its streams. */
#pragma once

#include "convert/plan.h"

/* Gives each animation stream those parts of --select and --choose that concern it. Returns the
 * streams that are left: one in which no glob matches is dropped. */
GPtrArray *cli_plan_select (CliPlan *plan, GError **error);

/* Applies --offset, --rate, --start and --end. Where an offset would put a frame before time 0, the
 * whole take starts later instead. */
gboolean cli_plan_place_in_time (CliPlan *plan, GError **error);

/* --select and --rate make other frames than those that PLUME recorded, so the rest of what those
 * held has no place any more. This leaves it out, with a warning. */
void cli_plan_drop_stale_frames (CliPlan *plan);
