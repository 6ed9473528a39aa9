/**
 * SECTION:element-pluggltfdec
 *
 * Reads each animation of a glTF, VRM or VRMA file as a stream, when its input ends. It asks
 * upstream for the URI of a `.gltf`, to find the buffers beside it.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! pluggltfenc ! pluggltfdec ! plugcsvenc ! \
 *     filesink location=walk.csv
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux). The buffers beside a `.gltf` are not
 * stored, and a warning names them.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! pluggltfenc ! pluggltfdec exact=true ! \
 *     plumemux ! filesink location=walk.glb.plm
 * ]|
 */
#include "formats/format.h"

#include "formats/gltf/asset.h"
#include "formats/gltf/read/reader.h"
#include "formats/gltf/uri.h"

#include <string.h>

/* Keys come in any order, and the top of a file may be all one list or one data: URI. So any of
 * these will do: two keys, the first with the character that begins its value. */
static const struct {
  const char *key;
  char opening;
  const char *other_key;
} signs[] = {
  { "\"asset\"", '{', "\"version\"" },
  { "\"accessors\"", '[', "\"componentType\"" },
  { "\"animations\"", '[', "\"sampler\"" },
  { "\"bufferViews\"", '[', "\"byteLength\"" },
  { "\"buffers\"", '[', "\"uri\"" },
  { "\"images\"", '[', "\"uri\"" },
  { "\"meshes\"", '[', "\"primitives\"" },
  { "\"scenes\"", '[', "\"nodes\"" },
};

static const char *
skip_space (const char *text)
{
  return text + strspn (text, " \t\r\n");
}

/* @opening is 0 for any value. */
static gboolean
has_member (const char *text, const char *key, char opening)
{
  while ((text = strstr (text, key)) != NULL) {
    text = skip_space (text + strlen (key));
    if (*text == ':' && (opening == 0 || *skip_space (text + 1) == opening))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_glb (const guint8 *data, gsize size)
{
  return size >= 8 && memcmp (data, "glTF", 4) == 0 && memcmp (data + 5, "\0\0\0", 3) == 0;
}

static PlugProbeResult
probe_bytes (const guint8 *data, gsize size)
{
  if (is_glb (data, size))
    return PLUG_PROBE_CERTAIN;

  g_autofree char *top = size > 0 ? g_strndup ((const char *) data, size) : g_strdup ("");

  if (*skip_space (top + strspn (top, "\xef\xbb\xbf")) != '{')
    return PLUG_PROBE_NO;
  for (guint i = 0; i < G_N_ELEMENTS (signs); i++) {
    if (has_member (top, signs[i].key, signs[i].opening) && has_member (top, signs[i].other_key, 0))
      return PLUG_PROBE_CERTAIN;
  }
  return PLUG_PROBE_NO;
}

/* A GLB has its buffer inside, and may be large. */
static gboolean
may_have_side_files (const char *path)
{
  PlugPlmInput input;
  guint8 top[8];

  if (!plug_gltf_open_file (&input, path, NULL))
    return FALSE;

  gboolean is_text =
      plug_plm_input_read_all (&input, 0, top, sizeof top, NULL) && !is_glb (top, sizeof top);

  plug_plm_input_clear (&input);
  return is_text;
}

static GStrv
list_side_files (const char *path)
{
  g_autoptr (PlugGltfAsset) asset =
      may_have_side_files (path) ? plug_gltf_asset_open (path, NULL) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();

  for (guint i = 0; asset != NULL && i < plug_gltf_count (asset, PLUG_ASSET_BUFFERS); i++) {
    const char *uri = plug_gltf_find_string (plug_gltf_item (asset, PLUG_ASSET_BUFFERS, i), "uri");
    char *file = uri != NULL ? plug_gltf_uri_resolve (uri, asset->folder, NULL) : NULL;

    if (file != NULL && g_hash_table_add (seen, file) && g_file_test (file, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add (files, file);
  }
  return g_strv_builder_end (files);
}

static gboolean
is_still (const char *path)
{
  g_autoptr (PlugGltfAsset) asset = plug_gltf_asset_open (path, NULL);

  return asset != NULL && plug_gltf_count (asset, PLUG_ASSET_ANIMATIONS) == 0;
}

static PlugReader *
new_reader (gconstpointer no_options)
{
  return plug_gltf_reader_new ((PlugGltfBudget){ 0 });
}

const PlugFormat plug_gltf_format = {
  .name = "gltf",
  .title = "glTF",
  .media_types = "model/gltf-binary; model/gltf+json",
  .extensions = ".glb .gltf .vrma .vrm",
  .probe_bytes = probe_bytes,
  .is_first_media_type = is_glb,
  .read_summary = "Reads the animations of a glTF, VRM or VRMA file",
  .new_reader = new_reader,
  .has_several_streams = TRUE,
  .names_streams = TRUE,
  .list_side_files = list_side_files,
  .is_still = is_still,
};
