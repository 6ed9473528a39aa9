/* The JSON file of --bone-map, in which a user says which node is which bone. */
#pragma once

#include <glib.h>

/* Each is NULL, or as plug_humanoid_find() takes it. */
typedef struct {
  GHashTable *take;      /* the file's own keys, as { "leftUpperArm": "L_Shoulder" } */
  GHashTable *character; /* those of its object "character" */
} PlugBoneOverrides;

/* Errors name the file. */
gboolean plug_bone_overrides_read (const char *path, PlugBoneOverrides *overrides, GError **error);
/* The same for bytes in memory. @path is for messages. */
gboolean plug_bone_overrides_parse (
    const char *path, const void *data, gsize size, PlugBoneOverrides *overrides, GError **error);
/* Makes the file's own keys the character's. Fails if it has an object "character" too. */
gboolean plug_bone_overrides_give_to_character (PlugBoneOverrides *overrides, GError **error);
void plug_bone_overrides_clear (PlugBoneOverrides *overrides);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugBoneOverrides, plug_bone_overrides_clear)
