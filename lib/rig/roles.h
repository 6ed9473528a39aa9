/* Guessing what each node of a header is, from its name and its place in the hierarchy. */
#pragma once

#include "rig/humanoid.h"

typedef enum {
  PLUG_ROLE_OBJECT,    /* a point that is in no skeleton */
  PLUG_ROLE_PLACEMENT, /* only moves a skeleton, and is not drawn */
  PLUG_ROLE_BASE,      /* the joint from which a skeleton hangs */
  PLUG_ROLE_BONE,      /* the far end of a bone from its parent */
} PlugRole;

typedef struct {
  PlugRole role;
  PlugSide side;
  gboolean is_head;
  gboolean is_in_head;
  gboolean is_ankle; /* of a foot that has no toes */
  int first_child;   /* or PLUG_NONE */
  guint n_children;
  guint n_below; /* descendants */
} PlugNodeRole;

/* One for each node. Free with g_free(). */
PlugNodeRole *plug_roles_guess (const PlugHeader *header);
