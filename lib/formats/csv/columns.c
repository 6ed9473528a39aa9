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
  GHashTable *nodes; /* indices by name */
  guint n_values;
} Columns;

static PlugCellKind
parse_at (const Columns *columns, guint row, guint column, double *value)
{
  char mark;

  return plug_csv_parse_cell (plug_csv_cell (columns->rows->pdata[row], column), value, &mark);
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
holds_rotations (const Columns *columns, guint first)
{
  for (guint row = 0; row < columns->rows->len; row++) {
    double squared = 0;

    for (guint i = first; i < first + 4; i++) {
      double value;

      squared += parse_at (columns, row, i, &value) == PLUG_CELL_NUMBER ? value * value : NAN;
    }
    if (fabs (sqrt (squared) - 1) > UNIT_SLACK)
      return FALSE;
  }
  return TRUE;
}

/* Whether the columns from @first on are NODE.tx, NODE.ty and NODE.tz, or the like for @kind. */
static gboolean
is_motion (const Columns *columns, guint first, PlugKind kind)
{
  const char *name = columns->names->pdata[first];
  gsize length = strlen (name);

  if (length <= SUFFIX_LENGTH || first + plug_kind_width (kind) > columns->names->len)
    return FALSE;
  for (guint i = 0; i < plug_kind_width (kind); i++) {
    const char *other = columns->names->pdata[first + i];
    const char suffix[] = { '.', plug_csv_kind_letter (kind), PLUG_CSV_COMPONENTS[i], '\0' };

    if (columns->targets[first + i] != PLUG_COLUMN_UNDECIDED ||
        strncmp (other, name, length - SUFFIX_LENGTH) != 0 ||
        g_ascii_strcasecmp (other + length - SUFFIX_LENGTH, suffix) != 0)
      return FALSE;
  }
  return kind != PLUG_KIND_ROTATION || holds_rotations (columns, first);
}

static void
add_motion (Columns *columns, const char *heading, PlugKind kind)
{
  g_autofree char *name = g_strndup (heading, strlen (heading) - SUFFIX_LENGTH);
  /* The index of the last node of that name, and below it a bit for each kind that it has. */
  guint known = GPOINTER_TO_UINT (g_hash_table_lookup (columns->nodes, name));

  if (known == 0 || (known & (1U << kind)))
    known = (guint) plug_header_add_node (columns->header, name, PLUG_NONE, NULL) << 8;
  plug_header_add_motion (columns->header, (int) (known >> 8), kind);
  g_hash_table_insert (
      columns->nodes, g_steal_pointer (&name), GUINT_TO_POINTER (known | 1U << kind));
}

static void
add_property (Columns *columns, guint first, gboolean swap_left_right)
{
  const char *name = plug_csv_unguard (columns->names->pdata[first]);
  PlugKind kind = PLUG_KIND_SCALAR;

  for (PlugKind motion = PLUG_KIND_TRANSLATION; motion <= PLUG_KIND_SCALE; motion++)
    kind = is_motion (columns, first, motion) ? motion : kind;
  if (kind != PLUG_KIND_SCALAR)
    add_motion (columns, name, kind);
  else
    plug_header_add_value (columns->header,
        swap_left_right ? plug_csv_swap_left_right (name) : name, kind, PLUG_NONE, 0);
  for (guint i = 0; i < plug_kind_width (kind); i++)
    columns->targets[first + i] = (int) columns->n_values++;
}

gboolean
plug_csv_describe_columns (PlugReader *reader, const GPtrArray *names, const GPtrArray *rows,
    gboolean swap_left_right, int *targets, PlugHeader *header, GError **error)
{
  g_autoptr (GHashTable) nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Columns columns = { names, rows, targets, header, nodes, 0 };

  for (guint i = 0; i < names->len; i++) {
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
