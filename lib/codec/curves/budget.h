/* How much of the distance tolerance each node of a clip may use, and how its parts are coded. */
#pragma once

#include "codec/curves/hierarchy.h"
#include "codec/curves/parts.h"
#include "codec/curves/value-range.h"

/* The transform that one part's value stands for. As in a pose, a value that is not finite counts
 * as the identity. */
PlugAffine plug_part_affine (PlugKind kind, const float *value);

typedef enum {
  PLUG_LOOP_EXACT,  /* adds no error */
  PLUG_LOOP_OPEN,   /* adds its error to that of its ancestors */
  PLUG_LOOP_CLOSED, /* is coded against its decoded parent, which corrects their error */
} PlugLoop;

typedef struct {
  PlugLoop loops[PLUG_N_PARTS];
  guint n_lossy;        /* the most lossy parts on any path from a root to here */
  gboolean is_measured; /* it or a descendant has n_lossy > 0, so its world pose is needed */
  double extent;        /* how far its descendants can be from it, in its own units */
  double tolerance;     /* metres: what is left of the bound after rounding to text and back */
  double strictness;    /* a factor on that, which the caller may lower */

  /* For error-split.c. */
  PlugValueRange translations;
  PlugValueRange scales;
  double largest_scale; /* in the world, of the axes as they are at their longest */
  double smallest_scale;
  double scale_ratio; /* the fraction of that length to which an axis can shrink */
  double rounding;    /* metres that its origin can move by rounding to and from text */
  guint depth;
  GBytes *outliers;  /* its own, and those of every node above or below it */
  GArray *inherited; /* probes from its children */
} PlugNodeBudget;

typedef struct {
  const PlugHeader *header;
  const PlugClip *clip;
  const PlugHierarchy *hierarchy;
  gboolean is_sparse; /* see PLUG_KEY_SPARSE_UPDATES */
  PlugNodeBudget *nodes;
  PlugTrack *tracks[PLUG_N_PARTS]; /* of the node last loaded */
} PlugBudget;

PlugBudget *plug_budget_new (const PlugHeader *header, const PlugClip *clip,
    const PlugHierarchy *hierarchy, double tolerance);
void plug_budget_free (PlugBudget *budget);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugBudget, plug_budget_free)

/* Loads the tracks of @node, and marks its outliers to be stored exactly. */
void plug_budget_load_tracks (PlugBudget *budget, guint node);

/* The track of a part of the node last loaded, or NULL if the part is always at rest. */
static inline const PlugTrack *
plug_budget_track (const PlugBudget *budget, guint node, guint part)
{
  return plug_part_property (&budget->header->nodes[node], part) != PLUG_NONE ? budget->tracks[part]
                                                                              : NULL;
}
