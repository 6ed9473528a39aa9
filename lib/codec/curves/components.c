#include "codec/curves/components.h"

#include "codec/bound.h"
#include "codec/curves/channel.h"

#include <float.h>

/* A step must be this many times the spacing of floats, or rounding to float would add too much
 * error. */
#define LEAST_SPACINGS 4

/* A value is rounded when it is read from text, when it is decoded, and when it is printed. */
#define N_ROUNDINGS 3

/* Coarse steps cost about a bit in every frame. Storing one frame exactly costs about this many. */
#define BITS_PER_EXACT_FRAME 32

typedef struct {
  double lowest;
  double highest;
} Range;

static double
largest_size (Range range)
{
  return MAX (fabs (range.lowest), fabs (range.highest));
}

/* The distance between floats of this size, or a little more. */
static double
float_spacing (double size)
{
  return size * FLT_EPSILON;
}

static double
round_down_to_power_of_two (double value)
{
  return value > 0 ? ldexp (1, ilogb (value)) : 0;
}

/* The size of value that a channel with @step can hold, even if the step is then halved. */
static double
channel_reach (double step)
{
  return step * (PLUG_CHANNEL_LIMIT / 2.0);
}

/* Marks the frames with a value that is not finite, or as large as @limit, to be stored exactly. */
static void
mark_beyond (PlugTrack *track, const float *wanted, double limit)
{
  for (gsize frame = 0; frame < track->n_frames; frame++) {
    for (guint i = 0; i < track->width; i++)
      track->is_exact[frame] |= !(fabsf (wanted[frame * track->width + i]) < limit);
  }
}

/* Leaves out frames that are stored exactly. */
static Range
find_range (const PlugTrack *track, const float *values, guint component)
{
  Range range = { INFINITY, -INFINITY };

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    double value = values[frame * track->width + component];

    if (track->is_exact[frame])
      continue;
    range.lowest = MIN (range.lowest, value);
    range.highest = MAX (range.highest, value);
  }
  return range.lowest <= range.highest ? range : (Range){ 0, 0 };
}

/* A frame that is stored exactly repeats the target before it, so as not to disturb prediction. */
static void
write_channel (PlugChunkWriter *writer, PlugTrack *track, const float *wanted, guint component,
    double step, gboolean allow_keys)
{
  double *targets = track->targets[component];
  guint first = 0;

  while (first < track->n_frames && track->is_exact[first])
    first++;

  double target = first < track->n_frames ? wanted[first * track->width + component] / step : 0;

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    if (!track->is_exact[frame])
      target = wanted[frame * track->width + component] / step;
    targets[frame] = target;
  }
  plug_channel_write (writer, targets, allow_keys, track->channels[component]);
}

int
plug_components_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted, double step,
    const PlugFrameCheck *check)
{
  PlugGrid grid = plug_grid_init (track->property);
  gboolean is_coarse[PLUG_MAX_CHANNELS] = { FALSE };

  step = plug_grid_round_step (step);
  mark_beyond (track, wanted, channel_reach (step));
  if (step < FLT_MIN || plug_track_has_too_many_exact (track))
    return -1;

  for (guint i = 0; i < grid.n_channels; i++) {
    Range range = find_range (track, track->source, i);

    /* Where floats are as far apart as steps, a power of two puts each of them on the grid. */
    is_coarse[i] = float_spacing (largest_size (range)) > step / LEAST_SPACINGS;
    if (range.lowest == range.highest)
      grid.fixed[i] = (float) range.lowest;
    else
      grid.steps[i] = is_coarse[i] ? round_down_to_power_of_two (step) : step;
  }

  plug_track_begin_grid (writer, track, &grid);
  for (guint i = 0; i < grid.n_channels; i++) {
    if (grid.steps[i] > 0)
      write_channel (writer, track, wanted, i, grid.steps[i], !is_coarse[i]);
  }
  return (int) plug_patches_write (writer, track, &grid, check);
}

/* Marks each run of an end value (see plug_is_end_value()) that the channel misses, to be stored
 * exactly. Returns whether there is any. */
static gboolean
mark_missed_ends (PlugTrack *track, double step)
{
  gboolean has_missed = FALSE;

  for (guint frame = 0; frame < track->n_frames; frame++) {
    float value = track->source[frame];

    if (track->is_exact[frame] || !plug_is_end_value (value) ||
        (float) (track->channels[0][frame] * step) == value)
      continue;
    memset (track->is_exact + frame, TRUE, plug_track_end_of_run (track, frame) - frame);
    has_missed = TRUE;
  }
  return has_missed;
}

/* Returns whether end values needed patches. The caller ends the track. */
static gboolean
try_grid (PlugChunkWriter *writer, PlugTrack *track, double step, gboolean allow_keys)
{
  PlugGrid grid = plug_grid_init (track->property);

  grid.steps[0] = step;
  plug_track_begin_grid (writer, track, &grid);
  write_channel (writer, track, track->source, 0, step, allow_keys);

  gboolean has_missed = mark_missed_ends (track, step);

  plug_patches_write (writer, track, &grid, NULL);
  return has_missed;
}

/* Where patches for end values are many, it is cheaper to do without keys, which pass near 0 but
 * not through it, or to take a finer step that divides 1. */
static void
write_on_grid (PlugChunkWriter *writer, PlugTrack *track, double step, gboolean allow_keys)
{
  const struct {
    double step;
    gboolean allow_keys;
  } ways[] = { { step, allow_keys }, { step, FALSE },
    { round_down_to_power_of_two (step), FALSE } };
  g_autofree guint8 *is_exact = g_memdup2 (track->is_exact, track->n_frames);
  PlugChunkMark start = plug_chunk_mark (writer);
  guint64 least_bits = G_MAXUINT64;
  gboolean has_missed = TRUE;
  guint best = 0;
  guint way = 0;

  for (; way < G_N_ELEMENTS (ways) && has_missed; way++) {
    plug_chunk_rewind (writer, &start);
    memcpy (track->is_exact, is_exact, track->n_frames);
    has_missed = try_grid (writer, track, ways[way].step, ways[way].allow_keys);
    if (plug_chunk_bits_since (writer, &start) < least_bits) {
      least_bits = plug_chunk_bits_since (writer, &start);
      best = way;
    }
  }
  if (best != way - 1) {
    plug_chunk_rewind (writer, &start);
    memcpy (track->is_exact, is_exact, track->n_frames);
    try_grid (writer, track, ways[best].step, ways[best].allow_keys);
  }
  plug_track_end (writer, track, &start);
}

static void
write_whole_numbers (PlugChunkWriter *writer, PlugTrack *track, gboolean keep_every_bit)
{
  mark_beyond (track, track->source, channel_reach (1));

  /* A grid has no negative zero. */
  for (guint frame = 0; frame < track->n_frames && keep_every_bit; frame++) {
    if (track->source[frame] == 0 && signbit (track->source[frame]))
      track->is_exact[frame] = TRUE;
  }
  if (plug_track_has_too_many_exact (track) || plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, 1, FALSE);
}

static gboolean
has_other_end_value (const PlugTrack *track, float value)
{
  for (guint frame = 0; frame < track->n_frames; frame++) {
    if (!track->is_exact[frame] && plug_is_end_value (track->source[frame]) &&
        track->source[frame] != value)
      return TRUE;
  }
  return FALSE;
}

/* Replaces all but the exact frames with one value, if one is within @tolerance of them all. */
static gboolean
flatten (PlugTrack *track, Range range, double tolerance)
{
  const float candidates[] = { track->defaults[0], (float) ((range.lowest + range.highest) / 2),
    (float) plug_round (range.highest) };

  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++) {
    if (range.highest - candidates[i] <= tolerance && candidates[i] - range.lowest <= tolerance &&
        !has_other_end_value (track, candidates[i])) {
      for (guint frame = 0; frame < track->n_frames; frame++)
        track->source[frame] = track->is_exact[frame] ? track->source[frame] : candidates[i];
      return TRUE;
    }
  }
  return FALSE;
}

/* Marks the frames that a scalar's grid cannot hold, to be stored exactly. Returns whether the grid
 * must be coarse, with a step that is a power of two, because floats are too far apart in more than
 * a few frames. */
static gboolean
mark_large_values (PlugTrack *track, double tolerance)
{
  double fine_limit = tolerance / LEAST_SPACINGS / FLT_EPSILON;
  guint n_coarse = 0;

  mark_beyond (track, track->source, channel_reach (tolerance / 2));
  for (guint frame = 0; frame < track->n_frames; frame++)
    n_coarse += !track->is_exact[frame] & (fabsf (track->source[frame]) >= fine_limit);
  if (n_coarse > 1 + track->n_frames / BITS_PER_EXACT_FRAME)
    return TRUE;
  if (n_coarse > 0)
    mark_beyond (track, track->source, fine_limit);
  return FALSE;
}

void
plug_value_write (
    PlugChunkWriter *writer, PlugTrack *track, double tolerance, gboolean follows_range)
{
  if (track->property->kind == PLUG_KIND_DISCRETE)
    tolerance = 0;
  if (plug_values_are_whole (track->source, track->n_frames)) {
    write_whole_numbers (writer, track, tolerance == 0);
    return;
  }
  if (follows_range) {
    mark_beyond (track, track->source, INFINITY);

    Range whole = find_range (track, track->source, 0);

    tolerance = plug_tolerance_for_range (tolerance, whole.highest - whole.lowest);
  }

  gboolean is_coarse = mark_large_values (track, tolerance);

  Range range = find_range (track, track->source, 0);
  double allowed = tolerance - N_ROUNDINGS * float_spacing (largest_size (range) + tolerance) / 2;
  double step = plug_grid_round_step (
      is_coarse ? round_down_to_power_of_two (tolerance) : 2 * MAX (allowed, 0));
  gboolean is_flat = range.lowest < range.highest && flatten (track, range, allowed);

  if (is_flat || step < FLT_MIN || plug_track_has_too_many_exact (track) ||
      plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, step, !is_coarse);
}
