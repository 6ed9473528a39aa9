/* Fitting a table's numbers into float32. A column far from 0 gets an origin (see model/origin.h).
 * What is still rounded off is added to the header's bound, or is an error if it is too much. */
#include "base/containers.h"
#include "base/error.h"
#include "formats/csv/table.h"
#include "model/origin.h"
#include "rig/face.h"

#include <float.h>

/* A column that is far from 0 also gets an origin if it would be rounded by more than this
 * proportion of its range. */
#define FINE_PROPORTION 2.5e-4

/* A column that is still rounded by more than this is refused, unless the user accepts more. */
#define MAX_ERROR 0.001

/* What rounding can add to the codecs' error, for a node beyond PLUG_ORIGIN_NEAR_DISTANCE. */
#define FAR_ROUNDING 1e-4

/* Ten to this power is exact in a double. */
#define MAX_PLACES 22
#define EXACT_WHOLE_RANGE (1 << FLT_MANT_DIG)
/* A larger number is a code such as "no value", whose exact digits do not matter. */
#define SENTINEL_RANGE 1e19

typedef struct {
  double error;
  double value; /* the one that has that error */
} Worst;

/* Measures how much float32 rounds a column, with and without an origin. */
typedef struct {
  PlugCsvColumn *column;
  int property;
  double origin;  /* the one to try, or 0 */
  double allowed; /* an error up to this is not worth an origin */
  Worst plain;
  Worst shifted;
} Trial;

static double
middle (const PlugCsvColumn *column)
{
  return column->lowest / 2 + column->highest / 2;
}

static double
reach (const PlugCsvColumn *column, double origin)
{
  return MAX (fabs (column->lowest - origin), fabs (column->highest - origin));
}

/* A round number near the middle. Whole numbers must stay whole, since codecs keep those exactly.
 */
static double
round_middle (const PlugCsvColumn *column)
{
  double range = column->highest - column->lowest;

  if (range == 0)
    return column->lowest;
  if (!column->has_fractions || range >= 1)
    return round (middle (column));

  double scale = pow (10, MIN (-floor (log10 (range)), MAX_PLACES));

  return round (middle (column) * scale) / scale;
}

/* FALSE if the column is sure to fit as it is. */
static gboolean
plan_trial (const PlugProperty *property, Trial *trial)
{
  const PlugCsvColumn *column = trial->column;
  double range = column->highest - column->lowest;
  double size = reach (column, 0);
  gboolean is_far = fabs (middle (column)) >= range * PLUG_ORIGIN_FAR_RATIO;

  if (property->kind == PLUG_KIND_TRANSLATION) {
    /* A rest pose is float32, so its origin has to be exact in that. */
    if (fabs (middle (column)) > MAX (PLUG_ORIGIN_NEAR_DISTANCE, range))
      trial->origin = (float) round (middle (column));
    trial->allowed = -1;
    return size > PLUG_ORIGIN_NEAR_DISTANCE;
  }
  if (!column->has_fractions && size <= EXACT_WHOLE_RANGE)
    return FALSE;

  trial->allowed = !is_far ? PLUG_ORIGIN_COARSE_ERROR
      : range > 0          ? MIN (PLUG_ORIGIN_FINE_ERROR, range * FINE_PROPORTION)
                           : PLUG_ORIGIN_FINE_ERROR;
  /* Blend shapes get no origin, since network senders would not add it back. */
  if (property->kind == PLUG_KIND_SCALAR && size * FLT_EPSILON > trial->allowed &&
      plug_face_find (property->name) < 0)
    trial->origin = round_middle (column);
  return trial->origin != 0 || size * FLT_EPSILON > PLUG_NEGLIGIBLE_ROUNDING;
}

static void
try_value (Worst *worst, double value, double origin)
{
  double error = plug_float_rounding (value, origin);

  if (error > worst->error &&
      !(fabs (value) > SENTINEL_RANGE && plug_float_from_origin (value, origin) == value - origin))
    *worst = (Worst){ error, value };
}

static void
run_trials (PlugCsvTable *table, GArray *trials)
{
  for (guint64 row = 0; row < plug_spool_length (table->cells) && trials->len > 0; row++) {
    const double *cells = plug_spool_read (table->cells, row);

    PLUG_FOR_ELEMENTS (Trial, trial, trials) {
      double value = cells[trial->column - table->columns];

      if (!isfinite (value))
        continue;
      try_value (&trial->plain, value, 0);
      if (trial->origin != 0)
        try_value (&trial->shifted, value, trial->origin);
    }
  }
}

static GArray *
list_trials (PlugCsvTable *table, const PlugHeader *header)
{
  GArray *trials = g_array_new (FALSE, FALSE, sizeof (Trial));
  g_autofree int *properties = g_new0 (int, header->n_values);

  for (guint i = 0; i < header->n_properties; i++) {
    for (guint j = 0; j < plug_kind_width (header->properties[i].kind); j++)
      properties[header->properties[i].offset + j] = (int) i;
  }
  for (guint i = 0; i < table->n_columns; i++) {
    Trial trial = { .column = &table->columns[i] };

    if (trial.column->kind != PLUG_COLUMN_NUMBERS)
      continue;
    trial.property = properties[trial.column->target];
    if (plan_trial (&header->properties[trial.property], &trial))
      g_array_append_val (trials, trial);
  }
  return trials;
}

static gboolean
refuse_column (const PlugCsvColumn *column, Worst worst, const char *option, GError **error)
{
  g_autoptr (GString) numbers = g_string_new ("from ");

  plug_append_double (numbers, column->lowest);
  g_string_append (numbers, " to ");
  plug_append_double (numbers, column->highest);
  g_string_append (numbers, ", too wide a range for its digits: ");
  plug_append_double (numbers, worst.value);
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
      "the column %s runs %s would come back %s off; to accept that, convert it with a larger %s, "
      "or leave the column out with --skip-columns",
      plug_excerpt (column->name, -1).text, numbers->str,
      plug_number_text ("%.2g", worst.error).text, option);
}

static void
set_node_origin (PlugHeader *header, int node, guint axis, double origin)
{
  if (header->nodes[node].parent == PLUG_NONE) {
    g_autofree char *name = g_strconcat (header->nodes[node].name, PLUG_ORIGIN_NODE_SUFFIX, NULL);
    int root = plug_header_add_node (header, name, PLUG_NONE, NULL);

    header->nodes[node].parent = root;
  }
  header->nodes[header->nodes[node].parent].rest.translation[axis] = (float) origin;
}

PlugHeader *
plug_csv_table_find_origins (PlugCsvTable *table, const PlugHeader *header, GError **error)
{
  g_autoptr (GArray) trials = list_trials (table, header);
  g_autoptr (PlugHeader) copy = plug_header_copy (header);
  g_autofree double *squared_distances = g_new0 (double, header->n_nodes + 1);

  run_trials (table, trials);
  PLUG_FOR_ELEMENTS (const Trial, trial, trials) {
    const PlugProperty *property = &header->properties[trial->property];
    PlugCsvColumn *column = trial->column;
    gboolean is_position = property->kind == PLUG_KIND_TRANSLATION;
    gboolean helps = trial->origin != 0 && trial->plain.error > trial->allowed &&
        (is_position || trial->shifted.error < trial->plain.error);
    Worst worst = helps ? trial->shifted : trial->plain;
    PlugBound accepted = table->options->accepted;

    if (worst.error > MAX (MAX_ERROR, is_position ? accepted.distance : accepted.tolerance)) {
      refuse_column (column, worst, is_position ? "--distance-tolerance" : "--tolerance", error);
      return NULL;
    }
    column->origin = helps ? trial->origin : 0;
    if (helps && is_position)
      set_node_origin (
          copy, property->node, (guint) column->target - property->offset, column->origin);
    else if (helps)
      plug_header_set_origin (copy, property->label, column->origin);

    double spacing = reach (column, column->origin) * FLT_EPSILON;

    if (is_position && spacing > PLUG_ORIGIN_NEAR_DISTANCE * FLT_EPSILON)
      squared_distances[property->node] += pow (MAX (worst.error, MIN (spacing, FAR_ROUNDING)), 2);
    else if (!is_position && worst.error > PLUG_NEGLIGIBLE_ROUNDING)
      plug_header_allow_rounding (copy, (PlugBound){ .tolerance = worst.error });
  }
  for (guint i = 0; i < header->n_nodes; i++)
    plug_header_allow_rounding (copy, (PlugBound){ .distance = sqrt (squared_distances[i]) });
  return g_steal_pointer (&copy);
}
