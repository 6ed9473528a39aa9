#include "verify/match-take.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/coding.h"
#include "convert/edit-table.h"
#include "convert/parts.h"
#include "convert/planner.h"
#include "convert/read-back.h"
#include "formats/guesses.h"
#include "formats/trace.h"
#include "input/media-file.h"
#include "verify/match-exact.h"

static gboolean
is_candidate (const CliSourceCheck *source)
{
  return source->match != CLI_MATCH_BYTES && source->match != CLI_MATCH_UNKNOWN &&
      g_file_test (source->entry->path, G_FILE_TEST_IS_REGULAR);
}

/* The source of @check that has the name of @recorded. */
static CliSourceCheck *
find_source (const CliCheck *check, const PlugPlmSource *recorded, const GPtrArray *held)
{
  PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources) {
    g_autofree char *name = cli_identity_dup_name (source->entry->path);

    if (is_candidate (source) && g_str_equal (name, recorded->name) &&
        !g_ptr_array_find ((GPtrArray *) held, source, NULL))
      return source;
  }
  return NULL;
}

/* Adds @source to @held if it is the file that was converted. */
static void
compare_hash (CliSourceCheck *source, const PlugPlmSource *recorded, GPtrArray *held)
{
  g_autoptr (GError) error = NULL;
  const char *path = source->entry->path;
  g_autofree char *sha256 = cli_identity_dup_sha256 (path, &error);

  if (sha256 == NULL) {
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, cli_without_subject (error->message, path));
  } else if (g_str_equal (sha256, recorded->original_sha256)) {
    cli_source_check_set (
        source, CLI_MATCH_DIFFERENT, "it is the original, and the take was only salvaged");
  } else if (!g_str_equal (sha256, recorded->sha256)) {
    cli_source_check_set (
        source, CLI_MATCH_DIFFERENT, "its SHA-256 is not that of the file that was converted");
  } else {
    g_autofree char *name = cli_identity_dup_name (path);

    cli_source_check_set (source, CLI_MATCH_HASH, NULL);
    cli_match_status (source, recorded->has_status, recorded->modified, recorded->mode);
    source->unkept[CLI_UNKEPT_NAME] = !g_str_equal (name, recorded->name);
    g_ptr_array_add (held, source);
  }
}

/* Lists the sources whose hashes the take has, in its order. Returns whether that is all that it
 * names. */
static gboolean
match_hashes (const CliCheck *check, const PlugPlmIndex *index, GPtrArray *held)
{
  CliSourceCheck *first = &g_array_index (check->sources, CliSourceCheck, 0);
  gboolean is_any_named = FALSE;

  PLUG_FOR_ELEMENTS (const PlugPlmSource, recorded, index->sources) {
    CliSourceCheck *source = find_source (check, recorded, held);

    is_any_named |= source != NULL;
    if (source != NULL)
      compare_hash (source, recorded, held);
  }
  /* A file that was named on the command line may have been renamed. */
  PLUG_FOR_ELEMENTS (const PlugPlmSource, recorded, index->sources) {
    if (!is_any_named && held->len == 0 && first->entry->parent == NULL && is_candidate (first))
      compare_hash (first, recorded, held);
  }
  return held->len == index->sources->len;
}

/* The words come from a file, so they must not have the parser print help, or read other files. */
static gboolean
is_harmless (const char *word)
{
  g_autofree char *name = g_strndup (word, strcspn (word, "="));

  if (!g_str_has_prefix (name, "--"))
    return name[0] != '-' || g_ascii_isdigit (name[1]);

  const CliEditRow *row = cli_edit_row_find (name + 2);

  return !g_str_has_prefix (name, "--help") && (row == NULL || !row->names_input);
}

/* The settings that @options give for @inputs, in an array that owns them; or NULL. */
static GPtrArray *
recall_settings (const char *options, char *const *inputs)
{
  g_autofree char *line = g_strdup_printf ("convert %s -o take.plm --", options ? options : "");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;
  for (guint i = 0, n_words = g_strv_length (words); i < n_words; i++) {
    if (i + 3 < n_words && !is_harmless (words[i]))
      return NULL;
    if (!g_str_equal (words[i], "--copy"))
      g_strv_builder_add (builder, words[i]);
  }
  g_strv_builder_addv (builder, (const char **) inputs);

  g_auto (GStrv) arguments = g_strv_builder_end (builder);

  return cli_parse_parts (arguments, NULL);
}

static PlugBound
find_worst_bound (const GPtrArray *streams)
{
  CliAccuracy accuracy = { 0 };

  PLUG_FOR_POINTERS (const CliStream, stream, streams) {
    if (stream->info->header != NULL)
      cli_accuracy_add (&accuracy, &(CliAccuracy){ .bound = stream->info->header->bound });
  }
  return accuracy.bound;
}

/* Makes the plan as it was once the take had been written. */
static CliPlan *
plan_again (const CliSource *take, CliSettings *settings, char *const *inputs, GError **error)
{
  CliTarget target = *cli_settings_target (settings);

  target.path = take->path;

  g_autoptr (CliPlan) plan =
      cli_plan_new (settings, inputs, &target, 1, CLI_OUTFILE_CLOSED, FALSE, error);

  if (plan == NULL || !cli_plan_settle_edits (plan, error))
    return NULL;

  CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  settings->coding.bound = find_worst_bound (take->streams);
  output->is_coded = TRUE;
  output->accuracy.bound = find_worst_bound (output->inputs);
  /* Only reading a stream shows where it ends, so none is taken to end before a cut. */
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams)
    stream->end = MIN (stream->info->end, PLUG_MAX_TIME);
  return g_steal_pointer (&plan);
}

static gboolean
has_opus (const CliSource *take)
{
  PLUG_FOR_POINTERS (const CliStream, stream, take->streams) {
    if (stream->info->kind == PLUG_STREAM_AUDIO &&
        cli_stream_is_stored_as (stream, PLUG_ENCODING_OPUS))
      return TRUE;
  }
  return FALSE;
}

static void
note_unkept (CliSourceCheck *source, const CliPlan *plan, gboolean is_audio_changed)
{
  const CliSettings *settings = plan->settings;

  PLUG_FOR_POINTERS (const CliSource, input, plan->sources) {
    const CliMediaFile *media = cli_media_file_from_source (input->file);
    g_autoptr (GPtrArray) audio = cli_streams_of_kind (input->streams, PLUG_STREAM_AUDIO);

    if (!g_str_equal (input->path, source->entry->path))
      continue;
    source->unkept[CLI_UNKEPT_EDITED] = cli_settings_filter_or_cut (settings) ||
        settings->offsets->len > 0 || cli_settings_target (settings)->streams[0] != NULL;
    source->unkept[CLI_UNKEPT_SAMPLES] = is_audio_changed && audio->len > 0;
    source->unkept[CLI_UNKEPT_TRACKS] = media != NULL && media->left_out->len > 0;
  }
}

/* The trace of the source at @path, or NULL. */
static const PlugTrace *
find_trace (const GPtrArray *traces, const char *path)
{
  g_autofree char *name = cli_identity_dup_name (path);

  PLUG_FOR_POINTERS (const PlugTrace, trace, traces) {
    if (g_str_equal (trace->source->name, name))
      return trace;
  }
  return NULL;
}

/* Another version of Plug may have guessed another unit or other axes. The take says which. */
static gboolean
read_as_converted (CliSource *input, const CliSource *take, GError **error)
{
  g_autoptr (GPtrArray) traces = plug_trace_sources (take->file, NULL);
  const PlugTrace *trace = find_trace (traces, input->path);
  /* A take from a pipeline has no traces, and a source may have been renamed. */
  const GPtrArray *streams =
      trace != NULL && trace->streams->len > 0 ? trace->streams : take->file->streams;
  const PlugHeader *stored = NULL;

  PLUG_FOR_POINTERS (const PlugSourceStream, stream, streams) {
    if (stream->header != NULL &&
        (stored == NULL || cli_streams_find (input->streams, stream->name) != NULL))
      stored = stream->header;
  }
  if (input->format == NULL || stored == NULL)
    return TRUE;
  PLUG_FOR_OPTIONS (option, &input->format->read_options) {
    gboolean is_guessed = option->metadata != NULL &&
        !g_hash_table_contains (input->options, option->name) &&
        plug_source_why_ignored (input->file, option->name) == NULL;
    g_autofree char *value = is_guessed ? plug_guess_dup_from_header (option, stored) : NULL;

    if (value != NULL && !cli_source_read_with (input, option->name, value, error))
      return FALSE;
  }
  return TRUE;
}

/* Only a take that fails is worth opening its sources again for. */
static gboolean
read_back (const CliPlan *plan, const CliSource *take, GError **error)
{
  if (cli_read_back_again (plan, NULL))
    return TRUE;
  PLUG_FOR_POINTERS (CliSource, input, plan->sources) {
    if (!read_as_converted (input, take, error))
      return FALSE;
  }
  return cli_read_back_again (plan, error);
}

/* Fails with PLUG_ERROR_UNSUPPORTED if the conversion cannot be retraced. */
static gboolean
compare_streams (CliCheck *check, const CliSource *take, const char *options, const GPtrArray *held,
    GStrv inputs, GError **error)
{
  if (inputs[0] == NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it only holds the data of another file");

  g_autoptr (GPtrArray) parts = recall_settings (options, inputs);
  CliSettings *settings = parts != NULL && parts->len == 1 ? parts->pdata[0] : NULL;

  if (settings == NULL || settings->out_dir != NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the take was made with %s", options);

  g_autoptr (GError) refusal = NULL;
  g_autoptr (CliPlan) plan = plan_again (take, settings, inputs, &refusal);
  gboolean may_be_rounded = settings->coding.audio_codec == CLI_AUDIO_FLAC;

  if (plan == NULL)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s", refusal->message);
  /* Only audio that FLAC cannot hold is rounded, so first try whether it is equal. */
  settings->coding.audio_codec = CLI_AUDIO_AUTO;

  gboolean is_equal = read_back (plan, take, may_be_rounded ? NULL : error);

  settings->coding.audio_codec = CLI_AUDIO_FLAC;
  if (!is_equal && !(may_be_rounded && cli_read_back_again (plan, error)))
    return FALSE;
  check->bound = settings->coding.bound;
  PLUG_FOR_POINTERS (CliSourceCheck, source, held)
    note_unkept (source, plan, !is_equal || has_opus (take));
  return TRUE;
}

/* The paths of @held, but for those that only keep the data of others. */
static GStrv
list_inputs (const CliSource *take, const GPtrArray *held)
{
  g_autoptr (GStrvBuilder) inputs = g_strv_builder_new ();
  gboolean is_traced = FALSE;
  g_autoptr (GPtrArray) traces = plug_trace_sources (take->file, &is_traced);

  PLUG_FOR_POINTERS (const CliSourceCheck, source, held) {
    const PlugTrace *trace = is_traced ? find_trace (traces, source->entry->path) : NULL;

    if (trace == NULL || trace->format != NULL)
      g_strv_builder_add (inputs, source->entry->path);
  }
  return g_strv_builder_end (inputs);
}

/* A take from a pipeline names no sources, and a copy of a take names those of the one that was
 * copied. Only the streams can show that it holds such a source. Returns the options with which it
 * would have been made of them: a copy has those of its source too, and was made with none. */
static const char *
add_unrecorded (const CliCheck *check, const CliSource *take, GPtrArray *held)
{
  const PlugPlmIndex *index = take->file->plm->index;
  gboolean is_copy = FALSE;

  PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources) {
    g_autoptr (CliSource) input = is_candidate (source)
        ? cli_source_open (source->entry->path, NULL, take->options, NULL)
        : NULL;
    const PlugPlmFile *plm = input != NULL ? input->file->plm : NULL;

    if (plm != NULL || (input != NULL && index->sources->len == 0)) {
      cli_match_status (source, FALSE, 0, 0);
      g_ptr_array_add (held, source);
      is_copy |= plm != NULL && g_strcmp0 (plm->index->options, index->options) == 0;
    }
  }
  return is_copy ? "" : index->options;
}

void
cli_match_take (CliCheck *check, const CliSource *take)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  if (check->sources->len == 0 || check->faults->len > 0)
    return;

  gboolean has_all = match_hashes (check, take->file->plm->index, held);
  gboolean has_hashes = held->len > 0;
  const char *options =
      has_hashes ? take->file->plm->index->options : add_unrecorded (check, take, held);

  if (held->len == 0)
    return;

  g_auto (GStrv) inputs = list_inputs (take, held);
  CliMatch match = CLI_MATCH_BOUND;

  /* Without the other sources, it is not known how this one was lined up with them. */
  if (!compare_streams (check, take, options, held, inputs, &error)) {
    gboolean is_excused = !has_all || g_error_matches (error, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED);

    match = has_hashes && is_excused ? CLI_MATCH_HASH : CLI_MATCH_DIFFERENT;
    if (has_hashes && !has_all)
      g_prefix_error (&error, "without the take's other sources, ");
    else if (has_hashes && !is_excused)
      g_prefix_error (&error, "the take was made from it, but ");
  }
  PLUG_FOR_POINTERS (CliSourceCheck, source, held)
    cli_source_check_set (source, match, error != NULL ? error->message : NULL);
}
