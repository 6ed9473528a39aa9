#include "convert/batch.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/archive.h"
#include "convert/job.h"
#include "convert/verify.h"

#include <errno.h>

#define STATUS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

typedef enum {
  CONVERTED,
  SKIPPED,
  FAILED,
  N_OUTCOMES,
} Outcome;

typedef struct {
  Outcome outcome;
  guint64 size_before;
  guint64 size_after;
  CliAccuracy accuracy;
} Result;

typedef struct {
  const CliSettings *settings;
  const CliFormat *format;
  guint n_threads; /* for each file */
  GAsyncQueue *results;
} Batch;

static gboolean
fail_as_stale (const CliEntry *entry, GError **error)
{
  return plug_fail (error, PLUG_ERROR_INVALID,
      "%s exists, and is not what this source and these options give; --force replaces it",
      entry->output);
}

/* A .plm records what it was made from. */
static gboolean
check_provenance (const CliSettings *settings, const CliEntry *entry, GError **error)
{
  g_autoptr (CliSource) source = cli_source_open (entry->input, NULL, &settings->hints, error);
  const char *sha256 = source != NULL ? cli_source_get_sha256 (source, error) : NULL;

  if (sha256 == NULL)
    return FALSE;

  g_autoptr (CliSource) earlier = cli_source_open (entry->output, NULL, &settings->hints, NULL);
  g_autofree char *options = cli_settings_dup_description (settings);
  const PlugPlmIndex *index = earlier != NULL && earlier->plm != NULL ? earlier->plm->index : NULL;

  if (index == NULL || index->sources->len != 1 ||
      !g_str_equal (g_array_index (index->sources, PlugPlmSource, 0).sha256, sha256) ||
      !g_str_equal (index->options != NULL ? index->options : "", options) ||
      !cli_source_is_whole (earlier))
    return fail_as_stale (entry, error);
  return TRUE;
}

/* Other formats do not, so they are written again and compared. */
static gboolean
check_same_bytes (const CliEntry *entry, const CliOutfile *file, GError **error)
{
  g_autoptr (GMappedFile) earlier = g_mapped_file_new (entry->output, FALSE, error);
  g_autoptr (GMappedFile) now =
      earlier != NULL ? g_mapped_file_new (file->partial, FALSE, error) : NULL;

  if (now == NULL)
    return FALSE;

  g_autoptr (GBytes) earlier_bytes = g_mapped_file_get_bytes (earlier);
  g_autoptr (GBytes) new_bytes = g_mapped_file_get_bytes (now);

  return g_bytes_equal (earlier_bytes, new_bytes) || fail_as_stale (entry, error);
}

static gboolean
make_folder_for (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_mkdir_with_parents (folder, 0777) == 0 ||
      plug_fail (
          error, PLUG_ERROR_INVALID, "%s: cannot make the folder: %s", folder, g_strerror (errno));
}

static void
print_result (const CliEntry *entry, const Result *result, double unit, const CliFindings *findings)
{
  g_autoptr (GString) line = g_string_new (NULL);

  if (unit > 0)
    g_string_append_printf (line, ", unit %g m", unit);
  if (!findings->is_checked)
    g_string_append (line, ", not checked");
  if (findings->distance >= 0 || findings->scalar >= 0)
    g_string_append (line, ", worst error");
  if (findings->scalar >= 0)
    g_string_append_printf (
        line, " %.4g%s", findings->scalar, findings->distance >= 0 ? " and" : "");
  if (findings->distance >= 0)
    g_string_append_printf (line, " %s", cli_distance (findings->distance).text);
  cli_print ("%s: %s to %s%s", entry->input, cli_size (result->size_before).text,
      cli_size (result->size_after).text, line->str);
}

static gboolean
convert_entry (const Batch *batch, const CliEntry *entry, Result *result, GError **error)
{
  const CliSettings *settings = batch->settings;
  gboolean resumes = !settings->force && g_file_test (entry->output, G_FILE_TEST_IS_REGULAR);
  CliTarget target = { entry->output, g_array_index (settings->targets, CliTarget, 0).streams };
  CliFindings findings;

  result->outcome = resumes ? SKIPPED : CONVERTED;
  if (entry->fault != NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "%s", entry->fault);
  if (resumes && batch->format->id == CLI_FORMAT_PLM)
    return check_provenance (settings, entry, error);
  if (!make_folder_for (entry->output, error))
    return FALSE;

  g_autoptr (CliPlan) plan = cli_plan_new (
      settings, (char *[]){ entry->input, NULL }, &target, 1, settings->force || resumes, error);

  if (plan == NULL || !cli_job_write (plan, batch->n_threads, error))
    return FALSE;

  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  if (resumes)
    return check_same_bytes (entry, output->file, error);
  if (!cli_verify (plan, output, &findings, error) || !cli_job_give_names (plan, error))
    return FALSE;
  result->size_before = ((const CliSource *) g_ptr_array_index (plan->sources, 0))->size;
  result->size_after = output->size;
  result->accuracy = output->accuracy;
  print_result (entry, result, output->unit, &findings);
  return TRUE;
}

static void
print_failure (const CliEntry *entry, const GError *error)
{
  if (g_str_has_prefix (error->message, entry->input))
    cli_error ("%s", error->message);
  else
    cli_error ("%s: %s", entry->input, error->message);
}

static void
work_on_entry (gpointer item, gpointer data)
{
  const CliEntry *entry = item;
  const Batch *batch = data;
  g_autoptr (GError) error = NULL;
  Result *result = g_new0 (Result, 1);

  if (entry->is_foreign) {
    result->outcome = SKIPPED;
    cli_print ("%s: skipped, it is not Plug JSON", entry->input);
  } else if (!cli_check_not_interrupted (&error) || !convert_entry (batch, entry, result, &error)) {
    result->outcome = FAILED;
  } else if (result->outcome == SKIPPED) {
    cli_print ("%s: skipped, %s is up to date", entry->input, entry->output);
  }
  /* An interruption is reported once, at the end. */
  if (error != NULL && cli_check_not_interrupted (NULL))
    print_failure (entry, error);
  g_async_queue_push (batch->results, result);
}

/* Waits for @n_files results. Returns the sum of their sizes, and the worst bound. */
static Result
collect (GAsyncQueue *results, guint n_files, guint *counts)
{
  Result total = { 0 };

  for (guint n_done = 0; n_done < n_files;) {
    g_autofree Result *result = g_async_queue_timeout_pop (results, STATUS_INTERVAL);

    if (result != NULL) {
      n_done++;
      counts[result->outcome]++;
      total.size_before += result->size_before;
      total.size_after += result->size_after;
      cli_accuracy_add (&total.accuracy, &result->accuracy);
    }
    cli_status ("Converting: %u of %s done", n_done, cli_count (n_files, "file").text);
  }
  return total;
}

static void
print_total (const Result *total, const guint *counts)
{
  g_autoptr (GString) sizes = g_string_new (NULL);

  if (counts[CONVERTED] > 0)
    g_string_printf (
        sizes, ": %s to %s", cli_size (total->size_before).text, cli_size (total->size_after).text);
  cli_accuracy_append (&total->accuracy, sizes);
  cli_print ("%u converted, %u skipped, %u failed%s", counts[CONVERTED], counts[SKIPPED],
      counts[FAILED], sizes->str);
}

gboolean
cli_convert_batch (const CliSettings *settings, GError **error)
{
  const CliFormat *format = settings->to != NULL ? settings->to : cli_format_get (CLI_FORMAT_PLM);
  g_autoptr (GPtrArray) entries = cli_list_archive (settings, format, error);
  g_autoptr (GAsyncQueue) results = g_async_queue_new ();
  guint n_cores = settings->jobs > 0 ? settings->jobs : g_get_num_processors ();
  guint counts[N_OUTCOMES] = { 0 };

  if (entries == NULL)
    return FALSE;

  Batch batch = { settings, format, MAX (n_cores / MAX (entries->len, 1), 1), results };
  GThreadPool *pool = g_thread_pool_new (work_on_entry, &batch, (int) n_cores, FALSE, NULL);

  cli_progress_disable ();
  for (guint i = 0; i < entries->len; i++)
    g_thread_pool_push (pool, g_ptr_array_index (entries, i), NULL);

  Result total = collect (results, entries->len, counts);

  g_thread_pool_free (pool, FALSE, TRUE);
  if (!cli_check_not_interrupted (error))
    return FALSE;
  print_total (&total, counts);
  return counts[FAILED] == 0 ||
      plug_fail (error, PLUG_ERROR_INVALID, "%u of %s could not be converted", counts[FAILED],
          cli_count (entries->len, "file").text);
}
