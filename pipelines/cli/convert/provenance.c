#include "convert/provenance.h"

#include "common/stored.h"
#include "formats/original.h"
#include "formats/trace.h"
#include "input/media-file.h"

static char *
dup_format (const CliSource *source)
{
  const CliMediaFile *media = cli_media_file_from_source (source->file);
  const PlugSource *file = source->file;

  /* The name and hash are those of the .plm, whatever it stores. */
  if (cli_path_is_exact (source->path))
    return g_strdup ("plm");
  if (media != NULL)
    return g_strdup (media->wav != NULL ? "wav" : PLUG_FORMAT_AUDIO);
  return g_strjoin ("/", file->format_name,
      file->plm != NULL && file->plm->index->has_frames ? PLUG_VARIANT_PLUME : file->variant, NULL);
}

static GStrv
list_streams (const CliOutput *output, const CliSource *source)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  /* A file has one stream of samples, whose name is fixed. */
  PLUG_FOR_POINTERS (const CliStream, stream, output->inputs) {
    if (stream->source == source)
      g_strv_builder_add (
          names, stream->info->kind == PLUG_STREAM_SAMPLES ? stream->info->name : stream->name);
  }
  return g_strv_builder_end (names);
}

static void
add_status (PlugPlmSource *record, const char *path)
{
  PlugExactLayout layout;
  g_autoptr (PlugOriginal) original =
      plug_original_describe (NULL, NULL, path, NULL, NULL, &layout);

  record->has_status = original->has_status;
  record->modified = original->modified;
  record->mode = original->mode;
}

/* NULL if @sha256 is. */
static PlugPlmSource *
add_record (GArray *records, const char *path, const char *sha256)
{
  g_autofree char *name = g_filename_display_basename (path);
  PlugPlmSource record = { 0 };

  if (sha256 == NULL || !plug_plm_source_init (&record, name, sha256))
    return NULL;
  g_array_append_val (records, record);
  return &g_array_index (records, PlugPlmSource, records->len - 1);
}

GArray *
cli_describe_sources (
    const CliPlan *plan, const CliOutput *output, const GPtrArray *sources, GError **error)
{
  g_autoptr (GArray) records =
      plug_array_new (sizeof (PlugPlmSource), (GDestroyNotify) plug_plm_source_clear);

  PLUG_FOR_POINTERS (CliSource, source, sources) {
    PlugPlmSource *record =
        add_record (records, source->path, cli_source_get_sha256 (source, error));

    if (record == NULL)
      return NULL;
    record->format = dup_format (source);
    if (sources->len > 1)
      record->streams = list_streams (output, source);
    /* Only for an archive, so that with -o the same content always gives the same bytes. */
    if (plan->settings->out_dir != NULL)
      add_status (record, source->path);
    for (char **path = source->side_files; *path != NULL; path++) {
      g_autofree char *sha256 = cli_file_dup_sha256 (*path, error);

      if (add_record (records, *path, sha256) == NULL)
        return NULL;
    }
  }
  return g_steal_pointer (&records);
}
