#include "restore/take.h"

#include "base/error.h"
#include "common/mirror.h"
#include "common/report.h"
#include "common/stored.h"
#include "convert/coding.h"
#include "convert/job.h"
#include "convert/parts.h"
#include "convert/planner.h"
#include "convert/read-back.h"
#include "formats/trace.h"
#include "model/timecode.h"
#include "plm/loss.h"
#include "restore/frames.h"
#include "restore/markers.h"
#include "restore/products.h"

/* `plug info` lists them all. */
#define MAX_LOSSES 4

/* The restoring of one product. */
typedef struct {
  const CliItem *item;
  const CliSource *take;
  const CliProduct *product;
  const PlugPlmSource *source;
  GPtrArray *streams; /* of the take, that the product gets */
  struct stat status; /* that the product gets */
  gboolean force;
  CliTally *tally;
} Job;

typedef struct {
  guint count;
  guint64 start; /* of the first */
  guint64 end;   /* of the latest in its stream, or PLUG_NO_TIME */
  guint64 total;
} Gaps;

static CliSource *
open_take (const CliItem *item, GError **error)
{
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);

  return cli_source_open (item->entry->path, plug_format_find ("plm"), options, error);
}

gboolean
cli_take_item_examine (CliItem *item, GError **error)
{
  g_autoptr (CliSource) take = open_take (item, error);

  if (take != NULL)
    cli_take_item_plan (item, take);
  return take != NULL;
}

static gboolean
check_whole (const CliItem *item, CliSource *take, GError **error)
{
  if (!cli_source_scan (take, error))
    return FALSE;

  PlugPlmFile *plm = take->file->plm;

  if (plm->faults->len == 0)
    return TRUE;

  g_autoptr (GArray) losses = plug_plm_file_find_lost_times (plm, NULL, NULL);
  g_autoptr (GString) lost = g_string_new (NULL);

  for (guint i = 0; losses != NULL && i < MIN (losses->len, MAX_LOSSES); i++) {
    const PlugPlmLoss *loss = &g_array_index (losses, PlugPlmLoss, i);

    g_string_append_printf (lost, "%s %s from %s to %s", i == 0 ? "; lost:" : ",",
        loss->stream->name, cli_duration (loss->start).text,
        loss->end != PLUG_NO_TIME ? cli_duration (loss->end).text : "its end");
  }
  if (losses != NULL && losses->len > MAX_LOSSES)
    g_string_append_printf (lost, ", and %u more", losses->len - MAX_LOSSES);
  return cli_item_fail_as_damaged (item, plm->faults, lost->str, error);
}

/* The parts, of which there is one, of the `plug convert` that gives the product. */
static GPtrArray *
make_settings (const Job *job, GError **error)
{
  const CliProduct *product = job->product;
  const PlugPlmIndex *index = job->take->file->plm->index;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gboolean is_container = product->format->is_container;
  gboolean is_table = product->format->registered == plug_format_find ("csv");

  g_strv_builder_add_many (builder, "convert", "input", "-o", "output.plm", NULL);
  /* Fitting keys again would add to the take's error. */
  if (product->format->form.flags & PLUG_FORM_FITS_KEYS)
    g_strv_builder_add (builder, "--lossless");
  if (is_container && index->has_frames && index->sources->len == 1)
    g_strv_builder_add (builder, "--copy");
  else if (is_container && g_strcmp0 (product->variant, PLUG_VARIANT_PLUME) == 0)
    g_strv_builder_add (builder, "--layout=plume");
  if (is_table && cli_take_had_option (job->take, "swap-left-right"))
    g_strv_builder_add (builder, "--swap-left-right");

  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  GPtrArray *parts = cli_parse_parts (arguments, error);

  if (parts == NULL)
    return NULL;

  CliSettings *settings = g_ptr_array_index (parts, 0);
  CliTarget *target = cli_settings_target (settings);

  g_free (target->path);
  target->path = g_strdup (product->path);
  target->format = product->format;
  if (!settings->copy && g_strv_length (product->streams) < job->take->streams->len) {
    g_strfreev (target->streams);
    target->streams = g_strdupv (product->streams);
  }
  if (is_table && product->variant != NULL)
    g_hash_table_insert (settings->writer_options, "delimiter", g_strdup (product->variant));
  if (is_table && !product->is_edited)
    g_hash_table_insert (settings->writer_options, "late-start", g_strdup ("true"));
  return parts;
}

static gboolean
has_clock (const PlugSourceStream *stream)
{
  return stream->header != NULL
      ? plug_header_get_metadata (stream->header, PLUG_CLOCK_TIMECODE) != NULL
      : stream->kind == PLUG_STREAM_AUDIO && stream->time_reference != PLUG_NO_TIME;
}

/* A source with a clock was moved along the take's timeline to line up with the others. */
static void
undo_alignment (const Job *job, CliPlan *plan)
{
  const CliSource *take = g_ptr_array_index (plan->sources, 0);
  g_autoptr (GPtrArray) traces = plug_trace_sources (take->file, NULL);
  guint64 start = PLUG_NO_TIME;
  gboolean is_aligned = FALSE;

  if (job->product->is_edited || traces->len < 2 || job->product->source >= traces->len)
    return;

  const PlugTrace *trace = g_ptr_array_index (traces, job->product->source);

  PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams) {
    is_aligned |= has_clock (stream);
    start = MIN (stream->start, start);
  }
  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    if (is_aligned && start != PLUG_NO_TIME &&
        g_ptr_array_find (trace->streams, stream->info, NULL))
      stream->edit.shift = stream->edit.clock_shift = -(gint64) start;
  }
}

static gboolean
is_original (const Job *job, const char *path)
{
  g_autofree char *sha256 = cli_file_dup_sha256 (path, NULL);

  return g_strcmp0 (sha256, plug_plm_source_get_original_sha256 (job->source)) == 0;
}

static void
append_accuracy (GString *line, const Job *job, const CliOutput *output)
{
  cli_accuracy_append (&output->accuracy, line);
  if (job->product->is_edited)
    g_string_append (line, ", edited");
  if (output->format->audio == CLI_HOLDS_ONE && output->format->audio_codec != CLI_AUDIO_OPUS) {
    if (cli_stream_is_stored_as (output->streams->pdata[0], PLUG_ENCODING_OPUS))
      g_string_append (line, ", decoded from Opus");
    else if (!job->product->is_edited && !cli_take_had_option (job->take, "audio-codec"))
      g_string_append (line, ", with the samples that the take has");
  }
}

/* The next two write the product to @file and check it against the take, but do not name it. They
 * add to @line how near it is to its source. */
static gboolean
write_by_conversion (const Job *job, CliOutfile *file, GString *line, GError **error)
{
  g_autoptr (GPtrArray) parts = make_settings (job, error);
  const CliSettings *settings = parts != NULL ? g_ptr_array_index (parts, 0) : NULL;
  g_autoptr (CliPlan) plan = settings == NULL
      ? NULL
      : cli_plan_new (settings, (char *[]){ job->item->entry->path, NULL },
            cli_settings_target (settings), 1, CLI_OUTFILE_CLOSED, FALSE, error);
  CliFindings findings;

  if (plan == NULL)
    return FALSE;

  CliOutput *output = g_ptr_array_index (plan->outputs, 0);
  CliOutfile *closed = output->file;

  output->file = file;
  undo_alignment (job, plan);

  gboolean is_written = cli_plan_settle_edits (plan, error) && cli_job_write (plan, 1, error) &&
      cli_read_back (plan, output, &findings, error);

  output->file = closed;
  if (!is_written)
    return FALSE;
  /* Blocks whose checksums hold may still fail to decode. */
  if (plan->lost != NULL && *plan->lost != '\0') {
    g_autoptr (GPtrArray) faults = g_ptr_array_new ();

    g_ptr_array_add (faults, "the take is damaged");
    return cli_item_fail_as_damaged (job->item, faults, plan->lost, error);
  }
  append_accuracy (line, job, output);
  return TRUE;
}

static gboolean
write_markers (const Job *job, CliOutfile *file, GString *line, GError **error)
{
  CliAccuracy accuracy = { .has_animation = TRUE };

  PLUG_FOR_POINTERS (const CliStream, stream, job->streams)
    cli_accuracy_add (&accuracy, &(CliAccuracy){ .bound = stream->info->header->bound });
  cli_accuracy_append (&accuracy, line);
  return cli_markers_write (job->product->markers, job->streams, file, error);
}

static void
count_gap (const PlugClipEntry *entry, gpointer data)
{
  Gaps *gaps = data;

  if (entry->values != NULL || entry->duration == PLUG_NO_TIME || entry->duration == 0)
    return;
  gaps->count += entry->time != gaps->end;
  gaps->start = MIN (entry->time, gaps->start);
  gaps->end = plug_span_end (entry->time, entry->duration);
  gaps->total += MIN (entry->duration, PLUG_MAX_TIME - gaps->total);
}

/* A take that was salvaged is sound, and only its gaps show what the bound does not cover. They
 * cannot be told from gaps that the source had. */
static gboolean
append_gaps (GString *line, const Job *job, GError **error)
{
  Gaps gaps = { .start = PLUG_NO_TIME };

  PLUG_FOR_POINTERS (const CliStream, stream, job->streams) {
    gaps.end = PLUG_NO_TIME;
    if (stream->info->kind != PLUG_STREAM_SAMPLES &&
        !cli_stream_visit_frames (stream, count_gap, &gaps, error))
      return FALSE;
  }
  if (gaps.count > 0)
    g_string_append_printf (line, ", with %s (%s) from %s on", cli_count (gaps.count, "gap").text,
        cli_duration (gaps.total).text, cli_duration (gaps.start).text);
  return TRUE;
}

static gboolean
skip (const Job *job, const char *reason)
{
  cli_print ("%s: skipped, %s is %s", job->item->entry->path, job->product->path, reason);
  job->tally->n_skipped++;
  return TRUE;
}

static gboolean
fail_as_salvage (const char *path, GError **error)
{
  return plug_fail (error, PLUG_ERROR_INVALID,
      "%s exists, and may hold what this salvage has lost; remove it to do without that", path);
}

static gboolean
convert (const Job *job, GError **error)
{
  const CliTreeEntry *entry = job->item->entry;
  const char *path = job->product->path;
  struct stat found;
  gboolean exists = lstat (path, &found) == 0 && !S_ISDIR (found.st_mode);
  gboolean is_same = FALSE;

  if (exists && S_ISREG (found.st_mode) && is_original (job, path))
    return skip (job, "the original");
  if (exists && !S_ISREG (found.st_mode) && !job->force)
    return cli_mirror_fail_as_different (path, error);

  g_autoptr (CliOutfile) file = cli_mirror_open (entry, path, exists, error);
  g_autoptr (GString) line = g_string_new ("not exact");

  if (file == NULL ||
      !(job->product->markers != NULL ? write_markers : write_by_conversion) (
          job, file, line, error) ||
      !append_gaps (line, job, error))
    return FALSE;
  if (exists && S_ISREG (found.st_mode) &&
      !cli_compare_files (file->partial, path, &is_same, job->force ? NULL : error) && !job->force)
    return FALSE;
  if (is_same) {
    cli_mirror_keep (entry, path, &job->status);
    return skip (job, "up to date");
  }
  if (exists && S_ISREG (found.st_mode) && plug_plm_source_is_salvaged (job->source))
    return fail_as_salvage (path, error);
  if (exists && !job->force)
    return cli_mirror_fail_as_different (path, error);

  gboolean is_exact = is_original (job, file->partial);

  if (!cli_mirror_give_name (file, &job->status, error))
    return FALSE;
  if (job->product->remark != NULL)
    cli_warn ("%s: %s", path, job->product->remark);
  cli_print ("%s: %s, %s", entry->path, path, is_exact ? "exact" : line->str);
  job->tally->n_exact += is_exact;
  job->tally->n_lossy += !is_exact;
  return TRUE;
}

static gboolean
copy (const Job *job, GError **error)
{
  const char *path = job->product->path;
  const PlugPlmIndex *index = job->take->file->plm->index;
  g_autofree char *sha256 = index->sources->len > 0 && g_file_test (path, G_FILE_TEST_IS_REGULAR)
      ? cli_file_dup_sha256 (path, NULL)
      : NULL;
  gboolean is_salvage = FALSE, is_same = FALSE;

  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, index->sources) {
    if (g_strcmp0 (sha256, plug_plm_source_get_original_sha256 (source)) == 0)
      return skip (job, "the original");
    is_salvage |= plug_plm_source_is_salvaged (source);
  }
  if (is_salvage && sha256 != NULL &&
      !(cli_compare_files (job->item->entry->path, path, &is_same, NULL) && is_same))
    return fail_as_salvage (path, error);

  CliMirrored result = cli_mirror_copy (job->item->entry, path, job->force, error);

  if (result == CLI_MIRROR_UP_TO_DATE)
    return skip (job, "up to date");
  if (result == CLI_MIRROR_MADE) {
    cli_warn ("%s: %s", path, job->product->remark);
    job->tally->n_copied++;
  }
  return result == CLI_MIRROR_MADE;
}

static gboolean
restore_product (Job job, GError **error)
{
  const GArray *sources = job.take->file->plm->index->sources;

  if (job.product->format == NULL)
    return copy (&job, error);

  g_autoptr (GPtrArray) streams = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliStream, stream, job.take->streams) {
    if (g_strv_contains ((const char *const *) job.product->streams, stream->info->name) &&
        (job.product->markers == NULL || stream->info->header != NULL))
      g_ptr_array_add (streams, stream);
  }
  job.streams = streams;
  if (job.product->source >= sources->len || streams->len != g_strv_length (job.product->streams))
    return plug_fail (error, PLUG_ERROR_INVALID, "the file changed while the command was running");
  job.source = &g_array_index (sources, PlugPlmSource, job.product->source);

  const PlugOriginal original = {
    .has_status = job.source->has_status, .modified = job.source->modified, .mode = job.source->mode
  };

  job.status = cli_mirror_get_stored_status (job.item->entry, &original);
  job.status.st_mode &= ACCESSPERMS;
  return convert (&job, error);
}

void
cli_take_item_restore (const CliItem *item, gboolean force, CliTally *tally)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CliSource) take = open_take (item, &error);

  if (take == NULL || !check_whole (item, take, &error)) {
    cli_item_fail (item, error->message, tally);
    return;
  }
  PLUG_FOR_POINTERS (const CliProduct, product, item->products) {
    if (!restore_product ((Job){ item, take, product, .force = force, .tally = tally }, &error))
      cli_item_fail (item, error->message, tally);
    g_clear_error (&error);
  }
}
