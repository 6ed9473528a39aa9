/* The delta codec: one frame in, one packet out, and any packet may be lost. docs/format-delta.md
 * defines it. An encoder or decoder is for one header, and for one thread at a time. */
#pragma once

#include "model/header.h"

typedef struct _PlugDeltaEncoder PlugDeltaEncoder;
typedef struct _PlugDeltaDecoder PlugDeltaDecoder;

/* Every decoded frame will be within @bound of the one that was coded. Fails only if @bound is
 * negative or not a number. */
PlugDeltaEncoder *plug_delta_encoder_new (PlugHeader *header, PlugBound bound, GError **error);
void plug_delta_encoder_free (PlugDeltaEncoder *encoder);

/* Makes scalars also keep to plug_tolerance_for_range(), with their range so far. Call it before
 * the first frame. */
void plug_delta_encoder_follow_ranges (PlugDeltaEncoder *encoder);

/* The header of the coded stream, with `codec_setup` and the sum of the bounds. */
PlugHeader *plug_delta_encoder_get_header (const PlugDeltaEncoder *encoder);

/* The first few packets are keyframes whatever @keyframe says. */
GBytes *plug_delta_encode (PlugDeltaEncoder *encoder, const float *frame, gboolean keyframe);

/* @header is that of the coded stream. Fails if its `codec_setup` is missing or too new. */
PlugDeltaDecoder *plug_delta_decoder_new (PlugHeader *header, GError **error);
void plug_delta_decoder_free (PlugDeltaDecoder *decoder);

/* Writes the header's n_values floats to @frame. Returns FALSE, and changes nothing, if the packet
 * is damaged or too many before it are missing: drop it and go on. Each packet carries a check of
 * its result, so a decoder needs no reset after a seek, a loss or a restart of the encoder. */
gboolean plug_delta_decode (
    PlugDeltaDecoder *decoder, const guint8 *data, gsize size, float *frame);

/* A keyframe that decodes to the same as the last packet that @decoder accepted. */
GBytes *plug_delta_decoder_dup_keyframe (const PlugDeltaDecoder *decoder);

/* Whether a packet decodes with none before it. */
gboolean plug_delta_is_keyframe (const guint8 *data, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugDeltaEncoder, plug_delta_encoder_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugDeltaDecoder, plug_delta_decoder_free)
