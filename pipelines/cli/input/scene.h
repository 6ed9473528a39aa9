/* A PLUME scene is a stream of poses, and a SceneFrame among the samples for each of its frames. */
#pragma once

#include "input/edit.h"

/* An element for the samples, which makes the SceneFrames follow what @scene does to the poses that
 * @header describes. If @scene is NULL, it drops them. */
GstElement *cli_scene_follower_new (const CliEdit *scene, PlugHeader *header);
