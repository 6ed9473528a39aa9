#include "formats/bvh/euler.h"

#define DEGREES (180 / G_PI)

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
  if (n_axes < 3 || squared < PLUG_EULER_CLOSE * PLUG_EULER_CLOSE)
    return TRUE;

  double other[3] = { degrees[0] + 180, 180 - degrees[1], degrees[2] + 180 };

  return sqrt (squared) + 2 * ANCHOR_MARGIN < sqrt (approach (other, anchor));
}
