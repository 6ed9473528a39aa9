#include "convert/pack.h"

#include "base/error.h"
#include "common/mirror.h"
#include "common/report.h"
#include "common/stored.h"
#include "exact/packer.h"
#include "formats/open.h"
#include "formats/original.h"

gboolean
cli_survey_init (CliSurvey *survey, const char *path, const CliHints *hints, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };

  if (!cli_input_init (&input, path, NULL, error))
    return FALSE;
  plug_format_detect (&input, path, NULL, &survey->format, NULL, NULL);
  survey->options = g_hash_table_ref (hints->values);
  return TRUE;
}

void
cli_survey_clear (CliSurvey *survey)
{
  g_clear_pointer (&survey->options, g_hash_table_unref);
}

static gboolean
check (const char *path, CliOutfile *file, GError **error)
{
  gboolean is_same = FALSE;

  cli_outfile_drop_cache (file);

  g_autoptr (PlugExactFile) exact = cli_exact_open (file->partial, "Checking", error);

  if (exact == NULL || !cli_exact_compare (exact, path, &is_same, error))
    return FALSE;
  return (is_same && exact->faults->len == 0) ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "it differs from what %s gives back, so it changed meanwhile or the disk is faulty",
          file->path);
}

gboolean
cli_pack (
    const char *path, const CliSurvey *survey, CliOutfile *file, guint64 *size, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };
  PlugExactLayout layout;

  if (!cli_input_init (&input, path, "Storing", error))
    return FALSE;

  g_autoptr (PlugOriginal) original =
      plug_original_describe (survey->format, &input, path, survey->options, &layout);
  g_autoptr (PlugPacker) packer = plug_packer_new (&input, original, &layout, error);

  return packer != NULL && plug_packer_write (packer, cli_outfile_write_func, file, error) &&
      cli_outfile_sync (file, size, error) && check (path, file, error);
}

gboolean
cli_pack_to_output (const CliSettings *settings, GError **error)
{
  const char *path = settings->inputs[0];
  const char *output = cli_settings_target (settings)->path;
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  g_auto (CliSurvey) survey = { 0 };
  guint64 size = 0;

  if (cli_is_same_file (path, output))
    return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, output);

  g_autoptr (CliOutfile) file =
      cli_outfile_open (output, CLI_OUTFILE_PARTIAL, settings->force, error);

  if (file == NULL)
    return FALSE;
  if (file->is_direct)
    return cli_usage_error (error, "--exact reads its output back, so that has to be a file");
  if (!cli_survey_init (&survey, path, &settings->hints, error) ||
      !cli_pack (path, &survey, file, &size, error)) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }
  g_ptr_array_add (files, file);
  if (!cli_outfiles_give_names (files, error))
    return FALSE;
  cli_print ("%s: %s, exact", output, cli_size (size).text);
  return TRUE;
}
