/* Finds a channel's predictor by weighted least squares, taking one term at a time for as long as
 * each saves more bits than it costs to store. */
#include "codec/curves/predictor.h"

#include <math.h>

/* Of the earlier channels, only this many best matches enter the fit. */
#define N_CANDIDATES 14
/* This many of them also enter it shifted by one frame, each way. */
#define N_WITH_LEADS 2
#define N_TERMS (PLUG_N_TAPS + N_CANDIDATES)
#define TARGET N_TERMS

/* Frames that are less rough than this, in steps, count as equally calm. */
#define CALM 4
/* The weight of each frame in the running mean of roughness. */
#define SMOOTHING 0.25f

/* A squared error this small, in steps, is only rounding, and not worth a term to explain. */
#define ROUNDING_ERROR 0.02
/* A term is skipped if the others explain all but this fraction of it, since the fit would be
 * unstable. */
#define LEAST_NOVELTY 1e-5
/* A match must be this many times what chance gives on average. */
#define BEYOND_CHANCE 4

/* The size of the first errors is taken from the frames before this one. */
#define FIRST_FRAMES 20
/* 128ths, times the square root of 2, so that the logarithm is rounded to the nearest. */
#define FIRST_ERROR_SCALE 180

#define BITS_PER_TAP 7
#define BITS_PER_REFERENCE 14

/* Sums are kept in this many lanes, which lets them vectorise with no change in the result. */
#define N_LANES 8

typedef struct {
  guint n_frames;
  guint length; /* of each row: n_frames, padded with zeros to whole lanes */
  float *changes;
  float *weights;
  float *errors;
  float *rows[N_TERMS + 1]; /* weighted: the taps, the candidates, then the target */
  PlugReference candidates[N_CANDIDATES];
  guint n_terms;
  double products[N_TERMS + 1][N_TERMS + 1];
  double floor; /* the weighted error that rounding alone leaves */
} Fit;

static float
dot (const float *a, const float *b, guint length)
{
  float lanes[N_LANES] = { 0 };
  float sum = 0;

  for (gsize i = 0; i < length; i += N_LANES) {
    for (gsize lane = 0; lane < N_LANES; lane++)
      lanes[lane] += a[i + lane] * b[i + lane];
  }
  for (guint lane = 0; lane < N_LANES; lane++)
    sum += lanes[lane];
  return sum;
}

static void
multiply_rows (Fit *fit, guint first_new)
{
  for (guint i = first_new; i < fit->n_terms; i++) {
    for (guint j = 0; j <= i; j++)
      fit->products[i][j] = fit->products[j][i] = dot (fit->rows[i], fit->rows[j], fit->length);
    fit->products[i][TARGET] = fit->products[TARGET][i] =
        dot (fit->rows[i], fit->rows[TARGET], fit->length);
  }
}

/* The coder adapts to the size of errors, so a rough stretch matters no more than a calm one.
 * Weighting frames by how calm they are fits that, and keeps a jump from deciding everything. */
static void
weigh_frames (Fit *fit)
{
  const float *changes = fit->changes;
  float *roughness = fit->errors;
  float level = 0;

  for (gint i = (gint) fit->n_frames - 1; i > 0; i--) {
    roughness[i] = fabsf (changes[i] - changes[i - 1]);
    level += (roughness[i] - level) * SMOOTHING;
    fit->weights[i] = level;
  }
  for (guint i = 1; i < fit->n_frames; i++) {
    level += (roughness[i] - level) * SMOOTHING;
    fit->weights[i] = 1 / (fit->weights[i] + level + CALM);
  }
  roughness[0] = 0;
  fit->floor = dot (fit->weights, fit->weights, fit->length) * ROUNDING_ERROR;
}

static void
add_taps (Fit *fit)
{
  for (guint term = 0; term <= PLUG_N_TAPS; term++) {
    float *row = fit->rows[term == 0 ? TARGET : term - 1];
    const float *changes = fit->changes - term;

    for (guint i = 0; i < fit->length; i++)
      row[i] = changes[i] * fit->weights[i];
  }
  fit->n_terms = PLUG_N_TAPS;
  fit->products[TARGET][TARGET] = dot (fit->rows[TARGET], fit->rows[TARGET], fit->length);
  multiply_rows (fit, 0);
}

/* The bits saved by removing a small @fraction of the squared error. */
static double
count_bits (const Fit *fit, double fraction)
{
  return fit->n_frames * fraction / (2 * G_LN2);
}

/* Gauss-Jordan elimination of one term, after which the last column holds the weights of the terms
 * taken, and the corner the error that is left. */
static void
eliminate_term (double matrix[N_TERMS + 1][N_TERMS + 1], guint n_terms, guint term)
{
  double inverse = 1 / matrix[term][term];

  for (guint j = 0; j <= N_TERMS; j++)
    matrix[term][j] *= inverse;
  for (guint i = 0; i <= N_TERMS; i++) {
    double factor = matrix[i][term];

    if (i == term || (i >= n_terms && i != TARGET))
      continue;
    for (guint j = 0; j <= N_TERMS; j++)
      matrix[i][j] -= factor * matrix[term][j];
  }
}

/* Rounding a weight adds a twelfth of its squared step to the error. Each bit dropped from the
 * weights saves a bit a term, and quadruples that. */
static guint
choose_coarseness (const Fit *fit, const gboolean taken[N_TERMS], double left)
{
  double loss = 0;
  guint n_taken = 0;
  guint coarseness = 0;

  for (guint i = 0; i < fit->n_terms; i++) {
    loss += taken[i] ? fit->products[i][i] / (12 * PLUG_WEIGHT_ONE * PLUG_WEIGHT_ONE) : 0;
    n_taken += taken[i];
  }
  for (loss = count_bits (fit, loss / left);
       coarseness < PLUG_MAX_COARSENESS && 3 * loss <= n_taken; loss *= 4)
    coarseness++;
  return coarseness;
}

/* Gives each term's weight in 64ths, 0 for those not taken, and returns their coarseness. */
static guint
solve (const Fit *fit, gint32 weights[N_TERMS])
{
  double matrix[N_TERMS + 1][N_TERMS + 1];
  gboolean taken[N_TERMS] = { FALSE };
  guint n_references = 0;

  memcpy (matrix, fit->products, sizeof matrix);
  for (;;) {
    double left = MAX (matrix[TARGET][TARGET], 0) + fit->floor;
    double best_gain = 0;
    guint best = TARGET;

    for (guint i = 0; i < (n_references < PLUG_MAX_REFERENCES ? fit->n_terms : PLUG_N_TAPS); i++) {
      if (taken[i] || !(matrix[i][i] > LEAST_NOVELTY * fit->products[i][i]))
        continue;

      double explained = matrix[i][TARGET] * matrix[i][TARGET] / matrix[i][i] / left;
      double gain =
          count_bits (fit, explained) - (i < PLUG_N_TAPS ? BITS_PER_TAP : BITS_PER_REFERENCE);

      if (gain > best_gain) {
        best_gain = gain;
        best = i;
      }
    }
    if (best == TARGET)
      break;
    eliminate_term (matrix, fit->n_terms, best);
    taken[best] = TRUE;
    n_references += best >= PLUG_N_TAPS;
  }

  guint coarseness = choose_coarseness (fit, taken, MAX (matrix[TARGET][TARGET], 0) + fit->floor);
  int unit = 1 << coarseness;

  for (guint i = 0; i < N_TERMS; i++) {
    double weight = taken[i] ? matrix[i][TARGET] * PLUG_WEIGHT_ONE : 0;

    weights[i] =
        fabs (weight) < PLUG_WEIGHT_LIMIT - unit ? (gint32) lrint (weight / unit) * unit : 0;
  }
  return coarseness;
}

static void
find_errors (Fit *fit, const gint32 weights[N_TERMS], guint length)
{
  memcpy (fit->errors, fit->rows[TARGET], length * sizeof (float));
  for (guint term = 0; term < fit->n_terms; term++) {
    float weight = (float) weights[term] / PLUG_WEIGHT_ONE;

    for (guint i = 0; i < length && weights[term] != 0; i++)
      fit->errors[i] -= weight * fit->rows[term][i];
  }
}

static void
fill_row (const Fit *fit, const gint16 *trace, float *row)
{
  for (guint i = 0; i < fit->n_frames; i++)
    row[i] = (float) trace[i] * fit->weights[i] * (1.0f / PLUG_TRACE_ONE);
}

/* Adds the channels whose traces best match the errors that the taps leave. */
static void
add_candidates (Fit *fit, PlugChunkWriter *writer)
{
  guint reach = MIN (writer->traces.n_channels, writer->search_distance);
  float matches[PLUG_MAX_REFERENCE_DISTANCE];
  float chance =
      BEYOND_CHANCE * dot (fit->errors, fit->errors, fit->length) / (float) fit->n_frames;
  float *row = fit->rows[PLUG_N_TAPS];

  for (guint i = 0; i < reach; i++) {
    fill_row (fit, plug_traces_get (&writer->traces, i + 1), row);

    float product = dot (row, fit->errors, fit->length);

    matches[i] = product * product / (dot (row, row, fit->length) + 1e-9f);
  }

  for (guint n_added = 0; fit->n_terms < N_TERMS && reach > 0; n_added++) {
    guint best = 0;

    for (guint i = 1; i < reach; i++)
      best = matches[i] > matches[best] ? i : best;
    if (!(matches[best] > chance))
      break;
    matches[best] = 0;

    int most_lead = n_added < N_WITH_LEADS;

    for (int lead = -most_lead; lead <= most_lead; lead++) {
      fit->candidates[fit->n_terms - PLUG_N_TAPS] = (PlugReference){ best + 1, lead, 0 };
      fill_row (fit, plug_traces_get (&writer->traces, best + 1) + lead, fit->rows[fit->n_terms++]);
    }
  }
  multiply_rows (fit, PLUG_N_TAPS);
}

/* The first frames have no history to predict from, so this measures the ones just after them. */
static guint
estimate_first_error (Fit *fit, const gint32 weights[N_TERMS])
{
  guint end = MIN (fit->n_frames, FIRST_FRAMES);
  guint start = MIN (PLUG_N_TAPS + 2, end - 1);
  double sum = 0;

  find_errors (fit, weights, end);
  for (guint i = start; i < end; i++)
    sum += fabsf (fit->errors[i]) / fit->weights[i];

  double mean = fmin (sum / (end - start), G_MAXUINT32);

  return MIN (plug_log2 ((guint64) (mean * FIRST_ERROR_SCALE) + 1), PLUG_MAX_FIRST_ERROR);
}

PlugPredictor
plug_predictor_fit (PlugChunkWriter *writer, const gint32 *values)
{
  Fit fit = { .n_frames = writer->n_frames };
  PlugPredictor predictor = { 0 };
  gint32 weights[N_TERMS];

  fit.length = (fit.n_frames + N_LANES - 1) / N_LANES * N_LANES;

  g_autofree float *memory = g_new0 (float, PLUG_N_TAPS + (gsize) fit.length * (N_TERMS + 4));

  fit.changes = memory + PLUG_N_TAPS;
  fit.weights = fit.changes + fit.length;
  fit.errors = fit.weights + fit.length;
  for (guint i = 0; i <= N_TERMS; i++)
    fit.rows[i] = fit.errors + (gsize) (i + 1) * fit.length;
  for (guint i = 1; i < fit.n_frames; i++)
    fit.changes[i] = (float) plug_change (values[i - 1], values[i]);

  weigh_frames (&fit);
  add_taps (&fit);
  predictor.coarseness = solve (&fit, weights);
  find_errors (&fit, weights, fit.length);
  add_candidates (&fit, writer);
  if (fit.n_terms > PLUG_N_TAPS)
    predictor.coarseness = solve (&fit, weights);

  memcpy (predictor.taps, weights, sizeof predictor.taps);
  for (guint term = PLUG_N_TAPS; term < fit.n_terms; term++) {
    if (weights[term] == 0)
      continue;
    predictor.references[predictor.n_references] = fit.candidates[term - PLUG_N_TAPS];
    predictor.references[predictor.n_references++].weight = weights[term];
  }
  predictor.first_error = estimate_first_error (&fit, weights);
  return predictor;
}
