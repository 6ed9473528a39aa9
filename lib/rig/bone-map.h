/* Which node of a header is each bone of a humanoid, and how a header states that. */
#pragma once

#include "model/header.h"
#include "rig/bones.h"

/* Metadata: `humanoid/BONE` is the label of that bone's node, with BONE as in VRM 1.0. */
#define PLUG_BONE_KEY_PREFIX "humanoid/"

typedef struct {
  int nodes[PLUG_N_BONES]; /* or PLUG_NONE */
} PlugBoneMap;

/* Has no bones. */
PlugBoneMap plug_bone_map_empty (void);

static inline gboolean
plug_bone_map_has (const PlugBoneMap *map, int bone)
{
  return map->nodes[bone] != PLUG_NONE;
}

/* The nearest bone above @bone that @map has, or -1. */
int plug_bone_map_get_parent (const PlugBoneMap *map, int bone);

/* The bones that @header states, as far as it still has their nodes. FALSE if there are none. */
gboolean plug_bone_map_load (const PlugHeader *header, PlugBoneMap *map);

/* States @map, which is of the nodes of @sealed, in a @copy of it that is not sealed. */
void plug_bone_map_store (const PlugBoneMap *map, const PlugHeader *sealed, PlugHeader *copy);
