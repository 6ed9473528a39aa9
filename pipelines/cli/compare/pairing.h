/* Measures frames under two different headers against each other, by what they share. */
#pragma once

#include "model/difference.h"

typedef struct _CliPairing CliPairing;

typedef struct {
  guint n_nodes;
  guint n_scalars;
  guint n_unshared[2]; /* nodes and scalars, in each header */
} CliOverlap;

CliPairing *cli_pairing_new (PlugHeader *a, PlugHeader *b);
void cli_pairing_free (CliPairing *pairing);

gboolean cli_pairing_is_for (const CliPairing *pairing, const PlugHeader *a, const PlugHeader *b);
CliOverlap cli_pairing_get_overlap (const CliPairing *pairing);

/* The node and property in the result are the first header's. */
PlugDifference cli_pairing_measure (CliPairing *pairing, const float *a, const float *b);
