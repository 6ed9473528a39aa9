/* The nodes of a stream as they stand in the frame that is being drawn. */
#pragma once

#include "model/pose.h"
#include "rig/roles.h"

typedef struct {
  PlugPose *pose;
  PlugNodeRole *roles; /* from the first frame */
  PlugVec *offsets;    /* see stand-in.h; or NULL */
  gboolean faces_back; /* it is a character that rests facing -Z, as those of VRM 0.x do */
  gboolean *shown;     /* by node */
} PlugScene;

PlugScene *plug_scene_new (PlugHeader *header);
void plug_scene_free (PlugScene *scene);
void plug_scene_update (PlugScene *scene, const float *frame);
