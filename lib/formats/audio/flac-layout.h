/* Which channel of a FLAC stream is for which speaker. */
#pragma once

#include <glib.h>

#define PLUG_FLAC_MAX_CHANNELS 8
/* An early flacenc, as in GStreamer 1.22, has rear speakers where 6.1 has side ones. */
#define PLUG_FLAC_EARLY_SPEAKERS_OF_7 0x13f
/* The comment that overrules the default speakers (RFC 9639, section 8.6.2). */
#define PLUG_FLAC_MASK_COMMENT "WAVEFORMATEXTENSIBLE_CHANNEL_MASK="

typedef struct {
  guint32 speakers; /* as in WAV */
  /* The stream is from a flacenc that put the rear channels ahead of the centre and LFE. */
  gboolean has_early_order;
} PlugFlacLayout;

/* @channels is from 1 to 8. */
guint32 plug_flac_default_speakers (guint channels);

/* @headers are of GBytes: the packets of FLAC's Ogg mapping. */
PlugFlacLayout plug_flac_read_layout (const GPtrArray *headers, guint channels);
