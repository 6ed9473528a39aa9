/* Track Row Column files, from Motion Analysis, OpenSim and many others:
 *
 *   PathFileType  4           (X/Y/Z)    walk.trc
 *   DataRate      CameraRate  NumFrames  NumMarkers  Units
 *   100           100         250        2           mm
 *   Frame#        Time        Heel                   Toe
 *                             X1   Y1   Z1           X2   Y2   Z2
 */
#include "formats/markers/table.h"

static gboolean
is_signature (const char *first, const char *second)
{
  return g_ascii_strcasecmp (first, "PathFileType") == 0;
}

static const char *
look_up (const GPtrArray *keys, const GPtrArray *values, const char *key)
{
  guint i = 0;

  while (i < keys->len && g_ascii_strcasecmp (keys->pdata[i], key) != 0)
    i++;
  return i < keys->len ? plug_csv_cell (values, i) : "";
}

/* Most writers leave two empty cells after each name, but some leave none. */
static guint
find_name_stride (const GPtrArray *names)
{
  for (guint i = 2; i < names->len; i++) {
    if ((i - 2) % 3 != 0 && *plug_csv_cell (names, i) != '\0')
      return 1;
  }
  return 3;
}

static gboolean
read_headings (PlugMarkerFile *file, guint signature, GError **error)
{
  g_autoptr (GPtrArray) keys = plug_marker_file_dup_heading (file, signature + 1);
  g_autoptr (GPtrArray) values = plug_marker_file_dup_heading (file, signature + 2);
  const char *unit = look_up (keys, values, "Units");
  PlugRate rate;

  if (!plug_marker_file_parse_rate (file, look_up (keys, values, "DataRate"), &rate, error) ||
      !plug_marker_file_check_unit (file, unit, error))
    return FALSE;

  g_autoptr (GPtrArray) names = plug_marker_file_dup_heading (file, signature + 3);

  if (g_ascii_strncasecmp (plug_csv_cell (names, 0), "Frame", 5) != 0 || plug_csv_width (names) < 3)
    return plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
        "expected Frame#, Time and the names of the markers");

  guint stride = find_name_stride (names);
  guint n_markers = (plug_csv_width (names) - 3) / stride + 1;
  PlugMarkerTable *table = plug_marker_file_add_table (file, signature + 3, 2 + 3 * n_markers);

  plug_marker_file_keep_titles (file, signature, "trc.notes");
  table->rate = rate;
  table->has_seconds = TRUE;
  table->n_declared = g_ascii_strtod (look_up (keys, values, "NumFrames"), NULL);
  table->first_row += !plug_marker_file_is_row (file, table->first_row);
  for (guint i = 0; i < 3 * n_markers; i++) {
    *plug_marker_table_column (table, 2 + i) = (PlugMarkerColumn){
      .role = PLUG_MARKER_POSITION,
      .object = plug_csv_cell (names, 2 + i / 3 * stride),
      .begins_object = i % 3 == 0,
      .label = "",
      .unit = unit,
      .axis = "xyz"[i % 3],
    };
  }
  return TRUE;
}

const PlugMarkerDialect plug_trc_dialect = { "TRC", is_signature, read_headings,
  .up_varies = TRUE };
