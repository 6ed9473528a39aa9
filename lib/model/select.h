/* Keeping part of a stream.
 *
 * A dropped node is folded into the kept nodes below it, which hang from the nearest kept ancestor
 * and gain the properties that they need to stay where they were in the world, and to be inactive
 * when it is. Only shear, from a turn under an unevenly scaled node, cannot be folded: origins
 * still stay, and axes come as near as they can. Values that need no folding keep every bit.
 */
#pragma once

#include "model/match.h"

typedef struct _PlugSelection PlugSelection;

/* Fails only if the added properties pass a limit. */
PlugSelection *plug_selection_new (const PlugMatch *match, GError **error);
void plug_selection_free (PlugSelection *selection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSelection, plug_selection_free)

/* The header of what is kept. */
PlugHeader *plug_selection_get_header (const PlugSelection *selection);

/* Writes the kept part of @frame to @out. It allocates nothing. */
void plug_selection_apply (PlugSelection *selection, const float *frame, float *out);
