/* plug convert */
#include "commands.h"
#include "common/report.h"
#include "convert/batch.h"
#include "convert/job.h"

static void
print_summary (const CliPlan *plan)
{
  g_autoptr (GString) line = g_string_new (NULL);
  gboolean is_piped = FALSE;
  CliAccuracy accuracy = { 0 };
  guint64 before = 0;
  guint64 after = 0;

  for (guint i = 0; i < plan->sources->len; i++)
    before += ((const CliSource *) g_ptr_array_index (plan->sources, i))->size;
  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    g_string_append_printf (line, "%s%s", i > 0 ? ", " : "", output->file->path);
    is_piped |= output->file->is_direct;
    after += output->size;
    cli_accuracy_add (&accuracy, &output->accuracy);
  }

  g_string_append_printf (line, ": %s", cli_size (before).text);
  if (!is_piped)
    g_string_append_printf (line, " to %s", cli_size (after).text);
  cli_accuracy_append (&accuracy, line);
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

  if (plan == NULL || !cli_job_write (plan, settings.jobs, error) ||
      !cli_job_give_names (plan, error))
    return FALSE;
  print_summary (plan);
  return TRUE;
}
