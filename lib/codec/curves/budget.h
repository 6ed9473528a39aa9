/* What each node of a clip may spend of the distance tolerance, and on which stages. */
#pragma once

#include "codec/curves/box.h"
#include "codec/curves/hierarchy.h"

/* A node's motion is applied in three stages, in this order. */
enum {
  PLUG_STAGE_TRANSLATION,
  PLUG_STAGE_ROTATION,
  PLUG_STAGE_SCALE,
  PLUG_N_STAGES,
};

static inline PlugKind
plug_stage_kind (guint stage)
{
  return (PlugKind) (PLUG_KIND_TRANSLATION + stage);
}

static inline int
plug_stage_property (const PlugNode *node, guint stage)
{
  const int properties[PLUG_N_STAGES] = { node->translation, node->rotation, node->scale };

  return properties[stage];
}

static inline const float *
plug_stage_rest (const PlugNode *node, guint stage)
{
  const float *values[PLUG_N_STAGES] = { node->rest.translation, node->rest.rotation,
    node->rest.scale };

  return values[stage];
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
  double extent;        /* how far its descendants can be from it, in its own units */
  double tolerance;     /* metres: what is left of the bound after rounding to text and back */
  double strictness;    /* a factor on that, which the caller may lower */

  /* For sharing it out. */
  PlugBox translations;
  PlugBox scales;
  double largest_scale; /* in the world, of the axes as they are at their longest */
  double smallest_scale;
  double dip;      /* the share of that length to which an axis can shrink */
  double rounding; /* metres that its origin can move on the way from text and back */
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
  PlugTrack *tracks[PLUG_N_STAGES]; /* of the node last loaded */
} PlugBudget;

PlugBudget *plug_budget_new (const PlugHeader *header, const PlugClip *clip,
    const PlugHierarchy *hierarchy, double tolerance);
void plug_budget_free (PlugBudget *budget);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugBudget, plug_budget_free)

/* Fills the budget's tracks with those of @node, and marks outliers as kept. */
void plug_budget_load_tracks (PlugBudget *budget, guint node);

/* The track of a stage of the node last loaded, or NULL if the stage is always at rest. */
static inline const PlugTrack *
plug_budget_track (const PlugBudget *budget, guint node, guint stage)
{
  return plug_stage_property (&budget->header->nodes[node], stage) != PLUG_NONE
      ? budget->tracks[stage]
      : NULL;
}
