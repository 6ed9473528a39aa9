#include "formats/gltf/view.h"

#include "formats/gltf/meshopt.h"

gboolean
plug_gltf_buffer_has_data (const PlugGltfAsset *asset, guint index)
{
  return plug_gltf_find (plug_gltf_item (asset, PLUG_ASSET_BUFFERS, index), "uri") != NULL ||
      (index == 0 && asset->binary != NULL);
}

gboolean
plug_gltf_get_range (
    const PlugGltfAsset *asset, const PlugJsonValue *object, PlugGltfRange *range, GError **error)
{
  int index;
  guint size;

  if (!plug_gltf_require (asset, object, "buffer", error) ||
      !plug_gltf_get_index (asset, object, "buffer", PLUG_ASSET_BUFFERS, &index, error) ||
      !plug_gltf_get_size (asset, object, "byteOffset", &range->offset, error) ||
      !plug_gltf_get_size (asset, object, "byteLength", &range->length, error))
    return FALSE;
  range->buffer = (guint) index;

  const PlugJsonValue *buffer = plug_gltf_item (asset, PLUG_ASSET_BUFFERS, range->buffer);

  return plug_gltf_require (asset, buffer, "byteLength", error) &&
      plug_gltf_get_size (asset, buffer, "byteLength", &size, error) &&
      ((guint64) range->offset + range->length <= size ||
          plug_gltf_fail (asset, object, error, "it runs past the end of buffers[%d]", index));
}

static GBytes *
load_range (PlugGltfAsset *asset, const PlugJsonValue *object, GError **error)
{
  PlugGltfRange range;
  GBytes *buffer = plug_gltf_get_range (asset, object, &range, error)
      ? plug_gltf_get_buffer (asset, range.buffer, error)
      : NULL;

  return buffer != NULL ? g_bytes_new_from_bytes (buffer, range.offset, range.length) : NULL;
}

static GBytes *
load_view (PlugGltfAsset *asset, const PlugJsonValue *view, GError **error)
{
  const PlugJsonValue *extension = plug_meshopt_find (view);
  g_autoptr (GError) failure = NULL;
  PlugGltfRange range;

  if (extension == NULL)
    return load_range (asset, view, error);

  g_autoptr (GBytes) packed = load_range (asset, extension, &failure);
  GBytes *bytes = packed != NULL ? plug_meshopt_decode (asset, extension, packed, &failure) : NULL;

  /* A file may come with an uncompressed copy, for programs that have no decoder. */
  if (g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED) &&
      plug_gltf_get_range (asset, view, &range, NULL) &&
      plug_gltf_buffer_has_data (asset, range.buffer))
    return load_range (asset, view, error);
  plug_pass_error (error, &failure);
  return bytes;
}

GBytes *
plug_gltf_get_view (PlugGltfAsset *asset, guint index, GError **error)
{
  GBytes *bytes = g_hash_table_lookup (asset->views, GUINT_TO_POINTER (index));

  if (bytes != NULL)
    return bytes;
  bytes = load_view (asset, plug_gltf_item (asset, PLUG_ASSET_BUFFER_VIEWS, index), error);
  if (bytes != NULL)
    g_hash_table_insert (asset->views, GUINT_TO_POINTER (index), bytes);
  return bytes;
}
