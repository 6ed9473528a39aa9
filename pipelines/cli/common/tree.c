#include "common/tree.h"

#include "base/containers.h"
#include "base/error.h"
#include "common/signals.h"

#include <dirent.h>
#include <errno.h>

typedef struct {
  GPtrArray *entries;
  const char *skipped;  /* or NULL */
  GHashTable *followed; /* or NULL */
} Walk;

static void
entry_free (gpointer data)
{
  CliTreeEntry *entry = data;

  g_free (entry->path);
  g_free (entry->relative);
  g_free (entry);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Returns an errno, or 0. GDir would take a failure part of the way for the end of the list. */
static int
list_names (const char *path, GPtrArray *names)
{
  DIR *folder = opendir (path);
  const struct dirent *found = NULL;

  if (folder == NULL)
    return errno;
  for (errno = 0; (found = readdir (folder)) != NULL; errno = 0) {
    if (!g_str_equal (found->d_name, ".") && !g_str_equal (found->d_name, ".."))
      g_ptr_array_add (names, g_strdup (found->d_name));
  }

  int number = errno;

  closedir (folder);
  g_ptr_array_sort (names, compare_names);
  return number;
}

static int
examine (const CliTreeEntry *entry, struct stat *status)
{
  gboolean follows = entry->parent == NULL || entry->is_followed;

  return (follows ? stat : lstat) (entry->path, status) == 0 ? 0 : errno;
}

static CliTreeKind
kind_of (mode_t mode)
{
  if (S_ISREG (mode))
    return CLI_TREE_FILE;
  if (S_ISDIR (mode))
    return CLI_TREE_FOLDER;
  return S_ISLNK (mode) ? CLI_TREE_LINK : CLI_TREE_SPECIAL;
}

static gboolean
should_follow (const Walk *walk, const CliTreeEntry *entry)
{
  return walk->followed != NULL && g_hash_table_contains (walk->followed, entry->relative) &&
      g_file_test (entry->path, G_FILE_TEST_IS_SYMLINK) &&
      g_file_test (entry->path, G_FILE_TEST_IS_DIR);
}

/* @name is the whole path if there is no @parent. */
static void
add (const Walk *walk, const CliTreeEntry *parent, const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  CliTreeEntry *entry = g_new0 (CliTreeEntry, 1);

  entry->parent = parent;
  entry->path = parent != NULL ? g_build_filename (parent->path, name, NULL) : g_strdup (name);
  if (parent != NULL) {
    entry->relative = g_build_filename (parent->relative, name, NULL);
    entry->is_followed = should_follow (walk, entry);
  }
  entry->fault = examine (entry, &entry->status);

  gboolean is_folder = entry->fault == 0 && S_ISDIR (entry->status.st_mode);

  if (is_folder && parent != NULL && walk->skipped != NULL &&
      cli_is_same_folder (entry->path, walk->skipped)) {
    entry_free (entry);
    return;
  }
  if (parent == NULL)
    entry->relative = is_folder ? g_strdup ("") : g_path_get_basename (name);
  if (is_folder)
    entry->fault = list_names (entry->path, names);
  entry->kind = entry->fault != 0 ? CLI_TREE_UNREADABLE : kind_of (entry->status.st_mode);
  g_ptr_array_add (walk->entries, entry);
  for (guint i = 0; i < names->len && entry->fault == 0 && cli_check_not_interrupted (NULL); i++)
    add (walk, entry, g_ptr_array_index (names, i));
}

static GPtrArray *
list (const char *root, Walk walk)
{
  walk.entries = g_ptr_array_new_with_free_func (entry_free);
  add (&walk, NULL, root);
  return walk.entries;
}

GPtrArray *
cli_tree_list (const char *root, const char *skipped)
{
  return list (root, (Walk){ .skipped = skipped });
}

GPtrArray *
cli_tree_list_following (const char *root, GHashTable *followed)
{
  return list (root, (Walk){ .followed = followed });
}

gboolean
cli_tree_entry_is_same (const CliTreeEntry *a, const CliTreeEntry *b)
{
  /* One that could not be examined has a status of zeros. */
  return a == b ||
      (a->status.st_mode != 0 && a->status.st_dev == b->status.st_dev &&
          a->status.st_ino == b->status.st_ino);
}

static guint
hash_inode (gconstpointer entry)
{
  return (guint) ((const CliTreeEntry *) entry)->status.st_ino;
}

static gboolean
is_same_inode (gconstpointer a, gconstpointer b)
{
  return cli_tree_entry_is_same (a, b);
}

GHashTable *
cli_tree_table_new (void)
{
  return g_hash_table_new (hash_inode, is_same_inode);
}

gboolean
cli_tree_entry_check (const CliTreeEntry *entry, GError **error)
{
  if (entry->kind == CLI_TREE_SPECIAL)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "this is a pipe, socket or device, not a file");
  if (entry->fault == ENOENT && g_file_test (entry->path, G_FILE_TEST_IS_SYMLINK))
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "this is a link to a file that is not there");
  if (entry->kind == CLI_TREE_UNREADABLE)
    g_set_error_literal (
        error, G_FILE_ERROR, g_file_error_from_errno (entry->fault), g_strerror (entry->fault));
  return entry->kind != CLI_TREE_UNREADABLE;
}

gboolean
cli_tree_entry_check_unchanged (const CliTreeEntry *entry, GError **error)
{
  const struct stat *then = &entry->status;
  struct stat now;

  return (examine (entry, &now) == 0 && now.st_size == then->st_size &&
             now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
             now.st_mtim.tv_nsec == then->st_mtim.tv_nsec) ||
      plug_fail (error, PLUG_ERROR_INVALID, "the %s changed while the command was running",
          S_ISDIR (then->st_mode) ? "folder" : "file");
}

gboolean
cli_is_same_folder (const char *a, const char *b)
{
  struct stat first;
  struct stat second;

  return stat (a, &first) == 0 && stat (b, &second) == 0 && S_ISDIR (first.st_mode) &&
      first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
