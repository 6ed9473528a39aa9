#include "exact/packer.h"

#include "base/error.h"
#include "base/limits.h"
#include "exact/content.h"
#include "plm/record-writer.h"

/* The description and the heading are stored again at the end, in case the top of the file is lost,
 * if that adds no more than this share. */
#define SPARE_SHARE 100

struct _PlugPacker {
  PlugContent *content;
  PlugCutter cutter;
  GByteArray *window; /* the content from the next piece on */
  PlugDigest expected;
  GChecksum *checksum;

  GBytes *description;
  gboolean has_begun;
  gboolean has_ended;
  guint64 coded_size;
  GQueue spares; /* of GBytes */
};

/* A recording is stored as its records only if its frame can be made again with nothing lost. One
 * that is cut or damaged, or has an index after the frame, keeps every byte. */
static gboolean
digest_frame (const PlugPlmInput *input, PlugOriginal *original, GError **error)
{
  g_autoptr (GBytes) header = plug_content_dup_lz4_header (input);
  GError *failure = NULL;

  if (header != NULL && plug_content_digest (input, TRUE, &original->content, &failure))
    original->lz4_header = g_steal_pointer (&header);
  if (g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_INVALID))
    g_clear_error (&failure);
  return plug_pass_error (error, &failure);
}

PlugPacker *
plug_packer_new (const PlugPlmInput *input, PlugOriginal *original, const PlugExactLayout *layout,
    GError **error)
{
  g_clear_pointer (&original->lz4_header, g_bytes_unref);
  if (!plug_content_digest (input, FALSE, &original->file, error))
    return NULL;
  original->content = original->file;
  if (layout->method == PLUG_METHOD_COLUMNS && !digest_frame (input, original, error))
    return NULL;

  PlugPacker *packer = g_new0 (PlugPacker, 1);

  packer->content = plug_content_new (input, original->lz4_header != NULL);
  packer->cutter.layout = *layout;
  packer->window = g_byte_array_new ();
  packer->expected = original->content;
  packer->checksum = g_checksum_new (G_CHECKSUM_SHA256);
  packer->description = plug_original_to_record (original);
  g_queue_push_tail (&packer->spares, g_bytes_ref (packer->description));
  return packer;
}

void
plug_packer_free (PlugPacker *packer)
{
  plug_content_free (packer->content);
  g_byte_array_unref (packer->window);
  g_checksum_free (packer->checksum);
  g_bytes_unref (packer->description);
  g_queue_clear_full (&packer->spares, (GDestroyNotify) g_bytes_unref);
  g_free (packer);
}

/* Where the model does not fit, a longer piece gives LZMA more to refer to. */
static GBytes *
encode_piece (const PlugPacker *packer, PlugPiece *piece)
{
  const PlugCutter *cutter = &packer->cutter;
  const GByteArray *window = packer->window;

  *piece = plug_cutter_peek (cutter, window->data, window->len, FALSE);

  g_autoptr (GBytes) record = plug_piece_encode (piece, window->data, &cutter->layout.pcm);

  if (piece->method != PLUG_METHOD_LZMA)
    return g_steal_pointer (&record);

  PlugPiece longer = plug_cutter_peek (cutter, window->data, window->len, TRUE);

  if (longer.size == piece->size)
    return g_steal_pointer (&record);
  *piece = longer;
  return plug_piece_encode (piece, window->data, &cutter->layout.pcm);
}

static GBytes *
next_piece (PlugPacker *packer)
{
  PlugPiece piece;
  GBytes *record = encode_piece (packer, &piece);

  if (piece.offset == 0 && g_bytes_get_size (record) < PLUG_MAX_PIECE_SIZE / SPARE_SHARE)
    g_queue_push_tail (&packer->spares, g_bytes_ref (record));
  packer->coded_size += g_bytes_get_size (record);
  g_checksum_update (packer->checksum, packer->window->data, (gssize) piece.size);
  plug_cutter_advance (&packer->cutter, &piece, packer->window->data);
  g_byte_array_remove_range (packer->window, 0, piece.size);
  return record;
}

static GBytes *
next_spare (PlugPacker *packer)
{
  g_autoptr (GBytes) spare = g_queue_pop_head (&packer->spares);

  return spare != NULL && g_bytes_get_size (spare) <= packer->coded_size / SPARE_SHARE
      ? g_steal_pointer (&spare)
      : NULL;
}

GBytes *
plug_packer_next (PlugPacker *packer, GError **error)
{
  if (!packer->has_begun) {
    packer->has_begun = TRUE;
    return g_bytes_ref (packer->description);
  }
  if (packer->has_ended)
    return next_spare (packer);
  if (!plug_content_fill (packer->content, packer->window, PLUG_MAX_PIECE_SIZE, error))
    return NULL;
  if (packer->window->len > 0 && packer->cutter.offset < packer->expected.size)
    return next_piece (packer);

  PlugDigest found = plug_digest_finish (packer->checksum, packer->cutter.offset);

  packer->has_ended = TRUE;
  if (packer->window->len > 0 || !plug_digest_equal (&found, &packer->expected))
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the file changed while it was being read");
  return next_spare (packer);
}

static gboolean
write_ready (
    PlugPlmRecordWriter *writer, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (GBytes) bytes = plug_plm_record_writer_pop (writer);

  return bytes == NULL || write (bytes, user_data, error);
}

gboolean
plug_packer_write (PlugPacker *packer, PlugPlmWriteFunc write, gpointer user_data, GError **error)
{
  g_autoptr (PlugPlmRecordWriter) writer = plug_plm_record_writer_new ();
  GError *failure = NULL;

  if (!plug_plm_record_writer_add_preamble (writer, 0, error))
    return FALSE;
  for (GBytes *record; (record = plug_packer_next (packer, &failure)) != NULL;) {
    if (!plug_plm_record_writer_adopt (writer, record, error) ||
        !write_ready (writer, write, user_data, error))
      return FALSE;
  }
  if (!plug_pass_error (error, &failure))
    return FALSE;
  plug_plm_record_writer_finish (writer);
  return write_ready (writer, write, user_data, error);
}
