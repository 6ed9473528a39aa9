/* plug restore */
#include "base/error.h"
#include "commands.h"
#include "common/mirror.h"
#include "common/options.h"
#include "common/report.h"
#include "restore/exact.h"
#include "restore/listing.h"
#include "restore/take.h"

#define SUMMARY \
  "Gives back the files from which an archive was made, each in its own format and under its\n" \
  "own name: byte for byte if it was made with --exact, and otherwise within its bound.\n" \
  "Other files, links and folders are copied."

typedef struct {
  char *out_dir;
  gboolean force;
  CliShare share;
  CliTally total;
} Restore;

static GStrv
parse_arguments (Restore *restore, char **arguments, GError **error)
{
  const GOptionEntry entries[] = {
    { "out-dir", 0, 0, G_OPTION_ARG_FILENAME, &restore->out_dir, "Restore into this folder",
        "DIR" },
    { "force", 0, 0, G_OPTION_ARG_NONE, &restore->force, "Replace files that exist", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context =
      cli_share_options_new (&restore->share, "FILE|DIR... --out-dir DIR", entries);

  g_option_context_set_summary (context, SUMMARY);
  return cli_parse_options (context, arguments, NULL, error);
}

static const char *
get_path (const CliItem *item)
{
  return ((const CliProduct *) g_ptr_array_index (item->products, 0))->path;
}

static void
copy (const CliItem *item, gboolean force, CliTally *tally)
{
  g_autoptr (GError) error = NULL;
  CliMirrored result = cli_mirror_copy (item->entry, get_path (item), force, &error);

  if (result == CLI_MIRROR_FAILED)
    cli_item_fail (item, error->message, tally);
  tally->n_copied += result == CLI_MIRROR_MADE;
  tally->n_skipped += result == CLI_MIRROR_UP_TO_DATE;
}

static gpointer
restore_item (gpointer data, gpointer user_data)
{
  const CliItem *item = data;
  gboolean force = ((const Restore *) user_data)->force;
  CliTally *tally = g_new0 (CliTally, 1);

  if (item->fault != NULL)
    cli_item_fail (item, item->fault, tally);
  else if (item->kind == CLI_ITEM_EXACT)
    cli_exact_item_restore (item, force, tally);
  else if (item->kind == CLI_ITEM_TAKE)
    cli_take_item_restore (item, force, tally);
  else
    copy (item, force, tally);
  return tally;
}

static void
add_tally (gconstpointer result, gpointer restore)
{
  const CliTally *tally = result;
  CliTally *total = &((Restore *) restore)->total;

  total->n_exact += tally->n_exact;
  total->n_lossy += tally->n_lossy;
  total->n_copied += tally->n_copied;
  total->n_skipped += tally->n_skipped;
  total->n_failed += tally->n_failed;
}

/* The output folder stands for an input only if that is the only one. */
static gboolean
make_root (const Restore *restore, const CliListing *listing, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const CliItem *first = g_ptr_array_index (listing->items, 0);
  CliTreeEntry *root = listing->trees->len == 1 ? first->entry : NULL;

  PLUG_FOR_POINTERS (const CliItem, item, listing->items) {
    PLUG_FOR_POINTERS (const CliProduct, product, item->products) {
      if (item->entry->parent == root)
        g_hash_table_add (names, g_path_get_basename (product->path));
    }
  }
  return cli_mirror_make_root (root, restore->out_dir, names, error);
}

/* Adds all other items to @files. What stands in the place of a folder may be a link, so nothing is
 * written under one that was not made. */
static void
make_folders (Restore *restore, const GPtrArray *items, GPtrArray *files)
{
  PLUG_FOR_POINTERS (CliItem, item, items) {
    const CliTreeEntry *parent = item->entry->parent;
    g_autoptr (GError) error = NULL;

    if (item->fault == NULL && parent != NULL && parent->parent != NULL && !parent->is_mirrored)
      item->fault = g_strdup_printf ("not restored, since %s could not be made", item->folder);
    if (item->kind != CLI_ITEM_FOLDER)
      g_ptr_array_add (files, item);
    else if (item->fault != NULL)
      cli_item_fail (item, item->fault, &restore->total);
    else if (parent != NULL &&
        !cli_mirror_make_folder (item->entry, get_path (item), restore->force, &error))
      cli_item_fail (item, error->message, &restore->total);
  }
}

static gboolean
report (const CliTally *total, GError **error)
{
  cli_print ("%u exact, %u not exact, %u copied, %u skipped, %u failed", total->n_exact,
      total->n_lossy, total->n_copied, total->n_skipped, total->n_failed);
  return total->n_failed == 0 ||
      plug_fail (error, PLUG_ERROR_INVALID, "%s could not be restored",
          cli_count (total->n_failed, "file").text);
}

static gboolean
run (Restore *restore, GStrv inputs, GError **error)
{
  const CliWork work = { "Restoring", restore_item, add_tally, restore };
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  g_auto (CliListing) listing = { 0 };

  if (inputs[0] == NULL)
    return cli_usage_error (error, "name at least one file or folder");
  if (restore->out_dir == NULL || *restore->out_dir == '\0')
    return cli_usage_error (error, "name a folder with --out-dir");
  cli_limit_time_to_stop ();
  if (!cli_share_check_inputs (&restore->share, inputs, error) ||
      !cli_listing_init (&listing, inputs, restore->out_dir, &restore->share, error) ||
      !make_root (restore, &listing, error))
    return FALSE;
  make_folders (restore, listing.items, files);

  g_autoptr (GPtrArray) share = cli_share_pick (&restore->share, files);
  gboolean is_done = cli_work_run (&work, &restore->share, share, error);

  cli_mirror_finish_folders (listing.trees, restore->out_dir);
  return is_done && report (&restore->total, error);
}

gboolean
cli_restore (char **arguments, GError **error)
{
  Restore restore = { 0 };
  g_auto (GStrv) inputs = parse_arguments (&restore, arguments, error);
  gboolean is_done = inputs != NULL && run (&restore, inputs, error);

  g_free (restore.out_dir);
  return is_done;
}
