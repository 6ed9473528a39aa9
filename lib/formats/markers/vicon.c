/* The CSV of Vicon's Nexus and Tracker. It has any number of sections, each with its own rate:
 *
 *   Trajectories
 *   100
 *   ,,Anna:Heel,,,Anna:Toe,,
 *   Frame,Sub Frame,X,Y,Z,X,Y,Z
 *   ,,mm,mm,mm,mm,mm,mm
 */
#include "base/containers.h"
#include "formats/length-unit.h"
#include "formats/markers/dialect.h"
#include "formats/number.h"

#include <string.h>

/* The section's name, its rate and the names of its objects. */
#define N_RECORDS_ABOVE 3

/* Notes go into every copy of every stream's header. This is room for thousands of events. */
#define MAX_NOTES_SIZE (256 << 10)
#define NOTES_METADATA "vicon.notes"

static gboolean
is_signature (const char *first, const char *second)
{
  return g_ascii_strcasecmp (first, "Frame") == 0 && g_ascii_strcasecmp (second, "Sub Frame") == 0;
}

/* RX, RY and RZ without RW stay numbers: the file does not say if they are Euler or helical angles.
 * A device's X, Y and Z may be lengths, but are not positions. */
static void
choose_role (PlugMarkerColumn *column, const char *section)
{
  g_autofree char *label = g_ascii_strdown (column->label, -1);
  const char *axis = label + (strlen (label) == 2 && strchr ("tr", label[0]) != NULL);

  column->role = PLUG_MARKER_VALUE;
  column->axis = *axis;
  if (strlen (axis) != 1 || g_ascii_strcasecmp (section, "Devices") == 0)
    return;
  if (label[0] == 'r' && strchr ("xyzw", *axis) != NULL)
    column->role = PLUG_MARKER_ROTATION;
  else if (strchr ("xyz", *axis) != NULL && plug_length_unit_size (column->unit) > 0)
    column->role = PLUG_MARKER_POSITION;
}

static gboolean
has_loss_between (const PlugMarkerFile *file, guint first, guint last)
{
  PLUG_FOR_ELEMENTS (const PlugMarkerLoss, loss, file->losses) {
    if (loss->record > first && loss->record <= last)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_section (PlugMarkerFile *file, guint heading, const GPtrArray *labels, GError **error)
{
  if (heading < N_RECORDS_ABOVE || has_loss_between (file, heading - N_RECORDS_ABOVE, heading))
    return plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
        "the section's name, its rate and the names of its markers are missing above this line");

  PlugMarkerTable *table = plug_marker_file_add_table (file, heading, plug_csv_width (labels));
  gboolean has_units = !plug_marker_file_is_row (file, heading + 1);
  g_autoptr (GPtrArray) units =
      plug_marker_file_dup_heading (file, has_units ? heading + 1 : G_MAXUINT);
  g_autoptr (GPtrArray) objects = plug_marker_file_dup_heading (file, heading - 1);
  g_autoptr (GPtrArray) title = plug_marker_file_dup_heading (file, heading - 3);
  g_autoptr (GPtrArray) rate = plug_marker_file_dup_heading (file, heading - 2);
  const char *object = "";

  table->name = plug_csv_cell (title, 0);
  table->first_row = MIN (table->first_row + has_units, table->end_row);
  for (guint i = 2; i < table->columns->len; i++) {
    PlugMarkerColumn *column = plug_marker_table_column (table, i);

    column->begins_object = i == 2 || *plug_csv_cell (objects, i) != '\0';
    column->object = object = column->begins_object ? plug_csv_cell (objects, i) : object;
    column->label = plug_csv_cell (labels, i);
    column->unit = plug_csv_cell (units, i);
    choose_role (column, table->name);
    if (column->role == PLUG_MARKER_POSITION && file->unit == NULL)
      file->unit = column->unit;
  }
  return plug_marker_file_parse_rate (file, plug_csv_cell (rate, 0), &table->rate, error);
}

static gboolean
is_blank (const PlugMarkerFile *file, guint record)
{
  return plug_csv_is_blank (g_array_index (file->records, PlugCsvRecord, record).text);
}

/* Rows run to the last record before the next section that has a number for its sub-frame. So a bad
 * line among them is an error, and does not turn the rest into notes. */
static guint
find_end_of_rows (const PlugMarkerFile *file, guint first)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();
  guint end = first;

  for (guint at = first; at < file->records->len; at++) {
    if (at == end && (plug_marker_file_is_row (file, at) || is_blank (file, at))) {
      end++;
      continue;
    }

    g_autofree char *text = g_strdup (g_array_index (file->records, PlugCsvRecord, at).text);

    plug_marker_split (text, file->delimiter, cells);

    const char *second = plug_csv_cell (cells, 1);

    if (is_signature (plug_csv_cell (cells, 0), second))
      break;
    if (*second != '\0' && second[strspn (second, "0123456789")] == '\0' &&
        (at == end || plug_marker_file_is_row (file, at)))
      end = at + 1;
  }
  return end;
}

/* Adds a section that is not of frames, such as Events, to @notes. */
static void
keep_as_notes (PlugMarkerFile *file, guint from, guint to, GString *notes)
{
  while (from < to && is_blank (file, from))
    from++;
  if (from >= to)
    return;

  g_autoptr (GPtrArray) title = plug_marker_file_dup_heading (file, from);
  PlugExcerpt name = plug_excerpt (plug_csv_cell (title, 0), -1);

  for (; from < to; from++) {
    const char *text = g_array_index (file->records, PlugCsvRecord, from).text;

    if (notes->len + strlen (text) >= MAX_NOTES_SIZE)
      break;
    g_string_append_printf (notes, "%s\n", text);
  }
  if (from < to)
    plug_reader_warn (file->reader,
        "line %" G_GUINT64_FORMAT
        ": %s is not a section of frames, and its last %u lines are left out",
        file->reader->line, name.text, to - from);
  else
    plug_reader_note (file->reader,
        "the section %s becomes the metadata %s, which .plm and JSON keep", name.text,
        NOTES_METADATA);
}

static gboolean
read_headings (PlugMarkerFile *file, guint signature, GError **error)
{
  g_autoptr (GString) notes = g_string_new (NULL);
  guint n_read = 0;

  for (guint at = signature; at < file->records->len; at++) {
    g_autoptr (GPtrArray) labels = plug_marker_file_dup_heading (file, at);

    if (!is_signature (plug_csv_cell (labels, 0), plug_csv_cell (labels, 1)))
      continue;
    if (!read_section (file, at, labels, error))
      return FALSE;

    PlugMarkerTable *table = g_ptr_array_index (file->tables, file->tables->len - 1);

    keep_as_notes (file, n_read, at - N_RECORDS_ABOVE, notes);
    table->end_row = n_read = find_end_of_rows (file, table->first_row);
    at = n_read - 1;
  }
  keep_as_notes (file, n_read, file->records->len, notes);
  if (notes->len > 0)
    g_hash_table_insert (file->metadata, (gpointer) NOTES_METADATA,
        g_string_chunk_insert (file->strings, notes->str));
  return TRUE;
}

static const char *
choose_title (const PlugMarkerSection *section)
{
  if (section->title != NULL)
    return section->title;
  if (section->header->n_nodes == 0)
    return "Devices";
  return plug_marker_has_only_positions (section->header) ? "Trajectories" : "Objects";
}

static char *
dup_label (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  if (field->property->kind == PLUG_KIND_SCALAR)
    return g_strdup (field->label);
  if (field->property->kind == PLUG_KIND_ROTATION)
    return g_strdup_printf ("R%c", plug_marker_field_axis (field));

  /* A body has angles or a quaternion ahead of its position, and a marker has neither. */
  const PlugMarkerField *x = field - field->part;

  return g_strdup_printf ("%s%c", x->begins_object ? "" : "T", plug_marker_field_axis (field));
}

static char *
dup_unit (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  if (field->property->kind == PLUG_KIND_TRANSLATION)
    return g_strdup (section->unit);

  g_autofree char *key =
      g_strconcat ("unit/", field->object, *field->object != '\0' ? "." : "", field->label, NULL);

  return g_strdup (plug_header_get_metadata (section->header, key));
}

static void
append_headings (GString *text, const PlugMarkerSection *section)
{
  if (text->len > 0)
    g_string_append_c (text, '\n');
  g_string_append_printf (
      text, "%s\n%s\n", choose_title (section), plug_number_text ("%.9g", section->rate).text);
  plug_marker_append_heading (text, section, ",", plug_marker_dup_name_once);
  plug_marker_append_heading (text, section, "Frame,Sub Frame", dup_label);
  plug_marker_append_heading (text, section, ",", dup_unit);
}

const PlugMarkerDialect plug_vicon_dialect = {
  .title = "Vicon",
  .is_signature = is_signature,
  .read_headings = read_headings,
  .is_z_up = TRUE,
  .layout = {
      .delimiter = ',',
      .notes_key = NOTES_METADATA,
      .first_frame = 1,
      .scalars_first = TRUE,
      .append_headings = append_headings,
  },
};
