/* The second pass over a marker table: its header, and then a frame for each row. */
#include "formats/markers/stream.h"

#include "base/containers.h"
#include "formats/csv/conventions.h"
#include "formats/csv/times.h"
#include "model/origin.h"
#include "model/up-axis.h"

#include <math.h>
#include <string.h>

/* float32's rounding is added to the bound if it is more than this. */
#define NEGLIGIBLE 1e-6

/* A bone's parent may be named with or without the skeleton's prefix. */
static int
find_parent (GHashTable *numbers, const PlugMarkerColumn *column)
{
  if (column->parent == NULL)
    return PLUG_NONE;

  const char *colon = strrchr (column->object, ':');
  g_autofree char *prefixed = g_strdup_printf ("%.*s%s",
      colon != NULL ? (int) (colon + 1 - column->object) : 0, column->object, column->parent);
  gpointer found = g_hash_table_lookup (numbers, prefixed);

  return GPOINTER_TO_INT (found != NULL ? found : g_hash_table_lookup (numbers, column->parent)) -
      1;
}

static void
add_nodes (const PlugMarkerStream *self, PlugHeader *header)
{
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = self->nodes->len; i > 0; i--)
    g_hash_table_insert (numbers,
        (gpointer) g_array_index (self->nodes, PlugMarkerNode, i - 1).first->object,
        GUINT_TO_POINTER (i));
  for (int i = 0; i < (int) self->nodes->len; i++) {
    const PlugMarkerNode *node = &g_array_index (self->nodes, PlugMarkerNode, i);
    int parent = find_parent (numbers, node->first);

    plug_header_add_node (header, node->first->object, parent != i ? parent : PLUG_NONE, NULL);
    if (node->position[0] >= 0)
      plug_header_add_motion (header, i, PLUG_KIND_TRANSLATION);
    if (node->rotation[0] >= 0)
      plug_header_add_motion (header, i, PLUG_KIND_ROTATION);
    if (node->is_ever_hidden)
      plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, i, 1);
  }
}

static void
add_scalars (const PlugMarkerStream *self, PlugHeader *header)
{
  PLUG_FOR_ELEMENTS (const PlugMarkerScalar, scalar, self->scalars) {
    const PlugMarkerColumn *column = plug_marker_table_column (self->table, scalar->column);
    const char *dot = *column->object != '\0' && *column->label != '\0' ? "." : "";
    g_autofree char *name = g_strconcat (column->object, dot, column->label, NULL);
    g_autofree char *unit_key = g_strconcat ("unit/", name, NULL);

    plug_header_add_value (header, scalar->node != PLUG_NONE ? column->label : name,
        PLUG_KIND_SCALAR, scalar->node, 0);
    if (column->unit != NULL && *column->unit != '\0')
      plug_header_set_metadata (header, unit_key, column->unit);
  }
}

static void
add_metadata (gpointer key, gpointer value, gpointer header)
{
  plug_header_set_metadata (header, key, value);
}

gboolean
plug_marker_stream_emit_header (
    PlugMarkerStream *self, const char *name, double origin, gboolean is_z_up, GError **error)
{
  PlugHeader *header = self->header = plug_header_new (name);

  self->origin = origin;
  self->is_z_up = is_z_up;
  plug_header_set_rate (header, self->table->rate.n, self->table->rate.d);
  add_nodes (self, header);
  add_scalars (self, header);
  g_hash_table_foreach (self->file->metadata, add_metadata, header);
  g_free (plug_csv_store_time_origin (header, llround (origin * PLUG_SECOND)));
  plug_header_set_metadata (header, PLUG_UP_METADATA,
      self->nodes->len == 0 ? NULL
          : is_z_up         ? "z"
                            : "y");
  if (self->rounding.tolerance > NEGLIGIBLE)
    plug_header_allow_rounding (header, (PlugBound){ .tolerance = self->rounding.tolerance });
  if (self->rounding.distance > NEGLIGIBLE)
    plug_header_allow_rounding (header, (PlugBound){ .distance = 2 * self->rounding.distance });
  if (!plug_header_seal (header, error)) {
    g_prefix_error (error, "line %" G_GUINT64_FORMAT ": ",
        g_array_index (self->file->records, PlugCsvRecord, self->table->heading).line);
    return FALSE;
  }
  self->frame = g_new (float, header->n_values + 1);
  plug_reader_emit_header (self->file->reader, header);
  return TRUE;
}

double
plug_marker_stream_next_time (const PlugMarkerStream *self)
{
  return self->n_emitted < self->rows->len
      ? g_array_index (self->rows, PlugMarkerRow, self->n_emitted).seconds
      : INFINITY;
}

/* In the order in which add_nodes() and add_scalars() made the properties. */
static void
fill_frame (PlugMarkerStream *self)
{
  static const guint32 empty = PLUG_CSV_EMPTY_BITS;
  float *out = self->frame;

  PLUG_FOR_ELEMENTS (PlugMarkerNode, node, self->nodes) {
    PlugTransform pose;
    gboolean is_seen = plug_marker_stream_read_pose (self, node, &pose);

    if (is_seen)
      node->pose = pose;
    for (guint j = 0; node->position[0] >= 0 && j < 3; j++)
      *out++ = node->pose.translation[j];
    for (guint j = 0; node->rotation[0] >= 0 && j < 4; j++)
      *out++ = node->pose.rotation[j];
    if (node->is_ever_hidden)
      *out++ = (float) is_seen;
  }
  for (guint i = 0; i < self->scalars->len; i++, out++) {
    guint column = g_array_index (self->scalars, PlugMarkerScalar, i).column;

    *out = (float) self->numbers[column];
    if (self->is_empty[column])
      memcpy (out, &empty, sizeof empty);
  }
  if (self->is_z_up)
    plug_up_convert_frame (PLUG_Z_UP_TO_Y_UP, self->header, self->frame);
}

void
plug_marker_stream_emit_row (PlugMarkerStream *self)
{
  PlugReader *reader = self->file->reader;
  const PlugMarkerRow *row = &g_array_index (self->rows, PlugMarkerRow, self->n_emitted++);
  double length = plug_marker_table_interval (self->table);
  double next = plug_marker_stream_next_time (self);
  /* Frames that are missing between this row and the next are a gap. */
  double end = next - row->seconds < 1.5 * length ? next : row->seconds + length;
  guint64 start_time = llround ((row->seconds - self->origin) * PLUG_SECOND);
  guint64 end_time = llround ((end - self->origin) * PLUG_SECOND);

  plug_marker_stream_parse_row (self, row->record, NULL);
  if (!plug_marker_stream_is_gap (self))
    fill_frame (self);
  plug_reader_emit_frame (reader, start_time, end_time - start_time,
      plug_marker_stream_is_gap (self) ? NULL : self->frame);
  if (next <= end)
    return;

  guint64 next_time =
      isfinite (next) ? (guint64) llround ((next - self->origin) * PLUG_SECOND) : PLUG_NO_TIME;

  if (isfinite (next))
    plug_reader_emit_frame (reader, end_time, next_time - end_time, NULL);
  if (row->n_lost > 0)
    plug_reader_emit_loss (reader, end_time, next_time);
}
