#include "convert/exact.h"

#include "base/error.h"
#include "common/report.h"
#include "common/stored.h"
#include "common/tree.h"
#include "convert/effects.h"
#include "convert/format-table.h"
#include "convert/pack.h"
#include "convert/verbatim.h"

#define ADVICE "convert the exact .plm afterwards, without --exact"

static gboolean
check_options (const CliSettings *settings, GError **error)
{
  const CliTarget *target = cli_settings_target (settings);

  if (settings->copy)
    return cli_usage_error (error,
        "--exact cannot go with --copy: give --exact to store a file, or --copy to mend a .plm");
  for (char **option = settings->given; *option != NULL; option++) {
    if (g_str_equal (*option, "--lossless"))
      return cli_usage_error (error, "--exact loses nothing already, so leave out --lossless");
    if (!g_str_has_prefix (*option, "--to ") || !settings->to->is_container)
      return cli_usage_error (
          error, "--exact stores a file as it is, so it cannot go with %s; " ADVICE, *option);
  }
  return target->streams[0] == NULL ||
      cli_usage_error (
          error, "--exact stores a whole file, so it cannot go with --stream; " ADVICE);
}

static gboolean
is_named_as_other_format (const char *path)
{
  const PlugFormat *read = plug_format_for_path (path);
  const CliFormat *written = cli_format_for_path (path);

  return written != NULL ? !written->is_container : read != NULL;
}

gboolean
cli_exact_check_usage (const GPtrArray *parts, GError **error)
{
  const CliSettings *first = g_ptr_array_index (parts, 0);
  const char *output = cli_settings_target (first)->path;

  PLUG_FOR_POINTERS (const CliSettings, part, parts) {
    if (!check_options (part, error))
      return FALSE;
  }
  if (first->out_dir != NULL)
    return TRUE;
  if (first->inputs[1] != NULL || parts->len > 1 || first->targets->len > 1)
    return cli_usage_error (
        error, "--exact stores one file in one .plm; for several, use --out-dir in place of -o");
  if (g_file_test (first->inputs[0], G_FILE_TEST_IS_DIR))
    return cli_usage_error (
        error, "%s is a folder; --out-dir stores the files in it", first->inputs[0]);
  if (first->to == NULL && is_named_as_other_format (output))
    return cli_usage_error (error, "--exact writes a .plm, which %s is not; " ADVICE, output);
  if (g_str_equal (output, CLI_STANDARD_OUTPUT) ||
      (g_file_test (output, G_FILE_TEST_EXISTS) && !g_file_test (output, G_FILE_TEST_IS_REGULAR)))
    return cli_usage_error (
        error, "--exact reads its output back to check it, so -o has to name a file");
  return TRUE;
}

/* Storing an exact .plm inside another would only hide the file that it holds. */
static gboolean
copy_if_exact (const CliSettings *settings, CliOutfile *file, guint64 *size, gboolean *is_copied,
    GError **error)
{
  const char *path = settings->inputs[0];
  g_autoptr (PlugExactFile) exact = cli_verbatim_open (path);

  *is_copied = exact != NULL && plug_exact_file_restore (exact, NULL, NULL, NULL);
  if (exact != NULL && !*is_copied && cli_check_not_interrupted (NULL))
    cli_warn (
        "%s is exact already but damaged, so it is stored as it is, inside %s", path, file->path);
  if (!*is_copied)
    return TRUE;
  if (settings->hints.options->len > 0)
    return cli_usage_error (error,
        "%s is exact already, and keeps its options; to store it with --%s, restore it first", path,
        ((const PlugOption *) settings->hints.options->pdata[0])->name);
  cli_note ("%s is exact already, so %s stores the same file", path, file->path);
  if (!cli_verbatim_write (exact, CLI_VERBATIM_COPY, path, file, size, error))
    return FALSE;
  cli_outfile_drop_cache (file);

  g_autoptr (PlugExactFile) copy = cli_exact_open (file->partial, "Checking", error);

  return copy != NULL && plug_exact_file_restore (copy, NULL, NULL, error);
}

static gboolean
store (const CliSettings *settings, CliOutfile *file, guint64 *size, GError **error)
{
  const char *path = settings->inputs[0];
  g_autoptr (GHashTable) effects = cli_effects_new ();
  g_auto (CliSurvey) survey = { 0 };
  gboolean is_copied = FALSE;

  if (!copy_if_exact (settings, file, size, &is_copied, error))
    return FALSE;
  if (is_copied)
    return TRUE;
  if (!cli_survey_init (&survey, path, &settings->hints, error))
    return FALSE;
  cli_survey_add_effects (&survey, path, &settings->hints, effects);
  if (!cli_effects_check (effects, error) || !cli_pack (path, &survey, file, size, error))
    return FALSE;
  cli_pack_warn_if_unplayable (path, &survey);
  cli_pack_warn_of_side_files (path, &survey, settings->inputs);
  return TRUE;
}

gboolean
cli_exact_convert_file (const CliSettings *settings, GError **error)
{
  const char *output = cli_settings_target (settings)->path;
  g_autoptr (GPtrArray) listed = cli_tree_list (settings->inputs[0], NULL);
  const CliTreeEntry *source = g_ptr_array_index (listed, 0);
  g_autoptr (GError) failure = NULL;
  guint64 size = 0;

  if (source->kind == CLI_TREE_FILE && cli_is_same_file (source->path, output))
    return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, output);

  g_autoptr (CliOutfile) file =
      cli_outfile_open (output, CLI_OUTFILE_PARTIAL, settings->force, error);

  if (file == NULL)
    return FALSE;
  if (!cli_tree_entry_check (source, &failure) || !store (settings, file, &size, &failure) ||
      !cli_tree_entry_check_unchanged (source, &failure)) {
    if (failure->domain != G_OPTION_ERROR)
      g_prefix_error (&failure, "%s: ", source->path);
    return cli_check_not_interrupted (error) && plug_pass_error (error, &failure);
  }
  if (!cli_outfile_give_name (file, error))
    return FALSE;
  cli_print ("%s: %s to %s, exact", output, cli_size ((guint64) source->status.st_size).text,
      cli_size (size).text);
  return TRUE;
}
