/* A joint is a free rotation whose three channels are predicted together, frame by frame. Each can
 * then be predicted from the other two, and from the motion of its parent. */
#pragma once

#include "codec/curves/guides.h"

/* The channels of the grid, in the order in which they are coded. The second swing comes first,
 * since the first is moved by half a step where that is odd. */
static const guint plug_joint_order[3] = { 1, 0, 2 };

/* @predictors and @channels are in the order of the grid. @place is that of the node after its
 * translation, and is only needed if @grid is guided. */
void plug_joint_write (PlugChunkWriter *writer, const PlugGrid *grid, PlugRows place,
    const PlugPredictor *predictors, double *const *channels);
void plug_joint_read (
    PlugChunkReader *reader, const PlugGrid *grid, PlugRows place, double *const *channels);
