#include "convert/entry.h"

#include "base/error.h"
#include "common/disk.h"
#include "common/kind.h"
#include "common/report.h"
#include "common/stored.h"
#include "convert/casting.h"
#include "convert/earlier.h"
#include "convert/effects.h"
#include "convert/job.h"
#include "convert/provenance.h"
#include "convert/read-back.h"
#include "convert/routes.h"
#include "convert/verbatim.h"

#include <errno.h>

/* The conversion of an entry, or of one of its streams, into one file. */
typedef struct {
  const CliSettings *settings;
  const char *output;
  GStrv inputs;
  const char *names; /* what its line of results begins with */
  guint n_threads;
  CliResult *result;
  gboolean is_one_of_several; /* the take's other streams go to other files */
} Take;

static CliPlan *
plan_new (const Take *take, CliOutfileMode mode, gboolean may_replace, GError **error)
{
  CliTarget target = *cli_settings_target (take->settings);

  target.path = (char *) take->output;
  return cli_plan_new (take->settings, take->inputs, &target, 1, mode, may_replace, error);
}

/* Returns the only input of @take if that is exact, and says in @target what the output gets. */
static PlugExactFile *
open_stored (const Take *take, CliTarget *target)
{
  PlugExactFile *stored = take->inputs[1] == NULL ? cli_verbatim_open (take->inputs[0]) : NULL;

  *target = *cli_settings_target (take->settings);
  target->path = (char *) take->output;
  if (stored != NULL)
    target->verbatim = cli_verbatim_choose (stored, take->settings, target);
  return stored;
}

gboolean
cli_entry_add_effects (const CliEntry *entry, const CliSettings *settings, GHashTable *effects)
{
  CliResult result = { 0 };
  g_auto (GStrv) inputs =
      entry->output != NULL ? cli_entry_choose_inputs (entry, settings, &result, NULL) : NULL;
  const Take take = { settings, entry->output, .inputs = inputs };
  CliTarget target;

  if (inputs == NULL || inputs[0] == NULL)
    return FALSE;

  g_autoptr (PlugExactFile) stored = open_stored (&take, &target);

  if (stored != NULL && cli_target_is_verbatim (&target)) {
    cli_effects_add_verbatim (effects, settings);
    return TRUE;
  }

  g_autoptr (CliPlan) plan = plan_new (&take, CLI_OUTFILE_CLOSED, FALSE, NULL);

  if (plan != NULL)
    cli_effects_add_plan (effects, plan);
  return plan != NULL;
}

static gboolean
fail_as_original (const Take *take, GError **error)
{
  if (cli_path_is_exact (take->output))
    return plug_fail (error, PLUG_ERROR_INVALID,
        "not converted, since it would replace %s, an exact file that may be the only copy; "
        "remove it to do without it",
        take->output);
  /* Sound or video beside a recording is usually an export of it. */
  return plug_fail (error, PLUG_ERROR_NOT_FOUND,
      "not converted, since it would replace %s, which was not made from it", take->output);
}

static void
print_result (const char *names, const CliPlan *plan, const CliFindings *findings)
{
  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);
  g_autoptr (GString) line = g_string_new (NULL);

  if (output->unit > 0)
    g_string_append_printf (line, ", unit %g m", output->unit);
  if (!findings->is_checked)
    g_string_append (line, ", not checked");
  if (findings->distance >= 0 || findings->scalar >= 0)
    g_string_append (line, ", worst error");
  if (findings->scalar >= 0)
    g_string_append_printf (
        line, " %.4g%s", findings->scalar, findings->distance >= 0 ? " and" : "");
  if (findings->distance >= 0)
    g_string_append_printf (line, " %s", cli_distance (findings->distance).text);
  if (plan->lost != NULL)
    g_string_append (line, plan->lost);
  cli_print ("%s: %s to %s%s", names, cli_size (plan->input_size).text,
      cli_size (output->size).text, line->str);
}

/* A .plm records what it was made from. @earlier has as many sources as @take has inputs. */
static gboolean
compare_provenance (const Take *take, const CliSource *earlier, gboolean *is_same, GError **error)
{
  const PlugPlmIndex *index = earlier->file->plm->index;
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_source_free);

  for (char **path = take->inputs; *path != NULL; path++) {
    g_autoptr (CliSource) source =
        cli_source_open (*path, NULL, take->settings->hints.values, error);
    const char *sha256 = source != NULL ? cli_source_get_sha256 (source, error) : NULL;

    if (sha256 == NULL)
      return FALSE;
    if (!cli_earlier_has_source (earlier, sha256))
      return TRUE;
    g_ptr_array_add (sources, g_steal_pointer (&source));
  }

  CliOmission omission;
  g_autofree char *options = cli_provenance_dup_options (take->settings, sources, &omission);

  *is_same = omission == CLI_OMISSION_NONE &&
      g_str_equal (index->options != NULL ? index->options : "", options);
  return TRUE;
}

/* An output that does not record its sources and options is written again and compared. */
static gboolean
compare_bytes (const Take *take, gboolean *is_same, GError **error)
{
  g_autoptr (CliPlan) plan = plan_new (take, CLI_OUTFILE_PARTIAL, TRUE, error);

  if (plan == NULL || !cli_job_write (plan, take->n_threads, error))
    return FALSE;

  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  return cli_compare_files (take->output, output->file->partial, is_same, error);
}

static gboolean
skip_if (gboolean is_up_to_date, const Take *take, GError **error)
{
  if (!is_up_to_date)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "%s exists, and is not what this source and these options give; --force replaces it",
        take->output);
  cli_print ("%s: skipped, %s is up to date", take->names, take->output);
  take->result->n_skipped++;
  return TRUE;
}

static gboolean
has_plm_input (const Take *take)
{
  for (char **path = take->inputs; *path != NULL; path++) {
    if (cli_is_named_as_plm (*path))
      return TRUE;
  }
  return FALSE;
}

/* @earlier is the output as it exists, if that is a .plm. */
static gboolean
skip_if_up_to_date (const Take *take, CliSource *earlier, GError **error)
{
  const PlugPlmIndex *index = earlier != NULL ? earlier->file->plm->index : NULL;
  gboolean is_recorded = index != NULL && index->sources->len == g_strv_length (take->inputs);
  gboolean is_same = FALSE;

  if (is_recorded && !compare_provenance (take, earlier, &is_same, error))
    return FALSE;
  if (is_same)
    return skip_if (cli_source_is_whole (earlier), take, error);
  /* A .plm hands on sources or options of its own, which only converting it shows. */
  if ((!is_recorded || has_plm_input (take)) && !compare_bytes (take, &is_same, error))
    return FALSE;
  return skip_if (is_same, take, error);
}

static gboolean
make_folder (const Take *take, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (take->output);

  return cli_make_folders (folder) ||
      plug_fail (
          error, PLUG_ERROR_INVALID, "%s: cannot make the folder: %s", folder, g_strerror (errno));
}

static gboolean
convert_verbatim (const Take *take, const PlugExactFile *stored, CliVerbatim what, GError **error)
{
  g_autoptr (CliSource) earlier = cli_earlier_open (take->settings, take->output);
  gboolean is_kept = cli_earlier_is_original (earlier, take->inputs, take->output);
  gboolean is_compared =
      (!take->settings->force || is_kept) && g_file_test (take->output, G_FILE_TEST_IS_REGULAR);
  gboolean is_same = FALSE;
  guint64 size = 0;

  if (!cli_earlier_check_sources (earlier, take->inputs, error))
    return FALSE;
  if (is_compared && what == CLI_VERBATIM_ORIGINAL)
    return cli_exact_compare (stored, take->output, &is_same, error) &&
        (is_kept && !is_same ? fail_as_original (take, error) : skip_if (is_same, take, error));
  if (!make_folder (take, error))
    return FALSE;

  g_autoptr (CliOutfile) file = cli_outfile_open (
      take->output, CLI_OUTFILE_PARTIAL, take->settings->force || is_compared, error);

  if (file == NULL || !cli_verbatim_write (stored, what, take->inputs[0], file, &size, error))
    return FALSE;
  if (is_compared) {
    if (!cli_compare_files (take->output, file->partial, &is_same, error))
      return FALSE;
    if (is_kept && !is_same && !cli_earlier_is_superseded (take->output, stored))
      return fail_as_original (take, error);
    if (is_same || !take->settings->force)
      return skip_if (is_same, take, error);
  }
  if (!cli_outfile_give_name (file, error))
    return FALSE;
  take->result->n_converted = 1;
  take->result->size_before = stored->input.size;
  take->result->size_after += size;
  cli_print ("%s: %s to %s, %s", take->names, cli_size (stored->input.size).text,
      cli_size (size).text, cli_verbatim_describe (stored, what));
  return TRUE;
}

static gboolean
write_take (const Take *take, CliSource *earlier, GError **error)
{
  if (!make_folder (take, error))
    return FALSE;

  g_autoptr (CliPlan) plan = plan_new (take, CLI_OUTFILE_PARTIAL, take->settings->force, error);
  const CliOutput *output = plan != NULL ? g_ptr_array_index (plan->outputs, 0) : NULL;
  CliResult *result = take->result;
  CliFindings findings;

  if (plan == NULL)
    return FALSE;
  if (!take->is_one_of_several)
    cli_warn_of_unused_streams (&plan, 1);
  if (!cli_job_write (plan, take->n_threads, error) ||
      !cli_earlier_check_losses (earlier, plan, error) ||
      !cli_read_back (plan, output, &findings, error) ||
      !cli_outfile_give_name (output->file, error))
    return FALSE;
  /* A take that gives a file for each stream counts once. */
  result->n_converted = 1;
  result->size_before = plan->input_size;
  result->size_after += output->size;
  cli_accuracy_add (&result->accuracy, &output->accuracy);
  print_result (take->names, plan, &findings);
  return TRUE;
}

static gboolean
convert_to_file (const Take *take, GError **error)
{
  g_autoptr (CliSource) earlier = cli_earlier_open (take->settings, take->output);

  if (cli_earlier_is_original (earlier, take->inputs, take->output))
    return fail_as_original (take, error);
  if (!cli_earlier_check_sources (earlier, take->inputs, error))
    return FALSE;
  if (!take->settings->force && g_file_test (take->output, G_FILE_TEST_IS_REGULAR))
    return skip_if_up_to_date (take, earlier, error);
  return write_take (take, earlier, error);
}

/* The exact file that holds @stream and nothing else, if the output is to be what that stores. A
 * stream that has been moved, to line it up with the others, has to be converted. */
static PlugExactFile *
open_original (const Take *alone, const CliStream *stream)
{
  if (stream->parts != NULL || stream->source->streams->len > 1 ||
      !cli_edit_is_empty (&stream->edit))
    return NULL;

  CliTarget target;
  g_autoptr (PlugExactFile) stored = open_stored (alone, &target);

  return target.verbatim == CLI_VERBATIM_ORIGINAL ? g_steal_pointer (&stored) : NULL;
}

static gboolean
convert_stream (const CliEntry *entry, Take take, const CliStream *stream, GError **error)
{
  g_autofree char *path = cli_entry_dup_stream_output (entry, stream->name, error);
  g_autofree char *names = g_strdup_printf ("%s (%s)", take.names, stream->name);

  if (path == NULL)
    return FALSE;
  take.output = path;
  take.names = names;
  take.is_one_of_several = TRUE;

  Take alone = take;

  alone.inputs = (char *[]){ stream->source->path, NULL };

  g_autoptr (PlugExactFile) stored = open_original (&alone, stream);

  if (stored != NULL)
    return convert_verbatim (&alone, stored, CLI_VERBATIM_ORIGINAL, error);

  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (CliTarget));
  const CliTarget target = { NULL, (char *[]){ stream->name, NULL },
    .format = cli_settings_target (take.settings)->format };
  CliSettings picking = *take.settings;

  picking.targets = g_array_append_val (targets, target);
  take.settings = &picking;
  return convert_to_file (&take, error);
}

/* PLUG_ERROR_NOT_FOUND means that the take has nothing that the options ask for, or that a
 * recording beside it has its name. */
static gboolean
convert_take (const CliEntry *entry, const Take *take, GError **error)
{
  if (entry->fault != NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "%s", entry->fault);

  CliTarget target;
  g_autoptr (PlugExactFile) stored = open_stored (take, &target);

  if (stored != NULL && cli_target_is_verbatim (&target))
    return convert_verbatim (take, stored, target.verbatim, error);
  if (!cli_verbatim_report (take->inputs[0], &target, error))
    return FALSE;
  if (!cli_settings_hold_one_stream (take->settings, cli_settings_target (take->settings)->format))
    return convert_to_file (take, error);

  g_autoptr (CliPlan) whole = plan_new (take, CLI_OUTFILE_CLOSED, FALSE, error);

  if (whole == NULL)
    return FALSE;

  const CliOutput *output = g_ptr_array_index (whole->outputs, 0);

  if (output->streams->len <= 1) {
    g_clear_pointer (&whole, cli_plan_free);
    return convert_to_file (take, error);
  }
  cli_warn_of_unused_streams (&whole, 1);
  PLUG_FOR_POINTERS (const CliStream, stream, output->streams) {
    if (!convert_stream (entry, *take, stream, error))
      return FALSE;
  }
  take->result->n_skipped = take->result->n_converted == 0;
  if (take->result->n_converted > 0)
    take->result->size_before = whole->input_size;
  return TRUE;
}

static char *
dup_paths (const CliEntry *entry)
{
  GString *paths = g_string_new (NULL);

  PLUG_FOR_POINTERS (const CliFile, file, entry->files)
    g_string_append_printf (paths, "%s%s", paths->len > 0 ? ", " : "", file->path);
  return g_string_free (paths, FALSE);
}

CliResult
cli_entry_convert (const CliEntry *entry, const CliSettings *settings, guint n_threads)
{
  const CliFile *first = cli_entry_get_first (entry);
  g_autoptr (GError) error = NULL;
  CliResult result = { 0 };

  if (entry->foreign_to != NULL) {
    cli_print ("%s: skipped, it is not %s (%s)", first->path, entry->foreign_to,
        cli_size (cli_measure (first->path)).text);
    return (CliResult){ .n_skipped = 1 };
  }

  g_auto (GStrv) inputs = cli_entry_choose_inputs (entry, settings, &result, &error);
  g_autofree char *names = inputs != NULL ? g_strjoinv (", ", inputs) : dup_paths (entry);
  CliResult done = result; /* of a take that fails part of the way, nothing counts */
  const Take take = { settings, entry->output, inputs, names, n_threads, &done, FALSE };

  if (inputs != NULL && (inputs[0] == NULL || convert_take (entry, &take, &error)))
    return done;
  if (inputs != NULL && !first->is_expected &&
      g_error_matches (error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND)) {
    for (char **input = inputs; *input != NULL; input++)
      cli_leave_out (*input, error->message, &result);
    return result;
  }
  /* An interruption is reported once, at the end. */
  if (error != NULL && cli_check_not_interrupted (NULL))
    cli_error ("%s: %s", names, cli_without_subject (error->message, names));
  result.n_failed++;
  return result;
}
