/* Parsing JSON, and the Python literals that the first Plug files were written as. */
#pragma once

#include "base/error.h"

typedef enum {
  PLUG_JSON_NULL,
  PLUG_JSON_BOOLEAN,
  PLUG_JSON_NUMBER,
  PLUG_JSON_STRING,
  PLUG_JSON_LIST,
  PLUG_JSON_OBJECT,
} PlugJsonType;

/* Values lie in one array, in the order of the text. What a list or object holds follows it, and
 * for an object that is key, value, key, value... A key is a string or a number. */
typedef struct {
  PlugJsonType type;
  guint size; /* in values: itself and all that it holds */
  gsize offset;
  union {
    double number;      /* also of a boolean */
    const char *string; /* equal strings are at one address */
    guint length;       /* items of a list, or keys of an object */
  };
} PlugJsonValue;

typedef struct {
  const char *text;
  const PlugJsonValue *root;
  guint n_comments;

  /* Private. */
  GStringChunk *strings;
} PlugJson;

/* @text is UTF-8 with LF line ends. It ends in a NUL, and must outlive the result. */
PlugJson *plug_json_parse (const char *text, GError **error);
void plug_json_free (PlugJson *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugJson, plug_json_free)

#define PLUG_JSON_FOR_ITEMS(item, list) \
  for (const PlugJsonValue *item = (list) + 1; item < (list) + (list)->size; item += item->size)

/* The value of each is at @key + 1. */
#define PLUG_JSON_FOR_KEYS(key, object) \
  for (const PlugJsonValue *key = (object) + 1; key < (object) + (object)->size; \
       key += 1 + key[1].size)

/* Whether @value is the string @word, in any letter case. */
gboolean plug_json_is_word (const PlugJsonValue *value, const char *word);

/* The value of the key @word, in any letter case. NULL if it is missing or null. */
const PlugJsonValue *plug_json_find (const PlugJsonValue *object, const char *word);

/* As plug_set_error() and plug_fail(), with the line and column of @value ahead of the message. */
void plug_json_set_error (const PlugJson *json, const PlugJsonValue *value, GError **error,
    PlugError code, const char *format, ...) G_GNUC_PRINTF (5, 6);
#define plug_json_fail(json, value, error, ...) \
  (plug_json_set_error (json, value, error, PLUG_ERROR_INVALID, __VA_ARGS__), FALSE)
#define plug_json_fail_limit(json, value, error, ...) \
  (plug_json_set_error (json, value, error, PLUG_ERROR_LIMIT, __VA_ARGS__), FALSE)

/* The rest fail if @value is something else. @what names it in the message, as in "the rate". */

gboolean plug_json_expect (const PlugJson *json, const PlugJsonValue *value, PlugJsonType type,
    const char *what, GError **error);

/* A number, a boolean, or a string that holds a number, such as "12" or "NaN". */
gboolean plug_json_get_number (const PlugJson *json, const PlugJsonValue *value, const char *what,
    double *number, GError **error);

/* A number if @n_floats is 1, and otherwise a list of that many. */
gboolean plug_json_get_floats (const PlugJson *json, const PlugJsonValue *value, const char *what,
    guint n_floats, float *floats, GError **error);
