/* Puts a figure where the performer is: at its own scale, and on its own floor. */
#pragma once

#include "retarget/feet.h"
#include "retarget/performer.h"

typedef struct {
  const PlugFigure *figure;
  gboolean plants_feet;
  double scale; /* from the performer's metres to the figure's */
  double lift;  /* added to heights after scaling */

  /* Private. */
  gboolean has_legs;
  gboolean follows_floor;
  PlugFeetState feet;
  PlugVec last_pelvis;
} PlugStage;

/* Finds the floor in the performer's samples. If @is_live, it goes on looking in later frames. */
void plug_stage_init (PlugStage *stage, const PlugFigure *figure, const PlugPerformer *performer,
    gboolean plants_feet, gboolean is_live);

/* Poses @body as @source. @elapsed is in seconds since the last pose, or 0 if there was none. */
void plug_stage_pose (PlugStage *stage, const PlugPerformer *performer, const PlugBody *source,
    double elapsed, PlugBody *body);

/* The next pose does not follow on from the last. */
void plug_stage_interrupt (PlugStage *stage);
