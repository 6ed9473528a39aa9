/* Finds the weights whose sum of terms is nearest to 0, measured in the unknown angle: those that
 * minimise w'Aw / w'Bw, where A has the products of the terms and B those of their slopes. */
#include "codec/exact/rows/hinge.h"

#include <math.h>

#define N_ITERATIONS 6

/* A joint that hardly moves fits many sets of weights. This picks small ones, which survive being
 * rounded to floats. */
#define RIDGE 1e-14

typedef double Matrix[PLUG_HINGE_MAX_TERMS][PLUG_HINGE_MAX_TERMS];

static void
add_row (PlugHingeKind kind, const double *angles, Matrix values, Matrix slopes)
{
  PlugTurn x = plug_turn (angles[plug_hinge_n_known (kind)]);
  PlugHingeTerm terms[PLUG_HINGE_MAX_TERMS];
  double value[PLUG_HINGE_MAX_TERMS];
  double slope[PLUG_HINGE_MAX_TERMS];

  plug_hinge_get_terms (kind, angles, terms);
  for (guint i = 0; i < plug_hinge_n_terms (kind); i++) {
    value[i] = terms[i].by_cos * x.cos + terms[i].by_sin * x.sin + terms[i].rest;
    slope[i] = terms[i].by_sin * x.cos - terms[i].by_cos * x.sin;
    for (guint j = 0; j <= i; j++) {
      values[i][j] += value[i] * value[j];
      slopes[i][j] = slopes[j][i] = slopes[i][j] + slope[i] * slope[j];
    }
    values[i][i] += RIDGE;
  }
}

/* Cholesky's method, in the lower triangle. */
static gboolean
factorise (Matrix matrix, guint size)
{
  for (guint i = 0; i < size; i++) {
    for (guint j = 0; j <= i; j++) {
      for (guint k = 0; k < j; k++)
        matrix[i][j] -= matrix[i][k] * matrix[j][k];
      if (i == j && !(matrix[i][i] > 0))
        return FALSE;
      matrix[i][j] = i == j ? sqrt (matrix[i][i]) : matrix[i][j] / matrix[j][j];
    }
  }
  return TRUE;
}

static void
solve (Matrix factor, guint size, double *vector)
{
  for (guint i = 0; i < size; i++) {
    for (guint j = 0; j < i; j++)
      vector[i] -= factor[i][j] * vector[j];
    vector[i] /= factor[i][i];
  }
  for (guint i = size; i-- > 0;) {
    for (guint j = i + 1; j < size; j++)
      vector[i] -= factor[j][i] * vector[j];
    vector[i] /= factor[i][i];
  }
}

gboolean
plug_hinge_fit (PlugHinge *hinge, const double (*angles)[3], guint n_rows)
{
  guint size = plug_hinge_n_terms (hinge->kind);
  double weights[PLUG_HINGE_MAX_TERMS] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
  Matrix values = { { 0 } };
  Matrix slopes = { { 0 } };

  for (guint row = 0; row < n_rows; row++)
    add_row (hinge->kind, angles[row], values, slopes);
  if (!factorise (values, size))
    return FALSE;

  /* Inverse iteration. */
  for (guint n = 0; n < N_ITERATIONS; n++) {
    double next[PLUG_HINGE_MAX_TERMS] = { 0 };
    double largest = 0;

    for (guint i = 0; i < size; i++) {
      for (guint j = 0; j < size; j++)
        next[i] += slopes[i][j] * weights[j];
    }
    solve (values, size, next);
    for (guint i = 0; i < size; i++)
      largest = MAX (largest, fabs (next[i]));
    if (!(largest > 0 && isfinite (largest)))
      return FALSE;
    for (guint i = 0; i < size; i++)
      hinge->weights[i] = (float) (weights[i] = next[i] / largest);
  }
  return TRUE;
}
