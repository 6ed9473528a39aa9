/* Writes every translation, rotation and scale of a clip. */
#pragma once

#include "codec/curves/chunk.h"

/* Nodes come back within @tolerance metres, as model/difference.h measures it. */
void plug_motion_write (
    PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip, double tolerance);
