/**
 * SECTION:element-plugfbxdec
 *
 * Reads each animation stack of a binary or ASCII FBX file as a stream, when its input ends. It
 * needs assimp.
 *
 * |[
 * gst-launch-1.0 filesrc location=wave.fbx ! plugfbxdec ! plugcsvenc ! filesink location=wave.csv
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux).
 *
 * |[
 * gst-launch-1.0 filesrc location=wave.fbx ! plugfbxdec exact=true ! plumemux ! \
 *     filesink location=wave.fbx.plm
 * ]|
 */
#include "formats/format.h"

#include "base/containers.h"
#include "base/limits.h"
#include "formats/fbx/reader.h"
#include "formats/fbx/scene.h"

#include <glib/gstdio.h>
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

static gboolean
has_keys (const PlugFbxScene *scene)
{
  PLUG_FOR_ELEMENTS (const PlugFbxStack, stack, scene->stacks) {
    PLUG_FOR_ELEMENTS (const PlugFbxChannel, channel, stack->channels) {
      if (channel->curves[0] != NULL || channel->curves[1] != NULL || channel->curves[2] != NULL)
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
is_still (const char *path)
{
  g_autofree char *data = NULL;
  GStatBuf status;
  gsize size;

  if (g_stat (path, &status) != 0 || status.st_size > PLUG_MAX_FBX_SIZE ||
      !g_file_get_contents (path, &data, &size, NULL))
    return FALSE;

  g_autoptr (PlugFbxScene) scene = plug_fbx_scene_read (data, size, NULL);

  return scene != NULL && !has_keys (scene);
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
  .is_still = is_still,
};
