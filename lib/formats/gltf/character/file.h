/* A character in a .vrm, .glb or .gltf file. */
#pragma once

#include "formats/gltf/character/face.h"
#include "retarget/character.h"

/* The file, with what it takes to add an animation to it. */
typedef struct _PlugCharacterFile PlugCharacterFile;

struct _PlugCharacterFile {
  PlugCharacter *character;
  PlugGltfAsset *asset;
  GArray *nodes;      /* of PlugGltfNode */
  gboolean *in_scene; /* by node */
  guint *file_nodes;  /* the index in @nodes of each node of the character's skeleton */
  PlugGltfFace face;
  char *warning; /* for the user, or NULL */
};

/* @bone_overrides is as for plug_humanoid_find(). Errors name the file. */
PlugCharacterFile *plug_character_file_open (
    const char *path, GHashTable *bone_overrides, GError **error);
/* The same with a copy of all its data, which a writer needs in case the file changes meanwhile. */
PlugCharacterFile *plug_character_file_read (
    const char *path, GHashTable *bone_overrides, GError **error);
/* The same from memory. @folder is as for plug_gltf_asset_new(). Errors do not name the file. */
PlugCharacterFile *plug_character_file_new (GBytes *bytes, const char *name, const char *folder,
    GHashTable *bone_overrides, GError **error);
void plug_character_file_free (PlugCharacterFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCharacterFile, plug_character_file_free)

/* It belongs to @file. */
PlugCharacter *plug_character_file_get_character (const PlugCharacterFile *file);
