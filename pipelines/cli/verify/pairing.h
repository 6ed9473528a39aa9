/* Lists an archive and its source, and gives each source to the entry that should hold it. This
 * goes by names, so that every shard comes to the same list, and a check needs no other. */
#pragma once

#include "verify/check.h"

typedef struct {
  const char *source;        /* the path that --against gave, or NULL */
  GPtrArray *checks;         /* of CliCheck */
  const CliTreeEntry *root;  /* of the source, or NULL */
  gboolean is_inside_source; /* deleting that would delete some of the archive */

  /* Private. */
  GPtrArray *trees;
} CliPairing;

/* @source may be NULL. */
CliPairing *cli_pairing_new (char *const *paths, const char *source);
void cli_pairing_free (CliPairing *pairing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliPairing, cli_pairing_free)
