/* Compresses a plug.Header with a model that knows what headers are like.
 * docs/format-header.md specifies it. */
#pragma once

#include "base/wire.h"

/* The model is slower than deflate, so it is not used for more bytes than this. */
#define PLUG_MAX_MODELLED_HEADER_SIZE (16 << 10)

/* @header may be any bytes. NULL if it, or its transcript, is too large. */
GBytes *plug_header_codec_encode (PlugCursor header);

GBytes *plug_header_codec_decode (PlugCursor coded, GError **error);
