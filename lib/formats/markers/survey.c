/* The first pass over a marker table: finding its nodes and scalars, and checking its rows. */
#include "formats/markers/stream.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/bvh/euler.h"
#include "formats/length-unit.h"

#include <math.h>
#include <string.h>

/* In metres. It is below 0 because a floor is never quite level. */
#define UNDERGROUND (-0.1)
/* A row with fewer markers than this says little about the performer's shape. */
#define MIN_SHAPE_MARKERS 10

static gboolean
has_all_columns (const int *columns, guint n)
{
  for (guint i = 0; i < n; i++) {
    if (columns[i] < 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_column (const int *columns, guint n, guint column)
{
  for (guint i = 0; columns[0] >= 0 && i < n; i++) {
    if (columns[i] == (int) column)
      return TRUE;
  }
  return FALSE;
}

/* Columns that do not make up a whole position or rotation become scalars. */
static void
add_object (PlugMarkerStream *self, guint from, guint to)
{
  const PlugMarkerTable *table = self->table;
  PlugMarkerNode node = { plug_marker_table_column (table, from), { -1, -1, -1 },
    { -1, -1, -1, -1 }, .pose = PLUG_TRANSFORM_IDENTITY };

  for (guint i = from; i < to; i++) {
    const PlugMarkerColumn *column = plug_marker_table_column (table, i);
    guint axis = column->axis == 'w' ? 3 : (guint) (column->axis - 'x');

    if (column->role == PLUG_MARKER_POSITION && node.position[axis] < 0) {
      node.position[axis] = (int) i;
      node.metres = plug_length_unit_size (column->unit);
    } else if (column->role == PLUG_MARKER_ROTATION && node.rotation[axis] < 0) {
      node.rotation[axis] = (int) i;
    }
  }
  if (!has_all_columns (node.position, 3))
    node.position[0] = -1;
  if (table->euler[0] != '\0')
    node.rotation[3] = -1;
  if (!has_all_columns (node.rotation, table->euler[0] != '\0' ? 3 : 4))
    node.rotation[0] = -1;

  gboolean is_node = node.position[0] >= 0 || node.rotation[0] >= 0;

  for (guint i = from; i < to; i++) {
    PlugMarkerScalar scalar = { i, is_node ? (int) self->nodes->len : PLUG_NONE };

    if (plug_marker_table_column (table, i)->role >= PLUG_MARKER_VALUE &&
        !has_column (node.position, 3, i) && !has_column (node.rotation, 4, i))
      g_array_append_val (self->scalars, scalar);
  }
  if (is_node)
    g_array_append_val (self->nodes, node);
}

static void
find_objects (PlugMarkerStream *self)
{
  guint n_columns = self->table->columns->len;

  for (guint from = 2, to = 3; from < n_columns; to++) {
    if (to == n_columns || plug_marker_table_column (self->table, to)->begins_object) {
      add_object (self, from, to);
      from = to;
    }
  }
}

gboolean
plug_marker_stream_parse_row (PlugMarkerStream *self, guint record, GError **error)
{
  const PlugCsvRecord *row = &g_array_index (self->file->records, PlugCsvRecord, record);
  PlugReader *reader = self->file->reader;
  guint n_columns = self->table->columns->len;

  reader->line = row->line;
  if (!plug_marker_split (
          g_string_assign (self->text, row->text)->str, self->file->delimiter, self->cells))
    return plug_reader_fail (
        reader, error, PLUG_ERROR_LIMIT, "the row has more values than the limit of 1,000,000");

  for (guint i = 0; i < MAX (self->cells->len, n_columns); i++) {
    const char *cell = plug_csv_cell (self->cells, i);
    PlugMarkerRole role =
        i < n_columns ? plug_marker_table_column (self->table, i)->role : PLUG_MARKER_UNUSED;
    double value = NAN;
    char mark;
    PlugCellKind kind = plug_csv_parse_cell (cell, &value, &mark);

    if (role == PLUG_MARKER_UNUSED && kind != PLUG_CELL_EMPTY)
      return plug_reader_fail (reader, error, PLUG_ERROR_INVALID,
          "%s in column %u is under no heading", plug_excerpt (cell, -1).text, i + 1);
    if (i < 2 ? kind != PLUG_CELL_NUMBER || !isfinite (value)
              : kind == PLUG_CELL_TEXT && role != PLUG_MARKER_PASSED_OVER)
      return plug_reader_fail (reader, error, PLUG_ERROR_INVALID, "%s in column %u is not a number",
          plug_excerpt (cell, -1).text, i + 1);
    if (i < n_columns) {
      self->numbers[i] = kind == PLUG_CELL_NUMBER ? value : NAN;
      self->is_empty[i] = kind != PLUG_CELL_NUMBER;
    }
  }
  return TRUE;
}

/* Raises @rounding to the error of the conversion. */
static float
to_float (double value, double *rounding)
{
  if (isfinite (value))
    *rounding = MAX (fabs ((float) value - value), *rounding);
  return (float) value;
}

gboolean
plug_marker_stream_read_pose (
    PlugMarkerStream *self, const PlugMarkerNode *node, PlugTransform *pose)
{
  const char *euler = self->table->euler;
  double sum = 0;

  *pose = (PlugTransform) PLUG_TRANSFORM_IDENTITY;
  for (guint i = 0; node->position[0] >= 0 && i < 3; i++) {
    pose->translation[i] =
        to_float (self->numbers[node->position[i]] * node->metres, &self->rounding.distance);
    sum += pose->translation[i];
  }
  if (node->rotation[0] < 0)
    return isfinite (sum);

  double parts[4] = { 0 };

  for (guint i = 0; i < (*euler != '\0' ? 3 : 4); i++) {
    parts[i] = self->numbers[node->rotation[*euler != '\0' ? (guint) (euler[i] - 'x') : i]];
    sum += parts[i];
  }
  if (!isfinite (sum))
    return FALSE;

  PlugQuat quaternion = { parts[0], parts[1], parts[2], parts[3] };

  if (*euler != '\0')
    plug_euler_to_rotation (euler, parts, pose->rotation);
  else
    plug_quat_store (plug_quat_normalize (quaternion), pose->rotation);
  /* A body that is not tracked may be written as zeros. */
  return *euler != '\0' || plug_quat_dot (quaternion, quaternion) > 0;
}

static void
survey_row (PlugMarkerStream *self, PlugMarkerShape *shape)
{
  double low[2] = { INFINITY, INFINITY };
  double high[2] = { -INFINITY, -INFINITY };
  guint n_seen = 0;

  for (guint i = 0; i < self->scalars->len; i++) {
    double value = self->numbers[g_array_index (self->scalars, PlugMarkerScalar, i).column];

    to_float (value, &self->rounding.tolerance);
    plug_raise_rounding (&self->rounding.tolerance, value);
  }
  PLUG_FOR_ELEMENTS (PlugMarkerNode, node, self->nodes) {
    PlugTransform pose;

    if (!plug_marker_stream_read_pose (self, node, &pose)) {
      node->is_ever_hidden = TRUE;
      continue;
    }
    if (!node->has_been_seen)
      node->pose = pose;
    node->has_been_seen = TRUE;
    if (node->position[0] < 0 || node->first->parent != NULL)
      continue;
    n_seen++;
    for (guint axis = 0; axis < 2; axis++) {
      shape->n_underground[axis] += pose.translation[axis + 1] < UNDERGROUND;
      low[axis] = MIN (pose.translation[axis + 1], low[axis]);
      high[axis] = MAX (pose.translation[axis + 1], high[axis]);
    }
  }
  shape->n_positions += n_seen;
  shape->n_shape_rows += n_seen >= MIN_SHAPE_MARKERS;
  for (guint axis = 0; n_seen >= MIN_SHAPE_MARKERS && axis < 2; axis++)
    shape->extents[axis] += high[axis] - low[axis];
}

gboolean
plug_marker_stream_is_gap (const PlugMarkerStream *self)
{
  return memchr (self->is_empty + 2, FALSE, self->table->columns->len - 2) == NULL;
}

static gboolean
survey (PlugMarkerStream *self, PlugMarkerShape *shape, GError **error)
{
  const PlugMarkerTable *table = self->table;
  PlugMarkerFile *file = self->file;
  /* Some writers leave off the empty cells at the end of a row. If this one does not, a short last
   * row has been cut. */
  gboolean rows_are_full = TRUE;

  for (guint record = table->first_row; record < table->end_row; record++) {
    if (plug_csv_is_blank (g_array_index (file->records, PlugCsvRecord, record).text))
      continue;

    g_autoptr (GError) fault = NULL;

    plug_marker_stream_parse_row (self, record, &fault);

    gboolean is_short = self->cells->len < table->columns->len;

    if (is_short && rows_are_full && record + 1 == file->records->len && self->rows->len > 0) {
      plug_reader_warn (file->reader, "line %" G_GUINT64_FORMAT " is cut short, and is left out",
          file->reader->line);
      file->reader->is_cut = TRUE;
      break;
    }
    if (!plug_pass_error (error, &fault))
      return FALSE;
    /* With spaces between cells, nothing shows which markers a short row lacks. */
    if (is_short && file->delimiter == ' ')
      return plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
          "the row has %u values, and not %u", self->cells->len, table->columns->len);

    PlugMarkerRow row = { record, self->numbers[0], self->numbers[1], self->numbers[1], 0 };

    rows_are_full &= !is_short;
    g_array_append_val (self->rows, row);
    if (!plug_marker_stream_is_gap (self))
      survey_row (self, shape);
  }
  if (table->n_declared > 0 && table->n_declared != self->rows->len)
    plug_reader_warn (file->reader, "the headings say that there are %.0f frames, but there are %u",
        table->n_declared, self->rows->len);
  return plug_marker_time_rows (file, table, self->rows, error);
}

PlugMarkerStream *
plug_marker_stream_new (
    PlugMarkerFile *file, const PlugMarkerTable *table, PlugMarkerShape *shape, GError **error)
{
  PlugMarkerStream *self = g_new0 (PlugMarkerStream, 1);

  self->file = file;
  self->table = table;
  self->nodes = g_array_new (FALSE, FALSE, sizeof (PlugMarkerNode));
  self->scalars = g_array_new (FALSE, FALSE, sizeof (PlugMarkerScalar));
  self->rows = g_array_new (FALSE, FALSE, sizeof (PlugMarkerRow));
  self->text = g_string_new (NULL);
  self->cells = g_ptr_array_new ();
  self->numbers = g_new0 (double, table->columns->len);
  self->is_empty = g_malloc0 (table->columns->len);
  find_objects (self);
  if (!survey (self, shape, error))
    g_clear_pointer (&self, plug_marker_stream_free);
  return self;
}

void
plug_marker_stream_free (PlugMarkerStream *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->scalars);
  g_array_unref (self->rows);
  g_string_free (self->text, TRUE);
  g_ptr_array_unref (self->cells);
  g_clear_pointer (&self->header, plug_header_unref);
  g_free (self->numbers);
  g_free (self->is_empty);
  g_free (self->frame);
  g_free (self);
}
