#include "common/mirror.h"

#include "base/containers.h"
#include "base/error.h"
#include "common/disk.h"
#include "common/report.h"
#include "common/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define BLOCK_SIZE (256 << 10)
#define NSEC_PER_USEC 1000
#define PARTIAL_PREFIX ".plug-"

static gboolean
fail (const char *path, const char *action, GError **error)
{
  int number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number), "%s: cannot %s: %s", path,
      action, g_strerror (number));
  return FALSE;
}

CliMirrored
cli_mirror_fail_as_different (const char *path, GError **error)
{
  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_EXIST,
      "%s exists, and is not what this source gives; --force replaces it", path);
  return CLI_MIRROR_FAILED;
}

/* Only a folder that will be finished may be unlocked. */
static gboolean
may_unlock (const CliTreeEntry *entry)
{
  return entry->parent != NULL && entry->parent->is_mirrored;
}

static gboolean
should_retry (const CliTreeEntry *entry, const char *path, guint *n_tries)
{
  return may_unlock (entry) && cli_unlock_folder_of (path, n_tries);
}

static gboolean
remove_name (const CliTreeEntry *entry, const char *path)
{
  for (guint n_tries = 0; unlink (path) != 0 && errno != ENOENT;) {
    if (!should_retry (entry, path, &n_tries))
      return FALSE;
  }
  return TRUE;
}

gboolean
cli_mirror_remove (const CliTreeEntry *entry, const char *path, GError **error)
{
  return remove_name (entry, path) || fail (path, "replace it", error);
}

/* Owners are not kept, and a program must not come to run with another user's rights. */
static mode_t
choose_mode (const struct stat *wanted, const struct stat *now)
{
  mode_t mode = wanted->st_mode & ALLPERMS;

  if (!S_ISDIR (now->st_mode) && (now->st_uid != wanted->st_uid || now->st_gid != wanted->st_gid))
    mode &= ~(mode_t) (S_ISUID | S_ISGID);
  return mode;
}

/* FAT and some network shares refuse this for every file, so it is only a warning, given once. */
static void
set_status (const char *path, const struct stat *wanted)
{
  static atomic_bool has_warned;
  const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, wanted->st_mtim };
  struct stat now;
  int number = 0;

  if (lstat (path, &now) != 0)
    return;
  if ((now.st_mtim.tv_sec != times[1].tv_sec || now.st_mtim.tv_nsec != times[1].tv_nsec) &&
      utimensat (AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) != 0)
    number = errno;
  if (!S_ISLNK (now.st_mode) && (now.st_mode & ALLPERMS) != choose_mode (wanted, &now) &&
      chmod (path, choose_mode (wanted, &now)) != 0)
    number = errno;
  if (number != 0 && !atomic_exchange (&has_warned, TRUE))
    cli_warn ("%s: cannot set its time or mode: %s; the same may go for other files", path,
        g_strerror (number));
}

/* Its owner can write there until it is finished. */
static mode_t
get_working_mode (const struct stat *folder)
{
  return (folder->st_mode & ACCESSPERMS) | S_IRWXU;
}

/* Whether the folder at @path can have been made for @root, by an earlier run or another shard. */
static gboolean
is_counterpart (const CliTreeEntry *root, const char *path, GHashTable *names)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name = NULL;
  struct stat status;

  if (folder == NULL || stat (path, &status) != 0 ||
      get_working_mode (&status) != get_working_mode (&root->status))
    return FALSE;
  while ((name = g_dir_read_name (folder)) != NULL) {
    if (!g_hash_table_contains (names, name) && !g_str_has_prefix (name, PARTIAL_PREFIX))
      return FALSE;
  }
  return TRUE;
}

/* Other shards know it by its mode, so it has that from the start, whatever the umask. */
static gboolean
make_new_root (const CliTreeEntry *root, const char *path)
{
  g_autofree char *bare = g_strdup (path);

  for (gsize size = strlen (bare); size > 1 && bare[size - 1] == '/'; size--)
    bare[size - 1] = '\0';

  g_autofree char *parent = g_path_get_dirname (bare);

  if (!cli_make_folders (parent))
    return FALSE;

  mode_t mask = umask (0);
  gboolean is_made = mkdir (bare, get_working_mode (&root->status)) == 0;

  umask (mask);
  return is_made && cli_sync_name (bare);
}

gboolean
cli_mirror_make_root (CliTreeEntry *root, const char *path, GHashTable *names, GError **error)
{
  if (root != NULL && root->kind == CLI_TREE_FOLDER)
    root->is_mirrored = make_new_root (root, path) || is_counterpart (root, path, names);
  return cli_make_folders (path) || fail (path, "make the folder", error);
}

/* An earlier run may have given it a mode that bars even its owner from looking inside. */
static gboolean
open_up (const char *path, const struct stat *folder)
{
  return access (path, R_OK | X_OK) == 0 ||
      chmod (path, (folder->st_mode & ALLPERMS) | S_IRWXU) == 0;
}

static gboolean
make_folder (const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  struct stat status;

  if (lstat (path, &status) == 0 && !S_ISDIR (status.st_mode)) {
    if (!may_replace)
      return cli_mirror_fail_as_different (path, error);
    /* EISDIR means that another shard was quicker. */
    if (!remove_name (entry, path) && errno != EISDIR)
      return fail (path, "replace it", error);
  }
  for (guint n_tries = 0; mkdir (path, get_working_mode (&entry->status)) != 0;) {
    if (errno == EEXIST && lstat (path, &status) == 0 && S_ISDIR (status.st_mode))
      return open_up (path, &status) || fail (path, "open the folder", error);
    if (!should_retry (entry, path, &n_tries))
      return fail (path, "make the folder", error);
  }
  return cli_sync_name (path) || fail (path, "make the folder", error);
}

gboolean
cli_mirror_make_folder (CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  entry->is_mirrored = make_folder (entry, path, may_replace, error);
  return entry->is_mirrored;
}

/* Backwards, since a folder's mode may bar the way to those that it holds. */
void
cli_mirror_finish_folders (const GPtrArray *trees, const char *out_dir)
{
  for (guint i = trees->len; i-- > 0;) {
    const GPtrArray *tree = g_ptr_array_index (trees, i);

    for (guint j = tree->len; j-- > 0;) {
      const CliTreeEntry *entry = g_ptr_array_index (tree, j);
      /* The dot leads through an output folder that is a link. */
      g_autofree char *path =
          g_build_filename (out_dir, entry->parent != NULL ? entry->relative : ".", NULL);

      if (entry->is_mirrored)
        set_status (path, &entry->status);
    }
  }
}

/* The same name every time, so that running a killed command again clears up after it; but never
 * one that a file beside @entry has, as in a tree that holds the leftovers of such a command. */
static char *
dup_partial_path (const CliTreeEntry *entry, const char *path)
{
  g_autofree char *source_folder = g_path_get_dirname (entry->path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  struct stat status;

  for (;;) {
    g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

    g_free (name);
    name = g_strdup_printf (PARTIAL_PREFIX "%.16s.part", digest);

    g_autofree char *beside = g_build_filename (source_folder, name, NULL);
    g_autofree char *stored = g_strconcat (beside, ".plm", NULL);

    if (cli_is_same_folder (source_folder, folder) ||
        (lstat (beside, &status) != 0 && lstat (stored, &status) != 0))
      return g_build_filename (folder, name, NULL);
  }
}

CliOutfile *
cli_mirror_open (const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  g_autofree char *partial = dup_partial_path (entry, path);

  return cli_outfile_open_in_tree (path, partial, may_replace, may_unlock (entry), error);
}

gboolean
cli_mirror_give_name (CliOutfile *file, const struct stat *status, GError **error)
{
  if (!cli_outfile_give_name (file, error))
    return FALSE;
  /* Not sooner, since a read-only partial file could not be used again. */
  set_status (file->path, status);
  return TRUE;
}

void
cli_mirror_keep (const CliTreeEntry *entry, const char *path, const struct stat *status)
{
  g_autofree char *partial = dup_partial_path (entry, path);

  if (g_file_test (partial, G_FILE_TEST_EXISTS) && !cli_file_is_locked (partial))
    remove_name (entry, partial);
  set_status (path, status);
}

void
cli_mirror_sweep (const CliTreeEntry *folder, const char *path, GHashTable *kept)
{
  g_autoptr (GDir) listing = g_dir_open (path, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    if (!g_pattern_match_simple (PARTIAL_PREFIX "????????????????.part", name))
      continue;

    g_autofree char *relative = g_build_filename (folder->relative, name, NULL);
    g_autofree char *partial = g_build_filename (path, name, NULL);

    if (!g_hash_table_contains (kept, relative) && !cli_file_is_locked (partial))
      remove_name (&(CliTreeEntry){ .parent = folder }, partial);
  }
}

static CliMirrored
copy_link (const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  g_autofree char *text = g_file_read_link (entry->path, error);
  g_autofree char *earlier = g_file_read_link (path, NULL);
  gboolean is_same = g_strcmp0 (text, earlier) == 0;

  if (text == NULL)
    return CLI_MIRROR_FAILED;
  if (!is_same && may_replace && !remove_name (entry, path))
    return fail (path, "replace it", error);
  for (guint n_tries = 0; !is_same && symlink (text, path) != 0;) {
    if (errno == EEXIST)
      return cli_mirror_fail_as_different (path, error);
    if (!should_retry (entry, path, &n_tries))
      return fail (path, "make the link", error);
  }
  set_status (path, &entry->status);
  if (is_same)
    return CLI_MIRROR_UP_TO_DATE;
  return cli_sync_name (path) ? CLI_MIRROR_MADE : fail (path, "make the link", error);
}

static gboolean
is_zeros (const guint8 *data, gsize size)
{
  return data[0] == 0 && memcmp (data, data + 1, size - 1) == 0;
}

static gboolean
copy_bytes (const CliTreeEntry *entry, CliOutfile *file, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };
  g_autofree guint8 *block = g_malloc (BLOCK_SIZE);
  gboolean is_sparse = entry->status.st_blocks * S_BLKSIZE < entry->status.st_size;
  guint64 size = 0;

  if (!cli_input_init (&input, entry->path, NULL, error))
    return FALSE;
  for (guint64 offset = 0; offset < input.size; offset += size) {
    size = MIN (input.size - offset, BLOCK_SIZE);
    if (!plug_plm_input_read_all (&input, offset, block, size, error))
      return FALSE;

    g_autoptr (GBytes) bytes = g_bytes_new_static (block, size);

    if (is_sparse && is_zeros (block, size) ? !cli_outfile_skip (file, size, error)
                                            : !cli_outfile_write (file, bytes, error))
      return FALSE;
  }
  return cli_outfile_sync (file, &size, error);
}

static gboolean
copy_file (const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  g_autoptr (CliOutfile) file = cli_mirror_open (entry, path, may_replace, error);
  gboolean is_same = FALSE;

  if (file == NULL || !copy_bytes (entry, file, error))
    return FALSE;
  cli_outfile_drop_cache (file);
  if (!cli_compare_files (entry->path, file->partial, &is_same, error) ||
      !cli_tree_entry_check_unchanged (entry, error))
    return FALSE;
  if (!is_same)
    return plug_fail (error, PLUG_ERROR_INVALID, "its copy differs when it is read back");
  return cli_mirror_give_name (file, &entry->status, error);
}

CliMirrored
cli_mirror_copy (const CliTreeEntry *entry, const char *path, gboolean may_replace, GError **error)
{
  gboolean is_same = FALSE;
  struct stat status;

  if (!cli_tree_entry_check (entry, error))
    return CLI_MIRROR_FAILED;
  if (entry->kind == CLI_TREE_LINK)
    return copy_link (entry, path, may_replace, error);
  if (may_replace || lstat (path, &status) != 0 || S_ISDIR (status.st_mode))
    return copy_file (entry, path, may_replace, error) ? CLI_MIRROR_MADE : CLI_MIRROR_FAILED;
  if (S_ISREG (status.st_mode) && !cli_compare_files (entry->path, path, &is_same, error))
    return CLI_MIRROR_FAILED;
  if (!is_same)
    return cli_mirror_fail_as_different (path, error);
  cli_mirror_keep (entry, path, &entry->status);
  return CLI_MIRROR_UP_TO_DATE;
}

struct stat
cli_mirror_get_stored_status (const CliTreeEntry *entry, const PlugOriginal *original)
{
  struct stat status = entry->status;
  gint64 seconds = original->modified / G_USEC_PER_SEC;
  gint64 fraction = original->modified % G_USEC_PER_SEC;

  if (!original->has_status)
    return status;
  if (fraction < 0) {
    seconds--;
    fraction += G_USEC_PER_SEC;
  }
  if (status.st_mtim.tv_sec != seconds || status.st_mtim.tv_nsec / NSEC_PER_USEC != fraction)
    status.st_mtim = (struct timespec){ seconds, fraction * NSEC_PER_USEC };
  status.st_mode = S_IFREG | (original->mode & ACCESSPERMS);
  return status;
}
