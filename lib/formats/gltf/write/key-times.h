/* Sampling frames at times that glTF can store.
 *
 * Its times are float32, whose steps are 0.24 ms after an hour. Rounding a key's time would put
 * fast motion a millimetre off. So a frame whose time lies between two floats becomes two samples,
 * one at each, whose values interpolate to the frame's at its true time. Keys are fitted to those
 * samples: if they keep the bound at both, they keep it at the frame. */
#pragma once

#include "model/clip.h"
#include "model/header.h"

typedef struct {
  PlugClip *clip;  /* the samples; it has no gaps, and its times are not used */
  double *seconds; /* by sample: rising values that a float can hold */

  /* Frames that are too near the next for floats to keep both, and the time of the first. */
  guint n_crowded;
  guint64 first_crowded;
} PlugGltfSamples;

/* @frames has finite values and unit quaternions of like sign. A pose is held through each gap.
 * With @exact, samples have only the frames' own values. */
PlugGltfSamples plug_gltf_sample (const PlugHeader *header, const PlugClip *frames, gboolean exact);
