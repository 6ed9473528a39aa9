#include "convert/read-back.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/exporter.h"
#include "input/reader.h"

/* What writing text may add: angles go through degrees, and every number through decimals. */
#define TEXT_ROUNDING ((PlugBound){ 1e-6, 2e-5 })
/* What plugbvhenc uses for a stream that did not come from BVH. */
#define DEFAULT_BVH_UNIT 0.01

static PlugBound
allowed_error (const CliSettings *settings, const CliOutput *output)
{
  PlugBound allowed = output->is_coded ? settings->coding.bound : (PlugBound){ 0, 0 };

  if (!output->format->is_container || settings->plume_layout)
    allowed = plug_bound_add (allowed, TEXT_ROUNDING);
  /* PLUME's layout holds an object still wherever the first recording did. The curves in between
   * may have strayed to either side of that. */
  if (settings->plume_layout)
    allowed =
        plug_bound_add (allowed, plug_bound_add (output->accuracy.bound, output->accuracy.bound));
  return allowed;
}

static gboolean
judge_animation (const CliSettings *settings, const CliOutput *output, const PlugComparison *found,
    GError **error)
{
  PlugBound allowed = allowed_error (settings, output);
  gboolean keeps_all = output->format->is_container && !settings->plume_layout;

  if (keeps_all ? !plug_comparison_is_one_to_one (found)
                : found->counts[0] > 0 && found->counts[1] == found->n_unmatched)
    return plug_fail (error, PLUG_ERROR_INVALID, "its frames are not those of the source");
  if (found->distance.error > allowed.distance)
    return plug_fail (error, PLUG_ERROR_INVALID, "%s is off by %s in frame %" G_GUINT64_FORMAT,
        found->distance.name, cli_distance (found->distance.error).text, found->distance.index);
  if (found->scalar.error > allowed.tolerance)
    return plug_fail (error, PLUG_ERROR_INVALID, "%s is off by %g in frame %" G_GUINT64_FORMAT,
        found->scalar.name, found->scalar.error, found->scalar.index);
  return TRUE;
}

/* Opus is not meant to be exact, and FLAC has warned if it had to round. */
static gboolean
is_exact (const CliSettings *settings, const CliStream *source, const CliStream *result)
{
  if (cli_stream_is_stored_as (result, PLUG_ENCODING_OPUS))
    return cli_stream_is_stored_as (source, PLUG_ENCODING_OPUS) && !cli_edit_cuts (&source->edit);
  return settings->coding.audio_codec != CLI_AUDIO_FLAC;
}

/* In PLUME's layout, motion that no Frame accounts for makes Frames of its own, and after
 * an edit the Frames may have other items.
 */
static gboolean
gains_frames (const CliSettings *settings, const CliStream *source, const PlugComparison *found)
{
  return settings->plume_layout &&
      found->counts[1] + (cli_edit_cuts (&source->edit) || source->edit.scene != NULL ? 1 : 0) >
      found->counts[0];
}

/* Samples from before a cut may still be kept, as declarations. */
static gboolean
lies_outside_cut (const CliStream *stream)
{
  const CliEdit *edit = &stream->edit;

  if (stream->parts != NULL)
    return lies_outside_cut (stream->parts->pdata[0]) &&
        lies_outside_cut (stream->parts->pdata[stream->parts->len - 1]);
  if (GST_CLOCK_TIME_IS_VALID (edit->end) &&
      (gint64) stream->start + edit->shift >= (gint64) edit->end)
    return TRUE;
  return stream->info->kind != PLUG_STREAM_SAMPLES && edit->start > 0 &&
      (gint64) stream->end + edit->shift <= (gint64) edit->start;
}

static gboolean
check_stream (const CliSettings *settings, const CliOutput *output, CliStream *source,
    CliStream *result, CliFindings *findings, GError **error)
{
  g_auto (PlugComparison) found = { 0 };
  gboolean is_bvh = g_str_equal (output->format->form.name, "bvh");

  if (lies_outside_cut (source))
    return TRUE;
  if (result == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "it lacks the stream %s", source->name);
  if (source->info->kind == PLUG_STREAM_AUDIO && !is_exact (settings, source, result))
    return TRUE;
  if (!cli_compare_streams (
          source, result, 0, CLI_READ_QUIET | (is_bvh ? CLI_READ_AS_BVH : 0), &found, error))
    return FALSE;

  if (source->info->kind == PLUG_STREAM_SAMPLES)
    return !found.samples_differ || gains_frames (settings, source, &found) ||
        plug_fail (error, PLUG_ERROR_INVALID, "its samples differ");
  if (source->info->kind == PLUG_STREAM_AUDIO)
    return (found.scalar.error == 0 && found.counts[0] == found.counts[1]) ||
        plug_fail (error, PLUG_ERROR_INVALID, "the audio of %s differs", source->name);
  if (found.scalar.is_measured)
    findings->scalar = MAX (found.scalar.error, findings->scalar);
  if (found.distance.is_measured)
    findings->distance = MAX (found.distance.error, findings->distance);
  return judge_animation (settings, output, &found, error);
}

/* Text holds one stream, and PLUME's layout one scene. */
static CliStream *
find_result (const CliSource *result, const CliStream *source)
{
  g_autoptr (GPtrArray) candidates = cli_streams_of_kind (result->streams, source->info->kind);
  CliStream *named = cli_streams_find (candidates, source->name);

  return named == NULL && candidates->len == 1 ? g_ptr_array_index (candidates, 0) : named;
}

static gboolean
read_as_default (CliSource *result, GError **error)
{
  static const char *const defaults[][2] = { { "unit", G_STRINGIFY (DEFAULT_BVH_UNIT) },
    { "up", "y" }, { "positions", "absolute" } };

  for (guint i = 0; i < G_N_ELEMENTS (defaults); i++) {
    if (plug_source_why_ignored (result->file, defaults[i][0]) == NULL &&
        !g_hash_table_contains (result->options, defaults[i][0]) &&
        !cli_source_read_with (result, defaults[i][0], defaults[i][1], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_as_written (CliSource *result, const CliOutput *output, GError **error)
{
  const CliStream *first = output->streams->len > 0 ? g_ptr_array_index (output->streams, 0) : NULL;

  if (first == NULL || first->info->header == NULL)
    return TRUE;

  /* A character's skeleton owes nothing to the way in which the clip's file was read. */
  if (first->parts != NULL)
    return read_as_default (result, error);

  g_autoptr (PlugHeader) model = plug_header_copy (first->info->header);

  if (cli_header_get_unit (model) == 0)
    plug_header_set_metadata (model, "unit", G_STRINGIFY (DEFAULT_BVH_UNIT));
  return plug_header_seal (model, error) && cli_source_read_like (result, model, error);
}

static gboolean
check_streams (
    const CliSettings *settings, const CliOutput *output, CliFindings *findings, GError **error)
{
  const PlugFormat *format = cli_format_find_reader (output->format);
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);

  /* The options that its writer had are also how to read it. */
  PLUG_FOR_POINTERS (const PlugOption, option, settings->hints.options) {
    if (format != NULL && plug_option_table_find (&format->write_options, option->name) != NULL &&
        (output->cast == NULL || cli_output_why_ignored (settings, output, option->name) == NULL))
      g_hash_table_insert (options, (gpointer) option->name,
          g_hash_table_lookup (settings->hints.values, option->name));
  }

  const char *path = output->file->partial != NULL ? output->file->partial : output->file->path;
  g_autoptr (CliSource) result = cli_source_open (path, format, options, error);

  if (result == NULL || !read_as_written (result, output, error))
    return FALSE;
  g_free (result->label);
  result->label = g_strdup (output->file->path);
  if (result->file->plm != NULL && !cli_source_is_whole (result))
    return plug_fail (error, PLUG_ERROR_INVALID, "it does not read back whole");
  PLUG_FOR_POINTERS (CliStream, source, output->streams) {
    if (!check_stream (settings, output, source, find_result (result, source), findings, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_read_back (const CliPlan *plan, const CliOutput *output, CliFindings *findings, GError **error)
{
  const CliSettings *settings = plan->settings;

  *findings = (CliFindings){ .scalar = -1, .distance = -1 };
  findings->is_checked = cli_output_reads_back (settings, output) && !output->file->is_direct;
  if (!findings->is_checked || check_streams (settings, output, findings, error))
    return TRUE;
  g_prefix_error (error, "%s failed its check and was not kept: ", output->file->path);
  return FALSE;
}

gboolean
cli_read_back_again (const CliPlan *plan, GError **error)
{
  CliFindings findings = { 0 };

  return check_streams (plan->settings, g_ptr_array_index (plan->outputs, 0), &findings, error);
}
