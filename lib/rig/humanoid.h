/* What the name of a bone suggests, in any skeleton. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_SIDE_MIDDLE,
  PLUG_SIDE_LEFT,
  PLUG_SIDE_RIGHT,
} PlugSide;

typedef struct {
  PlugSide side;
  gboolean is_hips, is_head, is_foot;
} PlugBoneGuess;

/* What a name of any rig suggests. It is looser than matching: good for drawing, not for sending.
 */
PlugBoneGuess plug_humanoid_guess (const char *name);
