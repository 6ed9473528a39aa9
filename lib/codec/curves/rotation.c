#include "codec/curves/rotation.h"

#include "codec/curves/axes.h"
#include "codec/curves/channel.h"
#include "codec/curves/joint-encode.h"
#include "codec/curves/rotation-dsp.h"

/* In radians. Below this, rounding to float dominates. */
#define SMALLEST_STEP 1e-6

/* A quaternion with this squared length or more is taken to be garbage. */
#define FAR_FROM_UNIT 2

/* A joint's steps may be smaller than the grid's first ones, but not by this factor. */
#define STEP_RANGE 4

/* A free rotation on its way to being written. */
typedef struct {
  PlugChunkWriter *writer;
  const PlugTransformPart *part;
  const PlugFrameCheck *check;
  PlugGrid grid;
  const float *rotations;
  double *angles[3]; /* in radians */
  PlugRows slopes;
} FreeRotation;

/* Adds whole turns to keep each angle near the one before, as far as a channel can count. */
static void
unwrap (double *angles, guint n_frames, double step)
{
  double most = step * PLUG_CHANNEL_LIMIT / STEP_RANGE - 4 * G_PI;
  double last = angles[0];
  double turns = 0;

  for (guint frame = 0; frame < n_frames; frame++) {
    if (fabs (angles[frame] - last) > G_PI) {
      turns += 2 * G_PI * plug_round ((last - angles[frame]) / (2 * G_PI));
      turns = fabs (turns) < most ? turns : 0;
    }
    last = angles[frame];
    angles[frame] += turns;
  }
}

static void
to_steps (double *targets, const double *angles, guint n_frames, double step)
{
  for (gsize frame = 0; frame < n_frames; frame++)
    targets[frame] = angles[frame] * (1 / step);
}

/* These two return the number of patches. */
static int
write_apart (const FreeRotation *rotation)
{
  PlugTrack *track = rotation->part->track;
  const PlugGrid *grid = &rotation->grid;

  for (guint i = 0; i < 3; i++)
    to_steps (track->targets[i], rotation->angles[i], track->n_frames, grid->steps[i]);
  plug_track_begin_grid (rotation->writer, track, grid);
  for (guint i = 0; i < 2; i++) {
    const float *slopes = plug_row (rotation->slopes, PLUG_SLOPE_XA + i);
    double ratio = grid->steps[i] / grid->steps[2];

    plug_channel_write (rotation->writer, track->targets[i], TRUE, track->channels[i]);
    /* The twist follows the swing as decoded, whose error would otherwise leak into it. */
    for (gsize frame = 0; frame < track->n_frames; frame++)
      track->targets[2][frame] -=
          (track->channels[i][frame] - track->targets[i][frame]) * slopes[frame] * ratio;
  }
  plug_channel_write (rotation->writer, track->targets[2], TRUE, track->channels[2]);
  return (int) plug_patches_write (rotation->writer, track, grid, rotation->check);
}

static int
write_joint (const FreeRotation *rotation)
{
  PlugGrid grid = rotation->grid;

  plug_joint_encode (rotation->writer, rotation->part, &grid, rotation->rotations, rotation->angles,
      rotation->slopes);
  return (int) plug_patches_write (rotation->writer, rotation->part->track, &grid, rotation->check);
}

/* A joint is usually the smaller, but only channels that are coded apart can be keys. */
static int
write_smaller (const FreeRotation *rotation)
{
  PlugChunkWriter *writer = rotation->writer;
  PlugChunkMark start = plug_chunk_mark (writer);
  PlugSmoothness least = PLUG_VERY_SMOOTH;

  for (guint i = 0; i < 3 && least != PLUG_ROUGH; i++) {
    PlugSmoothness own =
        plug_keys_judge (rotation->angles[i], writer->n_frames, rotation->grid.steps[i]);

    least = MIN (least, own);
  }
  if (writer->effort == PLUG_EFFORT_FAST)
    return least >= PLUG_STRAIGHT ? write_apart (rotation) : write_joint (rotation);
  if (least == PLUG_ROUGH)
    return write_joint (rotation);

  int n_patches = write_apart (rotation);
  guint64 apart_bits = plug_chunk_bits_since (writer, &start);

  if (least >= PLUG_STRAIGHT && writer->choice < PLUG_CHOICE_PREDICTED)
    return n_patches;
  plug_chunk_rewind (writer, &start);
  n_patches = write_joint (rotation);
  if (plug_chunk_bits_since (writer, &start) < apart_bits)
    return n_patches;
  plug_chunk_rewind (writer, &start);
  return write_apart (rotation);
}

static int
write_free (FreeRotation *rotation)
{
  const PlugGrid *grid = &rotation->grid;
  guint n_frames = rotation->part->track->n_frames;
  g_autofree double *angles = g_new (double, 3 * plug_pad_to_lanes (n_frames));
  g_auto (PlugRows) slopes = plug_rows_new (PLUG_N_SLOPES, n_frames);

  for (guint i = 0; i < 3; i++)
    rotation->angles[i] = angles + i * plug_pad_to_lanes (n_frames);
  rotation->slopes = slopes;
  plug_grid_split (grid, rotation->rotations, n_frames, rotation->angles, slopes);
  unwrap (rotation->angles[2], n_frames, grid->steps[2]);
  return write_smaller (rotation);
}

static int
write_hinges (PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid,
    const float *rotations, const PlugFrameCheck *check)
{
  for (gsize frame = 0; frame < track->n_frames; frame++) {
    double angles[2];

    plug_quat_to_hinge_angles (
        plug_quat_load (rotations + 4 * frame), track->property->axes, angles);
    track->targets[0][frame] = angles[0];
    track->targets[1][frame] = angles[1];
  }
  plug_track_begin_grid (writer, track, grid);
  for (guint i = 0; i < grid->n_channels; i++) {
    unwrap (track->targets[i], track->n_frames, grid->steps[i]);
    to_steps (track->targets[i], track->targets[i], track->n_frames, grid->steps[i]);
    plug_channel_write (writer, track->targets[i], TRUE, track->channels[i]);
  }
  return (int) plug_patches_write (writer, track, grid, check);
}

/* Frames of @wanted that hold no valid rotation are marked to be stored exactly. In the result they
 * repeat the frame before, and so do outliers. */
static float *
dup_valid_rotations (PlugTrack *track, const float *wanted)
{
  static const float identity[4] = { 0, 0, 0, 1 };
  float *rotations = g_memdup2 (wanted, plug_pad_to_lanes (track->n_frames) * sizeof identity);

  for (gsize frame = 0; frame < track->n_frames; frame++) {
    float *rotation = rotations + frame * 4;
    double squared = plug_quat_dot (plug_quat_load (rotation), plug_quat_load (rotation));
    gboolean is_valid = squared > 0 && isfinite (squared);

    if (is_valid && (!track->is_exact[frame] || squared < FAR_FROM_UNIT))
      continue;
    track->is_exact[frame] = TRUE;
    memcpy (rotation, frame > 0 ? rotation - 4 : identity, sizeof identity);
  }
  return rotations;
}

int
plug_rotation_write (PlugChunkWriter *writer, const PlugTransformPart *part, const float *wanted,
    const PlugProbes *allowances, double factor, const PlugFrameCheck *check)
{
  PlugTrack *track = part->track;
  PlugGrid grid = plug_grid_init (track->property);
  double step = plug_find_turn_step (allowances, NULL, factor);

  if (step < SMALLEST_STEP)
    return -1;

  g_autofree float *rotations = dup_valid_rotations (track, wanted);

  if (plug_track_has_too_many_exact (track))
    return -1;

  grid.steps[0] = grid.steps[1] = step;
  if (!plug_grid_is_free_rotation (&grid))
    return write_hinges (writer, track, &grid, rotations, check);

  PlugVec twist_axis = plug_choose_axes (&grid, track, allowances, step);

  grid.steps[2] = plug_find_turn_step (allowances, &twist_axis, factor);
  return write_free (&(FreeRotation){ writer, part, check, grid, .rotations = rotations });
}
