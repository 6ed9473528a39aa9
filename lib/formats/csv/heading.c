#include "formats/csv/heading.h"

#include "base/limits.h"
#include "formats/csv/times.h"

#include <string.h>

#define MAX_TITLE_RECORDS 100
#define MAX_UNIT_RECORDS 3

/* How much a record looks like the heading. */
typedef enum {
  UNLIKELY,
  STANDS_OVER_NUMBERS,
  NAMES_TIME,
  NAMES_TIME_OVER_TIMES,
} Likeness;

static const char *
text_at (const GArray *records, guint index)
{
  return g_array_index (records, PlugCsvRecord, index).text;
}

static gboolean
has_numbers (const GPtrArray *cells)
{
  for (guint i = 0; i < cells->len; i++) {
    double value;
    char mark;

    if (plug_csv_parse_cell (cells->pdata[i], &value, &mark) == PLUG_CELL_NUMBER ||
        plug_csv_time_kind (cells->pdata[i]) != PLUG_TIME_NONE)
      return TRUE;
  }
  return FALSE;
}

int
plug_csv_find_name (const GPtrArray *names, const char *wanted)
{
  g_autofree char *folded_wanted = g_utf8_casefold (wanted, -1);
  int found = -1;

  for (guint i = 0; i < names->len; i++) {
    g_autofree char *folded = g_utf8_casefold (names->pdata[i], -1);

    if (g_str_equal (names->pdata[i], wanted))
      return (int) i;
    if (found < 0 && g_str_equal (folded, folded_wanted))
      found = (int) i;
  }
  return found;
}

static int
find_time_column (const GPtrArray *names, const char *wanted)
{
  guint best_score = 0;
  int best = -1;

  if (wanted != NULL)
    return plug_csv_find_name (names, wanted);
  for (guint i = 0; i < names->len; i++) {
    guint score = plug_csv_time_score (names->pdata[i]);

    if (score > best_score) {
      best_score = score;
      best = (int) i;
    }
  }
  return best;
}

/* Sets the first row of @heading, and returns its cells; or NULL if there is none. */
static GPtrArray *
find_first_row (const GArray *records, PlugCsvHeading *heading)
{
  heading->first_row = heading->record + 1;
  for (guint i = heading->first_row; i < records->len; i++) {
    g_autoptr (GPtrArray) cells = plug_csv_split_copy (text_at (records, i), heading->delimiter);

    if (has_numbers (cells)) {
      heading->first_row = i;
      return g_steal_pointer (&cells);
    }
    if (i == heading->record + MAX_UNIT_RECORDS + 1)
      break;
  }
  return NULL;
}

static Likeness
rate_heading (const GArray *records, const char *time_name, PlugCsvHeading *heading)
{
  g_autoptr (GPtrArray) row = find_first_row (records, heading);
  guint width = plug_csv_width (heading->names);

  heading->time_column = find_time_column (heading->names, time_name);
  if (heading->time_column >= 0 && width > 1) {
    const char *time = row != NULL ? plug_csv_cell (row, (guint) heading->time_column) : "";

    return plug_csv_time_kind (time) != PLUG_TIME_NONE ? NAMES_TIME_OVER_TIMES : NAMES_TIME;
  }
  if (row == NULL || heading->first_row != heading->record + 1 || row->len < width ||
      plug_csv_width (row) > heading->names->len || has_numbers (heading->names))
    return UNLIKELY;
  return STANDS_OVER_NUMBERS;
}

/* NumPy, among others, writes the heading as a comment. */
static const char *
skip_comment_sign (const char *text)
{
  return text + (text[0] == '#' && (text[1] == ' ' || g_ascii_isalpha (text[1])));
}

gboolean
plug_csv_find_heading (const GArray *records, const char *time_name, PlugCsvHeading *heading)
{
  Likeness best = UNLIKELY;

  for (guint i = 0; i < MIN (records->len, MAX_TITLE_RECORDS); i++) {
    const char *text = skip_comment_sign (text_at (records, i));
    gboolean is_split = FALSE;

    for (const char *delimiter = PLUG_CSV_DELIMITERS; *delimiter != '\0'; delimiter++) {
      gboolean splits = plug_csv_has_delimiter (text, *delimiter);

      is_split |= splits;
      /* A line with no delimiter is tried once, with the last, which is not a decimal comma. */
      if (!splits && (delimiter[1] != '\0' || is_split))
        continue;

      PlugCsvHeading other = { i, 0, *delimiter, plug_csv_split_copy (text, *delimiter), -1 };
      Likeness likeness = rate_heading (records, time_name, &other);

      if (likeness > best ||
          (likeness == best && best != UNLIKELY &&
              plug_csv_width (other.names) > plug_csv_width (heading->names))) {
        GPtrArray *beaten = heading->names;

        *heading = other;
        other.names = beaten;
        best = likeness;
      }
      g_clear_pointer (&other.names, g_ptr_array_unref);
    }
    /* If it has numbers it may be a title, as "Time,12:00:00" is, so the search goes on. */
    if (best == NAMES_TIME_OVER_TIMES && !has_numbers (heading->names))
      break;
  }
  return best != UNLIKELY;
}

/* How often each of @names comes. */
static GHashTable *
count_names (const GPtrArray *names)
{
  GHashTable *counts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < names->len; i++) {
    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, names->pdata[i]));

    g_hash_table_insert (counts, names->pdata[i], GUINT_TO_POINTER (count + 1));
  }
  return counts;
}

gboolean
plug_csv_heading_join (PlugCsvHeading *heading, const GArray *records, guint record)
{
  g_autoptr (GHashTable) counts = count_names (heading->names);

  if (g_hash_table_size (counts) == heading->names->len)
    return FALSE;

  g_autoptr (GPtrArray) cells = plug_csv_split_copy (text_at (records, record), heading->delimiter);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  gboolean is_above = record < heading->record;
  const char *part = "";

  /* A title is shorter than a row of headings, which has a cell over most columns. */
  if (cells->len * 2 <= plug_csv_width (heading->names))
    return FALSE;
  for (guint i = 0; i < heading->names->len; i++) {
    const char *name = heading->names->pdata[i];
    gboolean repeats = *name != '\0' && (int) i != heading->time_column &&
        GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) > 1;

    /* A name in a row above also applies to the empty cells on its right. */
    if (*plug_csv_cell (cells, i) != '\0' || !is_above)
      part = plug_csv_cell (cells, i);
    if (!repeats || *part == '\0' || strlen (name) + strlen (part) >= PLUG_MAX_NAME_SIZE)
      g_ptr_array_add (names, g_strdup (name));
    else
      g_ptr_array_add (
          names, g_strconcat (is_above ? part : name, ".", is_above ? name : part, NULL));
  }

  g_autoptr (GHashTable) joined_counts = count_names (names);

  if (g_hash_table_size (joined_counts) == g_hash_table_size (counts))
    return FALSE;
  g_ptr_array_unref (heading->names);
  heading->names = g_steal_pointer (&names);
  return TRUE;
}

gboolean
plug_csv_suggests_subject (const char *heading)
{
  static const char *const endings[] = { "id", "subject", "participant", "person", "actor",
    "performer", "player", "user", "face", "body", "hand", "handedness", "side", "object", "device",
    "tracker", "track", "keypoint", "landmark", "joint", "bone", "marker", "name" };
  g_autofree char *key = plug_csv_dup_key (heading);
  gsize length = strlen (key);

  if (g_str_has_suffix (key, "index"))
    key[length - strlen ("index")] = '\0';
  else if (g_str_has_suffix (key, "idx"))
    key[length - strlen ("idx")] = '\0';
  for (guint i = 0; i < G_N_ELEMENTS (endings); i++) {
    if (g_str_has_suffix (key, endings[i]))
      return !g_str_has_suffix (key, "valid") && !g_str_has_suffix (key, "lid");
  }
  return FALSE;
}
