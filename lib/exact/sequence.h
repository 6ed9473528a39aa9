/* Checks that samples which are on their way into a .plm are those of one stored file, and all of
 * them. It decodes nothing. */
#pragma once

#include "exact/original.h"
#include "exact/piece.h"

/* Start from zeros. The fields are private. */
typedef struct {
  GBytes *description;
  guint64 size; /* of the content */
  PlugPiece first;
  guint64 offset; /* of the next piece */
} PlugExactSequence;

void plug_exact_sequence_clear (PlugExactSequence *sequence);

/* Fails unless a packer would give @sample next. */
gboolean plug_exact_sequence_add (
    PlugExactSequence *sequence, const PlugPlmSample *sample, GError **error);

/* Fails if any of the file has yet to come. */
gboolean plug_exact_sequence_check_whole (const PlugExactSequence *sequence, GError **error);
