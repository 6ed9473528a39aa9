/* A recursive least-squares filter: it learns the weights of a linear prediction as it goes. */
#pragma once

#include <glib.h>

/* The number of inputs is a multiple of 4, so that the loops fill vectors. */
#define PLUG_RLS_MAX_INPUTS 12

typedef struct {
  guint n_inputs;
  double max_trace;
  double weights[PLUG_RLS_MAX_INPUTS];
  double covariance[]; /* row after row */
} PlugRls;

/* @variances says how far each of the first @weights may be off. Free it with g_free(). */
PlugRls *plug_rls_new (guint n_inputs, const double *weights, const double *variances);

double plug_rls_predict (const PlugRls *rls, const double *inputs);

/* @noise, which is above 0, is the variance that @error was expected to have. Returns FALSE if
 * rounding has spoilt the filter, which must then be replaced. */
gboolean plug_rls_learn (PlugRls *rls, const double *inputs, double error, double noise);
