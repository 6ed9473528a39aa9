#include "convert/routes.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/casting.h"
#include "convert/edits.h"
#include "input/reader.h"

/* @name is no stream's, so it has to be a table among the samples. */
static gboolean
route_table (const CliPlan *plan, CliOutput *output, const char *name, GError **error)
{
  g_autofree char *streams = cli_streams_dup_names (plan->streams);
  g_autoptr (GString) names = g_string_new (streams);
  g_autoptr (GPtrArray) samples = cli_streams_of_kind (plan->streams, PLUG_STREAM_SAMPLES);

  PLUG_FOR_POINTERS (CliStream, stream, samples) {
    g_autoptr (PlugTableList) list = cli_stream_list_tables (stream, error);

    if (list == NULL)
      return FALSE;
    PLUG_FOR_POINTERS (const PlugTable, table, list->tables) {
      g_string_append_printf (names, ", %s", table->name);
      if (!g_str_equal (table->name, name))
        continue;
      output->table = g_strdup (name);
      g_ptr_array_add (output->inputs, stream);
      return (output->format->form.flags & PLUG_FORM_HOLDS_TABLE) ||
          plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s: %s is a table, which only CSV can hold",
              output->file->path, name);
    }
  }
  return plug_fail (error, PLUG_ERROR_NOT_FOUND, "there is no stream '%s'; the streams are: %s",
      name, names->str);
}

static gboolean
route_named (const CliPlan *plan, CliOutput *output, const char *name, GError **error)
{
  CliStream *stream = cli_streams_find (plan->streams, name);

  if (stream == NULL)
    return route_table (plan, output, name, error);
  if (!cli_format_holds (output->format, stream->info->kind))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s: the %s format cannot hold the stream %s",
        output->file->path, output->format->form.name, stream->name);
  if (cli_plan_why_dropped (plan, stream) != NULL)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "--%s matches nothing in the stream %s",
        cli_plan_why_dropped (plan, stream), stream->name);
  if (!g_ptr_array_find (output->inputs, stream, NULL))
    g_ptr_array_add (output->inputs, stream);
  return TRUE;
}

/* BVH is for skeletons and Live Link for faces, so the user often need not name a stream. */
static void
add_suitable (const CliPlan *plan, CliOutput *output)
{
  const PlugForm *form = &output->format->form;
  g_autoptr (GPtrArray) held = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliStream, stream, plan->streams) {
    if (cli_format_holds (output->format, stream->info->kind) &&
        cli_plan_why_dropped (plan, stream) == NULL)
      g_ptr_array_add (held, stream);
  }
  PLUG_FOR_POINTERS (CliStream, stream, held) {
    if (held->len == 1 || form->suits == NULL || form->suits (stream->info->header) ||
        cli_output_takes_performer (plan->settings, output))
      g_ptr_array_add (output->inputs, stream);
  }
}

/* Damage to a .plm can take a stream whole, so that the file seems never to have had it. */
static gboolean
fail_as_missing (const CliPlan *plan, const CliOutput *output, GError **error)
{
  const CliFormat *format = output->format;
  const char *kind = format->animation != CLI_HOLDS_NONE ? "animation" : "audio";
  g_autofree char *all = cli_streams_dup_names (plan->streams);

  PLUG_FOR_POINTERS (CliSource, source, plan->sources) {
    if (cli_source_may_have_lost_stream (source))
      return plug_fail (error, PLUG_ERROR_INVALID,
          "%s: it is cut or damaged, and what is left has no %s that the %s format can hold",
          source->label, kind, format->form.name);
  }
  return plug_fail (error, PLUG_ERROR_NOT_FOUND,
      "%s: there is no %s that the %s format can hold; the streams are: %s", output->file->path,
      kind, format->form.name, all);
}

static gboolean
check_fit (const CliPlan *plan, const CliOutput *output, GError **error)
{
  const CliFormat *format = output->format;
  const char *path = output->file->path;
  g_autofree char *given = cli_streams_dup_names (output->streams);
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (output->streams, PLUG_STREAM_ANIMATION);

  if (format->is_container)
    return TRUE;
  if (output->streams->len == 0 || (format->is_video && animation->len == 0))
    return fail_as_missing (plan, output, error);
  if (cli_format_holds_one_stream (format) && output->streams->len > 1 &&
      (output->is_picked || plan->settings->out_dir == NULL))
    return cli_usage_error (error,
        "%s: the %s format holds one stream; put --stream ahead of its -o, with one of: %s", path,
        format->form.name, given);
  return TRUE;
}

gboolean
cli_plan_route (CliPlan *plan, CliOutput *output, GStrv names, GError **error)
{
  for (char **name = names; *name != NULL; name++) {
    if (output->table != NULL)
      return cli_usage_error (error, "%s holds one table", output->file->path);
    if (!route_named (plan, output, *name, error))
      return FALSE;
  }
  if (!cli_plan_check_for_character (plan, output, error))
    return FALSE;
  if (!output->is_picked)
    add_suitable (plan, output);
  return cli_plan_cast (plan, output, error) && check_fit (plan, output, error);
}

/* Whether the user picked other streams in place of @stream, or it has a warning of its own. */
static gboolean
is_passed_over (const CliPlan *plan, const CliStream *stream)
{
  if (cli_plan_why_dropped (plan, stream) != NULL)
    return TRUE;
  PLUG_FOR_POINTERS (const CliOutput, output, plan->outputs) {
    if ((output->is_picked && cli_format_holds (output->format, stream->info->kind)) ||
        (output->cast != NULL && g_ptr_array_find (output->cast->others, stream, NULL)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
are_all_picked (CliPlan *const *plans, guint n_plans)
{
  for (guint i = 0; i < n_plans; i++) {
    PLUG_FOR_POINTERS (const CliOutput, output, plans[i]->outputs) {
      if (!output->is_picked)
        return FALSE;
    }
  }
  return TRUE;
}

static void
warn_of_source (CliPlan *const *plans, guint n_plans, guint index)
{
  const CliSource *source = g_ptr_array_index (plans[0]->sources, index);
  g_autoptr (GString) lost = g_string_new (NULL);
  gboolean is_read = FALSE;

  for (guint i = 0; i < source->streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (source->streams, i);
    gboolean is_used = FALSE;
    gboolean is_unwanted = are_all_picked (plans, n_plans);

    for (guint j = 0; j < n_plans; j++) {
      const CliSource *same = g_ptr_array_index (plans[j]->sources, index);

      stream = g_ptr_array_index (same->streams, i);
      is_used |= cli_plan_uses (plans[j], stream);
      is_unwanted |= is_passed_over (plans[j], stream);
    }
    is_read |= is_used;
    if (is_used || is_unwanted)
      continue;
    g_string_append_printf (lost, "%s%s", lost->len > 0 ? ", " : "", stream->name);
    if (stream->end > stream->start)
      g_string_append_printf (lost, " (%s)", cli_duration (stream->end - stream->start).text);
  }
  if (!is_read && plans[0]->sources->len > 1)
    cli_warn ("%s: nothing from it goes into any output (%s)", source->path,
        cli_size (source->size).text);
  else if (lost->len > 0)
    cli_warn ("%s: no output holds %s", source->path, lost->str);
}

void
cli_warn_of_unused_streams (CliPlan *const *plans, guint n_plans)
{
  for (guint i = 0; i < plans[0]->sources->len; i++)
    warn_of_source (plans, n_plans, i);
}
