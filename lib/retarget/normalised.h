/* The humanoid of VRM Animation and VMC: only bones, under Unity's names, at rest in a T-pose with
 * no rotations. Its face has VRM's presets. */
#pragma once

#include "model/space.h"
#include "retarget/character.h"

/* With the proportions of the character that the stream of @header is on, or else an adult's. */
PlugCharacter *plug_character_new_normalised (PlugHeader *header);

/* Where an adult has @bone in the T-pose, in metres from its parent among all the bones. */
PlugVec plug_adult_get_offset (int bone);
