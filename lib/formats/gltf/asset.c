#include "formats/gltf/asset.h"

#include "base/limits.h"
#include "formats/gltf/uri.h"
#include "formats/text.h"

#include <float.h>
#include <math.h>
#include <plug/header.h>
#include <string.h>

#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8
#define MAX_MEMBERS 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const list_names[PLUG_ASSET_N_LISTS] = { "accessors", "animations", "buffers",
  "bufferViews", "images", "meshes", "nodes", "scenes", "skins" };

const PlugJsonValue *
plug_gltf_find (const PlugJsonValue *object, const char *key)
{
  if (object == NULL || object->type != PLUG_JSON_OBJECT)
    return NULL;
  PLUG_JSON_FOR_KEYS (name, object) {
    if (name->type == PLUG_JSON_STRING && g_str_equal (name->string, key))
      return name[1].type != PLUG_JSON_NULL ? name + 1 : NULL;
  }
  return NULL;
}

const PlugJsonValue *
plug_gltf_find_typed (const PlugJsonValue *object, const char *key, PlugJsonType type)
{
  const PlugJsonValue *value = plug_gltf_find (object, key);

  return value != NULL && value->type == type ? value : NULL;
}

const char *
plug_gltf_find_string (const PlugJsonValue *object, const char *key)
{
  const PlugJsonValue *value = plug_gltf_find_typed (object, key, PLUG_JSON_STRING);

  return value != NULL ? value->string : NULL;
}

const PlugJsonValue *
plug_gltf_find_extension (const PlugJsonValue *object, const char *name)
{
  return plug_gltf_find_typed (plug_gltf_find (object, "extensions"), name, PLUG_JSON_OBJECT);
}

char *
plug_gltf_dup_place (const PlugGltfAsset *asset, const PlugJsonValue *value)
{
  GString *place = g_string_new (NULL);

  for (const PlugJsonValue *outer = asset->root; outer < value;) {
    guint step = outer->type == PLUG_JSON_OBJECT; /* over a key */
    const PlugJsonValue *inner = outer + 1 + step;
    guint index = 0;

    for (; inner + inner->size <= value; index++)
      inner += inner->size + step;
    if (step == 1 && inner[-1].type == PLUG_JSON_STRING)
      g_string_append_printf (place, "%s%s", place->len > 0 ? "." : "", inner[-1].string);
    else
      g_string_append_printf (place, "[%u]", index);
    outer = inner;
  }
  return g_string_free (place, FALSE);
}

void
plug_gltf_set_error (const PlugGltfAsset *asset, const PlugJsonValue *value, GError **error,
    PlugError code, const char *format, ...)
{
  g_autofree char *place = plug_gltf_dup_place (asset, value);
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  plug_set_error (error, code, "%s%s%s", place, *place != '\0' ? ": " : "", cause);
}

static gboolean
is_size (const PlugJsonValue *value)
{
  return value->type == PLUG_JSON_NUMBER && value->number >= 0 && value->number <= G_MAXUINT32 &&
      value->number == floor (value->number);
}

gboolean
plug_gltf_to_index (const PlugGltfAsset *asset, const PlugJsonValue *value, PlugAssetList list,
    int *index, GError **error)
{
  if (!is_size (value))
    return plug_gltf_fail (asset, value, error, "expected an index into %s", list_names[list]);
  if (value->number >= plug_gltf_count (asset, list))
    return plug_gltf_fail (
        asset, value, error, "there is no %s[%u]", list_names[list], (guint) value->number);
  *index = (int) value->number;
  return TRUE;
}

gboolean
plug_gltf_require (
    const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key, GError **error)
{
  return plug_gltf_find (object, key) != NULL ||
      plug_gltf_fail (asset, object, error, "\"%s\" is missing", key);
}

gboolean
plug_gltf_get_index (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key,
    PlugAssetList list, int *index, GError **error)
{
  const PlugJsonValue *value = plug_gltf_find (object, key);

  *index = PLUG_NONE;
  return value == NULL || plug_gltf_to_index (asset, value, list, index, error);
}

gboolean
plug_gltf_get_size (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key,
    guint *size, GError **error)
{
  const PlugJsonValue *value = plug_gltf_find (object, key);

  if (value != NULL && !is_size (value))
    return plug_gltf_fail (asset, value, error, "expected a whole number from 0 to 4,294,967,295");
  *size = value != NULL ? (guint) value->number : 0;
  return TRUE;
}

gboolean
plug_gltf_get_list (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key,
    const PlugJsonValue **list, GError **error)
{
  static const PlugJsonValue empty = { .type = PLUG_JSON_LIST, .size = 1 };
  const PlugJsonValue *value = plug_gltf_find (object, key);

  *list = value != NULL ? value : &empty;
  return (*list)->type == PLUG_JSON_LIST || plug_gltf_fail (asset, value, error, "expected a list");
}

gboolean
plug_gltf_get_numbers (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key,
    guint n_numbers, double *numbers, GError **error)
{
  const PlugJsonValue *list = plug_gltf_find (object, key);

  if (list == NULL)
    return TRUE;
  if (list->type != PLUG_JSON_LIST || list->length != n_numbers)
    return plug_gltf_fail (asset, list, error, "expected a list of %u numbers", n_numbers);
  PLUG_JSON_FOR_ITEMS (item, list) {
    if (item->type != PLUG_JSON_NUMBER || !(fabs (item->number) <= FLT_MAX))
      return plug_gltf_fail (asset, item, error, "expected a number that fits a 32-bit float");
    *numbers++ = item->number;
  }
  return TRUE;
}

static guint32
load_uint32 (const guint8 *data)
{
  guint32 value;

  memcpy (&value, data, sizeof value);
  return GUINT32_FROM_LE (value);
}

/* Returns the JSON chunk of a GLB, and keeps its BIN chunk. Others are skipped, as glTF asks. */
static GBytes *
split_chunks (PlugGltfAsset *asset, GBytes *bytes, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  g_autoptr (GBytes) json = NULL;

  if (size < GLB_HEADER_SIZE)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the file ends inside its GLB header");
  if (load_uint32 (data + 4) != 2)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "this is version %u of binary glTF, and Plug reads only version 2", load_uint32 (data + 4));

  gsize end = load_uint32 (data + 8);

  if (end > size)
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "the file is cut short: it has %zu of its %zu bytes", size, end);
  for (gsize at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end;) {
    gsize length = load_uint32 (data + at);
    gsize start = at + CHUNK_HEADER_SIZE;

    if (length > end - start)
      return plug_fail_null (
          error, PLUG_ERROR_INVALID, "the chunk at byte %zu runs past the end of the file", at);
    if (json == NULL && memcmp (data + at + 4, "JSON", 4) == 0)
      json = g_bytes_new_from_bytes (bytes, start, length);
    else if (asset->binary == NULL && memcmp (data + at + 4, "BIN", 4) == 0)
      asset->binary = g_bytes_new_from_bytes (bytes, start, length);
    at = start + length;
  }
  if (json == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the file has no JSON chunk");
  return g_steal_pointer (&json);
}

static gboolean
parse_json (PlugGltfAsset *asset, GBytes *bytes, GError **error)
{
  gsize size;
  const char *text = g_bytes_get_data (bytes, &size);
  const char *end;

  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "the JSON is larger than the limit of %d MiB",
        PLUG_MAX_RECORD_SIZE >> 20);
  /* Some exporters pad the chunk with zeros, where glTF asks for spaces. */
  while (size > 0 && text[size - 1] == '\0')
    size--;
  if (size == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the JSON is empty");
  if (!g_utf8_validate_len (text, size, &end))
    return plug_fail (
        error, PLUG_ERROR_INVALID, "byte %zu of the JSON is not UTF-8 text", (gsize) (end - text));

  asset->text = g_strndup (text, size);
  text = asset->text;
  if (g_str_has_prefix (text, BYTE_ORDER_MARK))
    text += strlen (BYTE_ORDER_MARK);
  asset->json = plug_json_parse (text, error);
  if (asset->json == NULL)
    return FALSE;
  asset->root = asset->json->root;
  return TRUE;
}

static gboolean
check_version (const PlugGltfAsset *asset, GError **error)
{
  const char *version = plug_gltf_find_string (plug_gltf_find (asset->root, "asset"), "version");

  if (version == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "this is not glTF 2: it has no asset.version");
  return g_str_has_prefix (version, "2.") || g_str_equal (version, "2") ||
      plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "this is version %s of glTF, and Plug reads only version 2",
          plug_excerpt (version, -1).text);
}

gboolean
plug_gltf_check_item (const PlugGltfAsset *asset, const PlugJsonValue *item, GError **error)
{
  if (item->type != PLUG_JSON_OBJECT)
    return plug_gltf_fail (asset, item, error, "expected an object");
  if (item->length > MAX_MEMBERS)
    plug_gltf_set_error (asset, item, error, PLUG_ERROR_LIMIT,
        "it has more members than the limit of %d", MAX_MEMBERS);
  return item->length <= MAX_MEMBERS;
}

static gboolean
index_lists (PlugGltfAsset *asset, GError **error)
{
  for (guint i = 0; i < PLUG_ASSET_N_LISTS; i++) {
    const PlugJsonValue *list;

    if (!plug_gltf_get_list (asset, asset->root, list_names[i], &list, error))
      return FALSE;
    asset->lists[i] = g_ptr_array_sized_new (list->length);
    PLUG_JSON_FOR_ITEMS (item, list) {
      if (!plug_gltf_check_item (asset, item, error))
        return FALSE;
      g_ptr_array_add (asset->lists[i], (gpointer) item);
    }
  }
  return TRUE;
}

PlugGltfAsset *
plug_gltf_asset_new (GBytes *bytes, const char *folder, GError **error)
{
  g_autoptr (PlugGltfAsset) asset = g_new0 (PlugGltfAsset, 1);
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  gboolean is_binary = size >= 4 && memcmp (data, "glTF", 4) == 0;
  g_autoptr (GBytes) json = is_binary ? split_chunks (asset, bytes, error) : g_bytes_ref (bytes);

  asset->folder = g_strdup (folder);
  asset->buffers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  asset->views = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  asset->loaded_size = size;
  if (json == NULL || !parse_json (asset, json, error) || !check_version (asset, error) ||
      !index_lists (asset, error))
    return NULL;
  return g_steal_pointer (&asset);
}

PlugGltfAsset *
plug_gltf_asset_open (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = plug_gltf_read_file (path, 0, error);
  g_autofree char *folder = g_path_get_dirname (path);

  return bytes != NULL ? plug_gltf_asset_new (bytes, folder, error) : NULL;
}

void
plug_gltf_asset_free (PlugGltfAsset *asset)
{
  for (guint i = 0; i < PLUG_ASSET_N_LISTS; i++)
    g_clear_pointer (&asset->lists[i], g_ptr_array_unref);
  g_clear_pointer (&asset->json, plug_json_free);
  g_hash_table_unref (asset->buffers);
  g_hash_table_unref (asset->views);
  g_bytes_unref (asset->binary);
  g_free (asset->text);
  g_free (asset->folder);
  g_free (asset);
}

GBytes *
plug_gltf_load_uri (PlugGltfAsset *asset, const PlugJsonValue *object, GError **error)
{
  const char *uri = plug_gltf_find_string (object, "uri");

  if (uri == NULL) {
    plug_gltf_set_error (asset, object, error, PLUG_ERROR_INVALID, "\"uri\" is missing");
    return NULL;
  }

  GBytes *bytes = plug_gltf_uri_load (uri, asset->folder, asset->loaded_size, error);

  if (bytes == NULL) {
    g_autofree char *place = plug_gltf_dup_place (asset, object);

    g_prefix_error (error, "%s: ", place);
    return NULL;
  }
  asset->loaded_size += g_bytes_get_size (bytes);
  return bytes;
}

static gboolean
load_buffer (PlugGltfAsset *asset, guint index, GError **error)
{
  const PlugJsonValue *buffer = plug_gltf_item (asset, PLUG_ASSET_BUFFERS, index);
  gboolean is_chunk = index == 0 && asset->binary != NULL && plug_gltf_find (buffer, "uri") == NULL;
  guint length;

  if (!plug_gltf_require (asset, buffer, "byteLength", error) ||
      !plug_gltf_get_size (asset, buffer, "byteLength", &length, error))
    return FALSE;

  g_autoptr (GBytes) bytes =
      is_chunk ? g_bytes_ref (asset->binary) : plug_gltf_load_uri (asset, buffer, error);

  if (bytes == NULL)
    return FALSE;
  if (g_bytes_get_size (bytes) < length)
    return plug_gltf_fail (asset, buffer, error,
        "the data is cut short: it has %zu of its %u bytes", g_bytes_get_size (bytes), length);
  g_hash_table_insert (
      asset->buffers, GUINT_TO_POINTER (index), g_bytes_new_from_bytes (bytes, 0, length));
  return TRUE;
}

GBytes *
plug_gltf_get_buffer (PlugGltfAsset *asset, guint index, GError **error)
{
  if (!g_hash_table_contains (asset->buffers, GUINT_TO_POINTER (index)) &&
      !load_buffer (asset, index, error))
    return NULL;
  return g_hash_table_lookup (asset->buffers, GUINT_TO_POINTER (index));
}
