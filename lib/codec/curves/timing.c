#include "codec/curves/timing.h"

#include "base/arithmetic.h"
#include "base/units.h"
#include "codec/curves/channel.h"
#include "codec/curves/predictor.h"

/* A time that came from text has already been rounded to the nanosecond. */
#define MOST_ERROR (PLUG_CURVES_TIME_TOLERANCE - 1)
#define COARSE_UNIT (2 * MOST_ERROR)

#define INTERVAL_ORDER 24
#define UNIT_ORDER 14
#define PHASE_ORDER 4

/* A second try is enough unless a chunk has thousands of entries. */
#define MOST_TRIES 16

/* While a chunk is read, the duration of a gap that lasts until the next entry. */
#define SEAMLESS G_MAXUINT64

typedef enum {
  TIMING_NOMINAL, /* exactly at the header's rate */
  TIMING_OFFSETS, /* a steady interval, and a channel of offsets from it */
  TIMING_LISTED,  /* each interval: for offsets too large for a channel */
  N_TIMINGS,
} Timing;

/* The part of a nanosecond that plug_header_frame_duration() leaves out, times rate_n. */
static guint64
nominal_remainder (const PlugHeader *header)
{
  return (guint64) PLUG_SECOND * header->rate_d % header->rate_n;
}

/* The time of entry @index at the nominal rate. @phase, below rate_n, is the part of a nanosecond
 * that was rounded off the first. */
static guint64
nominal_time (const PlugHeader *header, guint64 phase, guint index)
{
  return index * plug_header_frame_duration (header) +
      (phase + index * nominal_remainder (header)) / header->rate_n;
}

static gboolean
find_phase (const PlugHeader *header, const guint64 *times, guint n_entries, guint64 *phase)
{
  if (header->rate_n == 0)
    return FALSE;

  *phase = 0;
  for (guint i = 0; i < n_entries; i++) {
    if (times[i] == nominal_time (header, *phase, i) + 1)
      *phase = header->rate_n - i * nominal_remainder (header) % header->rate_n;
  }
  for (guint i = 0; i < n_entries; i++) {
    if (times[i] != nominal_time (header, *phase, i))
      return FALSE;
  }
  return TRUE;
}

/* The median, which dropped frames do not affect. */
static guint64
find_steady_interval (const guint64 *times, guint n_entries)
{
  g_autofree guint64 *intervals = g_new0 (guint64, n_entries);

  for (guint i = 0; i + 1 < n_entries; i++)
    intervals[i] = times[i + 1] - times[i];
  qsort (intervals, n_entries - 1, sizeof *intervals, plug_compare_int64s);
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
    gint64 deviation = (gint64) (times[i] - times[i - 1] - interval);

    if (ABS (deviation) > COARSE_UNIT)
      tick = MIN (tick, (guint64) ABS (deviation));
  }
  return tick < G_MAXINT32 ? (guint) tick : COARSE_UNIT;
}

/* The largest unit that holds the times exactly. */
static guint
find_exact_unit (const guint64 *times, guint n_entries, guint64 interval)
{
  guint64 unit = 0;

  for (guint i = 1; i < n_entries && unit != 1; i++)
    unit = plug_gcd (unit, (guint64) ABS ((gint64) (times[i] - times[i - 1] - interval)));
  return unit > 0 && unit <= G_MAXINT32 ? (guint) unit : 1;
}

/* Times as a steady interval, and offsets from it in some unit. */
typedef struct {
  guint64 interval;
  guint unit;
  gint32 *offsets;
  guint64 latest; /* the latest time that an entry gets */
  guint latest_entry;
} Steps;

static gboolean
find_offsets (const guint64 *times, guint n_entries, Steps *steps)
{
  gint64 unit = steps->unit;
  guint64 reached = 0;

  steps->latest = 0;
  steps->offsets[0] = 0;
  for (guint i = 1; i < n_entries; i++) {
    gint64 late = (gint64) (times[i] - reached - steps->interval);
    gint64 n_units = (late + (late < 0 ? -1 : 1) * (unit / 2)) / unit;

    if (ABS (n_units) > G_MAXINT32 || ABS (late - n_units * unit) > MOST_ERROR)
      return FALSE;
    steps->offsets[i] = (gint32) ((guint32) steps->offsets[i - 1] + (guint32) n_units);
    reached += steps->interval + (guint64) (n_units * unit);
    if ((gint64) reached > (gint64) steps->latest) {
      steps->latest = reached;
      steps->latest_entry = i;
    }
  }
  return TRUE;
}

/* The next chunk may begin at exactly the time of this one's last entry, so no time may be rounded
 * up past that. If one is, the interval is shortened slightly. */
static gboolean
find_steps (const guint64 *times, guint n_entries, guint64 interval, guint unit, Steps *steps)
{
  guint64 last = times[n_entries - 1];

  steps->interval = interval;
  steps->unit = unit;
  for (guint tries = 0; tries < MOST_TRIES; tries++) {
    if (!find_offsets (times, n_entries, steps))
      return FALSE;
    if (steps->latest <= last)
      return TRUE;

    guint64 excess = (steps->latest - last - 1) / steps->latest_entry + 1;

    /* An interval too short to reduce is first raised by a unit, which the offsets cancel. */
    steps->interval += steps->interval < excess ? unit - excess : -excess;
  }
  return FALSE;
}

/* Changes @times to what will be read back. */
static void
write_times (PlugChunkWriter *writer, const PlugHeader *header, guint64 *times, gboolean exact)
{
  guint n_entries = writer->n_frames;
  guint64 phase;

  if (find_phase (header, times, n_entries, &phase)) {
    plug_bits_put_choice (writer->bits, TIMING_NOMINAL, N_TIMINGS);
    plug_bits_put_number (writer->bits, phase, PHASE_ORDER);
    return;
  }

  g_autofree gint32 *offsets = g_new (gint32, n_entries);
  guint64 interval = find_steady_interval (times, n_entries);
  Steps steps = { .offsets = offsets };
  guint unit = (exact ? find_exact_unit : guess_tick) (times, n_entries, interval);

  if (find_steps (times, n_entries, interval, unit, &steps) ||
      (!exact && find_steps (times, n_entries, interval, COARSE_UNIT, &steps))) {
    plug_bits_put_choice (writer->bits, TIMING_OFFSETS, N_TIMINGS);
    plug_bits_put_number (writer->bits, steps.interval, INTERVAL_ORDER);
    plug_bits_put_number (writer->bits, steps.unit, UNIT_ORDER);
    plug_channel_write_whole (writer, offsets);
    apply_offsets (times, n_entries, steps.interval, steps.unit, offsets);
  } else {
    plug_bits_put_choice (writer->bits, TIMING_LISTED, N_TIMINGS);
    for (guint i = 1; i < n_entries; i++)
      plug_bits_put_number (writer->bits, times[i] - times[i - 1], INTERVAL_ORDER);
  }
}

static void
read_times (PlugChunkReader *reader, const PlugHeader *header, guint64 *times)
{
  guint n_entries = reader->n_frames;
  Timing timing = plug_bits_get_choice (reader->bits, N_TIMINGS);

  if (timing == TIMING_NOMINAL) {
    guint64 phase = plug_bits_get_number (reader->bits, PHASE_ORDER);

    reader->failed |= phase >= header->rate_n;
    for (guint i = 0; i < n_entries && !reader->failed; i++)
      times[i] = nominal_time (header, phase, i);
  } else if (timing == TIMING_LISTED) {
    for (guint i = 1; i < n_entries; i++)
      times[i] = times[i - 1] + plug_bits_get_number (reader->bits, INTERVAL_ORDER);
  } else {
    g_autofree gint32 *offsets = g_new0 (gint32, n_entries);
    guint64 interval = plug_bits_get_number (reader->bits, INTERVAL_ORDER);
    guint unit = plug_chunk_read_count (reader, G_MAXINT32, UNIT_ORDER);

    plug_channel_read_whole (reader, offsets);
    apply_offsets (times, n_entries, interval, unit, offsets);
  }
}

/* Sets the time used to interpolate keys. These must rise strictly. The factor ensures that where a
 * double is too coarse to hold one more nanosecond. */
static void
set_key_time (double *times, guint frame, guint64 time)
{
  times[frame] =
      frame > 0 ? MAX ((double) time, times[frame - 1] * (1 + 0x1p-50) + 1) : (double) time;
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
  write_gaps (writer->bits, clip, times);

  writer->n_frames = n_entries;
  plug_traces_reset (&writer->traces, n_entries);
  write_times (writer, header, times, exact);
  keep_in_order (times, n_entries, clip->end - start);
  plug_rows_clear (&writer->workspace);

  writer->n_frames = clip->n_frames;
  plug_traces_reset (&writer->traces, clip->n_frames);
  writer->times = g_new (double, clip->n_frames);
  entry = PLUG_CLIP_ENTRY_INIT;
  for (guint i = 0, frame = 0; plug_clip_next (clip, &entry); i++) {
    if (entry.values != NULL)
      set_key_time (writer->times, frame++, times[i]);
  }
}

static void
read_gaps (PlugChunkReader *reader, const PlugChunkInfo *info, PlugGap *gaps)
{
  guint next_frame = 0;

  for (guint i = 0; i < info->n_gaps; i++) {
    guint64 n_skipped = plug_bits_get_number (reader->bits, 0);

    if (n_skipped > info->n_frames - next_frame) {
      reader->failed = TRUE;
      return;
    }
    gaps[i].next_frame = next_frame += (guint) n_skipped;
    gaps[i].duration = plug_bits_get (reader->bits, 1)
        ? SEAMLESS
        : plug_bits_get_number (reader->bits, INTERVAL_ORDER) & G_MAXINT64;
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
  reader->n_frames = n_entries;
  plug_traces_reset (&reader->traces, n_entries);
  read_times (reader, header, times);
  keep_in_order (times, n_entries, info->duration);
  times[n_entries] = info->duration;
  if (reader->failed)
    return;

  reader->n_frames = info->n_frames;
  plug_traces_reset (&reader->traces, info->n_frames);
  reader->times = g_new (double, info->n_frames);
  plug_clip_reserve (clip, info->n_frames);
  for (guint i = 0; i < n_entries; i++) {
    const PlugGap *gap = &gaps[clip->n_gaps];
    guint64 until_next = times[i + 1] - times[i];
    guint frame = clip->n_frames;

    if (clip->n_gaps < info->n_gaps && gap->next_frame == frame) {
      plug_clip_add_gap (
          clip, start + times[i], gap->duration == SEAMLESS ? until_next : gap->duration);
    } else {
      set_key_time (reader->times, frame, times[i]);
      plug_clip_add_frame (clip, start + times[i], until_next, header->defaults);
    }
  }
  clip->end = start + info->duration;
}
