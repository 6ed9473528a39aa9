/* The 32-bit numbers of both trackers' protocols. */
#pragma once

#include "base/wire.h"

static inline guint32
plug_cursor_be32 (PlugCursor *cursor)
{
  guint32 little = plug_cursor_u32 (cursor);

  return GUINT32_SWAP_LE_BE (little);
}

static inline float
plug_cursor_be_float (PlugCursor *cursor)
{
  return plug_float_from_bits (plug_cursor_be32 (cursor));
}

static inline void
plug_append_be32 (GByteArray *out, guint32 value)
{
  plug_append_u32 (out, GUINT32_SWAP_LE_BE (value));
}

static inline void
plug_append_be_float (GByteArray *out, float value)
{
  plug_append_be32 (out, plug_float_to_bits (value));
}
