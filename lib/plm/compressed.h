/* A message inside another, in one of several fields: deflated, in columns or, if it is a header,
 * modelled. A reader that does not know the field looks in the deflated one and finds it empty,
 * which is not valid deflate, so it fails rather than misreads. */
#pragma once

#include "base/wire.h"

void plug_plm_put_deflated (GByteArray *out, guint number, PlugCursor message);

/* Uses whichever field suits @message. */
void plug_plm_put_compressed (
    GByteArray *out, guint deflated_number, guint columns_number, PlugCursor message);

/* Replaces the field at the end of @out, from @start on, if @header is smaller when modelled. */
void plug_plm_try_modelled (GByteArray *out, guint start, guint number, PlugCursor header);

GBytes *plug_plm_find_compressed (
    PlugCursor outer, guint deflated_number, guint columns_number, GError **error);
