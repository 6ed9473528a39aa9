/* The patterns behind pattern.h. Each adds its channels to an empty header, and fills frames. */
#pragma once

#include "model/header.h"
#include "rig/patterns/drift-dsp.h"

#include <math.h>

void plug_walk_describe (PlugHeader *header);
void plug_walk_fill (const PlugHeader *header, double seconds, float *frame);

void plug_talk_describe (PlugHeader *header);
void plug_talk_fill (double seconds, float *frame);

/* Returns the paths of the objects, to be freed with g_free(). plug_drift_dsp() fills frames. */
PlugDrifters *plug_drift_describe (PlugHeader *header, guint n_objects);

/* Wanders smoothly between -1 and 1 at about @hertz, and never repeats. */
static inline double
plug_wander (double seconds, double hertz, double seed)
{
  double angle = 2 * G_PI * hertz * seconds;

  return 0.6 * sin (angle + seed) + 0.4 * sin (angle * G_SQRT2 + 2 * seed);
}

/* Rises smoothly from 0 to 1 as @x does, and is level outside that range. */
static inline double
plug_smooth_step (double x)
{
  x = CLAMP (x, 0, 1);
  return x * x * (3 - 2 * x);
}
