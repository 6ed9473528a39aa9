#include "codec/curves/least-squares.h"

#include "codec/curves/series-dsp.h"
#include "model/space.h"

/* A term is skipped if the others explain all but this fraction of it, since the fit would be
 * unstable. */
#define LEAST_NOVELTY 1e-5

void
plug_least_squares_init (
    PlugLeastSquares *fit, const float *target, guint n_frames, guint n_counted, double noise)
{
  float error;

  plug_series_dsp ()->dot (target, &target, 1, n_frames, &error);
  fit->n_frames = n_frames;
  fit->n_counted = n_counted;
  fit->target = target;
  fit->error = error;
  fit->noise = MAX (noise, G_MINFLOAT);
  fit->n_terms = fit->n_taken = 0;
}

static const PlugTerm *
get_taken (const PlugLeastSquares *fit, guint index)
{
  return &fit->terms[fit->taken[index]];
}

/* Removes from @term its part along the term taken at @index. @product is that of their rows. */
static inline void
project (const PlugLeastSquares *fit, PlugTerm *term, guint index, double product)
{
  const PlugTerm *taken = get_taken (fit, index);

  for (guint i = 0; i < index; i++)
    product -= term->parts[i] * taken->parts[i] * get_taken (fit, i)->novelty;
  term->parts[index] = product / taken->novelty;
  term->novelty -= term->parts[index] * product;
  term->product -= term->parts[index] * taken->product;
}

void
plug_least_squares_add (PlugLeastSquares *fit, const float *row, double cost)
{
  const float *others[PLUG_MAX_TAKEN + 2] = { row, fit->target };
  float products[PLUG_MAX_TAKEN + 2];
  PlugTerm *term = &fit->terms[fit->n_terms];

  for (guint i = 0; i < fit->n_taken; i++)
    others[2 + i] = fit->rows[fit->taken[i]];
  plug_series_dsp ()->dot (row, others, 2 + fit->n_taken, fit->n_frames, products);
  fit->rows[fit->n_terms++] = row;
  term->cost = cost;
  term->length = term->novelty = products[0];
  term->product = products[1];
  term->is_taken = FALSE;
  for (guint i = 0; i < fit->n_taken; i++)
    project (fit, term, i, products[2 + i]);
}

/* The bits saved for each unit by which the squared error falls, if it falls a little. */
static double
bits_per_error (const PlugLeastSquares *fit)
{
  return fit->n_counted / (2 * G_LN2 * (MAX (fit->error, 0) + fit->noise));
}

static int
find_best (const PlugLeastSquares *fit)
{
  double rate = bits_per_error (fit);
  double best_gain = 0;
  int best = -1;

  for (guint i = 0; i < fit->n_terms; i++) {
    const PlugTerm *term = &fit->terms[i];

    if (term->is_taken || !(term->novelty > LEAST_NOVELTY * term->length))
      continue;

    double gain = rate * term->product * term->product / term->novelty - term->cost;

    if (gain > best_gain) {
      best_gain = gain;
      best = (int) i;
    }
  }
  return best;
}

static void
take (PlugLeastSquares *fit, guint index)
{
  PlugTerm *term = &fit->terms[index];
  float products[PLUG_MAX_TERMS];

  plug_series_dsp ()->dot (fit->rows[index], fit->rows, fit->n_terms, fit->n_frames, products);
  term->is_taken = TRUE;
  fit->taken[fit->n_taken] = index;
  fit->error -= term->product * term->product / term->novelty;
  for (guint i = 0; i < fit->n_terms; i++) {
    if (!fit->terms[i].is_taken)
      project (fit, &fit->terms[i], fit->n_taken, products[i]);
  }
  fit->n_taken++;
}

void
plug_least_squares_select (PlugLeastSquares *fit, guint most)
{
  for (int best; fit->n_taken < MIN (most, PLUG_MAX_TAKEN) && (best = find_best (fit)) >= 0;)
    take (fit, (guint) best);
}

/* Rounding adds a twelfth of the squared unit, times only what is new in each term: the weights of
 * the terms before it make up for the rest. */
double
plug_least_squares_rounding_cost (const PlugLeastSquares *fit, double unit)
{
  double novelty = 0;

  for (guint i = 0; i < fit->n_taken; i++)
    novelty += get_taken (fit, i)->novelty;
  return bits_per_error (fit) * novelty * unit * unit / 12;
}

void
plug_least_squares_solve (const PlugLeastSquares *fit, double unit, gint32 limit, gint32 *weights)
{
  memset (weights, 0, fit->n_terms * sizeof *weights);
  for (guint i = fit->n_taken; i-- > 0;) {
    double weight = get_taken (fit, i)->product / get_taken (fit, i)->novelty / unit;

    for (guint later = i + 1; later < fit->n_taken; later++)
      weight -= weights[fit->taken[later]] * get_taken (fit, later)->parts[i];
    weights[fit->taken[i]] = fabs (weight) < limit - 1 ? (gint32) plug_round (weight) : 0;
  }
}
