/* What all the checks add up to, and what that means for deleting the source. */
#pragma once

#include "common/workers.h"
#include "verify/pairing.h"

typedef enum {
  CLI_STATUS_SOUND,
  CLI_STATUS_UNPROTECTED, /* a .plm that decodes, but in which a changed byte could go unseen */
  CLI_STATUS_UNCHECKED,   /* anything else for which there is neither a checksum nor a source */
  CLI_STATUS_PARTIAL,
  CLI_STATUS_FAULTY,
  CLI_N_STATUSES,
} CliStatus;

typedef struct {
  guint n_files[CLI_N_STATUSES]; /* folders and links count only if they are faulty */
  guint n_without_source;
  guint n_sources[CLI_N_MATCHES];
  guint64 size_missing;
  guint n_unkept[CLI_N_UNKEPT];
  PlugBound bound;
  guint n_faults; /* faulty files, and sources that the archive does not hold */
} CliTotals;

/* Of the entry itself. A source that differs does not make that faulty. */
CliStatus cli_check_get_status (const CliCheck *check);

CliTotals cli_totals_add_up (const GPtrArray *checks);

/* Whether deleting the source would lose nothing at all. */
gboolean cli_totals_allow_deletion (
    const CliTotals *totals, const CliPairing *pairing, const CliShare *share);

/* A sentence that says so, or else what would be lost. */
char *cli_totals_dup_verdict (
    const CliTotals *totals, const CliPairing *pairing, const CliShare *share);
