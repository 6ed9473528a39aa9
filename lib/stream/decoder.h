/* Turns the packets of one stream of animation into frames and gaps, whatever their encoding.
 * It has one rule: what cannot be decoded is a gap.
 *
 *   plug_decoder_push (decoder, packet, NULL);
 *   header = plug_decoder_get_header (decoder);
 *   while (plug_decoder_next (decoder, &entry))
 *     ...
 *
 * One thread uses a decoder at a time. It needs no reset after a seek or a loss. */
#pragma once

#include "codec/curves.h"
#include "stream/packet.h"

typedef struct _PlugDecoder PlugDecoder;

PlugDecoder *plug_decoder_new (void);
void plug_decoder_free (PlugDecoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugDecoder, plug_decoder_free)

/* Pushing a packet does this too. Fails if nothing can be decoded under @setup. */
gboolean plug_decoder_set_setup (PlugDecoder *decoder, PlugSetup *setup, GError **error);

/* The header of the decoded frames. It is another object after each change of setup. */
PlugHeader *plug_decoder_get_header (const PlugDecoder *decoder);

/* Decodes @packet, in place of the one before. Returns FALSE if it held frames that have become a
 * gap, and @fault says why. That is no reason to stop. */
gboolean plug_decoder_push (PlugDecoder *decoder, const PlugPacket *packet, GError **fault);

/* The next frame or gap of the last packet, or FALSE. Its values last until the next push. Its
 * duration is PLUG_NO_TIME if that of a packet of one frame or gap was. */
gboolean plug_decoder_next (PlugDecoder *decoder, PlugClipEntry *entry);

/* Where the bytes of all the chunks so far went. */
const PlugCurvesStats *plug_decoder_get_stats (const PlugDecoder *decoder);
