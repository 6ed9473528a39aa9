/* Finds the frames in which a translation, rotation or scale is far larger than in the rest. Steps
 * fine enough for such a frame would be wasted on all the others, so it is stored exactly.
 *
 * A set of frames is a byte for each, TRUE or FALSE, or else NULL if it is empty. Sets never
 * change, so the nodes of a limb can share one. */
#pragma once

#include "codec/curves/track.h"

GBytes *plug_outliers_find (const PlugTrack *track);

/* Replaces @frames with a set that also has those of @more. */
void plug_outliers_merge (GBytes **frames, GBytes *more);

/* Marks @frames to be stored exactly, in a @track that has just been loaded. */
void plug_outliers_mark (GBytes *frames, PlugTrack *track);
