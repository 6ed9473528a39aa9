/* plug verify */
#include "base/containers.h"
#include "base/error.h"
#include "commands.h"
#include "common/options.h"
#include "common/report.h"
#include "common/signals.h"
#include "restore/listing.h"
#include "verify/print.h"
#include "verify/run.h"

typedef struct {
  CliShare share;
  gboolean as_json;
} Options;

static gpointer
work (gpointer check, gpointer options)
{
  cli_check_run (check);
  /* An interruption is reported once, at the end. */
  if (!((const Options *) options)->as_json && cli_check_not_interrupted (NULL)) {
    static GMutex lock;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

    cli_check_print (check);
  }
  return NULL;
}

static void
fault_if_changed (const CliCheck *check, CliSourceCheck *source, const Options *options)
{
  g_autoptr (GError) error = NULL;

  if (cli_match_is_fault (source->match) || cli_tree_entry_check_unchanged (source->entry, &error))
    return;
  cli_source_check_set (source, CLI_MATCH_UNKNOWN, error->message);
  if (!options->as_json)
    cli_source_check_print_fault (check, source);
}

/* A run can take hours, and the verdict is about the source as it is at the end. A new file shows
 * in the time of its folder. The top folder gets a check only if it has changed. */
static void
find_changes (CliPairing *pairing, GPtrArray *checks, const Options *options)
{
  const CliTreeEntry *root = pairing->root;

  if (root != NULL && root->kind == CLI_TREE_FOLDER &&
      !cli_tree_entry_check_unchanged (root, NULL)) {
    CliCheck *check = cli_check_new (NULL);

    cli_check_add_source (check, root);
    g_array_index (check->sources, CliSourceCheck, 0).match = CLI_MATCH_BYTES;
    g_ptr_array_add (pairing->checks, check);
    g_ptr_array_add (checks, check);
  }
  PLUG_FOR_POINTERS (const CliCheck, check, checks) {
    PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources)
      fault_if_changed (check, source, options);
  }
}

/* An archive can replace its source only if it restores, which two claims to one name prevent. */
static gboolean
find_clashes (const CliPairing *pairing, const CliShare *share, GError **error)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_item_free);
  g_autoptr (GPtrArray) checks = g_ptr_array_new ();

  PLUG_FOR_POINTERS (CliCheck, check, pairing->checks) {
    if (check->entry == NULL)
      continue;

    /* As if it were restored where it is. */
    g_autofree char *folder = g_path_get_dirname (check->entry->path);

    g_ptr_array_add (items, cli_item_new ((CliTreeEntry *) check->entry, folder));
    g_ptr_array_add (checks, check);
  }
  if (!cli_items_examine (items, share, error))
    return FALSE;
  for (guint i = 0; i < items->len; i++) {
    CliCheck *check = g_ptr_array_index (checks, i);

    if (check->sources->len > 0)
      check->clash = g_strdup (((const CliItem *) g_ptr_array_index (items, i))->clash);
  }
  return TRUE;
}

/* A shard may be empty, so this goes by the whole list. */
static gboolean
has_work (const CliPairing *pairing)
{
  PLUG_FOR_POINTERS (const CliCheck, check, pairing->checks) {
    if (pairing->source != NULL ? check->sources->len > 0
                                : check->entry->kind == CLI_TREE_FILE &&
                (check->kind == CLI_ENTRY_NONE ? cli_is_named_as_plm (check->entry->path)
                                               : cli_check_is_plm (check)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
verify (GStrv paths, const char *source, Options *options, GError **error)
{
  g_autoptr (CliPairing) pairing = cli_pairing_new (paths, source);
  g_autoptr (GPtrArray) checks = cli_share_pick (&options->share, pairing->checks);

  /* Sources are read as they were for the conversion, which has said what it guessed. */
  cli_set_warnings (CLI_WARN_NEVER);
  if ((source != NULL && !find_clashes (pairing, &options->share, error)) ||
      !cli_work_run (
          &(CliWork){ "Verifying", work, NULL, options }, &options->share, checks, error))
    return FALSE;
  find_changes (pairing, checks, options);

  CliTotals totals = cli_totals_add_up (checks);
  gboolean is_ok = totals.n_faults == 0 && has_work (pairing);

  if (options->as_json)
    cli_checks_print_json (checks, &totals, pairing, &options->share, is_ok);
  else
    cli_totals_print (&totals, pairing, &options->share);
  if (totals.n_faults > 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the check failed for %s",
        cli_count (totals.n_faults, "file").text);
  if (!is_ok && source != NULL)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s: it holds no source to compare", source);
  return is_ok ||
      plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s: there is no .plm file to verify", paths[0]);
}

gboolean
cli_verify (char **arguments, GError **error)
{
  Options options = { 0 };
  g_autofree char *source = NULL;
  const GOptionEntry entries[] = {
    { "against", 0, 0, G_OPTION_ARG_FILENAME, &source,
        "Compare with the sources here, and name any that are missing", "FILE|DIR" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &options.as_json, "Print JSON", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context =
      cli_share_options_new (&options.share, "FILE|DIR...", entries);

  g_option_context_set_summary (
      context, "Decodes every .plm file, and checks all its checksums and hashes.");

  g_auto (GStrv) paths = cli_parse_options (context, arguments, NULL, error);

  if (paths == NULL)
    return FALSE;
  if (paths[0] == NULL)
    return cli_usage_error (error, "verify needs a file or folder");
  cli_limit_time_to_stop ();
  return cli_share_check_inputs (&options.share, paths, error) &&
      cli_share_check_inputs (&options.share, (char *[]){ source, NULL }, error) &&
      verify (paths, source, &options, error);
}
