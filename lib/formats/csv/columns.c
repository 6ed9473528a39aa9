/* Deciding what each column of a table is in a frame. */
#include "base/limits.h"
#include "formats/csv/conventions.h"
#include "formats/csv/table.h"
#include "formats/length-unit.h"
#include "rig/face.h"

#define SUFFIX_LENGTH (sizeof ".tx" - 1)

/* Four columns whose length is further than this from 1 are not a rotation. */
#define UNIT_TOLERANCE 0.01

/* Weights may pass 1, or 100%: trackers do not clamp them, and animators exaggerate. */
#define MAX_FRACTION 4
#define MAX_PERCENT 200
/* Weights are percent if this proportion of those that are not 0 is above MAX_FRACTION. */
#define MIN_LARGE_PROPORTION 0.02

/* The columns of one property. */
typedef struct {
  PlugKind kind;
  guint parts[4];
} Group;

typedef struct {
  PlugCsvTable *table;
  PlugHeader *header;
  GHashTable *pose_columns; /* indices by dup_pose_key() */
  GHashTable *nodes;        /* indices by name */
  guint n_values;
} Columns;

static gboolean
holds_numbers (const PlugCsvColumn *column)
{
  return column->kind == PLUG_COLUMN_NUMBERS ||
      (column->kind == PLUG_COLUMN_EMPTY && *column->name != '\0');
}

/* @heading with its ".TX", or the like, in lower case; or NULL if it has no such suffix. */
static char *
dup_pose_key (const char *heading)
{
  gsize length = strlen (heading);

  if (length <= SUFFIX_LENGTH || heading[length - SUFFIX_LENGTH] != '.')
    return NULL;

  char *key = g_strdup (heading);

  key[length - 2] = g_ascii_tolower (key[length - 2]);
  key[length - 1] = g_ascii_tolower (key[length - 1]);
  return key;
}

/* Whether @heading is one of NODE.tx, NODE.ty and NODE.tz, and @keys has all three. If so, @axes
 * gets their columns. */
static gboolean
find_position (const char *heading, GHashTable *keys, PlugCsvColumn *axes[3])
{
  g_autofree char *key = dup_pose_key (heading);
  char *letters = key != NULL ? key + strlen (key) - 2 : NULL;
  gboolean is_whole = key != NULL && letters[0] == plug_csv_kind_letter (PLUG_KIND_TRANSLATION) &&
      strchr ("xyz", letters[1]) != NULL;

  for (guint i = 0; i < 3 && is_whole; i++) {
    letters[1] = PLUG_CSV_COMPONENTS[i];
    axes[i] = g_hash_table_lookup (keys, key);
    is_whole = axes[i] != NULL;
  }
  return is_whole;
}

void
plug_csv_table_read_length_units (PlugCsvTable *table, const GPtrArray *units)
{
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean is_scaled = FALSE;

  for (guint i = 0; i < table->n_columns; i++) {
    char *key = dup_pose_key (table->columns[i].name);

    if (key != NULL && table->columns[i].kind != PLUG_COLUMN_IGNORED)
      g_hash_table_insert (keys, key, &table->columns[i]);
    else
      g_free (key);
  }
  for (guint i = 0; i < table->n_columns; i++) {
    g_autofree char *unit = g_strdelimit (g_strdup (plug_csv_cell (units, i)), "()[]", ' ');
    double metres = plug_length_unit_size (g_strstrip (unit));
    PlugCsvColumn *axes[3];

    if (metres == 0 || metres == 1 || !find_position (table->columns[i].name, keys, axes))
      continue;
    table->columns[i].metres = metres;
    is_scaled = TRUE;
    /* A spreadsheet saves a cell that spans the three as one unit and two empty cells. */
    for (guint axis = 0; axis < 3; axis++) {
      if (*plug_csv_cell (units, (guint) (axes[axis] - table->columns)) == '\0')
        axes[axis]->metres = metres;
    }
  }
  if (is_scaled)
    plug_reader_note (
        table->reader, "positions become metres, from the units under their headings");
}

/* The whole set, such as NODE.tx, NODE.ty and NODE.tz, that @column is one of; or else a scalar. */
static Group
find_group (const Columns *columns, guint column)
{
  g_autofree char *key = dup_pose_key (columns->table->columns[column].name);
  char *letters = key != NULL ? key + strlen (key) - 2 : NULL;
  const Group alone = { PLUG_KIND_SCALAR, { column } };
  Group group = alone;
  gboolean is_among_them = FALSE;

  for (PlugKind motion = PLUG_KIND_TRANSLATION; motion <= PLUG_KIND_SCALE && key != NULL; motion++)
    group.kind = letters[0] == plug_csv_kind_letter (motion) ? motion : group.kind;
  if (group.kind == PLUG_KIND_SCALAR)
    return alone;

  for (guint i = 0; i < plug_kind_width (group.kind); i++) {
    gpointer found;

    letters[1] = PLUG_CSV_COMPONENTS[i];
    if (!g_hash_table_lookup_extended (columns->pose_columns, key, NULL, &found))
      return alone;
    group.parts[i] = GPOINTER_TO_UINT (found);
    is_among_them |= group.parts[i] == column;
  }
  return is_among_them ? group : alone;
}

/* Turns each rotation that is not a unit quaternion into four scalars. @groups is by column. */
static void
split_false_rotations (PlugCsvTable *table, Group *groups)
{
  g_autoptr (GPtrArray) rotations = g_ptr_array_new ();

  for (guint i = 0; i < table->n_columns; i++) {
    if (groups[i].kind == PLUG_KIND_ROTATION && groups[i].parts[0] == i)
      g_ptr_array_add (rotations, &groups[i]);
  }
  for (guint64 row = 0; row < plug_spool_length (table->cells) && rotations->len > 0; row++) {
    const double *cells = plug_spool_read (table->cells, row);

    for (guint i = rotations->len; i-- > 0;) {
      Group group = *(Group *) rotations->pdata[i];
      double squared = 0;

      for (guint j = 0; j < 4; j++)
        squared += cells[group.parts[j]] * cells[group.parts[j]];
      /* Trackers give four zeros while they are lost. */
      if (!(fabs (sqrt (squared) - 1) > UNIT_TOLERANCE) || (squared == 0 && row > 0))
        continue;
      for (guint j = 0; j < 4; j++)
        groups[group.parts[j]] = (Group){ PLUG_KIND_SCALAR, { group.parts[j] } };
      g_ptr_array_remove_index_fast (rotations, i);
    }
  }
}

static int
ensure_node (Columns *columns, const char *heading)
{
  char *name = g_strndup (heading, strlen (heading) - SUFFIX_LENGTH);
  gpointer node;

  if (!g_hash_table_lookup_extended (columns->nodes, name, NULL, &node))
    node = GINT_TO_POINTER (plug_header_add_node (columns->header, name, PLUG_NONE, NULL));
  g_hash_table_insert (columns->nodes, name, node);
  return GPOINTER_TO_INT (node);
}

static void
add_property (Columns *columns, const PlugCsvColumn *column, const Group *group)
{
  const char *name = plug_csv_unguard (column->name);

  if (plug_kind_is_motion (group->kind))
    plug_header_add_motion (columns->header, ensure_node (columns, name), group->kind);
  else
    plug_header_add_value (columns->header, name, group->kind, PLUG_NONE, 0);
  for (guint i = 0; i < plug_kind_width (group->kind); i++)
    columns->table->columns[group->parts[i]].target = (int) columns->n_values++;
}

/* The highest value in the columns @weights if they look like percent, and otherwise 0. One stray
 * value is not enough. */
static double
find_highest_percent (PlugCsvTable *table, const GArray *weights)
{
  guint64 n_large = 0;
  guint64 n_moved = 0;
  double most = 0;

  for (guint i = 0; i < weights->len; i++)
    most = MAX (most, table->columns[g_array_index (weights, guint, i)].highest);
  for (guint64 row = 0; row < plug_spool_length (table->cells) && most > MAX_FRACTION; row++) {
    const double *cells = plug_spool_read (table->cells, row);

    for (guint i = 0; i < weights->len; i++) {
      double weight = cells[g_array_index (weights, guint, i)];

      n_moved += weight > 0;
      n_large += weight > MAX_FRACTION && weight <= MAX_PERCENT;
    }
  }
  return (double) n_large > (double) n_moved * MIN_LARGE_PROPORTION && most <= MAX_PERCENT ? most
                                                                                           : 0;
}

static void
describe_face (PlugCsvTable *table, PlugHeader *header)
{
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (guint));
  PlugWeights given = table->options->weights;

  for (guint i = 0; i < table->n_columns && given == PLUG_WEIGHTS_AUTO; i++) {
    const PlugCsvColumn *column = &table->columns[i];
    gboolean is_used = column->kind == PLUG_COLUMN_NUMBERS && column->highest > 0;
    int shape = is_used ? plug_face_find (column->name) : -1;

    if (shape >= 0 && shape < PLUG_FACE_N_WEIGHTS)
      g_array_append_val (weights, i);
  }

  double highest = find_highest_percent (table, weights);

  if (highest > 0)
    plug_reader_note (table->reader,
        "the blend shapes run up to %s, so they are taken for percent: 100 is a full weight; "
        "--weights overrules that",
        plug_number_text ("%g", highest).text);
  if (highest > 0 || given != PLUG_WEIGHTS_AUTO)
    plug_header_set_metadata (header, PLUG_FACE_WEIGHTS,
        given == PLUG_WEIGHTS_FRACTION ? PLUG_CSV_FRACTION : PLUG_FACE_PERCENT);

  if (plug_header_count_kind (header, PLUG_KIND_SCALAR) == 0)
    plug_reader_ignore_option (table->reader, "weights", "the table has only poses");
  if (table->options->swap_left_right && !plug_face_swap_sides (header))
    plug_reader_ignore_option (table->reader, "swap-left-right", PLUG_CSV_NOTHING_TO_SWAP);
}

gboolean
plug_csv_table_describe_columns (PlugCsvTable *table, PlugHeader *header, GError **error)
{
  g_autoptr (GHashTable) nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) poses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree Group *groups = g_new0 (Group, table->n_columns);
  Columns columns = { table, header, poses, nodes, 0 };
  gboolean has_numbers = FALSE;

  for (guint i = 0; i < table->n_columns; i++) {
    const PlugCsvColumn *column = &table->columns[i];
    char *key = holds_numbers (column) ? dup_pose_key (column->name) : NULL;

    if (key != NULL)
      g_hash_table_insert (poses, key, GUINT_TO_POINTER (i));
    has_numbers |= holds_numbers (column);
    if (strlen (column->name) > PLUG_MAX_NAME_SIZE + SUFFIX_LENGTH + 1)
      return plug_reader_fail (table->reader, error, PLUG_ERROR_LIMIT,
          "the heading of column %u is longer than the limit of 1 KiB", i + 1);
  }
  if (!has_numbers)
    return plug_reader_fail (table->reader, error, PLUG_ERROR_INVALID,
        "the table has no column of numbers besides its time");

  for (guint i = 0; i < table->n_columns; i++)
    groups[i] = table->columns[i].kind == PLUG_COLUMN_TEXT ? (Group){ PLUG_KIND_DISCRETE, { i } }
                                                           : find_group (&columns, i);
  split_false_rotations (table, groups);
  for (guint i = 0; i < table->n_columns; i++) {
    const PlugCsvColumn *column = &table->columns[i];

    if (column->target == PLUG_NONE && (holds_numbers (column) || column->kind == PLUG_COLUMN_TEXT))
      add_property (&columns, column, &groups[i]);
  }
  describe_face (table, header);
  return TRUE;
}
