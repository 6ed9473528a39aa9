#include "convert/planner.h"

#include "base/error.h"
#include "base/unique-name.h"
#include "convert/align.h"
#include "convert/coding.h"
#include "convert/edits.h"
#include "convert/losses.h"
#include "convert/routes.h"

static void
output_free (gpointer data)
{
  CliOutput *output = data;

  g_clear_pointer (&output->file, cli_outfile_free);
  g_ptr_array_unref (output->inputs);
  g_ptr_array_unref (output->streams);
  g_clear_pointer (&output->cast, cli_cast_free);
  g_free (output->table);
  g_free (output);
}

static gboolean
open_sources (CliPlan *plan, char *const *inputs, GError **error)
{
  g_autoptr (GHashTable) names = plug_name_set_new ();

  for (; *inputs != NULL; inputs++) {
    if (g_file_test (*inputs, G_FILE_TEST_IS_DIR))
      return cli_usage_error (error, "%s is a folder; --out-dir converts the files in it", *inputs);

    CliSource *source = cli_source_open (*inputs, NULL, plan->settings->hints.values, error);

    if (source == NULL)
      return FALSE;
    g_ptr_array_add (plan->sources, source);
    plan->input_size += source->size;
    PLUG_FOR_POINTERS (CliStream, stream, source->streams) {
      if (!cli_stream_rename (stream, plug_unique_name (names, stream->name), error))
        return FALSE;
      g_ptr_array_add (plan->streams, stream);
    }
  }
  return TRUE;
}

static gboolean
add_output (CliPlan *plan, const CliTarget *target, CliOutfileMode mode, gboolean may_replace,
    GError **error)
{
  PLUG_FOR_POINTERS (const CliSource, source, plan->sources) {
    if (cli_is_same_file (target->path, source->path))
      return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, target->path);
  }

  CliOutput *output = g_new0 (CliOutput, 1);

  output->format = target->format;
  output->inputs = g_ptr_array_new ();
  output->streams = g_ptr_array_new ();
  output->is_picked = target->streams[0] != NULL;
  output->file = cli_outfile_open (target->path, mode, may_replace, error);
  g_ptr_array_add (plan->outputs, output);
  plan->has_pipe |= output->file != NULL && output->file->is_direct;
  return output->file != NULL;
}

static gboolean
check_copy (const CliPlan *plan, GError **error)
{
  const CliSource *source = g_ptr_array_index (plan->sources, 0);
  const CliOutput *output = g_ptr_array_index (plan->outputs, 0);

  if (plan->settings->copy && (source->file->plm == NULL || !output->format->is_container))
    return cli_usage_error (error, "--copy is for .plm, which %s is not",
        source->file->plm == NULL ? source->path : output->file->path);
  return TRUE;
}

CliPlan *
cli_plan_new (const CliSettings *settings, char *const *inputs, const CliTarget *targets,
    guint n_targets, CliOutfileMode mode, gboolean may_replace, GError **error)
{
  g_autoptr (CliPlan) plan = g_new0 (CliPlan, 1);

  plan->settings = settings;
  plan->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_source_free);
  plan->streams = g_ptr_array_new ();
  plan->outputs = g_ptr_array_new_with_free_func (output_free);
  plan->performers = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_performer_free);
  if (!open_sources (plan, inputs, error) || !cli_plan_check_remains (plan, error))
    return NULL;
  for (guint i = 0; i < n_targets; i++) {
    if (!add_output (plan, &targets[i], mode, may_replace, error))
      return NULL;
  }
  if (!check_copy (plan, error) || !cli_plan_add_filters (plan, error) ||
      !cli_plan_align (plan, mode == CLI_OUTFILE_CLOSED, error) ||
      !cli_plan_place_in_time (plan, error))
    return NULL;
  for (guint i = 0; i < n_targets; i++) {
    if (!cli_plan_route (plan, g_ptr_array_index (plan->outputs, i), targets[i].streams, error))
      return NULL;
  }
  if (mode != CLI_OUTFILE_CLOSED && !cli_plan_settle_edits (plan, error))
    return NULL;
  if (mode != CLI_OUTFILE_CLOSED)
    cli_plan_warn_of_clocks (plan);
  return g_steal_pointer (&plan);
}

void
cli_plan_free (CliPlan *plan)
{
  g_ptr_array_unref (plan->outputs);
  g_ptr_array_unref (plan->performers);
  g_ptr_array_unref (plan->streams);
  g_ptr_array_unref (plan->sources);
  g_free (plan->lost);
  g_free (plan);
}
