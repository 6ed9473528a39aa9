#include "restore/listing.h"

#include "base/error.h"
#include "common/kind.h"
#include "common/options.h"
#include "common/stored.h"
#include "restore/exact.h"
#include "restore/take.h"

static gboolean
examine_file (CliItem *item, GError **error)
{
  const CliTreeEntry *entry = item->entry;
  g_autoptr (GError) failure = NULL;

  /* In a folder, only the name tells a .plm that the archive made from a file that it copied. */
  if (entry->parent != NULL && !cli_is_named_as_plm (entry->path))
    return TRUE;

  CliEntryKind kind = cli_entry_find_kind (entry, &failure);

  if (failure != NULL)
    return plug_pass_error (error, &failure);
  if (kind == CLI_ENTRY_TAKE) {
    item->kind = CLI_ITEM_TAKE;
    return cli_take_item_examine (item, error);
  }
  if (kind != CLI_ENTRY_EXACT)
    return TRUE;

  g_autoptr (PlugOriginal) original = cli_exact_read_original (entry->path, error);

  item->kind = CLI_ITEM_EXACT;
  if (original != NULL)
    cli_exact_item_plan (item, original);
  return original != NULL;
}

static gpointer
examine (gpointer data, gpointer unused)
{
  CliItem *item = data;
  const CliTreeEntry *entry = item->entry;
  g_autofree char *name = g_path_get_basename (entry->path);
  g_autoptr (GError) error = NULL;

  if (!cli_tree_entry_check (entry, &error) || !examine_file (item, &error))
    item->fault = g_strdup (error->message);
  else if (item->kind == CLI_ITEM_FOLDER)
    cli_item_add_product (item, entry->parent != NULL ? name : NULL);
  else if (item->kind == CLI_ITEM_COPY)
    cli_item_add_product (item, name);
  return NULL;
}

static void
refuse_clash (CliItem *item, const CliItem *other, const char *path)
{
  /* A folder is made all the same, since other files depend on it. */
  if (item->fault != NULL || item->kind == CLI_ITEM_FOLDER)
    return;
  item->clash = item == other
      ? g_strdup_printf ("two of its sources would become %s", path)
      : g_strdup_printf ("%s would also become %s", other->entry->path, path);
  item->fault = g_strconcat ("not restored, since ", item->clash, NULL);
}

static void
mark_clashes (const GPtrArray *items)
{
  g_autoptr (GHashTable) claims = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_POINTERS (CliItem, item, items) {
    PLUG_FOR_POINTERS (const CliProduct, product, item->products) {
      CliItem *earlier = g_hash_table_lookup (claims, product->path);

      if (earlier != NULL) {
        refuse_clash (item, earlier, product->path);
        refuse_clash (earlier, item, product->path);
      }
      g_hash_table_insert (claims, product->path, item);
    }
  }
}

/* A lossy take of a recording has the recording's name, and x.plm.plm gives x.plm. */
static void
protect_inputs (const GPtrArray *items)
{
  g_autoptr (GHashTable) inputs = cli_tree_table_new ();
  CliTreeEntry found = { 0 };

  PLUG_FOR_POINTERS (const CliItem, item, items) {
    if (item->entry->kind == CLI_TREE_FILE)
      g_hash_table_insert (inputs, item->entry, (gpointer) item);
  }
  PLUG_FOR_POINTERS (CliItem, item, items) {
    PLUG_FOR_POINTERS (const CliProduct, product, item->products) {
      const CliItem *input =
          lstat (product->path, &found.status) == 0 ? g_hash_table_lookup (inputs, &found) : NULL;
      gboolean is_copy = item->kind != CLI_ITEM_EXACT && product->format == NULL;

      if (input != NULL && !(input == item && is_copy) && item->fault == NULL)
        item->fault =
            g_strdup_printf ("not restored, since it would replace the input %s", product->path);
    }
  }
}

gboolean
cli_items_examine (const GPtrArray *items, const CliShare *share, GError **error)
{
  if (!cli_work_run (&(CliWork){ "Listing", .work = examine }, share, items, error))
    return FALSE;
  mark_clashes (items);
  return TRUE;
}

gboolean
cli_listing_init (
    CliListing *listing, GStrv inputs, const char *out_dir, const CliShare *share, GError **error)
{
  listing->items = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_item_free);
  listing->trees = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  for (; *inputs != NULL; inputs++) {
    if (cli_is_same_folder (*inputs, out_dir))
      return cli_usage_error (error, "--out-dir has to be another folder than %s", *inputs);

    GPtrArray *tree = cli_tree_list (*inputs, out_dir);

    g_ptr_array_add (listing->trees, tree);
    PLUG_FOR_POINTERS (CliTreeEntry, entry, tree) {
      g_autofree char *folder =
          g_build_filename (out_dir, entry->parent != NULL ? entry->parent->relative : NULL, NULL);

      g_ptr_array_add (listing->items, cli_item_new (entry, folder));
    }
  }
  if (!cli_items_examine (listing->items, share, error))
    return FALSE;
  protect_inputs (listing->items);
  return TRUE;
}

void
cli_listing_clear (CliListing *listing)
{
  g_clear_pointer (&listing->items, g_ptr_array_unref);
  g_clear_pointer (&listing->trees, g_ptr_array_unref);
}
