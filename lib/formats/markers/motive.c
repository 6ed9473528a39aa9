/* The CSV of OptiTrack's Motive:
 *
 *   Format Version,1.23,Export Frame Rate,120,Rotation Type,Quaternion,Length Units,Meters
 *   ,Type,Rigid Body,...
 *   ,Name,Wand,...
 *   ,ID,1,...
 *   ,,Rotation,Rotation,Rotation,Rotation,Position,Position,Position
 *   Frame,Time (Seconds),X,Y,Z,W,X,Y,Z
 *
 * Before 1.22 the rows have no titles, and later versions add one of parents.
 */
#include "formats/csv/conventions.h"
#include "formats/markers/dialect.h"
#include "formats/number.h"

#include <string.h>

#define MAX_HEADING_RECORDS 12

/* The first three are in the order in which files with no titles have them. */
typedef enum {
  TYPE,
  NAME,
  ID,
  PARENT,
  QUANTITY,
  N_ROWS
} Row;

/* The settings that become metadata. */
static const struct {
  const char *setting;
  const char *key;
} descriptions[] = {
  { "Take Name", "motive.take" },
  { "Take Notes", "motive.notes" },
  { "Capture Start Time", "motive.start" },
};

static gboolean
is_signature (const char *first, const char *second)
{
  return g_ascii_strcasecmp (first, "Format Version") == 0 && g_ascii_isdigit (*second);
}

static const char *
look_up (const GPtrArray *settings, const char *key)
{
  for (guint i = 0; i < settings->len; i += 2) {
    if (g_ascii_strcasecmp (settings->pdata[i], key) == 0)
      return plug_csv_cell (settings, i + 1);
  }
  return "";
}

static void
keep_description (PlugMarkerFile *file, const GPtrArray *settings)
{
  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    const char *value = look_up (settings, descriptions[i].setting);

    if (*value != '\0')
      g_hash_table_insert (file->metadata, (gpointer) descriptions[i].key, (gpointer) value);
  }
}

static gboolean
read_rotation_type (const PlugMarkerFile *file, const char *type, char euler[4], GError **error)
{
  g_autofree char *axes = g_ascii_strdown (type, -1);

  if (*axes == '\0' || g_str_equal (axes, "quaternion"))
    return TRUE;
  if (strlen (axes) != 3 || strchr (axes, 'x') == NULL || strchr (axes, 'y') == NULL ||
      strchr (axes, 'z') == NULL)
    return plug_reader_fail (file->reader, error, PLUG_ERROR_UNSUPPORTED,
        "the rotation type %s is neither Quaternion nor an order such as XYZ",
        plug_excerpt (type, -1).text);
  g_strlcpy (euler, axes, 4);
  return TRUE;
}

/* Returns the index of the record that begins with Frame, or 0. */
static guint
read_rows (PlugMarkerFile *file, guint signature, GPtrArray **rows)
{
  static const char *const titles[] = { "Type", "Name", "ID", "Parent" };
  Row next_untitled = TYPE;

  for (guint at = signature + 1; at <= signature + MAX_HEADING_RECORDS; at++) {
    g_autoptr (GPtrArray) cells = plug_marker_file_dup_heading (file, at);
    Row row = TYPE;

    if (g_ascii_strcasecmp (plug_csv_cell (cells, 0), "Frame") == 0)
      return at;
    if (plug_csv_width (cells) == 0)
      continue;
    while (row < QUANTITY && g_ascii_strcasecmp (plug_csv_cell (cells, 1), titles[row]) != 0)
      row++;
    if (row == QUANTITY && next_untitled <= ID && rows[next_untitled]->len == 0)
      row = next_untitled++;
    g_ptr_array_unref (rows[row]);
    rows[row] = g_steal_pointer (&cells);
  }
  return 0;
}

static gboolean
begins_object (GPtrArray *const *rows, guint column)
{
  for (Row row = TYPE; row <= ID; row++) {
    if (!g_str_equal (plug_csv_cell (rows[row], column), plug_csv_cell (rows[row], column - 1)))
      return TRUE;
  }
  return FALSE;
}

static void
describe_column (PlugMarkerFile *file, GPtrArray *const *rows, const char *axis, guint index,
    PlugMarkerColumn *column)
{
  const char *quantity = plug_csv_cell (rows[QUANTITY], index);
  g_autofree char *label = g_strstrip (g_strconcat (quantity, " ", axis, NULL));

  column->role = PLUG_MARKER_VALUE;
  column->object = plug_csv_cell (rows[NAME], index);
  column->begins_object = index == 2 || begins_object (rows, index);
  column->label = g_string_chunk_insert_const (file->strings, label);
  column->axis = g_ascii_tolower (*axis);
  if (strlen (axis) == 1 && g_ascii_strcasecmp (quantity, "Position") == 0 &&
      strchr ("xyz", column->axis) != NULL)
    column->role = PLUG_MARKER_POSITION;
  if (strlen (axis) == 1 && g_ascii_strcasecmp (quantity, "Rotation") == 0 &&
      strchr ("xyzw", column->axis) != NULL)
    column->role = PLUG_MARKER_ROTATION;
  if (*column->object == '\0' && g_ascii_strcasecmp (axis, "Timecode") == 0)
    column->role = PLUG_MARKER_PASSED_OVER;
}

/* The rows are timed by their seconds, so only the first timecode is needed. */
static void
keep_timecode (PlugMarkerFile *file, const PlugMarkerTable *table, guint column)
{
  guint64 line = file->reader->line;
  g_autoptr (GPtrArray) row = plug_marker_file_dup_heading (file, table->first_row);

  file->reader->line = line;
  g_hash_table_insert (
      file->metadata, (gpointer) "motive.timecode", (gpointer) plug_csv_cell (row, column));
  plug_reader_note (file->reader,
      "the rows are timed by their seconds, and the first Timecode becomes the metadata "
      "motive.timecode");
}

static gboolean
read_table (PlugMarkerFile *file, guint signature, GPtrArray **rows, GError **error)
{
  guint heading = read_rows (file, signature, rows);
  g_autoptr (GPtrArray) axes = plug_marker_file_dup_heading (file, heading);
  g_autoptr (GPtrArray) settings = plug_marker_file_dup_heading (file, signature);

  if (heading == 0 || rows[QUANTITY]->len == 0)
    return plug_reader_fail (file->reader, error, PLUG_ERROR_INVALID,
        "the rows of types, names, ids and quantities, and the one that begins with Frame, are "
        "missing below this line");

  PlugMarkerTable *table = plug_marker_file_add_table (
      file, heading, MAX (plug_csv_width (axes), plug_csv_width (rows[QUANTITY])));
  const char *unit = look_up (settings, "Length Units");
  gboolean is_local = g_ascii_strcasecmp (look_up (settings, "Coordinate Space"), "Local") == 0;
  gboolean lacks_parents = FALSE;

  file->unit = unit;
  table->has_seconds = TRUE;
  table->n_declared = g_ascii_strtod (look_up (settings, "Total Exported Frames"), NULL);
  keep_description (file, settings);
  plug_marker_file_keep_titles (file, signature, PLUG_CSV_NOTES);
  for (guint i = 2; i < table->columns->len; i++) {
    PlugMarkerColumn *column = plug_marker_table_column (table, i);

    describe_column (file, rows, plug_csv_cell (axes, i), i, column);
    if (column->role == PLUG_MARKER_PASSED_OVER)
      keep_timecode (file, table, i);
    column->unit = column->role == PLUG_MARKER_POSITION ? unit : NULL;
    if (is_local && g_ascii_strcasecmp (plug_csv_cell (rows[TYPE], i), "Bone") == 0) {
      column->parent = plug_csv_cell (rows[PARENT], i);
      lacks_parents = rows[PARENT]->len == 0;
    }
  }
  if (lacks_parents)
    return plug_reader_fail (file->reader, error, PLUG_ERROR_UNSUPPORTED,
        "its bones are relative to parents that it does not name; export it with world "
        "coordinates, or as BVH");
  return plug_marker_file_parse_rate (
             file, look_up (settings, "Export Frame Rate"), &table->rate, error) &&
      plug_marker_file_check_unit (file, unit, error) &&
      read_rotation_type (file, look_up (settings, "Rotation Type"), table->euler, error);
}

static gboolean
read_headings (PlugMarkerFile *file, guint signature, GError **error)
{
  GPtrArray *rows[N_ROWS];

  for (Row row = 0; row < N_ROWS; row++)
    rows[row] = g_ptr_array_new ();

  gboolean is_read = read_table (file, signature, rows, error);

  for (Row row = 0; row < N_ROWS; row++)
    g_ptr_array_unref (rows[row]);
  return is_read;
}

static gboolean
has_bones (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_nodes; i++) {
    if (header->nodes[i].parent != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_parent (const PlugMarkerField *field)
{
  return field->node != NULL && field->node->parent != PLUG_NONE;
}

static char *
dup_type (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  if (has_parent (field))
    return g_strdup ("Bone");
  if (field->node != NULL && field->node->rotation != PLUG_NONE)
    return g_strdup ("Rigid Body");
  return g_strdup ("Marker");
}

static char *
dup_name (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  return g_strdup (field->object);
}

static char *
dup_id (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  return g_strdup_printf ("%u", field->object_number);
}

static char *
dup_parent (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  return has_parent (field) ? g_strdup (section->header->nodes[field->node->parent].name) : NULL;
}

static char *
dup_quantity (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  if (field->property->kind == PLUG_KIND_SCALAR)
    return g_strdup (field->label);
  return g_strdup (field->property->kind == PLUG_KIND_ROTATION ? "Rotation" : "Position");
}

static char *
dup_axis (const PlugMarkerSection *section, const PlugMarkerField *field)
{
  if (field->property->kind == PLUG_KIND_SCALAR)
    return NULL;
  return g_strdup_printf ("%c", plug_marker_field_axis (field));
}

static void
append_headings (GString *text, const PlugMarkerSection *section)
{
  gboolean is_local = has_bones (section->header);

  g_string_append (text, "Format Version,1.23");
  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    plug_marker_append_cell (text, section, descriptions[i].setting);
    plug_marker_append_cell (
        text, section, plug_header_get_metadata (section->header, descriptions[i].key));
  }
  g_string_append_printf (text,
      ",Export Frame Rate,%s,Total Exported Frames,%u,Rotation Type,Quaternion,"
      "Length Units,%s,Coordinate Space,%s\n\n",
      plug_number_text ("%.9g", section->rate).text, section->n_rows, section->long_unit,
      is_local ? "Local" : "Global");
  plug_marker_append_heading (text, section, ",Type", dup_type);
  plug_marker_append_heading (text, section, ",Name", dup_name);
  plug_marker_append_heading (text, section, ",ID", dup_id);
  if (is_local)
    plug_marker_append_heading (text, section, ",Parent", dup_parent);
  plug_marker_append_heading (text, section, ",", dup_quantity);
  plug_marker_append_heading (text, section, "Frame,Time (Seconds)", dup_axis);
}

gboolean
plug_motive_left_marks (const PlugHeader *header)
{
  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    if (plug_header_get_metadata (header, descriptions[i].key) != NULL)
      return TRUE;
  }
  return plug_header_get_metadata (header, PLUG_CSV_NOTES) != NULL || has_bones (header);
}

const PlugMarkerDialect plug_motive_dialect = {
  .title = "Motive",
  .is_signature = is_signature,
  .read_headings = read_headings,
  .layout = {
      .delimiter = ',',
      .notes_key = PLUG_CSV_NOTES,
      .has_seconds = TRUE,
      .append_headings = append_headings,
  },
};
