#include "codec/curves/axes.h"

/* In radians. Above this, small-angle approximations fail. */
#define LARGEST_STEP 0.25

/* The twist is about the bone if that allows steps this many times as large. */
#define WORTHWHILE_TWIST 1.5
/* At a swing of half a turn the twist is undefined, so the bone must stay within this cosine of its
 * usual direction. */
#define WIDEST_SWING (-0.7)

/* Axes need to be stored finely only where the motion keeps to one of them. */
#define USUAL_PRECISION 5
#define HIGHEST_PRECISION 14

/* A joint is a hinge if less than this fraction of its rotation is about other axes. */
#define HINGE_OFF_AXIS 1e-3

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
add_spread (PlugAffine *sum, PlugVec v)
{
  plug_affine_add_outer_product (sum, v, v);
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

double
plug_find_turn_step (const PlugProbes *allowances, const PlugVec *axis, double factor)
{
  double step = LARGEST_STEP;

  for (guint i = 0; i < allowances->n_probes; i++) {
    const PlugProbe *probe = &allowances->probes[i];
    double lever =
        plug_vec_length (axis ? across (probe->centre, *axis) : probe->centre) + probe->radius;

    if (step * lever > factor * probe->target)
      step = factor * probe->target / lever;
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
collect_samples (const PlugTrack *track, double step, Samples *samples)
{
  samples->n_samples = MIN (track->n_frames / 4 + 1, N_SAMPLES);
  for (guint i = 0; i < samples->n_samples; i++) {
    guint frame = (2 * i + 1) * (track->n_frames - 1) / (2 * samples->n_samples);
    PlugQuat q = samples->rotations[i] = load_rotation (track->source, frame);
    PlugQuat turn =
        plug_quat_multiply (plug_quat_conjugate (q), load_rotation (track->source, frame + 1));
    PlugVec axis = { turn.x, turn.y, turn.z };

    /* Normalised, so that one large jump cannot decide the axes. */
    samples->turns[i] = plug_vec_scale (axis, 1 / (plug_vec_length (axis) + step));
  }
}

/* The sample nearest to the mean. Unlike the mean, it lies on the path of a hinge. */
static PlugQuat
find_central_sample (const Samples *samples)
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
find_bone (const PlugProbes *allowances, const Samples *samples, PlugQuat middle, PlugVec *bone)
{
  PlugAffine spread = { 0 };

  for (guint i = 0; i < allowances->n_probes; i++)
    add_spread (
        &spread, plug_vec_scale (allowances->probes[i].centre, 1 / allowances->probes[i].target));
  *bone = principal_axis (spread, x_axis);
  if (plug_find_turn_step (allowances, bone, 1) <
      WORTHWHILE_TWIST * plug_find_turn_step (allowances, NULL, 1))
    return FALSE;

  PlugVec usual = plug_quat_rotate (middle, *bone);

  for (guint i = 0; i < samples->n_samples; i++) {
    if (plug_vec_dot (plug_quat_rotate (samples->rotations[i], *bone), usual) < WIDEST_SWING)
      return FALSE;
  }
  return TRUE;
}

PlugVec
plug_choose_axes (PlugGrid *grid, const PlugTrack *track, const PlugProbes *allowances, double step)
{
  PlugAffine all = { 0 };
  PlugAffine swings = { 0 };
  PlugAffine axes = { 0 };
  Samples samples;

  collect_samples (track, step, &samples);
  for (guint i = 0; i < samples.n_samples; i++)
    add_spread (&all, samples.turns[i]);

  PlugQuat middle = find_central_sample (&samples);
  PlugVec main_axis = principal_axis (all, x_axis);

  if (!find_bone (allowances, &samples, middle, &axes.axis[0]))
    axes.axis[0] = main_axis;
  for (guint i = 0; i < samples.n_samples; i++)
    add_spread (&swings, across (samples.turns[i], axes.axis[0]));

  PlugVec spare = any_across (axes.axis[0]);

  axes.axis[1] = to_unit (across (principal_axis (swings, spare), axes.axis[0]), spare);
  axes.axis[2] = plug_vec_cross (axes.axis[0], axes.axis[1]);

  double off_axis = trace (&all) - plug_vec_dot (main_axis, plug_affine_turn (&all, main_axis));
  gboolean is_hinge = off_axis < HINGE_OFF_AXIS * trace (&all);
  PlugTransform frame = plug_affine_to_transform (&axes);

  grid->precision = is_hinge ? (guint) CLAMP (ilogb (2 / step), USUAL_PRECISION, HIGHEST_PRECISION)
                             : USUAL_PRECISION;
  grid->inner = plug_quat_pack (plug_quat_load (frame.rotation), grid->precision);

  PlugQuat inner = plug_quat_unpack (&grid->inner, grid->precision);

  grid->outer = plug_quat_pack (plug_quat_multiply (middle, inner), grid->precision);
  return plug_quat_rotate (inner, x_axis);
}
