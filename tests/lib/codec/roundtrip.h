/* Random takes, and a check of their way through the curves codec. */
#pragma once

#include "../suite.h"
#include "codec/curves.h"
#include "measure.h"

#define SECOND G_GUINT64_CONSTANT (1000000000)

typedef struct {
  guint n_nodes;
  guint n_frames;
  double branching;     /* the chance that a node does not hang from the one before it */
  double scaling;       /* that it is scaled */
  double sliding;       /* that its translation moves */
  double reparenting;   /* that it changes parent */
  double hinging;       /* that it turns about one or two axes only */
  double spoiling;      /* that a value is not finite, or is huge */
  double root_distance; /* metres */
} Recipe;

PlugHeader *make_random_header (GRand *rand, const Recipe *recipe);
PlugClip *make_random_clip (GRand *rand, const Recipe *recipe, const PlugHeader *header);

/* A header at 30 Hz with @n_values scalars, and a clip of @n_frames at its defaults. */
PlugHeader *make_scalar_header (guint n_values);
PlugClip *make_still_clip (const PlugHeader *header, guint n_frames);

/* An unsealed chain of @n_nodes that turn, each @length along Y from its parent. */
PlugHeader *make_chain (guint n_nodes, float length);

/* Codes and decodes @clip. @stats may be NULL. */
PlugClip *round_trip (
    PlugHeader *header, PlugBound bound, const PlugClip *clip, PlugCurvesStats *stats);
PlugClip *round_trip_with_effort (PlugHeader *header, PlugBound bound, PlugEffort effort,
    const PlugClip *clip, PlugCurvesStats *stats);

/* Checks every promise about values, in every frame. */
void assert_within_bound (
    const PlugHeader *header, PlugBound bound, const PlugClip *original, const PlugClip *decoded);
