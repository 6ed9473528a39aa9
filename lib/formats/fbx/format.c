/**
 * SECTION:element-plugfbxdec
 *
 * Reads each animation stack of a binary or ASCII FBX file as a stream, when its input ends. It
 * needs assimp.
 *
 * |[
 * gst-launch-1.0 filesrc location=wave.fbx ! plugfbxdec ! plugcsvenc ! filesink location=wave.csv
 * ]|
 */
#include "formats/format.h"

#include "formats/fbx/reader.h"

#include <string.h>

static PlugProbeResult
probe_bytes (const guint8 *data, gsize size)
{
  g_autofree char *top = size > 0 ? g_strndup ((const char *) data, size) : g_strdup ("");
  const char *text = top + strspn (top, "\xef\xbb\xbf \t\r\n");

  if (g_str_has_prefix (top, "Kaydara FBX Binary") || g_str_has_prefix (text, "; FBX ") ||
      g_str_has_prefix (text, "FBXHeaderExtension:") ||
      (*text == ';' && strstr (text, "\nFBXHeaderExtension:") != NULL))
    return PLUG_PROBE_CERTAIN;
  return PLUG_PROBE_NO;
}

static PlugReader *
new_reader (gconstpointer no_options)
{
  return plug_fbx_reader_new ();
}

const PlugFormat plug_fbx_format = {
  .name = "fbx",
  .title = "FBX",
  .media_types = "application/x-fbx",
  .extensions = ".fbx",
  .probe_bytes = probe_bytes,
  .read_summary = "Reads the animations of an FBX file",
  .new_reader = new_reader,
  .has_several_streams = TRUE,
  .names_streams = TRUE,
};
