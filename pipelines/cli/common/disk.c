#include "common/disk.h"

#include "common/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_INTERVAL_MS 100
#define MAX_UNLOCK_TRIES 100

/* SMB enforces locks: no other descriptor may read or write a locked byte. So the lock is on one
 * byte far past the end of any file. */
#define WRITER_LOCK \
  { \
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = G_MAXINT64 / 2, .l_len = 1 \
  }

gboolean
cli_write_all (int fd, gconstpointer data, gsize size, const atomic_bool *is_cancelled)
{
  struct stat status;

  if (fstat (fd, &status) != 0)
    return FALSE;

  /* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
  gboolean can_block = !S_ISREG (status.st_mode);
  gsize limit = can_block ? PIPE_BUF : size;

  for (gsize done = 0; done < size;) {
    struct pollfd wanted = { .fd = fd, .events = POLLOUT };

    if (can_block && poll (&wanted, 1, POLL_INTERVAL_MS) <= 0) {
      if (is_cancelled != NULL ? !*is_cancelled : cli_check_not_interrupted (NULL))
        continue;
      errno = ECANCELED;
      return FALSE;
    }

    gssize written = write (fd, (const guint8 *) data + done, MIN (size - done, limit));

    if (written < 0 && errno != EAGAIN && errno != EINTR)
      return FALSE;
    done += MAX (written, 0);
  }
  return TRUE;
}

gboolean
cli_lock_file (int fd)
{
  struct flock lock = WRITER_LOCK;

  return fcntl (fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

gboolean
cli_file_is_locked (const char *path)
{
  struct flock lock = WRITER_LOCK;
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

  if (fd < 0)
    return FALSE;

  gboolean is_locked = fcntl (fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

  close (fd);
  return is_locked;
}

gboolean
cli_sync_file (int fd)
{
  return fsync (fd) == 0 || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS;
}

gboolean
cli_sync_name (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  /* A write-only folder cannot be opened, and so cannot be synced. */
  if (fd < 0)
    return errno == EACCES;

  gboolean is_synced = cli_sync_file (fd);
  int number = errno;

  close (fd);
  errno = number;
  return is_synced;
}

gboolean
cli_make_folders (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;
  if (!g_str_equal (parent, path) && !cli_make_folders (parent))
    return FALSE;
  /* Another thread or shard may have made it meanwhile. */
  return g_mkdir_with_parents (path, 0777) == 0 && cli_sync_name (path);
}

gboolean
cli_unlock_folder_of (const char *path, guint *n_tries)
{
  if (errno != EACCES || ++*n_tries > MAX_UNLOCK_TRIES)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (path);
  struct stat status;
  gboolean is_unlocked =
      stat (folder, &status) == 0 && chmod (folder, (status.st_mode & ALLPERMS) | S_IRWXU) == 0;

  errno = EACCES;
  return is_unlocked;
}

gboolean
cli_rename (const char *from, const char *to, gboolean may_replace)
{
  struct stat status;

  if (may_replace)
    return rename (from, to) == 0;
  if (renameat2 (AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return TRUE;

  /* NFS and some other file systems cannot test and rename in one step. */
  if (lstat (to, &status) != 0)
    return rename (from, to) == 0;
  errno = EEXIST;
  return FALSE;
}

char *
cli_path_dup_stem (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  const char *dot = strrchr (name, '.');

  return dot != NULL && dot != name ? g_strndup (path, dot - path) : g_strdup (path);
}
