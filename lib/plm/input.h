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

void plug_plm_input_clear (PlugPlmInput *input);

/* Fails unless all @size bytes are there. */
gboolean plug_plm_input_read_all (
    const PlugPlmInput *input, guint64 offset, guint8 *out, gsize size, GError **error);
