/* What a .plm records of how it was made, so that `plug restore` can give its sources back. */
#pragma once

#include "convert/plan.h"

typedef struct {
  GArray *sources; /* of PlugPlmSource, with their side files */
  char *options;
} CliProvenance;

/* @sources is an array of CliSource. A take that is only written again hands on its own record. */
gboolean cli_provenance_init (CliProvenance *provenance, const CliPlan *plan,
    const CliOutput *output, const GPtrArray *sources, GError **error);
void cli_provenance_clear (CliProvenance *provenance);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliProvenance, cli_provenance_clear)
