/* A sound or video file as a source: the audio tracks that can be read, and what is left out.
 * It has no reader of packets. A pipeline decodes it: see audio-input.h. */
#pragma once

#include "formats/audio/damage.h"
#include "formats/source.h"
#include "formats/wav/wav.h"

#include <gst/gst.h>

typedef struct {
  char *id;     /* GStreamer's stream id, or NULL if the file has no other audio */
  guint number; /* as the file has it, or 0 */
} CliMediaTrack;

typedef struct {
  PlugSource parent; /* the end of a stream may be an estimate */
  const char *name;  /* for the streams, while it is being opened */
  GArray *tracks;    /* a CliMediaTrack for each stream: at least one */
  char *path;        /* from which GStreamer reads it, unless it is PCM */
  PlugPlmInput copy; /* at that path, of a file that an exact .plm stores; or zeros */
  PlugWav *wav;      /* or NULL */
  PlugEncoderDelays delays;
  PlugAudioDamage damage;
  GString *left_out;   /* a list for users, with sizes */
  gboolean has_warned; /* of those */
} CliMediaFile;

/* Fails with PLUG_ERROR_UNSUPPORTED, saying what the file is, if it has no audio to read; but not
 * so if it is damaged, or has the name of a sound file and the content of nothing known. */
PlugSource *cli_media_file_open (const PlugPlmInput *input, const char *name, GError **error);

/* NULL for any other source. */
CliMediaFile *cli_media_file_from_source (PlugSource *source);

/* Whether GStreamer is sure that it knows the type of a binary file. */
gboolean cli_input_is_media (const PlugPlmInput *input);

/* Whether its extension is one that only sound files have. */
gboolean cli_path_is_named_as_sound (const char *path);

/* Whether plugwavsrc, or for an exact .plm plumedemux, reads it with no decoder. */
static inline gboolean
cli_media_file_is_pcm (const CliMediaFile *file)
{
  return file->wav != NULL && file->wav->sample_format != NULL;
}

/* Whether @caps are of a file with streams inside, and of an audio stream. */
gboolean cli_caps_are_container (const GstCaps *caps);
gboolean cli_caps_are_audio (const GstCaps *caps);

/* A @timestamp ahead of the pad's segment counts as its start. */
GstClockTime cli_pad_get_running_time (
    GstPad *pad, GstClockTime timestamp, GstClockTime without_segment);

/* FALSE for a decoder that would give the audio of @caps early or late. */
gboolean cli_decoder_keeps_time (GstElementFactory *factory, const GstCaps *caps);

/* Works around the faults of the elements that read @file. Either may be NULL. */
void cli_media_file_set_up (const CliMediaFile *file, GstElement *filesrc, GstElement *decodebin);

/* Makes @filesrc give the file with its patches. */
void cli_media_file_patch (const CliMediaFile *file, GstElement *filesrc);
