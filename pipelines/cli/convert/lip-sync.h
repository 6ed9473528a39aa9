/* --offset auto */
#pragma once

#include "take/source.h"

/* Shifts each of @moved that has a mouth to match the speech among @streams, and says by how much.
 * If only one has, the others move with it. Where there is no clear answer it only warns. */
gboolean cli_shift_to_speech (const GPtrArray *moved, const GPtrArray *streams, GError **error);
