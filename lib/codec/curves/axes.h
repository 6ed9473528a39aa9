/* The axes and steps of a rotation's grid. */
#pragma once

#include "codec/curves/probes.h"
#include "codec/curves/track.h"

/* The largest step about @axis, or about any axis if it is NULL, that moves each of @allowances by
 * at most @factor times its target. */
double plug_find_turn_step (const PlugProbes *allowances, const PlugVec *axis, double factor);

/* Lays the grid along the bone and the axes about which the node turns most. Returns the axis of
 * the twist. */
PlugVec plug_choose_axes (
    PlugGrid *grid, const PlugTrack *track, const PlugProbes *allowances, double step);
