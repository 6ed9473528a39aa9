/* A joint is coded against its decoded parent, so its channels carry the parent's coding noise,
 * turned by an angle that changes with the pose. Fixed weights on the parent's channels cannot
 * follow that, but the decoder can work it out. A joint has two guides, each a change of its three
 * channels in every frame:
 *
 *   0  the change that would keep it still in the world, while its parent turns
 *   1  the change that would keep the tip of its bone in place, while its origin moves */
#pragma once

#include "codec/curves/grid.h"
#include "codec/curves/guides-dsp.h"
#include "codec/curves/predictor.h"

/* A guided node is at most this deep, counting itself. That bounds a decoder's time and memory. */
#define PLUG_MAX_GUIDED_DEPTH 64

/* A term of a predictor is a guide some frames before, or its difference from the frame before
 * that. */
typedef struct {
  guint guide;
  guint lag;
  gboolean is_difference;
} PlugGuideTerm;

static inline PlugGuideTerm
plug_describe_guide_term (guint index)
{
  return (PlugGuideTerm){ index / 8, index % 8 / 2, index % 2 == 0 };
}

/* The place of the world itself, in new rows. */
PlugRows plug_place_new_world (guint n_frames);

/* Sets @to to the place that one part of a transform makes of @from. They are the same rows except
 * for a translation. */
void plug_place_apply (
    PlugRows to, PlugRows from, PlugKind kind, PlugPartValues part, guint n_frames);

typedef struct {
  PlugGuideState state;
  double swing_steps[2];
} PlugGuides;

/* @place is that of the joint after its translation. @predictors, by channel, give the filters. */
PlugGuides plug_guides_init (const PlugGrid *grid, PlugRows place, const PlugPredictor *predictors);

/* Moves on to the block that begins at the frame @first. Guides use the joint's own swing from a
 * block before, so this needs its @channels only before @first, or at frame 0. */
void plug_guides_advance (PlugGuides *guides, double *const *channels, gsize first);

/* For fitting: the guides of every frame, in a row for each guide and channel. */
void plug_guides_find_all (
    const PlugGrid *grid, PlugRows place, double *const *channels, guint n_frames, PlugRows out);
