/* Reading a face from values that have ARKit's or VRM's names. */
#pragma once

#include "model/header.h"

/* Left and right are the face's own. Most run from 0 to 1, and those with a direction from -1. */
typedef enum {
  PLUG_FEATURE_JAW_OPEN,
  PLUG_FEATURE_MOUTH_WIDE,
  PLUG_FEATURE_MOUTH_LEFT,
  PLUG_FEATURE_LIPS_APART,
  PLUG_FEATURE_CHEEK_PUFF,
  PLUG_FEATURE_TONGUE_OUT,
  PLUG_FEATURE_BOTH_LOOK_LEFT,
  /* In radians: turned to the right, raised, and tilted to the left. */
  PLUG_FEATURE_HEAD_YAW,
  PLUG_FEATURE_HEAD_PITCH,
  PLUG_FEATURE_HEAD_ROLL,

  /* Each of these is for the left side, and is followed by one for the right. */
  PLUG_FEATURE_SMILE,
  PLUG_FEATURE_BLINK = PLUG_FEATURE_SMILE + 2,
  PLUG_FEATURE_EYE_WIDE = PLUG_FEATURE_BLINK + 2,
  PLUG_FEATURE_LOOK_OUT = PLUG_FEATURE_EYE_WIDE + 2,
  PLUG_FEATURE_LOOK_UP = PLUG_FEATURE_LOOK_OUT + 2,
  PLUG_FEATURE_INNER_BROW_UP = PLUG_FEATURE_LOOK_UP + 2,
  PLUG_FEATURE_OUTER_BROW_UP = PLUG_FEATURE_INNER_BROW_UP + 2,
  PLUG_N_FEATURES = PLUG_FEATURE_OUTER_BROW_UP + 2,
} PlugFeature;

/* What drives each feature. Free it with g_array_unref(). */
typedef GArray PlugExpression;

/* NULL if @header has no face. Otherwise sets @claimed, by property, for those that the face
 * uses. */
PlugExpression *plug_expression_new (const PlugHeader *header, gboolean *claimed);

void plug_expression_read (
    const PlugExpression *expression, const float *frame, double features[PLUG_N_FEATURES]);
