#pragma once

#include <gst/gst.h>

typedef enum {
  CLI_AUDIO_AUTO, /* FLAC for PCM of 16 and 24 bits, other audio unchanged */
  CLI_AUDIO_FLAC,
  CLI_AUDIO_OPUS,
  CLI_AUDIO_PCM, /* in a format that a WAV file can hold */
} CliAudioCodec;

/* An element that takes PCM, FLAC or Opus, and gives @codec. It chooses its parts when it sees the
 * caps. What is in that codec already passes untouched, and it warns of any loss but Opus's own. */
GstElement *cli_audio_coder_new (CliAudioCodec codec);
