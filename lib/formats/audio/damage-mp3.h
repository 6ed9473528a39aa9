/* The part of plug_audio_damage_find() for MP3. */
#pragma once

#include "formats/audio/encoder-delay.h"

/* In nanoseconds. */
typedef struct {
  guint64 start;
  guint64 end; /* PLUG_NO_TIME if nothing says how long it is */
} PlugAudioHole;

/* Appends a PlugAudioHole to @lost for each hole. FALSE if @file is an MP3 that is cut short. */
gboolean plug_check_mp3 (const PlugPlmInput *file, PlugEncoderDelays *delays, GArray *lost);
