#include "common/tree.h"

#include "base/containers.h"
#include "base/error.h"
#include "common/signals.h"

#include <dirent.h>
#include <errno.h>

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
  return (entry->parent == NULL ? stat : lstat) (entry->path, status) == 0 ? 0 : errno;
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

/* @name is the whole path if there is no @parent. */
static void
add (GPtrArray *entries, const CliTreeEntry *parent, const char *name, const char *skipped)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  CliTreeEntry *entry = g_new0 (CliTreeEntry, 1);

  entry->parent = parent;
  entry->path = parent != NULL ? g_build_filename (parent->path, name, NULL) : g_strdup (name);
  entry->fault = examine (entry, &entry->status);

  gboolean is_folder = entry->fault == 0 && S_ISDIR (entry->status.st_mode);

  if (is_folder && parent != NULL && skipped != NULL && cli_is_same_folder (entry->path, skipped)) {
    entry_free (entry);
    return;
  }
  if (parent != NULL)
    entry->relative = g_build_filename (parent->relative, name, NULL);
  else
    entry->relative = is_folder ? g_strdup ("") : g_path_get_basename (name);
  if (is_folder)
    entry->fault = list_names (entry->path, names);
  entry->kind = entry->fault != 0 ? CLI_TREE_UNREADABLE : kind_of (entry->status.st_mode);
  g_ptr_array_add (entries, entry);
  for (guint i = 0; i < names->len && entry->fault == 0 && cli_check_not_interrupted (NULL); i++)
    add (entries, entry, g_ptr_array_index (names, i), skipped);
}

GPtrArray *
cli_tree_list (const char *root, const char *skipped)
{
  GPtrArray *entries = g_ptr_array_new_with_free_func (entry_free);

  add (entries, NULL, root, skipped);
  return entries;
}

gboolean
cli_tree_entry_check (const CliTreeEntry *entry, GError **error)
{
  if (entry->kind == CLI_TREE_SPECIAL)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "this is a pipe, socket or device, not a file");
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
      plug_fail (error, PLUG_ERROR_INVALID, "the file changed while the command was running");
}

gboolean
cli_is_same_folder (const char *a, const char *b)
{
  struct stat first;
  struct stat second;

  return stat (a, &first) == 0 && stat (b, &second) == 0 && S_ISDIR (first.st_mode) &&
      first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
