/* Finding few keys that pass near every sample of one property. */
#pragma once

#include "codec/keys/samples.h"

/* Keys lie at samples' positions, the first and last among them. With @allow_slopes, a stretch is
 * cubic where that takes fewer numbers in all. Rotations with a tolerance must be unit quaternions
 * that do not flip sign. Takes about n log n steps. */
PlugCurve *plug_samples_fit (const PlugSamples *samples, gboolean allow_slopes);
