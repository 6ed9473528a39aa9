/* Orthogonal least squares: from many candidate terms, takes one at a time for as long as each
 * saves more bits than its weight costs to store. */
#pragma once

#include <glib.h>

#define PLUG_MAX_TERMS 80
#define PLUG_MAX_TAKEN 16

typedef struct {
  double cost;   /* in bits */
  double length; /* squared, of the whole row */
  /* These two are of what the terms taken so far do not explain of the row. */
  double novelty;
  double product;               /* with the target */
  double parts[PLUG_MAX_TAKEN]; /* along each term taken, in units of what was new in that */
  gboolean is_taken;
} PlugTerm;

/* Rows have a number for each frame, and are padded to lanes with zeros. They are the caller's. */
typedef struct {
  guint n_frames;
  double n_counted; /* how many frames have any weight */
  const float *target;
  double error; /* squared, of what is left of the target */
  double noise; /* the squared error that is only rounding, and not worth explaining */
  guint n_terms;
  const float *rows[PLUG_MAX_TERMS];
  PlugTerm terms[PLUG_MAX_TERMS];
  guint n_taken;
  guint taken[PLUG_MAX_TAKEN];
} PlugLeastSquares;

void plug_least_squares_init (
    PlugLeastSquares *fit, const float *target, guint n_frames, guint n_counted, double noise);

/* Adds a candidate, at the index `n_terms`. */
void plug_least_squares_add (PlugLeastSquares *fit, const float *row, double cost);

/* Takes the best of the candidates while they pay, up to @most in all. */
void plug_least_squares_select (PlugLeastSquares *fit, guint most);

/* The bits that rounding the weights to multiples of @unit adds to the errors. */
double plug_least_squares_rounding_cost (const PlugLeastSquares *fit, double unit);

/* Gives each term's weight in @unit, as a whole number below @limit in size. */
void plug_least_squares_solve (
    const PlugLeastSquares *fit, double unit, gint32 limit, gint32 *weights);
