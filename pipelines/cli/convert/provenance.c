#include "convert/provenance.h"

#include "formats/original.h"
#include "formats/trace.h"
#include "input/media-file.h"

static char *
dup_format (const CliSource *source)
{
  const CliMediaFile *media = cli_media_file_from_source (source->file);
  const PlugSource *file = source->file;

  /* An exact .plm inside another goes by its own name. */
  if (file->exact != NULL && g_strcmp0 (file->exact->original->format, "plm") == 0 &&
      file->plm == NULL)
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
add_status (PlugPlmSource *record, const CliSource *source)
{
  PlugExactLayout layout;
  g_autoptr (PlugOriginal) own =
      plug_original_describe (NULL, NULL, source->path, NULL, NULL, &layout);
  const PlugOriginal *original = source->file->exact != NULL ? source->file->exact->original : own;

  record->has_status = original->has_status;
  record->modified = original->modified;
  record->mode = original->mode;
}

/* NULL if @sha256 is. */
static PlugPlmSource *
add_record (GArray *records, const char *path, const char *sha256)
{
  g_autofree char *name = cli_identity_dup_name (path);
  PlugPlmSource record = { 0 };

  if (sha256 == NULL || !plug_plm_source_init (&record, name, sha256))
    return NULL;
  g_array_append_val (records, record);
  return &g_array_index (records, PlugPlmSource, records->len - 1);
}

static gboolean
add_records (GArray *records, const CliPlan *plan, const CliOutput *output,
    const GPtrArray *sources, gboolean lists_streams, GError **error)
{
  PLUG_FOR_POINTERS (CliSource, source, sources) {
    PlugPlmSource *record =
        add_record (records, source->path, cli_source_get_sha256 (source, error));

    if (record == NULL)
      return FALSE;
    if (source->file->exact != NULL && source->file->exact->faults->len > 0)
      plug_sha256_print (source->file->exact->original->file.sha256, record->original_sha256);
    record->format = dup_format (source);
    if (lists_streams)
      record->streams = list_streams (output, source);
    /* Only for an archive, so that with -o the same content always gives the same bytes. */
    if (plan->settings->out_dir != NULL)
      add_status (record, source);
    for (char **path = source->side_files; *path != NULL; path++) {
      g_autofree char *sha256 = cli_file_dup_sha256 (*path, error);

      if (add_record (records, *path, sha256) == NULL)
        return FALSE;
    }
  }
  return TRUE;
}

/* The stored options of a source, or NULL. */
static GHashTable *
get_stored (const CliSource *source)
{
  return source->file->exact != NULL ? source->file->exact->original->options : NULL;
}

/* Whether all of @sources that have a use for the option @name are read with @value. */
static gboolean
is_shared (const GPtrArray *sources, const char *name, const char *value)
{
  PLUG_FOR_POINTERS (const CliSource, source, sources) {
    GHashTable *stored = get_stored (source);

    if (plug_source_why_ignored (source->file, name) == NULL &&
        g_strcmp0 (stored != NULL ? g_hash_table_lookup (stored, name) : NULL, value) != 0)
      return FALSE;
  }
  return TRUE;
}

/* Adds to @options those of @table that are stored in @source and not overruled. */
static void
list_stored (const CliSource *source, const PlugOptionTable *table, GPtrArray *options)
{
  PLUG_FOR_OPTIONS (option, table) {
    if (g_hash_table_contains (get_stored (source), option->name) &&
        !g_hash_table_contains (source->options, option->name))
      g_ptr_array_add (options, (gpointer) option);
  }
}

char *
cli_provenance_dup_options (
    const CliSettings *settings, const GPtrArray *sources, CliOmission *omission)
{
  g_autofree char *given = cli_settings_dup_description (settings);
  g_autoptr (GString) text = g_string_new (given);
  g_autoptr (GHashTable) described = g_hash_table_new (g_str_hash, g_str_equal);

  *omission = CLI_OMISSION_NONE;
  PLUG_FOR_POINTERS (const CliSource, source, sources) {
    GHashTable *stored = get_stored (source);
    g_autoptr (GPtrArray) options = g_ptr_array_new ();
    const PlugFormat *format = plug_format_find (source->file->format_name);

    if (stored == NULL || format == NULL)
      continue;
    list_stored (source, &plug_reader_options, options);
    list_stored (source, &format->read_options, options);
    PLUG_FOR_POINTERS (const PlugOption, option, options) {
      CliOmission cost = option->metadata != NULL ? CLI_OMISSION_IN_HEADERS : CLI_OMISSION_LOST;

      if (!is_shared (sources, option->name, g_hash_table_lookup (stored, option->name)))
        *omission = MAX (*omission, cost);
      else if (g_hash_table_add (described, (gpointer) option->name))
        cli_describe_option (text, option, stored);
    }
  }
  return g_utf8_make_valid (text->str, -1);
}

/* Whether the output is a copy or a salvage of one take, which knows its own sources. Motion in
 * PLUME's layout is coded anew unless it is copied, which its options would not tell. */
static gboolean
is_same_take (const CliPlan *plan, const char *options)
{
  const PlugPlmFile *plm = ((const CliSource *) plan->sources->pdata[0])->file->plm;

  return plan->sources->len == 1 && plm != NULL && plm->index->sources->len > 0 &&
      (g_str_equal (options, "--copy") || (*options == '\0' && !plm->index->has_frames));
}

/* A salvage is not what those sources give, so it has the hash of the damaged file for theirs. */
static gboolean
hand_on (CliProvenance *provenance, CliSource *take, GError **error)
{
  gboolean is_whole = cli_source_is_whole (take);
  const char *own_sha256 = is_whole ? NULL : cli_source_get_sha256 (take, error);
  const PlugPlmIndex *index = take->file->plm->index;

  if (!is_whole && own_sha256 == NULL)
    return FALSE;
  g_free (provenance->options);
  provenance->options = g_strdup (index->options);
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, index->sources) {
    PlugPlmSource record = plug_plm_source_copy (source);

    if (!is_whole) {
      g_strlcpy (record.original_sha256, plug_plm_source_get_original_sha256 (source),
          sizeof record.original_sha256);
      g_strlcpy (record.sha256, own_sha256, sizeof record.sha256);
    }
    g_array_append_val (provenance->sources, record);
  }
  return TRUE;
}

gboolean
cli_provenance_init (CliProvenance *provenance, const CliPlan *plan, const CliOutput *output,
    const GPtrArray *sources, GError **error)
{
  CliOmission omission;

  provenance->sources =
      plug_array_new (sizeof (PlugPlmSource), (GDestroyNotify) plug_plm_source_clear);
  provenance->options = cli_provenance_dup_options (plan->settings, sources, &omission);
  if (is_same_take (plan, provenance->options))
    return hand_on (provenance, g_ptr_array_index (plan->sources, 0), error);

  /* `plug restore` would give a source back wrong if it did not know how that was read. With no
   * list of streams, it copies the take. */
  gboolean lists_streams = sources->len > 1 && omission != CLI_OMISSION_LOST;

  return add_records (provenance->sources, plan, output, sources, lists_streams, error);
}

void
cli_provenance_clear (CliProvenance *provenance)
{
  g_clear_pointer (&provenance->sources, g_array_unref);
  g_clear_pointer (&provenance->options, g_free);
}
