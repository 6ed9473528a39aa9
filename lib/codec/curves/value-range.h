/* The range of a translation or a scale over a clip. */
#pragma once

#include "codec/curves/track.h"

typedef struct {
  PlugVec lowest;
  PlugVec highest;
} PlugValueRange;

/* In both, a component that is not finite counts as the identity. The second leaves out frames that
 * are stored exactly. */
PlugValueRange plug_value_range_at (PlugKind kind, const float *value);
PlugValueRange plug_value_range_around (const PlugTrack *track);

gboolean plug_value_range_has_volume (PlugValueRange range);

/* The largest size of each component, and of any. */
PlugVec plug_value_range_sizes (PlugValueRange range);
double plug_value_range_largest_size (PlugValueRange range);

/* The smallest ratio, over the components, of least size to greatest. */
double plug_value_range_scale_ratio (PlugValueRange range);
