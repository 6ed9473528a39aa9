/* A channel of floats as 24-bit integers, which FLAC can code, and the rest of their bits. */
#pragma once

#include "codec/curves/bits.h"
#include "codec/exact/pcm/channel.h"

#define PLUG_FLOATS_DEPTH 24

/* Fills @integers, and adds to @details and @escapes. Where it costs little, the integers have the
 * scale of @partner's, so that FLAC can use the likeness of the two. @partner may be @channel. */
void plug_floats_split (const PlugPcmChannel *channel, const PlugPcmChannel *partner,
    gint32 *integers, PlugBitWriter *details, GByteArray *escapes);

/* Fills @channel. FALSE if the parts, which cannot be trusted, do not fit together. */
gboolean plug_floats_join (
    const gint32 *integers, PlugCursor details, PlugCursor escapes, const PlugPcmChannel *channel);
