#include "convert/pack.h"

#include "base/error.h"
#include "common/report.h"
#include "common/stored.h"
#include "exact/packer.h"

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

static gboolean
write_file (const char *path, CliSurvey *survey, gboolean checks_pieces, CliOutfile *file,
    guint64 *size, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };

  if (!cli_input_init (&input, path, "Storing", error))
    return FALSE;

  g_autoptr (PlugPacker) packer =
      plug_packer_new (&input, survey->original, &survey->layout, error);

  if (packer == NULL)
    return FALSE;
  if (!checks_pieces)
    plug_packer_skip_checks (packer);
  return plug_packer_write (packer, cli_outfile_write_func, file, error) &&
      cli_outfile_sync (file, size, error);
}

/* Reading the result back decodes every piece, so the packer need not. Only if that fails does it
 * get to check them, and to store any that a model gets wrong as plain bytes. */
gboolean
cli_pack (const char *path, CliSurvey *survey, CliOutfile *file, guint64 *size, GError **error)
{
  if (!write_file (path, survey, FALSE, file, size, error))
    return FALSE;
  return check (path, file, NULL) ||
      (cli_outfile_rewind (file, error) && write_file (path, survey, TRUE, file, size, error) &&
          check (path, file, error));
}

static gboolean
have_same_options (const PlugOriginal *a, const PlugOriginal *b)
{
  GHashTableIter iter;
  gpointer name = NULL;
  gpointer value = NULL;

  g_hash_table_iter_init (&iter, a->options);
  while (g_hash_table_iter_next (&iter, &name, &value)) {
    if (g_strcmp0 (value, g_hash_table_lookup (b->options, name)) != 0)
      return FALSE;
  }
  return g_hash_table_size (a->options) == g_hash_table_size (b->options);
}

CliPacked
cli_pack_compare (const char *path, const CliSurvey *survey, const char *earlier)
{
  g_autoptr (PlugExactFile) exact = cli_exact_open (earlier, NULL, NULL);
  gboolean is_same = FALSE;

  if (exact == NULL || exact->faults->len > 0)
    return CLI_PACKED_OTHER;

  const PlugOriginal *now = survey->original;
  const PlugOriginal *then = exact->original;

  if (g_strcmp0 (now->name, then->name) != 0 || !have_same_options (now, then) ||
      !cli_exact_compare (exact, path, &is_same, NULL) || !is_same)
    return CLI_PACKED_OTHER;
  return then->has_status && now->modified == then->modified && now->mode == then->mode
      ? CLI_PACKED_SAME
      : CLI_PACKED_OLD_STATUS;
}

void
cli_pack_warn_if_unplayable (const char *path, const CliSurvey *survey)
{
  if (survey->why_unplayable != NULL)
    cli_warn (
        "%s is stored and will come back, but will not play: %s", path, survey->why_unplayable);
}

void
cli_pack_warn_of_side_files (const char *path, const CliSurvey *survey, char *const *inputs)
{
  g_auto (GStrv) side_files = plug_format_list_side_files (survey->format, path);

  for (char **side_file = side_files; *side_file != NULL; side_file++) {
    char *const *input = inputs;
    g_auto (PlugPlmInput) file = { 0 };

    while (*input != NULL && !cli_is_same_file (*input, *side_file))
      input++;
    if (*input == NULL && plug_input_init_file (&file, *side_file, NULL))
      cli_warn ("%s (%s) holds data of %s, and is not stored; keep it, or give their folder to "
                "--exact --out-dir",
          *side_file, cli_size (file.size).text, path);
  }
}
