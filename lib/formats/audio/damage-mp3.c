/* MP3 frames have no numbers. How many a hole has taken follows from its size if the bit rate is
 * constant, or from the count in a LAME header if there is only one hole. */
#include "formats/audio/damage-mp3.h"

#include "base/containers.h"
#include "base/units.h"
#include "formats/audio/delay-read.h"

#define FORMAT_MASK 0xfffe0c00 /* the sync word, version, layer and sample rate */
#define NO_CRC_BIT 0x10000
#define BIT_RATE_MASK 0xf000
#define BIT_RATE_STEP 0x1000
#define PADDING_BIT 0x200
#define MAX_PATCHES_PER_FRAME 9
#define N_FRAMES_TO_TRUST 3
#define SEARCH_SIZE 4096
/* They bound the patches, which are searched for every block that is read. */
#define MAX_HOLES 1000
#define MAX_SILENT_FRAMES 20000

/* The bytes that are no frames, with the frame before them, in which the damage began. */
typedef struct {
  guint64 offset;
  guint64 size;
  guint64 n_before; /* whole frames */
} Hole;

typedef struct {
  const PlugPlmInput *file;
  guint32 model; /* the header of a frame of audio */
  guint64 n_frames;
  gboolean is_variable;
  gboolean is_joined;
  gboolean ends_badly; /* within a frame, or with more than a few bytes that are nothing known */
  GArray *holes;
} Scan;

static guint
sample_rate (guint32 header)
{
  static const guint rates[] = { 44100, 48000, 32000, 0 };

  return rates[header >> 10 & 3] >> (header & PLUG_MP3_MPEG1_BIT ? 0 : header & 0x100000 ? 1 : 2);
}

/* The mean at the header's bit rate, which padding keeps to. 0 for a free or reserved rate. */
static double
mean_size (guint32 header)
{
  static const guint16 kbits[2][16] = {
    { 0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160 },
    { 0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320 },
  };

  return 125.0 * kbits[(header & PLUG_MP3_MPEG1_BIT) != 0][header >> 12 & 15] *
      plug_mp3_samples_per_frame (header) / sample_rate (header);
}

static guint
frame_size (guint32 header)
{
  return (guint) mean_size (header) + (header & PADDING_BIT ? 1 : 0);
}

/* The header at @offset, or 0 if it is not one of this stream. */
static guint32
read_header (const Scan *scan, guint64 offset)
{
  guint8 bytes[4];

  plug_peek (scan->file, offset, bytes, sizeof bytes);

  guint32 header = plug_load_be32 (bytes);

  return ((header ^ scan->model) & FORMAT_MASK) == 0 && mean_size (header) > 0 ? header : 0;
}

static gboolean
begins_frames (const Scan *scan, guint64 offset)
{
  for (guint i = 0; i < N_FRAMES_TO_TRUST && offset != scan->file->size; i++) {
    guint32 header = read_header (scan, offset);

    if (header == 0)
      return FALSE;
    offset += frame_size (header);
  }
  return TRUE;
}

/* Returns the size of the file if there are no more. */
static guint64
find_frames (const Scan *scan, guint64 offset)
{
  for (; offset < scan->file->size; offset += SEARCH_SIZE) {
    guint8 bytes[SEARCH_SIZE];

    plug_peek (scan->file, offset, bytes, sizeof bytes);
    for (guint i = 0; i < sizeof bytes; i++) {
      if (bytes[i] == 0xff && begins_frames (scan, offset + i))
        return offset + i;
    }
  }
  return scan->file->size;
}

static gboolean
is_tag (const PlugPlmInput *file, guint64 offset)
{
  char top[8];

  plug_peek (file, offset, top, sizeof top);
  return memcmp (top, "ID3", 3) == 0 || memcmp (top, "TAG", 3) == 0 ||
      memcmp (top, "APETAGEX", 8) == 0 || memcmp (top, "LYRICSBE", 8) == 0;
}

static void
walk_frames (Scan *scan, guint64 offset)
{
  const PlugPlmInput *file = scan->file;
  guint last_size = 0;

  while (offset < file->size && scan->holes->len < MAX_HOLES) {
    guint32 header = read_header (scan, offset);

    if (header != 0) {
      scan->model = scan->n_frames++ == 0 ? header : scan->model;
      scan->is_variable |= ((header ^ scan->model) & BIT_RATE_MASK) != 0;
      last_size = frame_size (header);
      offset += last_size;
      scan->ends_badly = offset > file->size;
      continue;
    }

    guint64 next = find_frames (scan, plug_skip_id3 (file, offset));

    if (next < file->size && is_tag (file, offset)) {
      scan->is_joined = TRUE;
    } else if (next < file->size) {
      scan->n_frames -= last_size > 0;
      g_array_append_vals (
          scan->holes, &(Hole){ offset - last_size, next - offset + last_size, scan->n_frames }, 1);
    } else {
      scan->ends_badly = !is_tag (file, offset) && next - offset > 2 * (guint64) last_size;
    }
    offset = next;
  }
}

/* How many frames @hole has taken, or 0 if that is not known. */
static guint64
count_lost (const Scan *scan, const Hole *hole, guint64 n_stated)
{
  double size = mean_size (scan->model);
  guint64 n = (guint64) ((double) hole->size / size + 0.5);

  if (!scan->is_variable && ABS ((double) hole->size - (double) n * size) <= 2)
    return n;
  return scan->holes->len == 1 && !scan->is_joined ? n_stated - MIN (scan->n_frames, n_stated) : 0;
}

/* The header of the largest frame of at most @size bytes, or 0. */
static guint32
fit_frame (guint32 model, guint64 size)
{
  guint32 header = model | NO_CRC_BIT | BIT_RATE_MASK;

  while ((header -= BIT_RATE_STEP) & BIT_RATE_MASK) {
    if (frame_size (header & ~PADDING_BIT) <= size)
      return frame_size (header | PADDING_BIT) <= size ? header | PADDING_BIT
                                                       : header & ~PADDING_BIT;
  }
  return 0;
}

static guint
side_info_offset (guint32 header)
{
  return header & NO_CRC_BIT ? 4 : 6;
}

/* A frame whose side information is zeros decodes as silence. */
static void
silence_frame (guint64 offset, guint32 header, GArray *patches)
{
  PlugPatch patch = { offset,
    { header >> 24, header >> 16 & 0xff, header >> 8 & 0xff, header & 0xff } };
  guint size = plug_mp3_side_info_size (header);

  g_array_append_val (patches, patch);
  for (guint at = 0; at < size; at += sizeof patch.bytes) {
    patch = (PlugPatch){ .offset = offset + side_info_offset (header) +
          MIN (at, size - sizeof patch.bytes) };
    g_array_append_val (patches, patch);
  }
}

/* FALSE if @n do not fit. */
static gboolean
add_silent_frames (const Scan *scan, Hole hole, guint64 n, GArray *patches)
{
  if (n == 0 || n + patches->len / MAX_PATCHES_PER_FRAME > MAX_SILENT_FRAMES ||
      fit_frame (scan->model, hole.size / n) == 0)
    return FALSE;
  for (; n > 0; n--) {
    guint32 header = fit_frame (scan->model, hole.size / n);

    silence_frame (hole.offset, header, patches);
    hole.offset += frame_size (header);
    hole.size -= frame_size (header);
  }
  return TRUE;
}

/* A frame's data may begin in those before it. Silences the frames after @hole whose data begin in
 * it, since they would be loud noise, and returns how many they are. */
static guint
silence_dependents (const Scan *scan, const Hole *hole, GArray *patches)
{
  guint64 offset = hole->offset + hole->size;
  guint32 header = 0;
  guint n = 0;

  for (guint stored = 0; (header = read_header (scan, offset)) != 0; n++) {
    guint8 top[2];

    plug_peek (scan->file, offset + side_info_offset (header), top, sizeof top);
    if ((header & PLUG_MP3_MPEG1_BIT ? (guint) top[0] << 1 | top[1] >> 7 : top[0]) <= stored)
      break;
    silence_frame (offset, header, patches);
    stored += frame_size (header) - side_info_offset (header) - plug_mp3_side_info_size (header);
    offset += frame_size (header);
  }
  return n;
}

static guint64
time_of (const Scan *scan, guint64 n_frames, guint64 delay)
{
  guint64 n_samples = n_frames * plug_mp3_samples_per_frame (scan->model);

  return (guint64) ((double) (n_samples - MIN (delay, n_samples)) * PLUG_SECOND /
      sample_rate (scan->model));
}

gboolean
plug_check_mp3 (const PlugPlmInput *file, PlugEncoderDelays *delays, GArray *lost)
{
  g_autoptr (GArray) holes = g_array_new (FALSE, FALSE, sizeof (Hole));
  guint64 start = plug_find_first_mp3_frame (file);
  guint8 first[PLUG_MP3_HEADERS_SIZE];

  if (start >= file->size)
    return TRUE;
  plug_peek (file, start, first, sizeof first);

  Scan scan = { file, plug_load_be32 (first), .holes = holes };
  const guint8 *xing = plug_find_xing_header (first);
  guint64 n_stated = xing != NULL && (xing[7] & 1) ? plug_load_be32 (xing + 8) : 0;
  guint64 delay = plug_encoder_delays_find (delays, 0).delay;
  guint64 n_added = 0;

  if (read_header (&scan, start) == 0)
    return TRUE;
  walk_frames (&scan, start + (xing != NULL ? frame_size (scan.model) : 0));
  /* In other audio, such as AAC behind an ID3 tag, a few bytes can look like a frame by chance. */
  if (xing == NULL && scan.n_frames < N_FRAMES_TO_TRUST)
    return TRUE;
  /* Only LAME and FFmpeg, which state a delay, are known not to count the header's own frame. */
  PLUG_FOR_ELEMENTS (const Hole, hole, holes) {
    guint64 n = count_lost (&scan, hole, delay > 0 ? n_stated : 0);
    PlugAudioHole times = { time_of (&scan, hole->n_before + n_added, delay), PLUG_NO_TIME };
    guint n_after = silence_dependents (&scan, hole, delays->patches);

    if (add_silent_frames (&scan, *hole, n, delays->patches)) {
      n_added += n;
      times.end = time_of (&scan, hole->n_before + n_added + n_after, delay);
    }
    g_array_append_val (lost, times);
  }
  return n_stated > 0 ? holes->len > 0 || scan.n_frames + 1 >= n_stated : !scan.ends_badly;
}
