#include "exact/sequence.h"

#include "base/error.h"

void
plug_exact_sequence_clear (PlugExactSequence *sequence)
{
  g_bytes_unref (sequence->description);
  *sequence = (PlugExactSequence){ 0 };
}

static gboolean
add_description (PlugExactSequence *sequence, const PlugPlmSample *sample, GError **error)
{
  g_autoptr (PlugOriginal) original = plug_original_parse (sample, error);

  if (original == NULL)
    return FALSE;

  g_autoptr (GBytes) description =
      g_bytes_new (sample->payload.at, plug_cursor_left (&sample->payload));

  if (sequence->description != NULL)
    return g_bytes_equal (description, sequence->description) ||
        plug_fail (
            error, PLUG_ERROR_UNSUPPORTED, "an exact .plm stores one file, and a second came");
  sequence->description = g_steal_pointer (&description);
  sequence->size = original->content.size;
  return TRUE;
}

static gboolean
is_spare (const PlugExactSequence *sequence, const PlugPiece *piece)
{
  return piece->offset == 0 && piece->size == sequence->first.size &&
      piece->crc32 == sequence->first.crc32;
}

gboolean
plug_exact_sequence_add (PlugExactSequence *sequence, const PlugPlmSample *sample, GError **error)
{
  PlugPiece piece;
  PlugCursor coded;

  if (plug_plm_sample_is (sample, PLUG_PLM_TYPE_ORIGINAL))
    return add_description (sequence, sample, error);
  if (!plug_plm_sample_is (sample, PLUG_PLM_TYPE_PIECE))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "a sample is no part of the stored file");
  if (sequence->description == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "the description of the stored file is missing");
  if (!plug_piece_parse (sample, &piece, &coded, error))
    return FALSE;
  if (is_spare (sequence, &piece))
    return TRUE;
  if (piece.offset != sequence->offset || piece.size > sequence->size - sequence->offset)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "a piece from byte %" G_GUINT64_FORMAT " of the stored file came after %" G_GUINT64_FORMAT
        " of its %" G_GUINT64_FORMAT " bytes",
        piece.offset, sequence->offset, sequence->size);
  if (piece.offset == 0)
    sequence->first = piece;
  sequence->offset += piece.size;
  return TRUE;
}

gboolean
plug_exact_sequence_check_whole (const PlugExactSequence *sequence, GError **error)
{
  if (sequence->description == NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "the stream ended before the stored file began");
  return sequence->offset == sequence->size ||
      plug_fail (error, PLUG_ERROR_INVALID,
          "the stream ended after %" G_GUINT64_FORMAT " of the stored file's %" G_GUINT64_FORMAT
          " bytes",
          sequence->offset, sequence->size);
}
