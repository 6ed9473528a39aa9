#include "plm/input.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  int descriptor;
  char *path;
} File;

static void
set_system_error (GError **error, int number)
{
  g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (number), g_strerror (number));
}

static gssize
read_descriptor (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  int descriptor = ((File *) source)->descriptor;
  gssize n_read;

  do {
    n_read = pread (descriptor, out, size, (off_t) offset);
    if (n_read < 0 && errno == ESPIPE)
      n_read = read (descriptor, out, size);
  } while (n_read < 0 && errno == EINTR);
  if (n_read < 0)
    set_system_error (error, errno);
  return n_read;
}

static void
close_descriptor (gpointer source)
{
  File *file = source;

  close (file->descriptor);
  g_free (file->path);
  g_free (file);
}

gboolean
plug_plm_input_init_path (PlugPlmInput *input, const char *path, GError **error)
{
  int descriptor = open (path, O_RDONLY | O_CLOEXEC);
  struct stat status;

  if (descriptor < 0) {
    set_system_error (error, errno);
    return FALSE;
  }

  const File file = { descriptor, g_strdup (path) };

  *input = (PlugPlmInput){ read_descriptor, g_memdup2 (&file, sizeof file), close_descriptor,
    PLUG_PLM_UNSEEKABLE, file.path };
  if (fstat (descriptor, &status) == 0 && S_ISREG (status.st_mode))
    input->size = (guint64) status.st_size;
  return TRUE;
}

/* Merely opening a pipe could wait for ever. */
gboolean
plug_input_init_file (PlugPlmInput *input, const char *path, GError **error)
{
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is a folder, not a file");
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is a pipe or device, not a file");
  return plug_plm_input_init_path (input, path, error);
}

static gssize
read_bytes (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  gsize total;
  const guint8 *data = g_bytes_get_data (source, &total);

  if (offset >= total)
    return 0;
  size = MIN (size, total - offset);
  memcpy (out, data + offset, size);
  return (gssize) size;
}

void
plug_plm_input_init_bytes (PlugPlmInput *input, GBytes *bytes)
{
  *input = (PlugPlmInput){ read_bytes, g_bytes_ref (bytes), (GDestroyNotify) g_bytes_unref,
    g_bytes_get_size (bytes), NULL };
}

void
plug_plm_input_clear (PlugPlmInput *input)
{
  if (input->free_source != NULL)
    g_clear_pointer (&input->source, input->free_source);
}

gboolean
plug_plm_input_read_all (
    const PlugPlmInput *input, guint64 offset, guint8 *out, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    gssize n_read = input->read (input->source, offset + done, out + done, size - done, error);

    if (n_read < 0)
      return FALSE;
    if (n_read == 0)
      return plug_fail (error, PLUG_ERROR_INVALID,
          "the file ends at byte %" G_GUINT64_FORMAT ", short of its size", offset + done);
    done += (gsize) n_read;
  }
  return TRUE;
}
