/* Puts a performer in place of the body and face that an output was given, if it is on a character
 * or its format is for humanoids. */
#pragma once

#include "convert/plan.h"

gboolean cli_output_takes_performer (const CliSettings *settings, const CliOutput *output);

/* Whether a file of @format has room for only one stream, as a character's own has. */
gboolean cli_settings_hold_one_stream (const CliSettings *settings, const CliFormat *format);

/* Sets the streams of @output from its inputs, whose edits must be complete. */
gboolean cli_plan_cast (CliPlan *plan, CliOutput *output, GError **error);

/* Why that option of plugretarget does nothing to @output, or NULL if it takes effect. */
const char *cli_output_why_not_retargeted (
    const CliSettings *settings, const CliOutput *output, const char *option);

/* Names the streams that could not be retargeted, and says what becomes of them. */
void cli_output_warn_of_uncast (const CliOutput *output);

/* Says so, once, if the bone map was taken for the character's. */
void cli_plan_note_map_guess (const CliPlan *plan);

/* Fails if a character is among the inputs, where the user must have meant --character. */
gboolean cli_plan_check_for_character (
    const CliPlan *plan, const CliOutput *output, GError **error);
