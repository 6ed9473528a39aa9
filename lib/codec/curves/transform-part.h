/* One lossy part of a node's transform, with all that its encoders need to know. */
#pragma once

#include "codec/curves/budget.h"
#include "codec/curves/geometry-dsp.h"
#include "codec/curves/guides.h"

typedef struct {
  PlugTrack *track;
  PlugLoop loop;
  gboolean inherits_error; /* a part above it is lossy */
  double extent;           /* of the node's descendants */
  PlugPartGeometry geometry;
  PlugRows place; /* for a rotation that may be guided; otherwise its rows are NULL */
} PlugTransformPart;
