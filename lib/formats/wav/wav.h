/* WAV files: RIFF, RF64 for those past 4 GiB, and the time reference of Broadcast Wave. */
#pragma once

#include "base/units.h"
#include "plm/input.h"

#define PLUG_WAV_SNIFF_SIZE 12

typedef enum {
  PLUG_WAV_INTEGER = 1, /* unsigned if one byte wide, otherwise signed */
  PLUG_WAV_FLOAT = 3,
  PLUG_WAV_EXTENSIBLE = 0xfffe,
} PlugWavTag;

typedef struct {
  guint tag; /* a PlugWavTag, or the number of a codec. It is never PLUG_WAV_EXTENSIBLE. */
  guint rate;
  guint channels;
  guint frame_size; /* the bytes of one sample of every channel */
  guint32 speakers; /* WAV's channel mask, with a bit for each channel; 0 for separate tracks */
} PlugWavFormat;

typedef struct {
  char id[5];
  guint64 offset; /* of its content */
  guint64 size;
} PlugWavChunk;

typedef struct {
  PlugWavFormat format;
  guint64 data_offset;
  guint64 data_size;
  const char *sample_format; /* as "S16LE"; or NULL if the samples need a decoder */
  guint64 n_samples;         /* of one channel, and 0 without @sample_format */
  guint64 duration;
  guint64 time_reference; /* nanoseconds from midnight to the first sample, or PLUG_NO_TIME */
  GArray *unread;         /* of PlugWavChunk: those that hold more than the fields above */
  char *fault;            /* what was wrong with the stated size of the samples, or NULL */
  gboolean is_cut;        /* that size is more than the file holds */
} PlugWav;

gboolean plug_wav_sniff (const guint8 *top, gsize size);

/* Reads all but the samples from @input, which must be able to seek. */
PlugWav *plug_wav_read (const PlugPlmInput *input, GError **error);
void plug_wav_free (PlugWav *wav);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugWav, plug_wav_free)

/* The speakers that a file means if it names none. */
static inline guint32
plug_wav_default_speakers (guint channels)
{
  return channels == 2 ? 0x3 : 0;
}

#define PLUG_WAV_UNKNOWN_SIZE G_MAXUINT64

typedef struct {
  PlugWavFormat format;
  guint64 time_reference;
  gboolean may_be_large; /* leave room to become RF64 */
} PlugWavHeader;

/* All that comes before @data_size bytes of samples. Its length does not depend on @data_size, so
 * it can be written again at the end. A known, odd number of bytes must be followed by a zero. */
GBytes *plug_wav_header_write (const PlugWavHeader *header, guint64 data_size, GError **error);
