/* ASCII FBX: `Name: value, value { records }`. An array is `*COUNT { a: number, number }`, and a
 * comment runs from a semicolon to the end of its line. */
#include "formats/fbx/tree.h"

#include "base/error.h"
#include "formats/number.h"

#include <string.h>

#define SPACE " \t\r\n"
#define DELIMITERS SPACE ",:;{}\""

static const char *
skip_space (const char *at)
{
  while (*(at += strspn (at, SPACE)) == ';')
    at += strcspn (at, "\r\n");
  return at;
}

static gboolean
is_at_name (const char *at)
{
  gsize size = strcspn (at, DELIMITERS);

  return size > 0 && at[size] == ':';
}

/* The parsers of values return where the value ends, or NULL. */

static const char *
parse_array (const char *at, PlugFbxValue *value)
{
  char *end;
  guint64 count = g_ascii_strtoull (at + 1, &end, 10);
  const char *opening = skip_space (end);
  const char *closing = *opening == '{' ? strchr (opening, '}') : NULL;

  if (closing == NULL || count > (guint64) (closing - opening))
    return NULL;
  *value = (PlugFbxValue){ '*', .count = (guint32) count, .bytes = opening + 1 };
  return closing + 1;
}

static const char *
parse_value (const char *at, PlugFbxValue *value)
{
  if (*at == '*')
    return parse_array (at, value);
  if (*at == '"') {
    gsize size = strcspn (at + 1, "\"");

    *value = (PlugFbxValue){ 'S', .size = (guint32) size, .bytes = at + 1 };
    return at[size + 1] == '"' ? at + size + 2 : NULL;
  }

  const char *end = at + strcspn (at, DELIMITERS);
  char *integer_end;

  *value = (PlugFbxValue){ 'L', .integer = g_ascii_strtoll (at, &integer_end, 10) };
  /* Some writers give identifiers without a sign. */
  if (value->integer == G_MAXINT64)
    value->integer = (gint64) g_ascii_strtoull (at, NULL, 10);
  if (integer_end != end)
    value->type = 'D';
  if (integer_end != end && plug_parse_double (at, FALSE, &value->real, NULL) != end)
    *value = (PlugFbxValue){ 'S', .size = (guint32) (end - at), .bytes = at };
  return end > at ? end : NULL;
}

static gboolean
parse_values (PlugFbxTree *tree, const char **at, GError **error)
{
  for (*at = skip_space (*at); strchr ("{}", **at) == NULL && !is_at_name (*at);) {
    PlugFbxValue value;
    const char *end = **at == ',' ? *at + 1 : parse_value (*at, &value);

    if (end == NULL)
      return plug_fail (error, PLUG_ERROR_INVALID, "a value is damaged or cut short");
    if (**at != ',' && !plug_fbx_tree_add_value (tree, value, error))
      return FALSE;
    *at = skip_space (end);
  }
  return TRUE;
}

/* Stops at a closing brace, or at the end of the text. */
static gboolean
/* NOLINTNEXTLINE(misc-no-recursion): the tree limits the depth. */
parse_list (PlugFbxTree *tree, const char **at, guint depth, GError **error)
{
  while (*(*at = skip_space (*at)) != '\0' && **at != '}') {
    guint index = tree->records->len;
    gsize name_size = strcspn (*at, DELIMITERS);

    if (!is_at_name (*at))
      return plug_fail (error, PLUG_ERROR_INVALID, "expected the name of a record, and a colon");
    if (!plug_fbx_tree_open_record (tree, *at, name_size, depth, error))
      return FALSE;
    *at += name_size + 1;
    if (!parse_values (tree, at, error))
      return FALSE;
    if (**at == '{') {
      ++*at;
      if (!parse_list (tree, at, depth + 1, error))
        return FALSE;
      if (**at != '}')
        return plug_fail (error, PLUG_ERROR_INVALID, "the file is cut short");
      ++*at;
    }
    plug_fbx_tree_close_record (tree, index);
  }
  return TRUE;
}

gboolean
plug_fbx_parse_ascii (PlugFbxTree *tree, const char *data, gsize size, GError **error)
{
  const char *at = data + (g_str_has_prefix (data, "\xef\xbb\xbf") ? 3 : 0);
  guint line = 1;

  if (parse_list (tree, &at, 0, error) &&
      (at == data + size ||
          plug_fail (error, PLUG_ERROR_INVALID, "expected the name of a record, and a colon")))
    return TRUE;
  for (; data < at; data++)
    line += *data == '\n' || (*data == '\r' && data[1] != '\n');
  g_prefix_error (error, "line %u: ", line);
  return FALSE;
}

gboolean
plug_fbx_decode_ascii (const PlugFbxValue *array, double *numbers)
{
  const char *at = skip_space (array->bytes);

  if (g_str_has_prefix (at, "a:"))
    at = skip_space (at + 2);
  for (guint i = 0; i < array->count; i++) {
    at = plug_parse_double (at, FALSE, &numbers[i], NULL);
    if (at == NULL)
      return FALSE;
    at += strspn (at, SPACE ",");
  }
  return *at == '}';
}
