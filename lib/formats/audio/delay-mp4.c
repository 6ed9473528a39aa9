#include "base/containers.h"
#include "formats/audio/delay-read.h"

#define MAX_BOXES 1024
#define MP4_AUDIO 0x6d703461 /* mp4a */
#define MP4_FREE 0x66726565
#define NORMAL_SPEED 0x10000

/* The content of an MP4 box. */
typedef struct {
  guint64 start;
  guint64 end;
} Box;

/* The first box of @type in @range, or an empty one. */
static Box
find_box (const PlugPlmInput *file, Box range, const char *type)
{
  for (guint i = 0; i < MAX_BOXES && range.start < range.end; i++) {
    g_autofree guint8 *header = plug_peek_dup (file, range.start, 16);
    guint header_size = plug_load_be32 (header) == 1 ? 16 : 8;
    guint64 size = header_size == 16
        ? (guint64) plug_load_be32 (header + 8) << 32 | plug_load_be32 (header + 12)
        : plug_load_be32 (header);

    if (size < header_size || size > range.end - range.start)
      break;
    if (memcmp (header + 4, type, 4) == 0)
      return (Box){ range.start + header_size, range.start + size };
    range.start += size;
  }
  return (Box){ 0 };
}

/* @path is types with a slash after each but the last. */
static Box
find_path (const PlugPlmInput *file, Box range, const char *path)
{
  range = find_box (file, range, path);
  return path[4] == '\0' ? range : find_path (file, range, path + 5);
}

static guint32
read_word (const PlugPlmInput *file, Box box, guint index)
{
  g_autofree guint8 *bytes = plug_peek_dup (file, box.start + 4 * (guint64) index, 4);

  return 4 * ((guint64) index + 1) <= box.end - box.start ? plug_load_be32 (bytes) : 0;
}

/* In version 1 of a box, times take two words. */
static gboolean
has_64_bit_times (const PlugPlmInput *file, Box box)
{
  return read_word (file, box, 0) >> 24 == 1;
}

static guint64
read_time (const PlugPlmInput *file, Box box, guint index)
{
  guint64 first = read_word (file, box, index);

  return has_64_bit_times (file, box) ? first << 32 | read_word (file, box, index + 1) : first;
}

/* The index of the word after the dates: the time scale in mvhd and mdhd, the track ID in tkhd. */
static guint
after_dates (const PlugPlmInput *file, Box header)
{
  return has_64_bit_times (file, header) ? 5 : 3;
}

static void
add_patch (PlugEncoderDelays *delays, guint64 offset, guint32 value)
{
  PlugPatch patch = { offset, { value >> 24, value >> 16, value >> 8, value } };

  g_array_append_val (delays->patches, patch);
}

/* FALSE unless the track plays one stretch of its media, from the start of the movie. */
static gboolean
read_edit (const PlugPlmInput *file, Box track, guint movie_rate, PlugEncoderDelay *found)
{
  Box list = find_path (file, track, "edts/elst");
  Box media = find_path (file, track, "mdia/mdhd");
  guint64 total = read_time (file, media, after_dates (file, media) + 1);
  guint width = has_64_bit_times (file, list) ? 2 : 1;

  found->is_edit = TRUE;
  found->rate = read_word (file, media, after_dates (file, media));
  found->delay = read_time (file, list, 2 + width);
  if (read_word (file, list, 1) != 1 || read_word (file, list, 2 + 2 * width) != NORMAL_SPEED ||
      found->delay > G_MAXINT32 || found->rate == 0 || movie_rate == 0)
    return FALSE;

  /* The edit's length is in the movie's coarse ticks, so it is ignored if it is within one tick of
   * the media's end. */
  double tick = (double) found->rate / movie_rate;
  double length = (double) read_time (file, list, 2) * tick;

  if (length + tick < (double) (total - MIN (found->delay, total)))
    found->length = (guint64) (length + 0.5);
  return TRUE;
}

static void
hide_itunes_tag (const PlugPlmInput *file, Box tags, PlugEncoderDelays *delays)
{
  gsize size = MIN (tags.end - tags.start, PLUG_MAX_AUDIO_TAG_SIZE);
  g_autofree guint8 *content = plug_peek_dup (file, tags.start, size);
  guint n_found = 0;

  /* Every block that is read goes through all the patches, so their number is limited. */
  for (gsize i = 0; i + 8 <= size && n_found < MAX_BOXES; i++) {
    if (memcmp (content + i, "iTunSMPB", 8) == 0) {
      add_patch (delays, tags.start + i + 4, MP4_FREE);
      n_found++;
    }
  }
}

/* qtdemux 1.22 stops once the media's time reaches the movie's duration, which does not include the
 * delay. So the duration is patched to be longer. */
static void
lengthen_movie (const PlugPlmInput *file, Box header, PlugEncoderDelays *delays)
{
  guint index = after_dates (file, header);
  guint low = index + (has_64_bit_times (file, header) ? 2 : 1);
  guint64 duration = read_word (file, header, low);
  guint64 longest = 0;

  PLUG_FOR_ELEMENTS (const PlugEncoderDelay, track, delays->tracks)
    longest = MAX (track->rate > 0 ? track->delay / track->rate : 0, longest);
  if (duration > 0)
    add_patch (delays, header.start + 4 * (guint64) low,
        MIN (duration + (longest + 1) * read_word (file, header, index), G_MAXUINT32 - 1));
}

void
plug_read_mp4_delays (const PlugPlmInput *file, PlugEncoderDelays *delays)
{
  Box movie = find_box (file, (Box){ 0, G_MAXINT64 }, "moov");
  Box header = find_box (file, movie, "mvhd");
  Box tags = find_box (file, movie, "udta");
  PlugEncoderDelay tagged = plug_find_itunes_delay (file, tags.start, tags.end - tags.start);
  guint movie_rate = read_word (file, header, after_dates (file, header));

  for (guint i = 0; i < MAX_BOXES; i++) {
    Box track = find_box (file, movie, "trak");
    Box track_header = find_box (file, track, "tkhd");
    Box edits = find_box (file, track, "edts");
    PlugEncoderDelay found = { 0 };

    if (track.end == 0)
      break;
    movie.start = track.end;
    if (read_word (file, find_path (file, track, "mdia/minf/stbl/stsd"), 3) != MP4_AUDIO ||
        (edits.end > 0 && !read_edit (file, track, movie_rate, &found)))
      continue;
    if (found.delay == 0 && tagged.delay > 0)
      found = tagged;
    found.track = read_word (file, track_header, after_dates (file, track_header));
    g_array_append_val (delays->tracks, found);
    if (edits.end > 0)
      add_patch (delays, edits.start - 4, MP4_FREE);
  }
  hide_itunes_tag (file, tags, delays);
  lengthen_movie (file, header, delays);
}
