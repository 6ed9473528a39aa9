/* The file that stands where --out-dir would write a take. It may be the only copy of something,
 * which even --force must not replace. */
#pragma once

#include "convert/plan.h"
#include "input/source.h"

/* NULL unless @output is a .plm that can record sources. That is @earlier below. */
CliSource *cli_earlier_open (const CliSettings *settings, const char *output);

/* Whether @output is an exact file, or lies beside @inputs and was not made from them, as a
 * recording might. */
gboolean cli_earlier_is_original (const CliSource *earlier, char **inputs, const char *output);

/* Fails if @earlier is a take of @inputs and of some other source, which has since gone. */
gboolean cli_earlier_check_sources (const CliSource *earlier, char **inputs, GError **error);

/* Whether @earlier, which is not NULL, records a source with that hash. */
gboolean cli_earlier_has_source (const CliSource *earlier, const char *sha256);

/* Fails if @plan, which has run, would put what is left of a damaged source in place of a different
 * file. It may replace @earlier if that is the damaged file itself, or was made from it. */
gboolean cli_earlier_check_losses (CliSource *earlier, const CliPlan *plan, GError **error);

/* Whether @exact gives back in full the same file that the exact .plm at @output stores. */
gboolean cli_earlier_is_superseded (const char *output, const PlugExactFile *exact);
