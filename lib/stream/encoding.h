/* The kinds of stream, and the ways in which each can be coded. */
#pragma once

#include <glib.h>

#define PLUG_MEDIA_CURVES "application/x-plug-curves"
#define PLUG_MEDIA_DELTA "application/x-plug-delta"
#define PLUG_MEDIA_RAW "application/x-plug-raw"
#define PLUG_MEDIA_UNKNOWN "application/x-plume-unknown"

/* Opus counts its samples at this rate, whatever went in. */
#define PLUG_OPUS_RATE 48000

typedef enum {
  PLUG_STREAM_ANIMATION,
  PLUG_STREAM_AUDIO,
  PLUG_STREAM_SAMPLES,
  PLUG_STREAM_UNKNOWN, /* from a later version: it can be copied, but not decoded */
  PLUG_STREAM_N_KINDS,
} PlugStreamKind;

/* These numbers are never stored: each stored format maps them to its own. */
typedef enum {
  PLUG_ENCODING_CURVES,
  PLUG_ENCODING_DELTA,
  PLUG_ENCODING_RAW,
  PLUG_ENCODING_PCM,
  PLUG_ENCODING_FLAC,
  PLUG_ENCODING_OPUS,
  PLUG_ENCODING_UNKNOWN,
  PLUG_N_ENCODINGS,
} PlugEncoding;

/* "plug", "audio", "sample" or "unknown", as in the names of pads. */
const char *plug_stream_kind_name (PlugStreamKind kind);

PlugStreamKind plug_encoding_kind (PlugEncoding encoding);

/* "curves", "delta", "raw", "pcm", "flac", "opus" or "unknown". */
const char *plug_encoding_name (PlugEncoding encoding);

/* Whether decoding can begin at a packet. A gap is such a place, unless the frames after it may be
 * deltas. */
static inline gboolean
plug_encoding_is_key (PlugEncoding encoding, gboolean is_gap, gboolean is_delta)
{
  return is_gap ? encoding != PLUG_ENCODING_DELTA : !is_delta;
}

/* The name of its GStreamer caps. */
const char *plug_encoding_media_type (PlugEncoding encoding);

/* FALSE if no encoding has @media_type. */
gboolean plug_encoding_from_media_type (const char *media_type, PlugEncoding *encoding);
