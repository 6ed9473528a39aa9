/* What a .plm records of how it was made, so that `plug restore` can give its sources back. */
#pragma once

#include "convert/plan.h"

typedef struct {
  GArray *sources; /* of PlugPlmSource, with their side files */
  char *options;
} CliProvenance;

/* What a take's options leave out, since they have one value for all its sources. */
typedef enum {
  CLI_OMISSION_NONE,
  CLI_OMISSION_IN_HEADERS, /* options such as --unit, which the header of each stream has too */
  CLI_OMISSION_LOST,
} CliOmission;

/* The options that a take of @sources records: those of @settings, and those that exact files
 * among @sources store, unless the sources differ in them. */
char *cli_provenance_dup_options (
    const CliSettings *settings, const GPtrArray *sources, CliOmission *omission);

/* @sources is an array of CliSource. A take that is only written again hands on its own record. */
gboolean cli_provenance_init (CliProvenance *provenance, const CliPlan *plan,
    const CliOutput *output, const GPtrArray *sources, GError **error);
void cli_provenance_clear (CliProvenance *provenance);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliProvenance, cli_provenance_clear)
