/* Track Row Column files, from Motion Analysis, OpenSim and many others:
 *
 *   PathFileType  4           (X/Y/Z)    walk.trc
 *   DataRate      CameraRate  NumFrames  NumMarkers  Units
 *   100           100         250        2           mm
 *   Frame#        Time        Heel                   Toe
 *                             X1   Y1   Z1           X2   Y2   Z2
 */
#include "base/units.h"
#include "formats/markers/dialect.h"
#include "formats/number.h"

#include <math.h>

#define NOTES_METADATA "trc.notes"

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

  plug_marker_file_keep_titles (file, signature, NOTES_METADATA);
  file->unit = unit;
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

static char *
dup_axis (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  return g_strdup_printf ("%c%u", plug_marker_field_axis (field), field->object_number);
}

static void
append_headings (GString *text, const PlugMarkerSection *section)
{
  PlugNumberText rate = plug_number_text ("%.9g", section->rate);
  gint64 first_frame = llround (section->rate * (double) section->origin / PLUG_SECOND) + 1;

  g_string_append (text, "PathFileType\t4\t(X/Y/Z)");
  plug_marker_append_cell (text, section, section->file_name);
  g_string_append (text,
      "\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\t"
      "OrigNumFrames\n");
  g_string_append_printf (text, "%s\t%s\t%u\t%u\t%s\t%s\t%" G_GINT64_FORMAT "\t%u\n", rate.text,
      rate.text, section->n_rows, section->header->n_nodes, section->unit, rate.text, first_frame,
      section->n_rows);
  plug_marker_append_heading (text, section, "Frame#\tTime", plug_marker_dup_name_once);
  plug_marker_append_heading (text, section, "\t", dup_axis);
  g_string_append_c (text, '\n');
}

const PlugMarkerDialect plug_trc_dialect = {
  .title = "TRC",
  .is_signature = is_signature,
  .read_headings = read_headings,
  .up_varies = TRUE,
  .layout = {
      .delimiter = '\t',
      .notes_key = NOTES_METADATA,
      .first_frame = 1,
      .has_seconds = TRUE,
      .append_headings = append_headings,
  },
};
