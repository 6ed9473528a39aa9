/* Codes the rank of a number, given a prediction of its value and how far off that tends to be.
 *
 * The line is cut into bands on each side of the prediction, which widen with their distance. The
 * chances of the side and the band are learnt, and the ranks in a band count as equally likely. */
#pragma once

#include "codec/exact/rows/notation.h"
#include "codec/exact/rows/range-coder.h"

#define PLUG_N_BANDS 16
#define PLUG_N_FINENESSES 6
#define PLUG_N_RESIDUAL_CONTEXTS 4

/* Start from zeros. */
typedef struct {
  PlugFlagModel is_near[PLUG_N_FINENESSES][4];
  PlugFlagModel bands[PLUG_N_FINENESSES][2][PLUG_N_RESIDUAL_CONTEXTS][PLUG_N_BANDS];
  PlugCountModel beyond;
} PlugResidualModel;

typedef struct {
  double value;
  double scale; /* the expected size of its error, or 0 */
  guint context;
} PlugPrediction;

/* Bad input may give a rank that @notation does not have. @step gets the distance between two
 * numbers next to the prediction. */
gint64 plug_code_rank (PlugRangeCoder *coder, PlugResidualModel *model,
    const PlugNotation *notation, const PlugPrediction *prediction, gint64 rank, double *step);
