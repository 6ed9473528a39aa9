/* Results for programs. */
#pragma once

#include <json-glib/json-glib.h>

/* Each adds a member to the object that is open. NULL, and what is not finite, become null. */
void cli_json_add_string (JsonBuilder *json, const char *key, const char *value);
void cli_json_add_int (JsonBuilder *json, const char *key, gint64 value);
void cli_json_add_double (JsonBuilder *json, const char *key, double value);
void cli_json_add_boolean (JsonBuilder *json, const char *key, gboolean value);
void cli_json_begin_object (JsonBuilder *json, const char *key);
void cli_json_begin_array (JsonBuilder *json, const char *key);

/* On standard output. */
void cli_json_print (JsonBuilder *json);
