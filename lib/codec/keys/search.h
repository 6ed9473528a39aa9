/* The search for the fewest keys. */
#pragma once

#include "codec/keys/samples.h"

/* Adds to @curve the cheapest keys that it finds for @samples, which are finite. Their tolerances
 * must leave room for rounding to float. */
void plug_search_keys (const PlugSamples *samples, gboolean allow_slopes, PlugCurve *curve);
