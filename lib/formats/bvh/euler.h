/* Euler angles in degrees. @axes is up to three of "xyz", outermost first. */
#pragma once

#include "model/space.h"

/* Any number of turns, about any axes. */
void plug_euler_to_rotation (const char *axes, const double *degrees, float rotation[4]);

/* Whether, of all the angles that give the same rotation, @degrees are plainly the nearest to
 * @anchor, so that they still are after a codec's error. */
gboolean plug_euler_is_nearest (guint n_axes, const double *degrees, const double *anchor);

/* Follows one joint from frame to frame, so that its angles stay continuous. Start from zeros. */
typedef struct {
  double noise; /* the most that a codec may have turned the joint, in radians */

  /* Angles to be near to in place of the last frame's, unless the joint is at gimbal lock; or NULL.
   */
  const double *anchor;

  /* Private. */
  double reference[3];
  gboolean started;
} PlugEulerTrack;

/* No axis comes twice in @axes. With fewer than three, motion about the others is lost. */
void plug_euler_from_rotation (
    PlugEulerTrack *track, const char *axes, const float rotation[4], double *degrees);
