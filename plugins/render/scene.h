/* The nodes of a stream in space: skeletons and loose objects over a floor. */
#pragma once

#include "model/pose.h"
#include "render/camera.h"
#include "render/rig.h"

typedef struct {
  PlugPose *pose;
  PlugRigNode *rig;
  cairo_pattern_t *haze;
  gboolean *shown; /* by node, in the frame that is being drawn */
} PlugScene;

PlugScene *plug_scene_new (PlugHeader *header);
void plug_scene_free (PlugScene *scene);

/* @elapsed is the seconds since @camera last moved. */
void plug_scene_draw (PlugScene *scene, cairo_t *cr, PlugBox box, PlugCamera *camera,
    const float *frame, double elapsed);
