#include "codec/exact/rows/plan-fit.h"

#include "base/containers.h"
#include "codec/exact/rows/notation-fit.h"
#include "codec/exact/rows/trace.h"

#include <math.h>

/* Where a column moves by fewer steps than this, its prediction already makes a repeat or a zero
 * cheap, and a flag for those would only add to the cost. */
#define FINE_STEPS 8

#define MIN_LISTED_BITS 16
#define SLOT_BITS 10
#define MIN_MOVES 12
#define N_TWIN_ROWS 48
#define MAX_TWIN_DISTANCE 256
#define N_HINGE_ROWS 48

typedef struct {
  PlugCellTable *table;
  GPtrArray *rows; /* those of the traces */
  guint length;    /* of the traces, which is rounded up */
  GPtrArray *pool;
} Fitter;

static guint
slot_of (gint64 rank)
{
  return (guint) ((guint64) rank * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
}

static double
step_at (const PlugNotation *notation, double value)
{
  gint64 rank = plug_notation_rank (notation, fabs (value));

  return fabs (plug_notation_value (notation, rank) - plug_notation_value (notation, rank - 1)) +
      fabs (value) * 0x1p-53;
}

/* Rounding noise and scaled counts have many digits but few values. Such a value is cheaper as a
 * place in the list of texts. */
static void
list_recurring_numbers (const PlugCellTable *table, guint column)
{
  struct {
    gint64 rank;
    guint count;
  } slots[1 << SLOT_BITS] = { { 0 } };
  guint n_moves = 0, n_recurring = 0, n_bits = 0;
  guint64 last = 0;

  PLUG_FOR_CELLS (cell, table, column) {
    if (!cell->is_number || cell->is_same || cell->rank == 0)
      continue;

    guint slot = slot_of (cell->rank);

    n_moves++;
    n_recurring += slots[slot].rank == cell->rank;
    n_bits += g_bit_storage (plug_zigzag ((gint64) ((guint64) cell->rank - last)));
    slots[slot].count = slots[slot].rank == cell->rank ? slots[slot].count + 1 : 1;
    slots[slot].rank = cell->rank;
    last = (guint64) cell->rank;
  }
  if (3 * n_recurring <= n_moves || n_bits < MIN_LISTED_BITS * n_moves)
    return;
  PLUG_FOR_CELLS (cell, table, column) {
    guint slot = slot_of (cell->rank);

    cell->is_number &= slots[slot].rank != cell->rank || slots[slot].count < 2;
  }
}

/* Returns how many of its numbers differ from the one before. */
static guint
choose_flags (const PlugCellTable *table, guint column, PlugColumnPlan *plan)
{
  guint n_cells = 0, n_same = 0, n_same_texts = 0, n_same_zeros = 0, n_zeros = 0, n_moves = 0,
        n_leaps = 0;
  guint64 last = 0;
  guint64 last_move = 0;

  PLUG_FOR_CELLS (cell, table, column) {
    gboolean is_zero = cell->is_number && cell->rank == 0;

    n_cells++;
    n_same += cell->is_same;
    n_same_texts += cell->is_same && !cell->is_number;
    n_same_zeros += cell->is_same && is_zero;
    n_zeros += is_zero;
    if (cell->is_number && (guint64) cell->rank != last) {
      guint64 move = (guint64) cell->rank - last;

      n_moves++;
      n_leaps += move - last_move + FINE_STEPS > 2 * (guint64) FINE_STEPS;
      last = (guint64) cell->rank;
      last_move = move;
    }
  }

  gboolean is_coarse = 2 * n_leaps > n_moves;

  plan->has_repeats = n_same_texts > 0 || 10 * n_same > 9 * n_cells ||
      (is_coarse && 100 * (n_same - n_same_zeros) > n_cells);
  plan->has_zeros = is_coarse && 100 * (n_zeros - (plan->has_repeats ? n_same_zeros : 0)) > n_cells;
  return n_moves;
}

/* The first rows are left out, since they have no history and often begin with a rest pose. */
static void
pick_rows (Fitter *fitter)
{
  const PlugCellTable *table = fitter->table;
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  PLUG_FOR_ELEMENTS (PlugRow, row, table->rows) {
    if (row->n_cells > 0)
      g_ptr_array_add (all, row);
  }

  guint n_skipped = MIN (all->len, PLUG_TRACE_DEPTH + 2);
  guint n_left = all->len - n_skipped;
  guint count =
      MIN (MIN (n_left, PLUG_MAX_TRACE_LENGTH), table->cells->len / table->first_cells->len);

  for (guint64 i = 0; i < count; i++)
    g_ptr_array_add (fitter->rows, all->pdata[n_skipped + i * n_left / count]);
  fitter->length = (count + PLUG_TRACE_LANES - 1) / PLUG_TRACE_LANES * PLUG_TRACE_LANES;
}

static PlugTrace *
trace_new (const Fitter *fitter)
{
  PlugTrace *trace = plug_pool_allocate (fitter->pool, 1, sizeof *trace);

  trace->values = plug_pool_allocate (fitter->pool, fitter->length, sizeof (double));
  trace->weights = plug_pool_allocate (fitter->pool, fitter->length, sizeof (double));
  for (guint i = 0; i < G_N_ELEMENTS (trace->changes); i++)
    trace->changes[i] = plug_pool_allocate (fitter->pool, fitter->length, sizeof (double));
  for (guint i = 0; i < G_N_ELEMENTS (trace->surprises); i++)
    trace->surprises[i] = plug_pool_allocate (fitter->pool, fitter->length, sizeof (double));
  return trace;
}

/* A row counts for less where the column is restless, and far less at a jump. */
static double
weigh (const double *changes, double scale, double step)
{
  double variance = 3 * scale * scale + step * step;

  for (guint i = 0; i < PLUG_N_TAPS; i++)
    variance +=
        (changes[i] - changes[i + 1]) * (changes[i] - changes[i + 1]) * (i == 0 ? 0.5 : 0.05);
  return 1 / sqrt (variance);
}

static PlugTrace *
trace_column (const Fitter *fitter, guint column, const PlugColumnPlan *plan)
{
  const PlugCellTable *table = fitter->table;
  const PlugCell *cell = plug_cell_table_first (table, column);
  PlugTrace *trace = trace_new (fitter);
  double changes[PLUG_TRACE_DEPTH] = { 0 };
  double value = 0;
  double scale = 0;

  for (guint i = 0; i < fitter->rows->len; i++) {
    const PlugCell *wanted = plug_cell_table_at (table, fitter->rows->pdata[i], column);

    for (; wanted != NULL && cell != NULL && cell <= wanted;
         cell = plug_cell_table_next (table, cell)) {
      double next = cell->is_number ? plug_notation_value (&plan->notation, cell->rank) : value;
      double error = fabs (changes[0] - changes[1]);

      /* Jumps are held down, or the rows after one would count for nothing. */
      if (error > 0)
        scale +=
            (MIN (error, scale > 0 && trace->n_moves > PLUG_N_TAPS ? 20 * scale : error) - scale) *
            (trace->n_moves > PLUG_N_TAPS ? 0.2 : 1);
      memmove (changes + 1, changes, sizeof changes - sizeof *changes);
      changes[0] = next - value;
      trace->n_moves += next != value;
      value = next;
    }
    trace->values[i] = wanted != NULL && wanted->is_number ? value : NAN;
    if (isnan (trace->values[i]))
      continue;
    for (guint lag = 0; lag < PLUG_TRACE_DEPTH; lag++)
      trace->changes[lag][i] = changes[lag];
    if (!(plan->has_repeats && wanted->is_same) && !(plan->has_zeros && wanted->rank == 0))
      trace->weights[i] = weigh (changes, scale, step_at (&plan->notation, value));
  }
  return trace;
}

static guint
count_matches (const PlugTrace *trace, const PlugTrace *other, guint n_rows, double sign)
{
  guint count = 0;

  for (guint i = 0; i < n_rows; i += n_rows / N_TWIN_ROWS + 1)
    count += trace->weights[i] > 0 && trace->values[i] != 0 &&
        trace->values[i] == sign * other->values[i];
  return count;
}

/* The rows in which it follows its twin are then not predicted. */
static void
choose_twin (PlugTrace *const *traces, guint n_rows, guint column, PlugColumnPlan *plan)
{
  PlugTrace *trace = traces[column];
  guint best = 1;

  for (guint distance = 1; distance <= MIN (column, MAX_TWIN_DISTANCE); distance++) {
    for (int sign = 1; sign >= -1 && traces[column - distance] != NULL; sign -= 2) {
      guint count = count_matches (trace, traces[column - distance], n_rows, sign);

      if (count > best) {
        best = count;
        plan->twin = distance;
        plan->is_twin_negated = sign < 0;
      }
    }
  }
  for (guint i = 0; i < n_rows && plan->twin > 0; i++) {
    double value = traces[column - plan->twin]->values[i];

    if (trace->values[i] == (plan->is_twin_negated ? -value : value))
      trace->weights[i] = 0;
  }
}

/* Fits @hinge to some rows, and returns the bits that it saves for each of some others. */
static double
try_hinge (PlugHinge *hinge, PlugTrace *const *traces, guint n_rows, guint column,
    const PlugNotation *notation)
{
  const PlugTrace *trace = traces[column];
  guint n_known = plug_hinge_n_known (hinge->kind);
  double angles[2][N_HINGE_ROWS][3];
  guint tested[N_HINGE_ROWS] = { 0 };
  guint count = 0;
  double saved = 0;

  for (guint i = 0; i < n_rows; i += (n_rows - 1) / (2 * N_HINGE_ROWS) + 1) {
    gboolean is_whole = trace->weights[i] > 0;

    for (guint j = 0; j <= n_known; j++) {
      angles[count % 2][count / 2][j] = traces[column - n_known + j]->values[i];
      is_whole &= !isnan (angles[count % 2][count / 2][j]);
    }
    tested[count / 2] = i;
    count += is_whole;
  }
  count /= 2;
  if (count < PLUG_HINGE_MAX_TERMS + 2 ||
      !plug_hinge_fit (hinge, (const double (*)[3]) angles[0], count))
    return 0;
  for (guint j = 0; j < count; j++) {
    guint i = tested[j];
    double value = trace->values[i];
    double error = plug_hinge_solve (hinge, angles[1][j], value - trace->changes[0][i]) - value;
    double step = step_at (notation, value);

    /* References would save some of the bits too. */
    saved +=
        0.75 * log2 (fabs (trace->surprises[0][i]) / step + 0.5) - log2 (fabs (error) / step + 0.5);
    /* Most columns are no hinge, and that soon shows. */
    if (j == 7 && saved < 0)
      return 0;
  }
  return saved / count;
}

static void
choose_hinge (PlugTrace *const *traces, guint n_rows, guint column, PlugColumnPlan *plan)
{
  double best = 0;

  for (guint kind = PLUG_HINGE_SECOND; kind < PLUG_N_HINGE_KINDS; kind++) {
    guint n_known = plug_hinge_n_known (kind);
    PlugHinge hinge = { .kind = kind };

    if (n_known > column || traces[column - n_known] == NULL)
      return;

    double saved =
        try_hinge (&hinge, traces, n_rows, column, &plan->notation) * traces[column]->n_moves -
        32 * plug_hinge_n_terms (kind);

    if (saved > best) {
      best = saved;
      plan->hinge = hinge;
    }
  }
}

static gboolean
is_mostly_numbers (const PlugCellTable *table)
{
  gsize n_bytes[2] = { 0 };

  PLUG_FOR_ELEMENTS (const PlugCell, cell, table->cells)
    n_bytes[cell->is_number] += cell->is_same && !cell->is_number ? 0 : cell->size;
  return n_bytes[TRUE] > n_bytes[FALSE] / 4;
}

static void
choose_predictions (Fitter *fitter, PlugColumnPlan *plans)
{
  guint n_columns = fitter->table->first_cells->len;
  PlugTrace **traces = plug_pool_allocate (fitter->pool, n_columns, sizeof (PlugTrace *));

  pick_rows (fitter);
  for (guint column = 0; column < n_columns; column++) {
    PlugColumnPlan *plan = &plans[column];

    list_recurring_numbers (fitter->table, column);

    guint n_moves = choose_flags (fitter->table, column, plan);

    if (n_moves < MIN_MOVES || fitter->rows->len < MIN_MOVES) {
      plan->taps[0] = n_moves > 2 && !plan->has_repeats ? PLUG_TAP_UNIT * 3 / 4 : 0;
      continue;
    }
    traces[column] = trace_column (fitter, column, plan);
    choose_twin (traces, fitter->rows->len, column, plan);
    plug_trace_fit_taps (traces[column], fitter->length, plan);
    choose_hinge (traces, fitter->rows->len, column, plan);
  }
  /* A hinge has no taps, and tells others nothing that the angles before it do not. */
  for (guint column = 0; column < n_columns; column++) {
    if (plans[column].hinge.kind != PLUG_HINGE_NONE) {
      memset (plans[column].taps, 0, sizeof plans[column].taps);
      traces[column] = NULL;
    }
  }
  for (guint column = 0; column < n_columns; column++) {
    if (traces[column] != NULL)
      plug_trace_fit_references (traces, n_columns, fitter->length, column, &plans[column]);
  }
}

PlugColumnPlan *
plug_plans_fit (PlugCellTable *table)
{
  guint n_columns = table->first_cells->len;
  g_autofree PlugColumnPlan *plans = g_new0 (PlugColumnPlan, n_columns);
  g_autoptr (GPtrArray) pool = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) rows = g_ptr_array_new ();
  PlugNotation first = plug_first_notation;

  first.has_comma = table->has_comma;
  for (guint column = 0; column < n_columns; column++)
    plans[column].notation =
        plug_notation_fit (table, column, column > 0 ? &plans[column - 1].notation : &first);
  if (!is_mostly_numbers (table))
    return NULL;
  choose_predictions (&(Fitter){ table, rows, 0, pool }, plans);
  return g_steal_pointer (&plans);
}
