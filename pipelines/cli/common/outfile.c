#include "common/outfile.h"

#include "base/containers.h"
#include "common/disk.h"
#include "common/file-sink.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Leaves room, within the usual limit of 255 bytes, for the marks of a partial file. */
#define MAX_BASENAME_SIZE 240
#define PIPE_RETRY_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

static gboolean
fail (const char *path, int number, GError **error)
{
  GFileError code = g_file_error_from_errno (number);

  if (number == EEXIST)
    g_set_error (error, G_FILE_ERROR, code, "%s exists already; --force replaces it", path);
  else if (number == EWOULDBLOCK)
    g_set_error (error, G_FILE_ERROR, code, "%s: another conversion is writing it", path);
  else if (number == ETXTBSY)
    g_set_error (error, G_FILE_ERROR, code, "%s: another program is writing it", path);
  else if (cli_check_not_interrupted (error))
    g_set_error (error, G_FILE_ERROR, code, "%s: cannot write: %s", path, g_strerror (number));
  return FALSE;
}

/* Follows links, as far as @path exists. */
static char *
dup_real_path (const char *path)
{
  char *real = realpath (path, NULL);

  if (real != NULL)
    return real;

  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real_folder = realpath (folder, NULL);

  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

gboolean
cli_is_same_file (const char *a, const char *b)
{
  struct stat first;
  struct stat second;

  if (stat (a, &first) == 0 && stat (b, &second) == 0)
    return S_ISREG (first.st_mode) && first.st_dev == second.st_dev &&
        first.st_ino == second.st_ino;

  g_autofree char *real_a = dup_real_path (a);
  g_autofree char *real_b = dup_real_path (b);

  return g_str_equal (real_a, real_b);
}

/* The same name every time, so that running a killed conversion again clears up after it. */
static char *
dup_partial_path (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *name = g_path_get_basename (target);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  return g_strconcat (
      folder, "/.", strlen (name) > MAX_BASENAME_SIZE ? digest : name, ".part", NULL);
}

static gboolean
lock_named (int fd, const char *path)
{
  struct stat opened;
  struct stat named;

  if (!cli_lock_file (fd))
    return FALSE;
  /* Whoever held the lock may have renamed the file before letting go. */
  return fstat (fd, &opened) == 0 && lstat (path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* A recorder would go on writing to a file that no longer has a name. */
static gboolean
check_not_recording (const CliOutfile *file, GError **error)
{
  if (file->is_in_tree && g_file_test (file->target, G_FILE_TEST_IS_SYMLINK))
    return TRUE;
  return !cli_file_is_locked (file->target) || fail (file->path, ETXTBSY, error);
}

static gboolean
open_in_place (CliOutfile *file, GError **error)
{
  g_autofree char *partial = dup_partial_path (file->target);

  if (cli_file_is_locked (partial))
    return fail (file->path, EWOULDBLOCK, error);
  file->fd = open (file->target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  gboolean is_new = file->fd >= 0;

  if (!is_new && errno == EEXIST && file->may_replace)
    file->fd = open (file->target, O_WRONLY | O_CLOEXEC);
  if (file->fd < 0)
    return fail (file->path, errno, error);
  if (!lock_named (file->fd, file->target))
    return fail (file->path, ETXTBSY, error);
  file->is_unwanted = is_new;
  return TRUE;
}

static gboolean
should_retry (const CliOutfile *file, guint *n_tries)
{
  return file->may_unlock && cli_unlock_folder_of (file->target, n_tries);
}

static gboolean
open_partial_at (CliOutfile *file, const char *partial, mode_t mode, GError **error)
{
  guint n_tries = 0;

  if (!check_not_recording (file, error))
    return FALSE;
  while ((file->fd = open (partial, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode)) < 0) {
    if (!should_retry (file, &n_tries))
      return fail (file->path, errno, error);
  }
  if (!lock_named (file->fd, partial))
    return fail (file->path, EWOULDBLOCK, error);
  file->partial = g_strdup (partial);
  cli_remove_on_abort (file->partial);
  return ftruncate (file->fd, 0) == 0 || fail (file->path, errno, error);
}

static gboolean
open_partial (CliOutfile *file, GError **error)
{
  g_autofree char *partial = dup_partial_path (file->target);

  return open_partial_at (file, partial, 0666, error);
}

/* A blocking open of a named pipe would wait for its reader with no regard for signals. */
static gboolean
open_direct (CliOutfile *file, gboolean is_pipe, GError **error)
{
  file->is_direct = TRUE;
  while ((file->fd = open (file->path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0) {
    if (!is_pipe || errno != ENXIO || !cli_check_not_interrupted (NULL))
      return fail (file->path, errno, error);
    g_usleep (PIPE_RETRY_INTERVAL);
  }
  return TRUE;
}

static gboolean
open_file (CliOutfile *file, CliOutfileMode mode, GError **error)
{
  gboolean (*open_regular) (CliOutfile *, GError **) =
      mode == CLI_OUTFILE_IN_PLACE ? open_in_place : open_partial;
  struct stat status;

  if (g_str_equal (file->path, CLI_STANDARD_OUTPUT)) {
    file->fd = STDOUT_FILENO;
    file->is_direct = TRUE;
    return TRUE;
  }
  if (stat (file->path, &status) != 0)
    return errno == ENOENT ? open_regular (file, error) : fail (file->path, errno, error);
  if (S_ISDIR (status.st_mode))
    return fail (file->path, EISDIR, error);
  if (!S_ISREG (status.st_mode))
    return open_direct (file, S_ISFIFO (status.st_mode), error);
  return file->may_replace ? open_regular (file, error) : fail (file->path, EEXIST, error);
}

CliOutfile *
cli_outfile_open (const char *path, CliOutfileMode mode, gboolean may_replace, GError **error)
{
  g_autoptr (CliOutfile) file = g_new0 (CliOutfile, 1);

  file->path = g_strdup (path);
  file->target = dup_real_path (path);
  file->fd = -1;
  file->may_replace = may_replace;
  return mode == CLI_OUTFILE_CLOSED || open_file (file, mode, error) ? g_steal_pointer (&file)
                                                                     : NULL;
}

static gboolean
check_replaceable (const CliOutfile *file, GError **error)
{
  struct stat status;

  if (lstat (file->path, &status) != 0)
    return errno == ENOENT || fail (file->path, errno, error);
  if (S_ISDIR (status.st_mode))
    return fail (file->path, EISDIR, error);
  return file->may_replace || fail (file->path, EEXIST, error);
}

CliOutfile *
cli_outfile_open_in_tree (const char *path, const char *partial, gboolean may_replace,
    gboolean may_unlock, GError **error)
{
  g_autoptr (CliOutfile) file = g_new (CliOutfile, 1);

  *file = (CliOutfile){ g_strdup (path), .target = g_strdup (path), .fd = -1,
    .may_replace = may_replace, .is_in_tree = TRUE, .may_unlock = may_unlock };
  return check_replaceable (file, error) && open_partial_at (file, partial, 0600, error)
      ? g_steal_pointer (&file)
      : NULL;
}

gboolean
cli_outfile_begin (CliOutfile *file, GError **error)
{
  if (!file->is_direct && (ftruncate (file->fd, 0) != 0 || !cli_sync_name (file->target)))
    return fail (file->path, errno, error);
  file->is_unwanted = FALSE;
  return TRUE;
}

void
cli_outfile_free (CliOutfile *file)
{
  if (file->partial != NULL) {
    for (guint n_tries = 0; unlink (file->partial) != 0 && should_retry (file, &n_tries);)
      continue;
    cli_keep_on_abort (file->partial);
  }
  if (file->is_unwanted)
    unlink (file->target);
  if (file->fd >= 0 && !g_str_equal (file->path, CLI_STANDARD_OUTPUT))
    close (file->fd);
  g_free (file->path);
  g_free (file->partial);
  g_free (file->target);
  g_free (file);
}

void
cli_outfile_append_sink (CliOutfile *file, CliPipeline *pipeline, GstElement *tail)
{
  cli_pipeline_adopt (pipeline, tail, cli_file_sink_new (file->fd, !file->is_direct));
}

gboolean
cli_outfile_write (CliOutfile *file, GBytes *bytes, GError **error)
{
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  return cli_write_all (file->fd, data, size, NULL) || fail (file->path, errno, error);
}

gboolean
cli_outfile_write_func (GBytes *bytes, gpointer file, GError **error)
{
  return cli_outfile_write (file, bytes, error);
}

gboolean
cli_outfile_skip (CliOutfile *file, guint64 size, GError **error)
{
  off_t end = lseek (file->fd, (off_t) size, SEEK_CUR);

  return (end >= 0 && ftruncate (file->fd, end) == 0) || fail (file->path, errno, error);
}

gboolean
cli_outfile_rewind (CliOutfile *file, GError **error)
{
  return (lseek (file->fd, 0, SEEK_SET) == 0 && ftruncate (file->fd, 0) == 0) ||
      fail (file->path, errno, error);
}

gboolean
cli_outfile_sync (CliOutfile *file, guint64 *size, GError **error)
{
  struct stat status = { 0 };

  if (!cli_sync_file (file->fd) || (!file->is_direct && fstat (file->fd, &status) != 0))
    return fail (file->path, errno, error);
  *size = status.st_size;
  return TRUE;
}

void
cli_outfile_drop_cache (CliOutfile *file)
{
  posix_fadvise (file->fd, 0, 0, POSIX_FADV_DONTNEED);
}

static gboolean
give_name (CliOutfile *file, gboolean may_replace, GError **error)
{
  struct stat old;

  if (!check_not_recording (file, error))
    return FALSE;
  /* Keep the permissions of the file that is replaced, if the file system has any. */
  if (may_replace && !file->is_in_tree && lstat (file->target, &old) == 0 && S_ISREG (old.st_mode))
    fchmod (file->fd, old.st_mode & ACCESSPERMS);
  for (guint n_tries = 0; !cli_rename (file->partial, file->target, may_replace);) {
    if (!should_retry (file, &n_tries))
      return fail (file->path, errno, error);
  }
  cli_keep_on_abort (file->partial);
  g_clear_pointer (&file->partial, g_free);
  return TRUE;
}

/* New files can be removed after a failure, but replacing cannot be undone, so it comes last. */
static gboolean
give_names (const GPtrArray *files, GPtrArray *new_files, GError **error)
{
  PLUG_FOR_POINTERS (CliOutfile, file, files) {
    if (file->is_direct || (file->may_replace && g_file_test (file->target, G_FILE_TEST_EXISTS)))
      continue;
    if (!give_name (file, file->may_replace, error))
      return FALSE;
    g_ptr_array_add (new_files, file);
  }
  PLUG_FOR_POINTERS (CliOutfile, file, files) {
    if (file->partial != NULL && !give_name (file, TRUE, error))
      return FALSE;
    if (!file->is_direct && !cli_sync_name (file->target))
      return fail (file->path, errno, error);
  }
  return TRUE;
}

gboolean
cli_outfiles_give_names (const GPtrArray *files, GError **error)
{
  g_autoptr (GPtrArray) new_files = g_ptr_array_new ();

  if (give_names (files, new_files, error))
    return TRUE;
  PLUG_FOR_POINTERS (const CliOutfile, outfile, new_files)
    unlink (outfile->target);
  return FALSE;
}

gboolean
cli_outfile_give_name (CliOutfile *file, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();

  g_ptr_array_add (files, file);
  return cli_outfiles_give_names (files, error);
}
