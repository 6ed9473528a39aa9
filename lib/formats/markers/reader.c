/**
 * SECTION:element-plugmarkersdec
 *
 * Reads the markers and rigid bodies of optical motion capture as raw frames: a TRC file, or the
 * CSV of Vicon or Motive. A Vicon file's further sections leave by `src_1`, `src_2` and so on.
 *
 * |[
 * printf 'Trajectories\n100\n,,Heel,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n1,0,10,20,30\n' |
 *     gst-launch-1.0 fdsrc ! plugmarkersdec ! plugcsvenc ! filesink location=heel.csv
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux).
 *
 * |[
 * printf 'Trajectories\n100\n,,Heel,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n1,0,10,20,30\n' |
 *     gst-launch-1.0 fdsrc ! plugmarkersdec exact=true ! plumemux ! filesink location=heel.csv.plm
 * ]|
 */
#include "formats/format.h"

#include "base/error.h"
#include "formats/markers/stream.h"
#include "formats/markers/variant.h"
#include "model/up-axis.h"

#include <math.h>
#include <string.h>

#define DELIMITERS "\t,; "
#define SIGNATURE_SIZE 64
#define MAX_SECTIONS 255

static const PlugMarkerDialect *const dialects[] = {
  &plug_trc_dialect,
  &plug_motive_dialect,
  &plug_vicon_dialect,
};

/* A file is held in memory until its end, since only then are all its sections known. */
typedef struct {
  PlugReader base;
  PlugUp up;
  PlugMarkerFile file;
  GPtrArray *streams;
} MarkerReader;

static const PlugMarkerDialect *
find_dialect (const char *line, char *delimiter)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();

  for (const char *candidate = DELIMITERS; *candidate != '\0'; candidate++) {
    g_autofree char *start = g_strndup (line, SIGNATURE_SIZE);

    plug_marker_split (start, *candidate, cells);
    *delimiter = *candidate;
    for (guint i = 0; i < G_N_ELEMENTS (dialects) && cells->len > 1; i++) {
      if (dialects[i]->is_signature (cells->pdata[0], cells->pdata[1]))
        return dialects[i];
    }
  }
  return NULL;
}

static PlugProbeResult
probe (const char *const *lines)
{
  char delimiter;

  for (guint i = 0; lines[i] != NULL; i++) {
    /* A plain table may have Vicon's two headings, but has them on its first line. */
    const PlugMarkerDialect *dialect = find_dialect (lines[i], &delimiter);

    if (dialect != NULL && (dialect != &plug_vicon_dialect || i > 2))
      return PLUG_PROBE_CERTAIN;
  }
  return PLUG_PROBE_NO;
}

static gboolean
is_trc (const guint8 *data, gsize size)
{
  g_auto (GStrv) lines = plug_text_peek (data, MIN (size, PLUG_PROBE_SIZE), NULL);
  char delimiter;

  return lines != NULL && lines[0] != NULL &&
      find_dialect (lines[0], &delimiter) == &plug_trc_dialect;
}

static gboolean
read_line (PlugReader *reader, char *line, gsize length, GError **error)
{
  PlugMarkerFile *file = &((MarkerReader *) reader)->file;

  if (line[strspn (line, " ")] != '\0') {
    PlugCsvRecord record = { reader->line,
      g_string_chunk_insert_len (file->strings, line, (gssize) length) };

    g_array_append_val (file->records, record);
  }
  return TRUE;
}

static const PlugMarkerDialect *
read_headings (PlugMarkerFile *file, GError **error)
{
  for (guint i = 0; i < file->records->len; i++) {
    const PlugMarkerDialect *dialect =
        find_dialect (g_array_index (file->records, PlugCsvRecord, i).text, &file->delimiter);

    if (dialect != NULL)
      return dialect->read_headings (file, i, error) ? dialect : NULL;
  }
  return plug_fail_null (
      error, PLUG_ERROR_INVALID, "it has none of the headings of a TRC, Vicon or Motive table");
}

/* Nothing stays under the floor, and a performer is taller than they are deep. */
static gboolean
guess_z_up (const PlugMarkerShape *shape, const PlugMarkerDialect *dialect)
{
  gboolean y_goes_under = shape->n_underground[0] > shape->n_positions / 20;
  gboolean z_goes_under = shape->n_underground[1] > shape->n_positions / 20;

  if (y_goes_under != z_goes_under)
    return y_goes_under;
  if (dialect->up_varies && shape->n_shape_rows > 0)
    return shape->extents[1] > 1.25 * shape->extents[0];
  return dialect->is_z_up;
}

static gboolean
choose_z_up (MarkerReader *self, const PlugMarkerShape *shape, const PlugMarkerDialect *dialect)
{
  if (shape->n_positions == 0)
    plug_reader_ignore_option (&self->base, "up", "the table has no positions");
  if (self->up != PLUG_UP_AUTO || shape->n_positions == 0)
    return self->up == PLUG_UP_Z;

  gboolean is_z_up = guess_z_up (shape, dialect);

  plug_reader_note (&self->base,
      is_z_up ? "Z is taken to be up in this %s table, so its (x, y, z) becomes (x, z, -y); if "
                "not, set --up y"
              : "Y is taken to be up in this %s table, so its axes are kept; if not, set --up z",
      dialect->title);
  return is_z_up;
}

/* The stream whose next row is earliest, or NULL at the end. It becomes the reader's. */
static PlugMarkerStream *
choose_stream (MarkerReader *self, double *time)
{
  *time = INFINITY;
  for (guint i = 0; i < self->streams->len; i++) {
    if (plug_marker_stream_next_time (self->streams->pdata[i]) < *time) {
      *time = plug_marker_stream_next_time (self->streams->pdata[i]);
      self->base.stream = i;
    }
  }
  return isfinite (*time) ? self->streams->pdata[self->base.stream] : NULL;
}

static const char *
name_variant (const PlugMarkerFile *file, const PlugMarkerDialect *dialect)
{
  /* Any unit will do for a table that has no lengths. */
  const PlugMarkerVariant *variant =
      plug_marker_variant_for_unit (dialect, file->unit != NULL ? file->unit : "mm");

  return variant != NULL ? variant->name : NULL;
}

static gboolean
finish (PlugReader *reader, GError **error)
{
  MarkerReader *self = (MarkerReader *) reader;
  const GPtrArray *tables = self->file.tables;
  const PlugMarkerDialect *dialect = read_headings (&self->file, error);
  PlugMarkerShape shape = { 0 };
  PlugMarkerStream *stream;
  double origin;
  double time;

  if (dialect == NULL)
    return FALSE;
  if (tables->len > MAX_SECTIONS)
    return plug_fail (
        error, PLUG_ERROR_LIMIT, "it has more sections than the limit of %d", MAX_SECTIONS);
  reader->variant = name_variant (&self->file, dialect);
  for (guint i = 0; i < tables->len; i++) {
    stream = plug_marker_stream_new (&self->file, tables->pdata[i], &shape, error);
    if (stream == NULL)
      return FALSE;
    g_ptr_array_add (self->streams, stream);
  }

  gboolean is_z_up = choose_z_up (self, &shape, dialect);

  if (choose_stream (self, &origin) == NULL)
    origin = 0;
  for (guint i = 0; i < tables->len; i++) {
    const PlugMarkerTable *table = tables->pdata[i];

    if (!plug_marker_stream_emit_header (self->streams->pdata[i],
            tables->len > 1 ? table->name : reader->name, origin, is_z_up, error))
      return FALSE;
  }
  while (!reader->stopped && (stream = choose_stream (self, &time)) != NULL)
    plug_marker_stream_emit_row (stream);
  return TRUE;
}

/* Rows have times of their own, and those that are missing are a gap. */
static gboolean
lose_rows (PlugReader *reader, guint64 n_rows, GError **error)
{
  const PlugMarkerFile *file = &((MarkerReader *) reader)->file;

  if (file->records->len == 0 || !plug_marker_file_is_row (file, file->records->len - 1))
    return plug_fail (error, PLUG_ERROR_INVALID, "its headings or first rows are lost to damage");
  plug_reader_warn_of_lost_rows (reader, n_rows);
  g_array_append_vals (file->losses, &(PlugMarkerLoss){ file->records->len, n_rows }, 1);
  return TRUE;
}

static void
clear (PlugReader *reader)
{
  MarkerReader *self = (MarkerReader *) reader;

  g_ptr_array_unref (self->streams);
  g_ptr_array_unref (self->file.tables);
  g_array_unref (self->file.records);
  g_array_unref (self->file.losses);
  g_hash_table_unref (self->file.metadata);
  g_string_chunk_free (self->file.strings);
}

static PlugReader *
new_reader (gconstpointer up)
{
  static const PlugReaderClass klass = { sizeof (MarkerReader), read_line, finish, clear };
  static const PlugRowHooks row_hooks = { .lose = lose_rows };
  MarkerReader *self = plug_reader_new (&klass);

  self->base.row_hooks = &row_hooks;
  self->up = *(const PlugUp *) up;
  self->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_marker_stream_free);
  self->file = (PlugMarkerFile){
    .reader = &self->base,
    .records = g_array_new (FALSE, FALSE, sizeof (PlugCsvRecord)),
    .losses = g_array_new (FALSE, FALSE, sizeof (PlugMarkerLoss)),
    .strings = g_string_chunk_new (1 << 16),
    .tables = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_marker_table_free),
    .metadata = g_hash_table_new (g_str_hash, g_str_equal),
  };
  return &self->base;
}

static const PlugOption read_options[] = {
  {
      PLUG_OPTION_UP,
      .description = "The table's up axis (auto = guessed from where the markers are)",
      .metadata = PLUG_UP_METADATA,
  },
  { NULL },
};

const PlugFormat plug_markers_format = {
  .name = "markers",
  .title = "Marker table",
  .media_types = "text/x-trc; text/csv",
  .extensions = ".trc",
  .probe = probe,
  .is_first_media_type = is_trc,
  .read_summary = "Reads markers and rigid bodies from a TRC, Vicon or Motive table",
  .read_options = { read_options, sizeof (PlugUp) },
  .new_reader = new_reader,
  .has_several_streams = TRUE,
};
