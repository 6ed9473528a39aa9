/* The humanoid of VRM Animation and VMC: only bones, under Unity's names, at rest in a T-pose with
 * no rotations. Its face has VRM's presets. */
#pragma once

#include "retarget/character.h"

/* With the proportions of the character that the stream of @header is on, or else an adult's. */
PlugCharacter *plug_character_new_normalised (PlugHeader *header);
