#include "take/format.h"

#include <string.h>

/* In the order of CliFormatId. An extension stands for the first format that has it. */
static const CliFormat formats[] = {
  { CLI_FORMAT_PLM, "plm", ".plm", CLI_HOLDS_MANY, CLI_HOLDS_MANY, "plumedemux", "plumemux" },
  { CLI_FORMAT_BVH, "bvh", ".bvh", CLI_HOLDS_ONE, CLI_HOLDS_NONE, "plugbvhdec", "plugbvhenc" },
  { CLI_FORMAT_CSV, "csv", ".csv", CLI_HOLDS_ONE, CLI_HOLDS_NONE, "plugcsvdec", "plugcsvenc" },
  { CLI_FORMAT_LIVELINK, "livelink", ".csv", CLI_HOLDS_ONE, CLI_HOLDS_NONE, "plugcsvdec",
      "plugcsvenc" },
  { CLI_FORMAT_JSON, "json", ".json", CLI_HOLDS_ONE, CLI_HOLDS_NONE, "plugjsondec", "plugjsonenc" },
  { CLI_FORMAT_CURVES, "curves", ".json", CLI_HOLDS_ONE, CLI_HOLDS_NONE, "plugjsondec",
      "plugjsonenc" },
  { CLI_FORMAT_GLB, "glb", ".glb", CLI_HOLDS_MANY, CLI_HOLDS_NONE, NULL, "pluggltfenc" },
  { CLI_FORMAT_WAV, "wav", ".wav", CLI_HOLDS_NONE, CLI_HOLDS_ONE, NULL, NULL },
  { CLI_FORMAT_FLAC, "flac", ".flac", CLI_HOLDS_NONE, CLI_HOLDS_ONE, NULL, NULL },
  { CLI_FORMAT_OPUS, "opus", ".opus", CLI_HOLDS_NONE, CLI_HOLDS_ONE, NULL, NULL },
  { CLI_FORMAT_WEBM, "webm", ".webm", CLI_HOLDS_MANY, CLI_HOLDS_MANY, NULL, NULL },
};

const CliFormat *
cli_format_get (CliFormatId id)
{
  return &formats[id];
}

/* The end of @path if it has no extension. A leading dot only hides a file. */
static const char *
find_extension (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  const char *dot = strrchr (name, '.');

  return dot != NULL && dot != name ? dot : name + strlen (name);
}

const CliFormat *
cli_format_for_path (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_ascii_strcasecmp (find_extension (path), formats[i].extension) == 0)
      return &formats[i];
  }
  return NULL;
}

const CliFormat *
cli_format_for_input (const char *path)
{
  const char *extension = find_extension (path);

  if (g_ascii_strcasecmp (extension, ".tsv") == 0 || g_ascii_strcasecmp (extension, ".txt") == 0)
    return &formats[CLI_FORMAT_CSV];
  return cli_format_for_path (path);
}

gboolean
cli_format_is_animation (const CliFormat *format)
{
  return format->id <= CLI_FORMAT_GLB;
}

char *
cli_path_dup_stem (const char *path)
{
  return g_strndup (path, find_extension (path) - path);
}
