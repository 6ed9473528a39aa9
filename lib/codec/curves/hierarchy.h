/* The parents of each node over a clip. A node that is reparented has several. */
#pragma once

#include "model/clip.h"
#include "model/header.h"

typedef struct {
  guint *order; /* every node after all its parents, and soon after the last */
  /* The parents of node i are parents[first_parent[i]] up to parents[first_parent[i + 1]]. */
  guint *first_parent;
  guint *parents;
  guint *n_children;
} PlugHierarchy;

/* NULL if there is no such order, because a node is at some time above one of its ancestors. */
PlugHierarchy *plug_hierarchy_new (const PlugHeader *header, const PlugClip *clip);
void plug_hierarchy_free (PlugHierarchy *hierarchy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugHierarchy, plug_hierarchy_free)
