#include "formats/audio/flac-layout.h"

#include "base/wire.h"

#define COMMENT_BLOCK 4
#define FIRST_PACKET_SIZE 51
/* In that packet. */
#define FRAME_SIZES_OFFSET 21
#define MD5_OFFSET 35

guint32
plug_flac_default_speakers (guint channels)
{
  static const guint32 masks[] = { 0, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f };

  return masks[channels - 1];
}

/* An encoder that writes a file seeks back to fill in these fields. In a stream they stay 0. */
static gboolean
was_streamed (GBytes *first)
{
  static const guint8 zeros[16];
  gsize size = 0;
  const guint8 *data = g_bytes_get_data (first, &size);

  return size >= FIRST_PACKET_SIZE && memcmp (data + FRAME_SIZES_OFFSET, zeros, 6) == 0 &&
      memcmp (data + MD5_OFFSET, zeros, 16) == 0;
}

static char *
read_string (PlugCursor *cursor)
{
  guint32 size = plug_cursor_u32 (cursor);
  const guint8 *text = plug_cursor_read (cursor, size);

  return g_strndup (cursor->failed ? "" : (const char *) text, cursor->failed ? 0 : size);
}

/* Nothing in a stream names the version of GStreamer. But flacenc changed its order after libFLAC
 * 1.5 came out, so an older library means the early order. */
static gboolean
is_early_vendor (const char *vendor)
{
  return g_regex_match_simple ("^reference libFLAC 1\\.[0-4]\\.", vendor, G_REGEX_RAW, 0);
}

PlugFlacLayout
plug_flac_read_layout (const GPtrArray *headers, guint channels)
{
  PlugFlacLayout layout = { .speakers = plug_flac_default_speakers (channels) };

  for (guint i = 1; i < headers->len; i++) {
    PlugCursor block = plug_cursor_from_bytes (headers->pdata[i]);

    if ((plug_cursor_u32 (&block) & 0x7f) != COMMENT_BLOCK)
      continue;

    g_autofree char *vendor = read_string (&block);

    for (guint32 n = plug_cursor_u32 (&block); n > 0 && !block.failed; n--) {
      g_autofree char *comment = read_string (&block);
      const gsize length = strlen (PLUG_FLAC_MASK_COMMENT);

      if (g_ascii_strncasecmp (comment, PLUG_FLAC_MASK_COMMENT, length) == 0)
        return (PlugFlacLayout){ (guint32) g_ascii_strtoull (comment + length, NULL, 16), FALSE };
    }
    layout.has_early_order =
        channels > 6 && is_early_vendor (vendor) && was_streamed (headers->pdata[0]);
  }
  if (layout.has_early_order && channels == 7)
    layout.speakers = PLUG_FLAC_EARLY_SPEAKERS_OF_7;
  return layout;
}
