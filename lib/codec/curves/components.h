/* Grids with a channel for each component: scalars, translations and scales. */
#pragma once

#include "codec/curves/patches.h"

/* Writes a scalar or discrete property, within @tolerance or, if it @follows_range, within
 * what plug_tolerance_for_range() makes of that. */
void plug_value_write (
    PlugChunkWriter *writer, PlugTrack *track, double tolerance, gboolean follows_range);

/* Writes @wanted, which is laid out like the track's source, in steps of at most @step. Returns how
 * many frames failed @check and were patched. Returns -1, and writes nothing, if the values cannot
 * be held in such steps. The caller ends the track. */
int plug_components_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted,
    double step, const PlugFrameCheck *check);
