/* plug convert: of a batch of takes, or of one take to several outputs. */
#include "base/error.h"
#include "commands.h"
#include "common/report.h"
#include "convert/effects.h"
#include "convert/entry.h"
#include "convert/exact-tree.h"
#include "convert/exact.h"
#include "convert/job.h"
#include "convert/parts.h"
#include "convert/routes.h"
#include "convert/verbatim.h"

typedef struct {
  const CliSettings *settings;
  guint n_threads; /* for each codec */
  CliResult total;
} Batch;

/* An option has to take effect somewhere in the archive, though not in every take or shard. The
 * first take usually settles that. */
static gboolean
check_options_apply (const CliSettings *settings, const GPtrArray *entries, GError **error)
{
  g_autoptr (GHashTable) effects = cli_effects_new ();
  gboolean is_settled = settings->given[0] == NULL && settings->hints.options->len == 0;

  cli_set_warnings (CLI_WARN_NEVER);
  for (guint i = 0; i < entries->len && !is_settled && cli_check_not_interrupted (NULL); i++) {
    if (cli_entry_add_effects (g_ptr_array_index (entries, i), settings, effects))
      is_settled = cli_effects_check (effects, NULL);
  }
  cli_set_warnings (CLI_WARN_ALWAYS);
  return cli_check_not_interrupted (error) && cli_effects_check (effects, error);
}

static gpointer
convert_entry (gpointer entry, gpointer data)
{
  const Batch *batch = data;
  CliResult result = cli_entry_convert (entry, batch->settings, batch->n_threads);

  return g_memdup2 (&result, sizeof result);
}

static void
add_result (gconstpointer item, gpointer batch)
{
  CliResult *total = &((Batch *) batch)->total;
  const CliResult *result = item;

  total->n_converted += result->n_converted;
  total->n_skipped += result->n_skipped;
  total->n_failed += result->n_failed;
  total->size_before += result->size_before;
  total->size_after += result->size_after;
  total->n_left_out += result->n_left_out;
  total->size_left_out += result->size_left_out;
  cli_accuracy_add (&total->accuracy, &result->accuracy);
}

static void
print_total (const CliResult *total)
{
  g_autoptr (GString) rest = g_string_new (NULL);

  if (total->n_converted > 0)
    g_string_printf (
        rest, ": %s to %s", cli_size (total->size_before).text, cli_size (total->size_after).text);
  cli_accuracy_append (&total->accuracy, rest);
  if (total->n_left_out > 0)
    g_string_append_printf (rest, "; %s (%s) left out", cli_count (total->n_left_out, "file").text,
        cli_size (total->size_left_out).text);
  cli_print ("%u converted, %u skipped, %u failed%s", total->n_converted, total->n_skipped,
      total->n_failed, rest->str);
}

/* --out-dir. Goes on past a take that fails, and fails at the end. */
static gboolean
convert_batch (const CliSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) entries = cli_list_archive (settings, error);
  Batch batch = { .settings = settings };
  const CliWork work = { "Converting", convert_entry, add_result, &batch };
  const CliResult *total = &batch.total;
  guint n_takes = 0;

  cli_progress_disable ();
  if (entries == NULL || !check_options_apply (settings, entries, error))
    return FALSE;

  g_autoptr (GPtrArray) shard_entries = cli_share_pick (&settings->share, entries);

  PLUG_FOR_POINTERS (const CliEntry, entry, shard_entries)
    n_takes += entry->output != NULL;
  batch.n_threads = MAX (cli_share_count_cores (&settings->share) / MAX (n_takes, 1), 1);
  if (!cli_work_run (&work, &settings->share, shard_entries, error))
    return FALSE;
  print_total (total);
  n_takes = total->n_converted + total->n_skipped + total->n_failed;
  if (n_takes == 0 && shard_entries->len == entries->len)
    return plug_fail (
        error, PLUG_ERROR_NOT_FOUND, "%s: it holds no file to convert", settings->inputs[0]);
  return total->n_failed == 0 ||
      plug_fail (error, PLUG_ERROR_INVALID, "%u of %s could not be converted", total->n_failed,
          cli_count (n_takes, "take").text);
}

static void
print_summary (const CliPlan *plan, void (*print) (const char *format, ...))
{
  g_autoptr (GString) line = g_string_new (NULL);
  CliAccuracy accuracy = { 0 };
  guint64 after = 0;

  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    g_string_append_printf (line, "%s%s", line->len > 0 ? ", " : "", output->file->path);
    after += output->size;
    cli_accuracy_add (&accuracy, &output->accuracy);
  }

  g_string_append_printf (line, ": %s", cli_size (plan->input_size).text);
  if (!plan->has_pipe)
    g_string_append_printf (line, " to %s", cli_size (after).text);
  cli_accuracy_append (&accuracy, line);
  print ("%s%s", line->str, plan->lost != NULL ? plan->lost : "");
}

/* An output that comes straight from an exact .plm. */
typedef struct {
  const CliSettings *settings;
  CliVerbatim what;
  CliOutfile *file;
  guint64 size;
} Verbatim;

static void
verbatim_clear (gpointer verbatim)
{
  cli_outfile_free (((Verbatim *) verbatim)->file);
}

static gboolean
add_verbatim (GArray *all, const CliSettings *settings, const CliTarget *target, GError **error)
{
  Verbatim verbatim = { .settings = settings, .what = target->verbatim };

  if (cli_is_same_file (target->path, settings->inputs[0]))
    return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, target->path);
  verbatim.file = cli_outfile_open (target->path, CLI_OUTFILE_PARTIAL, settings->force, error);
  if (verbatim.file != NULL)
    g_array_append_val (all, verbatim);
  return verbatim.file != NULL;
}

static gboolean
write_verbatim (Verbatim *verbatim, GError **error)
{
  const char *input = verbatim->settings->inputs[0];

  if (cli_verbatim_write (verbatim->settings->stored, verbatim->what, input, verbatim->file,
          &verbatim->size, error))
    return TRUE;
  if (cli_check_not_interrupted (NULL))
    g_prefix_error (error, "%s: ", input);
  return FALSE;
}

static void
print_verbatim (const Verbatim *verbatim, void (*print) (const char *format, ...))
{
  const PlugExactFile *stored = verbatim->settings->stored;

  print ("%s: %s%s%s, %s", verbatim->file->path, cli_size (stored->input.size).text,
      verbatim->file->is_direct ? "" : " to ",
      verbatim->file->is_direct ? "" : cli_size (verbatim->size).text,
      cli_verbatim_describe (stored, verbatim->what));
}

/* Adds a plan for all of the outputs of @settings that are not verbatim. */
static gboolean
plan_part (const CliSettings *settings, GPtrArray *plans, GArray *verbatims, GHashTable *effects,
    GError **error)
{
  g_autoptr (GArray) planned = g_array_new (FALSE, FALSE, sizeof (CliTarget));

  PLUG_FOR_ELEMENTS (const CliTarget, target, settings->targets) {
    if (!cli_target_is_verbatim (target))
      g_array_append_vals (planned, target, 1);
    else if (add_verbatim (verbatims, settings, target, error))
      cli_effects_add_verbatim (effects, settings);
    else
      return FALSE;
  }
  if (planned->len == 0)
    return TRUE;

  CliPlan *plan = cli_plan_new (settings, settings->inputs, (const CliTarget *) planned->data,
      planned->len, CLI_OUTFILE_PARTIAL, settings->force, error);

  if (plan == NULL)
    return FALSE;
  g_ptr_array_add (plans, plan);
  cli_effects_add_plan (effects, plan);
  return TRUE;
}

/* Nothing is written until every part is planned, nor named until every part is written. */
static gboolean
convert_parts (const GPtrArray *parts, GError **error)
{
  g_autoptr (GPtrArray) plans = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_plan_free);
  g_autoptr (GArray) verbatims = plug_array_new (sizeof (Verbatim), verbatim_clear);
  g_autoptr (GHashTable) effects = cli_effects_new ();
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  gboolean is_piped = FALSE;

  PLUG_FOR_POINTERS (const CliSettings, settings, parts) {
    if (!plan_part (settings, plans, verbatims, effects, error))
      return FALSE;
  }
  if (!cli_effects_check (effects, error))
    return FALSE;
  /* A verbatim output holds every stream. */
  if (verbatims->len == 0)
    cli_warn_of_unused_streams ((CliPlan **) plans->pdata, plans->len);
  PLUG_FOR_POINTERS (CliPlan, plan, plans) {
    if (!cli_job_write (plan, plan->settings->share.jobs, error))
      return FALSE;
    PLUG_FOR_POINTERS (CliOutput, output, plan->outputs)
      g_ptr_array_add (files, output->file);
  }
  PLUG_FOR_ELEMENTS (Verbatim, verbatim, verbatims) {
    if (!write_verbatim (verbatim, error))
      return FALSE;
    g_ptr_array_add (files, verbatim->file);
  }
  if (!cli_outfiles_give_names (files, error))
    return FALSE;
  PLUG_FOR_POINTERS (const CliOutfile, file, files)
    is_piped |= file->is_direct;
  PLUG_FOR_POINTERS (const CliPlan, plan, plans)
    print_summary (plan, is_piped ? cli_note : cli_print);
  PLUG_FOR_ELEMENTS (const Verbatim, verbatim, verbatims)
    print_verbatim (verbatim, is_piped ? cli_note : cli_print);
  return TRUE;
}

gboolean
cli_convert (char **arguments, GError **error)
{
  g_autoptr (GPtrArray) parts = cli_parse_parts (arguments, error);

  if (parts == NULL)
    return FALSE;

  const CliSettings *first = g_ptr_array_index (parts, 0);

  cli_limit_time_to_stop ();
  if (!cli_share_check_inputs (&first->share, first->inputs, error))
    return FALSE;
  if (first->exact && first->out_dir != NULL)
    return cli_exact_convert_tree (first, error);
  if (first->exact)
    return cli_exact_convert_file (first, error);
  if (first->out_dir != NULL)
    return convert_batch (first, error);
  if (parts->len > 1)
    cli_set_warnings (CLI_WARN_ONCE);
  return convert_parts (parts, error);
}
