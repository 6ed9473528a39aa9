/* Measures frames under two different headers against each other, by what they share. */
#pragma once

#include "model/difference.h"

typedef struct _PlugPairing PlugPairing;

typedef struct {
  guint n_nodes;
  guint n_scalars;
  guint n_unshared[2]; /* nodes and scalars, in each header */
} PlugOverlap;

PlugPairing *plug_pairing_new (PlugHeader *a, PlugHeader *b);
void plug_pairing_free (PlugPairing *pairing);

gboolean plug_pairing_is_for (const PlugPairing *pairing, const PlugHeader *a, const PlugHeader *b);
PlugOverlap plug_pairing_get_overlap (const PlugPairing *pairing);

/* The node and property in the result are the first header's. */
PlugDifference plug_pairing_measure (PlugPairing *pairing, const float *a, const float *b);
