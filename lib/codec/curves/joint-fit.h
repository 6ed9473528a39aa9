/* Finds the predictors of a joint whose values have been chosen. */
#pragma once

#include "codec/curves/joint.h"
#include "codec/curves/predictor-fit.h"

/* Arrays are by channel of the grid. */
typedef struct {
  PlugChunkWriter *writer;
  const PlugGrid *grid;
  PlugRows place; /* only needed if the grid is guided */
  double *const *channels;
  PlugPredictor predictors[3];

  /* Private. */
  PlugRows rows;
} PlugJointFit;

/* Sets the predictors. A later call, after the channels have changed a little, improves on them. */
void plug_joint_fit (PlugJointFit *fit);

/* Whether any of the predictors follows a guide. */
gboolean plug_joint_fit_uses_guides (const PlugJointFit *fit);

/* Sets three @rows to the change in steps that references and guides give each channel. */
void plug_joint_fit_find_pulls (const PlugJointFit *fit, PlugRows rows);

void plug_joint_fit_clear (PlugJointFit *fit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugJointFit, plug_joint_fit_clear)
