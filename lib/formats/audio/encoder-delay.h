/* MP3 and AAC encoders add samples to both ends of the sound. A file may say how many: in an MP3's
 * LAME header, an iTunSMPB tag, an MP4's edit list or Matroska's CodecDelay. */
#pragma once

#include "plm/input.h"

typedef struct {
  guint track;      /* its number in the file, or 0 in a bare MP3 */
  guint64 delay;    /* to drop from the start of the decoded audio */
  guint64 length;   /* to keep after that, or 0 if it is not known */
  guint rate;       /* units of those two in a second, or 0 for decoded samples */
  gboolean is_edit; /* from an edit list, which may cut real audio as well as padding */
} PlugEncoderDelay;

/* Four bytes to put in place of the file's own. */
typedef struct {
  guint64 offset;
  guint8 bytes[4];
} PlugPatch;

typedef struct {
  GArray *tracks; /* of PlugEncoderDelay. Opus is not here, since its own header says the same. */
  /* Of PlugPatch. They hide an MP4's edit list and tag from the demuxer, so that it outputs every
   * frame. Otherwise it drops the frame that primes the decoder, and may drop the last as well. */
  GArray *patches;
} PlugEncoderDelays;

void plug_encoder_delays_read (const PlugPlmInput *file, PlugEncoderDelays *delays);
void plug_encoder_delays_clear (PlugEncoderDelays *delays);

/* That of @track, or zeros. */
PlugEncoderDelay plug_encoder_delays_find (const PlugEncoderDelays *delays, guint track);

/* Applies the patches to @data, which is from @offset in the file. */
void plug_encoder_delays_patch (
    const PlugEncoderDelays *delays, guint64 offset, guint8 *data, gsize size);
