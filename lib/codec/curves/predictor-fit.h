/* Finds the predictor that makes a channel smallest. */
#pragma once

#include "codec/curves/predictor.h"

/* A series from a channel's own joint that it may be predicted from. */
typedef struct {
  const float *series;    /* a row, in steps */
  gboolean is_difference; /* the term is its change since the frame before */
  guint index;            /* among a predictor's `joint_terms` */
} PlugJointTerm;

typedef struct {
  const float *changes;  /* a row, in steps: see rows.h */
  const gint32 *floored; /* the values if they have a floor, or else NULL */
  const PlugJointTerm *joint_terms;
  guint n_joint_terms;
  PlugEffort effort;

  /* A row that gets the errors of the predictor, or NULL. To improve on an @earlier predictor, it
   * must come with the errors of that. */
  float *errors;
  const PlugPredictor *earlier;
} PlugFitInput;

PlugPredictor plug_predictor_fit_changes (PlugChunkWriter *writer, const PlugFitInput *input);

/* For a channel on its own, with a value for every frame. */
PlugPredictor plug_predictor_fit (PlugChunkWriter *writer, const gint32 *values, PlugEffort effort);
