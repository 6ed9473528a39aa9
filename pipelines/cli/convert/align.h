/* Lining up inputs by their clocks: a stream's timecodes, or the time reference of audio. */
#pragma once

#include "convert/plan.h"

/* Sets `clock_shift` in the edit of each stream, and says what it has done unless @is_quiet. */
gboolean cli_plan_align (CliPlan *plan, gboolean is_quiet, GError **error);

/* Whether any audio has a time reference of its own. */
gboolean cli_plan_has_time_reference (const CliPlan *plan);

/* What the take's timecodes read at time 0 of the outputs, from midnight; or none. Those of a
 * stream that is written come first. */
GstClockTime cli_plan_get_timecode (const CliPlan *plan);

/* Warns if the files that are written would be lined up otherwise when read together. */
void cli_plan_warn_of_clocks (const CliPlan *plan);
