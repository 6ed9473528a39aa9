#include "formats/csv/columns.h"

#include "base/limits.h"
#include "formats/csv/cells.h"
#include "formats/csv/conventions.h"

#include <math.h>
#include <string.h>

#define SUFFIX_LENGTH (sizeof ".tx" - 1)

/* Four columns whose length is further than this from 1 are not a rotation. */
#define UNIT_SLACK 0.01

typedef struct {
  const GPtrArray *names;
  const GPtrArray *rows;
  int *targets;
  PlugHeader *header;
  GHashTable *pose_columns; /* indices by dup_pose_key() */
  GHashTable *nodes;        /* indices by name */
  guint n_values;
} Columns;

static PlugCellKind
parse_at (const Columns *columns, guint row, guint column, double *value)
{
  const GPtrArray *cells = columns->rows->pdata[row];
  char mark;

  return column < cells->len ? plug_csv_parse_cell (cells->pdata[column], value, &mark)
                             : PLUG_CELL_EMPTY;
}

/* NUMBER if any cell is one, or else TEXT if any is that. */
static PlugCellKind
survey (const Columns *columns, guint column)
{
  PlugCellKind found = PLUG_CELL_EMPTY;
  double value;

  for (guint row = 0; row < columns->rows->len && found != PLUG_CELL_NUMBER; row++) {
    PlugCellKind kind = parse_at (columns, row, column, &value);

    found = kind != PLUG_CELL_EMPTY ? kind : found;
  }
  return found;
}

static void
leave_out_text (Columns *columns, PlugReader *reader)
{
  const char *first = NULL;
  guint n_text = 0;

  for (guint i = 0; i < columns->names->len; i++) {
    const char *name = columns->names->pdata[i];
    PlugCellKind kind =
        columns->targets[i] == PLUG_COLUMN_UNDECIDED ? survey (columns, i) : PLUG_CELL_NUMBER;

    if (kind == PLUG_CELL_EMPTY && *name == '\0') {
      columns->targets[i] = PLUG_COLUMN_UNUSED;
    } else if (kind == PLUG_CELL_TEXT) {
      columns->targets[i] = PLUG_COLUMN_IGNORED;
      first = n_text++ == 0 ? name : first;
    }
  }
  if (n_text == 1)
    plug_reader_warn (reader, "the column %s holds text, not numbers, and is left out",
        plug_excerpt (first, -1).text);
  else if (n_text > 1)
    plug_reader_warn (reader, "%u columns, from %s on, hold text, not numbers, and are left out",
        n_text, plug_excerpt (first, -1).text);
}

static gboolean
holds_rotations (const Columns *columns, const guint parts[4])
{
  for (guint row = 0; row < columns->rows->len; row++) {
    double squared = 0;

    for (guint i = 0; i < 4; i++) {
      double value;

      squared +=
          parse_at (columns, row, parts[i], &value) == PLUG_CELL_NUMBER ? value * value : NAN;
    }
    if (fabs (sqrt (squared) - 1) > UNIT_SLACK)
      return FALSE;
  }
  return TRUE;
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

/* If @column is one of a whole set such as NODE.tx, NODE.ty and NODE.tz, puts their columns in
 * @parts and returns their kind. Otherwise it is a scalar. */
static PlugKind
find_parts (const Columns *columns, guint column, guint parts[4])
{
  g_autofree char *key = dup_pose_key (columns->names->pdata[column]);
  char *letters = key != NULL ? key + strlen (key) - 2 : NULL;
  PlugKind kind = PLUG_KIND_SCALAR;
  gboolean is_among_them = FALSE;

  for (PlugKind motion = PLUG_KIND_TRANSLATION; motion <= PLUG_KIND_SCALE && key != NULL; motion++)
    kind = letters[0] == plug_csv_kind_letter (motion) ? motion : kind;
  if (kind == PLUG_KIND_SCALAR)
    return kind;

  for (guint i = 0; i < plug_kind_width (kind); i++) {
    gpointer found;

    letters[1] = PLUG_CSV_COMPONENTS[i];
    if (!g_hash_table_lookup_extended (columns->pose_columns, key, NULL, &found))
      return PLUG_KIND_SCALAR;
    parts[i] = GPOINTER_TO_UINT (found);
    if (columns->targets[parts[i]] != PLUG_COLUMN_UNDECIDED)
      return PLUG_KIND_SCALAR;
    is_among_them |= parts[i] == column;
  }
  return is_among_them && (kind != PLUG_KIND_ROTATION || holds_rotations (columns, parts))
      ? kind
      : PLUG_KIND_SCALAR;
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
add_property (Columns *columns, guint column, gboolean swap_left_right)
{
  const char *name = plug_csv_unguard (columns->names->pdata[column]);
  guint parts[4] = { 0 };
  PlugKind kind = find_parts (columns, column, parts);

  if (kind == PLUG_KIND_SCALAR) {
    parts[0] = column;
    plug_header_add_value (columns->header,
        swap_left_right ? plug_csv_swap_left_right (name) : name, kind, PLUG_NONE, 0);
  } else {
    plug_header_add_motion (columns->header, ensure_node (columns, name), kind);
  }
  for (guint i = 0; i < plug_kind_width (kind); i++)
    columns->targets[parts[i]] = (int) columns->n_values++;
}

gboolean
plug_csv_describe_columns (PlugReader *reader, const GPtrArray *names, const GPtrArray *rows,
    gboolean swap_left_right, int *targets, PlugHeader *header, GError **error)
{
  g_autoptr (GHashTable) nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) poses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Columns columns = { names, rows, targets, header, poses, nodes, 0 };

  for (guint i = 0; i < names->len; i++) {
    char *key = dup_pose_key (names->pdata[i]);

    if (key != NULL)
      g_hash_table_insert (poses, key, GUINT_TO_POINTER (i));

    if (strlen (names->pdata[i]) > PLUG_MAX_NAME_SIZE + SUFFIX_LENGTH + 1)
      return plug_reader_fail (reader, error, PLUG_ERROR_LIMIT,
          "the heading of column %u is longer than the limit of 1 KiB", i + 1);
  }
  leave_out_text (&columns, reader);
  for (guint i = 0; i < names->len; i++) {
    if (targets[i] == PLUG_COLUMN_UNDECIDED)
      add_property (&columns, i, swap_left_right);
  }
  return columns.n_values > 0 ||
      plug_reader_fail (
          reader, error, PLUG_ERROR_INVALID, "the table has no column of numbers besides its time");
}
