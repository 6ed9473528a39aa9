/* Finding where a sound or video file is cut or damaged. GStreamer's parsers pass over such places
 * without a word, and may close up the hole. */
#pragma once

#include "formats/audio/damage-mp3.h"

typedef enum {
  PLUG_AUDIO_FILE_OTHER,
  PLUG_AUDIO_FILE_FLAC,
  PLUG_AUDIO_FILE_MATROSKA,
  PLUG_AUDIO_FILE_OGG,
} PlugAudioFileKind;

typedef struct {
  PlugAudioFileKind kind;
  gboolean is_cut;        /* the end of the file is missing or damaged */
  gboolean has_holes;     /* so is some earlier part of an Ogg or Matroska file */
  gboolean lacks_start;   /* its first audio is lost, so the rest does not start at time 0 */
  gboolean is_unreadable; /* an Ogg file has lost its headers, or all that follows them */
  guint64 first_sample;   /* of a FLAC file: not 0 if it was copied out of a longer stream */
  GArray *mp3_holes;      /* of PlugAudioHole */
} PlugAudioDamage;

/* Reads through @file. @delays are the file's, and gain patches that lead a demuxer past the
 * damage, or put a silent frame in place of each that an MP3 has lost. */
void plug_audio_damage_find (
    const PlugPlmInput *file, PlugEncoderDelays *delays, PlugAudioDamage *damage);
void plug_audio_damage_clear (PlugAudioDamage *damage);
