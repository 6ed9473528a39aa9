#include "plm/input.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPOOL_BLOCK_SIZE (256 << 10)

typedef struct {
  int descriptor;
  char *path;
} File;

typedef struct {
  guint64 end;
} PlugPlmLossErrorPrivate;

static void
plug_plm_loss_error_private_init (PlugPlmLossErrorPrivate *loss)
{
}

static void
plug_plm_loss_error_private_copy (const PlugPlmLossErrorPrivate *from, PlugPlmLossErrorPrivate *to)
{
  *to = *from;
}

static void
plug_plm_loss_error_private_clear (PlugPlmLossErrorPrivate *loss)
{
}

GQuark plug_plm_loss_error_quark (void);
G_DEFINE_EXTENDED_ERROR (PlugPlmLossError, plug_plm_loss_error)

GError *
plug_plm_loss_error_new (const char *message, guint64 loss_end)
{
  GError *error = g_error_new_literal (plug_plm_loss_error_quark (), 0, message);

  plug_plm_loss_error_get_private (error)->end = loss_end;
  return error;
}

guint64
plug_plm_loss_error_get_end (const GError *error)
{
  return g_error_matches (error, plug_plm_loss_error_quark (), 0)
      ? plug_plm_loss_error_get_private (error)->end
      : 0;
}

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

/* Takes @descriptor and @path. */
static void
init_descriptor (PlugPlmInput *input, int descriptor, char *path)
{
  const File file = { descriptor, path };
  struct stat status;

  *input = (PlugPlmInput){ read_descriptor, g_memdup2 (&file, sizeof file), close_descriptor,
    PLUG_PLM_UNSEEKABLE, file.path };
  if (fstat (descriptor, &status) == 0 && S_ISREG (status.st_mode))
    input->size = (guint64) status.st_size;
}

gboolean
plug_plm_input_init_path (PlugPlmInput *input, const char *path, GError **error)
{
  int descriptor = open (path, O_RDONLY | O_CLOEXEC);

  if (descriptor < 0) {
    set_system_error (error, errno);
    return FALSE;
  }
  init_descriptor (input, descriptor, g_strdup (path));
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

static gboolean
fail_to_spool (GError **error)
{
  int number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
      "it has to wait in a temporary file, in TMPDIR, and that failed: %s", g_strerror (number));
  return FALSE;
}

gboolean
plug_plm_input_init_temporary (PlugPlmInput *input, GError **error)
{
  g_autofree char *name = g_build_filename (g_get_tmp_dir (), "plug-XXXXXX", NULL);
  int descriptor = g_mkstemp_full (name, O_RDWR | O_CLOEXEC, 0600);

  if (descriptor < 0)
    return fail_to_spool (error);
  /* The file is deleted while open, so that not even a crash leaves it behind. */
  if (g_unlink (name) != 0) {
    fail_to_spool (error);
    close (descriptor);
    return FALSE;
  }
  init_descriptor (input, descriptor, NULL);
  return TRUE;
}

gboolean
plug_plm_input_append (PlugPlmInput *input, const guint8 *data, gsize size, GError **error)
{
  const File *file = input->source;

  for (gsize done = 0; done < size;) {
    gssize n_written = write (file->descriptor, data + done, size - done);

    if (n_written < 0 && errno != EINTR)
      return fail_to_spool (error);
    done += (gsize) MAX (n_written, 0);
  }
  input->size += size;
  return TRUE;
}

static gboolean
append_all (PlugPlmInput *copy, const PlugPlmInput *input, GError **error)
{
  g_autofree guint8 *block = g_malloc (SPOOL_BLOCK_SIZE);
  gssize size;

  while ((size = input->read (input->source, copy->size, block, SPOOL_BLOCK_SIZE, error)) > 0) {
    if (!plug_plm_input_append (copy, block, (gsize) size, error))
      return FALSE;
  }
  return size == 0;
}

static gboolean
replace_by_copy (PlugPlmInput *input, GError **error)
{
  PlugPlmInput copy = { 0 };
  gboolean is_copied =
      plug_plm_input_init_temporary (&copy, error) && append_all (&copy, input, error);

  plug_plm_input_clear (input);
  if (is_copied)
    *input = copy;
  else
    plug_plm_input_clear (&copy);
  return is_copied;
}

gboolean
plug_plm_input_spool (PlugPlmInput *input, GError **error)
{
  if (!replace_by_copy (input, error))
    return FALSE;

  File *file = input->source;

  input->path = file->path = g_strdup_printf ("/dev/fd/%d", file->descriptor);
  return TRUE;
}

gboolean
plug_plm_input_make_seekable (PlugPlmInput *input, GError **error)
{
  return input->size != PLUG_PLM_UNSEEKABLE || replace_by_copy (input, error);
}

gssize
plug_plm_input_read_to_loss (const PlugPlmInput *input, guint64 offset, guint8 *out, gsize size,
    guint64 *loss_end, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gssize n_read = input->read (input->source, offset, out, size, &failure);

  *loss_end = plug_plm_loss_error_get_end (failure);
  if (*loss_end > 0)
    return 0;
  plug_pass_error (error, &failure);
  return n_read;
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
