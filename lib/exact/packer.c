#include "exact/packer.h"

#include "base/error.h"
#include "base/limits.h"
#include "exact/content.h"
#include "plm/record-writer.h"

/* The description and the heading are stored again at the end, in case the top of the file is lost,
 * if that adds no more than this share. */
#define SPARE_SHARE 100

/* What is compressed already gains nothing from a long piece, and damage costs a whole one. */
#define INCOMPRESSIBLE_RATIO 0.97
#define INCOMPRESSIBLE_SIZE (512 << 10)

/* The size of a long piece, as a share of the short ones that it would replace. It is tried if its
 * estimate is within the first, and used if its real size is under the second. */
#define WORTH_TRYING 0.85
#define WORTH_JOINING 0.95

struct _PlugPacker {
  PlugContent *content;
  PlugCutter cutter;
  GByteArray *window; /* the content from the next piece on */
  PlugDigest expected;
  gboolean checks; /* that each piece decodes, and that the file does not change meanwhile */
  PlugHasher hasher;

  /* Offsets in the content. They keep a costly trial from being made twice on the same bytes. */
  guint64 incompressible_until; /* the end of the last piece that did not compress */
  guint64 short_until;          /* the end of the last long piece that was considered */

  GBytes *description;
  gboolean has_begun;
  gboolean has_ended;
  guint64 coded_size;
  GQueue spares; /* of GBytes */
};

/* A recording is stored as its records only if its frame can be made again with nothing lost. One
 * that is cut or damaged, or has an index after the frame, keeps every byte. */
static gboolean
digest_frame (const PlugPlmInput *input, GBytes *header, PlugOriginal *original, GError **error)
{
  GError *failure = NULL;

  if (plug_content_digest (input, TRUE, &original->content, &failure))
    original->lz4_header = g_bytes_ref (header);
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

  g_autoptr (GBytes) lz4_header =
      layout->method == PLUG_METHOD_COLUMNS ? plug_content_dup_lz4_header (input) : NULL;

  if (lz4_header != NULL && !digest_frame (input, lz4_header, original, error))
    return NULL;

  PlugPacker *packer = g_new0 (PlugPacker, 1);

  packer->content = plug_content_new (input, original->lz4_header != NULL);
  packer->cutter.layout = *layout;
  /* The column coder needs records, which are still compressed if the LZ4 frame is kept. */
  if (lz4_header != NULL && original->lz4_header == NULL)
    packer->cutter.layout.method = PLUG_METHOD_LZMA;
  packer->window = g_byte_array_new ();
  packer->expected = original->content;
  packer->checks = TRUE;
  packer->hasher = plug_hasher ();
  packer->description = plug_original_to_record (original);
  g_queue_push_tail (&packer->spares, g_bytes_ref (packer->description));
  return packer;
}

void
plug_packer_skip_checks (PlugPacker *packer)
{
  packer->checks = FALSE;
}

void
plug_packer_free (PlugPacker *packer)
{
  plug_content_free (packer->content);
  g_byte_array_unref (packer->window);
  g_bytes_unref (packer->description);
  g_queue_clear_full (&packer->spares, (GDestroyNotify) g_bytes_unref);
  g_free (packer);
}

static GBytes *
encode (const PlugPacker *packer, PlugPiece *piece)
{
  return plug_piece_encode (
      piece, packer->window->data, &packer->cutter.layout.pcm, packer->checks);
}

/* Bytes that no model is for, and that can be cut anywhere. */
static GBytes *
encode_plain (PlugPacker *packer, PlugPiece *piece)
{
  if (piece->offset >= packer->incompressible_until) {
    g_autoptr (GBytes) record = encode (packer, piece);

    if (piece->size <= INCOMPRESSIBLE_SIZE ||
        (double) g_bytes_get_size (record) < INCOMPRESSIBLE_RATIO * (double) piece->size)
      return g_steal_pointer (&record);
    packer->incompressible_until = piece->offset + piece->size;
  }
  piece->size = MIN (piece->size, INCOMPRESSIBLE_SIZE);
  piece->method = PLUG_METHOD_STORED;
  return encode (packer, piece);
}

/* Whether the next @size bytes take more than @limit as short pieces. The first is no guide to the
 * rest, since a take often begins at rest. */
static gboolean
exceeds_when_apart (const PlugPacker *packer, gsize size, double limit)
{
  PlugCutter cutter = packer->cutter;
  gsize total = 0;

  for (gsize at = 0; at < size && (double) total <= limit;) {
    const guint8 *content = packer->window->data + at;
    PlugPiece piece = plug_cutter_peek (&cutter, content, size - at, FALSE);
    g_autoptr (GBytes) record = plug_piece_encode (&piece, content, &cutter.layout.pcm, FALSE);

    total += g_bytes_get_size (record);
    at += piece.size;
    plug_cutter_advance (&cutter, &piece, content);
  }
  return (double) total > limit;
}

/* Damage costs a whole piece, so it is long only if the model does not fit and LZMA needs more to
 * refer to, or if the content repeats from afar, as a looped clip does. */
static GBytes *
encode_piece (PlugPacker *packer, PlugPiece *piece)
{
  const PlugCutter *cutter = &packer->cutter;
  const GByteArray *window = packer->window;

  *piece = plug_cutter_peek (cutter, window->data, window->len, FALSE);
  if (piece->method == PLUG_METHOD_LZMA && cutter->layout.method != PLUG_METHOD_ROWS)
    return encode_plain (packer, piece);

  g_autoptr (GBytes) record = encode (packer, piece);
  gboolean fits = piece->method != PLUG_METHOD_LZMA;

  if (fits && piece->offset < packer->short_until)
    return g_steal_pointer (&record);

  PlugPiece longer = plug_cutter_peek (cutter, window->data, window->len, TRUE);

  packer->short_until = longer.offset + longer.size;
  if (longer.size == piece->size ||
      (fits && plug_estimate_joining (window->data, longer.size, piece->size) > WORTH_TRYING))
    return g_steal_pointer (&record);

  g_autoptr (GBytes) long_record = encode (packer, &longer);
  double limit = (double) g_bytes_get_size (long_record) / WORTH_JOINING;

  if (fits && !exceeds_when_apart (packer, longer.size, limit))
    return g_steal_pointer (&record);
  *piece = longer;
  return g_steal_pointer (&long_record);
}

static GBytes *
next_piece (PlugPacker *packer)
{
  PlugPiece piece;
  GBytes *record = encode_piece (packer, &piece);

  if (piece.offset == 0 && g_bytes_get_size (record) < PLUG_MAX_PIECE_SIZE / SPARE_SHARE)
    g_queue_push_tail (&packer->spares, g_bytes_ref (record));
  packer->coded_size += g_bytes_get_size (record);
  if (packer->checks)
    plug_hasher_add (&packer->hasher, packer->window->data, piece.size);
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

static gboolean
has_changed (const PlugPacker *packer)
{
  if (packer->window->len > 0 || packer->cutter.offset != packer->expected.size)
    return TRUE;
  if (!packer->checks)
    return FALSE;

  PlugDigest found = plug_hasher_get_digest (&packer->hasher);

  return !plug_digest_equal (&found, &packer->expected);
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
  packer->has_ended = TRUE;
  if (has_changed (packer))
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the file changed while it was being read");
  return next_spare (packer);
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
        !plug_plm_record_writer_drain (writer, write, user_data, error))
      return FALSE;
  }
  if (!plug_pass_error (error, &failure))
    return FALSE;
  plug_plm_record_writer_finish (writer);
  return plug_plm_record_writer_drain (writer, write, user_data, error);
}
