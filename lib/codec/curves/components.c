#include "codec/curves/components.h"

#include "codec/curves/channel.h"

#include <float.h>

/* Past this share of frames, keeping each apart costs more than storing them all exactly. */
#define MOST_KEPT 0.25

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

/* Marks the frames that no channel with @step can hold, and returns how many there are. */
static guint
keep_outliers (PlugTrack *track, const float *wanted, double step)
{
  double limit = step * (PLUG_CHANNEL_LIMIT / 2.0);
  guint n_kept = 0;

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    gboolean fits = TRUE;

    for (guint i = 0; i < track->width; i++)
      fits &= fabsf (wanted[frame * track->width + i]) < limit;
    track->kept[frame] |= !fits;
    n_kept += !fits;
  }
  return n_kept;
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
  if (step < FLT_MIN || keep_outliers (track, wanted, step) > MOST_KEPT * track->n_frames)
    return -1;

  for (guint i = 0; i < grid.n_channels; i++) {
    Range range = find_range (track, track->source, i);

    /* Where floats are as far apart as steps, a power of two puts each of them on the grid. */
    is_coarse[i] = float_spacing (largest_size (range)) > step / 4;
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
  guint n_kept = keep_outliers (track, track->source, 1);

  /* A grid has no negative zero. */
  for (guint frame = 0; frame < track->n_frames && keep_every_bit; frame++) {
    if (track->source[frame] == 0 && signbit (track->source[frame])) {
      track->kept[frame] = TRUE;
      n_kept++;
    }
  }
  if (n_kept > MOST_KEPT * track->n_frames || plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, 1, FALSE);
}

/* Replaces the source with one value, if there is one within @tolerance of it all. */
static void
flatten (PlugTrack *track, Range range, double tolerance)
{
  const float candidates[] = { track->defaults[0], (float) ((range.lowest + range.highest) / 2) };

  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++) {
    if (range.highest - candidates[i] <= tolerance && candidates[i] - range.lowest <= tolerance) {
      for (guint frame = 0; frame < track->n_frames; frame++)
        track->source[frame] = candidates[i];
      return;
    }
  }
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

  /* Past this size floats are too far apart to leave any room for a grid. */
  double usable = tolerance / 4 / FLT_EPSILON;
  guint n_kept = keep_outliers (track, track->source, usable / (PLUG_CHANNEL_LIMIT / 2.0));
  gboolean is_coarse = n_kept > track->n_frames / 32;

  if (is_coarse) {
    memset (track->kept, FALSE, track->n_frames);
    n_kept = keep_outliers (track, track->source, tolerance / 2);
  }

  /* Text is rounded to a float on the way in, the grid is too, and the float is on the way out. */
  Range range = find_range (track, track->source, 0);
  double allowed = tolerance - 1.5 * float_spacing (largest_size (range) + tolerance);
  double step = plug_grid_round_step (
      is_coarse ? round_down_to_power_of_two (tolerance) : 2 * MAX (allowed, 0));

  if (n_kept == 0 && range.lowest < range.highest)
    flatten (track, range, allowed);
  if (step < FLT_MIN || n_kept > MOST_KEPT * track->n_frames || plug_track_is_held (track))
    plug_track_write_exact (writer, track);
  else
    write_on_grid (writer, track, step, !is_coarse);
}
