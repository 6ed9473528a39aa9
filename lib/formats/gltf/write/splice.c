#include "formats/gltf/write/splice.h"

#include "base/containers.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/view.h"
#include "formats/text.h"

#include <string.h>

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Where one of the asset's buffers has gone. Those with data are joined as buffer 0. */
typedef struct {
  guint index;
  gsize offset;
} Place;

struct _PlugGltfSplice {
  PlugGltfAsset *asset;
  PlugGltfDocument *document;
  const PlugGltfOptions *options;
  Place *places; /* by buffer */
  GString *images;
};

/* As plug_json_add_value(), but numbers keep their own digits, which a double may not hold. */
static void
copy_value (const PlugGltfAsset *asset, const PlugJsonValue *value, GString *out)
{
  const char *text = asset->json->text + value->offset;

  if (value->type == PLUG_JSON_NUMBER && g_ascii_isdigit (text[*text == '-'])) {
    plug_json_add_word (out, "");
    g_string_append_len (out, text, (gssize) strspn (text, G_CSET_DIGITS "+-.eE"));
  } else if (value->type == PLUG_JSON_NUMBER && !isfinite (value->number)) {
    plug_json_add_word (out, "null");
  } else if (value->type == PLUG_JSON_LIST || value->type == PLUG_JSON_OBJECT) {
    guint index = 0;

    plug_json_open (out, value->type == PLUG_JSON_LIST ? '[' : '{');
    PLUG_JSON_FOR_ITEMS (item, value) {
      copy_value (asset, item, out);
      if (value->type == PLUG_JSON_OBJECT && index++ % 2 == 0)
        g_string_append_c (out, ':');
    }
    g_string_append_c (out, value->type == PLUG_JSON_LIST ? ']' : '}');
  } else {
    plug_json_add_value (out, value);
  }
}

/* Adds the members of @object to the one that is open in @out, except for the keys in @skipped. */
static void
copy_members (const PlugGltfAsset *asset, const PlugJsonValue *object, const char *const *skipped,
    GString *out)
{
  PLUG_JSON_FOR_KEYS (key, object) {
    if (key->type != PLUG_JSON_STRING || g_strv_contains (skipped, key->string))
      continue;
    plug_json_add_key (out, key->string);
    copy_value (asset, key + 1, out);
  }
}

static void
copy_items (const PlugGltfAsset *asset, PlugAssetList list, GString *out)
{
  for (guint i = 0; i < plug_gltf_count (asset, list); i++)
    copy_value (asset, plug_gltf_item (asset, list, i), out);
}

static gboolean
join_buffers (PlugGltfSplice *splice, GError **error)
{
  guint n_kept = 1;

  for (guint i = 0; i < plug_gltf_count (splice->asset, PLUG_ASSET_BUFFERS); i++) {
    if (!plug_gltf_buffer_has_data (splice->asset, i)) {
      splice->places[i].index = n_kept++;
      continue;
    }

    GBytes *bytes = plug_gltf_get_buffer (splice->asset, i, error);

    if (bytes == NULL)
      return FALSE;
    splice->places[i].offset = plug_gltf_add_bytes (splice->document, bytes);
  }
  return TRUE;
}

/* Adds the `buffer` and `byteOffset` that those of @object have become. */
static gboolean
add_place (const PlugGltfSplice *splice, const PlugJsonValue *object, GString *out, GError **error)
{
  PlugGltfRange range;

  if (!plug_gltf_get_range (splice->asset, object, &range, error))
    return FALSE;

  const Place *place = &splice->places[range.buffer];

  plug_json_add_int_member (out, "buffer", place->index);
  if (place->offset > 0 || plug_gltf_find (object, "byteOffset") != NULL)
    plug_json_add_int_member (out, "byteOffset", (gint64) (place->offset + range.offset));
  return TRUE;
}

static gboolean
copy_view (const PlugGltfSplice *splice, const PlugJsonValue *view, GError **error)
{
  const PlugJsonValue *extensions = plug_gltf_find_typed (view, "extensions", PLUG_JSON_OBJECT);
  const char *const *names = KEYS (PLUG_MESHOPT_NAMES);
  GString *out = plug_gltf_open (splice->document, PLUG_GLTF_VIEWS, NULL);

  if (!add_place (splice, view, out, error))
    return FALSE;
  copy_members (splice->asset, view, KEYS ("buffer", "byteOffset", "extensions"), out);
  if (extensions != NULL) {
    plug_json_open_member (out, "extensions", '{');
    copy_members (splice->asset, extensions, names, out);
    for (; *names != NULL; names++) {
      const PlugJsonValue *compressed = plug_gltf_find_extension (view, *names);

      if (compressed == NULL)
        continue;
      plug_json_open_member (out, *names, '{');
      if (!add_place (splice, compressed, out, error))
        return FALSE;
      copy_members (splice->asset, compressed, KEYS ("buffer", "byteOffset"), out);
      g_string_append_c (out, '}');
    }
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, '}');
  return TRUE;
}

/* An image in a buffer must state its type, which one in a file need not. */
static const char *
find_image_type (GBytes *bytes, const char *stated)
{
  static const struct {
    const char *type;
    gsize offset;
    const char *mark;
  } types[] = { { "image/png", 0, "\x89PNG" }, { "image/jpeg", 0, "\xff\xd8\xff" },
    { "image/webp", 8, "WEBP" }, { "image/ktx2", 0, "\xabKTX 20" }, { "image/avif", 4, "ftypavi" },
    { "image/vnd-ms.dds", 0, "DDS " } };
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    gsize length = strlen (types[i].mark);

    if (size >= types[i].offset + length &&
        memcmp (data + types[i].offset, types[i].mark, length) == 0)
      return types[i].type;
  }
  return stated != NULL ? stated : "application/octet-stream";
}

static gboolean
embed_image (PlugGltfSplice *splice, const PlugJsonValue *image, GError **error)
{
  const char *uri = plug_gltf_find_string (image, "uri");
  g_autoptr (GError) failure = NULL;
  g_autoptr (GBytes) bytes =
      uri != NULL ? plug_gltf_load_uri (splice->asset, image, &failure) : NULL;

  /* The character lacks that texture too, and can be animated all the same. */
  if (g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
      (bytes != NULL && g_bytes_get_size (bytes) == 0)) {
    g_autofree char *message =
        g_strdup_printf ("the character's image %s is missing or empty, so the .glb only names it",
            plug_excerpt (uri, -1).text);

    splice->options->warn (splice->options->user_data, message);
    g_clear_error (&failure);
    g_clear_pointer (&bytes, g_bytes_unref);
  }
  if (bytes == NULL) {
    copy_value (splice->asset, image, splice->images);
    return plug_pass_error (error, &failure);
  }

  guint view;
  gsize offset = plug_gltf_add_bytes (splice->document, bytes);

  g_string_append_printf (plug_gltf_open (splice->document, PLUG_GLTF_VIEWS, &view),
      "\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", offset, g_bytes_get_size (bytes));
  plug_json_open (splice->images, '{');
  copy_members (splice->asset, image, KEYS ("uri", "bufferView", "mimeType"), splice->images);
  plug_json_add_int_member (splice->images, "bufferView", view);
  plug_json_add_string_member (splice->images, "mimeType",
      find_image_type (bytes, plug_gltf_find_string (image, "mimeType")));
  g_string_append_c (splice->images, '}');
  return TRUE;
}

PlugGltfSplice *
plug_gltf_splice_new (PlugGltfAsset *asset, PlugGltfDocument *document,
    const PlugGltfOptions *options, GError **error)
{
  g_autoptr (PlugGltfSplice) splice = g_new0 (PlugGltfSplice, 1);

  *splice = (PlugGltfSplice){ asset, document, options,
    g_new0 (Place, plug_gltf_count (asset, PLUG_ASSET_BUFFERS) + 1), g_string_new (NULL) };
  if (!join_buffers (splice, error))
    return NULL;
  for (guint i = 0; i < plug_gltf_count (asset, PLUG_ASSET_BUFFER_VIEWS); i++) {
    if (!copy_view (splice, plug_gltf_item (asset, PLUG_ASSET_BUFFER_VIEWS, i), error))
      return NULL;
  }
  for (guint i = 0; i < plug_gltf_count (asset, PLUG_ASSET_IMAGES); i++) {
    if (!embed_image (splice, plug_gltf_item (asset, PLUG_ASSET_IMAGES, i), error))
      return NULL;
  }
  copy_items (asset, PLUG_ASSET_ACCESSORS, document->lists[PLUG_GLTF_ACCESSORS]);
  document->lengths[PLUG_GLTF_ACCESSORS] = plug_gltf_count (asset, PLUG_ASSET_ACCESSORS);
  return g_steal_pointer (&splice);
}

void
plug_gltf_splice_free (PlugGltfSplice *splice)
{
  g_string_free (splice->images, TRUE);
  g_free (splice->places);
  g_free (splice);
}

static void
add_nodes (
    const PlugGltfAsset *asset, const GArray *nodes, const gboolean *is_animated, GString *out)
{
  plug_json_open_member (out, "nodes", '[');
  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, nodes) {
    const PlugJsonValue *object = plug_gltf_item (asset, PLUG_ASSET_NODES, node_index);

    if (!node->has_matrix || !is_animated[node_index]) {
      copy_value (asset, object, out);
      continue;
    }
    /* glTF allows no matrix on a node that is animated. */
    plug_json_open (out, '{');
    copy_members (asset, object, KEYS ("matrix", "translation", "rotation", "scale"), out);
    plug_json_add_transform (out, &node->rest);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
add_animations (const PlugGltfSplice *splice, PlugBound bound, GString *out)
{
  gboolean has_own = splice->document->lengths[PLUG_GLTF_CHANNELS] > 0;

  if (!has_own && plug_gltf_count (splice->asset, PLUG_ASSET_ANIMATIONS) == 0)
    return;
  plug_json_open_member (out, "animations", '[');
  if (has_own) {
    plug_gltf_open_animation (out, splice->document);
    plug_gltf_add_bound (out, bound);
    g_string_append_c (out, '}');
  }
  copy_items (splice->asset, PLUG_ASSET_ANIMATIONS, out);
  g_string_append_c (out, ']');
}

static void
add_buffers (const PlugGltfSplice *splice, GString *out)
{
  const PlugGltfAsset *asset = splice->asset;
  guint n_buffers = plug_gltf_count (asset, PLUG_ASSET_BUFFERS);

  if (splice->document->buffer->len == 0)
    return;
  plug_json_open_member (out, "buffers", '[');
  plug_json_open (out, '{');
  plug_json_add_int_member (out, "byteLength", (gint64) splice->document->buffer->len);
  if (n_buffers > 0 && plug_gltf_buffer_has_data (asset, 0))
    copy_members (asset, plug_gltf_item (asset, PLUG_ASSET_BUFFERS, 0),
        KEYS ("byteLength", "uri", "extensions"), out);
  g_string_append_c (out, '}');
  for (guint i = 0; i < n_buffers; i++) {
    if (!plug_gltf_buffer_has_data (asset, i))
      copy_value (asset, plug_gltf_item (asset, PLUG_ASSET_BUFFERS, i), out);
  }
  g_string_append_c (out, ']');
}

GBytes *
plug_gltf_splice_finish (const PlugGltfSplice *splice, const GArray *nodes,
    const gboolean *is_animated, PlugBound bound, GError **error)
{
  g_autoptr (GString) json = g_string_new ("{");

  copy_members (splice->asset, splice->asset->root,
      KEYS ("nodes", "animations", "images", "accessors", "bufferViews", "buffers"), json);
  add_nodes (splice->asset, nodes, is_animated, json);
  add_animations (splice, bound, json);
  if (splice->images->len > 0) {
    plug_json_open_member (json, "images", '[');
    g_string_append (json, splice->images->str);
    g_string_append_c (json, ']');
  }
  plug_gltf_add_list (json, splice->document, "accessors", PLUG_GLTF_ACCESSORS);
  plug_gltf_add_list (json, splice->document, "bufferViews", PLUG_GLTF_VIEWS);
  add_buffers (splice, json);
  g_string_append_c (json, '}');
  return plug_gltf_pack (splice->document, json, error);
}
