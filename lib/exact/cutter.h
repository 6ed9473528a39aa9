/* Chooses where the pieces of a file end. A piece is what damage costs, and what a seek decodes, so
 * it is as short as its method allows without growing much. */
#pragma once

#include "exact/piece.h"

/* What a file's content is likely to be. If it is not, it is still stored exactly. */
typedef struct {
  PlugMethod method; /* rows, PCM or columns; any other means bytes of no known kind */

  /* Where the samples of PCM lie. The rest of the file is plain bytes. */
  PlugPcmLayout pcm;
  guint64 samples_offset;
  guint64 samples_size;
} PlugExactLayout;

/* Start from zeros, and set @layout. */
typedef struct {
  PlugExactLayout layout;
  guint64 offset; /* of the next piece */

  /* Private. */
  guint64 n_rows;
  guint64 unfinished; /* what is left of a record that is larger than a piece */
} PlugCutter;

/* The next piece, of which @window holds the first @size bytes: PLUG_MAX_PIECE_SIZE of them, or
 * fewer if that is all. With @is_long it is as long as it can be, which suits LZMA. */
PlugPiece plug_cutter_peek (
    const PlugCutter *cutter, const guint8 *window, gsize size, gboolean is_long);

/* Goes on to the piece after @piece. */
void plug_cutter_advance (PlugCutter *cutter, const PlugPiece *piece, const guint8 *window);
