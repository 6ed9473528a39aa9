/* Counts, by name, the parts of what a sender sends that its stream has no place for. */
#pragma once

#include <glib.h>

/* Start from zeros. */
typedef struct {
  GArray *entries; /* NULL until the first */
} PlugTally;

void plug_tally_clear (PlugTally *tally);

/* Counts one of "@what @remark". @what may be any bytes from a sender. @tally may be NULL. */
void plug_tally_add (PlugTally *tally, const char *what, const char *remark);

/* As "/VMC/Ext/Key (once), /VMC/Ext/Light (60 times)", or empty. */
char *plug_tally_describe (const PlugTally *tally);
