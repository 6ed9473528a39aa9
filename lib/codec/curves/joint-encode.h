/* Chooses the steps and values of a joint, and writes it. */
#pragma once

#include "codec/curves/transform-part.h"

/* Begins the track's grid, which @grid becomes, and writes its channels. @grid comes with its
 * quaternions, and the steps of a rotation whose channels are coded apart. @angles and @slopes are
 * those of @rotations on it. */
void plug_joint_encode (PlugChunkWriter *writer, const PlugTransformPart *part, PlugGrid *grid,
    const float *rotations, double *const *angles, PlugRows slopes);
