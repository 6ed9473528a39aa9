#include "common/json.h"

#include "common/report.h"

#include <math.h>

void
cli_json_add_string (JsonBuilder *json, const char *key, const char *value)
{
  g_autofree char *valid = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

  json_builder_set_member_name (json, key);
  if (valid != NULL)
    json_builder_add_string_value (json, valid);
  else
    json_builder_add_null_value (json);
}

void
cli_json_add_int (JsonBuilder *json, const char *key, gint64 value)
{
  json_builder_add_int_value (json_builder_set_member_name (json, key), value);
}

void
cli_json_add_double (JsonBuilder *json, const char *key, double value)
{
  json_builder_set_member_name (json, key);
  if (isfinite (value))
    json_builder_add_double_value (json, value);
  else
    json_builder_add_null_value (json);
}

void
cli_json_add_boolean (JsonBuilder *json, const char *key, gboolean value)
{
  json_builder_add_boolean_value (json_builder_set_member_name (json, key), value);
}

void
cli_json_begin_object (JsonBuilder *json, const char *key)
{
  json_builder_begin_object (json_builder_set_member_name (json, key));
}

void
cli_json_begin_array (JsonBuilder *json, const char *key)
{
  json_builder_begin_array (json_builder_set_member_name (json, key));
}

void
cli_json_print (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  g_autofree char *text = json_to_string (root, TRUE);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    cli_print ("%s", *line);
}
