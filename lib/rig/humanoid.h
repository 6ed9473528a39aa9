/* The bones of a humanoid, and how to recognise them by name in any skeleton. */
#pragma once

#include "model/header.h"

/* Unity's 55, which VMC uses, and the first joint of each thumb under its name in VRM 1. */
#define PLUG_HUMANOID_N_BONES 57
#define PLUG_HUMANOID_HIPS 0

typedef struct {
  const char *name;
  const char *parent; /* an earlier bone, or NULL */
  gboolean is_required;
  const char *aliases[2]; /* in the rigs of Mixamo, CMU and Biovision */
} PlugHumanBone;

extern const PlugHumanBone plug_humanoid[PLUG_HUMANOID_N_BONES];

#define PLUG_AVATAR_N_BONES 20

typedef struct {
  const char *name;
  int parent; /* an earlier bone, or -1 for the root of the avatar */
} PlugAvatarBone;

/* The bones of the fixed avatar packet, in its order, with the names and parents of Mixamo's rig.
 */
extern const PlugAvatarBone plug_avatar_bones[PLUG_AVATAR_N_BONES];

/* Ignores letter case and a rig's prefix, as in "mixamorig:Hips". */
gboolean plug_bone_names_match (const char *a, const char *b);

/* The first node called @name, or else the first whose name matches it, or else PLUG_NONE. */
int plug_find_bone (const PlugHeader *header, const char *name);

/* The index in plug_humanoid of a name in any letter case, or PLUG_NONE. */
int plug_humanoid_find (const char *name);

/* @nodes gives each bone's node, or PLUG_NONE. Returns that of the nearest ancestor of @bone that
 * has one, or else @root. */
int plug_humanoid_get_parent_node (const int *nodes, int bone, int root);

/* Fills @nodes from the names in @header. */
void plug_humanoid_match (const PlugHeader *header, int *nodes);

typedef enum {
  PLUG_SIDE_MIDDLE,
  PLUG_SIDE_LEFT,
  PLUG_SIDE_RIGHT,
} PlugSide;

typedef struct {
  PlugSide side;
  gboolean is_hips, is_head, is_foot;
} PlugBoneGuess;

/* What a name of any rig suggests. It is looser than matching: good for drawing, not for sending.
 */
PlugBoneGuess plug_humanoid_guess (const char *name);
