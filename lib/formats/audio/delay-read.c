#include "formats/audio/delay-read.h"

#define MAX_DELAY 16384

/* The tag's text is hexadecimal: a zero, the delay, the padding and the length. Dropping the zero
 * bytes lets one pattern match it in MP4 and in any of ID3's encodings. */
PlugEncoderDelay
plug_find_itunes_delay (const PlugPlmInput *file, guint64 offset, guint64 size)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("iTunSMPB.{0,16}?[[:xdigit:]]{8} ([[:xdigit:]]{8}) [[:xdigit:]]{8} "
                   "([[:xdigit:]]{16})",
          G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autofree guint8 *text = plug_peek_dup (file, offset, MIN (size, PLUG_MAX_AUDIO_TAG_SIZE));
  g_autoptr (GMatchInfo) match = NULL;
  gsize length = 0;

  for (gsize i = 0; i < MIN (size, PLUG_MAX_AUDIO_TAG_SIZE); i++) {
    if (text[i] != 0)
      text[length++] = text[i];
  }
  text[length] = 0;
  if (!g_regex_match (pattern, (const char *) text, 0, &match))
    return (PlugEncoderDelay){ 0 };

  g_autofree char *delay = g_match_info_fetch (match, 1);
  g_autofree char *samples = g_match_info_fetch (match, 2);
  PlugEncoderDelay found = { .delay = g_ascii_strtoull (delay, NULL, 16),
    .length = g_ascii_strtoull (samples, NULL, 16) };

  return found.delay <= MAX_DELAY && found.length <= G_MAXINT64 ? found : (PlugEncoderDelay){ 0 };
}

void
plug_encoder_delays_read (const PlugPlmInput *file, PlugEncoderDelays *delays)
{
  g_autofree guint8 *top = plug_peek_dup (file, 0, 8);

  delays->tracks = g_array_new (FALSE, FALSE, sizeof (PlugEncoderDelay));
  delays->patches = g_array_new (FALSE, FALSE, sizeof (PlugPatch));
  if (plug_load_be32 (top) == PLUG_MATROSKA_MAGIC)
    plug_read_matroska_delays (file, delays);
  else if (memcmp (top + 4, "ftyp", 4) == 0)
    plug_read_mp4_delays (file, delays);
  else
    plug_read_mp3_delays (file, delays);
}
