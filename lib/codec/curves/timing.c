#include "codec/curves/timing.h"

#include "codec/curves/channel.h"
#include "codec/curves/predictor.h"

#define COARSE_UNIT (2 * PLUG_CURVES_TIME_TOLERANCE)
#define INTERVAL_ORDER 24
#define UNIT_ORDER 14
#define PHASE_ORDER 4

typedef enum {
  TIMING_NOMINAL, /* exactly at the header's rate */
  TIMING_OFFSETS, /* a steady interval, and a channel of offsets from it */
  TIMING_LISTED,  /* each interval: for offsets too large for a channel */
  N_TIMINGS,
} Timing;

/* The time of entry @index at the nominal rate. @phase, below rate_n, is the part of a nanosecond
 * that was rounded off the first. */
static guint64
nominal_time (const PlugHeader *header, guint64 phase, guint index)
{
  guint64 remainder = G_GUINT64_CONSTANT (1000000000) * header->rate_d % header->rate_n;

  return index * plug_header_frame_duration (header) + (phase + index * remainder) / header->rate_n;
}

static gboolean
find_phase (const PlugHeader *header, const guint64 *times, guint n_entries, guint64 *phase)
{
  if (header->rate_n == 0)
    return FALSE;

  guint64 remainder = G_GUINT64_CONSTANT (1000000000) * header->rate_d % header->rate_n;

  *phase = 0;
  for (guint i = 0; i < n_entries; i++) {
    if (times[i] == nominal_time (header, *phase, i) + 1)
      *phase = header->rate_n - i * remainder % header->rate_n;
  }
  for (guint i = 0; i < n_entries; i++) {
    if (times[i] != nominal_time (header, *phase, i))
      return FALSE;
  }
  return TRUE;
}

static int
compare_intervals (const void *a, const void *b)
{
  guint64 first = *(const guint64 *) a;
  guint64 second = *(const guint64 *) b;

  return (first > second) - (first < second);
}

/* The median, which dropped frames do not sway. */
static guint64
find_steady_interval (const guint64 *times, guint n_entries)
{
  g_autofree guint64 *intervals = g_new0 (guint64, n_entries);

  for (guint i = 0; i + 1 < n_entries; i++)
    intervals[i] = times[i + 1] - times[i];
  qsort (intervals, n_entries - 1, sizeof *intervals, compare_intervals);
  return intervals[(n_entries - 1) / 2];
}

static void
apply_offsets (guint64 *times, guint n_entries, guint64 interval, guint unit, const gint32 *offsets)
{
  times[0] = 0;
  for (guint i = 1; i < n_entries; i++)
    times[i] = times[i - 1] + interval + (guint64) plug_change (offsets[i - 1], offsets[i]) * unit;
}

/* Rounding must not reorder entries, or move one past the end of the chunk. */
static void
keep_in_order (guint64 *times, guint n_entries, guint64 duration)
{
  for (guint i = 1; i < n_entries; i++)
    times[i] = (guint64) CLAMP ((gint64) times[i], (gint64) times[i - 1], (gint64) duration);
}

/* Times that were counted in ticks of some clock stray from the interval by whole ticks. */
static guint
guess_tick (const guint64 *times, guint n_entries, guint64 interval)
{
  guint64 tick = G_MAXINT32;

  for (guint i = 1; i < n_entries; i++) {
    gint64 stray = (gint64) (times[i] - times[i - 1] - interval);

    if (ABS (stray) > COARSE_UNIT)
      tick = MIN (tick, (guint64) ABS (stray));
  }
  return tick < G_MAXINT32 ? (guint) tick : COARSE_UNIT;
}

static gboolean
find_offsets (const guint64 *times, guint n_entries, guint64 interval, guint unit, gint32 *offsets)
{
  guint64 reached = 0;

  offsets[0] = 0;
  for (guint i = 1; i < n_entries; i++) {
    gint64 late = (gint64) (times[i] - reached - interval);
    gint64 n_units = (late + (late < 0 ? -1 : 1) * (gint64) (unit / 2)) / unit;

    if (ABS (n_units) > G_MAXINT32 || ABS (late - n_units * unit) > PLUG_CURVES_TIME_TOLERANCE)
      return FALSE;
    offsets[i] = (gint32) ((guint32) offsets[i - 1] + (guint32) n_units);
    reached += interval + (guint64) n_units * unit;
  }
  return TRUE;
}

/* Changes @times to what will be read back. */
static void
write_times (PlugChunkWriter *writer, const PlugHeader *header, guint64 *times, gboolean exact)
{
  guint n_entries = writer->n_frames;
  guint64 phase;

  if (find_phase (header, times, n_entries, &phase)) {
    plug_bits_put_choice (&writer->bits, TIMING_NOMINAL, N_TIMINGS);
    plug_bits_put_number (&writer->bits, phase, PHASE_ORDER);
    return;
  }

  g_autofree gint32 *offsets = g_new (gint32, n_entries);
  guint64 interval = find_steady_interval (times, n_entries);
  guint unit = exact ? 1 : guess_tick (times, n_entries, interval);

  if (!exact && !find_offsets (times, n_entries, interval, unit, offsets))
    unit = COARSE_UNIT;
  if (find_offsets (times, n_entries, interval, unit, offsets)) {
    plug_bits_put_choice (&writer->bits, TIMING_OFFSETS, N_TIMINGS);
    plug_bits_put_number (&writer->bits, interval, INTERVAL_ORDER);
    plug_bits_put_number (&writer->bits, unit, UNIT_ORDER);
    plug_channel_write_whole (writer, offsets);
    apply_offsets (times, n_entries, interval, unit, offsets);
  } else {
    plug_bits_put_choice (&writer->bits, TIMING_LISTED, N_TIMINGS);
    for (guint i = 1; i < n_entries; i++)
      plug_bits_put_number (&writer->bits, times[i] - times[i - 1], INTERVAL_ORDER);
  }
}

static void
read_times (PlugChunkReader *reader, const PlugHeader *header, guint64 *times)
{
  guint n_entries = reader->n_frames;
  Timing timing = plug_bits_get_choice (&reader->bits, N_TIMINGS);

  if (timing == TIMING_NOMINAL) {
    guint64 phase = plug_bits_get_number (&reader->bits, PHASE_ORDER);

    reader->failed |= phase >= header->rate_n;
    for (guint i = 0; i < n_entries && !reader->failed; i++)
      times[i] = nominal_time (header, phase, i);
  } else if (timing == TIMING_LISTED) {
    for (guint i = 1; i < n_entries; i++)
      times[i] = times[i - 1] + plug_bits_get_number (&reader->bits, INTERVAL_ORDER);
  } else {
    g_autofree gint32 *offsets = g_new0 (gint32, n_entries);
    guint64 interval = plug_bits_get_number (&reader->bits, INTERVAL_ORDER);
    guint unit = plug_chunk_read_count (reader, G_MAXINT32, UNIT_ORDER);

    plug_channel_read_whole (reader, offsets);
    apply_offsets (times, n_entries, interval, unit, offsets);
  }
}

/* The times by which keys are joined, of which no two may be the same. */
static double
key_time (guint64 time, double last)
{
  return MAX ((double) time, last * (1 + 0x1p-50) + 1);
}

/* A gap nearly always lasts until the next entry, which takes one bit to say. */
static void
write_gaps (PlugBitWriter *bits, const PlugClip *clip, const guint64 *times)
{
  guint64 start = plug_clip_start (clip);
  guint next_frame = 0;

  for (guint i = 0; i < clip->n_gaps; i++) {
    const PlugGap *gap = &clip->gaps[i];
    gboolean is_seamless = gap->time + gap->duration - start == times[gap->next_frame + i + 1];

    plug_bits_put_number (bits, gap->next_frame - next_frame, 0);
    plug_bits_put (bits, is_seamless, 1);
    if (!is_seamless)
      plug_bits_put_number (bits, gap->duration, INTERVAL_ORDER);
    next_frame = gap->next_frame;
  }
}

void
plug_timing_write (
    PlugChunkWriter *writer, const PlugHeader *header, const PlugClip *clip, gboolean exact)
{
  guint n_entries = clip->n_frames + clip->n_gaps;
  g_autofree guint64 *times = g_new0 (guint64, n_entries + 1);
  guint64 start = plug_clip_start (clip);
  PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;

  for (guint i = 0; plug_clip_next (clip, &entry); i++)
    times[i] = entry.time - start;
  times[n_entries] = clip->end - start;
  write_gaps (&writer->bits, clip, times);

  writer->n_frames = writer->traces.n_frames = n_entries;
  write_times (writer, header, times, exact);
  keep_in_order (times, n_entries, clip->end - start);
  plug_traces_clear (&writer->traces);

  writer->n_frames = writer->traces.n_frames = clip->n_frames;
  writer->times = g_new (double, clip->n_frames);
  entry = PLUG_CLIP_ENTRY_INIT;
  for (guint i = 0, frame = 0; plug_clip_next (clip, &entry); i++) {
    if (entry.values == NULL)
      continue;
    writer->times[frame] = key_time (times[i], frame > 0 ? writer->times[frame - 1] : -2);
    frame++;
  }
}

/* Leaves the duration of a seamless gap at G_MAXUINT64. */
static void
read_gaps (PlugChunkReader *reader, const PlugChunkInfo *info, PlugGap *gaps)
{
  guint next_frame = 0;

  for (guint i = 0; i < info->n_gaps; i++) {
    guint64 n_skipped = plug_bits_get_number (&reader->bits, 0);

    if (n_skipped > info->n_frames - next_frame) {
      reader->failed = TRUE;
      return;
    }
    gaps[i].next_frame = next_frame += (guint) n_skipped;
    gaps[i].duration = plug_bits_get (&reader->bits, 1)
        ? G_MAXUINT64
        : plug_bits_get_number (&reader->bits, INTERVAL_ORDER) & G_MAXINT64;
  }
}

void
plug_timing_read (PlugChunkReader *reader, const PlugHeader *header, const PlugChunkInfo *info,
    guint64 start, PlugClip *clip)
{
  guint n_entries = info->n_frames + info->n_gaps;
  g_autofree guint64 *times = g_new0 (guint64, n_entries + 1);
  g_autofree PlugGap *gaps = g_new0 (PlugGap, info->n_gaps + 1);

  read_gaps (reader, info, gaps);
  reader->n_frames = reader->traces.n_frames = n_entries;
  read_times (reader, header, times);
  keep_in_order (times, n_entries, info->duration);
  times[n_entries] = info->duration;
  plug_traces_clear (&reader->traces);
  if (reader->failed)
    return;

  reader->n_frames = reader->traces.n_frames = info->n_frames;
  reader->times = g_new (double, info->n_frames);
  plug_clip_reserve (clip, info->n_frames);
  for (guint i = 0; i < n_entries; i++) {
    const PlugGap *gap = &gaps[clip->n_gaps];
    guint64 until_next = times[i + 1] - times[i];
    guint frame = clip->n_frames;

    if (clip->n_gaps < info->n_gaps && gap->next_frame == frame) {
      plug_clip_add_gap (
          clip, start + times[i], gap->duration == G_MAXUINT64 ? until_next : gap->duration);
    } else {
      reader->times[frame] = key_time (times[i], frame > 0 ? reader->times[frame - 1] : -2);
      plug_clip_add_frame (clip, start + times[i], until_next, header->defaults);
    }
  }
  clip->end = start + info->duration;
}
