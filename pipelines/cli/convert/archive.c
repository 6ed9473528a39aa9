#include "convert/archive.h"

#include "base/error.h"
#include "common/disk.h"
#include "common/outfile.h"
#include "common/stored.h"
#include "common/tree.h"
#include "convert/format-table.h"
#include "convert/verbatim.h"

#include <errno.h>
#include <sys/stat.h>

/* The notes that capture programs keep beside a take are far smaller. */
#define MAX_SIDE_FILE_SIZE (1 << 20)

typedef struct {
  const CliSettings *settings;
  const CliFormat *format;
  GPtrArray *entries;
  GHashTable *takes;     /* of entries, by their stem and output */
  GHashTable *claims;    /* of entries, by their output */
  GHashTable *originals; /* the real paths of files that no output may replace */
  GHashTable *ancestors; /* the real paths of the folders being read, since links can loop */
  gsize trusted_size;
} Walk;

static void
file_free (gpointer data)
{
  g_free (((CliFile *) data)->path);
  g_free (data);
}

static void
entry_free (gpointer data)
{
  CliEntry *entry = data;

  g_ptr_array_unref (entry->files);
  g_free (entry->output);
  g_free (entry->fault);
  g_hash_table_unref (entry->claims);
  g_hash_table_unref (entry->originals);
  g_free (entry);
}

const CliFile *
cli_entry_get_first (const CliEntry *entry)
{
  return g_ptr_array_index (entry->files, 0);
}

/* The first link on the way to @output from byte @start of its path on, or NULL. */
static char *
dup_link_on_way (const char *output, gsize start)
{
  for (gsize end = start; end < strlen (output); end++) {
    end += strcspn (output + end, G_DIR_SEPARATOR_S);

    g_autofree char *path = g_strndup (output, end);

    if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      return g_steal_pointer (&path);
  }
  return NULL;
}

/* Why @entry cannot write @output, or NULL. @other is an entry that would write it too, or NULL. */
static char *
dup_conflict (const CliEntry *entry, const char *output, const CliEntry *other)
{
  g_autofree char *real = realpath (output, NULL);
  g_autofree char *link = dup_link_on_way (output, entry->trusted_size);

  if (other != NULL)
    return g_strdup_printf (
        "not converted, since %s would also become %s", cli_entry_get_first (other)->path, output);
  if (real != NULL && g_hash_table_contains (entry->originals, real))
    return g_strdup_printf ("not converted, since it would replace the input %s", output);
  if (link != NULL)
    return g_strdup_printf (
        "not converted, since %s is a link; remove it, or use another --out-dir", link);
  return NULL;
}

char *
cli_entry_dup_stream_output (const CliEntry *entry, const char *stream, GError **error)
{
  g_autofree char *folder = cli_path_dup_stem (entry->output);
  /* A name comes from the file, and must not lead out of the folder or be hidden in it. */
  g_autofree char *name = g_uri_escape_string (stream, " !#$&'()+,;=@[]", TRUE);
  g_autofree char *path = g_strconcat (folder, G_DIR_SEPARATOR_S, name[0] == '.' ? "%2E" : "",
      name + (name[0] == '.'), entry->output + strlen (folder), NULL);
  g_autofree char *conflict = dup_conflict (entry, path, g_hash_table_lookup (entry->claims, path));

  return conflict == NULL ? g_steal_pointer (&path)
                          : plug_fail_null (error, PLUG_ERROR_INVALID, "%s", conflict);
}

static CliFile *
add_file (CliEntry *entry, const char *path, gboolean is_expected)
{
  CliFile *file = g_new0 (CliFile, 1);

  file->path = g_strdup (path);
  file->is_expected = is_expected;
  g_ptr_array_add (entry->files, file);
  return file;
}

/* @output is NULL for a file that is not converted. */
static CliEntry *
add_entry (Walk *walk, const char *output)
{
  CliEntry *entry = g_new0 (CliEntry, 1);

  entry->files = g_ptr_array_new_with_free_func (file_free);
  entry->output = g_strdup (output);
  entry->claims = g_hash_table_ref (walk->claims);
  entry->originals = g_hash_table_ref (walk->originals);
  entry->trusted_size = walk->trusted_size;
  g_ptr_array_add (walk->entries, entry);
  return entry;
}

/* Adds an entry for a file that is not converted. */
static CliEntry *
refuse (Walk *walk, const char *path, const char *reason)
{
  CliEntry *entry = add_entry (walk, NULL);

  add_file (entry, path, FALSE)->refusal = reason;
  return entry;
}

static void
protect (Walk *walk, const char *path)
{
  char *real = realpath (path, NULL);

  if (real != NULL)
    g_hash_table_add (walk->originals, real);
}

/* The files of a take share this. --copy leaves each file on its own, under its name. */
static char *
dup_stem (const Walk *walk, const char *path)
{
  return walk->settings->copy ? cli_path_dup_stem (path) : cli_verbatim_dup_stem (path);
}

/* @relative is the end of @path. */
static char *
dup_output (const Walk *walk, const char *path, const char *relative)
{
  g_autofree char *stem = dup_stem (walk, path);
  g_autofree char *name = g_strconcat (
      stem + MIN (strlen (path) - strlen (relative), strlen (stem)), walk->format->extension, NULL);

  return g_build_filename (walk->settings->out_dir, name, NULL);
}

static gboolean
has_path (gconstpointer file, gconstpointer path)
{
  return g_str_equal (((const CliFile *) file)->path, path);
}

/* A ".txt" file is seldom a table. */
static gboolean
is_named_as_animation (const char *path)
{
  const PlugFormat *format = plug_format_for_path (path);

  return format != NULL && !format->is_audio &&
      g_ascii_strcasecmp (strrchr (path, '.'), ".txt") != 0;
}

static void
add_to_take (Walk *walk, const char *path, const char *output, gboolean is_named)
{
  g_autofree char *stem = dup_stem (walk, path);
  char *key = g_strdup_printf ("%zu %s%s", strlen (stem), stem, output);
  CliEntry *entry = g_hash_table_lookup (walk->takes, key);

  if (entry == NULL)
    entry = add_entry (walk, output);
  g_hash_table_insert (walk->takes, key, entry);
  if (!g_ptr_array_find_with_equal_func (entry->files, path, has_path, NULL))
    add_file (entry, path, is_named || is_named_as_animation (path))->is_named = is_named;
  protect (walk, path);
}

static gboolean
is_foreign (const PlugFormat *format, const char *path)
{
  g_autofree char *text = NULL;
  struct stat status;

  return format != NULL && format->is_foreign != NULL && stat (path, &status) == 0 &&
      S_ISREG (status.st_mode) && status.st_size <= MAX_SIDE_FILE_SIZE &&
      g_file_get_contents (path, &text, NULL, NULL) && format->is_foreign (text);
}

/* An exact archive keeps the text of a link, though the file that it led to has gained ".plm". */
static gboolean
is_link_to_stored (const char *path)
{
  g_autofree char *text =
      g_file_test (path, G_FILE_TEST_EXISTS) ? NULL : g_file_read_link (path, NULL);

  if (text == NULL)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *target = g_build_filename (g_path_is_absolute (text) ? "" : folder, text, NULL);
  g_autofree char *stored = g_strconcat (target, ".plm", NULL);

  return cli_path_is_exact (stored);
}

static void
add_found_file (Walk *walk, const char *path, const char *relative)
{
  const CliFormat *format = cli_format_for_path (path);
  g_autofree char *output = dup_output (walk, path, relative);

  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    refuse (walk, path, "it is a pipe, socket or device");
  } else if (is_link_to_stored (path)) {
    refuse (walk, path, "it is a link to a file that is now stored as a .plm");
  } else if (cli_settings_find_reader_of (walk->settings, path) != NULL) {
    refuse (walk, path, "an option names it, as the character or the bone map");
  } else if (walk->settings->copy && format != walk->format) {
    refuse (walk, path, "--copy takes only .plm files");
  } else if (cli_is_same_file (path, output)) {
    /* Converting a folder into itself finds the results of the run before. */
    refuse (walk, path, "it would be its own output");
  } else if (format != NULL && is_foreign (format->registered, path)) {
    refuse (walk, path, NULL)->foreign_to = format->registered->title;
    protect (walk, path);
  } else {
    add_to_take (walk, path, output, FALSE);
  }
}

static void
add_folder (Walk *walk, const char *path, const char *relative)
{
  g_autofree char *real_out_dir = realpath (walk->settings->out_dir, NULL);
  g_autofree char *real = realpath (path, NULL);
  g_autoptr (GDir) folder = real != NULL ? g_dir_open (path, 0, NULL) : NULL;
  const char *name = NULL;

  if (folder == NULL) {
    char *fault = g_strdup (g_strerror (errno));
    CliEntry *entry = add_entry (walk, NULL);

    add_file (entry, path, TRUE);
    entry->fault = fault;
    return;
  }
  if (*relative != '\0' && g_strcmp0 (real, real_out_dir) == 0)
    return;
  if (g_hash_table_contains (walk->ancestors, real)) {
    refuse (walk, path, "it is a link to a folder that holds it");
    return;
  }

  g_hash_table_add (walk->ancestors, real);
  while ((name = g_dir_read_name (folder)) != NULL) {
    g_autofree char *child = g_build_filename (path, name, NULL);
    g_autofree char *child_relative = g_build_filename (relative, name, NULL);

    /* Hidden files are other programs' own, such as the "._NAME" that macOS leaves. */
    if (name[0] == '.')
      refuse (walk, child, "it is hidden");
    else if (g_file_test (child, G_FILE_TEST_IS_DIR))
      add_folder (walk, child, child_relative);
    else
      add_found_file (walk, child, child_relative);
  }
  g_hash_table_remove (walk->ancestors, real);
}

/* The real paths of the files that hold the data of others, as a .gltf's buffers do. */
static GHashTable *
list_side_files (const GPtrArray *entries)
{
  GHashTable *all = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  PLUG_FOR_POINTERS (const CliEntry, entry, entries) {
    PLUG_FOR_POINTERS (const CliFile, file, entry->files) {
      const PlugFormat *format = file->is_expected ? plug_format_for_path (file->path) : NULL;
      g_auto (GStrv) paths = plug_format_list_side_files (format, file->path);

      for (char **path = paths; *path != NULL; path++)
        g_hash_table_add (all, g_strdup (*path));
    }
  }
  return all;
}

/* They are read with the file that names them, and so are neither takes nor left out. */
static void
drop_side_files (GPtrArray *entries)
{
  g_autoptr (GHashTable) side_files = list_side_files (entries);

  for (guint i = entries->len; i-- > 0 && g_hash_table_size (side_files) > 0;) {
    GPtrArray *files = ((CliEntry *) entries->pdata[i])->files;

    for (guint j = files->len; j-- > 0;) {
      const CliFile *file = g_ptr_array_index (files, j);
      g_autofree char *real = file->is_expected ? NULL : realpath (file->path, NULL);

      if (real != NULL && g_hash_table_contains (side_files, real))
        g_ptr_array_remove_index (files, j);
    }
    if (files->len == 0)
      g_ptr_array_remove_index_fast (entries, i);
  }
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  const CliFile *first = *(CliFile *const *) a;
  const CliFile *second = *(CliFile *const *) b;
  int order = second->is_expected - first->is_expected;

  return order != 0 ? order : strcmp (first->path, second->path);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const CliEntry *first = *(CliEntry *const *) a;
  const CliEntry *second = *(CliEntry *const *) b;
  int order = cli_entry_get_first (second)->is_expected - cli_entry_get_first (first)->is_expected;

  /* Results that other shards write into the folder meanwhile must not move any take. */
  if (order == 0)
    order = (first->output == NULL) - (second->output == NULL);
  if (order == 0)
    order = g_strcmp0 (first->output, second->output);
  return order != 0 ? order : compare_files (first->files->pdata, second->files->pdata);
}

/* The entries are sorted. A clash with a file that is not expected does not stop an expected one.
 */
static void
mark_clashes (const Walk *walk)
{
  PLUG_FOR_POINTERS (CliEntry, entry, walk->entries) {
    if (entry->output == NULL)
      continue;

    CliEntry *earlier = g_hash_table_lookup (walk->claims, entry->output);

    entry->fault = dup_conflict (entry, entry->output, earlier);
    if (earlier == NULL)
      g_hash_table_insert (walk->claims, entry->output, entry);
    else if (earlier->fault == NULL && cli_entry_get_first (entry)->is_expected)
      earlier->fault = dup_conflict (earlier, earlier->output, entry);
  }
}

/* How much of an output's path may have links: only --out-dir itself, since those under it can lead
 * anywhere. In a folder that is converted in place they lead to inputs, so all of it may. */
static gsize
measure_trusted (const CliSettings *settings)
{
  g_autofree char *example = g_build_filename (settings->out_dir, "x", NULL);

  for (char **input = settings->inputs; *input != NULL; input++) {
    if (cli_is_same_folder (*input, settings->out_dir))
      return G_MAXSIZE;
  }
  return strlen (example) - 1;
}

GPtrArray *
cli_list_archive (const CliSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (entry_free);
  g_autoptr (GHashTable) takes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) originals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) claims = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) ancestors = g_hash_table_new (g_str_hash, g_str_equal);
  const CliFormat *format = cli_settings_target (settings)->format;
  Walk walk = { settings, format, entries, takes, claims, originals, ancestors,
    measure_trusted (settings) };

  if (settings->retargeting.character_path != NULL)
    protect (&walk, settings->retargeting.character_path);
  if (settings->retargeting.bone_map_path != NULL)
    protect (&walk, settings->retargeting.bone_map_path);
  for (char **input = settings->inputs; *input != NULL; input++) {
    g_autofree char *name = g_path_get_basename (*input);
    g_autofree char *output = dup_output (&walk, *input, name);

    if (g_file_test (*input, G_FILE_TEST_IS_DIR))
      add_folder (&walk, *input, "");
    else
      add_to_take (&walk, *input, output, TRUE);
  }
  if (!settings->copy)
    drop_side_files (entries);
  if (entries->len == 0) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s: it holds no file to convert",
        settings->inputs[0]);
    return NULL;
  }
  PLUG_FOR_POINTERS (CliEntry, entry, entries)
    g_ptr_array_sort (entry->files, compare_files);
  g_ptr_array_sort (entries, compare_entries);
  mark_clashes (&walk);
  return g_steal_pointer (&entries);
}
