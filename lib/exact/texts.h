/* Searching a piece of text for what is not a number, without decoding its numbers. */
#pragma once

#include "exact/piece.h"

/* Whether the content of @piece may have any of @characters, which must be no part of a number. It
 * is TRUE too for a piece that is malformed. */
gboolean plug_piece_may_have (const PlugPiece *piece, PlugCursor coded, const char *characters);
