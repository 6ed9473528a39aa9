#include "net/opus.h"

#include "base/wire.h"

#include <string.h>

/* Offsets in the header. Family 0 ends ahead of the streams. */
#define HEAD_VERSION 8
#define HEAD_CHANNELS 9
#define HEAD_FAMILY 18
#define HEAD_STREAMS 19
#define HEAD_COUPLED 20
#define HEAD_MAPPING 21

#define MAX_SURROUND_CHANNELS 8
#define SILENT_CHANNEL 255

#define MAX_FRAME_SIZE 1275
#define MAX_SAMPLES 5760

static gboolean
check_mapping (const guint8 *head, gsize size)
{
  guint n_channels = head[HEAD_CHANNELS];

  if (size < HEAD_MAPPING + n_channels)
    return FALSE;

  guint n_streams = head[HEAD_STREAMS];
  guint n_decoded = n_streams + head[HEAD_COUPLED];

  for (guint i = 0; i < n_channels; i++) {
    if (head[HEAD_MAPPING + i] >= n_decoded && head[HEAD_MAPPING + i] != SILENT_CHANNEL)
      return FALSE;
  }
  return n_streams > 0 && head[HEAD_COUPLED] <= n_streams && n_decoded <= G_MAXUINT8;
}

static gboolean
check_head (GBytes *head)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (head, &size);

  if (size <= HEAD_FAMILY || memcmp (data, "OpusHead", 8) != 0 || data[HEAD_VERSION] > 15)
    return FALSE;

  guint n_channels = data[HEAD_CHANNELS];

  if (data[HEAD_FAMILY] == 0)
    return n_channels == 1 || n_channels == 2;
  return (data[HEAD_FAMILY] == 1 || data[HEAD_FAMILY] == 255) && n_channels > 0 &&
      n_channels <= MAX_SURROUND_CHANNELS && check_mapping (data, size);
}

PlugSetup *
plug_opus_setup_new (GBytes *head)
{
  if (!check_head (head))
    return NULL;

  PlugSetup *setup = plug_setup_new (PLUG_ENCODING_OPUS, NULL);

  /* The header's rate is only that of the original audio, and a decoder may not offer it. */
  setup->rate = PLUG_OPUS_RATE;
  setup->channels = ((const guint8 *) g_bytes_get_data (head, NULL))[HEAD_CHANNELS];
  g_ptr_array_add (setup->codec_headers, g_bytes_ref (head));
  return setup;
}

/* At 48 kHz, by the top five bits of a packet's first byte. */
static guint
get_frame_samples (guint configuration)
{
  static const guint speech[] = { 480, 960, 1920, 2880 };

  if (configuration < 12)
    return speech[configuration % 4];
  return configuration < 16 ? 480u << configuration % 2 : 120u << configuration % 4;
}

static gsize
read_frame_size (PlugCursor *cursor)
{
  gsize first = plug_cursor_u8 (cursor);

  return first < 252 ? first : first + 4 * (gsize) plug_cursor_u8 (cursor);
}

static gsize
read_padding_size (PlugCursor *cursor)
{
  gsize size = 0;
  guint8 part;

  while ((part = plug_cursor_u8 (cursor)) == 255)
    size += 254;
  return size + part;
}

/* Passes over one stream's part of a packet, and returns its samples, or 0 if it is malformed. Only
 * the last part leaves the size of its last frame unsaid. */
static guint
read_stream (PlugCursor *cursor, gboolean is_last)
{
  guint first = plug_cursor_u8 (cursor);
  guint code = first & 3;
  guint layout = code == 3 ? plug_cursor_u8 (cursor) : 0;
  guint n_frames = code == 3 ? layout & 0x3f : MIN (code + 1, 2);
  guint n_alike = code == 2 || layout & 0x80 ? 1 : n_frames;
  guint n_samples = n_frames * get_frame_samples (first >> 3);
  gsize size = layout & 0x40 ? read_padding_size (cursor) : 0;

  if (n_samples == 0 || n_samples > MAX_SAMPLES)
    return 0;
  for (guint i = n_alike; i < n_frames; i++)
    size += read_frame_size (cursor);
  if (!is_last)
    size += n_alike * read_frame_size (cursor);
  plug_cursor_read (cursor, size);

  gsize rest = is_last ? plug_cursor_left (cursor) : 0;

  return !cursor->failed && rest % n_alike == 0 && rest / n_alike <= MAX_FRAME_SIZE ? n_samples : 0;
}

gboolean
plug_opus_check_packet (const PlugSetup *setup, GBytes *packet)
{
  const guint8 *fields = g_bytes_get_data (setup->codec_headers->pdata[0], NULL);
  guint n_streams = fields[HEAD_FAMILY] != 0 ? fields[HEAD_STREAMS] : 1;
  PlugCursor cursor = plug_cursor_from_bytes (packet);
  guint n_samples = read_stream (&cursor, n_streams == 1);

  for (guint i = 2; i <= n_streams; i++) {
    if (read_stream (&cursor, i == n_streams) != n_samples)
      return FALSE;
  }
  return n_samples > 0;
}
