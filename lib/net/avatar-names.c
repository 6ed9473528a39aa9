#include "net/avatar-names.h"

#include <string.h>

#define MIXAMO_PREFIX "mixamorig"

static const char *
skip_prefix (const char *name)
{
  for (const char *at = name; *at != '\0'; at++) {
    if (*at == ':' || *at == '|')
      name = at + 1;
  }

  /* Exporters that cannot write a colon drop it, or put an underscore there. */
  if (g_ascii_strncasecmp (name, MIXAMO_PREFIX, strlen (MIXAMO_PREFIX)) == 0) {
    name += strlen (MIXAMO_PREFIX);
    name += strspn (name, "0123456789_");
  }
  return name;
}

static gboolean
names_match (const char *a, const char *b)
{
  return g_ascii_strcasecmp (skip_prefix (a), skip_prefix (b)) == 0;
}

int
plug_avatar_find_bone (const char *name)
{
  int bone = PLUG_AVATAR_N_BONES - 1;

  while (bone >= 0 && !names_match (plug_avatar_bones[bone].name, name))
    bone--;
  return bone;
}

int
plug_avatar_find_node (const PlugHeader *header, const PlugBoneMap *map, const char *name)
{
  int usual = map != NULL ? plug_avatar_find_bone (name) : -1;
  int alike = PLUG_NONE;

  if (usual >= 0)
    return map->nodes[plug_avatar_bones[usual].bone];
  for (guint i = 0; i < header->n_nodes; i++) {
    const char *candidate = header->nodes[i].name;

    if (g_str_equal (candidate, name))
      return (int) i;
    if (alike == PLUG_NONE && names_match (candidate, name))
      alike = (int) i;
  }
  return alike;
}

gboolean
plug_avatar_find_humanoid (PlugHeader *header, PlugHumanoid *humanoid)
{
  humanoid->found_by = PLUG_FOUND_STATED;
  if (plug_bone_map_load (header, &humanoid->map))
    return TRUE;
  if (!plug_humanoid_find (header, NULL, NULL, humanoid, NULL))
    return FALSE;

  for (const PlugAvatarBone *usual = plug_avatar_bones;
       usual < plug_avatar_bones + PLUG_AVATAR_N_BONES; usual++) {
    if (plug_bone_get_kind (usual->bone) >= PLUG_BONE_UPPER_LEG &&
        plug_bones[usual->bone].is_required && plug_bone_map_has (&humanoid->map, usual->bone) &&
        plug_avatar_find_node (header, NULL, usual->name) == PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}
