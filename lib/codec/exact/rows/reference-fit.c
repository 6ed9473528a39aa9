/* Weighted least squares, which takes its inputs one at a time, the most helpful first. */
#include "codec/exact/rows/trace.h"

#include <math.h>

/* Columns are ranked among this many on each side, and the best few have all their signals tried.
 */
#define MAX_DISTANCE 128
#define N_SHORTLISTED 12
#define MAX_CANDIDATES (PLUG_N_TAPS + N_SHORTLISTED * PLUG_N_SIGNALS)

/* What a reference costs to store and to learn. */
#define REFERENCE_BITS 20

typedef double Series[PLUG_MAX_TRACE_LENGTH];

typedef struct {
  Series series; /* weighted */
  PlugReference reference;
  double energy; /* what the chosen inputs leave of it, and then of its product with the target */
  double product;
  double min_energy;
  double factors[PLUG_RLS_MAX_INPUTS]; /* its row of the Cholesky factor */
} Candidate;

typedef struct {
  guint length;
  Series target; /* weighted */
  double energy; /* what the chosen inputs leave of it */
  guint n_candidates;
  guint n_chosen;
  Candidate *chosen[PLUG_RLS_MAX_INPUTS];
  double factors[PLUG_RLS_MAX_INPUTS];
  Candidate candidates[MAX_CANDIDATES];
} Fit;

/* Several sums, so that they fill a vector. */
static double
dot (const double *a, const double *b, gsize length)
{
  double sums[PLUG_TRACE_LANES] = { 0 };

  for (gsize i = 0; i < length; i += PLUG_TRACE_LANES) {
    for (gsize j = 0; j < PLUG_TRACE_LANES; j++)
      sums[j] += a[i + j] * b[i + j];
  }
  for (gsize j = 1; j < PLUG_TRACE_LANES; j++)
    sums[0] += sums[j];
  return sums[0];
}

static void
multiply (double *restrict out, const double *a, const double *b, gsize length)
{
  for (gsize i = 0; i < length; i += PLUG_TRACE_LANES) {
    for (gsize j = 0; j < PLUG_TRACE_LANES; j++)
      out[i + j] = a[i + j] * b[i + j];
  }
}

static Candidate *
add_candidate (Fit *fit, const double *series, const double *weights)
{
  Candidate *candidate = &fit->candidates[fit->n_candidates++];

  multiply (candidate->series, series, weights, fit->length);
  candidate->energy = dot (candidate->series, candidate->series, fit->length);
  candidate->product = dot (candidate->series, fit->target, fit->length);
  candidate->min_energy = candidate->energy * 1e-11 + 1e-30;
  return candidate;
}

static double
get_gain (const Candidate *candidate)
{
  return candidate->energy > candidate->min_energy
      ? candidate->product * candidate->product / candidate->energy
      : 0;
}

static void
choose (Fit *fit, Candidate *chosen)
{
  double norm = sqrt (MAX (chosen->energy, chosen->min_energy));
  guint place = fit->n_chosen++;

  fit->chosen[place] = chosen;
  fit->factors[place] = chosen->product / norm;
  fit->energy -= fit->factors[place] * fit->factors[place];
  for (Candidate *other = fit->candidates; other < fit->candidates + fit->n_candidates; other++) {
    double shared = dot (other->series, chosen->series, fit->length);

    for (guint i = 0; i < place; i++)
      shared -= other->factors[i] * chosen->factors[i];
    other->factors[place] = shared / norm;
    other->energy -= other->factors[place] * other->factors[place];
    other->product -= other->factors[place] * fit->factors[place];
  }
  chosen->factors[place] = norm;
  chosen->energy = 0;
}

static void
solve (const Fit *fit, double *weights)
{
  for (guint i = fit->n_chosen; i-- > 0;) {
    weights[i] = fit->factors[i];
    for (guint j = i + 1; j < fit->n_chosen; j++)
      weights[i] -= fit->chosen[j]->factors[i] * weights[j];
    weights[i] /= fit->chosen[i]->factors[i];
  }
}

/* With the column's own taps as its first candidates. */
static Fit *
fit_new (const PlugTrace *trace, guint length)
{
  Fit *fit = g_malloc (sizeof *fit);
  Series difference = { 0 };

  fit->length = length;
  fit->n_candidates = fit->n_chosen = 0;
  multiply (fit->target, trace->changes[0], trace->weights, length);
  fit->energy = dot (fit->target, fit->target, length);
  add_candidate (fit, trace->changes[1], trace->weights);
  for (guint tap = 1; tap < PLUG_N_TAPS; tap++) {
    for (guint i = 0; i < length; i++)
      difference[i] = trace->changes[tap][i] - trace->changes[tap + 1][i];
    add_candidate (fit, difference, trace->weights);
  }
  return fit;
}

static void
choose_taps (Fit *fit)
{
  for (guint tap = 0; tap < PLUG_N_TAPS; tap++)
    choose (fit, &fit->candidates[tap]);
}

void
plug_trace_fit_taps (PlugTrace *trace, guint length, PlugColumnPlan *plan)
{
  g_autofree Fit *fit = fit_new (trace, length);
  double weights[PLUG_RLS_MAX_INPUTS] = { 0 };

  choose_taps (fit);
  solve (fit, weights);
  for (guint tap = 0; tap < PLUG_N_TAPS; tap++) {
    double scaled = rint (weights[tap] * PLUG_TAP_UNIT);

    plan->taps[tap] = fabs (scaled) <= PLUG_MAX_TAP ? (int) scaled : 0;
  }
  for (guint lag = 0; lag <= PLUG_N_LAGS; lag++) {
    double *const *changes = &trace->changes[lag];

    for (guint i = 0; i < length; i++) {
      double expected = plan->taps[0] * changes[1][i];

      for (guint tap = 1; tap < PLUG_N_TAPS; tap++)
        expected += plan->taps[tap] * (changes[tap][i] - changes[tap + 1][i]);
      trace->surprises[lag][i] = changes[0][i] - expected / PLUG_TAP_UNIT;
    }
  }
}

/* A column that comes later in the row has not yet had its turn. */
static const double *
get_signal (const PlugTrace *other, gboolean is_later, guint signal)
{
  guint lag = signal % PLUG_N_LAGS + (is_later ? 1 : 0);

  return signal < PLUG_N_LAGS ? other->surprises[lag] : other->changes[lag];
}

static double
measure_likeness (const double *series, const double *weights, const double *target, guint length)
{
  Series weighted;

  multiply (weighted, series, weights, length);

  double product = dot (weighted, target, length);

  return product * product / (dot (weighted, weighted, length) + 1e-30);
}

/* The other columns whose surprises are most like this one's, best first. Returns how many. */
static guint
shortlist (PlugTrace *const *traces, guint n_columns, guint length, guint column, guint *best)
{
  const PlugTrace *trace = traces[column];
  double scores[N_SHORTLISTED + 1];
  guint n_best = 0;
  Series target = { 0 };

  multiply (target, trace->surprises[0], trace->weights, length);
  for (guint other = column - MIN (column, MAX_DISTANCE);
       other < MIN (n_columns, column + MAX_DISTANCE); other++) {
    if (other == column || traces[other] == NULL)
      continue;

    double score = measure_likeness (
        get_signal (traces[other], other > column, 0), trace->weights, target, length);
    guint place = n_best;

    for (; place > 0 && scores[place - 1] < score; place--) {
      scores[place] = scores[place - 1];
      best[place] = best[place - 1];
    }
    scores[place] = score;
    best[place] = other;
    n_best = MIN (n_best + 1, N_SHORTLISTED);
  }
  return n_best;
}

/* The best of many candidates fits some noise too, the more so in fewer rows. */
static Candidate *
find_worthwhile (Fit *fit, guint n_rows, guint n_moves)
{
  Candidate *best = fit->candidates;

  for (Candidate *other = fit->candidates; other < fit->candidates + fit->n_candidates; other++)
    best = get_gain (other) > get_gain (best) ? other : best;

  double left = MAX (1 - get_gain (best) / fit->energy, 1e-12);
  double bits_saved = -0.5 * log2 (left) - 5.0 / (n_rows - fit->n_chosen);

  return fit->energy > 0 && get_gain (best) > 0 && bits_saved * n_moves > REFERENCE_BITS ? best
                                                                                         : NULL;
}

void
plug_trace_fit_references (
    PlugTrace *const *traces, guint n_columns, guint length, guint column, PlugColumnPlan *plan)
{
  const PlugTrace *trace = traces[column];
  g_autofree Fit *fit = fit_new (trace, length);
  guint others[N_SHORTLISTED + 1];
  guint n_others = shortlist (traces, n_columns, length, column, others);
  double weights[PLUG_RLS_MAX_INPUTS] = { 0 };
  guint n_rows = 0;

  for (guint i = 0; i < length; i++)
    n_rows += trace->weights[i] > 0;
  for (const guint *other = others; other < others + n_others; other++) {
    for (guint signal = 0; signal < PLUG_N_SIGNALS; signal++)
      add_candidate (fit, get_signal (traces[*other], *other > column, signal), trace->weights)
          ->reference = (PlugReference){ .column = *other, .signal = signal };
  }
  choose_taps (fit);
  while (fit->n_chosen < MIN (PLUG_RLS_MAX_INPUTS, n_rows / 2)) {
    Candidate *best = find_worthwhile (fit, n_rows, trace->n_moves);

    if (best == NULL)
      break;
    choose (fit, best);
  }
  solve (fit, weights);
  for (guint i = PLUG_N_TAPS; i < fit->n_chosen; i++) {
    PlugReference reference = fit->chosen[i]->reference;
    double octave = rint (log2 (fabs (weights[i])));

    if (!(fabs (octave) <= PLUG_MAX_OCTAVE))
      continue;
    reference.is_negative = weights[i] < 0;
    reference.octave = (int) octave;
    plan->references[plan->n_references++] = reference;
  }
}
