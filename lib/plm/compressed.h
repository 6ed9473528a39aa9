/* A message inside another, in one of two fields: deflated, or in columns. A reader that knows only
 * the first finds it empty, which is not valid deflate, so it fails rather than misreads. */
#pragma once

#include "base/wire.h"

void plug_plm_put_deflated (GByteArray *out, guint number, PlugCursor message);

/* Uses whichever field suits @message. */
void plug_plm_put_compressed (
    GByteArray *out, guint deflated_number, guint columns_number, PlugCursor message);

GBytes *plug_plm_find_compressed (
    PlugCursor outer, guint deflated_number, guint columns_number, GError **error);
