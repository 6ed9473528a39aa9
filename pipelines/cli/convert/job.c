#include "convert/job.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/branch.h"

/* Recorders that are stopped together still end a few frames apart. */
#define NOTABLE_DIFFERENCE (250 * GST_MSECOND)

static void
show_progress (gpointer feed)
{
  cli_progress ("Converting", cli_feed_get_progress (feed));
}

/* The end of the last stream that is used, or none. */
static GstClockTime
length_of (const CliPlan *plan, const CliSource *source)
{
  GstClockTime length = GST_CLOCK_TIME_NONE;

  for (guint i = 0; i < source->streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (source->streams, i);

    if (cli_plan_uses (plan, stream) && (!GST_CLOCK_TIME_IS_VALID (length) || stream->end > length))
      length = stream->end;
  }
  return length;
}

/* It may mean that the files are not of one take, or that a rate is wrong. */
static void
warn_of_different_lengths (const CliPlan *plan)
{
  g_autoptr (GString) list = g_string_new (NULL);
  GstClockTime shortest = GST_CLOCK_TIME_NONE;
  GstClockTime longest = 0;

  for (guint i = 0; i < plan->sources->len; i++) {
    const CliSource *source = g_ptr_array_index (plan->sources, i);
    GstClockTime length = length_of (plan, source);

    if (!GST_CLOCK_TIME_IS_VALID (length))
      continue;
    shortest = MIN (length, shortest);
    longest = MAX (length, longest);
    g_string_append_printf (
        list, "%s%s is %s", list->len > 0 ? ", " : "", source->path, cli_duration (length).text);
  }
  if (longest > 0 && longest - shortest > NOTABLE_DIFFERENCE)
    cli_warn ("the inputs differ in length: %s; they start together", list->str);
}

static gboolean
run_pipeline (CliPlan *plan, guint n_threads, GError **error)
{
  const CliSettings *settings = plan->settings;
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  CliBuild build = { plan, pipeline, cli_feed_new (pipeline), n_threads };

  for (guint i = 0; i < plan->outputs->len; i++) {
    if (!cli_add_branch (&build, g_ptr_array_index (plan->outputs, i), error))
      return FALSE;
  }
  pipeline->on_tick = show_progress;
  pipeline->data = build.feed;
  if (!cli_pipeline_run (pipeline, error))
    return FALSE;

  if (settings->start > 0 && !cli_feed_has_delivered (build.feed))
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s: nothing is left from --start %s on",
        ((const CliSource *) g_ptr_array_index (plan->sources, 0))->path,
        cli_duration (settings->start).text);
  /* Reading stops at --end, so then the lengths are not known. */
  if (!GST_CLOCK_TIME_IS_VALID (settings->end))
    warn_of_different_lengths (plan);
  return TRUE;
}

/* Besides --copy, this is how a cut recording is made whole with nothing coded again. PLUME's own
 * frames go into curves unless --copy says otherwise. */
static gboolean
is_copy (const CliPlan *plan)
{
  const CliSource *source = g_ptr_array_index (plan->sources, 0);
  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  if (plan->sources->len > 1 || plan->outputs->len > 1 || source->plm == NULL ||
      output->format->id != CLI_FORMAT_PLM || cli_settings_change_streams (plan->settings))
    return FALSE;
  return plan->settings->copy || source->streams->len == 0 ||
      (source->plm->faults->len > 0 && !source->plm->index->has_frames);
}

typedef struct {
  CliOutfile *file;
  double done; /* roughly, since a copy is about the size of its source */
  guint64 source_size;
  gboolean has_failed; /* and not the source */
} Copy;

static gboolean
write_copy (GBytes *bytes, gpointer data, GError **error)
{
  Copy *copy = data;

  copy->done += (double) g_bytes_get_size (bytes) / copy->source_size;
  cli_progress ("Copying", copy->done);
  copy->has_failed =
      !cli_check_not_interrupted (error) || !cli_outfile_write (copy->file, bytes, error);
  return !copy->has_failed;
}

static gboolean
copy_records (const CliSettings *settings, CliSource *source, CliOutput *output, GError **error)
{
  const char *sha256 = cli_source_get_sha256 (source, error);
  PlugPlmIndex *index = source->plm->index;
  Copy copy = { .file = output->file, .source_size = source->size };

  if (sha256 == NULL)
    return FALSE;
  g_array_set_size (index->sources, 0);
  plug_plm_index_add_source (index, source->name, sha256);
  g_free (index->options);
  index->options = cli_settings_dup_description (settings);
  if (!plug_plm_file_copy (source->plm, write_copy, &copy, error)) {
    if (!copy.has_failed)
      g_prefix_error (error, "%s: ", source->path);
    return FALSE;
  }

  cli_source_warn_of_faults (source);
  for (guint i = 0; i < source->streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (source->streams, i);

    if (stream->header != NULL)
      cli_output_note_header (output, stream->header, (PlugBound){ 0, 0 });
  }
  return TRUE;
}

gboolean
cli_job_write (CliPlan *plan, guint n_threads, GError **error)
{
  gboolean is_written = is_copy (plan)
      ? copy_records (plan->settings, g_ptr_array_index (plan->sources, 0),
            g_ptr_array_index (plan->outputs, 0), error)
      : run_pipeline (plan, n_threads, error);

  for (guint i = 0; is_written && i < plan->outputs->len; i++) {
    CliOutput *output = g_ptr_array_index (plan->outputs, i);

    is_written = cli_outfile_sync (output->file, &output->size, error);
  }
  return is_written;
}

gboolean
cli_job_give_names (CliPlan *plan, GError **error)
{
  for (guint i = 0; i < plan->outputs->len; i++) {
    CliOutput *output = g_ptr_array_index (plan->outputs, i);

    if (!cli_outfile_give_name (output->file, error))
      return FALSE;
  }
  return TRUE;
}
