/* Grids with a channel for each component: scalars, translations and scales. */
#pragma once

#include "codec/curves/track.h"

/* Writes a scalar or discrete property, within @tolerance. */
void plug_value_write (PlugChunkWriter *writer, PlugTrack *track, double tolerance);

/* Writes @wanted, which is laid out like the track's source, in steps of at most @step. Returns how
 * many frames @judge did not accept at first, or -1, having written nothing, if steps that small
 * do not suit the values. The caller ends the track. */
int plug_components_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted,
    double step, const PlugJudge *judge);
