/* What a column does in some rows that are spread over its table. The encoder chooses by these. */
#pragma once

#include "codec/exact/rows/plan.h"

/* The length of a trace is a multiple of the second. */
#define PLUG_MAX_TRACE_LENGTH 384
#define PLUG_TRACE_LANES 8

/* Enough changes for the surprises of a row and of those that others can see before it. */
#define PLUG_TRACE_DEPTH (PLUG_N_LAGS + 1 + PLUG_N_TAPS)

/* Each array has an item for each of the rows. */
typedef struct {
  guint n_moves;   /* how many numbers of the whole column are predicted */
  double *values;  /* NaN where the cell is no number */
  double *weights; /* 1 over the size of error to expect, or 0 where nothing is predicted */
  double *changes[PLUG_TRACE_DEPTH]; /* in the row itself, then in each before it */
  double *surprises[PLUG_N_LAGS + 1];
} PlugTrace;

/* Fits the column's taps, and fills in its surprises. */
void plug_trace_fit_taps (PlugTrace *trace, guint length, PlugColumnPlan *plan);

/* @traces has one for each column, or NULL if that hardly moves. All have their surprises. */
void plug_trace_fit_references (
    PlugTrace *const *traces, guint n_columns, guint length, guint column, PlugColumnPlan *plan);
