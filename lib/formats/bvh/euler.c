#include "formats/bvh/euler.h"

#include <string.h>

#define DEGREES (180 / G_PI)

/* At gimbal lock (a pole) the middle angle is 90 degrees and the outer two turn about one line, so
 * only their sum or their difference is determined. Within about this many radians of a pole, the
 * other of those is lost in float rounding. */
#define AT_POLE 1e-7

/* Most files give angles to four decimals or fewer. */
#define ROUND_PARTS 1e4
#define ROUNDING_NOISE 2e-5

/* Degrees by which angles may be off before others become nearer to an anchor. */
#define ANCHOR_MARGIN 10

void
plug_euler_to_rotation (const char *axes, const double *degrees, float rotation[4])
{
  double q[4] = { 0, 0, 0, 1 };

  for (guint n = 0; axes[n] != '\0'; n++) {
    if (degrees[n] == 0)
      continue;

    double sine = sin (degrees[n] / (2 * DEGREES));
    double cosine = cos (degrees[n] / (2 * DEGREES));
    guint i = (guint) (axes[n] - 'x');
    guint j = (i + 1) % 3;
    guint k = (i + 2) % 3;
    double qi = q[i];
    double qj = q[j];

    q[i] = qi * cosine + q[3] * sine;
    q[3] = q[3] * cosine - qi * sine;
    q[j] = qj * cosine + q[k] * sine;
    q[k] = q[k] * cosine - qj * sine;
  }
  for (guint i = 0; i < 4; i++)
    rotation[i] = (float) q[i];
}

static double
nearest_turn (double degrees, double reference)
{
  return degrees + 360 * rint ((reference - degrees) / 360);
}

/* 1 if @second follows @first in the cycle x, y, z, and -1 otherwise. */
static double
handedness (char first, char second)
{
  return (second - first + 3) % 3 == 1 ? 1 : -1;
}

/* Moves @degrees by whole turns to be nearest to @reference, and returns how far they still are. */
static double
approach (double degrees[3], const double reference[3])
{
  double squared = 0;

  for (guint i = 0; i < 3; i++) {
    degrees[i] = nearest_turn (degrees[i], reference[i]);
    squared += (degrees[i] - reference[i]) * (degrees[i] - reference[i]);
  }
  return squared;
}

gboolean
plug_euler_is_nearest (guint n_axes, const double *degrees, const double *anchor)
{
  double squared = 0;

  for (guint i = 0; i < n_axes; i++) {
    if (fabs (degrees[i] - anchor[i]) > 180 - ANCHOR_MARGIN)
      return FALSE;
    squared += (degrees[i] - anchor[i]) * (degrees[i] - anchor[i]);
  }
  /* The other branch is half a turn away in two angles, so it cannot be nearer to what is close. */
  if (n_axes < 3 || squared < 90 * 90)
    return TRUE;

  double other[3] = { degrees[0] + 180, 180 - degrees[1], degrees[2] + 180 };

  return sqrt (squared) + 2 * ANCHOR_MARGIN < sqrt (approach (other, anchor));
}

/* From 0 at a pole to 1 where a circle's @radius is well clear of the noise. */
static double
trust (const PlugEulerTrack *track, double radius)
{
  double clearance = radius / (2 * track->noise + AT_POLE);

  return track->started ? MIN (clearance * clearance, 1) : 1;
}

/* Sums and differences of the components are points on two circles, whose angles are half the sum
 * and half the difference of the outer angles, and whose radii give the middle one. Unlike the
 * usual arcsine this stays accurate at the poles. The last angle is negated for odd orders. */
static void
solve_three (
    PlugEulerTrack *track, double w, double i, double j, double k, double sign, double degrees[3])
{
  double *reference = track->reference;
  double plus = sqrt ((w + j) * (w + j) + (i + k) * (i + k));
  double minus = sqrt ((w - j) * (w - j) + (i - k) * (i - k));

  if (track->anchor != NULL && trust (track, MIN (plus, minus)) == 1) {
    memcpy (reference, track->anchor, sizeof track->reference);
    reference[2] *= sign;
  }

  double sum = plus > AT_POLE ? atan2 (i + k, w + j) * DEGREES : (reference[0] + reference[2]) / 2;
  double difference =
      minus > AT_POLE ? atan2 (i - k, w - j) * DEGREES : (reference[0] - reference[2]) / 2;
  double middle = 2 * atan2 (plus, minus) * DEGREES - 90;
  double one[3] = { sum + difference, middle, sum - difference };
  double other[3] = { one[0] + 180, 180 - middle, one[2] + 180 };

  memcpy (
      degrees, approach (one, reference) <= approach (other, reference) ? one : other, sizeof one);

  /* Near a pole the outer angles are mostly noise. The reference follows them only as far as they
   * are trusted, so that noise does not choose the branch on which the joint leaves the pole. */
  double first_step = degrees[0] - reference[0];
  double last_step = degrees[2] - reference[2];
  double sum_step = (first_step + last_step) / 2 * trust (track, plus);
  double difference_step = (first_step - last_step) / 2 * trust (track, minus);

  reference[0] += sum_step + difference_step;
  reference[1] = degrees[1];
  reference[2] += sum_step - difference_step;
  degrees[2] *= sign;
}

static void
solve (PlugEulerTrack *track, const char *axes, const float q[4], double *degrees)
{
  gsize n_axes = strlen (axes);
  double w = q[3];
  double i = q[axes[0] - 'x'];

  if (n_axes == 1) {
    degrees[0] = 2 * atan2 (i, w) * DEGREES;
  } else {
    double sign = handedness (axes[0], axes[1]);
    double j = q[axes[1] - 'x'];
    double k = sign * q[3 - (axes[0] - 'x') - (axes[1] - 'x')];

    if (n_axes == 3) {
      solve_three (track, w, i, j, k, sign, degrees);
      return;
    }

    double sum = atan2 (i + j, w - k) * DEGREES;
    double difference = atan2 (i - j, w + k) * DEGREES;

    degrees[0] = sum + difference;
    degrees[1] = sum - difference;
  }

  const double *near = track->anchor != NULL ? track->anchor : track->reference;

  for (gsize n = 0; n < n_axes; n++)
    track->reference[n] = degrees[n] = nearest_turn (degrees[n], near[n]);
}

/* Gives 90 in place of 89.999998 if that is the very same rotation in floats. */
static void
prefer_round_angles (const char *axes, const float rotation[4], double *degrees)
{
  gsize n_axes = strlen (axes);
  double rounded[3] = { 0 };
  float again[4];
  gboolean same = TRUE;
  gboolean opposite = TRUE;

  for (gsize n = 0; n < n_axes; n++) {
    rounded[n] = rint (degrees[n] * ROUND_PARTS) / ROUND_PARTS;
    if (fabs (rounded[n] - degrees[n]) > ROUNDING_NOISE)
      return;
  }
  plug_euler_to_rotation (axes, rounded, again);
  for (guint i = 0; i < 4; i++) {
    same &= fabsf (again[i] - rotation[i]) < 1e-12F;
    opposite &= fabsf (again[i] + rotation[i]) < 1e-12F;
  }
  if (same || opposite)
    memcpy (degrees, rounded, n_axes * sizeof (double));
}

void
plug_euler_from_rotation (
    PlugEulerTrack *track, const char *axes, const float rotation[4], double *degrees)
{
  static const float identity[4] = { 0, 0, 0, 1 };
  double squared = plug_quat_dot (plug_quat_load (rotation), plug_quat_load (rotation));

  if (!isfinite (squared)) {
    for (gsize n = 0; axes[n] != '\0'; n++)
      degrees[n] = NAN;
    return;
  }
  solve (track, axes, squared > 0 ? rotation : identity, degrees);
  prefer_round_angles (axes, rotation, degrees);
  track->started = TRUE;
}
