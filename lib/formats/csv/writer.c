#include "base/error.h"
#include "base/wire.h"
#include "formats/clock.h"
#include "formats/csv/cells.h"
#include "formats/csv/conventions.h"
#include "formats/csv/csv.h"
#include "model/frame.h"
#include "model/pose.h"

#define TIME_HEADING "time"
#define TIME_DECIMALS 9

/* The columns of one node. */
typedef struct {
  int node;
  guint kinds; /* a bit for each PlugKind that is written */
} NodeColumns;

typedef struct {
  PlugWriter base;
  PlugCsvWriteOptions options;
  PlugClock clock;
  gboolean has_source_clock;
  gboolean has_count;
  GArray *properties; /* of int: those with one value, or PLUG_NONE for a column of zeros */
  GArray *nodes;      /* of NodeColumns */
  PlugPose *pose;     /* for poses in the world */
  guint n_columns;    /* after the time and the count */
} CsvWriter;

static void
add_heading (CsvWriter *self, const char *name)
{
  g_string_append_c (self->base.out, ',');
  plug_csv_append_text (self->base.out, name);
  self->n_columns++;
}

static const char *
maybe_swap (const CsvWriter *self, const char *name)
{
  return self->options.swap_left_right ? plug_csv_swap_left_right (name) : name;
}

static void
list_own_values (CsvWriter *self)
{
  const PlugHeader *header = self->base.header;

  for (int i = 0; i < (int) header->n_properties; i++) {
    if (!plug_kind_is_motion (header->properties[i].kind))
      g_array_append_val (self->properties, i);
  }
}

static void
name_own_values (CsvWriter *self)
{
  for (guint i = 0; i < self->properties->len; i++) {
    g_autofree char *name =
        plug_header_dup_property_name (self->base.header, g_array_index (self->properties, int, i));

    add_heading (
        self, g_str_equal (name, TIME_HEADING) ? TIME_HEADING "#2" : maybe_swap (self, name));
  }
}

/* Puts the app's own columns in place of the stream's, unless it has none of them. */
static gboolean
list_face_values (CsvWriter *self)
{
  const PlugHeader *header = self->base.header;
  int sources[PLUG_FACE_N_VALUES];
  guint n_found = 0;

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    sources[i] = PLUG_NONE;
  for (guint i = 0; i < self->properties->len; i++) {
    int property = g_array_index (self->properties, int, i);
    int place = plug_face_find (maybe_swap (self, header->properties[property].name));

    if (place >= 0 && sources[place] == PLUG_NONE) {
      sources[place] = property;
      n_found++;
    }
  }
  if (n_found == 0)
    return FALSE;
  if (n_found < self->properties->len)
    plug_writer_warn (&self->base,
        "a Live Link Face take has no column for %u of the stream's values, so they are left out",
        self->properties->len - n_found);
  g_array_set_size (self->properties, 0);
  g_array_append_vals (self->properties, sources, PLUG_FACE_N_VALUES);
  return TRUE;
}

static guint
own_kinds (const PlugNode *node)
{
  return (node->translation != PLUG_NONE) << PLUG_KIND_TRANSLATION |
      (node->rotation != PLUG_NONE) << PLUG_KIND_ROTATION |
      (node->scale != PLUG_NONE) << PLUG_KIND_SCALE;
}

/* In the world every node has a place and a direction, and a scale if any node has one. */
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
list_nodes (CsvWriter *self)
{
  const PlugHeader *header = self->base.header;
  guint in_world = self->options.world ? world_kinds (header) : 0;

  for (guint i = 0; i < header->n_nodes; i++) {
    NodeColumns columns = { (int) i, in_world | own_kinds (&header->nodes[i]) };

    if (columns.kinds != 0)
      g_array_append_val (self->nodes, columns);
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
      for (guint j = 0; j < plug_kind_width (kind) && (columns.kinds & 1U << kind); j++) {
        g_autofree char *name = g_strdup_printf (
            "%s.%c%c", header->nodes[i].label, plug_csv_kind_letter (kind), PLUG_CSV_COMPONENTS[j]);

        add_heading (self, name);
      }
    }
  }
  if (self->options.world)
    self->pose = plug_pose_new (self->base.header);
}

static gboolean
begin_live_link (CsvWriter *self, gboolean came_as_such, GError **error)
{
  const PlugHeader *header = self->base.header;
  const char *count = came_as_such ? plug_header_get_metadata (header, PLUG_CSV_COUNT) : NULL;
  gboolean keeps_own = came_as_such && (count == NULL || *count != '\0');

  /* A table with timecodes is not quite a take, unless it is asked to be one. */
  if (came_as_such && self->options.dialect == PLUG_CSV_AUTO)
    keeps_own = TRUE;
  if (!keeps_own || count == NULL)
    count = PLUG_CSV_USUAL_COUNT;
  if (!keeps_own && self->properties->len == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the stream has only joints, which a Live Link Face take cannot hold");

  self->options.dialect = PLUG_CSV_LIVE_LINK;
  self->has_count = *count != '\0';
  g_string_append (self->base.out, self->has_count ? "Timecode," : "Timecode");
  plug_csv_append_text (self->base.out, count);
  if (keeps_own || !list_face_values (self)) {
    name_own_values (self);
  } else {
    for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
      add_heading (self, plug_face_names[i]);
  }

  if (keeps_own)
    list_nodes (self);
  else if (header->n_nodes > 0)
    plug_writer_warn (&self->base, "a Live Link Face take holds no joints, so they are left out");
  return TRUE;
}

static gboolean
begin (PlugWriter *writer, GError **error)
{
  CsvWriter *self = (CsvWriter *) writer;
  const char *source = plug_header_get_metadata (writer->header, PLUG_CSV_DIALECT);
  gboolean came_as_live_link = g_strcmp0 (source, PLUG_CSV_LIVE_LINK_NAME) == 0;
  PlugCsvDialect dialect = self->options.dialect;

  self->clock = plug_clock_from_header (writer->header);
  if (self->options.timecode_base > 0)
    self->clock.base = self->options.timecode_base;
  list_own_values (self);

  if (dialect == PLUG_CSV_LIVE_LINK || (dialect == PLUG_CSV_AUTO && came_as_live_link)) {
    self->has_source_clock = plug_header_get_metadata (writer->header, PLUG_CLOCK_TIMECODE) != NULL;
    if (!begin_live_link (self, came_as_live_link, error))
      return FALSE;
  } else {
    self->has_source_clock = self->clock.origin != 0;
    g_string_append (writer->out, TIME_HEADING);
    name_own_values (self);
    list_nodes (self);
  }
  g_string_append_c (writer->out, '\n');
  return TRUE;
}

/* A NULL @values gives empty cells. */
static void
append_cells (GString *out, const float *values, guint n_values)
{
  for (guint i = 0; i < n_values; i++) {
    g_string_append_c (out, ',');
    if (values != NULL && plug_float_to_bits (values[i]) != PLUG_CSV_EMPTY_BITS)
      plug_append_float (out, values[i]);
  }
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
append_node (CsvWriter *self, const NodeColumns *columns, const float *frame)
{
  gboolean is_local = self->pose == NULL || self->pose->parents[columns->node] == PLUG_NONE;
  PlugTransform pose = is_local ? plug_frame_get_local (self->base.header, frame, columns->node)
                                : plug_affine_to_transform (&self->pose->world[columns->node]);
  float *parts[] = { pose.translation, pose.rotation, pose.scale };

  for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
    float *values = parts[kind - PLUG_KIND_TRANSLATION];
    gboolean is_empty = plug_float_to_bits (values[0]) == PLUG_CSV_EMPTY_BITS;

    if (!(columns->kinds & 1U << kind))
      continue;
    if (self->options.space == PLUG_SPACE_UNITY && !is_empty)
      plug_mirror_x (kind, values);
    append_cells (self->base.out, has_node (&self->base, columns->node) ? values : NULL,
        plug_kind_width (kind));
  }
}

static void
append_frame (CsvWriter *self, const float *frame)
{
  static const float zero = 0;
  const PlugWriter *writer = &self->base;

  for (guint i = 0; i < self->properties->len; i++) {
    int property = g_array_index (self->properties, int, i);
    const float *value =
        property == PLUG_NONE ? &zero : frame + writer->header->properties[property].offset;

    /* The app never leaves a cell empty, so its readers do not expect it. */
    append_cells (writer->out,
        self->has_count || property == PLUG_NONE || has_property (writer, property) ? value : NULL,
        1);
  }
  if (self->pose != NULL)
    plug_pose_update (self->pose, frame);
  for (guint i = 0; i < self->nodes->len; i++)
    append_node (self, &g_array_index (self->nodes, NodeColumns, i), frame);
}

static gboolean
write_frame (
    PlugWriter *writer, guint64 time, guint64 duration, const float *values, GError **error)
{
  CsvWriter *self = (CsvWriter *) writer;
  gint64 reading = (gint64) MIN (time, PLUG_CLOCK_MAX / 2);

  if (self->has_source_clock)
    reading += CLAMP (writer->trimmed, -PLUG_CLOCK_MAX / 2, PLUG_CLOCK_MAX / 2);
  if (self->options.dialect == PLUG_CSV_LIVE_LINK)
    plug_clock_append_timecode (&self->clock, reading, writer->out);
  else
    plug_append_fixed (writer->out, self->clock.origin + reading, TIME_DECIMALS);

  if (self->has_count)
    g_string_append_printf (writer->out, ",%u", values != NULL ? self->n_columns : 0);
  if (values != NULL)
    append_frame (self, values);
  else if (!self->has_count)
    append_cells (writer->out, NULL, self->n_columns);
  g_string_append_c (writer->out, '\n');
  return TRUE;
}

static void
clear (PlugWriter *writer)
{
  CsvWriter *self = (CsvWriter *) writer;

  g_array_unref (self->properties);
  g_array_unref (self->nodes);
  g_clear_pointer (&self->pose, plug_pose_free);
}

PlugWriter *
plug_csv_writer_new (const PlugCsvWriteOptions *options)
{
  static const PlugWriterClass klass = {
    .size = sizeof (CsvWriter),
    .begin = begin,
    .write_frame = write_frame,
    .clear = clear,
  };
  CsvWriter *self = plug_writer_new (&klass);

  self->options = *options;
  self->properties = g_array_new (FALSE, FALSE, sizeof (int));
  self->nodes = g_array_new (FALSE, FALSE, sizeof (NodeColumns));
  return &self->base;
}
