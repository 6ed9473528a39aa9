/* Chooses the point of a joint's grid for each frame. Several points around the target usually keep
 * the probes within their limits, so it can lean towards the one that costs the fewest bits.
 * Channels are in the order of the grid, and values are in steps from a base: the whole numbers
 * just below the target. */
#pragma once

#include "codec/curves/predictor.h"
#include "codec/curves/probes.h"
#include "codec/curves/rows.h"

/* Two rows of the grid, two points in each, and two twists for each point. */
#define PLUG_N_CANDIDATES 8

/* The rows of a search. */
enum {
  /* Given. */
  PLUG_SEARCH_TARGETS = 0,      /* by channel */
  PLUG_SEARCH_IS_ODD = 3,       /* 1 or 0: whether the base of the second swing is */
  PLUG_SEARCH_BASE_CHANGES = 4, /* by channel: since the frame before */
  PLUG_SEARCH_PULLS = 7, /* by channel: the change that is predicted from outside the joint */

  /* Found. */
  PLUG_SEARCH_CHOSEN = 10,                                        /* by channel */
  PLUG_SEARCH_PENALTIES = 13,                                     /* by candidate */
  PLUG_SEARCH_TWISTS = PLUG_SEARCH_PENALTIES + PLUG_N_CANDIDATES, /* likewise */
  PLUG_N_SEARCH_ROWS = PLUG_SEARCH_TWISTS + PLUG_N_CANDIDATES,
};

typedef struct {
  gsize n_frames;
  float steps[3];
  PlugRows rows;
  PlugRows slopes;   /* see rotation-dsp.h */
  PlugRows misses;   /* see geometry-dsp.h */
  PlugProbes probes; /* in the axes of the grid's inner quaternion */
} PlugSearch;

typedef struct {
  /* Gives each candidate a penalty for its error, and chooses the least. It does so for one group
   * of PLUG_MAX_LANES frames in every @stride, and returns in how many frames no candidate is
   * within the limits. */
  guint (*assess) (const PlugSearch *search, gsize stride);

  /* Chooses again, with a penalty also for the bits that @predictors would need. */
  void (*lean) (const PlugSearch *search, const PlugPredictor predictors[3]);
} PlugSearchDsp;

PLUG_DECLARE_DSP (PlugSearchDsp, plug_search_dsp)
