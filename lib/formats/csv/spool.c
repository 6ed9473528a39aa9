#include "formats/csv/spool.h"

#include <gio/gio.h>
#include <string.h>

#define MAX_HELD_SIZE (8 << 20)
#define BLOCK_SIZE (32 << 10)

struct _PlugSpool {
  gsize record_size;
  guint64 length;
  GFileIOStream *file; /* or NULL while every record is in the block */

  guint8 *block;
  guint64 first;  /* the index of the block's first record */
  gsize capacity; /* of the block, in records */
  gboolean is_dirty;
  GError *error;
};

PlugSpool *
plug_spool_new (gsize record_size)
{
  PlugSpool *spool = g_new0 (PlugSpool, 1);

  spool->record_size = record_size;
  return spool;
}

void
plug_spool_free (PlugSpool *spool)
{
  g_clear_object (&spool->file);
  g_clear_error (&spool->error);
  g_free (spool->block);
  g_free (spool);
}

guint64
plug_spool_length (const PlugSpool *spool)
{
  return spool->length;
}

/* Writes the block to its place in the file, or reads it from there. */
static gboolean
transfer_block (PlugSpool *spool, gboolean writes, GError **error)
{
  GIOStream *file = G_IO_STREAM (spool->file);
  gsize size = MIN (spool->capacity, spool->length - spool->first) * spool->record_size;
  goffset offset = (goffset) (spool->first * spool->record_size);

  spool->is_dirty = FALSE;
  if (!g_seekable_seek (G_SEEKABLE (file), offset, G_SEEK_SET, NULL, error))
    return FALSE;
  if (writes)
    return g_output_stream_write_all (
        g_io_stream_get_output_stream (file), spool->block, size, NULL, NULL, error);
  return g_input_stream_read_all (
      g_io_stream_get_input_stream (file), spool->block, size, NULL, NULL, error);
}

static void
resize_block (PlugSpool *spool, gsize capacity)
{
  spool->capacity = MAX (capacity, 1);
  spool->block = g_realloc_n (spool->block, spool->capacity, spool->record_size);
}

static gboolean
move_to_file (PlugSpool *spool, GError **error)
{
  /* The file is deleted while open, so that not even a crash leaves it behind. */
  g_autoptr (GFile) name = g_file_new_tmp ("plug-XXXXXX", &spool->file, error);

  if (name == NULL || !g_file_delete (name, NULL, error) || !transfer_block (spool, TRUE, error))
    return FALSE;
  resize_block (spool, BLOCK_SIZE / spool->record_size);
  return TRUE;
}

/* Makes the block cover record @index, which may be the next to be added. */
static gboolean
load_block (PlugSpool *spool, guint64 index, GError **error)
{
  if (spool->file == NULL && spool->capacity * spool->record_size <= MAX_HELD_SIZE / 2) {
    resize_block (spool, spool->capacity * 2);
    return TRUE;
  }
  if (spool->file == NULL ? !move_to_file (spool, error)
                          : spool->is_dirty && !transfer_block (spool, TRUE, error))
    return FALSE;
  spool->first = index - index % spool->capacity;
  return spool->first == spool->length || transfer_block (spool, FALSE, error);
}

static gpointer
find_record (PlugSpool *spool, guint64 index, gboolean edits)
{
  gboolean is_loaded = index >= spool->first && index - spool->first < spool->capacity;

  if (spool->error != NULL || (!is_loaded && !load_block (spool, index, &spool->error)))
    return memset (spool->block, 0, spool->record_size);
  spool->is_dirty |= edits;
  return spool->block + (index - spool->first) * spool->record_size;
}

void
plug_spool_append (PlugSpool *spool, gconstpointer record)
{
  memcpy (find_record (spool, spool->length, TRUE), record, spool->record_size);
  spool->length++;
}

gpointer
plug_spool_edit (PlugSpool *spool, guint64 index)
{
  return find_record (spool, index, TRUE);
}

gconstpointer
plug_spool_read (PlugSpool *spool, guint64 index)
{
  return find_record (spool, index, FALSE);
}

gboolean
plug_spool_check (const PlugSpool *spool, GError **error)
{
  if (spool->error == NULL)
    return TRUE;
  g_clear_error (error);
  g_propagate_prefixed_error (error, g_error_copy (spool->error),
      "a long table waits in a temporary file, in TMPDIR, and that failed: ");
  return FALSE;
}
