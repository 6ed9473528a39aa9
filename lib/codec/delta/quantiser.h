/* Chooses the points of a frame: those that cost the fewest bits while keeping within the bound.
 * Nothing here is part of the format. */
#pragma once

#include "codec/delta/history.h"

typedef struct _PlugQuantiser PlugQuantiser;

/* @header and @history must outlive it. */
PlugQuantiser *plug_quantiser_new (
    PlugHeader *header, PlugBound bound, const PlugDeltaHistory *history);
void plug_quantiser_follow_ranges (PlugQuantiser *self);
void plug_quantiser_free (PlugQuantiser *self);

/* A point for each property, valid until the next call. */
const PlugGridPoint *plug_quantise (PlugQuantiser *self, const float *frame, gboolean keyframe);
