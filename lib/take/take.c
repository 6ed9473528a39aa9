#include "take/take.h"

#include "base/error.h"

void
plug_take_prefix_error (const PlugTake *take, GError **error)
{
  if (take->name != NULL)
    g_prefix_error (error, "%s: ", take->name);
}

static gboolean
merge_headers (PlugTake *take, GError **error)
{
  const PlugPlmIndex *index = take->file->index;

  take->headers = g_new0 (PlugHeader *, index->streams->len + 1);
  for (guint i = 0; i < index->streams->len; i++) {
    const PlugPlmStream *stream = plug_plm_index_stream (index, i);

    if (stream->kind != PLUG_PLM_ANIMATION)
      continue;
    take->headers[i] = plug_plm_stream_dup_union (stream, error);
    if (take->headers[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

/* Takes @file, which is NULL if @error says why it did not open. */
static PlugTake *
take_new (PlugPlmFile *file, const char *path, GError **error)
{
  g_autoptr (PlugTake) take = g_atomic_rc_box_new0 (PlugTake);

  take->file = file;
  take->name = path != NULL ? g_filename_display_name (path) : NULL;
  if (file != NULL && merge_headers (take, error))
    return g_steal_pointer (&take);
  plug_take_prefix_error (take, error);
  return NULL;
}

/* Samplers seek, which a pipe cannot. Merely opening one could wait for ever. */
static PlugPlmFile *
open_regular_file (const char *path, GError **error)
{
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    plug_set_error (error, PLUG_ERROR_UNSUPPORTED, "this is a folder, pipe or device, not a file");
    return NULL;
  }
  return plug_plm_file_open_path (path, error);
}

PlugTake *
plug_take_open (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  return take_new (open_regular_file (path, error), path, error);
}

PlugTake *
plug_take_open_memory (const void *data, gsize size, GError **error)
{
  g_return_val_if_fail (data != NULL || size == 0, NULL);

  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);

  return take_new (plug_plm_file_open_bytes (bytes, error), NULL, error);
}

PlugTake *
plug_take_ref (PlugTake *take)
{
  g_return_val_if_fail (take != NULL, NULL);

  return g_atomic_rc_box_acquire (take);
}

static void
take_clear (gpointer data)
{
  PlugTake *take = data;

  for (guint i = 0; take->headers != NULL && i < take->file->index->streams->len; i++)
    g_clear_pointer (&take->headers[i], plug_header_unref);
  g_free (take->headers);
  g_free (take->name);
  g_clear_pointer (&take->file, plug_plm_file_free);
}

void
plug_take_unref (PlugTake *take)
{
  g_return_if_fail (take != NULL);

  g_atomic_rc_box_release_full (take, take_clear);
}

gint64
plug_take_get_duration (const PlugTake *take)
{
  g_return_val_if_fail (take != NULL, 0);

  return (gint64) plug_plm_index_duration (take->file->index);
}

int
plug_take_get_n_streams (const PlugTake *take)
{
  g_return_val_if_fail (take != NULL, 0);

  return (int) take->file->index->streams->len;
}

const char *
plug_take_get_stream_name (const PlugTake *take, int stream)
{
  g_return_val_if_fail (stream >= 0 && stream < plug_take_get_n_streams (take), NULL);

  return plug_plm_index_stream (take->file->index, (guint) stream)->name;
}

PlugHeader *
plug_take_get_stream_header (const PlugTake *take, int stream)
{
  g_return_val_if_fail (stream >= 0 && stream < plug_take_get_n_streams (take), NULL);

  return take->headers[stream];
}

int
plug_take_find_stream (const PlugTake *take, const char *name)
{
  for (int i = 0; i < plug_take_get_n_streams (take); i++) {
    if (name != NULL ? g_str_equal (plug_take_get_stream_name (take, i), name)
                     : take->headers[i] != NULL)
      return i;
  }
  return PLUG_NONE;
}
