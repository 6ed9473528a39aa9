#include "formats/csv/cells.h"

#include "base/limits.h"
#include "formats/number.h"

#include <string.h>

/* Leaves room for the time, and for columns that hold no values. */
#define MAX_CELLS (PLUG_MAX_VALUES + 1000)

#define DIGITS "0123456789"

/* The quote that opens the next quoted cell, whichever the delimiter is; or NULL. */
static const char *
find_opening_quote (const char *line, const char *from)
{
  for (const char *at = strchr (from, '"'); at != NULL; at = strchr (at + 1, '"')) {
    const char *before = at;

    while (before > line && before[-1] == ' ')
      before--;
    if (before == line || strchr (PLUG_CSV_DELIMITERS, before[-1]) != NULL)
      return at;
  }
  return NULL;
}

/* What follows the quote that closes a cell, or NULL. */
static const char *
skip_quoted (const char *inside)
{
  const char *at = strchr (inside, '"');

  while (at != NULL && at[1] == '"')
    at = strchr (at + 2, '"');
  return at != NULL ? at + 1 : NULL;
}

gboolean
plug_csv_ends_in_quotes (const char *line, gboolean starts_in_quotes)
{
  const char *at = starts_in_quotes ? skip_quoted (line) : line;

  while (at != NULL) {
    const char *quote = find_opening_quote (line, at);

    if (quote == NULL)
      return FALSE;
    at = skip_quoted (quote + 1);
  }
  return TRUE;
}

gboolean
plug_csv_has_delimiter (const char *text, char delimiter)
{
  for (const char *at = text; at != NULL;) {
    const char *quote = find_opening_quote (text, at);

    if (quote == NULL)
      return strchr (at, delimiter) != NULL;
    if (memchr (at, delimiter, (gsize) (quote - at)) != NULL)
      return TRUE;
    at = skip_quoted (quote + 1);
  }
  return FALSE;
}

gboolean
plug_csv_is_blank (const char *text)
{
  return text[strspn (text, PLUG_CSV_DELIMITERS " \"")] == '\0' ||
      (text[0] == '#' && strpbrk (text, PLUG_CSV_DELIMITERS) == NULL);
}

/* Copies the quoted text at *@at to @out and steps over it. Returns the end of the copy. */
static char *
unquote (char **at, char *out)
{
  char *in = *at + 1;

  for (; *in != '\0'; *out++ = *in++) {
    if (*in == '"' && *++in != '"')
      break;
  }
  *at = in;
  return out;
}

gboolean
plug_csv_split (char *text, char delimiter, GPtrArray *cells)
{
  g_ptr_array_set_size (cells, 0);
  for (char *at = text; cells->len < MAX_CELLS; at++) {
    while (*at == ' ')
      at++;

    char *start = at;
    char *kept = *at == '"' ? unquote (&at, start) : start;
    char *end = kept;

    while (*at != delimiter && *at != '\0')
      *end++ = *at++;
    while (end > kept && (end[-1] == ' ' || end[-1] == '\t'))
      end--;

    gboolean is_last = *at == '\0';

    *end = '\0';
    g_ptr_array_add (cells, start);
    if (is_last)
      return TRUE;
  }
  return FALSE;
}

GPtrArray *
plug_csv_split_copy (const char *text, char delimiter)
{
  g_autofree char *copy = g_strdup (text);
  GPtrArray *cells = g_ptr_array_new ();

  if (!plug_csv_split (copy, delimiter, cells))
    g_ptr_array_set_size (cells, 0);
  for (guint i = 0; i < cells->len; i++)
    cells->pdata[i] = g_strdup (cells->pdata[i]);
  g_ptr_array_set_free_func (cells, g_free);
  return cells;
}

guint
plug_csv_width (const GPtrArray *cells)
{
  guint width = cells->len;

  while (width > 0 && *plug_csv_cell (cells, width - 1) == '\0')
    width--;
  return width;
}

PlugCellKind
plug_csv_parse_cell (const char *cell, double *value, char *mark)
{
  static const char *const nothing[] = { "", "NA", "N/A", "#N/A", "null", "None" };
  static const char minus_sign[] = "\u2212";
  const char *end = plug_parse_double (cell, TRUE, value, mark);

  if (G_LIKELY (end != NULL && *end == '\0'))
    return PLUG_CELL_NUMBER;
  if (g_str_has_prefix (cell, minus_sign) && g_ascii_isdigit (cell[strlen (minus_sign)]) &&
      *plug_parse_double (cell + strlen (minus_sign), TRUE, value, mark) == '\0') {
    *value = -*value;
    return PLUG_CELL_NUMBER;
  }

  *mark = 0;
  *value = g_ascii_strcasecmp (cell, "true") == 0;
  if (*value != 0 || g_ascii_strcasecmp (cell, "false") == 0)
    return PLUG_CELL_NUMBER;
  for (guint i = 0; i < G_N_ELEMENTS (nothing); i++) {
    if (g_ascii_strcasecmp (cell, nothing[i]) == 0)
      return PLUG_CELL_EMPTY;
  }
  return PLUG_CELL_TEXT;
}

gboolean
plug_csv_is_padded (const char *cell)
{
  return cell[0] == '0' && g_ascii_isdigit (cell[1]) && cell[strspn (cell, DIGITS)] == '\0';
}

void
plug_csv_pad (GString *text, gsize start, guint width)
{
  gsize first_digit = start + (text->str[start] == '-');

  if (first_digit + strspn (text->str + first_digit, DIGITS) != text->len)
    return;
  while (text->len - start < width)
    g_string_insert_c (text, (gssize) first_digit, '0');
}

/* Whether a spreadsheet could run @text as a formula; a signed number is not one. Leading
 * apostrophes are skipped, so that such text gets another and reads back unchanged. */
static gboolean
needs_guard (const char *text)
{
  const char *start = text + strspn (text, "' ");
  PlugDecimal number;
  const char *end = plug_parse_decimal (start, FALSE, &number);

  return *start != '\0' && strchr ("=+-@\t\r\n", *start) != NULL && (end == NULL || *end != '\0');
}

void
plug_csv_append_text (GString *out, const char *text)
{
  gboolean quotes = strpbrk (text, PLUG_CSV_DELIMITERS "\"\r\n") != NULL || text[0] == ' ' ||
      g_str_has_suffix (text, " ");

  if (quotes)
    g_string_append_c (out, '"');
  if (needs_guard (text))
    g_string_append_c (out, '\'');
  for (const char *at = text; *at != '\0'; at++) {
    if (*at == '"')
      g_string_append_c (out, '"');
    g_string_append_c (out, *at);
  }
  if (quotes)
    g_string_append_c (out, '"');
}

const char *
plug_csv_unguard (const char *cell)
{
  return cell + (*cell == '\'' && needs_guard (cell));
}
