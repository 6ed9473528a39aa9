/* The parsers behind plug_encoder_delays_read(), and what the search for damage shares. */
#pragma once

#include "base/wire.h"
#include "formats/audio/encoder-delay.h"
#include "formats/audio/peek.h"

#define PLUG_MAX_AUDIO_TAG_SIZE (16 << 20)
#define PLUG_MP3_HEADERS_SIZE 256
#define PLUG_MP3_MPEG1_BIT 0x80000
#define PLUG_MATROSKA_MAGIC 0x1a45dfa3
#define PLUG_MATROSKA_SEGMENT 0x18538067
#define PLUG_MATROSKA_CLUSTER 0x1f43b675

static inline guint32
plug_load_be32 (const guint8 *bytes)
{
  return (guint32) bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* For these two, @header is the first four bytes of a layer III frame. */
static inline guint
plug_mp3_samples_per_frame (guint32 header)
{
  return header & PLUG_MP3_MPEG1_BIT ? 1152 : 576;
}

static inline guint
plug_mp3_side_info_size (guint32 header)
{
  gboolean is_mono = (header >> 6 & 3) == 3;

  return header & PLUG_MP3_MPEG1_BIT ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17);
}

/* What an iTunSMPB tag among the @size bytes at @offset says, or zeros. */
PlugEncoderDelay plug_find_itunes_delay (const PlugPlmInput *file, guint64 offset, guint64 size);

/* An EBML number, whose leading zeros say how many more bytes it has. An id keeps its marker. */
guint64 plug_read_ebml_number (PlugCursor *cursor, gboolean is_id);

/* The offset after any ID3v2 tags at @offset. */
guint64 plug_skip_id3 (const PlugPlmInput *file, guint64 offset);

/* Its offset, or the size of the file if that is no MP3. */
guint64 plug_find_first_mp3_frame (const PlugPlmInput *file);

/* In the first PLUG_MP3_HEADERS_SIZE bytes of that frame; or NULL. */
const guint8 *plug_find_xing_header (const guint8 *frame);

void plug_read_matroska_delays (const PlugPlmInput *file, PlugEncoderDelays *delays);
void plug_read_mp3_delays (const PlugPlmInput *file, PlugEncoderDelays *delays);
void plug_read_mp4_delays (const PlugPlmInput *file, PlugEncoderDelays *delays);
