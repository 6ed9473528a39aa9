#include "codec/exact/rows/rls.h"

#include <math.h>

/* Old rows count for less by this much a row. */
#define GROWTH 1.005

PlugRls *
plug_rls_new (guint n_inputs, const double *weights, const double *variances)
{
  PlugRls *rls = g_malloc0 (sizeof *rls + sizeof (double) * n_inputs * n_inputs);

  rls->n_inputs = n_inputs;
  for (gsize i = 0; i < n_inputs; i++) {
    rls->weights[i] = weights[i];
    rls->covariance[i * n_inputs + i] = variances[i];
    rls->max_trace += 2 * variances[i];
  }
  return rls;
}

static inline double
dot (const double *a, const double *b, guint size)
{
  double sum = 0;

  for (guint i = 0; i < size; i++)
    sum += a[i] * b[i];
  return sum;
}

double
plug_rls_predict (const PlugRls *rls, const double *inputs)
{
  return dot (rls->weights, inputs, rls->n_inputs);
}

/* It is inlined for each size, which lets the compiler unroll it. */
G_ALWAYS_INLINE static inline gboolean
learn (PlugRls *restrict rls, const double *restrict inputs, double error, double noise, gsize size)
{
  double *covariance = rls->covariance;
  double gain[PLUG_RLS_MAX_INPUTS] = { 0 };
  double trace = 0;

  for (gsize i = 0; i < size; i++) {
    trace += covariance[i * size + i];
    for (gsize j = 0; j < size; j++)
      gain[j] += covariance[i * size + j] * inputs[i];
  }

  double doubt = dot (gain, inputs, size);

  if (!(doubt >= 0 && doubt < 1e100))
    return FALSE;

  /* Forgetting stops at a limit, or an input that rests would lose all that was known of it. */
  double growth = trace < rls->max_trace ? GROWTH : 1;
  double root = 1 / sqrt (noise + doubt);

  for (gsize i = 0; i < size; i++) {
    gain[i] *= root;
    rls->weights[i] += gain[i] * (error * root);
  }
  for (gsize i = 0; i < size; i++) {
    for (gsize j = 0; j < size; j++)
      covariance[i * size + j] = (covariance[i * size + j] - gain[i] * gain[j]) * growth;
  }
  return TRUE;
}

gboolean
plug_rls_learn (PlugRls *rls, const double *inputs, double error, double noise)
{
  if (rls->n_inputs == 4)
    return learn (rls, inputs, error, noise, 4);
  return rls->n_inputs == 8 ? learn (rls, inputs, error, noise, 8)
                            : learn (rls, inputs, error, noise, 12);
}
