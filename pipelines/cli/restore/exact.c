#include "restore/exact.h"

#include "base/error.h"
#include "common/mirror.h"
#include "common/report.h"
#include "common/stored.h"

void
cli_exact_item_plan (CliItem *item, const PlugOriginal *original)
{
  g_autofree char *stem = cli_item_dup_stem (item);

  /* The .plm's own name shows that a backslash was part of the file's. */
  if (cli_name_is_safe (original->name) || g_strcmp0 (original->name, stem) == 0) {
    cli_item_add_product (item, original->name);
    return;
  }

  const PlugFormat *format = original->format != NULL ? plug_format_find (original->format) : NULL;
  const char *extension = format != NULL && strchr (stem, '.') == NULL ? format->extensions : "";
  g_autofree char *name =
      g_strdup_printf ("%s%.*s", stem, (int) strcspn (extension, " "), extension);

  cli_product_remark (cli_item_add_product (item, name), "it is named after the .plm, %s",
      original->name == NULL ? "which stores no name that a file can have"
                             : "since the stored name is not that of a file in this folder");
}

static gboolean
check_complete (const CliItem *item, const PlugExactFile *exact, GError **error)
{
  g_autoptr (GString) lost = g_string_new (NULL);
  guint64 size = 0;

  PLUG_FOR_ELEMENTS (const PlugExactSpan, span, exact->spans)
    size += span->is_lost ? span->piece.size : 0;
  g_string_printf (lost, "; in all, %s of %s is lost", cli_size (size).text,
      cli_size (exact->original->content.size).text);
  return size == 0 || cli_item_fail_as_damaged (item, exact->faults, lost->str, error);
}

/* The checksums of the blocks hold, and yet a piece does not decode or the hash differs. */
static void
explain_failure (const CliItem *item, GError **error)
{
  g_autoptr (GPtrArray) faults = g_ptr_array_new ();

  if (!g_error_matches (*error, PLUG_ERROR, PLUG_ERROR_INVALID))
    return;

  g_autoptr (GError) cause = g_steal_pointer (error);
  g_autofree char *fault = g_strconcat ("the file is damaged: ", cause->message, NULL);

  g_ptr_array_add (faults, fault);
  cli_item_fail_as_damaged (item, faults, "", error);
}

static CliMirrored
restore (const CliItem *item, const PlugExactFile *exact, gboolean force, GError **error)
{
  const char *path = ((const CliProduct *) item->products->pdata[0])->path;
  struct stat status = cli_mirror_get_stored_status (item->entry, exact->original);
  gboolean is_same = FALSE;
  struct stat found;
  guint64 size = 0;
  gboolean exists = lstat (path, &found) == 0 && !S_ISDIR (found.st_mode);

  status.st_mode &= ACCESSPERMS;
  if (exists && S_ISREG (found.st_mode) &&
      !cli_exact_compare (exact, path, &is_same, force ? NULL : error) && !force)
    return CLI_MIRROR_FAILED;
  if (is_same) {
    cli_mirror_keep (item->entry, path, &status);
    return CLI_MIRROR_UP_TO_DATE;
  }
  if (exists && !force)
    return cli_mirror_fail_as_different (path, error);

  g_autoptr (CliOutfile) file = cli_mirror_open (item->entry, path, force, error);

  return file != NULL && cli_exact_write_original (exact, file, &size, error) &&
          cli_mirror_give_name (file, &status, error)
      ? CLI_MIRROR_MADE
      : CLI_MIRROR_FAILED;
}

void
cli_exact_item_restore (const CliItem *item, gboolean force, CliTally *tally)
{
  const CliProduct *product = g_ptr_array_index (item->products, 0);
  const char *path = item->entry->path;
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugExactFile) exact = cli_exact_open (path, NULL, &error);

  if (exact == NULL || !check_complete (item, exact, &error)) {
    cli_item_fail (item, error->message, tally);
    return;
  }

  CliMirrored result = restore (item, exact, force, &error);

  if (result == CLI_MIRROR_FAILED) {
    explain_failure (item, &error);
    cli_item_fail (item, error->message, tally);
    return;
  }
  PLUG_FOR_POINTERS (const char, fault, exact->faults)
    cli_warn ("%s: %s; nothing of the stored file is lost", path, fault);
  if (product->remark != NULL)
    cli_warn ("%s: %s", product->path, product->remark);
  if (result == CLI_MIRROR_UP_TO_DATE) {
    cli_print ("%s: skipped, %s is up to date", path, product->path);
    tally->n_skipped++;
    return;
  }
  cli_print ("%s: %s, %s", path, product->path,
      exact->original->lz4_header != NULL ? "exact, record for record" : "exact");
  tally->n_exact++;
}
