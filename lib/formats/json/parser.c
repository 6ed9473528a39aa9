#include "formats/json/parser.h"

#include "base/limits.h"
#include "formats/number.h"
#include "formats/text.h"

#include <math.h>
#include <string.h>

typedef struct {
  PlugJson *json;
  const char *at;
  GArray *values;
  GString *scratch;
  GError **error;
} Parser;

static gboolean parse_value (Parser *parser, guint depth);

void
plug_json_set_error (const PlugJson *json, const PlugJsonValue *value, GError **error,
    PlugError code, const char *format, ...)
{
  gsize line = 1;
  gsize column = 1;
  va_list arguments;

  for (const char *at = json->text; at < json->text + value->offset; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
  }
  va_start (arguments, format);
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  plug_set_error (
      error, code, "line %" G_GSIZE_FORMAT ", column %" G_GSIZE_FORMAT ": %s", line, column, cause);
}

static PlugJsonValue
value_here (const Parser *parser, PlugJsonType type)
{
  return (PlugJsonValue){ .type = type, .size = 1, .offset = parser->at - parser->json->text };
}

/* U+2018 to U+201F. */
static gboolean
is_curly_quote (const char *text)
{
  return g_str_has_prefix (text, "\xe2\x80") && ((guchar) text[2] & 0xf8) == 0x98;
}

static gboolean
fail_expecting (const Parser *parser, const char *expected)
{
  PlugJsonValue here = value_here (parser, PLUG_JSON_NULL);

  if (*parser->at == '\0')
    return plug_json_fail (
        parser->json, &here, parser->error, "the file ends where it should have %s", expected);
  if (is_curly_quote (parser->at))
    return plug_json_fail (parser->json, &here, parser->error,
        "this is a curly quote, as word processors write, and JSON needs straight ones (\")");
  return plug_json_fail (parser->json, &here, parser->error, "expected %s, but found %s", expected,
      plug_excerpt (parser->at, (gssize) MAX (strcspn (parser->at, " \n,:]}"), 1)).text);
}

static void
skip_comment (Parser *parser)
{
  const char *end = parser->at[1] == '*' ? strstr (parser->at + 2, "*/") : NULL;

  parser->json->n_comments++;
  parser->at = end != NULL ? end + 2 : parser->at + strcspn (parser->at, "\n");
}

static void
skip_space (Parser *parser)
{
  for (;;) {
    const char *at = parser->at;

    if (g_ascii_isspace (*at))
      parser->at++;
    else if (*at == '#' || (*at == '/' && (at[1] == '/' || at[1] == '*')))
      skip_comment (parser);
    else if (*at == '\xc2' && at[1] == '\xa0') /* a no-break space, as pasted from a web page */
      parser->at += 2;
    else
      return;
  }
}

static gboolean
accept (Parser *parser, char wanted)
{
  skip_space (parser);
  if (*parser->at != wanted)
    return FALSE;
  parser->at++;
  return TRUE;
}

static gboolean
parse_hex (Parser *parser, guint n_digits, gunichar *code)
{
  for (*code = 0; n_digits > 0; n_digits--, parser->at++) {
    if (!g_ascii_isxdigit (*parser->at))
      return fail_expecting (parser, "a hexadecimal digit");
    *code = *code * 16 + (gunichar) g_ascii_xdigit_value (*parser->at);
  }
  return TRUE;
}

static gboolean
parse_code_point (Parser *parser, guint n_digits)
{
  gunichar code;
  gunichar low;

  if (!parse_hex (parser, n_digits, &code))
    return FALSE;
  if (code >= 0xd800 && code < 0xdc00 && parser->at[0] == '\\' && parser->at[1] == 'u') {
    parser->at += 2;
    if (!parse_hex (parser, 4, &low))
      return FALSE;
    if (low >= 0xdc00 && low < 0xe000)
      code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
  }
  g_string_append_unichar (parser->scratch, code != 0 && g_unichar_validate (code) ? code : 0xfffd);
  return TRUE;
}

static gboolean
parse_escape (Parser *parser)
{
  static const char letters[] = "\"'\\/bfnrt";
  static const char meanings[] = "\"'\\/\b\f\n\r\t";
  char letter = *parser->at;
  const char *known = letter != '\0' ? strchr (letters, letter) : NULL;

  if (known == NULL && letter != 'x' && letter != 'u' && letter != 'U')
    return fail_expecting (parser, "an escape such as \\\\ or \\n");
  parser->at++;
  if (known == NULL)
    return parse_code_point (parser, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
  g_string_append_c (parser->scratch, meanings[known - letters]);
  return TRUE;
}

static gboolean
parse_string (Parser *parser)
{
  PlugJsonValue value = value_here (parser, PLUG_JSON_STRING);
  const char stops[] = { *parser->at++, '\\', '\n', '\0' };

  g_string_truncate (parser->scratch, 0);
  for (;;) {
    gsize length = strcspn (parser->at, stops);
    char stop = parser->at[length];

    g_string_append_len (parser->scratch, parser->at, (gssize) length);
    if (stop == '\n' || stop == '\0')
      return plug_json_fail (
          parser->json, &value, parser->error, "the string has no closing quote");
    parser->at += length + 1;
    if (stop != '\\')
      break;
    if (!parse_escape (parser))
      return FALSE;
  }
  value.string = g_string_chunk_insert_const (parser->json->strings, parser->scratch->str);
  g_array_append_val (parser->values, value);
  return TRUE;
}

static gboolean
accept_word (Parser *parser, const char *word)
{
  if (g_ascii_strncasecmp (parser->at, word, strlen (word)) != 0)
    return FALSE;
  parser->at += strlen (word);
  return TRUE;
}

static gboolean
parse_number (Parser *parser, const char *expected)
{
  PlugJsonValue value = value_here (parser, PLUG_JSON_NUMBER);
  /* Python prints a number that came from numpy as np.float64(0.5). */
  gsize wrapper =
      strncmp (parser->at, "np.", 3) == 0 ? strspn (parser->at, G_CSET_a_2_z G_CSET_DIGITS ".") : 0;
  gboolean wrapped = wrapper > 0 && parser->at[wrapper] == '(';
  const char *end =
      plug_parse_double (parser->at + (wrapped ? wrapper + 1 : 0), FALSE, &value.number, NULL);

  if (end == NULL || g_ascii_isalnum (*end) || (wrapped && *end != ')'))
    return fail_expecting (parser, expected);
  parser->at = end + wrapped;
  g_array_append_val (parser->values, value);
  return TRUE;
}

static gboolean
parse_string_or_number (Parser *parser, const char *expected)
{
  skip_space (parser);
  /* Python 2 marks its strings of characters. */
  if (parser->at[0] == 'u' && (parser->at[1] == '\'' || parser->at[1] == '"'))
    parser->at++;
  if (*parser->at == '\'' || *parser->at == '"')
    return parse_string (parser);
  return parse_number (parser, expected);
}

static gboolean
parse_key (Parser *parser)
{
  return parse_string_or_number (parser, "a name in quotes or a frame number") &&
      (accept (parser, ':') || fail_expecting (parser, "\":\""));
}

static gboolean
parse_container (Parser *parser, PlugJsonType type, char close, guint depth)
{
  PlugJsonValue container = value_here (parser, type);
  guint index = parser->values->len;
  char expected[] = "\",\" or \"?\"";

  if (depth == PLUG_MAX_JSON_NESTING)
    return plug_json_fail_limit (parser->json, &container, parser->error,
        "the nesting is deeper than the limit of %d", PLUG_MAX_JSON_NESTING);
  *strchr (expected, '?') = close;
  g_array_append_val (parser->values, container);
  parser->at++;

  for (; !accept (parser, close); container.length++) {
    if ((type == PLUG_JSON_OBJECT && !parse_key (parser)) || !parse_value (parser, depth + 1))
      return FALSE;
    if (!accept (parser, ',') && *parser->at != close)
      return fail_expecting (parser, expected);
  }
  container.size = parser->values->len - index;
  g_array_index (parser->values, PlugJsonValue, index) = container;
  return TRUE;
}

static gboolean
parse_value (Parser *parser, guint depth)
{
  skip_space (parser);

  PlugJsonValue word = value_here (parser, PLUG_JSON_BOOLEAN);
  char first = *parser->at;

  if (parser->values->len >= G_MAXINT)
    return plug_fail (parser->error, PLUG_ERROR_LIMIT, "the file holds too many values");
  if (first == '{')
    return parse_container (parser, PLUG_JSON_OBJECT, '}', depth);
  if (first == '[' || first == '(')
    return parse_container (parser, PLUG_JSON_LIST, first == '[' ? ']' : ')', depth);
  if (!g_ascii_isalpha (first))
    return parse_string_or_number (parser, "a value");

  if (accept_word (parser, "true"))
    word.number = 1;
  else if (accept_word (parser, "null") || accept_word (parser, "none"))
    word.type = PLUG_JSON_NULL;
  else if (!accept_word (parser, "false"))
    return parse_string_or_number (parser, "a value");
  g_array_append_val (parser->values, word);
  return TRUE;
}

PlugJson *
plug_json_parse (const char *text, GError **error)
{
  g_autoptr (PlugJson) json = g_new0 (PlugJson, 1);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (PlugJsonValue));
  g_autoptr (GString) scratch = g_string_new (NULL);
  Parser parser = { json, text, values, scratch, error };

  json->text = text;
  json->strings = g_string_chunk_new (1024);
  if (!parse_value (&parser, 0))
    return NULL;
  if (!accept (&parser, '\0')) {
    fail_expecting (&parser, "the end of the file");
    return NULL;
  }
  json->root = g_array_steal (values, NULL);
  return g_steal_pointer (&json);
}

void
plug_json_free (PlugJson *json)
{
  g_free ((gpointer) json->root);
  g_string_chunk_free (json->strings);
  g_free (json);
}

gboolean
plug_json_is_word (const PlugJsonValue *value, const char *word)
{
  return value->type == PLUG_JSON_STRING && g_ascii_strcasecmp (value->string, word) == 0;
}

const PlugJsonValue *
plug_json_find (const PlugJsonValue *object, const char *word)
{
  PLUG_JSON_FOR_KEYS (key, object) {
    if (plug_json_is_word (key, word))
      return key[1].type != PLUG_JSON_NULL ? key + 1 : NULL;
  }
  return NULL;
}

gboolean
plug_json_expect (const PlugJson *json, const PlugJsonValue *value, PlugJsonType type,
    const char *what, GError **error)
{
  static const char *const names[] = { "null", "true or false", "a number", "a string", "a list",
    "an object" };

  return value->type == type ||
      plug_json_fail (
          json, value, error, "%s must be %s, not %s", what, names[type], names[value->type]);
}

gboolean
plug_json_get_number (const PlugJson *json, const PlugJsonValue *value, const char *what,
    double *number, GError **error)
{
  if (value->type != PLUG_JSON_STRING) {
    *number = value->number;
    return value->type == PLUG_JSON_BOOLEAN ||
        plug_json_expect (json, value, PLUG_JSON_NUMBER, what, error);
  }

  const char *end =
      plug_parse_double (value->string + strspn (value->string, " "), FALSE, number, NULL);

  return (end != NULL && end[strspn (end, " ")] == '\0') ||
      plug_json_fail (json, value, error, "%s must be a number such as 12 or 0.5, not %s", what,
          plug_excerpt (value->string, -1).text);
}

static gboolean
get_float (
    const PlugJson *json, const PlugJsonValue *value, const char *what, float *out, GError **error)
{
  double number = NAN;

  if (value->type != PLUG_JSON_NULL && !plug_json_get_number (json, value, what, &number, error))
    return FALSE;
  *out = (float) number;
  return isfinite (*out) || !isfinite (number) ||
      plug_json_fail (json, value, error, "%s is too large for a 32-bit float", what);
}

gboolean
plug_json_get_floats (const PlugJson *json, const PlugJsonValue *value, const char *what,
    guint n_floats, float *floats, GError **error)
{
  if (n_floats == 1)
    return get_float (json, value, what, floats, error);
  if (value->type == PLUG_JSON_NULL) {
    for (guint i = 0; i < n_floats; i++)
      floats[i] = NAN;
    return TRUE;
  }
  if (value->type != PLUG_JSON_LIST || value->length != n_floats)
    return plug_json_fail (json, value, error, "%s must be a list of %u numbers", what, n_floats);

  PLUG_JSON_FOR_ITEMS (item, value) {
    if (!get_float (json, item, what, floats++, error))
      return FALSE;
  }
  return TRUE;
}
