/* What `plug verify` prints. */
#pragma once

#include "verify/totals.h"

/* Faults go to standard error. */
void cli_check_print (const CliCheck *check);
void cli_source_check_print_fault (const CliCheck *check, const CliSourceCheck *source);
void cli_totals_print (const CliTotals *totals, const CliPairing *pairing, const CliShare *share);

/* In place of both. */
void cli_checks_print_json (const GPtrArray *checks, const CliTotals *totals,
    const CliPairing *pairing, const CliShare *share, gboolean is_ok);
