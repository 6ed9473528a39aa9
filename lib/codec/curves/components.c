#include "codec/curves/components.h"

#include "codec/curves/channel.h"

#include <float.h>

/* A step must be this many times the spacing of floats, or rounding to them would eat into it. */
#define LEAST_SPACINGS 4

/* Text is rounded to a float on the way in, the grid is too, and the float is on the way out. */
#define N_ROUNDINGS 3

/* Coarse steps cost about a bit in every frame, and keeping a frame costs about this many. */
#define BITS_PER_KEPT_FRAME 32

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

/* Marks as kept the frames with a value that is not finite, or is as large as @limit. */
static void
keep_beyond (PlugTrack *track, const float *wanted, double limit)
{
  for (gsize frame = 0; frame < track->n_frames; frame++) {
    for (guint i = 0; i < track->width; i++)
      track->kept[frame] |= !(fabsf (wanted[frame * track->width + i]) < limit);
  }
}

/* Leaves out frames that are kept. */
static Range
find_range (const PlugTrack *track, const float *values, guint component)
{
  Range range = { INFINITY, -INFINITY };

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    double value = values[frame * track->width + component];

    if (track->kept[frame])
      continue;
    range.lowest = MIN (range.lowest, value);
    range.highest = MAX (range.highest, value);
  }
  return range.lowest <= range.highest ? range : (Range){ 0, 0 };
}

/* A kept frame repeats the one before it, so that it disturbs no prediction. */
static void
write_channel (PlugChunkWriter *writer, PlugTrack *track, const float *wanted, guint component,
    double step, gboolean allow_keys)
{
  double *targets = track->targets[component];
  guint first = 0;

  while (first < track->n_frames && track->kept[first])
    first++;

  double target = first < track->n_frames ? wanted[first * track->width + component] / step : 0;

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    if (!track->kept[frame])
      target = wanted[frame * track->width + component] / step;
    targets[frame] = target;
  }
  plug_channel_write (writer, targets, allow_keys, track->channels[component]);
}

int
plug_components_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted, double step,
    const PlugJudge *judge)
{
  PlugGrid grid = plug_grid_init (track->property);
  gboolean is_coarse[PLUG_MAX_CHANNELS] = { FALSE };

  step = plug_grid_round_step (step);
  keep_beyond (track, wanted, channel_reach (step));
  if (step < FLT_MIN || plug_track_keeps_too_many (track))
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
  return (int) plug_track_write_patches (writer, track, &grid, judge);
}

static gboolean
holds_only_whole_numbers (const PlugTrack *track)
{
  for (guint frame = 0; frame < track->n_frames; frame++) {
    float value = track->source[frame];

    if (isfinite (value) && truncf (value) != value)
      return FALSE;
  }
  return TRUE;
}

static void
write_on_grid (PlugChunkWriter *writer, PlugTrack *track, double step, gboolean allow_keys)
{
  PlugGrid grid = plug_grid_init (track->property);

  grid.steps[0] = step;

  PlugChunkMark start = plug_track_begin_grid (writer, track, &grid);

  write_channel (writer, track, track->source, 0, step, allow_keys);
  plug_track_write_patches (writer, track, &grid, NULL);
  plug_track_end (writer, track, &start);
}

static void
write_whole_numbers (PlugChunkWriter *writer, PlugTrack *track, gboolean keep_every_bit)
{
  keep_beyond (track, track->source, channel_reach (1));

  /* A grid has no negative zero. */
  for (guint frame = 0; frame < track->n_frames && keep_every_bit; frame++) {
    if (track->source[frame] == 0 && signbit (track->source[frame]))
      track->kept[frame] = TRUE;
  }
  if (plug_track_keeps_too_many (track) || plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, 1, FALSE);
}

/* Replaces what is not kept with one value, if there is one within @tolerance of it all. */
static gboolean
flatten (PlugTrack *track, Range range, double tolerance)
{
  const float candidates[] = { track->defaults[0], (float) ((range.lowest + range.highest) / 2) };

  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++) {
    if (range.highest - candidates[i] <= tolerance && candidates[i] - range.lowest <= tolerance) {
      for (guint frame = 0; frame < track->n_frames; frame++)
        track->source[frame] = track->kept[frame] ? track->source[frame] : candidates[i];
      return TRUE;
    }
  }
  return FALSE;
}

/* Keeps the frames that a scalar's grid cannot hold. Returns whether that has to be a coarse one,
 * whose step is a power of two, because floats are too far apart in more than a few frames. */
static gboolean
keep_large_values (PlugTrack *track, double tolerance)
{
  double fine_limit = tolerance / LEAST_SPACINGS / FLT_EPSILON;
  guint n_coarse = 0;

  keep_beyond (track, track->source, channel_reach (tolerance / 2));
  for (guint frame = 0; frame < track->n_frames; frame++)
    n_coarse += !track->kept[frame] & (fabsf (track->source[frame]) >= fine_limit);
  if (n_coarse > 1 + track->n_frames / BITS_PER_KEPT_FRAME)
    return TRUE;
  if (n_coarse > 0)
    keep_beyond (track, track->source, fine_limit);
  return FALSE;
}

void
plug_value_write (PlugChunkWriter *writer, PlugTrack *track, double tolerance)
{
  if (track->property->kind == PLUG_KIND_DISCRETE)
    tolerance = 0;
  if (holds_only_whole_numbers (track)) {
    write_whole_numbers (writer, track, tolerance == 0);
    return;
  }

  gboolean is_coarse = keep_large_values (track, tolerance);

  Range range = find_range (track, track->source, 0);
  double allowed = tolerance - N_ROUNDINGS * float_spacing (largest_size (range) + tolerance) / 2;
  double step = plug_grid_round_step (
      is_coarse ? round_down_to_power_of_two (tolerance) : 2 * MAX (allowed, 0));
  gboolean is_flat = range.lowest < range.highest && flatten (track, range, allowed);

  if (is_flat || step < FLT_MIN || plug_track_keeps_too_many (track) || plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, step, !is_coarse);
}
