/* Euler angles in degrees. @axes is up to three of "xyz", outermost first. For a whole frame
 * at once, and for the way back, see euler-batch.h. */
#pragma once

#include "model/space.h"

/* Any number of turns, about any axes. */
void plug_euler_to_rotation (const char *axes, const double *degrees, float rotation[4]);

/* Angles that are within this distance of an anchor are the nearest. The other branch is half a
 * turn away in two of them, so it cannot be nearer. */
#define PLUG_EULER_CLOSE 90

/* Whether, of all the angles that give the same rotation, @degrees are plainly the nearest to
 * @anchor, so that they still are after a codec's error. */
gboolean plug_euler_is_nearest (guint n_axes, const double *degrees, const double *anchor);
