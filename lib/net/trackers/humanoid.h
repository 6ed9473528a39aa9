/* The skeleton that VMC assumes and never sends: Unity's humanoid. */
#pragma once

#include "model/header.h"

/* Unity's 55, and the first joint of each thumb under the name that VRM 1 gives it. */
#define PLUG_HUMANOID_N_BONES 57
#define PLUG_HUMANOID_HIPS 0

typedef struct {
  const char *name;
  const char *parent; /* an earlier bone, or NULL */
  gboolean is_required;
  const char *aliases[2]; /* in the rigs of Mixamo, CMU and Biovision */
} PlugHumanBone;

extern const PlugHumanBone plug_humanoid[PLUG_HUMANOID_N_BONES];

/* The index of a name in any letter case, or PLUG_NONE. */
int plug_humanoid_find (const char *name);

/* @nodes gives each bone's node, or PLUG_NONE. Returns that of the nearest ancestor of @bone that
 * has one, or else @root. */
int plug_humanoid_get_parent_node (const int *nodes, int bone, int root);

/* Fills @nodes from the names in @header. */
void plug_humanoid_match (const PlugHeader *header, int *nodes);
