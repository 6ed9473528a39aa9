#include "formats/bone-overrides.h"

#include "formats/json/parser.h"
#include "formats/text.h"
#include "rig/find/pins.h"

#include <errno.h>
#include <glib/gstdio.h>

#define MAX_FILE_SIZE (1 << 20)

typedef struct {
  const char *path;
  const PlugJson *json;
} Document;

static char *
describe_place (const Document *document, const PlugJsonValue *value)
{
  guint line = 1;

  for (gsize i = 0; i < value->offset; i++)
    line += document->json->text[i] == '\n';
  return g_strdup_printf ("%s: line %u", document->path, line);
}

/* VRM 0.x and Unity call a thumb's joints proximal, intermediate and distal, where VRM 1.0 has
 * metacarpal, proximal and distal. Only "intermediate" tells which is meant. */
static gboolean
has_old_thumbs (const PlugJsonValue *object)
{
  PLUG_JSON_FOR_KEYS (key, object) {
    if (key->type == PLUG_JSON_STRING && plug_bone_from_name (key->string) < 0 &&
        plug_bone_from_unity_name (key->string) >= 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_bone (const Document *document, const PlugJsonValue *key, gboolean is_old, GHashTable *table,
    GError **error)
{
  const PlugJson *json = document->json;
  const PlugJsonValue *value = key + 1;

  if (!plug_json_expect (json, key, PLUG_JSON_STRING, "the name of a bone", error))
    return FALSE;

  int bone = (is_old ? plug_bone_from_unity_name : plug_bone_from_name) (key->string);

  if (bone < 0 && plug_bone_from_name (key->string) >= 0)
    return plug_json_fail (json, key, error,
        "%s is VRM 1.0's name, but the map also has VRM 0.x's ThumbIntermediate; call a thumb's "
        "joints Metacarpal, Proximal and Distal",
        plug_excerpt (key->string, -1).text);
  if (bone < 0)
    return plug_json_fail (json, key, error,
        "no bone is called %s; they have VRM 1.0's names, such as \"leftUpperArm\"",
        plug_excerpt (key->string, -1).text);

  const char *name = plug_bones[bone].name;

  if (g_hash_table_contains (table, name))
    return plug_json_fail (json, key, error, "%s is given twice", name);
  if (value->type != PLUG_JSON_STRING && value->type != PLUG_JSON_NULL)
    return plug_json_fail (json, value, error, "%s needs the name of a node, or null", name);

  const char *node = value->type == PLUG_JSON_STRING ? value->string : "";

  for (int other = 0; other < PLUG_N_BONES && node[0] != '\0'; other++) {
    if (g_strcmp0 (g_hash_table_lookup (table, plug_bones[other].name), node) == 0)
      return plug_json_fail (json, value, error, "%s cannot be both %s and %s",
          plug_excerpt (node, -1).text, plug_bones[other].name, name);
  }
  g_hash_table_insert (table, g_strdup (name), g_strdup (node));
  g_hash_table_insert (
      table, g_strconcat (PLUG_OVERRIDE_PLACE_PREFIX, name, NULL), describe_place (document, key));
  return TRUE;
}

/* @character is NULL inside that object. */
static gboolean
read_object (const Document *document, const PlugJsonValue *object, GHashTable **table,
    const PlugJsonValue **character, GError **error)
{
  if (!plug_json_expect (document->json, object, PLUG_JSON_OBJECT,
          character != NULL ? "a bone map" : "\"character\"", error))
    return FALSE;

  gboolean is_old = has_old_thumbs (object);

  PLUG_JSON_FOR_KEYS (key, object) {
    if (character != NULL && plug_json_is_word (key, "character")) {
      if (*character != NULL)
        return plug_json_fail (document->json, key, error, "\"character\" is given twice");
      *character = key + 1;
      continue;
    }
    if (*table == NULL)
      *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
    if (!read_bone (document, key, is_old, *table, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_line (gpointer text, char *line, gsize length, guint64 number, GError **error)
{
  g_string_append_c (g_string_append_len (text, line, (gssize) length), '\n');
  return TRUE;
}

static gboolean
parse (const char *path, const void *data, gsize size, PlugBoneOverrides *overrides, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PlugText) lines = plug_text_new (NULL, add_line, text);

  if (size > MAX_FILE_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a bone map may be 1 MiB at most");
  if (!plug_text_push (lines, data, size, error) || !plug_text_finish (lines, error))
    return FALSE;

  g_autoptr (PlugJson) json = plug_json_parse (text->str, error);
  Document document = { path, json };
  const PlugJsonValue *character = NULL;

  return json != NULL && read_object (&document, json->root, &overrides->take, &character, error) &&
      (character == NULL || read_object (&document, character, &overrides->character, NULL, error));
}

gboolean
plug_bone_overrides_parse (
    const char *path, const void *data, gsize size, PlugBoneOverrides *overrides, GError **error)
{
  *overrides = (PlugBoneOverrides){ NULL, NULL };
  if (parse (path, data, size, overrides, error))
    return TRUE;
  plug_bone_overrides_clear (overrides);
  g_prefix_error (error, "%s: ", path);
  return FALSE;
}

gboolean
plug_bone_overrides_read (const char *path, PlugBoneOverrides *overrides, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *data = g_malloc (MAX_FILE_SIZE + 1);
  FILE *file = g_fopen (path, "rb");
  gsize size = file != NULL ? fread (data, 1, MAX_FILE_SIZE + 1, file) : 0;
  int failure = file == NULL || ferror (file) ? errno : 0;

  if (file != NULL)
    fclose (file);
  if (failure == 0)
    return plug_bone_overrides_parse (shown, data, size, overrides, error);
  *overrides = (PlugBoneOverrides){ NULL, NULL };
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (failure), "%s: %s", shown,
      g_strerror (failure));
  return FALSE;
}

gboolean
plug_bone_overrides_give_to_character (PlugBoneOverrides *overrides, GError **error)
{
  if (overrides->take == NULL || overrides->character != NULL)
    return plug_fail (
        error, PLUG_ERROR_INVALID, "map-character needs a bone map with no \"character\" object");
  overrides->character = g_steal_pointer (&overrides->take);
  return TRUE;
}

void
plug_bone_overrides_clear (PlugBoneOverrides *overrides)
{
  g_clear_pointer (&overrides->take, g_hash_table_unref);
  g_clear_pointer (&overrides->character, g_hash_table_unref);
}
