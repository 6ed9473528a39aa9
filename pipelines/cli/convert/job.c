#include "convert/job.h"

#include "base/error.h"
#include "base/fill.h"
#include "base/limits.h"
#include "common/report.h"
#include "convert/casting.h"
#include "convert/edits.h"
#include "convert/format-table.h"
#include "convert/losses.h"
#include "convert/provenance.h"
#include "input/picture.h"
#include "input/reader.h"
#include "plm/copy.h"

/* Recorders that are stopped together still end a few frames apart. */
#define NOTABLE_DIFFERENCE (250 * GST_MSECOND)

/* Which time an output fills with frames. */
typedef enum {
  FILLS_NOTHING,
  FILLS_STEPS, /* between frames: the resampler, which counts for itself as the stream is read */
  FILLS_GAPS,  /* a table, with blank rows */
  FILLS_ALL,   /* a video */
} Filling;

static Filling
find_filling (const CliOutput *output, const CliStream *stream, gboolean has_pipe)
{
  if (stream->info->kind != PLUG_STREAM_ANIMATION || !(has_pipe || output->format->is_video))
    return FILLS_NOTHING;
  if (output->format->is_video)
    return FILLS_ALL;
  if (output->format->form.flags & PLUG_FORM_FILLS_GAPS)
    return FILLS_GAPS;
  return cli_edit_get_rate (&stream->edit).n > 0 ? FILLS_STEPS : FILLS_NOTHING;
}

static PlugRate
find_rate (const CliStream *stream, Filling filling)
{
  if (cli_edit_get_rate (&stream->edit).n > 0)
    return cli_edit_get_rate (&stream->edit);
  if (filling == FILLS_ALL)
    return CLI_PICTURE_RATE;
  return (PlugRate){ stream->info->header->rate_n, stream->info->header->rate_d };
}

static gboolean
check_filling (CliStream *stream, Filling filling, GError **error)
{
  PlugRate rate = find_rate (stream, filling);

  if (stream->info->stored != NULL &&
      (double) stream->end / GST_SECOND * rate.n / rate.d < PLUG_MAX_FILLED_FRAMES)
    return TRUE;

  g_autoptr (CliReader) reader = cli_reader_new (stream, CLI_READ_QUIET, error);
  g_autoptr (PlugItem) item = NULL;
  PlugFill fill = { 0 };
  /* The time that --offset adds was asked for, so it does not count. */
  guint64 from = (guint64) MAX (stream->edit.shift, 0);

  while (reader != NULL && cli_reader_next (reader, &item, error)) {
    if (item == NULL)
      return TRUE;
    if (filling != FILLS_STEPS && !plug_fill_add (&fill, from, item->time, rate.n, rate.d, error)) {
      g_prefix_error (error, "%s: ", stream->source->label);
      break;
    }
    from = item->time;
    if (filling == FILLS_GAPS && GST_CLOCK_TIME_IS_VALID (item->duration))
      from += item->duration;
  }
  return FALSE;
}

/* Refuses a conversion that would make frames without end. Elements refuse too, but only when they
 * come to the place. By then a pipe has had the start of the file, and a video has been drawn at
 * length. So for those the streams are first read through. */
static gboolean
check_made_frames (const CliPlan *plan, GError **error)
{
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    PLUG_FOR_POINTERS (CliStream, stream, output->streams) {
      Filling filling = find_filling (output, stream, plan->has_pipe);

      if (filling != FILLS_NOTHING && !check_filling (stream, filling, error))
        return FALSE;
    }
  }
  return TRUE;
}

static void
show_progress (gpointer build)
{
  cli_progress ("Converting", cli_feed_get_progress (((CliBuild *) build)->feed));
}

static gboolean
notice_damage (GstMessage *message, gpointer build)
{
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    gst_message_parse_warning (message, &warning, NULL);
  if (g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE))
    ((CliBuild *) build)->has_met_damage = TRUE;
  return FALSE;
}

/* The end of the last stream that is used, or none. */
static GstClockTime
length_of (const CliPlan *plan, const CliSource *source)
{
  GstClockTime length = GST_CLOCK_TIME_NONE;

  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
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

  PLUG_FOR_POINTERS (const CliSource, source, plan->sources) {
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
  CliBuild build = { plan, pipeline, cli_feed_new (pipeline), n_threads, FALSE };

  pipeline->n_threads = n_threads;
  cli_plan_note_map_guess (plan);
  PLUG_FOR_POINTERS (CliOutput, output, plan->outputs) {
    /* A muxer with no input would never end. */
    if (output->streams->len == 0)
      return plug_fail (error, PLUG_ERROR_NOT_FOUND,
          "%s: there is no stream that can be read for it", output->file->path);
    cli_output_warn_of_uncast (output);
    cli_output_note_changed_motion (output);
    cli_add_branch (&build, output);
  }
  pipeline->on_tick = show_progress;
  pipeline->on_message = notice_damage;
  pipeline->data = &build;
  if (!cli_pipeline_run (pipeline, error) ||
      (build.has_met_damage && !cli_plan_find_losses (plan, error)))
    return FALSE;
  for (guint i = 0; i < plan->sources->len; i++)
    cli_source_warn_of_unknown (g_ptr_array_index (plan->sources, i), "it is left out");

  if (settings->start > 0 && !build.feed->has_delivered)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s: nothing is left from --start %s on",
        ((const CliSource *) g_ptr_array_index (plan->sources, 0))->path,
        cli_duration (settings->start).text);
  /* Reading stops at --end, so then the lengths are not known. Inputs that timecodes have lined
   * up are of one take, whatever their lengths. */
  if (!GST_CLOCK_TIME_IS_VALID (settings->end) && !plan->is_aligned)
    warn_of_different_lengths (plan);
  return TRUE;
}

/* Besides --copy, this is how a cut recording is made whole with nothing coded again, and how a
 * stream from a later version is kept. PLUME's own frames go into curves unless --copy says
 * otherwise. */
static gboolean
is_copy (const CliPlan *plan)
{
  const CliSource *source = g_ptr_array_index (plan->sources, 0);
  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  if (plan->sources->len > 1 || plan->outputs->len > 1 || source->file->plm == NULL ||
      !output->format->is_container || cli_settings_change_streams (plan->settings))
    return FALSE;
  return plan->settings->copy || source->streams->len == 0 || cli_source_has_unknown (source) ||
      (source->file->plm->faults->len > 0 && !source->file->plm->index->has_frames);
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
copy_records (CliPlan *plan, GError **error)
{
  CliSource *source = g_ptr_array_index (plan->sources, 0);
  CliOutput *output = g_ptr_array_index (plan->outputs, 0);
  g_auto (CliProvenance) provenance = { 0 };
  Copy copy = { .file = output->file, .source_size = source->size };

  if (!cli_provenance_init (&provenance, plan, output, plan->sources, error))
    return FALSE;

  PlugPlmIndex *index = source->file->plm->index;

  g_array_unref (index->sources);
  index->sources = g_steal_pointer (&provenance.sources);
  g_free (index->options);
  index->options = g_steal_pointer (&provenance.options);
  if (!plug_plm_file_copy (source->file->plm, write_copy, &copy, error)) {
    if (!copy.has_failed)
      g_prefix_error (error, "%s: ", source->path);
    return FALSE;
  }

  cli_source_warn_of_faults (source);
  cli_source_warn_of_unknown (source, "it is copied as it is");
  if (source->file->plm->faults->len > 0 && !cli_plan_find_losses (plan, error))
    return FALSE;
  PLUG_FOR_POINTERS (const CliStream, stream, source->streams) {
    if (stream->info->header != NULL)
      cli_output_note_header (output, stream->info->header);
  }
  return TRUE;
}

gboolean
cli_job_write (CliPlan *plan, guint n_threads, GError **error)
{
  gboolean is_written = is_copy (plan)
      ? copy_records (plan, error)
      : check_made_frames (plan, error) && run_pipeline (plan, n_threads, error);

  PLUG_FOR_POINTERS (CliOutput, output, plan->outputs)
    is_written = is_written && cli_outfile_sync (output->file, &output->size, error);
  return is_written;
}
