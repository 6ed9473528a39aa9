/* Splits samples into runs that must come back exactly and runs that may be approximated. */
#include "codec/keys/fit.h"

#include "codec/keys/search.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* As a part of the largest value: what rounding the keys and the result to float can add. */
#define ROUNDING (2 * FLT_EPSILON)

/* Infinite for a sample that is not finite. */
static double
rounding_error (const PlugSamples *samples, guint index)
{
  const float *values = plug_samples_at (samples, index);
  double largest = 0;

  for (guint i = 0; i < samples->width; i++)
    largest = isfinite (values[i]) ? MAX (largest, fabsf (values[i])) : INFINITY;
  return largest * ROUNDING * (samples->kind == PLUG_KIND_ROTATION ? 2 : 1);
}

static gboolean
must_be_exact (const PlugSamples *samples, guint index)
{
  return !(samples->tolerances[index] > 2 * rounding_error (samples, index));
}

static gboolean
are_identical (const PlugSamples *samples, guint a, guint b)
{
  return memcmp (plug_samples_at (samples, a), plug_samples_at (samples, b),
             samples->width * sizeof (float)) == 0;
}

/* Whether a line between its neighbours gives every bit of a sample, in any reader. That is certain
 * only where nothing changes, or where whole numbers rise evenly. */
static gboolean
is_implied (const PlugSamples *samples, guint index)
{
  const float *value = samples->values + index;
  const double *position = samples->positions + index;

  if (are_identical (samples, index - 1, index) && are_identical (samples, index, index + 1))
    return TRUE;
  if (samples->width != 1)
    return FALSE;
  for (int i = -1; i <= 1; i++) {
    if (!(fabsf (value[i]) < 1 / FLT_EPSILON) || value[i] != rintf (value[i]) ||
        (value[i] == 0 && signbit (value[i])))
      return FALSE;
  }
  return value[1] - value[0] == value[0] - value[-1] && position[1] - position[0] == 1 &&
      position[0] - position[-1] == 1;
}

static void
add_exact_keys (const PlugSamples *run, PlugCurve *curve)
{
  for (guint i = 0; i < run->n_samples; i++) {
    gboolean needed = i == 0 || i + 1 == run->n_samples ||
        (run->kind == PLUG_KIND_DISCRETE ? !are_identical (run, i - 1, i) : !is_implied (run, i));

    if (needed)
      plug_curve_add_key (curve, run->positions[i], plug_samples_at (run, i));
  }
}

/* The end of the run from @first whose tolerances all leave room for the rounding of its largest
 * value, which is put in @rounding. */
static guint
find_end_of_loose_run (const PlugSamples *samples, guint first, double *rounding)
{
  double tightest = INFINITY;
  guint end = first;

  for (*rounding = 0; end < samples->n_samples; end++) {
    double with_next = MAX (*rounding, rounding_error (samples, end));

    tightest = MIN (samples->tolerances[end], tightest);
    if (must_be_exact (samples, end) || tightest <= 2 * with_next)
      break;
    *rounding = with_next;
  }
  return end;
}

static PlugSamples
slice (const PlugSamples *samples, guint first, guint end)
{
  return (PlugSamples){ samples->kind, samples->width, end - first, samples->positions + first,
    plug_samples_at (samples, first), samples->tolerances + first };
}

static gboolean
is_constant (const PlugSamples *samples)
{
  for (guint i = 1; i < samples->n_samples; i++) {
    if (!are_identical (samples, 0, i))
      return FALSE;
  }
  return TRUE;
}

/* The last key of a run got its outgoing slopes before the next key existed, so they are set
 * again. */
static void
straighten_join (PlugCurve *curve, guint key)
{
  if (!curve->has_slopes[key])
    return;

  float *in = plug_curve_slopes (curve, key, PLUG_SLOPE_IN);
  g_autofree float *kept = g_memdup2 (in, curve->width * sizeof (float));

  curve->has_slopes[key] = FALSE;
  plug_curve_ensure_slopes (curve, key);
  memcpy (in, kept, curve->width * sizeof (float));
}

PlugCurve *
plug_samples_fit (const PlugSamples *samples, gboolean allow_slopes)
{
  PlugCurve *curve = plug_curve_new (samples->kind, samples->width);

  if (samples->kind == PLUG_KIND_DISCRETE || is_constant (samples)) {
    add_exact_keys (samples, curve);
    return curve;
  }

  g_autofree double *tolerances = g_new (double, samples->n_samples);

  for (guint first = 0, end; first < samples->n_samples; first = end) {
    guint n_earlier_keys = curve->n_keys;
    double rounding;

    end = find_end_of_loose_run (samples, first, &rounding);
    if (end > first) {
      PlugSamples run = slice (samples, first, end);

      for (guint i = 0; i < run.n_samples; i++)
        tolerances[i] = run.tolerances[i] - rounding;
      run.tolerances = tolerances;
      plug_search_keys (&run, allow_slopes, curve);
    } else {
      while (end < samples->n_samples && must_be_exact (samples, end))
        end++;

      PlugSamples run = slice (samples, first, end);

      add_exact_keys (&run, curve);
    }
    if (n_earlier_keys > 0)
      straighten_join (curve, n_earlier_keys - 1);
  }
  return curve;
}
