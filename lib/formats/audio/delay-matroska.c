#include "formats/audio/delay-read.h"

#include "base/units.h"

#define MATROSKA_TOP_SIZE (256 << 10)
#define MATROSKA_TRACKS 0x1654ae6b
#define MATROSKA_TRACK 0xae
#define MATROSKA_TRACK_NUMBER 0xd7
#define MATROSKA_CODEC 0x86
#define MATROSKA_CODEC_DELAY 0x56aa

guint64
plug_read_ebml_number (PlugCursor *cursor, gboolean is_id)
{
  guint64 value = plug_cursor_u8 (cursor);
  guint more = 8 - g_bit_storage (value);

  if (!is_id)
    value &= 0x7f >> more;
  while (more-- > 0)
    value = value << 8 | plug_cursor_u8 (cursor);
  return value;
}

void
plug_read_matroska_delays (const PlugPlmInput *file, PlugEncoderDelays *delays)
{
  g_autofree guint8 *top = plug_peek_dup (file, 0, MATROSKA_TOP_SIZE);
  PlugCursor cursor = plug_cursor (top, MATROSKA_TOP_SIZE);
  PlugEncoderDelay found = { 0 };
  gboolean is_opus = FALSE;

  for (guint64 id = 0; id != PLUG_MATROSKA_CLUSTER && !cursor.failed;) {
    id = plug_read_ebml_number (&cursor, TRUE);

    guint64 size = plug_read_ebml_number (&cursor, FALSE);
    gboolean is_entered =
        id == PLUG_MATROSKA_SEGMENT || id == MATROSKA_TRACKS || id == MATROSKA_TRACK;
    const guint8 *content = plug_cursor_read (&cursor, is_entered ? 0 : size);
    guint32 value = 0;

    for (guint i = 0; !is_entered && !cursor.failed && size <= 8 && i < size; i++)
      value = value << 8 | content[i];
    if (id == MATROSKA_TRACK || id == PLUG_MATROSKA_CLUSTER || cursor.failed) {
      if (found.delay > 0 && !is_opus)
        g_array_append_val (delays->tracks, found);
      found = (PlugEncoderDelay){ .rate = PLUG_SECOND };
    } else if (id == MATROSKA_TRACK_NUMBER) {
      found.track = value;
    } else if (id == MATROSKA_CODEC) {
      is_opus = size >= 6 && memcmp (content, "A_OPUS", 6) == 0;
    } else if (id == MATROSKA_CODEC_DELAY) {
      found.delay = value;
    }
  }
}
