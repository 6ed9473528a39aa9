#include "restore/markers.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/csv/conventions.h"
#include "formats/number.h"
#include "input/reader.h"
#include "model/timecode.h"
#include "model/up-axis.h"
#include "restore/frames.h"

#include <math.h>

/* Past this, a gap is frames that are missing. It reads back the same. */
#define MAX_BLANK_ROWS 1000000
/* In nanoseconds. A take keeps each time within half of this. */
#define MAX_JITTER 10000
/* In seconds: the reader's own limit. */
#define MAX_ORIGIN 4e9
/* In metres, as a float32 is printed in another unit and a quaternion is normalised again. */
#define ROUNDING 1e-6

typedef struct {
  const PlugProperty *property;
  guint part;         /* of a translation or rotation */
  char *object;       /* the marker, body or device */
  char *label;        /* of a scalar */
  guint object_place; /* from 1. Neighbours may have the same name. */
} Column;

typedef struct {
  const CliMarkerDialect *dialect;
  const PlugHeader *header;
  const char *section; /* NULL if it is the only one */
  const char *name;    /* of the file */
  GArray *columns;
  double rate;
  gint64 origin;       /* the table's clock at the start of the take */
  gint64 n_sub_frames; /* in a frame of the slowest section */
  guint64 first_time;  /* or PLUG_NO_TIME */
  gboolean is_uneven;
  GString *rows;
  guint n_rows;
  guint n_blank_rows;
  gint64 frame; /* of the next row, counting from 0 on the table's clock */
} Table;

struct _CliMarkerDialect {
  const char *description;
  char delimiter;
  double unit; /* in metres */
  const char *notes_key;
  int first_frame;
  gboolean has_seconds; /* in the second column, which otherwise counts sub-frames */
  void (*append_headings) (GString *text, const Table *table);
};

static void
column_clear (gpointer data)
{
  g_free (((Column *) data)->object);
  g_free (((Column *) data)->label);
}

static const PlugNode *
get_node (const Table *table, const Column *column)
{
  return column->property->node != PLUG_NONE ? &table->header->nodes[column->property->node] : NULL;
}

static gboolean
begins_object (const Table *table, const Column *column)
{
  return column == (const Column *) table->columns->data ||
      column[-1].object_place != column->object_place;
}

/* A scalar that is not a node's is named OBJECT.LABEL. */
static void
add_columns (Table *table, int index)
{
  const PlugProperty *property = index != PLUG_NONE ? &table->header->properties[index] : NULL;

  for (guint i = 0; property != NULL && i < plug_kind_width (property->kind); i++) {
    GArray *columns = table->columns;
    const Column *last =
        columns->len > 0 ? &g_array_index (columns, Column, columns->len - 1) : NULL;
    Column column = { .property = property, .part = i, .object_place = 1 };
    const PlugNode *node = get_node (table, &column);
    const char *dot = node == NULL ? strrchr (property->name, '.') : NULL;

    column.object = node != NULL
        ? g_strdup (node->name)
        : g_strndup (property->name, dot != NULL ? dot - property->name : 0);
    column.label = g_strdup (dot != NULL ? dot + 1 : property->name);
    if (last != NULL)
      column.object_place = last->object_place +
          (last->property->node != property->node || !g_str_equal (last->object, column.object));
    g_array_append_val (columns, column);
  }
}

/* Returns the index of the first scalar from @next on that is not of @node. */
static guint
add_scalars (Table *table, const GArray *scalars, guint next, int node)
{
  for (; next < scalars->len; next++) {
    int index = g_array_index (scalars, int, next);

    if (table->header->properties[index].node != node)
      break;
    add_columns (table, index);
  }
  return next;
}

static int
compare_by_node (gconstpointer a, gconstpointer b, gpointer properties)
{
  return ((const PlugProperty *) properties)[*(const int *) a].node -
      ((const PlugProperty *) properties)[*(const int *) b].node;
}

/* In the order in which the programs write them: Vicon's angles come ahead of a position, and
 * Motive's errors after it. */
static void
list_columns (Table *table)
{
  const PlugHeader *header = table->header;
  g_autoptr (GArray) scalars = g_array_new (FALSE, FALSE, sizeof (int));

  for (int i = 0; i < (int) header->n_properties; i++) {
    if (header->properties[i].kind == PLUG_KIND_SCALAR)
      g_array_append_val (scalars, i);
  }
  g_array_sort_with_data (scalars, compare_by_node, header->properties);

  guint next = add_scalars (table, scalars, 0, PLUG_NONE);

  for (int i = 0; i < (int) header->n_nodes; i++) {
    if (!table->dialect->has_seconds)
      next = add_scalars (table, scalars, next, i);
    add_columns (table, header->nodes[i].rotation);
    add_columns (table, header->nodes[i].translation);
    next = add_scalars (table, scalars, next, i);
  }
}

/* Unlike an export, it puts no apostrophe ahead of a name: this is the name that the file had. */
static void
append_cell (GString *text, const Table *table, const char *cell)
{
  g_autoptr (GString) quoted = g_string_new (cell);

  g_string_append_c (text, table->dialect->delimiter);
  if (g_string_replace (quoted, "\"", "\"\"", 0) > 0 || strpbrk (cell, ",\t") != NULL)
    g_string_append_c (g_string_prepend_c (quoted, '"'), '"');
  g_string_append (text, quoted->str);
}

static void
append_heading (GString *text, const Table *table, const char *start,
    char *(*dup_cell) (const Table *table, const Column *column))
{
  g_string_append (text, start);
  PLUG_FOR_ELEMENTS (const Column, column, table->columns) {
    g_autofree char *cell = dup_cell (table, column);

    append_cell (text, table, cell != NULL ? cell : "");
  }
  g_string_append_c (text, '\n');
}

static char *
dup_name (const Table *table, const Column *column)
{
  return g_strdup (column->object);
}

static char *
dup_name_once (const Table *table, const Column *column)
{
  return begins_object (table, column) ? dup_name (table, column) : NULL;
}

static char *
dup_axis (const Table *table, const Column *column)
{
  return plug_kind_is_motion (column->property->kind) ? g_strndup (&"XYZW"[column->part], 1) : NULL;
}

static char *
dup_trc_axis (const Table *table, const Column *column)
{
  return g_strdup_printf ("%c%u", "XYZW"[column->part], column -> object_place);
}

static void
append_trc_headings (GString *text, const Table *table)
{
  PlugNumberText rate = plug_number_text ("%.9g", table->rate);

  g_string_append (text, "PathFileType\t4\t(X/Y/Z)");
  append_cell (text, table, table->name);
  g_string_append_printf (text,
      "\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\t"
      "OrigNumFrames\n%s\t%s\t%u\t%u\tmm\t%s\t%" G_GINT64_FORMAT "\t%u\n",
      rate.text, rate.text, table->n_rows, table->header->n_nodes, rate.text,
      (gint64) llround (table->rate * (double) table->origin / PLUG_SECOND) + 1, table->n_rows);
  append_heading (text, table, "Frame#\tTime", dup_name_once);
  append_heading (text, table, "\t", dup_trc_axis);
  g_string_append_c (text, '\n');
}

static gboolean
has_only_positions (const PlugHeader *header)
{
  return plug_header_count_kind (header, PLUG_KIND_SCALAR) == 0 &&
      plug_header_count_kind (header, PLUG_KIND_ROTATION) == 0;
}

static char *
dup_vicon_label (const Table *table, const Column *column)
{
  PlugKind kind = column->property->kind;
  const PlugNode *node = get_node (table, column);

  if (kind == PLUG_KIND_SCALAR)
    return g_strdup (column->label);

  /* A body has angles or a quaternion ahead of its position, and a marker has neither. */
  gboolean is_body = node->rotation != PLUG_NONE || !begins_object (table, column - column->part);

  return g_strdup_printf ("%s%c",
      kind == PLUG_KIND_ROTATION ? "R"
          : is_body              ? "T"
                                 : "",
      "XYZW"[column->part]);
}

static char *
dup_vicon_unit (const Table *table, const Column *column)
{
  g_autofree char *key = g_strconcat (
      "unit/", column->object, *column->object != '\0' ? "." : "", column->label, NULL);

  return g_strdup (column->property->kind == PLUG_KIND_TRANSLATION
          ? "mm"
          : plug_header_get_metadata (table->header, key));
}

static void
append_vicon_headings (GString *text, const Table *table)
{
  const char *title = has_only_positions (table->header) ? "Trajectories" : "Objects";

  if (table->header->n_nodes == 0)
    title = "Devices";
  g_string_append_printf (text, "%s%s\n%s\n", text->len > 0 ? "\n" : "",
      table->section != NULL ? table->section : title, plug_number_text ("%.9g", table->rate).text);
  append_heading (text, table, ",", dup_name_once);
  append_heading (text, table, "Frame,Sub Frame", dup_vicon_label);
  append_heading (text, table, ",", dup_vicon_unit);
}

static gboolean
has_parents (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    if (header->nodes[i].parent != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

static char *
dup_motive_type (const Table *table, const Column *column)
{
  const PlugNode *node = get_node (table, column);

  if (node != NULL && node->parent != PLUG_NONE)
    return g_strdup ("Bone");
  return g_strdup (node != NULL && node->rotation != PLUG_NONE ? "Rigid Body" : "Marker");
}

static char *
dup_motive_id (const Table *table, const Column *column)
{
  return g_strdup_printf ("%u", column->object_place);
}

static char *
dup_motive_parent (const Table *table, const Column *column)
{
  const PlugNode *node = get_node (table, column);

  return node != NULL && node->parent != PLUG_NONE
      ? g_strdup (table->header->nodes[node->parent].name)
      : NULL;
}

static char *
dup_motive_quantity (const Table *table, const Column *column)
{
  if (column->property->kind == PLUG_KIND_SCALAR)
    return g_strdup (column->label);
  return g_strdup (column->property->kind == PLUG_KIND_ROTATION ? "Rotation" : "Position");
}

static const char *const motive_settings[][2] = { { "Take Name", "motive.take" },
  { "Take Notes", "motive.notes" }, { "Capture Start Time", "motive.start" } };

static void
append_motive_headings (GString *text, const Table *table)
{
  gboolean is_local = has_parents (table->header);

  g_string_append (text, "Format Version,1.23");
  for (guint i = 0; i < G_N_ELEMENTS (motive_settings); i++) {
    const char *value = plug_header_get_metadata (table->header, motive_settings[i][1]);

    append_cell (text, table, motive_settings[i][0]);
    append_cell (text, table, value != NULL ? value : "");
  }
  g_string_append_printf (text,
      ",Export Frame Rate,%s,Total Exported Frames,%u,Rotation Type,Quaternion,"
      "Length Units,Meters,Coordinate Space,%s\n\n",
      plug_number_text ("%.9g", table->rate).text, table->n_rows, is_local ? "Local" : "Global");
  append_heading (text, table, ",Type", dup_motive_type);
  append_heading (text, table, ",Name", dup_name);
  append_heading (text, table, ",ID", dup_motive_id);
  if (is_local)
    append_heading (text, table, ",Parent", dup_motive_parent);
  append_heading (text, table, ",", dup_motive_quantity);
  append_heading (text, table, "Frame,Time (Seconds)", dup_axis);
}

static const CliMarkerDialect trc = { "a TRC table in mm", '\t', 0.001, "trc.notes", 1, TRUE,
  append_trc_headings };
static const CliMarkerDialect vicon = { "a Vicon table in mm", ',', 0.001, "vicon.notes", 1, FALSE,
  append_vicon_headings };
static const CliMarkerDialect motive = { "a Motive table in metres, with quaternions", ',', 1,
  PLUG_CSV_NOTES, 0, TRUE, append_motive_headings };

const CliMarkerDialect *
cli_markers_find_dialect (const PlugTrace *trace)
{
  const PlugHeader *header = NULL;

  PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams) {
    header = stream->header;
    if (header == NULL || header->rate_n == 0)
      return NULL;
  }
  if (header == NULL || !g_str_equal (trace->format, "markers"))
    return NULL;
  if (trace->streams->len > 1)
    return &vicon;
  for (guint i = 0; i < G_N_ELEMENTS (motive_settings); i++) {
    if (plug_header_get_metadata (header, motive_settings[i][1]) != NULL)
      return &motive;
  }
  if (has_parents (header) || plug_header_get_metadata (header, motive.notes_key) != NULL)
    return &motive;
  return has_only_positions (header) &&
          plug_format_for_path (trace->source->name) != plug_format_find ("csv")
      ? &trc
      : &vicon;
}

const char *
cli_markers_describe (const CliMarkerDialect *dialect)
{
  return dialect->description;
}

static gboolean
is_shown (const Table *table, const Column *column, const float *values)
{
  const PlugNode *node = get_node (table, column);

  if (column->property->kind == PLUG_KIND_SCALAR)
    return plug_float_to_bits (values[column->property->offset]) != PLUG_CSV_EMPTY_BITS;
  return node->active == PLUG_NONE || values[table->header->properties[node->active].offset] != 0;
}

/* @values is in the file's axes, or NULL for a blank row. */
static void
append_row (Table *table, guint64 time, const float *values)
{
  const CliMarkerDialect *dialect = table->dialect;
  gint64 frame = (gint64) floor ((double) table->frame / (double) table->n_sub_frames);
  GString *rows = table->rows;

  g_string_append_printf (
      rows, "%" G_GINT64_FORMAT "%c", frame + dialect->first_frame, dialect->delimiter);
  if (dialect->has_seconds)
    plug_append_fixed (rows, table->origin + (gint64) MIN (time, PLUG_CLOCK_MAX), 9);
  else
    plug_append_fixed (rows, table->frame - frame * table->n_sub_frames, 0);
  PLUG_FOR_ELEMENTS (const Column, column, table->columns) {
    g_string_append_c (rows, dialect->delimiter);
    if (values != NULL && is_shown (table, column, values))
      plug_append_float_in_unit (rows, values[column->property->offset + column->part],
          column->property->kind == PLUG_KIND_TRANSLATION ? dialect->unit : 1);
  }
  g_string_append_c (rows, '\n');
  table->n_rows++;
  table->frame++;
}

static gint64
count_frames (const Table *table, double time)
{
  return llround (CLAMP (table->rate * time / PLUG_SECOND, -1e15, 1e15));
}

static void
survey_entry (const PlugClipEntry *entry, gpointer data)
{
  Table *table = data;

  table->first_time = MIN (entry->time, table->first_time);
  table->is_uneven |= fabs (remainder ((double) (entry->time - table->first_time),
                          PLUG_SECOND / table->rate)) > MAX_JITTER;
}

static void
append_gap (Table *table, const PlugClipEntry *gap)
{
  gint64 n_rows = gap->duration != PLUG_NO_TIME ? count_frames (table, (double) gap->duration) : 1;

  for (gint64 i = 0; i < n_rows && table->n_blank_rows < MAX_BLANK_ROWS; i++) {
    append_row (
        table, gap->time + (guint64) llround ((double) i * PLUG_SECOND / table->rate), NULL);
    table->n_blank_rows++;
  }
}

static void
append_entry (const PlugClipEntry *entry, gpointer data)
{
  Table *table = data;
  const PlugHeader *header = table->header;
  /* A reader evens out times that nearly agree with the frame numbers. So uneven rows are numbered
   * one after another, across any pause. */
  gboolean follows_last = table->is_uneven && table->dialect->has_seconds && table->n_rows > 0;

  if (follows_last && entry->values == NULL)
    return;
  if (!follows_last)
    table->frame = count_frames (table, (double) table->origin + (double) entry->time);
  if (entry->values == NULL) {
    append_gap (table, entry);
    return;
  }

  g_autofree float *values = g_memdup2 (entry->values, header->n_values * sizeof (float));

  if (header->was_z_up)
    plug_up_convert_frame (PLUG_Y_UP_TO_Z_UP, header, values);
  append_row (table, entry->time, values);
}

static double
get_rate (const CliStream *stream)
{
  return (double) stream->info->header->rate_n / stream->info->header->rate_d;
}

static gboolean
append_table (GString *text, Table table, const CliStream *stream, double slowest, GError **error)
{
  g_autoptr (GArray) columns = plug_array_new (sizeof (Column), column_clear);
  g_autoptr (GString) rows = g_string_new (NULL);
  const char *origin = plug_header_get_metadata (stream->info->header, PLUG_CLOCK_ORIGIN);
  double seconds = origin != NULL ? g_ascii_strtod (origin, NULL) : 0;

  table.header = stream->info->header;
  table.columns = columns;
  table.rows = rows;
  table.rate = get_rate (stream);
  table.origin = fabs (seconds) < MAX_ORIGIN ? llround (seconds * PLUG_SECOND) : 0;
  table.n_sub_frames = llround (MIN (table.rate / slowest, G_MAXINT));
  table.first_time = PLUG_NO_TIME;
  list_columns (&table);
  if (!cli_stream_visit_frames (stream, survey_entry, &table, error) ||
      !cli_stream_visit_frames (stream, append_entry, &table, error))
    return FALSE;
  table.dialect->append_headings (text, &table);
  g_string_append_len (text, rows->str, (gssize) rows->len);
  return TRUE;
}

static gboolean
check_stream (CliStream *stream, CliStream *result, GError **error)
{
  g_auto (PlugComparison) found = { 0 };

  if (!cli_compare_streams (stream, result, 0, CLI_READ_QUIET, &found, error))
    return FALSE;
  /* A hidden marker stays where it was last seen, and the take's curve may stray to either side. */
  return (plug_comparison_is_one_to_one (&found) && found.scalar.error == 0 &&
             found.distance.error <= 2 * stream->info->header->bound.distance + ROUNDING) ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "%s does not read back as it is; `plug convert` gives it in other formats", stream->name);
}

static gboolean
read_back (const GPtrArray *streams, const char *path, GError **error)
{
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean was_z_up = FALSE;

  PLUG_FOR_POINTERS (const CliStream, stream, streams)
    was_z_up |= stream->info->header->was_z_up;
  g_hash_table_insert (options, "up", was_z_up ? "z" : "y");

  g_autoptr (CliSource) result =
      cli_source_open (path, plug_format_find ("markers"), options, error);

  if (result == NULL)
    return FALSE;
  if (result->streams->len != streams->len)
    return plug_fail (error, PLUG_ERROR_INVALID, "it reads back with other sections");
  for (guint i = 0; i < streams->len; i++) {
    if (!check_stream (streams->pdata[i], result->streams->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_markers_write (
    const CliMarkerDialect *dialect, const GPtrArray *streams, CliOutfile *file, GError **error)
{
  const CliStream *first = g_ptr_array_index (streams, 0);
  const char *notes = plug_header_get_metadata (first->info->header, dialect->notes_key);
  g_autoptr (GString) text = g_string_new (notes);
  g_autofree char *name = g_filename_display_basename (file->path);
  double slowest = INFINITY;
  guint64 size = 0;

  if (text->len > 0 && !g_str_has_suffix (text->str, "\n"))
    g_string_append_c (text, '\n');
  PLUG_FOR_POINTERS (const CliStream, stream, streams)
    slowest = MIN (get_rate (stream), slowest);
  PLUG_FOR_POINTERS (const CliStream, stream, streams) {
    const Table table = { dialect, .section = streams->len > 1 ? stream->name : NULL, name };

    if (!append_table (text, table, stream, slowest, error))
      return FALSE;
  }

  g_autoptr (GBytes) bytes = g_string_free_to_bytes (g_steal_pointer (&text));

  if (!cli_outfile_write (file, bytes, error) || !cli_outfile_sync (file, &size, error))
    return FALSE;
  if (read_back (streams, file->partial, error))
    return TRUE;
  g_prefix_error (error, "%s failed its check and was not kept: ", file->path);
  return FALSE;
}
