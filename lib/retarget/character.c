#include "retarget/character.h"

PlugCharacter *
plug_character_new (
    const char *name, PlugHeader *skeleton, const PlugBoneMap *map, PlugFaceRig *face)
{
  PlugCharacter *character = g_atomic_rc_box_new0 (PlugCharacter);

  character->name = g_strdup (name);
  character->skeleton = plug_header_ref (skeleton);
  character->map = *map;
  character->face = face;
  return character;
}

PlugCharacter *
plug_character_ref (PlugCharacter *character)
{
  return g_atomic_rc_box_acquire (character);
}

static void
clear (gpointer data)
{
  PlugCharacter *character = data;

  g_free (character->name);
  plug_header_unref (character->skeleton);
  plug_face_rig_free (character->face);
}

void
plug_character_unref (PlugCharacter *character)
{
  g_atomic_rc_box_release_full (character, clear);
}
