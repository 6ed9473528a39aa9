#include "formats/options.h"

#include "base/arithmetic.h"

#include <math.h>

#define MIN_RATE 0.001
#define MAX_RATE 100000
#define MAX_RATE_TERM (1000 * MAX_RATE)

#define fail_option(error, ...) \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

/* Room for a field of any type. */
typedef union {
  gboolean flag;
  double number;
  guint count;
  PlugRate rate;
  const char *text;
  int choice;
} Value;

gboolean
plug_parse_number_option (
    const char *option, const char *text, double low, double high, double *number, GError **error)
{
  char *end = NULL;

  *number = g_ascii_strtod (text, &end);
  if (end == text || *end != '\0' || !isfinite (*number))
    return fail_option (error, "%s needs a number such as 0.5, not '%s'", option, text);
  if (*number >= low && *number <= high)
    return TRUE;

  return fail_option (error, "%s must be from %s to %s, not %s", option,
      plug_number_text ("%g", low).text, plug_number_text ("%g", high).text, text);
}

gboolean
plug_parse_count_option (
    const char *option, const char *text, guint low, guint high, guint *count, GError **error)
{
  guint64 number = 0;

  if (!g_ascii_string_to_unsigned (text, 10, low, high, &number, NULL))
    return fail_option (
        error, "%s needs a whole number from %u to %u, not '%s'", option, low, high, text);
  *count = number;
  return TRUE;
}

static PlugRate
in_lowest_terms (guint n, guint d)
{
  guint divisor = (guint) plug_gcd (n, d);

  return (PlugRate){ n / divisor, d / divisor };
}

gboolean
plug_parse_rate_option (const char *option, const char *text, PlugRate *rate, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);
  double hertz = 0;

  if (g_strv_length (parts) == 2)
    return plug_parse_count_option (option, parts[0], 1, MAX_RATE_TERM, &rate->n, error) &&
        plug_parse_count_option (option, parts[1], 1, MAX_RATE_TERM, &rate->d, error);
  if (!plug_parse_number_option (option, text, MIN_RATE, MAX_RATE, &hertz, error))
    return FALSE;
  if (plug_rate_from_ntsc (hertz, rate))
    return TRUE;

  guint denominator = 1;

  while (MAX (hertz, 1) * denominator * 10 <= MAX_RATE_TERM)
    denominator *= 10;
  *rate = in_lowest_terms ((guint) round (hertz * denominator), denominator);
  return TRUE;
}

static gboolean
parse_choice (const char *option, const char *text, const PlugOptionChoice *choices, int *index,
    GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (int i = 0; choices[i].name != NULL; i++) {
    *index = i;
    if (g_ascii_strcasecmp (text, choices[i].name) == 0)
      return TRUE;
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", choices[i].name);
  }
  return fail_option (error, "%s must be one of %s, not '%s'", option, list->str, text);
}

static gboolean
parse (const PlugOption *option, const char *text, gpointer field, GError **error)
{
  g_autofree char *name = g_strconcat ("--", option->name, NULL);

  switch (option->type) {
    case PLUG_OPTION_FLAG:
      *(gboolean *) field = g_str_equal (text, "true");
      return TRUE;
    case PLUG_OPTION_NUMBER:
      return plug_parse_number_option (name, text, option->min, option->max, field, error);
    case PLUG_OPTION_COUNT:
      return plug_parse_count_option (
          name, text, (guint) option->min, (guint) option->max, field, error);
    case PLUG_OPTION_RATE:
      return plug_parse_rate_option (name, text, field, error);
    case PLUG_OPTION_CHOICE:
      return parse_choice (name, text, option->choices, field, error);
    default:
      *(const char **) field = text;
      return *text != '\0' || fail_option (error, "%s needs a value", name);
  }
}

char *
plug_option_normalise (const PlugOption *option, const char *text, GError **error)
{
  Value value = { 0 };

  if (!parse (option, text, &value, error))
    return NULL;

  GString *out = g_string_new (NULL);

  if (option->type == PLUG_OPTION_NUMBER)
    plug_append_double (out, value.number);
  else if (option->type == PLUG_OPTION_COUNT)
    g_string_printf (out, "%u", value.count);
  else if (option->type == PLUG_OPTION_RATE && value.rate.d == 1)
    g_string_printf (out, "%u", value.rate.n);
  else if (option->type == PLUG_OPTION_RATE)
    g_string_printf (out, "%u/%u", value.rate.n, value.rate.d);
  else
    g_string_assign (
        out, option->type == PLUG_OPTION_CHOICE ? option->choices[value.choice].name : text);
  return g_string_free (out, FALSE);
}

const PlugOptionChoice plug_up_choices[] = {
  { "auto", "Guessed, or as the stream's source had it" },
  { "y", "Y is up" },
  { "z", "Z is up" },
  { NULL },
};

const PlugOption *
plug_option_table_find (const PlugOptionTable *table, const char *name)
{
  PLUG_FOR_OPTIONS (option, table) {
    if (g_str_equal (option->name, name))
      return option;
  }
  return NULL;
}

gpointer
plug_option_table_fill (const PlugOptionTable *table, GHashTable *given, GError **error)
{
  g_autofree guint8 *fields = g_malloc0 (MAX (table->size, 1));

  PLUG_FOR_OPTIONS (option, table) {
    const char *text = given != NULL ? g_hash_table_lookup (given, option->name) : NULL;

    if (option->type == PLUG_OPTION_NUMBER)
      PLUG_OPTION_FIELD (double, fields, option) = option->default_number;
    if (text != NULL && !parse (option, text, fields + option->offset, error))
      return NULL;
  }
  return g_steal_pointer (&fields);
}
