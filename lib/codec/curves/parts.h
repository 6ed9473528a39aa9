/* A node's transform as three parts, each of which may be a property. */
#pragma once

#include "model/header.h"

/* From the outermost in. */
enum {
  PLUG_PART_TRANSLATION,
  PLUG_PART_ROTATION,
  PLUG_PART_SCALE,
  PLUG_N_PARTS,
};

static inline PlugKind
plug_part_kind (guint part)
{
  return (PlugKind) (PLUG_KIND_TRANSLATION + part);
}

static inline int
plug_part_property (const PlugNode *node, guint part)
{
  const int properties[PLUG_N_PARTS] = { node->translation, node->rotation, node->scale };

  return properties[part];
}

static inline const float *
plug_part_rest (const PlugNode *node, guint part)
{
  const float *values[PLUG_N_PARTS] = { node->rest.translation, node->rest.rotation,
    node->rest.scale };

  return values[part];
}
