#include "verify/match-exact.h"

#include "base/containers.h"
#include "common/stored.h"

#include <gio/gio.h>

#define NO_DIFFERENCE G_MAXUINT64

static gint64
get_modified (const CliTreeEntry *entry)
{
  return (gint64) entry->status.st_mtim.tv_sec * G_USEC_PER_SEC +
      entry->status.st_mtim.tv_nsec / 1000;
}

static gboolean
has_attributes (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info = g_file_query_info (file, "xattr::*", 0, NULL, NULL);

  return info != NULL && g_file_info_has_namespace (info, "xattr");
}

void
cli_match_status (CliSourceCheck *source, gboolean has_status, gint64 modified, guint mode)
{
  const CliTreeEntry *entry = source->entry;

  source->unkept[CLI_UNKEPT_LINK] =
      entry->is_followed || (entry->kind == CLI_TREE_LINK && source->match != CLI_MATCH_BYTES);
  if (entry->kind == CLI_TREE_LINK)
    return;
  source->unkept[CLI_UNKEPT_TIME] = !has_status || modified != get_modified (entry);
  source->unkept[CLI_UNKEPT_MODE] = !has_status || ((mode ^ entry->status.st_mode) & ALLPERMS) != 0;
  source->unkept[CLI_UNKEPT_ATTRIBUTES] = has_attributes (entry->path);
}

static void
set_difference (CliSourceCheck *source, guint64 offset, const char *of_what)
{
  g_autofree char *detail =
      g_strdup_printf ("the first difference is at byte %" G_GUINT64_FORMAT "%s", offset, of_what);

  cli_source_check_set (source, CLI_MATCH_DIFFERENT, detail);
}

static void
compare_files (const char *path, CliSourceCheck *source)
{
  g_autoptr (GError) error = NULL;
  guint64 difference = 0;

  if (!cli_find_difference (path, source->entry->path, &difference, &error))
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, error->message);
  else if (difference != NO_DIFFERENCE)
    set_difference (source, difference, "");
  else
    source->match = CLI_MATCH_BYTES;
}

static void
compare_links (const char *path, CliSourceCheck *source)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *kept = g_file_read_link (path, &error);
  g_autofree char *target = kept != NULL ? g_file_read_link (source->entry->path, &error) : NULL;

  if (target == NULL) {
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, error->message);
  } else if (g_str_equal (kept, target)) {
    source->match = CLI_MATCH_BYTES;
  } else {
    g_autofree char *detail =
        g_strdup_printf ("it leads to %s, and the archive's link to %s", target, kept);

    cli_source_check_set (source, CLI_MATCH_DIFFERENT, detail);
  }
}

void
cli_match_copy (const CliCheck *check, CliSourceCheck *source)
{
  static const char *const kinds[] = { "a file", "a folder", "a link", "a pipe, socket or device" };
  const CliTreeEntry *entry = check->entry;

  if (!cli_tree_entry_check (source->entry, NULL))
    return;
  if (entry->kind != source->entry->kind) {
    g_autofree char *detail = g_strdup_printf (
        "it is %s, and the archive has %s", kinds[source->entry->kind], kinds[entry->kind]);

    cli_source_check_set (source, CLI_MATCH_DIFFERENT, detail);
  } else if (entry->kind == CLI_TREE_FILE) {
    compare_files (entry->path, source);
  } else if (entry->kind == CLI_TREE_LINK) {
    compare_links (entry->path, source);
  } else {
    source->match = CLI_MATCH_BYTES;
  }
  cli_match_status (source, TRUE, get_modified (entry), entry->status.st_mode);
}

static gboolean
has_name (const CliSourceCheck *source, const char *name)
{
  g_autofree char *own = g_path_get_basename (source->entry->path);

  return g_strcmp0 (own, name) == 0;
}

/* Other sources may be there only because they share its stem. */
static CliSourceCheck *
find_stored (const CliCheck *check, const PlugOriginal *original)
{
  CliSourceCheck *found = NULL;

  PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources) {
    if (source->entry->kind != CLI_TREE_FILE || source->match == CLI_MATCH_BYTES)
      continue;
    if (cli_check_is_named_after (check, source, ".plm"))
      return source;
    if (has_name (source, original->name) || source->entry->parent == NULL)
      found = source;
  }
  return found;
}

gboolean
cli_match_exact (CliCheck *check, const PlugExactFile *file)
{
  const PlugOriginal *original = file->original;
  CliSourceCheck *source = find_stored (check, original);
  gboolean is_framed = original->lz4_header != NULL;
  g_autoptr (GError) error = NULL;
  g_auto (PlugPlmInput) input = { 0 };
  guint64 difference = 0;

  if (source == NULL)
    return FALSE;
  if (!cli_input_init (&input, source->entry->path, NULL, &error) ||
      !plug_exact_file_compare (file, &input, &difference, &error))
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, error->message);
  else if (difference != NO_DIFFERENCE)
    set_difference (source, difference, is_framed ? " of its records" : "");
  else
    cli_source_check_set (source, is_framed ? CLI_MATCH_RECORDS : CLI_MATCH_BYTES, NULL);
  cli_match_status (source, original->has_status, original->modified, original->mode);
  source->unkept[CLI_UNKEPT_NAME] = original->name != NULL && !has_name (source, original->name);
  return error == NULL;
}
