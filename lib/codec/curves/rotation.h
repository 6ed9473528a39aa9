/* Grids for rotations. */
#pragma once

#include "codec/curves/patches.h"
#include "codec/curves/transform-part.h"

/* Like plug_components_write(). A step moves each of @allowances by at most @factor times its
 * target. */
int plug_rotation_write (PlugChunkWriter *writer, const PlugTransformPart *part,
    const float *wanted, const PlugProbes *allowances, double factor, const PlugFrameCheck *check);
