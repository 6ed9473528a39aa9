/* Grids for rotations. */
#pragma once

#include "codec/curves/probes.h"
#include "codec/curves/track.h"

/* Like plug_components_write(). A step moves each of @allowances by at most @factor times its
 * target. */
int plug_rotation_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted,
    const PlugProbes *allowances, double factor, const PlugFrameCheck *check);
