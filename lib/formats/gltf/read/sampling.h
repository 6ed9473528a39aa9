/* Choosing the times of the frames of an animation, so that interpolating between them follows it.
 *
 * There is a frame at every key and just ahead of every jump. Keys that are further apart than the
 * nominal rate get even frames between them, and a cubic gets as many more as it needs. */
#pragma once

#include "formats/gltf/read/budget.h"
#include "formats/gltf/read/track.h"
#include "formats/rate.h"

/* What sampling aims to keep within: a fifth of the default limits of the codecs. */
#define PLUG_SAMPLING_TOLERANCE 0.0002
#define PLUG_SAMPLING_DISTANCE 0.00002

typedef struct {
  GArray *times; /* of doubles: seconds, as in the file */
  PlugRate rate;
  PlugBound error; /* of interpolated frames against the tracks, except during a jump */
} PlugSampling;

/* @tracks has a PlugTrack for each property of the sealed @header, in order, and is not empty. The
 * caller frees sampling->times, even on failure. */
gboolean plug_sampling_plan (PlugSampling *sampling, GArray *tracks, PlugHeader *header,
    PlugGltfBudget *budget, GError **error);

void plug_tracks_evaluate (GArray *tracks, double seconds, float *frame);
