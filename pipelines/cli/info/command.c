/* plug info */
#include "base/error.h"
#include "commands.h"
#include "common/options.h"
#include "info/folder.h"
#include "info/stored.h"
#include "info/summary.h"

gboolean
cli_info (char **arguments, GError **error)
{
  g_auto (CliHints) hints = { 0 };
  gboolean as_json = FALSE;
  g_autofree char *bone_map = NULL;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
    { "bone-map", 0, 0, G_OPTION_ARG_FILENAME, &bone_map,
        "Show the humanoid with the bones that this JSON file names", "FILE" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILE|DIR");

  g_option_context_set_summary (context,
      "Shows what a file holds, whether it is complete, and where its bytes go.\n"
      "Of a folder, it sums up the .plm files.");
  g_option_context_add_main_entries (context, entries, NULL);

  g_auto (GStrv) paths = cli_hints_parse (&hints, context, arguments, NULL, error);

  if (paths == NULL)
    return FALSE;
  if (g_strv_length (paths) != 1)
    return cli_usage_error (error, "info needs one file or folder");
  if (g_file_test (paths[0], G_FILE_TEST_IS_DIR))
    return bone_map == NULL && hints.options->len == 0
        ? cli_folder_print_summary (paths[0], as_json, error)
        : cli_usage_error (error, "%s is a folder, for which the only option is --json", paths[0]);

  g_autoptr (GError) failure = NULL;
  g_autoptr (CliSource) source = cli_source_open (paths[0], NULL, hints.values, &failure);
  g_auto (CliSummary) summary = { 0 };

  if (source != NULL && !cli_sources_check_hints (&source, 1, &hints, error))
    return FALSE;
  if (source == NULL || !cli_summarise (source, &summary, &failure))
    return cli_stored_print_unplayable (paths[0], failure, as_json) ||
        plug_pass_error (error, &failure);
  if (!cli_summary_find_humanoids (&summary, bone_map, error))
    return FALSE;
  (as_json ? cli_summary_print_json : cli_summary_print_text) (&summary);
  return TRUE;
}
