/* Where the bytes of a .plm file come from. */
#pragma once

#include <glib.h>

/* The size of an input that can be read only once, from the top. */
#define PLUG_PLM_UNSEEKABLE G_MAXUINT64

typedef struct {
  /* Waits for some of the @size bytes at @offset. Returns how many it gave, 0 at the end, or -1. */
  gssize (*read) (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error);
  gpointer source;
  GDestroyNotify free_source; /* or NULL */
  guint64 size;
  const char *path; /* which belongs to @source; NULL unless that is a file */
} PlugPlmInput;

/* Several threads may read these two at once. Errors do not name the file. */
gboolean plug_plm_input_init_path (PlugPlmInput *input, const char *path, GError **error);
void plug_plm_input_init_bytes (PlugPlmInput *input, GBytes *bytes);

/* As plug_plm_input_init_path(), but only for a regular file, since sources read theirs twice. */
gboolean plug_input_init_file (PlugPlmInput *input, const char *path, GError **error);

/* An empty temporary file, which has no path and is gone once @input is cleared. */
gboolean plug_plm_input_init_temporary (PlugPlmInput *input, GError **error);

/* Adds bytes at the end of a temporary input. After a failure it can only be cleared. */
gboolean plug_plm_input_append (
    PlugPlmInput *input, const guint8 *data, gsize size, GError **error);

void plug_plm_input_clear (PlugPlmInput *input);

/* An input that cannot seek is read to its end, and replaced by a temporary file. Any other is left
 * as it is. On failure @input has been cleared. */
gboolean plug_plm_input_make_seekable (PlugPlmInput *input, GError **error);

/* Replaces any input by a copy in a temporary file, whose path works for as long as that is open.
 * On failure @input has been cleared. */
gboolean plug_plm_input_spool (PlugPlmInput *input, GError **error);

/* An input may have lost a run of bytes, and go on after it. A read there fails with this error. */
GError *plug_plm_loss_error_new (const char *message, guint64 loss_end);

/* Where the lost run ends, or 0 if @error is NULL or of another kind. */
guint64 plug_plm_loss_error_get_end (const GError *error);

/* As input->read(), but at a run of lost bytes it returns 0, and sets @loss_end to where that ends.
 * Otherwise @loss_end is set to 0. */
gssize plug_plm_input_read_to_loss (const PlugPlmInput *input, guint64 offset, guint8 *out,
    gsize size, guint64 *loss_end, GError **error);

/* Fails unless all @size bytes are there. */
gboolean plug_plm_input_read_all (
    const PlugPlmInput *input, guint64 offset, guint8 *out, gsize size, GError **error);
