/* The range of a translation or a scale over a clip. */
#pragma once

#include "codec/curves/track.h"

typedef struct {
  PlugVec lowest;
  PlugVec highest;
} PlugBox;

/* Both take a component that is not finite for the identity's. The second leaves out kept frames.
 */
PlugBox plug_box_at (PlugKind kind, const float *value);
PlugBox plug_box_around (const PlugTrack *track);

gboolean plug_box_has_volume (PlugBox box);

/* The largest size of each component, and of any. */
PlugVec plug_box_sizes (PlugBox box);
double plug_box_largest_size (PlugBox box);

/* The least share of its largest size to which any component can fall. */
double plug_box_dip (PlugBox box);
