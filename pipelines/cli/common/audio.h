#pragma once

#include "common/pipeline.h"

typedef enum {
  CLI_AUDIO_AUTO, /* FLAC for PCM of 16 and 24 bits, other audio unchanged */
  CLI_AUDIO_FLAC,
  CLI_AUDIO_OPUS,
  CLI_AUDIO_PCM, /* in a format that a WAV file can hold */
} CliAudioCodec;

extern const char *const cli_audio_codec_names[];

/* A plugaudiotranscode that gives @codec. */
GstElement *cli_audio_coder_new (CliAudioCodec codec);

/* Appends an audioconvert for stereo. It can also mix separate tracks, which have no speakers to
 * go by: each goes equally to both sides. */
GstElement *cli_append_mixdown (CliPipeline *pipeline, GstElement *tail);
