/* A glTF file, binary or text: its JSON, and checked access to what that describes.
 *
 * Errors name the place, as "accessors[3].count", but not the file. */
#pragma once

#include "formats/json/parser.h"

/* The lists at the top of the JSON, whose items refer to each other by index. */
typedef enum {
  PLUG_ASSET_ACCESSORS,
  PLUG_ASSET_ANIMATIONS,
  PLUG_ASSET_BUFFERS,
  PLUG_ASSET_BUFFER_VIEWS,
  PLUG_ASSET_IMAGES,
  PLUG_ASSET_MESHES,
  PLUG_ASSET_NODES,
  PLUG_ASSET_SCENES,
  PLUG_ASSET_SKINS,
  PLUG_ASSET_N_LISTS,
} PlugAssetList;

typedef struct {
  const PlugJsonValue *root; /* an object */
  GBytes *binary;            /* the BIN chunk of a GLB, or NULL */
  char *folder;              /* where its other files are, or NULL */

  /* Private. */
  char *text;
  PlugJson *json;
  GPtrArray *lists[PLUG_ASSET_N_LISTS];
  GHashTable *buffers; /* those that have been loaded, by index */
  GHashTable *views;   /* likewise: see view.h */
  gsize loaded_size;
} PlugGltfAsset;

/* With no @folder, only a file that needs no others can be read. */
PlugGltfAsset *plug_gltf_asset_new (GBytes *bytes, const char *folder, GError **error);
PlugGltfAsset *plug_gltf_asset_open (const char *path, GError **error);
void plug_gltf_asset_free (PlugGltfAsset *asset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugGltfAsset, plug_gltf_asset_free)

static inline guint
plug_gltf_count (const PlugGltfAsset *asset, PlugAssetList list)
{
  return asset->lists[list]->len;
}

/* Always an object. */
static inline const PlugJsonValue *
plug_gltf_item (const PlugGltfAsset *asset, PlugAssetList list, guint index)
{
  return g_ptr_array_index (asset->lists[list], index);
}

/* The value of @key, in its exact letter case. NULL if that is missing or null, or if @object is
 * NULL or no object, so that calls can be nested. */
const PlugJsonValue *plug_gltf_find (const PlugJsonValue *object, const char *key);

/* The same, and also NULL if the value is of another type. */
const PlugJsonValue *plug_gltf_find_typed (
    const PlugJsonValue *object, const char *key, PlugJsonType type);
const char *plug_gltf_find_string (const PlugJsonValue *object, const char *key);
const PlugJsonValue *plug_gltf_find_extension (const PlugJsonValue *object, const char *name);

/* As plug_set_error() and plug_fail(), with the place of @value ahead of the message. */
void plug_gltf_set_error (const PlugGltfAsset *asset, const PlugJsonValue *value, GError **error,
    PlugError code, const char *format, ...) G_GNUC_PRINTF (5, 6);
#define plug_gltf_fail(asset, value, error, ...) \
  (plug_gltf_set_error (asset, value, error, PLUG_ERROR_INVALID, __VA_ARGS__), FALSE)

/* As "accessors[3].count". It takes time in proportion to the file, so keep it for messages. */
char *plug_gltf_dup_place (const PlugGltfAsset *asset, const PlugJsonValue *value);

/* Checks that @value is an index into @list. */
gboolean plug_gltf_to_index (const PlugGltfAsset *asset, const PlugJsonValue *value,
    PlugAssetList list, int *index, GError **error);

/* Checks that @item is an object with few members. Many others may refer to it, and each of them
 * searches it again. */
gboolean plug_gltf_check_item (
    const PlugGltfAsset *asset, const PlugJsonValue *item, GError **error);

/* Fails if @object lacks @key. */
gboolean plug_gltf_require (
    const PlugGltfAsset *asset, const PlugJsonValue *object, const char *key, GError **error);

/* These fail if the value of @key is not what they get. If it is missing, an index is PLUG_NONE, a
 * size is 0, a list is empty and numbers stay as they are. A size is whole and fits in 32 bits, and
 * numbers fit in floats. */
gboolean plug_gltf_get_index (const PlugGltfAsset *asset, const PlugJsonValue *object,
    const char *key, PlugAssetList list, int *index, GError **error);
gboolean plug_gltf_get_size (const PlugGltfAsset *asset, const PlugJsonValue *object,
    const char *key, guint *size, GError **error);
gboolean plug_gltf_get_list (const PlugGltfAsset *asset, const PlugJsonValue *object,
    const char *key, const PlugJsonValue **list, GError **error);
gboolean plug_gltf_get_numbers (const PlugGltfAsset *asset, const PlugJsonValue *object,
    const char *key, guint n_numbers, double *numbers, GError **error);

/* What the `uri` of a buffer or an image stands for: see uri.h. */
GBytes *plug_gltf_load_uri (PlugGltfAsset *asset, const PlugJsonValue *object, GError **error);

/* Exactly the buffer's `byteLength` bytes, which are loaded on first use and belong to @asset. */
GBytes *plug_gltf_get_buffer (PlugGltfAsset *asset, guint index, GError **error);
