#include "input/source.h"

#include "common/options.h"
#include "common/pipeline.h"
#include "common/report.h"
#include "exact/input.h"
#include "formats/plm-source.h"
#include "input/media-file.h"
#include "plm/messages.h"
#include "rig/expression.h"

#include <math.h>
#include <sys/stat.h>

static void
stream_free (gpointer data)
{
  CliStream *stream = data;

  g_free (stream->name);
  g_free (stream);
}

/* Points each CliStream at the file's current stream. Its name and edit are kept. */
static void
update_streams (CliSource *source)
{
  guint n_streams = 0;

  PLUG_FOR_POINTERS (const PlugSourceStream, info, source->file->streams) {
    if (info->kind == PLUG_STREAM_UNKNOWN)
      continue;
    if (n_streams == source->streams->len) {
      const CliStream added = { source, .name = g_strdup (info->name),
        .edit.end = GST_CLOCK_TIME_NONE };

      g_ptr_array_add (source->streams, g_memdup2 (&added, sizeof added));
    }

    CliStream *stream = g_ptr_array_index (source->streams, n_streams++);

    stream->info = info;
    if (info->stored != NULL) {
      stream->start = info->start;
      stream->end = info->end;
    }
  }
  g_ptr_array_set_size (source->streams, (int) n_streams);
}

/* Leaves the format NULL for what may be audio, which goes through GStreamer. */
static gboolean
find_format (CliSource *source, const PlugPlmInput *input, GError **error)
{
  const char *encoding = g_hash_table_lookup (source->options, "encoding");
  PlugProbeResult certainty;

  if (!plug_format_detect (input, source->path, encoding, &source->format, &certainty, error))
    return FALSE;
  if (source->format != NULL &&
      (source->format->is_audio || (certainty < PLUG_PROBE_LIKELY && cli_input_is_media (input))))
    source->format = NULL;
  return TRUE;
}

static void
find_side_files (CliSource *source)
{
  struct stat status;

  if (source->side_files == NULL)
    source->side_files = plug_format_list_side_files (source->format, source->path);
  for (char **path = source->side_files; *path != NULL; path++)
    source->size += stat (*path, &status) == 0 ? (guint64) status.st_size : 0;
}

/* Takes @input. What is not animation or a recording goes through GStreamer, as it would have. */
static PlugSource *
open_exact (CliSource *source, PlugPlmInput *input, const char *name, GError **error)
{
  g_autoptr (PlugExactFile) exact = plug_exact_input_unwrap (input, error);

  if (exact == NULL)
    return NULL;

  const char *stored_as = plug_exact_input_get_file (input)->original->format;
  const PlugFormat *format = stored_as != NULL ? plug_format_find (stored_as) : NULL;

  if (stored_as != NULL && (format == NULL || !format->is_audio))
    return plug_source_open_stored (exact, input, name, source->options, error);

  PlugSource *file = cli_media_file_open (input, name, error);

  if (file != NULL)
    file->exact = g_steal_pointer (&exact);
  else
    g_prefix_error (error, "the file that it stores: ");
  plug_plm_input_clear (input);
  return file;
}

static PlugSource *
open_file (CliSource *source, GError **error)
{
  g_autofree char *name = source->streams->len == 1
      ? g_strdup (((const CliStream *) source->streams->pdata[0])->name)
      : NULL;
  PlugPlmInput input;

  if (!plug_input_init_file (&input, source->path, error))
    return NULL;
  source->size = input.size;

  gboolean is_readable = source->format != NULL || find_format (source, &input, error);

  if (is_readable && source->format == plug_format_find ("plm") && plug_exact_sniff (&input))
    return open_exact (source, &input, name, error);
  if (is_readable && source->format != NULL)
    return plug_source_open (source->format, &input, name, source->options, error);

  PlugSource *file = is_readable ? cli_media_file_open (&input, name, error) : NULL;

  plug_plm_input_clear (&input);
  return file;
}

/* Also opens it again, after its options have changed. */
static gboolean
open_source (CliSource *source, GError **error)
{
  PlugSource *file = open_file (source, error);

  if (file == NULL) {
    g_prefix_error (error, "%s: ", source->label);
    return FALSE;
  }
  g_clear_pointer (&source->file, plug_source_free);
  source->file = file;
  find_side_files (source);
  update_streams (source);
  return TRUE;
}

static void
set_option (gpointer name, gpointer value, gpointer source)
{
  g_hash_table_insert (((CliSource *) source)->options, name, g_strdup (value));
}

CliSource *
cli_source_open (const char *path, const PlugFormat *format, GHashTable *options, GError **error)
{
  g_autoptr (CliSource) source = g_new0 (CliSource, 1);

  source->path = g_strdup (path);
  source->label = g_strdup (path);
  source->format = format;
  source->reported = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  source->options = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_hash_table_foreach (options, set_option, source);
  source->streams = g_ptr_array_new_with_free_func (stream_free);
  return open_source (source, error) ? g_steal_pointer (&source) : NULL;
}

void
cli_source_free (CliSource *source)
{
  g_ptr_array_unref (source->streams);
  g_clear_pointer (&source->file, plug_source_free);
  g_hash_table_unref (source->options);
  g_hash_table_unref (source->reported);
  g_strfreev (source->side_files);
  g_free (source->path);
  g_free (source->label);
  g_free (source->sha256);
  g_free (source);
}

/* How far the bones of the first stream are from those of @model, summed over the labels that they
 * share. A root's offset is left out, since it only places the figure. */
static double
measure_rest_difference (const CliSource *source, const PlugHeader *model)
{
  const PlugHeader *header = ((const CliStream *) source->streams->pdata[0])->info->header;
  g_autoptr (GHashTable) bones = g_hash_table_new (g_str_hash, g_str_equal);
  double sum = 0;

  for (guint i = 0; i < model->n_nodes; i++) {
    if (model->nodes[i].parent != PLUG_NONE)
      g_hash_table_insert (bones, (gpointer) model->nodes[i].label, &model->nodes[i]);
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    const PlugNode *bone = g_hash_table_lookup (bones, header->nodes[i].label);

    for (guint axis = 0; axis < 3 && bone != NULL; axis++)
      sum += fabs ((double) header->nodes[i].rest.translation[axis] - bone->rest.translation[axis]);
  }
  return sum;
}

static gboolean
is_given (const CliSource *source, const char *option)
{
  const PlugExactFile *exact = source->file->exact;

  return g_hash_table_contains (source->options, option) ||
      (exact != NULL && g_hash_table_contains (exact->original->options, option));
}

gboolean
cli_source_read_like (CliSource *source, const PlugHeader *model, GError **error)
{
  const PlugFormat *format = plug_format_find (source->file->format_name);
  g_autoptr (GPtrArray) added = g_ptr_array_new ();

  if (format == NULL)
    return TRUE;
  PLUG_FOR_OPTIONS (option, &format->read_options) {
    const char *stored =
        option->metadata != NULL ? plug_header_get_metadata (model, option->metadata) : NULL;
    g_autofree char *value = stored != NULL ? plug_option_normalise (option, stored, NULL) : NULL;

    if (value != NULL && !is_given (source, option->name)) {
      g_hash_table_insert (source->options, (gpointer) option->name, g_steal_pointer (&value));
      g_ptr_array_add (added, (gpointer) option->name);
    }
  }

  if (added->len == 0)
    return TRUE;

  double guessed = measure_rest_difference (source, model);

  if (!open_source (source, error))
    return FALSE;
  if (measure_rest_difference (source, model) <= 2 * guessed)
    return TRUE;

  /* The file holds the same skeleton in another unit or with other axes. */
  for (guint i = 0; i < added->len; i++)
    g_hash_table_remove (source->options, g_ptr_array_index (added, i));
  return open_source (source, error);
}

gboolean
cli_source_read_with (CliSource *source, const char *name, const char *value, GError **error)
{
  g_hash_table_insert (source->options, (gpointer) name, g_strdup (value));
  return open_source (source, error);
}

gboolean
cli_stream_rename (CliStream *stream, const char *name, GError **error)
{
  g_autofree char *old = stream->name;

  stream->name = g_strdup (name);
  return g_str_equal (old, name) || stream->info->stored != NULL || stream->info->header == NULL ||
      stream->source->streams->len > 1 || open_source (stream->source, error);
}

gboolean
cli_sources_check_hints (
    CliSource *const *sources, guint n_sources, const CliHints *hints, GError **error)
{
  PLUG_FOR_POINTERS (const PlugOption, option, hints->options) {
    guint i = 0;

    while (i < n_sources && plug_source_why_ignored (sources[i]->file, option->name) != NULL)
      i++;
    if (i == n_sources)
      return cli_usage_error (error, "--%s has no effect on %s: %s", option->name,
          sources[0]->label, plug_source_why_ignored (sources[0]->file, option->name));
  }
  return TRUE;
}

char *
cli_source_dup_stream_name (const CliSource *source)
{
  const PlugExactFile *exact = source->file->exact;

  return plug_path_dup_stream_name (
      exact != NULL && exact->original->name != NULL ? exact->original->name : source->path);
}

const char *
cli_source_get_sha256 (CliSource *source, GError **error)
{
  if (source->sha256 == NULL)
    source->sha256 = cli_identity_dup_sha256_of_open (source->path, source->file->exact, error);
  return source->sha256;
}

gboolean
cli_source_scan (CliSource *source, GError **error)
{
  gboolean is_scanned = source->file->plm == NULL || plug_plm_source_scan (source->file, error);

  update_streams (source);
  if (!is_scanned)
    g_prefix_error (error, "%s: ", source->label);
  return is_scanned;
}

gboolean
cli_source_is_whole (CliSource *source)
{
  const PlugExactFile *exact = source->file->exact;

  if (exact != NULL && (exact->faults->len > 0 || exact->has_bad_piece))
    return FALSE;
  return cli_source_scan (source, NULL) &&
      (source->file->plm == NULL || source->file->plm->faults->len == 0);
}

gboolean
cli_source_may_have_lost_stream (CliSource *source)
{
  return source->file->plm != NULL && !cli_source_is_whole (source);
}

static void
warn_of (const CliSource *source, const GPtrArray *faults)
{
  PLUG_FOR_POINTERS (const char, fault, faults) {
    cli_warn ("%s: %s", source->label, fault);
    g_hash_table_add (source->reported, g_strdup (fault));
  }
}

void
cli_source_warn_of_faults (const CliSource *source)
{
  if (source->file->exact != NULL)
    warn_of (source, source->file->exact->faults);
  if (source->file->plm != NULL)
    warn_of (source, source->file->plm->faults);
}

gboolean
cli_source_has_unknown (const CliSource *source)
{
  for (guint i = 0; source->file->plm != NULL && i < source->file->plm->index->streams->len; i++) {
    if (plug_plm_index_stream (source->file->plm->index, i)->unknown != NULL)
      return TRUE;
  }
  return FALSE;
}

void
cli_source_warn_of_unknown (const CliSource *source, const char *fate)
{
  for (guint i = 0; source->file->plm != NULL && i < source->file->plm->index->streams->len; i++) {
    const PlugPlmStream *stream = plug_plm_index_stream (source->file->plm->index, i);

    if (stream->unknown == NULL)
      continue;

    g_autofree char *text = plug_plm_setup_describe_unknown (stream->unknown);

    cli_warn ("%s: %s; %s", source->label, text, fate);
  }
}

double
cli_header_get_unit (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, "unit");
  double unit = text != NULL ? g_ascii_strtod (text, NULL) : 0;

  return unit > 0 && isfinite (unit) ? unit : 0;
}

gboolean
cli_header_has_face (const PlugHeader *header)
{
  g_autofree gboolean *claimed = g_new0 (gboolean, header->n_properties + 1);
  g_autoptr (GArray) expression = plug_expression_new (header, claimed);

  return expression != NULL;
}

PlugHeader *
cli_stream_dup_selected_header (const CliStream *stream)
{
  PlugHeader *selected = cli_edit_dup_selected_header (&stream->edit, stream->info->header);

  return selected != NULL ? selected : plug_header_ref (stream->info->header);
}

GPtrArray *
cli_streams_of_kind (const GPtrArray *streams, PlugStreamKind kind)
{
  GPtrArray *found = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliStream, stream, streams) {
    if (stream->info->kind == kind)
      g_ptr_array_add (found, stream);
  }
  return found;
}

CliStream *
cli_streams_find (const GPtrArray *streams, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);
  CliStream *similar = NULL;
  guint n_similar = 0;

  PLUG_FOR_POINTERS (CliStream, stream, streams) {
    g_autofree char *candidate = g_utf8_casefold (stream->name, -1);

    if (g_str_equal (stream->name, valid))
      return stream;
    if (g_str_equal (candidate, folded)) {
      similar = stream;
      n_similar++;
    }
  }
  return n_similar == 1 ? similar : NULL;
}

char *
cli_streams_dup_names (const GPtrArray *streams)
{
  GString *names = g_string_new (streams->len == 0 ? "none" : "");

  for (guint i = 0; i < streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (streams, i);

    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", stream->name);
  }
  return g_string_free (names, FALSE);
}

gboolean
cli_stream_is_stored_as (const CliStream *stream, PlugEncoding encoding)
{
  if (stream->info->stored == NULL)
    return FALSE;
  PLUG_FOR_POINTERS (const PlugSetup, setup, stream->info->stored->setups) {
    if (setup->encoding != encoding)
      return FALSE;
  }
  return TRUE;
}

guint
cli_stream_get_player_id (const CliStream *stream)
{
  const GPtrArray *setups = stream->info->stored != NULL ? stream->info->stored->setups : NULL;

  return setups != NULL && setups->len > 0 ? ((const PlugSetup *) setups->pdata[0])->player_id : 0;
}

CliStream
cli_stream_as_part (const CliStream *stream)
{
  CliStream part = cli_stream_unedited (stream);

  part.edit.shift = stream->edit.shift;
  part.edit.clock_shift = stream->edit.clock_shift;
  for (guint i = 0; i < stream->edit.n_steps; i++) {
    if (stream->edit.steps[i].filter->precedes_merge)
      part.edit.steps[part.edit.n_steps++] = stream->edit.steps[i];
  }
  return part;
}
