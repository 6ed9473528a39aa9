#include "convert/exact-tree.h"

#include "base/error.h"
#include "common/mirror.h"
#include "common/report.h"
#include "convert/effects.h"
#include "convert/exact-entry.h"
#include "convert/survey.h"

typedef struct {
  CliExactTree tree;
  GPtrArray *listings; /* which own the entries */
  GPtrArray *folders;  /* each before those that it holds */
  GPtrArray *files;    /* and all else that is no folder */
  guint n_hard_links;
  CliExactResult total;
} Batch;

static void
batch_clear (Batch *batch)
{
  g_hash_table_unref (batch->tree.claims);
  g_hash_table_unref (batch->tree.inputs);
  g_hash_table_unref (batch->tree.refusals);
  g_ptr_array_unref (batch->folders);
  g_ptr_array_unref (batch->files);
  g_ptr_array_unref (batch->listings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

/* Takes @reason. */
static void
refuse (Batch *batch, const CliTreeEntry *entry, char *reason)
{
  g_hash_table_insert (batch->tree.refusals, (gpointer) entry, reason);
}

/* Folders of one name are joined. Of other things that share a name, no file is kept. */
static void
add_entry (Batch *batch, CliTreeEntry *entry)
{
  const CliTreeEntry *other = g_hash_table_lookup (batch->tree.claims, entry->relative);
  gboolean is_folder = entry->kind == CLI_TREE_FOLDER;

  if (entry->kind == CLI_TREE_UNREADABLE) {
    g_ptr_array_add (batch->files, entry);
    return;
  }
  if (other != NULL && !is_folder && cli_tree_entry_is_same (entry, other))
    return;
  if (!g_hash_table_add (batch->tree.inputs, entry))
    batch->n_hard_links += entry->kind == CLI_TREE_FILE && entry->status.st_nlink > 1;
  if (other != NULL && !is_folder)
    refuse (batch, entry, g_strdup_printf ("%s would have the same name", other->path));
  if (other != NULL && other->kind != CLI_TREE_FOLDER)
    refuse (batch, other, g_strdup_printf ("%s would have the same name", entry->path));
  if (other == NULL)
    g_hash_table_insert (batch->tree.claims, entry->relative, entry);
  g_ptr_array_add (is_folder ? batch->folders : batch->files, entry);
}

static gboolean
list_inputs (Batch *batch, GError **error)
{
  const CliSettings *settings = batch->tree.settings;

  for (char **input = settings->inputs; *input != NULL; input++) {
    if (cli_is_same_folder (*input, settings->out_dir))
      return cli_usage_error (
          error, "%s is both an input and --out-dir; an archive needs a folder of its own", *input);

    GPtrArray *listing = cli_tree_list (*input, settings->out_dir);

    g_ptr_array_add (batch->listings, listing);
    PLUG_FOR_POINTERS (CliTreeEntry, entry, listing)
      add_entry (batch, entry);
  }
  return cli_check_not_interrupted (error);
}

/* An option has to take effect on some file, though not in every shard. */
static gboolean
check_options_apply (const Batch *batch, GError **error)
{
  const CliHints *hints = &batch->tree.settings->hints;
  g_autoptr (GHashTable) effects = cli_effects_new ();

  for (guint i = 0; i < batch->files->len && hints->options->len > 0; i++) {
    const CliTreeEntry *entry = g_ptr_array_index (batch->files, i);
    g_auto (CliSurvey) survey = { 0 };

    if (entry->kind != CLI_TREE_FILE || !cli_survey_init (&survey, entry->path, hints, NULL) ||
        !survey.is_take)
      continue;
    cli_survey_add_effects (&survey, entry->path, hints, effects);
    if (cli_effects_check (effects, NULL))
      return TRUE;
  }
  PLUG_FOR_POINTERS (const PlugOption, option, hints->options) {
    cli_effects_add (effects, option->name,
        g_strdup_printf ("--%s has no effect: no file opens as a take with it", option->name));
  }
  return cli_check_not_interrupted (error) && cli_effects_check (effects, error);
}

static char *
dup_output (const Batch *batch, const CliTreeEntry *entry)
{
  return g_build_filename (batch->tree.settings->out_dir, entry->relative, NULL);
}

/* Refuses @entry if its folder is. */
static gboolean
has_folder (Batch *batch, const CliTreeEntry *entry)
{
  if (!g_hash_table_contains (batch->tree.refusals, entry->parent))
    return TRUE;
  refuse (batch, entry, g_strdup ("its folder could not be made"));
  return FALSE;
}

static gboolean
make_folder (Batch *batch, CliTreeEntry *entry, GError **error)
{
  g_autofree char *output = dup_output (batch, entry);

  if (cli_exact_tree_holds (&batch->tree, output))
    return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, output);
  return cli_mirror_make_folder (entry, output, batch->tree.settings->force, error);
}

/* The output folder stands for an input only if that is the only one. */
static gboolean
make_root (const Batch *batch, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const GPtrArray *listing = g_ptr_array_index (batch->listings, 0);
  CliTreeEntry *root = batch->listings->len == 1 ? g_ptr_array_index (listing, 0) : NULL;

  PLUG_FOR_POINTERS (const CliTreeEntry, entry, listing) {
    if (entry->parent == root) {
      g_hash_table_add (names, g_strdup (entry->relative));
      g_hash_table_add (names, g_strconcat (entry->relative, ".plm", NULL));
    }
  }
  return cli_mirror_make_root (root, batch->tree.settings->out_dir, names, error);
}

static gboolean
make_folders (Batch *batch, GError **error)
{
  if (!make_root (batch, error))
    return FALSE;
  PLUG_FOR_POINTERS (CliTreeEntry, entry, batch->folders) {
    g_autoptr (GError) failure = NULL;

    if (entry->parent == NULL || !has_folder (batch, entry) || make_folder (batch, entry, &failure))
      continue;
    cli_error ("%s: %s", entry->path, failure->message);
    refuse (batch, entry, NULL);
    batch->total.n_failed++;
  }
  PLUG_FOR_POINTERS (const CliTreeEntry, entry, batch->files)
    has_folder (batch, entry);
  return TRUE;
}

/* Converting a source again replaces the partial file that a killed run left for it. This removes
 * those whose source has gone since. */
static void
sweep_folders (const Batch *batch)
{
  PLUG_FOR_POINTERS (const CliTreeEntry, entry, batch->folders) {
    g_autofree char *output = dup_output (batch, entry);

    if (entry->is_mirrored || entry->parent == NULL)
      cli_mirror_sweep (entry, output, batch->tree.claims);
  }
}

static gpointer
convert_entry (gpointer entry, gpointer batch)
{
  CliExactResult result = cli_exact_entry_convert (&((const Batch *) batch)->tree, entry);

  return g_memdup2 (&result, sizeof result);
}

static void
add_result (gconstpointer item, gpointer batch)
{
  CliExactResult *total = &((Batch *) batch)->total;
  const CliExactResult *result = item;

  total->n_stored += result->n_stored;
  total->n_copied += result->n_copied;
  total->n_skipped += result->n_skipped;
  total->n_failed += result->n_failed;
  total->size_before += result->size_before;
  total->size_after += result->size_after;
}

static gboolean
report_total (const Batch *batch, GError **error)
{
  const CliExactResult *total = &batch->total;
  g_autofree char *sizes = g_strdup_printf (
      ": %s to %s", cli_size (total->size_before).text, cli_size (total->size_after).text);

  if (batch->n_hard_links > 0)
    cli_warn ("hard links are not kept: %s that shared data with another will come back with a "
              "copy of it",
        cli_count (batch->n_hard_links, "file").text);
  cli_print ("%u stored, %u copied, %u skipped, %u failed%s", total->n_stored, total->n_copied,
      total->n_skipped, total->n_failed, total->n_stored + total->n_copied > 0 ? sizes : "");
  return total->n_failed == 0 ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "%s could not be stored, so %s cannot replace its source",
          cli_count (total->n_failed, "file").text, batch->tree.settings->out_dir);
}

gboolean
cli_exact_convert_tree (const CliSettings *settings, GError **error)
{
  g_auto (Batch) batch = {
    .tree = { settings, g_hash_table_new (g_str_hash, g_str_equal), cli_tree_table_new (),
        g_hash_table_new_full (NULL, NULL, NULL, g_free) },
    .listings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref),
    .folders = g_ptr_array_new (),
    .files = g_ptr_array_new (),
  };
  const CliWork work = { "Storing", convert_entry, add_result, &batch };

  cli_progress_disable ();
  if (!list_inputs (&batch, error) || !check_options_apply (&batch, error) ||
      !make_folders (&batch, error))
    return FALSE;
  if (settings->share.n_shards <= 1)
    sweep_folders (&batch);

  g_autoptr (GPtrArray) files = cli_share_pick (&settings->share, batch.files);
  gboolean is_done = cli_work_run (&work, &settings->share, files, error);

  cli_mirror_finish_folders (batch.listings, settings->out_dir);
  return is_done && report_total (&batch, error);
}
