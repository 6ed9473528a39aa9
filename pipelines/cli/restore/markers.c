#include "restore/markers.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/markers/writer.h"
#include "input/reader.h"
#include "restore/frames.h"

/* In metres, as a float32 is printed in another unit and a quaternion is normalised again. */
#define ROUNDING 1e-6

static void
content_clear (gpointer content)
{
  plug_clip_free (((PlugMarkerContent *) content)->clip);
}

static void
add_to_clip (const PlugClipEntry *entry, gpointer clip)
{
  plug_clip_add (clip, entry->time, entry->duration, entry->values);
}

/* Returns a PlugMarkerContent for each of @streams. */
static GArray *
read_contents (const GPtrArray *streams, GError **error)
{
  g_autoptr (GArray) contents = plug_array_new (sizeof (PlugMarkerContent), content_clear);

  PLUG_FOR_POINTERS (const CliStream, stream, streams) {
    const PlugHeader *header = stream->info->header;
    const PlugMarkerContent content = { stream->name, header, plug_clip_new (header->n_values) };

    g_array_append_val (contents, content);
    if (!cli_stream_visit_frames (stream, add_to_clip, content.clip, error))
      return NULL;
  }
  return g_steal_pointer (&contents);
}

static gboolean
check_stream (CliStream *stream, CliStream *result, GError **error)
{
  g_auto (PlugComparison) found = { 0 };

  if (!cli_compare_streams (stream, result, 0, CLI_READ_QUIET, &found, error))
    return FALSE;
  /* A hidden marker stays where it was last seen, and the take's curve may stray to either side. */
  return (plug_comparison_is_one_to_one (&found) && found.scalar.error == 0 &&
             found.distance.error <= 2 * stream->info->header->bound.distance + ROUNDING) ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "%s does not read back as it is; `plug convert` gives it in other formats", stream->name);
}

static gboolean
read_back (const GPtrArray *streams, const char *path, GError **error)
{
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean was_z_up = FALSE;

  PLUG_FOR_POINTERS (const CliStream, stream, streams)
    was_z_up |= stream->info->header->was_z_up;
  g_hash_table_insert (options, "up", was_z_up ? "z" : "y");

  g_autoptr (CliSource) result =
      cli_source_open (path, plug_format_find ("markers"), options, error);

  if (result == NULL)
    return FALSE;
  if (result->streams->len != streams->len)
    return plug_fail (error, PLUG_ERROR_INVALID, "it reads back with other sections");
  for (guint i = 0; i < streams->len; i++) {
    if (!check_stream (streams->pdata[i], result->streams->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_markers_write (
    const PlugMarkerVariant *variant, const GPtrArray *streams, CliOutfile *file, GError **error)
{
  g_autoptr (GArray) contents = read_contents (streams, error);

  if (contents == NULL)
    return FALSE;

  g_autofree char *name = g_filename_display_basename (file->path);
  g_autoptr (GBytes) bytes = plug_marker_write (variant, name, contents);
  guint64 size = 0;

  if (!cli_outfile_write (file, bytes, error) || !cli_outfile_sync (file, &size, error))
    return FALSE;
  if (read_back (streams, file->partial, error))
    return TRUE;
  g_prefix_error (error, "%s failed its check and was not kept: ", file->path);
  return FALSE;
}
