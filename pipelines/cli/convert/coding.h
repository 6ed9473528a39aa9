/* Which streams of a conversion are coded again, and within what bound. */
#pragma once

#include "convert/plan.h"

/* Marks as idle the steps that would change nothing, so that their streams can be copied, and has
 * each scene's samples follow its poses. Call it once every stream has its edit. */
gboolean cli_plan_settle_edits (CliPlan *plan, GError **error);

/* Whether a stream of animation goes into a .plm as it is coded. */
gboolean cli_stream_can_be_copied (const CliSettings *settings, const CliStream *stream);

/* The limits for the encoder of a stream in a .plm, and for that of an output of fitted keys. Those
 * that are unset are left to the encoder. */
PlugBound cli_stream_choose_bound (const CliSettings *settings, const CliStream *stream);
PlugBound cli_output_choose_bound (const CliSettings *settings, const CliOutput *output);
