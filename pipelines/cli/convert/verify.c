#include "convert/verify.h"

#include "base/error.h"
#include "common/report.h"
#include "compare/comparison.h"

/* What writing text may add: angles go through degrees, and every number through decimals. */
#define TEXT_ROUNDING ((PlugBound){ 1e-6, 2e-5 })
/* What plugbvhenc uses for a stream that did not come from BVH. */
#define DEFAULT_BVH_UNIT 0.01

static PlugBound
allowed_error (const CliSettings *settings, const CliOutput *output)
{
  PlugBound allowed = output->is_coded ? settings->coding.bound : (PlugBound){ 0, 0 };

  if (output->format->id != CLI_FORMAT_PLM || settings->plume_layout) {
    allowed.tolerance += TEXT_ROUNDING.tolerance;
    allowed.distance += TEXT_ROUNDING.distance;
  }
  /* PLUME's layout holds an object still wherever the first recording did. The curves in between
   * may have strayed to either side of that. */
  if (settings->plume_layout) {
    allowed.tolerance += 2 * output->accuracy.bound.tolerance;
    allowed.distance += 2 * output->accuracy.bound.distance;
  }
  return allowed;
}

static gboolean
judge_animation (const CliSettings *settings, const CliOutput *output, const CliComparison *found,
    GError **error)
{
  PlugBound allowed = allowed_error (settings, output);
  gboolean keeps_all = output->format->id == CLI_FORMAT_PLM && !settings->plume_layout;

  if (keeps_all ? !cli_comparison_is_one_to_one (found)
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
  if (cli_stream_is_stored_as (result, PLUG_PLM_OPUS))
    return cli_stream_is_stored_as (source, PLUG_PLM_OPUS) && !cli_edit_cuts (&source->edit);
  return settings->coding.audio_codec != CLI_AUDIO_FLAC;
}

/* In PLUME's layout, motion that no Frame accounts for makes Frames of its own, and so does a cut.
 */
static gboolean
gains_frames (const CliSettings *settings, const CliStream *source, const CliComparison *found)
{
  return settings->plume_layout &&
      found->counts[1] + (cli_edit_cuts (&source->edit) ? 1 : 0) > found->counts[0];
}

static gboolean
verify_stream (const CliSettings *settings, const CliOutput *output, CliStream *source,
    CliStream *result, CliFindings *findings, GError **error)
{
  g_auto (CliComparison) found = { 0 };

  if (result == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "it lacks the stream %s", source->name);
  if (source->kind == PLUG_PLM_AUDIO && !is_exact (settings, source, result))
    return TRUE;
  if (!cli_compare_streams (source, result, CLI_READ_QUIET, &found, error))
    return FALSE;

  if (source->kind == PLUG_PLM_SAMPLES)
    return !found.samples_differ || gains_frames (settings, source, &found) ||
        plug_fail (error, PLUG_ERROR_INVALID, "its samples differ");
  if (source->kind == PLUG_PLM_AUDIO)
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
  g_autoptr (GPtrArray) candidates = cli_streams_of_kind (result->streams, source->kind);
  CliStream *named = cli_streams_find (candidates, source->name);

  return named == NULL && candidates->len == 1 ? g_ptr_array_index (candidates, 0) : named;
}

static gboolean
verify_streams (
    const CliSettings *settings, const CliOutput *output, CliFindings *findings, GError **error)
{
  CliHints hints = { .unit = settings->hints.unit, .timecode_base = settings->hints.timecode_base };

  if (hints.unit == 0)
    hints.unit = output->unit > 0 ? output->unit : DEFAULT_BVH_UNIT;

  g_autoptr (CliSource) result =
      cli_source_open (output->file->partial, output->format, &hints, error);

  if (result == NULL)
    return FALSE;
  g_free (result->label);
  result->label = g_strdup (output->file->path);
  if (result->plm != NULL && !cli_source_is_whole (result))
    return plug_fail (error, PLUG_ERROR_INVALID, "it does not read back whole");
  for (guint i = 0; i < output->streams->len; i++) {
    CliStream *source = g_ptr_array_index (output->streams, i);

    if (!verify_stream (settings, output, source, find_result (result, source), findings, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_verify (const CliPlan *plan, const CliOutput *output, CliFindings *findings, GError **error)
{
  const CliSettings *settings = plan->settings;

  *findings = (CliFindings){ .scalar = -1, .distance = -1 };
  findings->is_checked = output->format->decoder != NULL && output->table == NULL &&
      !settings->unity_space && !settings->hints.swaps_left_right;
  findings->is_checked |= output->format->id == CLI_FORMAT_PLM;
  findings->is_checked &= !output->file->is_direct;
  if (!findings->is_checked || verify_streams (settings, output, findings, error))
    return TRUE;
  g_prefix_error (error, "%s failed its check and was not kept: ", output->file->path);
  return FALSE;
}
