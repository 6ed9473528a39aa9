/* Printing strict JSON. */
#pragma once

#include "formats/json/parser.h"
#include "model/header.h"

/* Each function that adds a value or key puts a comma ahead of it where one is needed. */

/* Makes the next value or key start a line, indented by @depth. */
void plug_json_break_line (GString *out, guint depth);

/* @bracket is '{' or '['. The caller appends the closing one. */
void plug_json_open (GString *out, char bracket);

void plug_json_add_key (GString *out, const char *key);
void plug_json_add_line_key (GString *out, guint depth, const char *key);
void plug_json_add_string (GString *out, const char *text);
void plug_json_add_int (GString *out, gint64 value);
void plug_json_add_double (GString *out, double value);
void plug_json_add_word (GString *out, const char *word); /* true, false or null */

/* A key and its value. NULL, and a number that is not finite, become null. */
void plug_json_add_int_member (GString *out, const char *key, gint64 value);
void plug_json_add_string_member (GString *out, const char *key, const char *text);
void plug_json_add_double_member (GString *out, const char *key, double value);
void plug_json_add_boolean_member (GString *out, const char *key, gboolean value);
void plug_json_open_member (GString *out, const char *key, char bracket);

/* One number if @n_floats is 1, and otherwise a list. JSON has no numbers that are not finite, so
 * those become the strings "NaN", "Infinity" and "-Infinity". */
void plug_json_add_floats (GString *out, const float *floats, guint n_floats);

/* A value that was parsed. */
void plug_json_add_value (GString *out, const PlugJsonValue *value);

/* The keys "translation", "rotation" and "scale", where they are not the identity. */
void plug_json_add_transform (GString *out, const PlugTransform *transform);
