/* What retargeting needs to know of a character: its skeleton, and what its face can show. */
#pragma once

#include "retarget/face-rig.h"
#include "rig/bone-map.h"

/* Metadata of a retargeted stream: the name of the character whose skeleton it has. Such a stream
 * states its bones, rests upright, and has its floor at Y = 0. */
#define PLUG_CHARACTER_METADATA "character"
/* Metadata: present if that character faces back. */
#define PLUG_FACES_BACK_METADATA "character-faces-back"

typedef struct {
  char *name;
  /* Sealed, with no properties: the bones, all above them, and the other joints below the hips. It
   * rests upright with its floor at Y = 0, in the pose that its skin is bound in. */
  PlugHeader *skeleton;
  PlugBoneMap map;
  gboolean faces_back; /* along -Z, as VRM 0.x does; the motion is turned to match */
  PlugFaceRig *face;
} PlugCharacter;

/* Takes @face. Once shared, a character does not change. */
PlugCharacter *plug_character_new (
    const char *name, PlugHeader *skeleton, const PlugBoneMap *map, PlugFaceRig *face);

PlugCharacter *plug_character_ref (PlugCharacter *character);
void plug_character_unref (PlugCharacter *character);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCharacter, plug_character_unref)
