/* Guessing what each node of a header is, from its name and its place in the hierarchy. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_ROLE_OBJECT,    /* a loose point */
  PLUG_ROLE_PLACEMENT, /* only carries a skeleton about, and is not drawn */
  PLUG_ROLE_BASE,      /* the joint from which a skeleton hangs */
  PLUG_ROLE_BONE,      /* the far end of a bone from its parent */
} PlugRole;

typedef enum {
  PLUG_SIDE_MIDDLE,
  PLUG_SIDE_LEFT,
  PLUG_SIDE_RIGHT,
} PlugSide;

typedef struct {
  PlugRole role;
  PlugSide side;
  gboolean is_head;
  gboolean is_in_head;
  gboolean is_ankle; /* of a foot that has no toes */
  int first_child;   /* or PLUG_NONE */
  guint n_children;
  guint n_below; /* descendants */
} PlugRigNode;

/* One for each node. Free with g_free(). */
PlugRigNode *plug_rig_guess (const PlugHeader *header);
