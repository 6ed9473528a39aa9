#include "convert/archive.h"

#include "convert/outfile.h"
#include "formats/json/json.h"

#include <errno.h>
#include <sys/stat.h>

/* The notes that capture programs keep beside a take are far smaller. */
#define MAX_SIDE_FILE_SIZE (1 << 20)

typedef struct {
  const char *out_dir;
  gboolean wants_only_plm;
  const CliFormat *format;
  GPtrArray *entries;
  GHashTable *ancestors; /* the real paths of the folders being read, since links can loop */
} Walk;

static void
entry_free (gpointer data)
{
  CliEntry *entry = data;

  if (entry == NULL)
    return;
  g_free (entry->input);
  g_free (entry->output);
  g_free (entry->fault);
  g_free (entry);
}

static CliEntry *
add_entry (Walk *walk, const char *input, const char *relative)
{
  CliEntry *entry = g_new0 (CliEntry, 1);
  g_autofree char *stem = cli_path_dup_stem (relative);
  g_autofree char *name = g_strconcat (stem, walk->format->extension, NULL);

  entry->input = g_strdup (input);
  entry->output = g_build_filename (walk->out_dir, name, NULL);
  g_ptr_array_add (walk->entries, entry);
  return entry;
}

static gboolean
is_foreign_json (const char *path)
{
  g_autofree char *text = NULL;
  struct stat status;

  return stat (path, &status) == 0 && S_ISREG (status.st_mode) &&
      status.st_size <= MAX_SIDE_FILE_SIZE && g_file_get_contents (path, &text, NULL, NULL) &&
      plug_json_is_foreign (text);
}

static void
add_found_file (Walk *walk, const char *path, const char *relative)
{
  const CliFormat *format = cli_format_for_path (path);

  if (format == NULL || format->decoder == NULL ||
      (walk->wants_only_plm && format->id != CLI_FORMAT_PLM))
    return;

  CliEntry *entry = add_entry (walk, path, relative);

  entry->is_foreign = format->id == CLI_FORMAT_JSON && is_foreign_json (path);
  /* Converting a folder into itself finds the results of the run before. */
  if (cli_is_same_file (entry->input, entry->output))
    g_ptr_array_remove_index (walk->entries, walk->entries->len - 1);
}

static gboolean
is_out_dir (const Walk *walk, const char *real_path)
{
  g_autofree char *real_out_dir = realpath (walk->out_dir, NULL);

  return g_strcmp0 (real_path, real_out_dir) == 0;
}

static void
add_folder (Walk *walk, const char *path, const char *relative)
{
  g_autofree char *real = realpath (path, NULL);
  g_autoptr (GDir) folder = real != NULL ? g_dir_open (path, 0, NULL) : NULL;
  const char *name = NULL;

  if (folder == NULL) {
    char *fault = g_strdup_printf ("%s: %s", path, g_strerror (errno));

    add_entry (walk, path, relative)->fault = fault;
    return;
  }
  if (g_hash_table_contains (walk->ancestors, real) ||
      (*relative != '\0' && is_out_dir (walk, real)))
    return;

  g_hash_table_add (walk->ancestors, real);
  while ((name = g_dir_read_name (folder)) != NULL) {
    g_autofree char *child = g_build_filename (path, name, NULL);
    g_autofree char *child_relative = g_build_filename (relative, name, NULL);

    /* Hidden files are other programs' own, such as the "._NAME" that macOS leaves. */
    if (name[0] == '.')
      continue;
    if (g_file_test (child, G_FILE_TEST_IS_DIR))
      add_folder (walk, child, child_relative);
    else
      add_found_file (walk, child, child_relative);
  }
  g_hash_table_remove (walk->ancestors, real);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const CliEntry *first = *(CliEntry *const *) a;
  const CliEntry *second = *(CliEntry *const *) b;
  int order = strcmp (first->output, second->output);

  return order != 0 ? order : strcmp (first->input, second->input);
}

static void
mark_clash (CliEntry *entry, const CliEntry *other)
{
  if (entry->fault == NULL)
    entry->fault = g_strdup_printf ("%s: not converted, since %s would also become %s",
        entry->input, other->input, entry->output);
}

/* @entries are sorted. */
static void
mark_clashes (const GPtrArray *entries)
{
  g_autoptr (GHashTable) inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  CliEntry *earlier = NULL;

  for (guint i = 0; i < entries->len; i++) {
    CliEntry *entry = g_ptr_array_index (entries, i);
    char *real = realpath (entry->input, NULL);

    if (real != NULL)
      g_hash_table_add (inputs, real);
    if (entry->is_foreign)
      continue;
    if (earlier != NULL && g_str_equal (entry->output, earlier->output)) {
      mark_clash (entry, earlier);
      mark_clash (earlier, entry);
    }
    earlier = entry;
  }
  for (guint i = 0; i < entries->len; i++) {
    CliEntry *entry = g_ptr_array_index (entries, i);
    g_autofree char *real = realpath (entry->output, NULL);

    if (entry->fault == NULL && real != NULL && g_hash_table_contains (inputs, real))
      entry->fault = g_strdup_printf (
          "%s: not converted, since it would replace the input %s", entry->input, entry->output);
  }
}

GPtrArray *
cli_list_archive (const CliSettings *settings, const CliFormat *format, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (entry_free);
  g_autoptr (GHashTable) ancestors = g_hash_table_new (g_str_hash, g_str_equal);
  Walk walk = { settings->out_dir, settings->copy, format, entries, ancestors };

  for (char **input = settings->inputs; *input != NULL; input++) {
    g_autofree char *name = g_path_get_basename (*input);

    if (g_file_test (*input, G_FILE_TEST_IS_DIR))
      add_folder (&walk, *input, "");
    else
      add_entry (&walk, *input, name);
  }
  if (entries->len == 0) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s: it holds no %s file to convert",
        settings->inputs[0], settings->copy ? ".plm" : ".bvh, .csv, .json or .plm");
    return NULL;
  }
  g_ptr_array_sort (entries, compare_entries);
  mark_clashes (entries);

  GPtrArray *share = g_ptr_array_new_with_free_func (entry_free);

  for (guint i = settings->shard; i < entries->len; i += MAX (settings->n_shards, 1))
    g_ptr_array_add (share, g_steal_pointer (&g_ptr_array_index (entries, i)));
  return share;
}
