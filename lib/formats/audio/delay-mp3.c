#include "formats/audio/delay-read.h"

/* Samples that the decoder's own filters add, on top of the delay that a file states. */
#define MP3_DECODER_DELAY 529
#define ID3_HEADER_SIZE 10
/* For the first frame, and any padding ahead of it. */
#define MP3_SEARCH_SIZE 8192
#define LAME_DELAY_OFFSET 21

const guint8 *
plug_find_xing_header (const guint8 *frame)
{
  const guint8 *xing = frame + 4 + plug_mp3_side_info_size (plug_load_be32 (frame));

  return memcmp (xing, "Xing", 4) == 0 || memcmp (xing, "Info", 4) == 0 ? xing : NULL;
}

/* @frame is the first of a layer III stream. FALSE unless it holds a Xing header with LAME's
 * extension, which FFmpeg writes too. */
static gboolean
read_lame_header (const guint8 *frame, PlugEncoderDelay *found)
{
  const guint8 *xing = plug_find_xing_header (frame);

  if (xing == NULL)
    return FALSE;

  /* Each flag stands for a field: the frames, the bytes, a table for seeking and the quality. */
  guint32 flags = plug_load_be32 (xing + 4);
  const guint8 *lame = xing + 8 + (flags & 1 ? 4 : 0) + (flags & 2 ? 4 : 0) +
      (flags & 4 ? 100 : 0) + (flags & 8 ? 4 : 0);
  guint64 n_frames = flags & 1 ? plug_load_be32 (xing + 8) : 0;
  guint64 total = n_frames * plug_mp3_samples_per_frame (plug_load_be32 (frame));
  guint delay = plug_load_be32 (lame + LAME_DELAY_OFFSET) >> 20;
  guint padding = plug_load_be32 (lame + LAME_DELAY_OFFSET) >> 8 & 0xfff;

  if (!g_ascii_isalpha (lame[0]) || (delay == 0 && padding == 0))
    return FALSE;
  found->delay = delay + MP3_DECODER_DELAY;
  found->length = total - MIN (total, delay + padding);
  return TRUE;
}

guint64
plug_skip_id3 (const PlugPlmInput *file, guint64 offset)
{
  for (;;) {
    g_autofree guint8 *header = plug_peek_dup (file, offset, ID3_HEADER_SIZE);
    guint64 size = 0;

    if (memcmp (header, "ID3", 3) != 0)
      return offset;
    for (guint i = 6; i < ID3_HEADER_SIZE; i++)
      size = size << 7 | (header[i] & 0x7f);
    offset += size + (header[5] & 0x10 ? 2 : 1) * (guint64) ID3_HEADER_SIZE;
  }
}

/* Layer III, with a version, bit rate and sample rate that are not reserved. */
static gboolean
is_mp3_frame (const guint8 *frame)
{
  return frame[0] == 0xff && (frame[1] & 0xe6) == 0xe2 && (frame[1] & 0x18) != 0x08 &&
      frame[2] >> 4 != 0xf && (frame[2] & 0x0c) != 0x0c;
}

guint64
plug_find_first_mp3_frame (const PlugPlmInput *file)
{
  guint64 start = plug_skip_id3 (file, 0);
  g_autofree guint8 *top = plug_peek_dup (file, start, MP3_SEARCH_SIZE + 4);
  const guint8 *frame = top;

  /* Tag editors can leave scraps of an older tag behind theirs. */
  while ((*frame == 0 || (start > 0 && !is_mp3_frame (frame))) && frame < top + MP3_SEARCH_SIZE)
    frame++;
  return is_mp3_frame (frame) ? start + (guint64) (frame - top) : file->size;
}

void
plug_read_mp3_delays (const PlugPlmInput *file, PlugEncoderDelays *delays)
{
  guint64 start = plug_find_first_mp3_frame (file);
  g_autofree guint8 *frame = plug_peek_dup (file, start, PLUG_MP3_HEADERS_SIZE);
  PlugEncoderDelay found = { 0 };

  if (start >= file->size)
    return;
  if (!read_lame_header (frame, &found)) {
    found = plug_find_itunes_delay (file, 0, plug_skip_id3 (file, 0));
    found.delay += found.delay > 0 ? MP3_DECODER_DELAY : 0;
  }
  g_array_append_val (delays->tracks, found);
}
