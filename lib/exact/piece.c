#include "exact/piece.h"

#include "base/error.h"
#include "base/limits.h"
#include "plm/fields.h"
#include "plm/messages.h"

#include <zlib.h>
#include <zstd.h>

/* Field numbers in plug.proto. */
enum {
  PIECE_OFFSET = 1,
  PIECE_SIZE,
  PIECE_CRC32,
  PIECE_METHOD,
  PIECE_FIRST_ROW,
  PIECE_N_ROWS,
  PIECE_DATA,
};

/* LZMA is tried on this share of a piece, to estimate what it would make of all of it. */
#define SLICE_SHARE 16
#define SMALL_SIZE (16 << 10) /* which is tried whole */

static gboolean
copy_stored (PlugCursor coded, guint8 *out, gsize size, GError **error)
{
  if (plug_cursor_left (&coded) != size)
    return plug_fail (error, PLUG_ERROR_INVALID, "it is not of the size that it states");
  memcpy (out, coded.at, size);
  return TRUE;
}

static const struct {
  gboolean (*decode) (PlugCursor coded, guint8 *out, gsize size, GError **error);
  /* LZMA is tried if its estimate is under this times the method's size. The estimate is good for
   * sound and for what is compressed already, and rough for the rest. */
  double margin;
} methods[PLUG_N_METHODS] = {
  [PLUG_METHOD_STORED] = { copy_stored, 0.99 },
  [PLUG_METHOD_LZMA] = { plug_lzma_decode, 0 },
  [PLUG_METHOD_ROWS] = { plug_rows_decode, 1.1 },
  [PLUG_METHOD_PCM] = { plug_pcm_decode, 1 },
  [PLUG_METHOD_COLUMNS] = { plug_columns_decode, 1.1 },
};

/* The size under zstd's quickest level, which here finds repeats from any distance. */
static double
measure_quickly (const guint8 *data, gsize size)
{
  ZSTD_CCtx *context = ZSTD_createCCtx ();
  gsize room = ZSTD_compressBound (size);
  g_autofree guint8 *coded = g_malloc (room);

  ZSTD_CCtx_setParameter (context, ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter (context, ZSTD_c_enableLongDistanceMatching, TRUE);

  gsize n_written = ZSTD_compress2 (context, coded, room, data, size);

  ZSTD_freeCCtx (context);
  return ZSTD_isError (n_written) ? 0 : (double) n_written;
}

double
plug_estimate_joining (const guint8 *content, gsize size, gsize piece_size)
{
  double apart = 0;

  for (gsize at = 0; at < size; at += piece_size)
    apart += measure_quickly (content + at, MIN (piece_size, size - at));
  return measure_quickly (content, size) / MAX (apart, 1);
}

/* Whether LZMA might take less than @limit bytes. Trying it takes far longer than any other method,
 * so this first rules it out where it can. */
static gboolean
may_lzma_reach (const guint8 *data, gsize size, double limit)
{
  double quick = measure_quickly (data, size);
  gsize slice_size = size / SLICE_SHARE;
  const guint8 *slice = data + size / 2;

  if (quick * 0.4 > limit)
    return FALSE;

  g_autoptr (GBytes) coded = plug_lzma_encode (slice, slice_size);

  return quick * (double) g_bytes_get_size (coded) <= limit * measure_quickly (slice, slice_size);
}

static GBytes *
encode_by_model (const PlugPiece *piece, const guint8 *content, const PlugPcmLayout *pcm)
{
  switch (piece->method) {
    case PLUG_METHOD_ROWS:
      return plug_rows_encode (content, piece->size);
    case PLUG_METHOD_PCM:
      return plug_pcm_encode (content, piece->size, pcm);
    case PLUG_METHOD_COLUMNS:
      return plug_columns_encode (content, piece->size);
    default:
      return NULL;
  }
}

static gboolean
gives_back (const PlugPiece *piece, GBytes *coded, const guint8 *content)
{
  g_autoptr (GBytes) decoded = plug_piece_decode (piece, plug_cursor_from_bytes (coded), NULL);

  return decoded != NULL && memcmp (g_bytes_get_data (decoded, NULL), content, piece->size) == 0;
}

static GBytes *
encode_smallest (PlugPiece *piece, const guint8 *content, const PlugPcmLayout *pcm, gboolean checks)
{
  g_autoptr (GBytes) best = encode_by_model (piece, content, pcm);

  if (best == NULL || g_bytes_get_size (best) >= piece->size ||
      (checks && !gives_back (piece, best, content))) {
    g_bytes_unref (best);
    best = g_bytes_new_static (content, piece->size);
    piece->method = PLUG_METHOD_STORED;
  }

  double limit = methods[piece->method].margin * (double) g_bytes_get_size (best);

  if (piece->size > SMALL_SIZE && !may_lzma_reach (content, piece->size, limit))
    return g_steal_pointer (&best);

  g_autoptr (GBytes) plain = plug_lzma_encode (content, piece->size);

  if (g_bytes_get_size (plain) >= g_bytes_get_size (best))
    return g_steal_pointer (&best);
  piece->method = PLUG_METHOD_LZMA;
  return g_steal_pointer (&plain);
}

GBytes *
plug_piece_encode (
    PlugPiece *piece, const guint8 *content, const PlugPcmLayout *pcm, gboolean checks)
{
  piece->crc32 = (guint32) crc32_z (0, content, piece->size);

  g_autoptr (GBytes) coded = encode_smallest (piece, content, pcm, checks);
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_nonzero (message, PIECE_OFFSET, piece->offset);
  plug_put_varint (message, PIECE_SIZE, piece->size);
  plug_append_u8 (message, PIECE_CRC32 << 3 | PLUG_WIRE_FIXED32);
  plug_append_u32 (message, piece->crc32);
  plug_put_nonzero (message, PIECE_METHOD, piece->method);
  plug_put_nonzero (message, PIECE_FIRST_ROW, piece->first_row);
  plug_put_nonzero (message, PIECE_N_ROWS, piece->n_rows);
  plug_put_bytes (message, PIECE_DATA, plug_cursor_from_bytes (coded));
  return plug_plm_sample_new (
      PLUG_NO_TIME, PLUG_PLM_URL (PLUG_PLM_TYPE_PIECE), message->data, message->len);
}

gboolean
plug_piece_parse (const PlugPlmSample *sample, PlugPiece *piece, PlugCursor *coded, GError **error)
{
  PlugCursor message = sample->payload;
  guint64 method = plug_find_varint (message, PIECE_METHOD);

  *piece = (PlugPiece){ .offset = plug_find_varint (message, PIECE_OFFSET),
    .size = plug_find_varint (message, PIECE_SIZE),
    .method = (guint) MIN (method, G_MAXUINT),
    .first_row = plug_find_varint (message, PIECE_FIRST_ROW),
    .n_rows = plug_find_varint (message, PIECE_N_ROWS) };
  *coded = plug_find_field (message, PIECE_DATA);
  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (plug_field_is (&field, PIECE_CRC32, PLUG_WIRE_FIXED32))
      piece->crc32 = plug_cursor_u32 (&field.content);
  }
  if (piece->size > PLUG_MAX_PIECE_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "a piece is larger than the limit of 16 MiB");
  if (message.failed || piece->size == 0 || piece->offset > G_MAXINT64 ||
      piece->first_row > piece->offset || piece->n_rows > piece->size)
    return plug_fail (error, PLUG_ERROR_INVALID, "a piece is malformed");
  return TRUE;
}

static gboolean
decode (const PlugPiece *piece, PlugCursor coded, guint8 *out, GError **error)
{
  if (piece->method >= PLUG_N_METHODS)
    return plug_fail (
        error, PLUG_ERROR_UNSUPPORTED, "its method, %u, needs a later Plug", piece->method);
  return methods[piece->method].decode (coded, out, piece->size, error) &&
      (crc32_z (0, out, piece->size) == piece->crc32 ||
          plug_fail (error, PLUG_ERROR_INVALID, "what it decodes to has the wrong checksum"));
}

GBytes *
plug_piece_decode (const PlugPiece *piece, PlugCursor coded, GError **error)
{
  g_autofree guint8 *content = g_malloc (piece->size);

  if (decode (piece, coded, content, error))
    return g_bytes_new_take (g_steal_pointer (&content), piece->size);
  g_prefix_error (
      error, "the piece from byte %" G_GUINT64_FORMAT " of the stored file: ", piece->offset);
  return NULL;
}
