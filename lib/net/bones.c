#include "net/bones.h"

#include "model/frame.h"
#include "model/space.h"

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

gboolean
plug_bone_names_match (const char *a, const char *b)
{
  return g_ascii_strcasecmp (skip_prefix (a), skip_prefix (b)) == 0;
}

int
plug_find_bone (const PlugHeader *header, const char *name)
{
  int alike = PLUG_NONE;

  for (guint i = 0; i < header->n_nodes; i++) {
    const char *candidate = header->nodes[i].name;

    if (g_str_equal (candidate, name))
      return (int) i;
    if (alike == PLUG_NONE && plug_bone_names_match (candidate, name))
      alike = (int) i;
  }
  return alike;
}

PlugTransform
plug_get_bone_pose (const PlugHeader *header, const float *frame, int node, int ancestor)
{
  PlugTransform local = plug_frame_get_local (header, frame, node);
  int parent = plug_frame_get_parent (header, frame, node);

  if (parent == ancestor || parent == PLUG_NONE)
    return local;

  PlugAffine pose = plug_affine_from_transform (&local);

  /* Moving parents can form a cycle, so the steps are counted. */
  for (guint i = 0; i < header->n_nodes && parent != ancestor && parent != PLUG_NONE; i++) {
    PlugTransform between = plug_frame_get_local (header, frame, parent);
    PlugAffine above = plug_affine_from_transform (&between);

    pose = plug_affine_multiply (&above, &pose);
    parent = plug_frame_get_parent (header, frame, parent);
  }
  return plug_affine_to_transform (&pose);
}
