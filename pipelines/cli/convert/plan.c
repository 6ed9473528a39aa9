#include "convert/plan.h"

#include "base/error.h"
#include "common/report.h"
#include "convert/edits.h"
#include "convert/routes.h"

static void
output_free (gpointer data)
{
  CliOutput *output = data;

  g_clear_pointer (&output->file, cli_outfile_free);
  g_ptr_array_unref (output->streams);
  g_free (output->table);
  g_free (output);
}

static gboolean
has_name (gconstpointer stream, gconstpointer name)
{
  return g_str_equal (((const CliStream *) stream)->name, name);
}

static void
add_stream (CliPlan *plan, CliStream *stream)
{
  g_autofree char *given = g_strdup (stream->name);

  for (guint n = 2; g_ptr_array_find_with_equal_func (plan->streams, stream->name, has_name, NULL);
       n++) {
    g_free (stream->name);
    stream->name = g_strdup_printf ("%s#%u", given, n);
  }
  g_ptr_array_add (plan->streams, stream);
}

static gboolean
open_sources (CliPlan *plan, char *const *inputs, GError **error)
{
  for (; *inputs != NULL; inputs++) {
    if (g_file_test (*inputs, G_FILE_TEST_IS_DIR))
      return cli_usage_error (error, "%s is a folder; --out-dir converts the files in it", *inputs);

    CliSource *source = cli_source_open (*inputs, NULL, &plan->settings->hints, error);

    if (source == NULL)
      return FALSE;
    g_ptr_array_add (plan->sources, source);
    for (guint i = 0; i < source->streams->len; i++)
      add_stream (plan, g_ptr_array_index (source->streams, i));
  }
  return TRUE;
}

/* --to is for the animation. It yields to an extension only if another output can use it. */
static const CliFormat *
choose_format (const CliFormat *to, const char *path, const CliTarget *targets, guint n_targets)
{
  const CliFormat *named = cli_format_for_path (path);

  if (to == NULL || named == NULL)
    return to != NULL ? to : named;
  if (g_str_equal (named->extension, to->extension))
    return to;
  if (!cli_format_is_animation (named))
    return named;
  for (guint i = 0; i < n_targets; i++) {
    const CliFormat *other = cli_format_for_path (targets[i].path);

    if (other == NULL || g_str_equal (other->extension, to->extension))
      return named;
  }
  return to;
}

static gboolean
check_path (const CliPlan *plan, const char *path, GError **error)
{
  for (guint i = 0; i < plan->sources->len; i++) {
    const CliSource *source = g_ptr_array_index (plan->sources, i);

    if (cli_is_same_file (path, source->path))
      return plug_fail (
          error, PLUG_ERROR_INVALID, "%s is an input, and is never replaced by an output", path);
  }
  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    if (cli_is_same_file (path, output->file->path))
      return cli_usage_error (error, "%s is named as an output twice", path);
  }
  return TRUE;
}

static gboolean
add_output (
    CliPlan *plan, const char *path, const CliFormat *format, gboolean may_replace, GError **error)
{
  if (format == NULL)
    return cli_usage_error (error,
        "%s: name a format with --to, or end in .plm, .bvh, .csv, .json, .glb, .wav, .flac, .opus "
        "or .webm",
        path);
  if (!check_path (plan, path, error))
    return FALSE;

  CliOutput *output = g_new0 (CliOutput, 1);

  output->format = format;
  output->streams = g_ptr_array_new ();
  output->file = cli_outfile_open (path, may_replace, error);
  g_ptr_array_add (plan->outputs, output);
  return output->file != NULL;
}

static gboolean
writes_format (const CliPlan *plan, CliFormatId id)
{
  for (guint i = 0; i < plan->outputs->len; i++) {
    if (((const CliOutput *) g_ptr_array_index (plan->outputs, i))->format->id == id)
      return TRUE;
  }
  return FALSE;
}

/* An option that was ignored would leave its user with other data than they believe they have. */
static gboolean
check_options_apply (const CliPlan *plan, GError **error)
{
  const CliSettings *settings = plan->settings;
  const CliSource *first = g_ptr_array_index (plan->sources, 0);

  if ((settings->world || settings->unity_space) && !writes_format (plan, CLI_FORMAT_CSV))
    return cli_usage_error (error, "--world and --space are for CSV, and no output is CSV");
  if ((settings->plume_layout || settings->copy) && !writes_format (plan, CLI_FORMAT_PLM))
    return cli_usage_error (error, "--layout and --copy are for .plm, and no output is .plm");
  if (settings->copy && first->plm == NULL)
    return cli_usage_error (error, "--copy is for .plm, which %s is not", first->path);
  return TRUE;
}

static void
warn_of_unused_sources (const CliPlan *plan)
{
  for (guint i = 0; plan->sources->len > 1 && i < plan->sources->len; i++) {
    const CliSource *source = g_ptr_array_index (plan->sources, i);
    gboolean is_used = FALSE;

    for (guint j = 0; j < source->streams->len; j++)
      is_used |= cli_plan_uses (plan, g_ptr_array_index (source->streams, j));
    if (!is_used)
      cli_warn ("%s: nothing from it goes into any output", source->path);
  }
}

static gboolean
route_streams (CliPlan *plan, const CliTarget *targets, GError **error)
{
  g_autoptr (GPtrArray) selected = cli_plan_select (plan, error);

  if (selected == NULL)
    return FALSE;
  for (guint i = 0; i < plan->outputs->len; i++) {
    CliOutput *output = g_ptr_array_index (plan->outputs, i);

    if (!cli_plan_route (plan, selected, output, targets[i].streams, error))
      return FALSE;
  }
  warn_of_unused_sources (plan);
  return TRUE;
}

CliPlan *
cli_plan_new (const CliSettings *settings, char *const *inputs, const CliTarget *targets,
    guint n_targets, gboolean may_replace, GError **error)
{
  g_autoptr (CliPlan) plan = g_new0 (CliPlan, 1);

  plan->settings = settings;
  plan->sources = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_source_free);
  plan->streams = g_ptr_array_new ();
  plan->outputs = g_ptr_array_new_with_free_func (output_free);
  if (!open_sources (plan, inputs, error))
    return NULL;
  for (guint i = 0; i < n_targets; i++) {
    const CliFormat *format = choose_format (settings->to, targets[i].path, targets, n_targets);

    if (!add_output (plan, targets[i].path, format, may_replace, error))
      return NULL;
  }
  if (!check_options_apply (plan, error) || !route_streams (plan, targets, error) ||
      !cli_plan_place_in_time (plan, error))
    return NULL;
  cli_plan_drop_stale_frames (plan);
  return g_steal_pointer (&plan);
}

void
cli_plan_free (CliPlan *plan)
{
  g_ptr_array_unref (plan->outputs);
  g_ptr_array_unref (plan->streams);
  g_ptr_array_unref (plan->sources);
  g_free (plan);
}

void
cli_output_note_header (CliOutput *output, const PlugHeader *header, PlugBound added)
{
  const CliAccuracy accuracy = {
    .has_animation = TRUE,
    .is_stated = output->is_coded || output->format->id == CLI_FORMAT_PLM,
    .bound = { header->bound.tolerance + added.tolerance, header->bound.distance + added.distance },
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
  total->bound.tolerance = MAX (part->bound.tolerance, total->bound.tolerance);
  total->bound.distance = MAX (part->bound.distance, total->bound.distance);
}

void
cli_accuracy_append (const CliAccuracy *accuracy, GString *line)
{
  /* An export is not lossless for that: it may be resampled, or leave things out. */
  if (accuracy->is_stated || !plug_bound_is_lossless (accuracy->bound))
    g_string_append_printf (line, ", %s", cli_bound (accuracy->bound).text);
  else if (accuracy->has_animation)
    g_string_append (line, ", no error from coding");
}

gboolean
cli_plan_uses (const CliPlan *plan, const CliStream *stream)
{
  for (guint i = 0; i < plan->outputs->len; i++) {
    const CliOutput *output = g_ptr_array_index (plan->outputs, i);

    if (g_ptr_array_find (output->streams, stream, NULL))
      return TRUE;
  }
  return FALSE;
}

CliStream *
cli_plan_find_stream (const CliPlan *plan, const char *name, GError **error)
{
  CliStream *stream = cli_streams_find (plan->streams, name);
  g_autofree char *names = cli_streams_dup_names (plan->streams);

  if (stream == NULL)
    plug_set_error (
        error, PLUG_ERROR_NOT_FOUND, "there is no stream '%s'; the streams are: %s", name, names);
  return stream;
}
