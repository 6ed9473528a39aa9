/* The file that assimp is given.
 *
 * assimp trusts its input, and ignores how a curve goes between keys. So it never sees
 * the user's file, but a small one that is written from what has been checked: some nodes, side by
 * side, with a key for each frame. Node N is named N, and frame N is at N seconds.
 *
 * Pivots and post-rotations are left out, since assimp drops the first from keys and applies the
 * second backwards. */
#pragma once

#include "formats/fbx/clip.h"

/* assimp takes a matrix apart to find a rotation, which a smaller scale would lose. */
#define PLUG_FBX_MIN_SCALE 1e-7

typedef struct {
  const PlugFbxNode *node;
  PlugFbxMotion motion;
} PlugFbxMover;

GBytes *plug_fbx_write_excerpt (
    const PlugFbxMover *movers, guint n_movers, const double *times, guint n_times);
