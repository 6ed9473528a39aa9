/* Writes one lossy part of a node's transform: its translation, rotation or scale. */
#pragma once

#include "codec/curves/transform-part.h"

/* Fills in the track's decoded values. */
void plug_transform_encode (PlugChunkWriter *writer, const PlugTransformPart *part);
