#include "convert/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/app/gstappsink.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Leaves room, within the usual limit of 255 bytes, for the marks of a partial file. */
#define MAX_BASENAME_SIZE 240

static gboolean
fail (const char *path, int number, GError **error)
{
  GFileError code = g_file_error_from_errno (number);

  if (number == EEXIST)
    g_set_error (error, G_FILE_ERROR, code, "%s exists already; --force replaces it", path);
  else if (number == EWOULDBLOCK)
    g_set_error (error, G_FILE_ERROR, code, "%s: another conversion is writing it", path);
  else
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
lock_partial (int fd, const char *partial)
{
  struct stat opened;
  struct stat named;

  /* Some network file systems have no locks, which is no reason to stop. */
  if (flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return FALSE;
  /* Whoever held the lock may have renamed the file before letting go. */
  return fstat (fd, &opened) == 0 && lstat (partial, &named) == 0 && opened.st_ino == named.st_ino;
}

static gboolean
open_partial (CliOutfile *file, GError **error)
{
  g_autofree char *partial = dup_partial_path (file->target);

  file->fd = open (partial, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (file->fd < 0)
    return fail (file->path, errno, error);
  if (!lock_partial (file->fd, partial))
    return fail (file->path, EWOULDBLOCK, error);
  file->partial = g_steal_pointer (&partial);
  return ftruncate (file->fd, 0) == 0 || fail (file->path, errno, error);
}

static gboolean
open_file (CliOutfile *file, GError **error)
{
  struct stat status;

  if (g_str_equal (file->path, CLI_STANDARD_OUTPUT))
    return TRUE;
  if (stat (file->path, &status) != 0)
    return errno == ENOENT ? open_partial (file, error) : fail (file->path, errno, error);
  if (S_ISDIR (status.st_mode))
    return fail (file->path, EISDIR, error);
  if (!S_ISREG (status.st_mode))
    return TRUE;
  return file->may_replace ? open_partial (file, error) : fail (file->path, EEXIST, error);
}

CliOutfile *
cli_outfile_open (const char *path, gboolean may_replace, GError **error)
{
  g_autoptr (CliOutfile) file = g_new0 (CliOutfile, 1);

  file->path = g_strdup (path);
  file->target = dup_real_path (path);
  file->fd = -1;
  file->may_replace = may_replace;
  if (!open_file (file, error))
    return NULL;
  file->is_direct = file->partial == NULL;
  return g_steal_pointer (&file);
}

void
cli_outfile_free (CliOutfile *file)
{
  if (file->partial != NULL)
    unlink (file->partial);
  if (file->fd >= 0)
    close (file->fd);
  g_free (file->path);
  g_free (file->partial);
  g_free (file->target);
  g_free (file);
}

/* Sets errno on failure. */
static gboolean
write_all (int fd, const guint8 *data, gsize size)
{
  for (gsize done = 0; done < size;) {
    gssize written = write (fd, data + done, size - done);

    if (written < 0)
      return FALSE;
    done += written;
  }
  return TRUE;
}

static GstFlowReturn
print_sample (GstAppSink *sink, gpointer unused)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  g_autofree gpointer data = NULL;
  gsize size = 0;

  if (sample == NULL)
    return GST_FLOW_FLUSHING;
  gst_buffer_extract_dup (gst_sample_get_buffer (sample), 0, G_MAXSIZE, &data, &size);
  if (write_all (STDOUT_FILENO, data, size))
    return GST_FLOW_OK;
  GST_ELEMENT_ERROR (sink, RESOURCE, FAILED, ("cannot write: %s", g_strerror (errno)), (NULL));
  return GST_FLOW_ERROR;
}

void
cli_outfile_append_sink (CliOutfile *file, CliPipeline *pipeline, GstElement *tail)
{
  /* Sinks that do not wait for each other's first buffer cannot hang on a late stream. */
  if (!g_str_equal (file->path, CLI_STANDARD_OUTPUT)) {
    cli_pipeline_append (pipeline, tail, "filesink", "location",
        file->partial != NULL ? file->partial : file->path, "async", FALSE, NULL);
    return;
  }

  /* Standard output may be a file that already holds something, and fdsink would seek in it. */
  GstElement *sink =
      cli_pipeline_append (pipeline, tail, "appsink", "sync", FALSE, "async", FALSE, NULL);
  GstAppSinkCallbacks callbacks = { .new_sample = print_sample };

  if (sink != NULL)
    gst_app_sink_set_callbacks (GST_APP_SINK (sink), &callbacks, NULL, NULL);
}

gboolean
cli_outfile_write (CliOutfile *file, GBytes *bytes, GError **error)
{
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  if (file->fd < 0)
    file->fd = g_str_equal (file->path, CLI_STANDARD_OUTPUT)
        ? dup (STDOUT_FILENO)
        : open (file->path, O_WRONLY | O_CLOEXEC);
  return (file->fd >= 0 && write_all (file->fd, data, size)) || fail (file->path, errno, error);
}

gboolean
cli_outfile_sync (CliOutfile *file, guint64 *size, GError **error)
{
  struct stat status = { 0 };

  if (file->partial != NULL && (fsync (file->fd) != 0 || fstat (file->fd, &status) != 0))
    return fail (file->path, errno, error);
  *size = status.st_size;
  return TRUE;
}

gboolean
cli_outfile_give_name (CliOutfile *file, GError **error)
{
  struct stat old;

  if (file->partial == NULL)
    return TRUE;
  if (lstat (file->target, &old) == 0) {
    if (!file->may_replace)
      return fail (file->path, EEXIST, error);
    /* What was private stays private. A file system with no permissions may refuse. */
    if (S_ISREG (old.st_mode))
      fchmod (file->fd, old.st_mode & ACCESSPERMS);
  }
  if (rename (file->partial, file->target) != 0)
    return fail (file->path, errno, error);
  g_clear_pointer (&file->partial, g_free);
  return TRUE;
}
