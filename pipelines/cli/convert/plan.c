#include "convert/plan.h"

#include "common/report.h"

void
cli_output_note_header (CliOutput *output, const PlugHeader *header)
{
  const CliAccuracy accuracy = {
    .has_animation = TRUE,
    .is_stated = output->is_coded || output->format->is_container,
    .is_retargeted = output->cast != NULL,
    .bound = plug_bound_add (header->bound, output->added),
  };

  cli_accuracy_add (&output->accuracy, &accuracy);
  if (cli_header_get_unit (header) > 0)
    output->unit = cli_header_get_unit (header);
}

void
cli_accuracy_add (CliAccuracy *total, const CliAccuracy *part)
{
  total->has_animation |= part->has_animation;
  total->is_stated |= part->is_stated;
  total->is_retargeted |= part->is_retargeted;
  total->bound.tolerance = MAX (part->bound.tolerance, total->bound.tolerance);
  total->bound.distance = MAX (part->bound.distance, total->bound.distance);
}

void
cli_accuracy_append (const CliAccuracy *accuracy, GString *line)
{
  /* An export with no bound is not called lossless, since it may resample or leave things out. */
  if (accuracy->is_stated || !plug_bound_is_lossless (accuracy->bound))
    g_string_append_printf (line, ", %s%s", cli_bound (accuracy->bound).text,
        accuracy->is_retargeted ? " after retargeting" : "");
  else if (accuracy->has_animation)
    g_string_append (line, ", no error from coding");
}

gboolean
cli_plan_uses (const CliPlan *plan, const CliStream *stream)
{
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    if (g_ptr_array_find (output->inputs, stream, NULL))
      return TRUE;
  }
  return FALSE;
}
