/* Writing a table: which columns it has, and the cells of each frame. pacer.c adds the times. */
#include "base/containers.h"
#include "base/error.h"
#include "base/wire.h"
#include "formats/csv/cells.h"
#include "formats/csv/conventions.h"
#include "formats/csv/csv.h"
#include "formats/csv/pacer.h"
#include "formats/notes.h"
#include "model/frame.h"
#include "model/origin.h"
#include "model/pose.h"
#include "rig/face.h"

#include <math.h>

/* A warning names at most this many of the values that are left out. */
#define MAX_NAMED 5

typedef struct {
  int property;      /* or PLUG_NONE for a column of zeros */
  float divisor;     /* which turns percent into a fraction */
  GPtrArray *labels; /* the cell for each value, if the column is text; or NULL */
  guint digits;      /* to which whole numbers are padded with zeros */
} ValueColumn;

typedef struct {
  int node;
  int origin;  /* the node that holds its origin, or PLUG_NONE */
  guint kinds; /* a bit for each PlugKind that is written */
} NodeColumns;

typedef struct {
  PlugWriter base;
  PlugCsvWriteOptions options;
  char delimiter;
  PlugHeader *named; /* the file's header, with left and right swapped if that was asked for */
  double *origins;   /* by offset, or NULL */
  GArray *values;    /* of ValueColumn */
  GArray *nodes;     /* of NodeColumns */
  PlugPose *pose;    /* for poses in the world */
  guint n_children;  /* nodes whose poses are written relative to a parent */
  gboolean has_count;
  guint n_columns; /* after the time and the count */
  GString *row;    /* after the time */
  PlugCsvPacer *pacer;
} CsvWriter;

static void
add_heading (CsvWriter *self, const char *name)
{
  g_string_append_c (self->row, self->delimiter);
  plug_csv_append_text (self->row, name);
  self->n_columns++;
}

static const char *
find_spelling (const PlugHeader *header, int property, const char *prefix)
{
  g_autofree char *name = plug_header_dup_property_name (header, property);
  g_autofree char *key = g_strconcat (prefix, name, NULL);

  return plug_header_get_metadata (header, key);
}

static void
add_value (CsvWriter *self, int property, const char *heading)
{
  const PlugHeader *header = self->named;
  ValueColumn column = { property, 1, NULL, 0 };

  if (property != PLUG_NONE) {
    const char *labels = find_spelling (header, property, PLUG_CSV_LABELS_PREFIX);
    const char *digits = find_spelling (header, property, PLUG_CSV_DIGITS_PREFIX);

    if (labels != NULL && header->properties[property].kind == PLUG_KIND_DISCRETE)
      column.labels = plug_csv_split_copy (labels, ',');
    if (digits != NULL)
      column.digits = (guint) MIN (g_ascii_strtoull (digits, NULL, 10), PLUG_CSV_MAX_DIGITS);
  }
  if (property != PLUG_NONE && self->options.dialect == PLUG_CSV_LIVE_LINK)
    column.divisor = plug_face_full_weight (header, property);
  g_array_append_val (self->values, column);
  add_heading (self, heading);
}

static void
add_own_values (CsvWriter *self)
{
  for (int i = 0; i < (int) self->named->n_properties; i++) {
    if (plug_kind_is_motion (self->named->properties[i].kind))
      continue;

    g_autofree char *name = plug_header_dup_property_name (self->named, i);

    add_value (
        self, i, g_str_equal (name, PLUG_CSV_TIME_HEADING) ? PLUG_CSV_TIME_HEADING "#2" : name);
  }
}

static void
add_app_values (CsvWriter *self, const PlugFaceMap *face)
{
  const PlugHeader *header = self->named;
  g_autoptr (GString) names = g_string_new (NULL);
  guint n_left_out = 0;

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    add_value (self, plug_face_map_app_value (face, i), plug_face_names[i]);
  for (int i = 0; i < (int) header->n_properties; i++) {
    if (!plug_kind_is_motion (header->properties[i].kind) &&
        plug_face_map_shape (face, i) == PLUG_NONE && ++n_left_out <= MAX_NAMED)
      g_string_append_printf (names, "%s%s", n_left_out > 1 ? ", " : "",
          plug_excerpt (header->properties[i].label, -1).text);
  }
  if (n_left_out > 0)
    plug_writer_warn (&self->base,
        "a Live Link Face take has no column for %u of the stream's values, so they are left out: "
        "%s%s",
        n_left_out, names->str, n_left_out > MAX_NAMED ? ", ..." : "");
}

static guint
own_kinds (const PlugNode *node)
{
  return (node->translation != PLUG_NONE) << PLUG_KIND_TRANSLATION |
      (node->rotation != PLUG_NONE) << PLUG_KIND_ROTATION |
      (node->scale != PLUG_NONE) << PLUG_KIND_SCALE;
}

/* With --world every node has a translation and a rotation, and a scale if any node has one. */
static guint
world_kinds (const PlugHeader *header)
{
  guint kinds = 1 << PLUG_KIND_TRANSLATION | 1 << PLUG_KIND_ROTATION;

  for (guint i = 0; i < header->n_nodes; i++) {
    const float *rest = header->nodes[i].rest.scale;

    if (header->nodes[i].scale != PLUG_NONE || rest[0] != 1 || rest[1] != 1 || rest[2] != 1)
      kinds |= 1 << PLUG_KIND_SCALE;
  }
  return kinds;
}

static void
add_node_headings (CsvWriter *self, const NodeColumns *columns)
{
  for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
    for (guint i = 0; i < plug_kind_width (kind) && (columns->kinds & 1U << kind); i++) {
      g_autofree char *name = g_strdup_printf ("%s.%c%c", self->named->nodes[columns->node].label,
          plug_csv_kind_letter (kind), PLUG_CSV_COMPONENTS[i]);

      add_heading (self, name);
    }
  }
}

static void
add_nodes (CsvWriter *self)
{
  const PlugHeader *header = self->named;
  guint in_world = self->options.world ? world_kinds (header) : 0;
  g_autofree gboolean *is_origin = g_new0 (gboolean, header->n_nodes + 1);

  for (int i = 0; i < (int) header->n_nodes; i++) {
    int origin = plug_header_find_origin_node (header, i);

    if (origin != PLUG_NONE)
      is_origin[origin] = TRUE;
    else if (!self->options.world)
      self->n_children += header->nodes[i].parent != PLUG_NONE;
  }
  for (int i = 0; i < (int) header->n_nodes; i++) {
    NodeColumns columns = { i, plug_header_find_origin_node (header, i),
      in_world | own_kinds (&header->nodes[i]) };

    if (columns.kinds != 0 && !is_origin[i]) {
      g_array_append_val (self->nodes, columns);
      add_node_headings (self, &columns);
    }
  }

  if (self->options.world)
    self->pose = plug_pose_new (self->base.header);
}

/* Whether the stream's blend shapes have the names that Live Link Face gives them. */
static gboolean
has_app_spelling (const PlugHeader *header, const PlugFaceMap *face)
{
  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++) {
    int property = plug_face_map_app_value (face, i);

    if (property != PLUG_NONE &&
        g_ascii_strcasecmp (header->properties[property].name, plug_face_names[i]) != 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_live_link_columns (CsvWriter *self, gboolean came_as_live_link, GError **error)
{
  const PlugHeader *header = self->named;
  PlugFaceMap face = plug_face_map (header);
  const char *count = came_as_live_link ? plug_header_get_metadata (header, PLUG_CSV_COUNT) : NULL;
  /* A table with timecodes keeps its own columns, unless Live Link Face's are asked for and it
   * does not have those. */
  gboolean keeps_own = came_as_live_link &&
      (self->options.dialect == PLUG_CSV_AUTO ||
          (g_strcmp0 (count, "") != 0 && has_app_spelling (header, &face)));

  if (!keeps_own || count == NULL)
    count = PLUG_CSV_USUAL_COUNT;
  if (!keeps_own && plug_header_count_non_motion (header) == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the stream has only joints, which a Live Link Face take cannot hold");

  self->has_count = *count != '\0';
  if (self->has_count)
    plug_csv_append_text (g_string_append_c (self->row, self->delimiter), count);
  if (keeps_own || face.n_found == 0)
    add_own_values (self);
  else
    add_app_values (self, &face);

  if (keeps_own)
    add_nodes (self);
  else if (header->n_nodes > 0)
    plug_writer_warn (&self->base, "a Live Link Face take holds no joints, so they are left out");
  return TRUE;
}

static gboolean
name_properties (CsvWriter *self, GError **error)
{
  if (!self->options.swap_left_right) {
    self->named = plug_header_ref (self->base.header);
    return TRUE;
  }
  self->named = plug_header_copy (self->base.header);
  if (!plug_face_swap_sides (self->named))
    plug_writer_ignore_option (&self->base, "swap-left-right", PLUG_CSV_NOTHING_TO_SWAP);
  return plug_header_seal (self->named, error);
}

static gboolean
choose_clock (CsvWriter *self, PlugClock *clock, GError **error)
{
  PlugRate given = self->options.timecode_base;
  PlugTimecodeRate rate;

  *clock = plug_clock_from_header (self->base.header);
  if (given.n == 0)
    return TRUE;
  if (!plug_timecode_rate_init (&rate, given.n, given.d))
    return plug_fail (error, PLUG_ERROR_INVALID, "--timecode-rate must be from 1 to 1000");
  if (clock->rate.drop_frame && rate.d != 1)
    plug_timecode_rate_drop_frames (&rate);
  plug_clock_set_rate (clock, rate);
  return TRUE;
}

static gboolean
begin (PlugWriter *writer, GError **error)
{
  CsvWriter *self = (CsvWriter *) writer;
  const char *source = plug_header_get_metadata (writer->header, PLUG_CSV_DIALECT);
  gboolean came_as_live_link = g_strcmp0 (source, PLUG_CSV_LIVE_LINK_NAME) == 0;
  gboolean is_live_link = self->options.dialect == PLUG_CSV_LIVE_LINK ||
      (self->options.dialect == PLUG_CSV_AUTO && came_as_live_link);
  PlugClock clock;

  if (!name_properties (self, error) || !choose_clock (self, &clock, error) ||
      (is_live_link && !add_live_link_columns (self, came_as_live_link, error)))
    return FALSE;
  if (is_live_link || writer->header->n_nodes == 0) {
    plug_writer_ignore_option (writer, "world", "the table has no poses of nodes");
    plug_writer_ignore_option (writer, "space", "the table has no poses of nodes");
  }
  if (!is_live_link) {
    plug_writer_ignore_option (writer, "timecode-base", "a plain table has no timecodes");
    plug_writer_ignore_option (writer, "timecode-rate", "a plain table has no timecodes");
    add_own_values (self);
    add_nodes (self);
  }

  g_autofree char *blank = self->has_count ? g_strdup_printf ("%c0", self->delimiter)
                                           : g_strnfill (self->n_columns, self->delimiter);

  plug_notes_warn_of_unwritten (writer);
  self->origins = plug_header_dup_origins (writer->header);
  self->pacer = plug_csv_pacer_new (writer, &clock, is_live_link, self->row->str, blank);
  if (self->options.starts_late)
    plug_csv_pacer_allow_late_start (self->pacer);
  return TRUE;
}

static gboolean
is_empty (float value)
{
  return plug_float_to_bits (value) == PLUG_CSV_EMPTY_BITS;
}

static gboolean
has_node (const PlugWriter *writer, int node)
{
  return writer->remap == NULL || writer->remap->source_nodes[node] != PLUG_NONE;
}

static gboolean
has_property (const PlugWriter *writer, int property)
{
  int owner = writer->header->properties[property].node;
  const PlugNode *node = owner != PLUG_NONE ? &writer->header->nodes[owner] : NULL;

  if (node != NULL && (property == node->active || property == node->moving_parent))
    return has_node (writer, owner);
  return writer->remap == NULL || writer->remap->source_properties[property] != PLUG_NONE;
}

static void
append_value (CsvWriter *self, const ValueColumn *column, const float *frame)
{
  g_string_append_c (self->row, self->delimiter);
  if (column->property == PLUG_NONE) {
    g_string_append_c (self->row, '0');
    return;
  }

  guint offset = self->base.header->properties[column->property].offset;
  float value = frame[offset];
  double origin = self->origins != NULL ? self->origins[offset] : 0;
  gsize start = self->row->len;

  /* An absent property is an empty cell, but not in Live Link Face, whose readers expect none. */
  if (is_empty (value) || (!self->has_count && !has_property (&self->base, column->property)))
    return;
  if (column->labels != NULL && value >= 0 && value < (float) column->labels->len)
    plug_csv_append_text (self->row, plug_csv_unguard (column->labels->pdata[(guint) value]));
  else if (column->divisor != 1)
    plug_append_float (
        self->row, (float) ((origin + plug_float_to_shortest (value)) / column->divisor));
  else
    plug_append_float_from_origin (self->row, value, origin);
  if (column->digits > 0 && column->divisor == 1)
    plug_csv_pad (self->row, start, column->digits);
}

/* The pose to write, whose translation counts from @origin. */
static PlugTransform
find_pose (const CsvWriter *self, const NodeColumns *columns, const float *frame, double origin[3])
{
  const PlugHeader *header = self->base.header;

  for (guint i = 0; i < 3 && columns->origin != PLUG_NONE; i++)
    origin[i] = header->nodes[columns->origin].rest.translation[i];
  if (self->pose == NULL || self->pose->parents[columns->node] == columns->origin)
    return plug_frame_get_local (header, frame, columns->node);

  const PlugAffine *world = &self->pose->world[columns->node];
  const double place[3] = { world->origin.x, world->origin.y, world->origin.z };
  PlugTransform pose = plug_affine_to_transform (world);

  for (guint i = 0; i < 3; i++) {
    origin[i] =
        fabs (place[i]) > PLUG_ORIGIN_NEAR_DISTANCE && isfinite (place[i]) ? round (place[i]) : 0;
    pose.translation[i] = (float) (place[i] - origin[i]);
  }
  return pose;
}

static void
append_node (CsvWriter *self, const NodeColumns *columns, const float *frame)
{
  double origin[3] = { 0 };
  PlugTransform pose = find_pose (self, columns, frame, origin);
  float *parts[] = { pose.translation, pose.rotation, pose.scale };
  gboolean mirrors = self->options.space == PLUG_SPACE_UNITY;

  origin[0] *= mirrors ? -1 : 1;
  for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
    float *values = parts[kind - PLUG_KIND_TRANSLATION];

    if (!(columns->kinds & 1U << kind))
      continue;
    if (mirrors && !is_empty (values[0]))
      plug_mirror_x (kind, values);
    for (guint i = 0; i < plug_kind_width (kind); i++) {
      g_string_append_c (self->row, self->delimiter);
      if (has_node (&self->base, columns->node) && !is_empty (values[i]))
        plug_append_float_from_origin (
            self->row, values[i], kind == PLUG_KIND_TRANSLATION ? origin[i] : 0);
    }
  }
}

static gboolean
write_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  CsvWriter *self = (CsvWriter *) writer;

  if (values == NULL)
    return plug_csv_pacer_add (self->pacer, time, duration, NULL, error);

  g_string_truncate (self->row, 0);
  if (self->has_count)
    plug_append_fixed (g_string_append_c (self->row, self->delimiter), self->n_columns, 0);
  for (guint i = 0; i < self->values->len; i++)
    append_value (self, &g_array_index (self->values, ValueColumn, i), values);
  if (self->pose != NULL)
    plug_pose_update (self->pose, values);
  for (guint i = 0; i < self->nodes->len; i++)
    append_node (self, &g_array_index (self->nodes, NodeColumns, i), values);
  return plug_csv_pacer_add (self->pacer, time, duration, self->row->str, error);
}

static gboolean
finish (PlugWriter *writer, GError **error)
{
  CsvWriter *self = (CsvWriter *) writer;

  if (self->n_children > 0)
    plug_writer_warn (writer,
        "a table has no hierarchy, so the parents and rest poses of %u nodes are left out; --world "
        "gives poses that need neither, and JSON keeps both",
        self->n_children);
  return self->pacer == NULL || plug_csv_pacer_finish (self->pacer, error);
}

static void
clear_value_column (gpointer column)
{
  g_clear_pointer (&((ValueColumn *) column)->labels, g_ptr_array_unref);
}

static void
clear (PlugWriter *writer)
{
  CsvWriter *self = (CsvWriter *) writer;

  g_clear_pointer (&self->pacer, plug_csv_pacer_free);
  g_clear_pointer (&self->named, plug_header_unref);
  g_clear_pointer (&self->pose, plug_pose_free);
  g_array_unref (self->values);
  g_array_unref (self->nodes);
  g_string_free (self->row, TRUE);
  g_free (self->origins);
}

PlugWriter *
plug_csv_writer_new (const PlugCsvWriteOptions *options)
{
  static const PlugWriterClass klass = {
    .size = sizeof (CsvWriter),
    .begin = begin,
    .write_frame = write_frame,
    .finish = finish,
    .clear = clear,
  };
  CsvWriter *self = plug_writer_new (&klass);

  self->options = *options;
  self->delimiter = PLUG_CSV_DELIMITER_CHARACTERS[options->delimiter];
  self->values = plug_array_new (sizeof (ValueColumn), clear_value_column);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (NodeColumns));
  self->row = g_string_new (NULL);
  return &self->base;
}
