/* plug convert */
#include "commands.h"
#include "common/report.h"
#include "convert/batch.h"
#include "convert/job.h"

static void
append_bound (GString *line, const CliPlan *plan)
{
  PlugBound bound = { 0, 0 };
  gboolean has_animation = FALSE;
  gboolean is_coded = FALSE;

  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    has_animation |= output->has_animation;
    is_coded |= output->is_coded || output->format->id == CLI_FORMAT_PLM;
    bound.tolerance = MAX (output->bound.tolerance, bound.tolerance);
    bound.distance = MAX (output->bound.distance, bound.distance);
  }
  if (has_animation)
    g_string_append_printf (line, ", %s", is_coded || !plug_bound_is_lossless (bound) ? cli_bound (bound).text : "no error from coding");
}

static void
print_summary (const CliPlan *plan)
{
  g_autoptr (GString) line = g_string_new (NULL);
  gboolean is_piped = FALSE;
  guint64 before = 0;
  guint64 after = 0;

  for (guint i = 0; i < plan->sources->len; i++)
    before += ((const CliSource *) g_ptr_array_index (plan->sources, i))->size;
  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    g_string_append_printf (line, "%s%s", i > 0 ? ", " : "", output->file->path);
    is_piped |= output->file->is_direct;
    after += output->size;
  }

  g_string_append_printf (line, ": %s", cli_size (before).text);
  if (!is_piped)
    g_string_append_printf (line, " to %s", cli_size (after).text);
  append_bound (line, plan);
  (is_piped ? cli_note : cli_print) ("%s", line->str);
}

gboolean
cli_convert (char **arguments, GError **error)
{
  g_auto (CliSettings) settings = { 0 };

  if (!cli_settings_parse (&settings, arguments, error))
    return FALSE;
  if (settings.out_dir != NULL)
    return cli_convert_batch (&settings, error);

  g_autoptr (CliPlan) plan =
      cli_plan_new (&settings, settings.inputs, &g_array_index (settings.targets, CliTarget, 0),
          settings.targets->len, settings.force, error);

  if (plan == NULL || !cli_job_write (plan, settings.jobs, TRUE, error) ||
      !cli_job_give_names (plan, error))
    return FALSE;
  print_summary (plan);
  return TRUE;
}
