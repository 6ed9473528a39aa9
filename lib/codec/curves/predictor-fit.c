#include "codec/curves/predictor-fit.h"

#include "codec/curves/least-squares.h"
#include "codec/curves/series-dsp.h"

#include <math.h>

/* About what each kind of term takes to store. A reference also has its distance. */
#define BITS_PER_TAP 7
#define BITS_PER_JOINT_TERM 10
#define BITS_PER_REFERENCE 9

/* Errors smaller than these, in steps, count as equally calm: at first, when they are only guessed
 * from the changes, and once they are those of a predictor. */
#define CALM_GUESS 1.0F
#define CALM_ERROR 0.3F

/* A squared error this small, in steps, is only rounding, and not worth a term to explain. */
#define ROUNDING_ERROR 0.02
/* A match must be this many times what chance gives on average. */
#define BEYOND_CHANCE 4

/* The size of the first errors is taken from the frames before this one. */
#define FIRST_FRAMES 20
/* 128ths, times the square root of 2, so that the logarithm is rounded to the nearest. */
#define FIRST_ERROR_SCALE 180

/* A channel has a floor if it is 0 this often, and never negative. */
#define LEAST_ZEROS 3

/* Weights that are not to be stored are rounded to this. */
#define FINE_UNIT (1.0F / 4096)

/* The search for references goes in rounds, each against the errors that the last one left. */
typedef struct {
  guint n_rounds;
  guint reach;      /* how many earlier channels are matched */
  guint n_channels; /* of which the best are offered, for the same frame */
  guint n_whole;    /* and the very best, for the frames around it too */
} Plan;

static const Plan plans[] = {
  [PLUG_EFFORT_NORMAL] = { 2, PLUG_MAX_REFERENCE_DISTANCE, 6, 2 },
  [PLUG_EFFORT_FAST] = { 1, 12, 2, 0 },
};

/* Only this many terms are taken ahead of a round, to leave room for better ones that it may find.
 */
#define TERMS_PER_ROUND 4

enum {
  ROW_ERRORS,
  ROW_WEIGHTS,
  ROW_TRACE_WEIGHTS, /* the same, for series in 16ths */
  ROW_TARGET,
  ROW_TERMS,
};

/* What a term is. With a distance of 0 it is a tap, or the joint term @kind. */
typedef struct {
  guint distance;
  guint kind;
} Candidate;

typedef struct {
  const PlugFitInput *input;
  const PlugSeriesDsp *dsp;
  PlugTraces *traces;
  guint n_frames;
  PlugRows rows;
  PlugLeastSquares *squares;
  Candidate candidates[PLUG_MAX_TERMS];
  guint8 offered[PLUG_MAX_REFERENCE_DISTANCE + 1]; /* by distance: a bit for each kind */
} Fit;

static float *
next_row (const Fit *fit)
{
  return plug_row (fit->rows, ROW_TERMS + fit->squares->n_terms);
}

static void
add_row (Fit *fit, Candidate candidate, double cost)
{
  fit->candidates[fit->squares->n_terms] = candidate;
  plug_least_squares_add (fit->squares, next_row (fit), cost);
}

static void
add_series (Fit *fit, PlugJointTerm term, double cost)
{
  fit->dsp->weigh (next_row (fit), term.series, term.is_difference,
      plug_row (fit->rows, ROW_WEIGHTS), fit->n_frames);
  add_row (fit, (Candidate){ 0, term.index }, cost);
}

static void
add_reference (Fit *fit, guint distance, PlugReferenceKind kind)
{
  if (fit->offered[distance] >> kind & 1 || fit->squares->n_terms == PLUG_MAX_TERMS)
    return;
  fit->offered[distance] |= 1 << kind;
  fit->dsp->weigh_shorts (next_row (fit),
      plug_reference_series (plug_traces_get (fit->traces, distance), kind),
      plug_row (fit->rows, ROW_TRACE_WEIGHTS), fit->n_frames);
  add_row (fit, (Candidate){ distance, kind },
      BITS_PER_REFERENCE + plug_number_size (distance - 1, PLUG_DISTANCE_ORDER));
}

/* Offers the channel at @distance for the same frame and, with @is_whole, for those around it. */
static void
add_channel (Fit *fit, guint distance, gboolean is_whole)
{
  for (PlugReferenceKind kind = 0; kind < PLUG_N_REFERENCE_KINDS; kind++) {
    if (is_whole || plug_reference_lag (kind) == 0)
      add_reference (fit, distance, kind);
  }
}

/* The coder adapts to the size of errors, so a rough stretch matters no more than a calm one.
 * Weighting each frame by how small the errors are around it fits that, and keeps a jump from
 * deciding everything. Returns how many frames have a weight. */
static guint
weigh_frames (Fit *fit)
{
  const PlugFitInput *input = fit->input;
  gsize length = plug_pad_to_lanes (fit->n_frames);
  float *errors = plug_row (fit->rows, ROW_ERRORS);
  float *weights = plug_row (fit->rows, ROW_WEIGHTS);
  guint n_counted = fit->n_frames - 1;

  memcpy (errors, input->earlier != NULL ? input->errors : input->changes, length * sizeof *errors);
  if (input->earlier == NULL)
    fit->dsp->subtract (errors, input->changes - 1, 1, fit->n_frames);
  fit->dsp->find_weights (
      weights, errors, input->earlier != NULL ? CALM_ERROR : CALM_GUESS, fit->n_frames);
  weights[0] = 0;
  memset (weights + fit->n_frames, 0, (length - fit->n_frames) * sizeof *weights);

  /* At the floor, a prediction that is too low is raised and does no harm. */
  for (gsize i = 1; i < fit->n_frames && input->floored != NULL; i++) {
    gboolean is_resting = (input->floored[i] | input->floored[i - 1]) == 0;

    weights[i] = is_resting ? 0 : weights[i];
    n_counted -= (guint) is_resting;
  }
  for (gsize i = 0; i < length; i++)
    plug_row (fit->rows, ROW_TRACE_WEIGHTS)[i] = weights[i] / PLUG_TRACE_ONE;
  return n_counted;
}

static void
fit_taps (Fit *fit)
{
  guint n_counted = weigh_frames (fit);
  const float *weights = plug_row (fit->rows, ROW_WEIGHTS);
  float *target = plug_row (fit->rows, ROW_TARGET);
  float total_weight;

  fit->dsp->weigh (target, fit->input->changes, FALSE, weights, fit->n_frames);
  fit->dsp->dot (weights, &weights, 1, fit->n_frames, &total_weight);
  plug_least_squares_init (
      fit->squares, target, fit->n_frames, n_counted, total_weight * ROUNDING_ERROR);
  for (guint i = 0; i < PLUG_N_TAPS; i++)
    add_series (fit, (PlugJointTerm){ fit->input->changes - 1 - i, FALSE, i }, BITS_PER_TAP);
  plug_least_squares_select (fit->squares, PLUG_N_TAPS);
}

/* What the terms taken leave of the weighted target, in the first @n_frames. */
static const float *
find_weighted_errors (Fit *fit, const gint32 *weights, float unit, guint n_frames)
{
  float *errors = plug_row (fit->rows, ROW_ERRORS);

  memcpy (errors, fit->squares->target, plug_pad_to_lanes (n_frames) * sizeof *errors);
  for (guint i = 0; i < fit->squares->n_taken; i++) {
    guint term = fit->squares->taken[i];

    fit->dsp->subtract (errors, fit->squares->rows[term], (float) weights[term] * unit, n_frames);
  }
  return errors;
}

/* Offers the earlier channels whose residuals best match the errors that are left. */
static void
add_best_matches (Fit *fit, const Plan *plan)
{
  /* The first stands for no channel. */
  float matches[PLUG_MAX_REFERENCE_DISTANCE + 1];
  gint32 weights[PLUG_MAX_TERMS];

  plug_least_squares_solve (fit->squares, FINE_UNIT, G_MAXINT32, weights);

  const float *errors = find_weighted_errors (fit, weights, FINE_UNIT, fit->n_frames);

  matches[0] = (float) (BEYOND_CHANCE * MAX (fit->squares->error, 0) / fit->n_frames);
  for (guint distance = 1; distance <= plan->reach; distance++) {
    matches[distance] = fit->offered[distance] >> PLUG_RESIDUAL_AFTER & 1
        ? 0
        : fit->dsp->match (plug_traces_get (fit->traces, distance).residuals,
              plug_row (fit->rows, ROW_WEIGHTS), errors, fit->n_frames);
  }
  for (guint n_added = 0; n_added < plan->n_channels; n_added++) {
    guint best = 0;

    for (guint distance = 1; distance <= plan->reach; distance++)
      best = matches[distance] > matches[best] ? distance : best;
    if (best == 0)
      break;
    matches[best] = 0;
    add_channel (fit, best, n_added < plan->n_whole);
  }
}

static void
fit_other_terms (Fit *fit, guint search_distance)
{
  const PlugFitInput *input = fit->input;
  PlugLeastSquares *squares = fit->squares;
  Plan plan = plans[input->effort];
  guint n_earlier = input->earlier != NULL ? input->earlier->n_references : 0;

  plan.reach = MIN (plan.reach, MIN (fit->traces->n_channels, search_distance));
  for (guint i = 0; i < input->n_joint_terms; i++)
    add_series (fit, input->joint_terms[i], BITS_PER_JOINT_TERM);
  for (guint i = 0; i < n_earlier; i++)
    add_reference (fit, input->earlier->references[i].distance, input->earlier->references[i].kind);
  /* Once a channel is a term, the errors no longer match it, so the rounds below would never offer
   * its neighbouring frames. */
  for (guint i = 0; i < MIN (n_earlier, plan.n_whole); i++)
    add_channel (fit, input->earlier->references[i].distance, TRUE);

  for (guint round = 0; round < plan.n_rounds && plan.reach > 0; round++) {
    plug_least_squares_select (squares, squares->n_taken + TERMS_PER_ROUND);
    add_best_matches (fit, &plan);
  }
  plug_least_squares_select (squares, PLUG_MAX_REFERENCES);
}

/* Each bit dropped from the weights saves a bit a term, and quadruples what rounding them costs. */
static guint
choose_coarseness (const PlugLeastSquares *squares)
{
  double cost = plug_least_squares_rounding_cost (squares, 1.0 / PLUG_WEIGHT_ONE);
  guint coarseness = 0;

  for (; coarseness < PLUG_MAX_COARSENESS && 3 * cost <= squares->n_taken; cost *= 4)
    coarseness++;
  return coarseness;
}

/* Sets the first @n_frames of @out to the errors in steps. */
static void
find_errors (Fit *fit, const gint32 *weights, guint n_frames, float *out)
{
  const float *errors = find_weighted_errors (fit, weights, 1.0F / PLUG_WEIGHT_ONE, n_frames);
  const float *frame_weights = plug_row (fit->rows, ROW_WEIGHTS);

  for (gsize i = 0; i < n_frames; i++)
    out[i] = errors[i] / (frame_weights[i] > 0 ? frame_weights[i] : 1);
}

/* The first frames have no history to predict from, so this measures the ones just after them. */
static guint
estimate_first_error (Fit *fit, const gint32 *weights)
{
  guint end = MIN (fit->n_frames, FIRST_FRAMES);
  guint start = MIN (PLUG_N_TAPS + 2, end - 1);
  float errors[FIRST_FRAMES];
  double sum = 0;

  find_errors (fit, weights, end, errors);
  for (guint i = start; i < end; i++)
    sum += fabsf (errors[i]);

  double mean = fmin (sum / (end - start), G_MAXUINT32);

  return MIN (plug_log2 ((guint64) (mean * FIRST_ERROR_SCALE) + 1), PLUG_MAX_FIRST_ERROR);
}

static PlugPredictor
make_predictor (Fit *fit)
{
  PlugPredictor predictor = { .coarseness = choose_coarseness (fit->squares),
    .has_floor = fit->input->floored != NULL };
  gint32 unit = 1 << predictor.coarseness;
  gint32 weights[PLUG_MAX_TERMS];

  plug_least_squares_solve (
      fit->squares, (double) unit / PLUG_WEIGHT_ONE, PLUG_WEIGHT_LIMIT / unit, weights);
  for (guint i = 0; i < fit->squares->n_taken; i++) {
    guint term = fit->squares->taken[i];
    Candidate candidate = fit->candidates[term];

    weights[term] *= unit;
    if (term < PLUG_N_TAPS)
      predictor.taps[term] = weights[term];
    else if (candidate.distance == 0)
      predictor.joint_terms[candidate.kind] = weights[term];
    else if (weights[term] != 0)
      predictor.references[predictor.n_references++] =
          (PlugReference){ candidate.distance, candidate.kind, weights[term] };
  }
  predictor.first_error = estimate_first_error (fit, weights);
  if (fit->input->errors != NULL)
    find_errors (fit, weights, fit->n_frames, fit->input->errors);
  return predictor;
}

PlugPredictor
plug_predictor_fit_changes (PlugChunkWriter *writer, const PlugFitInput *input)
{
  PlugLeastSquares squares;
  Fit fit = { input, plug_series_dsp (), &writer->traces, writer->n_frames, .squares = &squares };

  if (writer->workspace.first == NULL)
    writer->workspace = plug_rows_new (ROW_TERMS + PLUG_MAX_TERMS, writer->n_frames);
  fit.rows = writer->workspace;
  fit_taps (&fit);
  fit_other_terms (&fit, writer->search_distance);
  return make_predictor (&fit);
}

static gboolean
has_floor (const gint32 *values, guint n_frames)
{
  gint32 lowest = 0;
  guint n_zeros = 0;

  for (gsize i = 0; i < n_frames; i++) {
    lowest = MIN (lowest, values[i]);
    n_zeros += values[i] == 0;
  }
  return lowest == 0 && n_zeros >= LEAST_ZEROS;
}

PlugPredictor
plug_predictor_fit (PlugChunkWriter *writer, const gint32 *values, PlugEffort effort)
{
  g_auto (PlugRows) rows = plug_rows_new (2, writer->n_frames);
  float *changes = plug_row (rows, 0);
  PlugFitInput input = { changes, has_floor (values, writer->n_frames) ? values : NULL,
    .effort = PLUG_EFFORT_FAST };

  for (gsize i = 1; i < writer->n_frames; i++)
    changes[i] = (float) plug_change (values[i - 1], values[i]);
  if (effort == PLUG_EFFORT_FAST)
    return plug_predictor_fit_changes (writer, &input);

  /* The errors of a first predictor say better than the changes how much each frame matters. */
  input.errors = plug_row (rows, 1);

  PlugPredictor first = plug_predictor_fit_changes (writer, &input);

  input.earlier = &first;
  input.effort = effort;
  return plug_predictor_fit_changes (writer, &input);
}
