#include "codec/curves/rotation.h"

#include "codec/curves/channel.h"

/* Steps in radians. Smaller ones drown in a float's rounding; larger ones are no longer small. */
#define SMALLEST_STEP 1e-6
#define LARGEST_STEP 0.25

/* The twist is about the bone if that allows steps this many times as large. */
#define WORTHWHILE_TWIST 1.5
/* A swing of half a turn has no one twist, so the bone must stay within this cosine of its mean. */
#define WIDEST_SWING (-0.7)

/* Axes need to be stored finely only where the motion keeps to one of them. */
#define USUAL_PRECISION 6
#define HIGHEST_PRECISION 14

/* A joint is a hinge if less than this share of its turning is about other axes. */
#define HINGE_STRAY 1e-3

/* The squared length of a quaternion that was never meant as a rotation. */
#define FAR_FROM_UNIT 2

#define N_SAMPLES 128
#define N_SQUARINGS 6

static const PlugVec x_axis = { 1, 0, 0 };

static PlugVec
to_unit (PlugVec v, PlugVec otherwise)
{
  double length = plug_vec_length (v);

  return length > 1e-100 && isfinite (length) ? plug_vec_scale (v, 1 / length) : otherwise;
}

static PlugVec
across (PlugVec v, PlugVec axis)
{
  return plug_vec_subtract (v, plug_vec_scale (axis, plug_vec_dot (v, axis)));
}

static PlugVec
any_across (PlugVec axis)
{
  return to_unit (across (fabs (axis.y) < 0.9 ? (PlugVec){ 0, 1, 0 } : x_axis, axis), x_axis);
}

static void
add_outer_product (PlugAffine *sum, PlugVec v)
{
  sum->axis[0] = plug_vec_add (sum->axis[0], plug_vec_scale (v, v.x));
  sum->axis[1] = plug_vec_add (sum->axis[1], plug_vec_scale (v, v.y));
  sum->axis[2] = plug_vec_add (sum->axis[2], plug_vec_scale (v, v.z));
}

static double
trace (const PlugAffine *matrix)
{
  return matrix->axis[0].x + matrix->axis[1].y + matrix->axis[2].z;
}

/* The direction of greatest spread, by squaring the matrix until little else is left in it. */
static PlugVec
principal_axis (PlugAffine matrix, PlugVec otherwise)
{
  for (guint round = 0; round < N_SQUARINGS && trace (&matrix) > 0; round++) {
    double factor = 1 / trace (&matrix);

    for (guint i = 0; i < 3; i++)
      matrix.axis[i] = plug_vec_scale (matrix.axis[i], factor);
    matrix = plug_affine_multiply (&matrix, &matrix);
  }

  PlugVec longest = matrix.axis[0];

  for (guint i = 1; i < 3; i++) {
    if (plug_vec_dot (matrix.axis[i], matrix.axis[i]) > plug_vec_dot (longest, longest))
      longest = matrix.axis[i];
  }
  return to_unit (longest, otherwise);
}

/* The largest step about @axis, or about any axis if it is NULL. */
static double
find_step (const PlugProbes *rooms, const PlugVec *axis, double factor)
{
  double step = LARGEST_STEP;

  for (guint i = 0; i < rooms->n_probes; i++) {
    const PlugProbe *probe = &rooms->probes[i];
    double lever =
        plug_vec_length (axis ? across (probe->centre, *axis) : probe->centre) + probe->radius;

    if (step * lever > factor * probe->aim)
      step = factor * probe->aim / lever;
  }
  return plug_grid_round_step (step);
}

static PlugQuat
load_rotation (const float *rotations, guint frame)
{
  return plug_quat_normalize (plug_quat_load (rotations + (gsize) frame * 4));
}

/* A few frames from all over the track, and the small turns that follow them. */
typedef struct {
  guint n_samples;
  PlugQuat rotations[N_SAMPLES];
  PlugVec turns[N_SAMPLES];
} Samples;

static void
take_samples (const PlugTrack *track, double step, Samples *samples)
{
  samples->n_samples = MIN (track->n_frames / 4 + 1, N_SAMPLES);
  for (guint i = 0; i < samples->n_samples; i++) {
    guint frame = (2 * i + 1) * (track->n_frames - 1) / (2 * samples->n_samples);
    PlugQuat q = samples->rotations[i] = load_rotation (track->source, frame);
    PlugQuat turn =
        plug_quat_multiply (plug_quat_conjugate (q), load_rotation (track->source, frame + 1));
    PlugVec axis = { turn.x, turn.y, turn.z };

    /* Large turns count no more than small ones, so that a jump decides nothing. */
    samples->turns[i] = plug_vec_scale (axis, 1 / (plug_vec_length (axis) + step));
  }
}

/* The sample nearest to the mean. Unlike the mean, it lies on the path of a hinge. */
static PlugQuat
find_middle (const Samples *samples)
{
  PlugQuat sum = { 0, 0, 0, 0 };
  PlugQuat middle = PLUG_QUAT_IDENTITY;
  double nearest = -1;

  for (guint i = 0; i < samples->n_samples; i++) {
    PlugQuat q = samples->rotations[i];

    q = plug_quat_scale (q, plug_quat_dot (q, sum) < 0 ? -1 : 1);
    sum = (PlugQuat){ sum.x + q.x, sum.y + q.y, sum.z + q.z, sum.w + q.w };
  }
  for (guint i = 0; i < samples->n_samples; i++) {
    double nearness = fabs (plug_quat_dot (samples->rotations[i], sum));

    if (nearness > nearest) {
      nearest = nearness;
      middle = samples->rotations[i];
    }
  }
  return middle;
}

static gboolean
find_bone (const PlugProbes *rooms, const Samples *samples, PlugQuat middle, PlugVec *bone)
{
  PlugAffine spread = { 0 };

  for (guint i = 0; i < rooms->n_probes; i++)
    add_outer_product (&spread, plug_vec_scale (rooms->probes[i].centre, 1 / rooms->probes[i].aim));
  *bone = principal_axis (spread, x_axis);
  if (find_step (rooms, bone, 1) < WORTHWHILE_TWIST * find_step (rooms, NULL, 1))
    return FALSE;

  PlugVec usual = plug_quat_rotate (middle, *bone);

  for (guint i = 0; i < samples->n_samples; i++) {
    if (plug_vec_dot (plug_quat_rotate (samples->rotations[i], *bone), usual) < WIDEST_SWING)
      return FALSE;
  }
  return TRUE;
}

/* Lays the grid along the bone and the axes about which the node turns most. Returns the axis of
 * the twist. */
static PlugVec
choose_axes (PlugGrid *grid, const PlugTrack *track, const PlugProbes *rooms, double step)
{
  PlugAffine all = { 0 };
  PlugAffine swings = { 0 };
  PlugAffine axes = { 0 };
  Samples samples;

  take_samples (track, step, &samples);
  for (guint i = 0; i < samples.n_samples; i++)
    add_outer_product (&all, samples.turns[i]);

  PlugQuat middle = find_middle (&samples);
  PlugVec main_axis = principal_axis (all, x_axis);

  if (!find_bone (rooms, &samples, middle, &axes.axis[0]))
    axes.axis[0] = main_axis;
  for (guint i = 0; i < samples.n_samples; i++)
    add_outer_product (&swings, across (samples.turns[i], axes.axis[0]));

  PlugVec spare = any_across (axes.axis[0]);

  axes.axis[1] = to_unit (across (principal_axis (swings, spare), axes.axis[0]), spare);
  axes.axis[2] = plug_vec_cross (axes.axis[0], axes.axis[1]);

  double off_axis = trace (&all) - plug_vec_dot (main_axis, plug_affine_turn (&all, main_axis));
  gboolean is_hinge = off_axis < HINGE_STRAY * trace (&all);
  PlugTransform frame = plug_affine_to_transform (&axes);

  grid->precision = is_hinge ? (guint) CLAMP (ilogb (2 / step), USUAL_PRECISION, HIGHEST_PRECISION)
                             : USUAL_PRECISION;
  grid->inner = plug_quat_pack (plug_quat_load (frame.rotation), grid->precision);

  PlugQuat inner = plug_quat_unpack (&grid->inner, grid->precision);

  grid->outer = plug_quat_pack (plug_quat_multiply (middle, inner), grid->precision);
  return plug_quat_rotate (inner, x_axis);
}

/* Sets a target from half its angle. Adding whole turns keeps it near the one before. */
static void
set_angle (double *targets, guint frame, double half_angle, double step)
{
  double target = 2 * half_angle / step;
  double turn = 2 * G_PI / step;

  if (frame > 0)
    target += turn * plug_round ((targets[frame - 1] - target) / turn);
  targets[frame] = fabs (target) < PLUG_CHANNEL_LIMIT ? target : 2 * half_angle / step;
}

static void
write_free_channels (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugQuat *rotations)
{
  PlugQuat outer = plug_quat_conjugate (plug_quat_unpack (&grid->outer, grid->precision));
  PlugQuat inner = plug_quat_unpack (&grid->inner, grid->precision);
  g_autofree PlugQuat *turns = g_new (PlugQuat, track->n_frames);

  for (guint frame = 0; frame < track->n_frames; frame++) {
    PlugQuat q = turns[frame] =
        plug_quat_multiply (plug_quat_multiply (outer, rotations[frame]), inner);
    double cosine = sqrt (q.x * q.x + q.w * q.w);
    PlugQuat twist =
        cosine > 1e-9 ? (PlugQuat){ q.x / cosine, 0, 0, q.w / cosine } : PLUG_QUAT_IDENTITY;
    double factor = 4 / ((1 + cosine) * grid->steps[0]);

    track->targets[0][frame] = (q.y * twist.w - q.z * twist.x) * factor;
    track->targets[1][frame] = (q.z * twist.w + q.y * twist.x) * factor;
  }
  plug_channel_write (writer, track->targets[0], TRUE, track->channels[0]);
  plug_channel_write (writer, track->targets[1], TRUE, track->channels[1]);

  /* The twist follows the swing as decoded, whose error would otherwise leak into it. */
  for (guint frame = 0; frame < track->n_frames; frame++) {
    PlugQuat swing = plug_swing (
        track->channels[0][frame] * grid->steps[0], track->channels[1][frame] * grid->steps[1]);
    PlugQuat twist = plug_quat_multiply (plug_quat_conjugate (swing), turns[frame]);

    set_angle (track->targets[2], frame, atan2 (twist.x, twist.w), grid->steps[2]);
  }
  plug_channel_write (writer, track->targets[2], TRUE, track->channels[2]);
}

static double
part_along (PlugQuat q, char axis)
{
  return axis == 'x' ? q.x : axis == 'y' ? q.y : q.z;
}

static void
write_hinge_channels (
    PlugChunkWriter *writer, PlugTrack *track, const PlugGrid *grid, const PlugQuat *rotations)
{
  const char *axes = track->property->axes;

  for (guint frame = 0; frame < track->n_frames; frame++) {
    PlugQuat q = rotations[frame];

    if (grid->n_channels == 1) {
      set_angle (track->targets[0], frame, atan2 (part_along (q, axes[0]), q.w), grid->steps[0]);
      continue;
    }

    /* The product of two turns has the cosines and sines of their sum and difference in it. */
    char third = (char) ('x' + 'y' + 'z' - axes[0] - axes[1]);
    double both = part_along (q, third) * ((axes[1] - axes[0] + 3) % 3 == 1 ? 1 : -1);
    double sum = atan2 (part_along (q, axes[0]) + part_along (q, axes[1]), q.w - both);
    double difference = atan2 (part_along (q, axes[0]) - part_along (q, axes[1]), q.w + both);

    set_angle (track->targets[0], frame, (sum + difference) / 2, grid->steps[0]);
    set_angle (track->targets[1], frame, (sum - difference) / 2, grid->steps[1]);
  }
  for (guint i = 0; i < grid->n_channels; i++)
    plug_channel_write (writer, track->targets[i], TRUE, track->channels[i]);
}

/* Keeps the frames that hold no rotation. For the channels these repeat the frame before, and so
 * do outliers. */
static PlugQuat *
load_rotations (PlugTrack *track, const float *wanted)
{
  PlugQuat *rotations = g_new (PlugQuat, track->n_frames);
  PlugQuat last = PLUG_QUAT_IDENTITY;

  for (guint frame = 0; frame < track->n_frames; frame++) {
    PlugQuat q = plug_quat_load (wanted + (gsize) frame * 4);
    double squared = plug_quat_dot (q, q);

    if (!(squared > 0 && isfinite (squared)))
      track->kept[frame] = TRUE;
    else if (!track->kept[frame] || squared < FAR_FROM_UNIT)
      last = plug_quat_scale (q, 1 / sqrt (squared));
    rotations[frame] = last;
  }
  return rotations;
}

int
plug_rotation_write (PlugChunkWriter *writer, PlugTrack *track, const float *wanted,
    const PlugProbes *rooms, double factor, const PlugJudge *judge)
{
  PlugGrid grid = plug_grid_init (track->property);
  double step = find_step (rooms, NULL, factor);

  if (step < SMALLEST_STEP)
    return -1;

  g_autofree PlugQuat *rotations = load_rotations (track, wanted);

  if (plug_track_keeps_too_many (track))
    return -1;

  grid.steps[0] = grid.steps[1] = step;
  if (plug_grid_is_free_rotation (&grid)) {
    PlugVec twist_axis = choose_axes (&grid, track, rooms, step);

    grid.steps[2] = find_step (rooms, &twist_axis, factor);
    plug_track_begin_grid (writer, track, &grid);
    write_free_channels (writer, track, &grid, rotations);
  } else {
    plug_track_begin_grid (writer, track, &grid);
    write_hinge_channels (writer, track, &grid, rotations);
  }
  return (int) plug_track_write_patches (writer, track, &grid, judge);
}
