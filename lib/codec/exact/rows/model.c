#include "codec/exact/rows/model.h"

#include "codec/exact/rows/residual.h"

#include <math.h>

#define FAST_RATE 0.25
#define SLOW_RATE 0.05
#define TAP_VARIANCE 0.5
#define MAX_UNREST 6

/* An error of this many times the scale. */
#define JUMP 64

#define N_CLEARANCES 7

typedef struct {
  const PlugColumnPlan *plan;
  gint64 max_rank;
  double factors[PLUG_MAX_REFERENCES];
  PlugRls *rls; /* made when first needed */

  PlugCellKind kind; /* of its last cell */
  double value;      /* of its last number */
  double changes[PLUG_N_TAPS];
  double signals[PLUG_N_SIGNALS];
  guint n_numbers;

  /* Running means of the size of its errors. */
  double fast;
  double slow;
  gboolean has_jumped;

  PlugFlagModel is_same[PLUG_N_CELL_KINDS][2];
  PlugFlagModel is_text[2];
  PlugFlagModel is_twin[2][2];
  PlugFlagModel is_zero_negative[2];
  gboolean is_negative;
} Column;

struct _PlugCellModel {
  PlugRangeCoder *coder;
  PlugResidualModel residual;
  PlugResidualModel hinge_residual;
  PlugFlagModel is_zero[2][2][N_CLEARANCES];
  PlugCountModel first_rank;

  /* Of the cells before, in whichever column. */
  gboolean was_same;
  gboolean was_twin;
  gboolean was_zero;
  double unrest; /* a running mean of their errors over their scales */

  guint n_columns;
  Column columns[];
};

PlugCellModel *
plug_cell_model_new (PlugRangeCoder *coder, const PlugColumnPlan *plans, guint n_columns)
{
  PlugCellModel *model = g_malloc0 (sizeof *model + n_columns * sizeof (Column));

  model->coder = coder;
  model->unrest = 1;
  model->n_columns = n_columns;
  for (guint i = 0; i < n_columns; i++) {
    Column *column = &model->columns[i];

    column->plan = &plans[i];
    column->max_rank = plug_notation_max_rank (&plans[i].notation);
    column->kind = PLUG_CELL_TEXT;
    for (guint j = 0; j < plans[i].n_references; j++)
      column->factors[j] =
          ldexp (plans[i].references[j].is_negative ? -1 : 1, plans[i].references[j].octave);
  }
  return model;
}

void
plug_cell_model_free (PlugCellModel *model)
{
  for (guint i = 0; i < model->n_columns; i++)
    g_free (model->columns[i].rls);
  g_free (model);
}

static PlugRls *
start_filter (const PlugColumnPlan *plan)
{
  double weights[PLUG_RLS_MAX_INPUTS] = { 0 };
  double variances[PLUG_RLS_MAX_INPUTS] = { 0 };

  for (guint i = 0; i < PLUG_N_TAPS + plan->n_references; i++) {
    weights[i] = i < PLUG_N_TAPS ? (double) plan->taps[i] / PLUG_TAP_UNIT : 1;
    variances[i] = i < PLUG_N_TAPS ? TAP_VARIANCE : 1;
  }
  return plug_rls_new (PLUG_N_TAPS + (plan->n_references + 3) / 4 * 4, weights, variances);
}

/* Also fills in the filter's @inputs, which start as zeros. */
static double
predict_value (PlugCellModel *model, Column *column, double *inputs)
{
  const PlugColumnPlan *plan = column->plan;

  if (plan->hinge.kind != PLUG_HINGE_NONE) {
    const double known[] = { (column - plug_hinge_n_known (plan->hinge.kind))->value,
      column[-1].value };

    return plug_hinge_solve (&plan->hinge, known, column->value);
  }
  if (column->rls == NULL)
    column->rls = start_filter (plan);
  plug_tap_inputs (column->changes, inputs);
  for (guint i = 0; i < plan->n_references; i++) {
    const PlugReference *reference = &plan->references[i];

    inputs[PLUG_N_TAPS + i] =
        model->columns[reference->column].signals[reference->signal] * column->factors[i];
  }

  double change = plug_rls_predict (column->rls, inputs);

  return column->value + (fabs (change) < 1e30 ? change : 0);
}

static double
own_scale (const Column *column)
{
  return 0.7 * column->fast + 0.3 * column->slow;
}

static PlugPrediction
predict (PlugCellModel *model, Column *column, double *inputs)
{
  guint context = column->has_jumped || column->n_numbers < 8 ? 0
      : column->fast < 0.5 * column->slow                     ? 1
      : column->fast < 1.3 * column->slow                     ? 2
                                                              : 3;

  return (PlugPrediction){ predict_value (model, column, inputs),
    own_scale (column) * (0.6 + 0.4 * model->unrest), context };
}

static void
show (Column *column, double surprise, double change)
{
  double *signals = column->signals;

  memmove (signals + 1, signals, (PLUG_N_SIGNALS - 1) * sizeof *signals);
  signals[0] = surprise;
  signals[PLUG_N_LAGS] = change;
}

/* @change is what the history remembers of the move to @value. */
static void
move_to (Column *column, double value, double change)
{
  double inputs[PLUG_N_TAPS];
  double expected = 0;

  plug_tap_inputs (column->changes, inputs);
  for (guint i = 0; i < PLUG_N_TAPS; i++)
    expected += column->plan->taps[i] * inputs[i];
  show (column, change - expected / PLUG_TAP_UNIT, change);
  memmove (column->changes + 1, column->changes, (PLUG_N_TAPS - 1) * sizeof (double));
  column->changes[0] = change;
  column->value = value;
}

static void
track_scale (PlugCellModel *model, Column *column, double size, double scale, double step)
{
  if (column->n_numbers > 2)
    model->unrest += (MIN (size / scale, MAX_UNREST) - model->unrest) * FAST_RATE;

  double first_rate = 1.0 / column->n_numbers++;

  column->fast += (size - column->fast) * MAX (first_rate, FAST_RATE);
  column->slow += (size - column->slow) * MAX (first_rate, SLOW_RATE);
  /* Or one wild stretch would be remembered for long. */
  column->slow = MIN (column->slow, 4 * column->fast + step);
}

static void
learn (PlugCellModel *model, Column *column, const double *inputs, double predicted, double value,
    double step)
{
  double error = value - predicted;
  double scale = own_scale (column) + 0.15 * step;

  /* A lone jump, as from a rest pose or through a whole turn, says nothing of what follows. */
  column->has_jumped = !column->has_jumped && fabs (error) > JUMP * (scale + step);
  if (column->has_jumped) {
    move_to (column, value, predicted - column->value);
    return;
  }
  /* The floor keeps the means from denormal numbers, which a host program may flush to zero. */
  track_scale (model, column, MAX (fabs (error), step / 64), scale, step);
  if (column->rls != NULL &&
      !plug_rls_learn (column->rls, inputs, error, (6 * scale * scale + error * error) / 5))
    g_clear_pointer (&column->rls, g_free);
  move_to (column, value, value - column->value);
}

/* How far a prediction is from zero, on the side where the column's last number was. */
static guint
get_clearance (const Column *column, const PlugPrediction *prediction)
{
  static const double limits[N_CLEARANCES - 1] = { -0.5, 0, 0.5, 1, 2, 5 };
  double value = column->value < 0 ? -prediction->value : prediction->value;
  guint clearance = 0;

  while (clearance < G_N_ELEMENTS (limits) && value > limits[clearance] * prediction->scale)
    clearance++;
  return clearance;
}

/* The rank that the column would have if it followed its twin. */
static gint64
get_twin_rank (const Column *column)
{
  double value = (column - column->plan->twin)->value;

  return plug_notation_rank (
      &column->plan->notation, column->plan->is_twin_negated ? -value : value);
}

static gboolean
code_number (PlugCellModel *model, Column *column, PlugCellValue *cell)
{
  const PlugColumnPlan *plan = column->plan;
  double inputs[PLUG_RLS_MAX_INPUTS] = { 0 };
  PlugRangeCoder *coder = model->coder;

  if (plan->twin > 0) {
    gint64 twin_rank = get_twin_rank (column);

    model->was_twin = plug_code_flag (coder,
        &column->is_twin[column->kind == PLUG_CELL_TWIN][model->was_twin], cell->rank == twin_rank);
    if (model->was_twin) {
      double value = plug_notation_value (&plan->notation, twin_rank);

      cell->kind = PLUG_CELL_TWIN;
      cell->rank = twin_rank;
      move_to (column, value, value - column->value);
      return TRUE;
    }
  }

  PlugPrediction prediction = predict (model, column, inputs);

  if (plan->has_zeros) {
    model->was_zero = plug_code_flag (coder,
        &model->is_zero[column->value == 0][model->was_zero][get_clearance (column, &prediction)],
        cell->rank == 0);
    if (model->was_zero) {
      cell->kind = PLUG_CELL_ZERO;
      cell->rank = 0;
      move_to (column, 0, -column->value);
      return TRUE;
    }
  }

  double step = 0;

  cell->kind = PLUG_CELL_NUMBER;
  if (column->n_numbers == 0)
    cell->rank =
        plug_unzigzag (plug_code_count (coder, &model->first_rank, plug_zigzag (cell->rank)));
  else
    cell->rank = plug_code_rank (coder,
        plan->hinge.kind != PLUG_HINGE_NONE ? &model->hinge_residual : &model->residual,
        &plan->notation, &prediction, cell->rank, &step);
  if (cell->rank < -column->max_rank || cell->rank > column->max_rank)
    return FALSE;

  double value = plug_notation_value (&plan->notation, cell->rank);

  if (column->n_numbers > 0) {
    learn (model, column, inputs, prediction.value, value, step);
  } else {
    column->n_numbers = 1;
    move_to (column, value, 0);
  }
  return TRUE;
}

gboolean
plug_code_cell (PlugCellModel *model, guint place, PlugCellValue *cell)
{
  Column *column = &model->columns[place];
  PlugRangeCoder *coder = model->coder;
  gboolean was_text = column->kind == PLUG_CELL_TEXT;

  cell->kind = PLUG_CELL_NUMBER;
  if (column->plan->has_repeats) {
    model->was_same =
        plug_code_flag (coder, &column->is_same[column->kind][model->was_same], cell->is_same);
    cell->kind = model->was_same ? PLUG_CELL_SAME : cell->kind;
  }
  if (cell->kind != PLUG_CELL_SAME &&
      plug_code_flag (coder, &column->is_text[was_text], !cell->is_number))
    cell->kind = PLUG_CELL_TEXT;

  if (cell->kind != PLUG_CELL_NUMBER) {
    show (column, 0, 0);
  } else {
    if (!code_number (model, column, cell))
      return FALSE;
    column->is_negative = cell->is_negative = cell->rank != 0
        ? cell->rank < 0
        : plug_code_flag (coder, &column->is_zero_negative[column->is_negative], cell->is_negative);
  }
  column->kind = cell->kind;
  return TRUE;
}
