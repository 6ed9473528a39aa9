/* Files whose up axis is Z. Plug's is Y: the file's (x, y, z) is (x, z, -y) here, so a figure that
 * faces -Y, as in Blender and 3ds Max, comes to face +Z. Only places and sign bits change, so
 * converting there and back gives every bit. */
#pragma once

#include "model/header.h"

/* Metadata: "y" or "z", the up axis of the stream's source. Its frames have Y up all the same. */
#define PLUG_UP_METADATA "up"

typedef enum {
  PLUG_UP_AUTO,
  PLUG_UP_Y,
  PLUG_UP_Z,
} PlugUp;

typedef enum {
  PLUG_Z_UP_TO_Y_UP,
  PLUG_Y_UP_TO_Z_UP,
} PlugUpChange;

void plug_up_convert_frame (PlugUpChange change, const PlugHeader *header, float *frame);

/* Converts the rest pose and the rotations' axes of a header that is not sealed. */
void plug_up_convert_header (PlugUpChange change, PlugHeader *header);
