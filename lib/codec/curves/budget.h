/* Shares out the distance tolerance among the properties that move nodes. */
#pragma once

#include "codec/curves/hierarchy.h"
#include "codec/curves/probes.h"
#include "codec/curves/track.h"

/* A node's motion is applied in three stages: translation, rotation, scale. */
#define PLUG_N_STAGES 3

static inline PlugKind
plug_stage_kind (guint stage)
{
  return (PlugKind) (PLUG_KIND_TRANSLATION + stage);
}

static inline int
plug_stage_property (const PlugNode *node, guint stage)
{
  return stage == 0 ? node->translation : stage == 1 ? node->rotation : node->scale;
}

/* The effect of one stage's value. Like a pose, it takes what is not finite for the identity. */
PlugAffine plug_stage_affine (PlugKind kind, const float *value);

typedef enum {
  PLUG_LOOP_EXACT,  /* adds no error */
  PLUG_LOOP_OPEN,   /* adds its error to that of its ancestors */
  PLUG_LOOP_CLOSED, /* is coded against its decoded parent, so makes up for their error */
} PlugLoop;

typedef struct {
  PlugLoop loops[PLUG_N_STAGES];
  guint n_lossy;        /* the most stages that are not exact on a path from a root to here */
  gboolean is_measured; /* it or a descendant has such a stage above it, so its place matters */
  double tolerance;     /* metres: what is left of the bound after rounding to text and back */
  double strictness;    /* a factor on that, which the caller may lower */

  /* Private. */
  double largest_scale; /* in the world */
  double smallest_scale;
  double rounding;
  guint depth;
  GArray *inherited; /* probes from its children */
} PlugNodeBudget;

typedef struct {
  const PlugHeader *header;
  const PlugClip *clip;
  const PlugHierarchy *hierarchy;
  gboolean is_sparse; /* see PLUG_KEY_SPARSE_UPDATES */
  PlugNodeBudget *nodes;
  PlugTrack *tracks[PLUG_N_STAGES]; /* of the node last loaded */
} PlugBudget;

PlugBudget *plug_budget_new (const PlugHeader *header, const PlugClip *clip,
    const PlugHierarchy *hierarchy, double tolerance);
void plug_budget_free (PlugBudget *budget);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugBudget, plug_budget_free)

/* Gathers probes from the leaves up. Needed at first, and after any change of strictness. */
void plug_budget_share (PlugBudget *budget);

/* Loads the tracks of @node, and gives the probes that lie after each stage. */
void plug_budget_load (PlugBudget *budget, guint node, PlugProbes probes[PLUG_N_STAGES]);
