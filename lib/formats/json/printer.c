#include "formats/json/printer.h"

#include "formats/number.h"

#include <math.h>
#include <string.h>

static void
separate (GString *out)
{
  if (out->len > 0 && strchr ("{[: \n", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');
}

void
plug_json_break_line (GString *out, guint depth)
{
  separate (out);
  g_string_append_printf (out, "\n%*s", (int) depth, "");
}

void
plug_json_open (GString *out, char bracket)
{
  separate (out);
  g_string_append_c (out, bracket);
}

void
plug_json_add_key (GString *out, const char *key)
{
  plug_json_add_string (out, key);
  g_string_append_c (out, ':');
}

void
plug_json_add_line_key (GString *out, guint depth, const char *key)
{
  plug_json_break_line (out, depth);
  plug_json_add_key (out, key);
}

void
plug_json_add_string (GString *out, const char *text)
{
  g_autofree char *valid = g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  plug_json_open (out, '"');
  for (const char *at = valid != NULL ? valid : text; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    /* Besides what JSON demands, whatever a terminal would obey or JavaScript take for a break. */
    if (g_unichar_iscntrl (character) || character == 0x2028 || character == 0x2029)
      g_string_append_printf (out, "\\u%04x", character);
    else if (character == '"' || character == '\\')
      g_string_append_printf (out, "\\%c", *at);
    else
      g_string_append_len (out, at, g_utf8_next_char (at) - at);
  }
  g_string_append_c (out, '"');
}

void
plug_json_add_int (GString *out, gint64 value)
{
  separate (out);
  plug_append_fixed (out, value, 0);
}

void
plug_json_add_double (GString *out, double value)
{
  separate (out);
  plug_append_double (out, value);
}

void
plug_json_add_word (GString *out, const char *word)
{
  separate (out);
  g_string_append (out, word);
}

void
plug_json_add_int_member (GString *out, const char *key, gint64 value)
{
  plug_json_add_key (out, key);
  plug_json_add_int (out, value);
}

void
plug_json_add_string_member (GString *out, const char *key, const char *text)
{
  plug_json_add_key (out, key);
  if (text != NULL)
    plug_json_add_string (out, text);
  else
    plug_json_add_word (out, "null");
}

void
plug_json_add_double_member (GString *out, const char *key, double value)
{
  plug_json_add_key (out, key);
  if (isfinite (value))
    plug_json_add_double (out, value);
  else
    plug_json_add_word (out, "null");
}

void
plug_json_add_boolean_member (GString *out, const char *key, gboolean value)
{
  plug_json_add_key (out, key);
  plug_json_add_word (out, value ? "true" : "false");
}

void
plug_json_open_member (GString *out, const char *key, char bracket)
{
  plug_json_add_key (out, key);
  plug_json_open (out, bracket);
}

static void
add_float (GString *out, float value)
{
  separate (out);
  if (!isfinite (value))
    g_string_append (out, isnan (value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  else if (value == 0 && signbit (value))
    g_string_append (out, "-0.0");
  else
    plug_append_float (out, value);
}

void
plug_json_add_floats (GString *out, const float *floats, guint n_floats)
{
  if (n_floats == 1) {
    add_float (out, floats[0]);
    return;
  }
  plug_json_open (out, '[');
  for (guint i = 0; i < n_floats; i++)
    add_float (out, floats[i]);
  g_string_append_c (out, ']');
}

void
plug_json_add_value (GString *out, const PlugJsonValue *value)
{
  guint index = 0;

  switch (value->type) {
    case PLUG_JSON_NULL:
      plug_json_add_word (out, "null");
      break;
    case PLUG_JSON_BOOLEAN:
      plug_json_add_word (out, value->number != 0 ? "true" : "false");
      break;
    case PLUG_JSON_NUMBER:
      plug_json_add_double (out, value->number);
      break;
    case PLUG_JSON_STRING:
      plug_json_add_string (out, value->string);
      break;
    default:
      plug_json_open (out, value->type == PLUG_JSON_LIST ? '[' : '{');
      PLUG_JSON_FOR_ITEMS (item, value) {
        plug_json_add_value (out, item);
        if (value->type == PLUG_JSON_OBJECT && index++ % 2 == 0)
          g_string_append_c (out, ':');
      }
      g_string_append_c (out, value->type == PLUG_JSON_LIST ? ']' : '}');
  }
}

static void
add_part (GString *out, PlugKind kind, const float *part, const float *identity)
{
  if (memcmp (part, identity, plug_kind_width (kind) * sizeof (float)) == 0)
    return;
  plug_json_add_key (out, plug_kind_name (kind));
  plug_json_add_floats (out, part, plug_kind_width (kind));
}

void
plug_json_add_transform (GString *out, const PlugTransform *transform)
{
  static const PlugTransform identity = PLUG_TRANSFORM_IDENTITY;

  add_part (out, PLUG_KIND_TRANSLATION, transform->translation, identity.translation);
  add_part (out, PLUG_KIND_ROTATION, transform->rotation, identity.rotation);
  add_part (out, PLUG_KIND_SCALE, transform->scale, identity.scale);
}
